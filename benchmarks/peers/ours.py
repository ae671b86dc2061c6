"""Our own grader, in the shape of a peer."""

import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from autograder.course.homework import Homework
from autograder.grading.one_off import ask_once
from benchmarks.peers.recording import verdicts_without_second_chances
from benchmarks.processes import AUTOGRADER, run


def grade(homework: Homework, arguments: list[str | Path], scratch: Path) -> Path:
    """Run the command with its defaults, and return the new output folder."""
    out = Path(tempfile.mkdtemp(dir=scratch))
    settings: list[str | Path] = ["--course", homework.settings_file]
    run([AUTOGRADER, "grade", homework.name, *arguments, *settings, "--out", out])
    return out


def verdicts(homework: Homework, students: list[Path], out: Path) -> list[list[bool]]:
    """Return how each test went before its second chance.

    `results.json` says that for any test that had none. The rest are run again.
    """
    tests = {student: _tests(student, out) for student in students}
    requests = {
        student: partial(verdicts_without_second_chances, student)
        for student in students
        if any(map(_had_a_second_chance, tests[student]))
    }
    alone = dict(ask_once(homework, requests, confined=True))
    return [
        [
            (
                alone[student][number]
                if _had_a_second_chance(test)
                else test["status"] == "passed"
            )
            for number, test in enumerate(tests[student])
        ]
        for student in students
    ]


def got_a_hint(student: Path, out: Path) -> bool:
    return any("mistake" in test["extra_data"] for test in _tests(student, out))


def _tests(student: Path, out: Path) -> list[dict[str, Any]]:
    return json.loads((out / student.name / "results.json").read_bytes())["tests"]


def _had_a_second_chance(test: dict[str, Any]) -> bool:
    return bool(test["extra_data"].get("second_chance"))
