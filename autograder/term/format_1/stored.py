"""What a folder of format 1 stored, in `class.json` and each `history.json`."""

import re
import textwrap
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import AutograderError
from autograder.grading.fingerprint import GradedWith
from autograder.grading.grades import Grade
from autograder.platforms.downloads import Stray
from autograder.platforms.people import Person

REGISTER = "class.json"
_HEADLINE = re.compile(r"\AFAILED  \S+   (?:[\d.]+ / [\d.]+|practice)(?:   |\n)")

Student = dict[str, str | bool]
Kind = TypeVar("Kind")


class Version(Struct):
    format_version: int = 1


class Work(Struct):
    """Digests of a hand-in's pieces."""

    whole: str = ""
    code: str = ""
    answers: dict[str, str] = {}


class Listing(Struct, kw_only=True):
    """A hand-in that counted."""

    name: str  # Of its folder.
    source: str  # `<platform>:<account>`, or the path of one that was given alone.
    path: str  # Of the work: absolute, or within the output folder.
    students: list[Student]
    platform: str | None = None
    time: datetime | None = None
    marked_late: bool = False
    problem: str = ""
    unmatched: str = ""
    return_as: str = ""
    claimed_as: str = ""  # What the download called it,
    people: list[Student] = []  # and whose it said that it was.
    work: Work = msgspec.field(default_factory=Work)
    kept_over: list[str] = []  # Versions that only staff could prefer to it.
    submission: str = ""  # The grading that has this
    fingerprint: str = ""  # and this is its grade.

    @property
    def is_in_doubt(self) -> bool:
        """Tell if its files were read, but it waited for staff to choose."""
        return bool(self.problem and self.submission)


class Sighting(Struct):
    """A version of a hand-in that some run was given."""

    version: str  # Empty if staff deleted it, and only its time was remembered.
    work: str
    listed_time: datetime | None = None  # The roster's.


class Entry(Struct):
    """A number in marks.csv."""

    value: float
    made_for: str  # A digest of the code, time or answer that staff had before them.
    due: datetime | None = None  # What a number of days late was counted from.


class Reported(Struct):
    """A student, as the last finished run showed them."""

    student: Student
    source: str
    scores: dict[str, float] = {}
    emptied: list[str] = []  # Those of the scores that they no longer had.
    work: Work | None = None
    timing: str = ""
    entries: dict[str, Entry] = {}
    confirmation: str = ""


class Register(Struct):
    """`class.json`."""

    homework: str
    graded_with: dict[str, GradedWith] = {}
    has_roster: bool = False
    missing: list[Student] = []
    unmatched: list[Stray] = []
    roster_columns: tuple[str, ...] = ()
    hand_ins: list[Listing] = []
    seen: dict[str, list[Sighting]] = {}  # By source.
    reported: list[Reported] = []  # Those who have left come last.


class Grading(Struct):
    submission: str
    code: str
    fingerprint: str
    grade: Grade


class History(Struct):
    attempts: list[Grading] = []  # The latest first.


class Answers(Struct):
    """`answers.json`."""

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
    """Format 1 kept each failure's first line, which is now made when it is shown."""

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
