"""What a platform's download says of one hand-in, before any roster is consulted."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from autograder.intake.classes import Student
from autograder.intake.download import Item


@dataclass(frozen=True)
class Upload:
    name: str  # As the student named it.
    item: Item


@dataclass
class Claim:
    name: str
    key: str  # It outlasts a resubmission.
    people: tuple[Student, ...]
    uploads: list[Upload] = field(default_factory=list)
    folder: Item | None = None  # In place of `uploads`, if the work is all of a folder.
    # Where attempts add up: all that the download has of each, by its number or time.
    attempts: dict[str, list[Item]] = field(default_factory=dict)
    time: datetime | None = None
    marked_late: bool = False
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    return_as: str = ""
    unread: bool = False  # Reading it failed, so nothing is known of its work.

    def failed(self, reason: str) -> "Claim":
        """Keep whose it is, and nothing that would have to be read again."""
        return replace(
            self, uploads=[], folder=None, attempts={}, problem=reason, unread=True
        )
