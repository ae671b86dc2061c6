"""Say whose each hand-in is. Where two answers are possible, give none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from autograder.intake.classes import IDENTIFIERS, HandIn, Platform, Student
from autograder.intake.rosters import Enrolled, Roster

_ADVICE = "To settle it, add a Submission column to the roster, and write {} in it."


@dataclass(frozen=True)
class Match:
    """One person of a hand-in, and the rows of the roster that they stand for."""

    person: Student
    rows: tuple[int, ...] = ()  # Several only for a group.
    by_name: bool = False
    doubt: str = ""  # Why there is no row.
    is_group: bool = False


def match_all(
    new: Sequence[HandIn], held: Sequence[HandIn], roster: Roster
) -> list[list[Match]]:
    """Return the matches of each hand-in: the download's, then those held from before.

    A row is in two of them only if both are surely that student's.
    """
    hand_ins = [*new, *held]
    platforms = {each.platform for each in hand_ins}
    indexes = {platform: _Index(roster.enrolled, platform) for platform in platforms}
    found = [indexes[each.platform].match(each) for each in hand_ins]
    # Two that were in doubt are as much so as when they came together.
    origins = ["new"] * len(new) + ["doubt" if h.unmatched else h.source for h in held]
    bids = defaultdict(list)
    for hand_in, origin, matches in zip(hand_ins, origins, found, strict=True):
        for match in matches:
            for row in match.rows:
                bids[hand_in.platform, row].append((match, origin))

    def settled(match: Match, hand_in: HandIn, origin: str) -> Match:
        contested = [
            row
            for row in match.rows
            for other, its_origin in bids[hand_in.platform, row]
            if _contests(other, match, together=its_origin == origin)
        ]
        if contested:
            who = roster.enrolled[contested[0]].student.label
            match = Match(match.person, doubt=f"Another hand-in could also be {who}'s.")
        advice = _ADVICE.format(f'"{hand_in.name}"')
        return match if match.rows else replace(match, doubt=f"{match.doubt} {advice}")

    return [
        [settled(match, hand_in, origin) for match in matches]
        for hand_in, origin, matches in zip(hand_ins, origins, found, strict=True)
    ]


def _contests(other: Match, match: Match, together: bool) -> bool:
    # One account's two hand-ins are both surely its own, and the later will count.
    if other is match or (other.person == match.person and match.person.identifiers):
        return False
    if match.by_name:
        return together or other.person != match.person
    return together and not other.by_name


def identities(student: Student) -> list[tuple[str, str]]:
    """A name is no identity: two students can share one."""
    values = {kind: id_key(getattr(student, kind)) for kind in IDENTIFIERS}
    return [(kind, value) for kind, value in values.items() if value]


def ids_differ(one: Student, other: Student) -> bool:
    pairs = ((getattr(one, kind), getattr(other, kind)) for kind in IDENTIFIERS)
    return any(a and b and id_key(a) != id_key(b) for a, b in pairs)


class _Index:
    def __init__(self, enrolled: tuple[Enrolled, ...], platform: Platform) -> None:
        self._enrolled, self._platform = enrolled, platform
        self._rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row, each in enumerate(enrolled):
            for kind, key in _keys(each, platform):
                if key:
                    self._rows[kind, key].add(row)

    def match(self, hand_in: HandIn) -> list[Match]:
        names = hand_in.name, f"{hand_in.name}.zip"
        assigned = set().union(
            *(self._find("submission", id_key(each)) for each in names)
        )
        if len(hand_in.people) == 1:
            person = hand_in.people[0]
            if assigned:
                rows = tuple(sorted(assigned))
                return [Match(person, rows, is_group=len(rows) > 1)]
            return [self._group(person) or self._person(person)]
        matches = [self._person(person) for person in hand_in.people]
        if more := assigned - {row for match in matches for row in match.rows}:
            matches = [match for match in matches if match.rows]
            matches += [Match(Student(), (row,)) for row in sorted(more)]
        return matches

    def _find(self, kind: str, key: str) -> set[int]:
        return self._rows.get((kind, key), set())

    def _group(self, person: Student) -> Match | None:
        """Match a hand-in that the platform filed under a group's name."""
        name = person.name
        if self._platform == Platform.BRIGHTSPACE:  # The sender's name may follow.
            name = name.partition(" - ")[0]
        members = self._find("group", _squashed(name))
        if not members or self._platform == Platform.GRADESCOPE:
            return None
        sender = self._find("canvas_id", id_key(person.canvas_id))
        if not (sender | self._named(person)) <= members:
            return Match(
                person, doubt=f"{name} is a group, but its sender is not in it."
            )
        if len({self._enrolled[row].group.casefold() for row in members}) > 1:
            return Match(person, doubt=f"Two groups are named like {person.name}.")
        # A student whom staff gave another hand-in has left the group.
        rows = sorted(row for row in members if not self._enrolled[row].submission)
        return Match(person, tuple(rows), is_group=True) if rows else None

    def _person(self, person: Student) -> Match:
        alike, by_name = self._identified(person), False
        if not alike:
            alike, by_name = self._named(person), True
        rows = {row for row in alike if self._could_be(row, person, by_name)}
        if len(rows) == 1:
            return Match(person, tuple(rows), by_name)
        labels = (self._enrolled[row].student.label for row in sorted(rows or alike))
        who = " or ".join(islice(labels, 5))
        if rows:
            return Match(person, doubt=f"{person.label} could be {who}.")
        near = f" It agrees only in part with {who}." if who else ""
        return Match(person, doubt=f"Nobody on the roster is {person.label}.{near}")

    def _identified(self, person: Student) -> set[int]:
        if self._platform == Platform.FOLDERS:
            labelled = self._find("name and id", name_key(person.name))
            return self._find("any id", id_key(person.name)) | labelled
        keys = ((kind, id_key(getattr(person, kind))) for kind in IDENTIFIERS)
        rows = set().union(*(self._find(*key) for key in keys))
        return rows | self._find("login", id_key(person.email))

    def _named(self, person: Student) -> set[int]:
        if self._platform == Platform.CANVAS:
            return self._find("name", _squashed(person.name))
        return self._find("name", name_key(person.name))

    def _could_be(self, row: int, person: Student, by_name: bool) -> bool:
        """A name yields to any identifier, and a doubtful identifier needs the name."""
        student = self._enrolled[row].student
        if self._enrolled[row].submission and by_name:
            return False
        differs = ids_differ(student, person)
        if by_name:
            return not differs
        # Moodle's number may be a group's, and groups are numbered apart.
        doubtful = differs or (person.moodle_id and person.name != "Participant")
        known = set(name_key(student.name).split())
        return not doubtful or known <= set(name_key(person.name).split())


