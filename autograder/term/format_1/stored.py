"""What a folder of format 1 stored, in `class.json` and each `history.json`."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import AutograderError
from autograder.grading.fingerprint import GradedWith
from autograder.grading.grades import Grade
from autograder.platforms import SERVICES
from autograder.platforms.downloads import Stray
from autograder.platforms.people import Person

REGISTER = "class.json"
_HEADLINE = re.compile(r"\AFAILED  \S+   (?:[\d.]+ / [\d.]+|practice)(?:   |\n)")

Student = dict[str, str | bool]
Kind = TypeVar("Kind")


class Version(Struct):
    format_version: int = 1


class Work(Struct):
    whole: str = ""
    code: str = ""
    answers: dict[str, str] = {}


class Listing(Struct, kw_only=True):
    name: str
    source: str
    path: str
    students: list[Student]
    platform: str | None = None
    time: datetime | None = None
    marked_late: bool = False
    problem: str = ""
    unmatched: str = ""
    return_as: str = ""
    claimed_as: str = ""
    people: list[Student] = []
    work: Work = msgspec.field(default_factory=Work)
    kept_over: list[str] = []
    submission: str = ""
    fingerprint: str = ""


class Sighting(Struct):
    version: str
    work: str


class Entry(Struct):
    value: float
    made_for: str
    due: datetime | None = None


class Reported(Struct):
    student: Student
    source: str
    scores: dict[str, float] = {}
    emptied: list[str] = []
    entries: dict[str, Entry] = {}
    confirmation: str = ""


class Register(Struct):
    homework: str
    graded_with: dict[str, GradedWith] = {}
    has_roster: bool = False
    missing: list[Student] = []
    unmatched: list[Stray] = []
    roster_columns: tuple[str, ...] = ()
    hand_ins: list[Listing] = []
    seen: dict[str, list[Sighting]] = {}
    reported: list[Reported] = []


class Grading(Struct):
    submission: str
    code: str
    fingerprint: str
    grade: Grade


class History(Struct):
    attempts: list[Grading] = []  # The latest first.


class Answers(Struct):
    answers: dict[str, str] = {}
    plots: list[str] = []


def format_of(folder: Path) -> int | None:
    found = load(folder / REGISTER, Version)
    return found.format_version if found else None


def load(file: Path, kind: type[Kind]) -> Kind | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise AutograderError(
            f"{file} is damaged ({error}). Restore it. If it is a file of your own, "
            "move it, or choose another folder."
        ) from error


def as_person(student: Student) -> Person:
    return Person.of(**{k: v for k, v in student.items() if isinstance(v, str)})


def without_headlines(grade: Grade) -> Grade:
    def reason(text: str) -> str:
        body, count = _HEADLINE.subn("", text)
        return textwrap.dedent(body) if count else text

    parts = (
        replace(
            part,
            cases=tuple(replace(x, feedback=reason(x.feedback)) for x in part.cases),
        )
        for part in grade.parts
    )
    return replace(grade, parts=tuple(parts))


def own_files(folder: Path, register: Register, questions: list[str]) -> list[str]:
    """Name the files that the autograder wrote there."""
    names = [REGISTER, "grades.csv", "report.html", "autograder-files.txt"]
    names += [
        "upload/feedback.zip",
        *(f"upload/{x.name.lower()}.csv" for x in SERVICES if x.upload_needs),
    ]
    names += (f"questions/{name}.html" for name in questions)
    listed = {each.name: each for each in register.hand_ins}
    # A hand-in that a later one replaced kept its folder, but not its record.
    for name in {*listed, *_graded(folder)}:
        files = [
            "results.json",
            "history.json",
            "answers.json",
            "uploads.zip",
            "feedback.txt",
        ]
        files += (load(folder / name / "answers.json", Answers) or Answers()).plots
        members = len(listed[name].students) if name in listed else 9
        files += (f"feedback-{n}.txt" for n in range(1, members + 1) if members > 1)
        files += (
            f"work/{x}.zip"
            for x in [name, listed[name].claimed_as if name in listed else name]
        )
        names += (f"{name}/{file}" for file in files)
    names += (
        each.path for each in register.hand_ins if not Path(each.path).is_absolute()
    )
    paths = {name: folder / name for name in names if ".." not in name.split("/")}
    return sorted(
        name for name, x in paths.items() if x.is_file() and not x.is_symlink()
    )


def _graded(folder: Path) -> Iterator[str]:
    for file in folder.glob("*/history.json"):
        with suppress(AutograderError):  # It is someone else's file.
            if (history := load(file, History)) and history.attempts:
                yield file.parent.name
