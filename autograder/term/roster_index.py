"""Look up the senders of one platform's hand-ins on the roster."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autograder.platforms import FOLDERS, SERVICES
from autograder.platforms.base import Platform
from autograder.platforms.people import (
    EMAIL,
    LOGIN,
    Person,
    RosterRow,
    id_key,
    name_key,
    squashed,
    words_of,
)
from autograder.term.facts import Attempt
from autograder.term.students import Student, in_order

Narrow = Callable[[set[Student]], set[Student]]


@dataclass(frozen=True)
class Found:
    sender: Person
    students: tuple[Student, ...] = ()  # Several only for a team.
    near: tuple[Student, ...] = ()  # Who it could be, if it is surely nobody.
    by_name: bool = False
    is_team: bool = False


class RosterIndex:
    def __init__(
        self,
        rows: dict[Student, RosterRow],
        platform: Platform,
        attempts: Sequence[Attempt] = (),
    ) -> None:
        """`attempts` are one assignment's, whose names may explain each other."""
        self._rows, self._platform = rows, platform
        self._index: dict[tuple[str, str], set[Student]] = defaultdict(set)
        for student, row in rows.items():
            for key in self._keys(row):
                self._index[key].add(student)
        for student in rows:  # An id that they once had yields to its present owner.
            for kind, value in student.aliases:
                self._index.setdefault((kind, value), {student})
                self._index.setdefault(("any id", value), {student})
        self._owners: dict[str, Person] = {}  # By the name of a plain folder.
        folders = [each for each in attempts if each.platform == FOLDERS.name]
        names = {x.name for each in folders for x in each.people if not self._named(x)}
        for each in SERVICES if platform is FOLDERS and names else ():
            assignment = folders[0].assignment
            self._owners |= each.folder_owners(names, rows.values(), assignment)

    def match(self, attempt: Attempt, rosters: list[set[Student]]) -> list[Found]:
        """`rosters` came with it, so they tell apart namesakes of two sections."""

        def narrowed(students: set[Student]) -> set[Student]:
            listed = {x for x in students if any(x in roster for roster in rosters)}
            return listed or students

        names = map(id_key, (attempt.name, f"{attempt.name}.zip"))
        assigned = narrowed({s for x in names for s in self._find("submission", x)})
        if len(attempt.people) == 1:
            (sender,) = attempt.people
            if assigned:
                return [Found(sender, in_order(assigned), is_team=len(assigned) > 1)]
            if team := self._team(sender, narrowed):
                return [team]
        found = [self._person(sender, narrowed) for sender in attempt.people]
        if more := assigned.difference(*(each.students for each in found)):
            found = [each for each in found if each.students]
            found.append(Found(Person(), in_order(more), is_team=True))
        return found

    def _find(self, kind: str, key: str) -> set[Student]:
        return self._index.get((kind, key), set()) if key else set()

    def _team(self, sender: Person, narrowed: Narrow) -> Found | None:
        """Match a hand-in that the platform filed under a team's name."""
        owner = self._owners.get(sender.name, Person())
        name = id_key(squashed(owner.name or self._platform.team_name(sender)))
        members = narrowed(self._find("team", name))
        if not members or self._platform.lists_team_members:
            return None
        known = self._identified(sender) if self._platform.is_sure_of(sender) else set()
        names = {self._rows[each].team.casefold() for each in members}
        if not (known | self._named(sender)) <= members or len(names) > 1:
            return Found(sender, near=in_order(members))
        # A student whom staff gave another hand-in has left the team.
        staying = in_order(x for x in members if not self._rows[x].submission)
        return Found(sender, staying, is_team=True) if staying else None

    def _person(self, sender: Person, narrowed: Narrow) -> Found:
        alike, by_name = self._identified(sender), False
        if not alike:
            alike, by_name = self._named(sender), True
        possible = narrowed({x for x in alike if self._could_be(x, sender, by_name)})
        if len(possible) == 1:
            return Found(sender, tuple(possible), by_name=by_name)
        return Found(sender, near=in_order(possible or alike))

    def _identified(self, sender: Person) -> set[Student]:
        keys = [*sender.id_keys, (LOGIN, id_key(sender.id(EMAIL)))]
        if self._platform is FOLDERS:
            keys = [("any id", id_key(sender.name)), ("both", name_key(sender.name))]
        keys += (key for each in self._other_readings(sender) for key in each.id_keys)
        return {student for key in keys for student in self._find(*key)}

    def _other_readings(self, sender: Person) -> list[Person]:
        owner = self._owners.get(sender.name)
        return [owner] if owner else self._platform.other_readings(sender)

    def _named(self, sender: Person) -> set[Student]:
        return self._find("name", self._platform.name_key(sender.name))

    def _could_be(self, student: Student, sender: Person, by_name: bool) -> bool:
        """A name yields to any id, and a doubtful id needs the name."""
        row = self._rows[student]
        ids = dict(row.person.id_keys)
        differs = any(
            ids.get(kind, key) != key and (kind, key) not in student.aliases
            for kind, key in sender.id_keys
        )
        if by_name:
            return not (differs or row.submission)
        others = self._other_readings(sender)
        if any(key in ids.items() for each in others for key in each.id_keys):
            return True
        is_sure = not differs and self._platform.is_sure_of(sender)
        return is_sure or set(words_of(row.person.name)) <= set(words_of(sender.name))

    def _keys(self, row: RosterRow) -> Iterator[tuple[str, str]]:
        yield "submission", id_key(row.submission)
        yield "team", id_key(squashed(row.team))
        yield from row.person.id_keys
        yield from (("name", each) for each in self._platform.spellings(row))
        for _, value in row.person.ids if self._platform is FOLDERS else ():
            yield "any id", id_key(value)
            yield "both", name_key(f"{row.person.name} {value}")
