"""Ask the judges for something that leaves no output folder behind."""

import tempfile
from collections.abc import Iterator, Mapping
from operator import methodcaller
from pathlib import Path
from typing import Any

from autograder.course.homework import Homework
from autograder.errors import AutograderError, suggest
from autograder.grading.pool import Job, Key, Request, ask_judges
from autograder.sandbox.environment import usable_cores


def ask_once(
    homework: Homework,
    requests: Mapping[Key, Request],
    confined: bool,
    submissions: dict[str, Path] | None = None,
) -> Iterator[tuple[Key, Any]]:
    with tempfile.TemporaryDirectory() as unused:
        out = Path(unused).resolve()
        job = Job(homework, submissions or {}, out, usable_cores(), confined)
        yield from ask_judges(job, requests)


def explain(homework: Homework, submission: Path, part: str, confined: bool) -> str:
    """Grade the submission as `grade` would, and tell all about one part of it."""
    if not submission.exists():
        raise AutograderError(f"There is no folder or zip at {submission}.")
    path = submission.resolve()
    request = methodcaller("explain", path, _full_name(part, homework.parts))
    [(_, reply)] = ask_once(homework, {part: request}, confined, {part: path})
    if isinstance(reply, AutograderError):
        raise reply
    return reply


def _full_name(name: str, parts: list[str]) -> str:
    """Accept the end of a part's name, if only one part's name ends so."""
    matches = [part for part in parts if f".{part}".endswith(f".{name}")]
    if name in parts or len(matches) == 1:
        return name if name in parts else matches[0]
    advice = suggest(name, matches or parts)
    raise AutograderError(f'"{name}" does not name one part. {advice}')
