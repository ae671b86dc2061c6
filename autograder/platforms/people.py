"""What a download or a roster says of one person, and how to compare two."""

import re
import unicodedata
from collections.abc import Collection
from datetime import datetime
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

# The institution's own ids, the surest first. Each platform adds a kind of its own.
SID, EMAIL, LOGIN = "sid", "email", "login"
_RANKS = {SID: 0, EMAIL: 1, LOGIN: 2}
_FORMATTED = re.compile(r"(\d+|\d{1,3}(?:[,\s]\d{3})+)(?:\.0+)?")


class Person(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    ids: tuple[tuple[str, str], ...] = ()  # Kinds and values, the surest first.
    section: str = ""

    @classmethod
    def of(cls, name: str = "", section: str = "", **ids: str) -> "Person":
        kinds = sorted(ids, key=lambda kind: (_RANKS.get(kind, len(_RANKS)), kind))
        return cls(name, tuple((k, ids[k]) for k in kinds if ids[k]), section)

    def id(self, kind: str) -> str:
        return dict(self.ids).get(kind, "")

    @property
    def first_id(self) -> str:
        return self.ids[0][1] if self.ids else ""

    @property
    def label(self) -> str:
        """The name, with enough after it to tell namesakes apart."""
        first = self.first_id
        return f"{self.name} ({first})" if self.name and first else self.name or first

    @property
    def id_keys(self) -> list[tuple[str, str]]:
        return [(kind, id_key(value)) for kind, value in self.ids]

    def without(self, kinds: Collection[str]) -> "Person":
        return replace(self, ids=tuple(x for x in self.ids if x[0] not in kinds))

    def completed_by(self, other: "Person") -> "Person":
        """Take what only `other` says, and any zeros that a spreadsheet dropped."""
        ids = dict(self.ids)
        for kind, value in other.ids:
            if ids.get(kind, value.lstrip("0")) == value.lstrip("0"):
                ids[kind] = value
        return Person.of(self.name or other.name, self.section or other.section, **ids)


class RosterRow(Struct, frozen=True, omit_defaults=True):
    person: Person
    last_name_first: str = ""
    team: str = ""
    submission: str = ""  # The hand-in that staff say is theirs.
    time: datetime | None = None
    time_from: str = ""  # The platform that gave it and the next two, if not staff.
    due: datetime | None = None  # An extension that was granted on the platform.
    note: str = ""  # For staff, of their hand-in: that it is a draft, say.


class GradeColumn(Struct, frozen=True):
    """A column of a platform's gradebook."""

    platform: str
    heading: str  # As an upload must write it.
    title: str  # As staff named it. Empty if the roster is of this assignment alone.
    points: float | None = None  # Its maximum, if the roster says.


class Roster(Struct, frozen=True):
    rows: tuple[RosterRow, ...]
    columns: tuple[GradeColumn, ...] = ()
    passed_over: tuple[str, ...] = ()  # Each row that is no student's, and why.


def ids_differ(one: Person, other: Person) -> bool:
    ours = dict(one.id_keys)
    return any(ours.get(kind, key) != key for kind, key in other.id_keys)


def plain_digits(text: str) -> str:
    """Undo what a spreadsheet or a script does to a whole number.

    Some countries' ids are written with points, so those stay.

    >>> [plain_digits(each) for each in ["429.0", "700,101", "700 101", "12.345.678"]]
    ['429', '700101', '700101', '12.345.678']
    """
    found = _FORMATTED.fullmatch(text)
    return re.sub(r"\D", "", found[1]) if found else text


def id_key(text: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    text = plain_digits(text)
    return text.lstrip("0") or text if text.isdigit() else text.casefold()


@cache
def words_of(name: str) -> tuple[str, ...]:
    """Accents and vowel signs stay, since they tell names apart."""
    name = re.sub(r"['’`]", "", unicodedata.normalize("NFKC", name).casefold())
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return tuple("".join(kept).split())


def name_key(name: str) -> str:
    """Platforms put the family name first or last, as each site chooses.

    >>> name_key("One, Student") == name_key("student_one")
    True
    """
    return " ".join(sorted(words_of(name)))


def squashed(name: str) -> str:
    return "".join(words_of(name))