def _keys(each: Enrolled, platform: Platform) -> Iterable[tuple[str, str]]:
    student = each.student
    yield "submission", id_key(each.submission)
    yield "group", _squashed(each.group)
    yield from ((kind, id_key(getattr(student, kind))) for kind in IDENTIFIERS)
    for identifier in student.identifiers:
        yield "any id", id_key(identifier)
        yield "name and id", name_key(f"{student.name} {identifier}")
    if platform == Platform.CANVAS:
        *given, family = student.name.split() or [""]
        turned = student.name if "," in student.name else "".join([family, *given])
        for name in (student.name, each.last_name_first or turned):
            yield "name", _squashed(name)
    else:
        yield "name", name_key(student.name)
        if each.group and platform == Platform.MOODLE:  # As before version 4.1.
            yield "name", name_key(f"{each.group} {student.name}")


def id_key(text: str) -> str:
    """Spreadsheets drop a number's leading zeros."""
    return text.lstrip("0") or text if text.isdigit() else text.casefold()


def _split(name: str) -> list[str]:
    """Accents and vowel signs stay, since they tell names apart."""
    name = re.sub(r"['’`]", "", unicodedata.normalize("NFKC", name).casefold())
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return "".join(kept).split()


def name_key(name: str) -> str:
    """Platforms put the family name first or last, as each site chooses.

    >>> name_key("One, Student") == name_key("student_one")
    True
    """
    return " ".join(sorted(_split(name)))


def _squashed(name: str) -> str:
    return "".join(_split(name))
