"""What reading a class returns: its students, and what each of them handed in."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

IDENTIFIERS = ("sid", "email", "login", "canvas_id", "moodle_id", "brightspace_id")


class Platform(StrEnum):
    FOLDERS = "folders"
    GRADESCOPE = "Gradescope"
    CANVAS = "Canvas"
    MOODLE = "Moodle"
    BRIGHTSPACE = "Brightspace"


@dataclass(frozen=True)
class Student:
    """What the download and the roster say of one person. Anything may be empty."""

    name: str = ""
    sid: str = ""  # The institution's: SID, SIS User ID, ID number or OrgDefinedId.
    email: str = ""
    login: str = ""
    canvas_id: str = ""
    moodle_id: str = ""  # A participant's number, which differs between assignments.
    brightspace_id: str = ""  # The one in folders' names, which is not `sid`.
    section: str = ""
    unmatched: bool = False  # There is a roster, and no row of it is surely theirs.

    @property
    def identifiers(self) -> tuple[str, ...]:
        """Everything but the name by which staff may refer to this student."""
        return tuple(filter(None, (getattr(self, kind) for kind in IDENTIFIERS)))

    @property
    def label(self) -> str:
        """The name, with enough after it to tell namesakes apart."""
        first = self.identifiers[0] if self.identifiers else ""
        return f"{self.name} ({first})" if self.name and first else self.name or first


@dataclass(frozen=True)
class HandIn:
    """The work that counts for one student, or for one group."""

    name: str  # Fit to name a folder, and unique in its class even ignoring case.
    source: str  # The same in a later download, and after a resubmission.
    path: Path  # The folder or zip to grade. It may not exist if there is a `problem`.
    students: tuple[Student, ...]  # At least one. With no roster, as the download says.
    time: datetime | None = None  # The download's own. It may have no zone.
    marked_late: bool = False  # Canvas says no more than this of the time.
    problem: str = ""  # Why it is not to be graded.
    unread: bool = False  # The problem is that reading it failed, which may not recur.
    unmatched: str = ""  # Why it is nobody's on the roster. It is graded all the same.
    notes: tuple[str, ...] = ()  # Such as which earlier attempts were passed over.
    return_as: str = ""  # How the platform wants a feedback file's name to start.
    platform: Platform = Platform.FOLDERS
    people: tuple[Student, ...] = ()  # As the download says, before any roster.
    listed_time: datetime | None = None  # What the roster says of its time.
    # Where attempts add up: a digest of each, and a zip of them all.
    attempts: tuple[str, ...] = ()
    uploads: Path | None = None
    adds_earlier: bool = False  # Some are from an earlier download.
    replaced: frozenset[str] = frozenset()  # Digests of attempts that were mended.


@dataclass(frozen=True)
class Stray:
    """A file or a hand-in that matches nobody."""

    name: str
    reason: str


@dataclass(frozen=True)
class Class:
    platform: Platform
    hand_ins: tuple[HandIn, ...]
    missing: tuple[Student, ...] = ()  # On the roster, with no hand-in matched to them.
    unmatched: tuple[Stray, ...] = ()  # Stray files, and each unmatched hand-in.
    roster_columns: tuple[str, ...] = ()  # A gradebook's own names for the homeworks.
    held: tuple[HandIn, ...] = ()  # Those of earlier downloads alone, matched again.
