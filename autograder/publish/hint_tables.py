"""Tabulate what each catalogued mistake gives on the public tests' examples."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import coursekit
from autograder.course.bans import bans_as_json, blocked_in
from autograder.course.homework import Homework, Topic
from autograder.course.mistakes import Mistake, load_mistakes
from autograder.errors import CourseError
from coursekit.parts import LIST_OF_BANS, hints_file


def hint_tables(homework: Homework) -> dict[str, str]:
    """Map each topic's table to its text. Only those out of date are made anew."""
    catalogue, tables, stale = load_mistakes(homework), {}, {}
    for name, topic in homework.topics.items():
        mistakes = [each for each in catalogue if each.part in topic.parts]
        file = homework.folder / hints_file(name)
        digest = _digest(homework, topic, mistakes)
        if file.exists() and digest in (text := file.read_text(encoding="utf-8")):
            tables[hints_file(name)] = text
        elif mistakes:
            stale[hints_file(name)] = digest, mistakes
    edits = [
        (each.part, each.applied_to(homework.topic_of(each.part).reference))
        for _, mistakes in stale.values()
        for each in mistakes
    ]
    failures = iter(public_failures(homework, edits) if edits else [])
    for name, (digest, mistakes) in stale.items():
        rows = (
            json.dumps({"part": each.part, "hint": each.hint, "failures": failed})
            for each in mistakes
            if (failed := next(failures))
        )
        listed = ",\n".join(rows)
        tables[name] = f'{{"made_from": "{digest}", "mistakes": [\n{listed}\n]}}\n'
    return tables


def public_failures(
    homework: Homework, edits: list[tuple[str, str]]
) -> list[dict[str, list[Any]]]:
    """Run a part's public tests for each pair of that part and its edited topic."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / homework.name
        shutil.copytree(homework.folder / "tests", folder / "tests")
        (folder / "__init__.py").touch()
        (folder / LIST_OF_BANS).write_text(bans_as_json(homework), encoding="utf-8")
        for name, topic in homework.all_topics.items():
            (folder / f"{name}.py").write_text(topic.reference, encoding="utf-8")
        run = subprocess.run(
            [sys.executable, "-m", "autograder.publish.public_runs", folder],
            input=json.dumps(edits),
            cwd=Path(coursekit.__file__).parent.parent,
            capture_output=True,
            text=True,
        )
    if run.returncode:
        raise CourseError(f"The public tests of {homework.name} broke: {run.stderr}")
    return json.loads(run.stdout)


def _digest(homework: Homework, topic: Topic, mistakes: list[Mistake]) -> str:
    """Sum up all that a table depends on, so that checking it needs no torch."""
    files = [
        homework.folder / "tests" / f"test_{topic.name}.py",
        Path(coursekit.__file__).with_name("examples.py"),
    ]
    texts = [file.read_text(encoding="utf-8") for file in files if file.exists()]
    texts += [each.reference for each in _with_what_it_imports(topic, homework)]
    texts += map(repr, blocked_in(homework, topic).items())
    return hashlib.sha256(repr([sorted(texts), mistakes]).encode()).hexdigest()[:16]


def _with_what_it_imports(topic: Topic, homework: Homework) -> list[Topic]:
    reached = [topic]
    for each in reached:  # It grows, so the siblings' own imports are followed too.
        for name, sibling in homework.all_topics.items():
            if name in each.siblings and sibling not in reached:
                reached.append(sibling)
    return reached
