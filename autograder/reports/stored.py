"""The two kinds of file that an output folder remembers by. The rest follow from them.

Later releases must open them whole. So here, and in the dataclasses that these hold, a
new field needs a default, and no field may be renamed or change its meaning without a
new format version. tests/engine/format_1 holds a folder that must always open.
"""

from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.errors import AutograderError
from autograder.grading.grades import Grade
from autograder.intake.classes import Platform, Stray, Student
from autograder.reports.fingerprint import GradedWith
from autograder.reports.results import FORMAT_VERSION
from autograder.reports.work import Work


class Stored(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION


class Grading(Struct, frozen=True):
    """One run of one grader. Its grade is raw: it has no voids, weights or penalty."""

    submission: str  # A digest of all of it,
    code: str  # and one of its Python files.
    fingerprint: str
    grade: Grade


class History(Stored):
    """`<name>/history.json`: the grades of a hand-in, the latest first."""

    attempts: list[Grading] = []


class Listing(Struct, frozen=True, kw_only=True):
    """A hand-in, as the latest run that was given it found it."""

    name: str  # Of its folder.
    source: str
    path: str  # Of the work: absolute, or within the output folder.
    students: tuple[Student, ...]
    platform: Platform | None = None  # None if it came alone, not in a class.
    time: datetime | None = None
    marked_late: bool = False
    problem: str = ""
    unmatched: str = ""
    notes: tuple[str, ...] = ()
    return_as: str = ""
    # What the download called it and its people, by which each roster is matched.
    claimed_as: str = ""
    people: tuple[Student, ...] = ()
    work: Work = Work()
    version: str = ""  # A digest of its work, and of when the download says it came.
    arrival: int = 0  # As in its sighting.
    kept_over: tuple[str, ...] = ()  # Later versions, which only staff may prefer.
    # The grading that has both of these is its grade.
    submission: str = ""
    fingerprint: str = ""


class Sighting(Struct, frozen=True):
    """A version of a hand-in that some run was given."""

    version: str  # Empty if all that is remembered is which work had `listed_time`.
    work: str
    listed_time: datetime | None  # The roster's, if it was this work's.
    arrival: int  # Higher for a version that a later run was the first to bring.
    attempts: tuple[str, ...] = ()  # Their digests, where they add up.
    saved: datetime | None = None  # The date of the first download to bring it.


class Entry(Struct, frozen=True):
    """A cell of marks.csv."""

    value: float
    made_for: str  # A digest of the code, time or answer that staff had before them.
    due: datetime | None = None  # What a number of days late was counted from.


class Reported(Struct, frozen=True):
    """A student, as staff last saw them in a finished run."""

    student: Student
    source: str
    scores: dict[str, float] = {}  # By column of the gradebook, the last that it had.
    emptied: tuple[str, ...] = ()  # Those of them that it no longer had.
    work: Work | None = None  # None if they had handed in nothing.
    timing: str = ""
    entries: dict[str, Entry] = {}  # By column of marks.csv.
    confirmation: str = ""


class Unpacked(Struct, frozen=True):
    """The zip that the latest run was given, so that the next need not unpack it."""

    digest: str  # With that of its roster, and the fingerprint.
    names: tuple[str, ...]  # Of its hand-ins.
    warnings: tuple[str, ...] = ()


class Register(Stored):
    """`class.json`: who handed in what, and what it was graded with."""

    homework: str
    graded_with: dict[str, GradedWith] = {}  # By fingerprint, the latest last.
    platform: Platform | None = None  # This and the next four: of the latest class.
    has_roster: bool = False
    missing: tuple[Student, ...] = ()
    unmatched: tuple[Stray, ...] = ()
    roster_columns: tuple[str, ...] = ()
    unpacked: Unpacked | None = None
    hand_ins: list[Listing] = []
    seen: dict[str, list[Sighting]] = {}  # By source, the earliest first.
    reported: list[Reported] = []  # Those who have since left the class come last.


Kind = TypeVar("Kind", bound=Stored)


def load(file: Path, kind: type[Kind]) -> Kind | None:
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        return None
    try:
        if msgspec.json.decode(data, type=Stored).format_version > FORMAT_VERSION:
            raise AutograderError(
                f"{file} was written by a newer autograder. Use that one."
            )
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise AutograderError(
            f"{file} is damaged ({error}). Restore it, or delete it and grade again. "
            "If it is a file of your own, move it, or choose another folder for --out."
        ) from error


def as_json(stored: Stored) -> bytes:
    return msgspec.json.format(msgspec.json.encode(stored), indent=1) + b"\n"
