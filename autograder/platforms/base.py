"""What every platform's file provides."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from autograder.platforms.people import GradeColumn, Person, RosterRow, name_key
from autograder.platforms.sheets import Cell, Line, Sheet
from autograder.work.copying import Upload
from autograder.work.tree import Item
from autograder.work.uploads import AddedUp


@dataclass
class HandIn:
    """One attempt, as the names in a download describe it."""

    name: str
    account: str  # It outlasts a resubmission.
    people: tuple[Person, ...]
    uploads: list[Upload] = field(default_factory=list)
    time: datetime | None = None  # It may have no zone.
    sequence: int | None = None  # A number that rises with each upload.
    marked_late: bool = False
    return_as: str = ""  # How the platform wants a feedback file's name to start.
    problem: str = ""  # Why there is nothing to grade.


class Platform:
    name: ClassVar[str]

    # The download.
    adds_up: ClassVar[bool] = False  # An attempt keeps the files it does not replace.
    marks_late_work: ClassVar[bool] = False  # So work with no such mark is on time.
    lists_team_members: ClassVar[bool] = False

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        """Return the hand-ins among `items`, and the items that are none."""
        return [], items

    def add_up(self, attempts: list[list[Upload]]) -> AddedUp:
        """Combine one student's attempts, which come oldest first."""
        raise NotImplementedError

    # The roster.
    id_kind: ClassVar[str] = ""  # Of the number in its download's names.
    renumbers_students: ClassVar[bool] = False  # For each assignment.
    time_column: ClassVar[str] = ""
    not_students: ClassVar[tuple[str, ...]] = ()

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        """Name the columns that have its ids, and any that it gives another meaning."""
        return {}

    def roster_ids(self, line: Line) -> dict[str, str]:
        """Return any ids that take more than reading a cell."""
        return {}

    def check_roster(self, sheet: Sheet, path: Path) -> None:
        """Refuse an export of its own that would be misread."""

    def roster_row(self, row: RosterRow, line: Line) -> RosterRow:
        """Add what only its own export says, such as an extension."""
        return row

    def name_key(self, name: str) -> str:
        """Reduce a name in its download to what `spellings` yields."""
        return name_key(name)

    def spellings(self, row: RosterRow) -> Iterable[str]:
        return [name_key(row.person.name)]

    def team_name(self, sender: Person) -> str:
        """Return the team that a hand-in would be from, if it were a team's."""
        return sender.name

    def other_readings(self, sender: Person) -> list[Person]:
        """Return the sender under each other kind that the download's id may be of."""
        return []

    def folder_owners(
        self, names: Collection[str], rows: Collection[RosterRow], assignment: str
    ) -> dict[str, Person]:
        """Return an id, or a team's name, for each plain folder that it has named."""
        return {}

    def is_sure_of(self, sender: Person) -> bool:
        """Tell if the download's id is enough to know a student by."""
        return True

    def why_nameless(self, sender: Person) -> str:
        """Say how to learn who it is, if the platform hides that from staff."""
        return ""

    # The upload.
    upload_needs: ClassVar[str] = ""  # Empty if it takes no grades from a file.
    upload_advice: ClassVar[str] = ""  # What staff must do for it to arrive as it is.
    refuses_bonus: ClassVar[bool] = False  # A grade above its column's maximum.
    excused: ClassVar[str | None] = None

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]:
        """List the columns that take grades, if the sheet is this platform's."""
        return []

    def upload_ids(self, person: Person) -> dict[str, str]:
        """Return the cells by any of which it finds a student."""
        return {}

    def upload_row(self, person: Person, scores: dict[str, Cell]) -> dict[str, Cell]:
        raise NotImplementedError

    def upload_table(
        self, rows: list[dict[str, Cell]], points: dict[str, float]
    ) -> list[list[Cell]]:
        """Lay out the file. `points` has the maximum of each column of scores."""
        return [[*rows[0]], *([*row.values()] for row in rows)]
