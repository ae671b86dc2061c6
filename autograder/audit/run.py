"""Carry out an audit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from autograder.audit.checks import Checks, Depth
from autograder.audit.findings import Findings
from autograder.audit.public import check_public_hints
from autograder.course.homework import Homework
from autograder.course.settings import Status
from autograder.errors import AutograderError, NotGraded, suggest
from autograder.grading.one_off import ask_once

FULL = Depth(seeds=20, every_nth_mutant=1, whole_homework=True)
QUICK = Depth(seeds=2, every_nth_mutant=10, whole_homework=False)

Progress = Callable[[Iterable[Any], int], Iterable[Any]]


def audit(
    homework: Homework,
    topics: Sequence[str] = (),
    depth: Depth = FULL,
    confined: bool = True,
    progress: Progress = lambda replies, _: replies,
) -> Findings:
    """Audit `topics`, or all of them, whatever their status in the settings."""
    homework = with_every_topic_required(homework)
    for topic in set(topics) - homework.topics.keys():
        advice = suggest(topic, homework.topics)
        raise AutograderError(f'{homework.name} has no topic "{topic}". {advice}')
    parts = [
        part
        for part in homework.parts
        if not topics or homework.topic_of(part).name in topics
    ]
    if topics:
        depth = replace(depth, whole_homework=False)
    checks = Checks(homework, parts, depth)
    steps = checks.steps + check_public_hints(homework, checks)
    requests = dict(enumerate(step.request for step in steps))
    replies = ask_once(homework, requests, confined)
    for number, reply in progress(replies, len(steps)):
        if isinstance(reply, NotGraded):
            raise AutograderError(f"{steps[number].label}: {reply}")
        steps[number].on_reply(reply)
    checks.finish()
    return checks.findings


def with_every_topic_required(homework: Homework) -> Homework:
    topics = {
        name: replace(topic, status=Status.REQUIRED)
        for name, topic in homework.all_topics.items()
    }
    return replace(homework, all_topics=topics)
