"""What a term remembers. A fact is appended, and never edited.

Later releases must open these. So a new field, here or in a value that one holds, needs
a default, and any other change needs a migration.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from autograder.grading.weights import Test
from autograder.platforms.downloads import Stray
from autograder.platforms.people import GradeColumn, Person, RosterRow


class Source(StrEnum):
    DOWNLOAD = "download"
    SUBMISSION = "submission"  # One that was given alone.
    ROSTER = "roster"
    TEAMS = "teams"
    SHEET = "marks"


class Import(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A file or folder that staff gave the term."""

    number: int = 0
    source: Source
    assignment: str  # That of the command which brought it, if any.
    path: str
    digest: str = ""  # A folder has none.
    author: str = ""
    time: datetime | None = None

    attempts: tuple[str, ...] = ()
    strays: tuple[Stray, ...] = ()
    roster: int | None = None  # The one that came with a download.

    rows: tuple[RosterRow, ...] = ()
    columns: tuple[GradeColumn, ...] = ()


class Doubt(StrEnum):
    """Why staff must say which attempt counts."""

    UNORDERED = "unordered"
    NEW_SINCE_CHOICE = "new since choice"
    TIME_MOVED = "time moved"
    TEAM_CHANGED = "team changed"


class Attempt(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """These files came from these people. Importing them again changes nothing."""

    key: str = ""  # A digest of the rest.
    assignment: str
    platform: str
    account: str
    name: str  # Fit to name a folder.
    people: tuple[Person, ...]  # As the download says.
    time: datetime | None = None
    sequence: int | None = None
    marked_late: bool = False
    return_as: str = ""

    file: str = ""  # The digest of its zip. With none, it has a `problem`.
    zip_name: str = ""  # What the student called that zip, if it is their own.
    content: str = ""  # A digest that does not depend on how the files are packed.
    problem: str = ""
    is_unread: bool = False  # The problem is a failure, which may not recur.
    is_partial: bool = False  # Its zip has only the written work, and no code.

    # The rules fill in these two. Only a migration stores them.
    roster_time: datetime | None = None
    doubt: Doubt | None = None

    @property
    def known_time(self) -> datetime | None:
        return self.time or self.roster_time


class Result(Struct, frozen=True, kw_only=True):
    """This work, under this grader, earned this. Its feedback is loaded apart."""

    number: int = 0
    assignment: str
    file: str
    code: str
    grader: str
    time: datetime | None = None
    tests: tuple[Test, ...] = ()
    credit: tuple[float, ...] = ()  # For each test, the share of its points.
    not_graded: str = ""  # With tests too, it is held: they are the score so far.


class Kind(StrEnum):
    """What a decision is on. A comment says what its `item` is, if it has one."""

    MARK = "mark"  # A question.
    PART = "part"  # A part.
    COMMENT = "comment"  # A question, or none.
    DAYS_LATE = "days_late"
    OVERRIDE = "override"
    TOTAL = "total_override"
    ZERO = "zero"  # For as long as there is no work and no other entry.
    CONFIRM = "confirm"
    ADJUSTMENT = "adjustment"  # Its reason.
    EXCUSE = "excuse"
    EXTENSION = "extension"
    CHOICE = "choice"
    ACCEPT = "accept"  # A submission's key.
    FIX = "fix"  # A submission's key.
    MATCH = "match"  # An attempt's key, or a sender's.
    EDIT = "edit"  # The key of an attempt whose place another took.
    WITHDRAW = "withdraw"  # An import's number.
    UPLOAD = "upload"
    BUNDLE = "bundle"


class Mark(Struct, frozen=True, tag="mark"):
    """A mark that is a bare number has no items, and is all adjustment."""

    items: tuple[str, ...]  # The rubric's, by their words.
    adjustment: float = 0


class Choice(Struct, frozen=True, tag="choice"):
    passed_over: tuple[str, ...]
    seen: tuple[str, ...]  # All the attempts that there were.


class Match(Struct, frozen=True, tag="match"):
    students: tuple[str, ...] = ()
    new_name: str = ""  # Of a student whom the term did not know.


class Extension(Struct, frozen=True, tag="extension"):
    to: datetime | int  # A due date, or more days.


class Uploaded(Struct, frozen=True, tag="uploaded"):
    scores: dict[str, float | str]


Value = bool | float | str | Mark | Choice | Match | Extension | Uploaded | None


class Decision(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Who on the staff decided what, and when. A value of None clears."""

    number: int = 0
    assignment: str
    student: str = ""
    kind: Kind
    item: str = ""
    value: Value
    about: tuple[str, ...] = ()  # Digests of the work that its author saw.
    unseen: tuple[int, ...] = ()  # Decisions on the same thing that they did not see.
    is_confirmed: bool = False  # It is meant as it stands, however odd it looks.
    is_personal: bool = False  # It is not for the student's team.
    author: str = ""
    time: datetime | None = None
    reason: str = ""
    imported: int | None = None  # The import that it came from,
    issued: str = ""  # and the stamp of its row there.


class Seen(Struct, frozen=True, omit_defaults=True):
    """The work of one student that staff have before them, as digests."""

    content: str
    code: str
    timing: str
    due: str = ""
    answers: dict[str, str] = {}


class Shown(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A student's row, as a finished run showed it to staff."""

    assignment: str  # Empty for the term's totals.
    student: str
    stamp: str = ""  # What marks.csv knows it by.
    last_decision: int = 0
    seen: Seen | None = None
    cells: dict[str, str] = {}
    scores: dict[str, float | str] = {}
    earlier: dict[str, float | str] = {}  # The last that each empty score had.


@dataclass(frozen=True)
class Facts:
    """All that the rules read. Each list is in the order of appending."""

    all_imports: list[Import]
    attempts: dict[str, Attempt]
    results: list[Result]
    all_decisions: list[Decision] = field(repr=False)

    @cached_property
    def withdrawn(self) -> set[int]:
        return {int(d.item) for d in self.all_decisions if d.kind is Kind.WITHDRAW}

    @cached_property
    def imports(self) -> list[Import]:
        return [each for each in self.all_imports if each.number not in self.withdrawn]

    @cached_property
    def decisions(self) -> defaultdict[str, list[Decision]]:
        """By assignment, less those of withdrawn imports."""
        found = defaultdict(list)
        for decision in self.all_decisions:
            if decision.imported not in self.withdrawn:
                found[decision.assignment].append(decision)
        return found

    def latest(self, assignment: str, kind: Kind) -> dict[str, Decision]:
        """Return, by item, the decisions of a kind that is not about one student."""
        found = {d.item: d for d in self.decisions[assignment] if d.kind is kind}
        return {item: each for item, each in found.items() if each.value is not None}

    def downloads(self, assignment: str) -> list[Import]:
        return [x for x in self.imports if x.assignment == assignment and x.attempts]

    def attempts_at(self, assignment: str) -> list[Attempt]:
        """List them as they came. A failure to read one stands until the next try."""
        found: dict[str, Attempt] = {}
        failures: dict[str, list[str]] = {}
        for download in self.downloads(assignment):
            brought = [self.attempts[key] for key in download.attempts]
            for each in brought:
                for key in failures.pop(each.account, []):
                    found.pop(key, None)
            for each in brought:
                found.setdefault(each.key, each)
                if each.is_unread:
                    failures.setdefault(each.account, []).append(each.key)
        return list(found.values())
