"""Who is in the class: the one answer to "is this the same student?"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from autograder.digest import digest_of
from autograder.errors import AutograderError, suggest
from autograder.platforms import PASSING_IDS
from autograder.platforms.people import (
    Person,
    RosterRow,
    ids_differ,
    name_key,
    words_of,
)
from autograder.term.facts import Facts, Import, Source


class UnknownStudent(AutograderError):
    """Nobody in the class goes by what staff wrote."""


class Enrolment(Enum):
    ENROLLED = auto()
    LEFT = auto()  # A later roster lacks them.
    UNLISTED = auto()  # Only their hand-ins name them.
    WITHDRAWN = auto()  # So was every roster that had them.


@dataclass(eq=False)
class Student:
    key: str
    person: Person
    enrolment: Enrolment
    aliases: set[tuple[str, str]] = field(default_factory=set)  # Every id, old or new.
    folder: str = ""  # What their first hand-in was called.


class Students:
    """Those of the rosters. `matching` adds those whom only a hand-in names."""

    def __init__(self, facts: Facts) -> None:
        self.all: list[Student] = []
        self.by_key: dict[str, tuple[Student, ...]] = {}
        self._rows: dict[int, list[Student]] = {}  # By import: whose each row is.
        self._by_id: dict[tuple[str, str], Student] = {}
        self._by_name: dict[str, list[Student]] = defaultdict(list)
        self._read_rosters(facts)
        listed = (each for each in self.all if each.enrolment is Enrolment.ENROLLED)
        self.enrolled = {each.key: each.person.label for each in listed}
        self.has_roster = bool(self.enrolled)

    def add(self, key: str, person: Person, enrolment: Enrolment) -> Student:
        self.all.append(Student(key, person, enrolment))
        self.by_key[key] = (self.all[-1],)
        return self.all[-1]

    def members(self, roster: Import) -> list[tuple[Student, RosterRow]]:
        """Pair the rows of a roster, or a list of teams, with their students."""
        if roster.source is Source.TEAMS:  # Its rows were looked up when it came.
            keys = ((row.person.first_id, row) for row in roster.rows)
            return [(s, row) for key, row in keys for s in self.by_key.get(key, ())]
        return list(zip(self._rows[roster.number], roster.rows, strict=True))

    def label(self, student: Student) -> str:
        """Return words that mean nobody else, and that no spreadsheet will alter."""
        label = student.person.label
        if self._label_counts[label.casefold()] > 1:
            return f"{label} [{student.key[:6]}]"
        is_number = not re.search(r"[^\d\s.,:/+eE-]", label)
        return f"{label} [{student.folder or label}]" if is_number else label

    def find(self, text: str, folders: Mapping[str, list[Student]] = {}) -> Student:
        """Take a label, an id, a hand-in's folder, or a name that nobody shares."""
        # A roster can change how a name is spelled, but what follows it still holds.
        tags = re.findall(r"(?<=[(\[])[^()\[\]]+(?=[)\]](?: \[.*\])?$)", text)
        for words in [text, *reversed(tags)]:
            found = self._index.get(_key(words)) or folders.get(words)
            if found := found or self._index.get(_loose_key(words)):
                break
        else:
            labels = {self.label(each): each for each in self._findable}
            near = suggest(text, labels).partition("The choices")[0]
            raise UnknownStudent(f'nobody in this class is "{text}". {near}'.strip())
        if len(found) > 1:
            choices = " or ".join(f'"{self.label(each)}"' for each in found[:4])
            raise AutograderError(f'"{text}" could be {choices}. Write one of those.')
        return found[0]

    def means(self, text: str, student: Student) -> bool:
        return self._index.get(_key(text)) == [student]

    @property
    def _findable(self) -> list[Student]:
        return [x for x in self.all if x.enrolment is not Enrolment.WITHDRAWN]

    @cached_property
    def _label_counts(self) -> Counter[str]:
        return Counter(each.person.label.casefold() for each in self._findable)

    @cached_property
    def _index(self) -> dict[str, list[Student]]:
        index: dict[str, list[Student]] = defaultdict(list)
        for student in self._findable:
            person = student.person
            words = [self.label(student), person.label, person.name]
            words += dict(person.ids).values()
            for key in {f(each) for each in words if each for f in (_key, _loose_key)}:
                index[key].append(student)
        for student in self._findable:  # What they once were yields to what others are.
            for _, value in student.aliases:
                index.setdefault(_key(value), [student])
        return index

    def _read_rosters(self, facts: Facts) -> None:
        """A roster replaces each earlier one of whose students it has at least half.

        One that was given before changes nothing, unless it undoes an edit in place.
        """
        standing: list[set[Student]] = []
        known: dict[str, list[Student]] = {}
        at_path: dict[str, str] = {}
        for roster in (x for x in facts.all_imports if x.source is Source.ROSTER):
            is_edit = at_path.get(roster.path, roster.digest) != roster.digest
            if roster.number in facts.withdrawn:
                self._rows[roster.number] = self._identify(roster, update=False)
                continue
            if roster.digest not in known or is_edit:
                known[roster.digest] = self._identify(roster, update=True)
                new = set(known[roster.digest])
                standing = [old for old in standing if 2 * len(old & new) < len(old)]
                standing.append(new)
            self._rows[roster.number] = known[roster.digest]
            at_path[roster.path] = roster.digest
        for student in set().union(*standing):
            student.enrolment = Enrolment.ENROLLED

    def _identify(self, roster: Import, update: bool) -> list[Student]:
        students: list[Student] = []
        taken: set[Student] = set()
        twins: Counter[Person] = Counter()
        for row in roster.rows:
            person = row.person.without(PASSING_IDS)
            twins[person] += 1
            key = digest_of([person, twins[person]])
            student = self._same_as(person, taken)
            if student is None:
                student = self.add(key, person, Enrolment.WITHDRAWN)
            self.by_key[key] = (student,)
            if update:
                student.person = person.completed_by(student.person)
                student.enrolment = Enrolment.LEFT
            if update or student.enrolment is Enrolment.WITHDRAWN:
                student.aliases.update(person.id_keys)
                self._by_id |= dict.fromkeys(person.id_keys, student)
                if student not in (namesakes := self._by_name[name_key(person.name)]):
                    namesakes.append(student)
            students.append(student)
            taken.add(student)
        return students

    def _same_as(self, person: Person, taken: set[Student]) -> Student | None:
        """Know a student again on a later roster. In doubt, they are a new one."""
        for key in person.id_keys:
            known = self._by_id.get(key)
            if known and _agree(known.person, person, exactly=known in taken):
                return known
        namesakes = [
            each
            for each in self._by_name.get(name_key(person.name), []) * bool(person.name)
            if each not in taken
            and not ids_differ(each.person, person)
            and len({each.person.section, person.section} - {""}) < 2
        ]
        is_by_position = not any(
            x.ids for x in [person, *(n.person for n in namesakes)]
        )
        return (
            namesakes[0]
            if namesakes and (len(namesakes) == 1 or is_by_position)
            else None
        )


def in_order(students: Iterable[Student]) -> tuple[Student, ...]:
    return tuple(
        sorted(set(students), key=lambda x: (x.person.label.casefold(), x.key))
    )


def _agree(one: Person, other: Person, exactly: bool) -> bool:
    """Tell if two rows that share an id are one person's."""
    if one.name and name_key(one.name) == name_key(other.name):
        return True
    if len(set(one.id_keys) & set(other.id_keys)) > 1 and not exactly:
        return True
    is_alike = not exactly and set(words_of(one.name)) & set(words_of(other.name))
    return bool(is_alike or not (one.name and other.name)) and not ids_differ(
        one, other
    )


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _loose_key(text: str) -> str:
    """See past lost zeros and "Family, Given". "Li Wei" is still not "Wei Li"."""
    family, comma, given = _key(text).partition(", ")
    turned = f"{given} {family}" if comma else family
    return "loosely " + re.sub(r"(^|\()0+(?=\d+\)?$)", r"\1", turned)
