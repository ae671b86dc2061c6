"""Say whose each attempt is. Where two answers are possible, give none."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec import Struct

from autograder.course.assignments import Course
from autograder.digest import digest_of
from autograder.platforms import FOLDERS, PASSING_IDS, PLATFORMS
from autograder.platforms.people import (
    Person,
    RosterRow,
    id_key,
    ids_differ,
    squashed,
    words_of,
)
from autograder.term.facts import Attempt, Facts, Kind, Match
from autograder.term.roster_index import Found, RosterIndex
from autograder.term.rosters import Owners, rows_for
from autograder.term.students import Enrolment, Student, Students, in_order


class Unmatched(Struct, frozen=True):
    """A sender who is not surely anyone on the roster."""

    sender: str
    near: tuple[str, ...] = ()  # The labels of those whom it could be, or is like.
    why_nameless: str = ""  # If the platform hides who it is.


@dataclass(frozen=True)
class Matches:
    """Who is who in one assignment."""

    rows: dict[Student, RosterRow]
    teams: dict[Student, tuple[Student, ...]]  # If a member's work is the whole team's.
    owners: Owners = field(default_factory=dict)
    unmatched: dict[str, list[Unmatched]] = field(default_factory=dict)  # By attempt.
    senders: dict[Student, Person] = field(default_factory=dict)
    by_key: dict[str, tuple[Student, ...]] = field(default_factory=dict)  # Of senders.

    def person(self, student: Student) -> Person:
        """Add the ids that hold only for this assignment."""
        known = self.rows[student].person if student in self.rows else Person()
        for other in (known, self.senders.get(student, known)):
            if any(kind in PASSING_IDS for kind, _ in other.ids):
                return student.person.completed_by(other)
        return student.person


def sender_key(attempt: Attempt, sender: Person) -> str:
    return digest_of([attempt.platform, sender])


def match_term(
    facts: Facts, course: Course, also: str = ""
) -> tuple[Students, dict[str, Matches]]:
    """Match every assignment that the term has anything of, and `also` that one."""
    students, matches = Students(facts), {}
    unlisted = _Unlisted(students)
    names = {also, *(each.assignment for each in facts.all_imports)}
    names |= {name for name, decisions in facts.decisions.items() if decisions}
    for name in (each for each in course.names if each in names):
        rows = rows_for(name, facts, students, course)
        has_teams = course.assignment(name).settings.teams
        matches[name] = Matches(rows, _teams(rows) if has_teams else {})
        _match(name, matches[name], facts, students, unlisted)
    for each in matches.values():
        for student, sender in each.senders.items():
            # A sender with no id is a folder, whose name need not be a person's.
            is_new_name = bool(sender.ids) and not student.person.name
            if is_new_name or not set(sender.ids) <= set(student.person.ids):
                student.person = student.person.completed_by(
                    sender.without(PASSING_IDS)
                )
    return students, matches


def _match(
    name: str, result: Matches, facts: Facts, students: Students, unlisted: "_Unlisted"
) -> None:
    decided = {
        item: decision.value
        for scope in ("", name)
        for item, decision in facts.latest(scope, Kind.MATCH).items()
        if isinstance(decision.value, Match)
    }
    found = _on_the_roster(name, result.rows, facts, students, set(decided))
    edited, named = facts.latest(name, Kind.EDIT), _named_since(list(found))
    # Staff may name a student whom only another hand-in has brought into the class.
    for attempt in sorted(found, key=lambda each: each.key in decided):
        owners = list(unlisted.chosen(decided.get(attempt.key)))
        for each in [] if owners else found[named.get(attempt, attempt)]:
            key = sender_key(attempt, each.sender)
            whose = unlisted.chosen(decided.get(key)) or each.students
            if not whose and students.has_roster:
                near = tuple(student.person.label for student in each.near[:5])
                doubts = result.unmatched.setdefault(attempt.key, [])
                hidden = PLATFORMS[attempt.platform].why_nameless(each.sender)
                doubts.append(Unmatched(each.sender.label, near, hidden))
            whose = whose or (unlisted.sender(key, each.sender, attempt),)
            if len(whose) == 1 and not each.is_team:
                result.senders.setdefault(whose[0], each.sender)
            result.by_key.setdefault(key, whose)
            students.by_key.setdefault(key, whose)
            owners += whose
        if attempt in named:  # What was entered for the nameless sender is theirs.
            key = sender_key(attempt, attempt.people[0])
            result.by_key.setdefault(key, in_order(owners))
        for student in owners if attempt.key not in edited else ():
            student.folder = student.folder or attempt.name
        whole_teams = (m for each in owners for m in result.teams.get(each, (each,)))
        result.owners[attempt] = in_order(whole_teams)


def _named_since(attempts: list[Attempt]) -> dict[Attempt, Attempt]:
    """Pair each nameless attempt with one that shows who its sender is.

    That is an upload of theirs which came again, under the same number, with a name.
    """
    nameless = {
        x for x in attempts if any(map(PLATFORMS[x.platform].why_nameless, x.people))
    }
    named: dict[object, Attempt] = {
        (x.platform, x.sequence, x.content): x
        for x in attempts
        if x.sequence and x not in nameless
    }
    twins = {
        (x.platform, x.account): twin
        for x in attempts
        if x in nameless and (twin := named.get((x.platform, x.sequence, x.content)))
    }
    return {x: twin for x in nameless if (twin := twins.get((x.platform, x.account)))}


def _on_the_roster(
    name: str,
    rows: dict[Student, RosterRow],
    facts: Facts,
    students: Students,
    decided: set[str],
) -> dict[Attempt, list[Found]]:
    """A name alone does not win a student whom another sender may also be."""
    attempts = facts.attempts_at(name)
    platforms = {each.platform for each in attempts}
    indexes = {p: RosterIndex(rows, PLATFORMS[p], attempts) for p in platforms}
    rosters = {x.number: x for x in facts.imports if x.rows}
    came_with: dict[str, list[set[Student]]] = defaultdict(list)
    for download in facts.downloads(name):
        if download.roster in rosters:
            members = {
                student for student, _ in students.members(rosters[download.roster])
            }
            for key in download.attempts:
                came_with[key].append(members)
    found = {x: indexes[x.platform].match(x, came_with[x.key]) for x in attempts}
    settled = decided | facts.latest(name, Kind.EDIT).keys()
    senders: dict[tuple[str, Student], set[Person]] = defaultdict(set)
    for attempt, matches in found.items():
        for each in matches if attempt.key not in settled else ():
            if not decided or sender_key(attempt, each.sender) not in decided:
                for student in each.students:
                    senders[attempt.platform, student].add(each.sender)
    for attempt, matches in found.items():
        for index, each in enumerate(matches):
            if each.by_name and senders[attempt.platform, each.students[0]] - {
                each.sender
            }:
                matches[index] = Found(each.sender, near=each.students)
    return found


def _teams(rows: dict[Student, RosterRow]) -> dict[Student, tuple[Student, ...]]:
    members = defaultdict(list)
    for student, row in rows.items():
        if row.team:
            members[id_key(squashed(row.team))].append(student)
    return {student: tuple(team) for team in members.values() for student in team}


class _Unlisted:
    """The students whom only hand-ins name, as one assignment after another is read."""

    def __init__(self, students: Students) -> None:
        self._students = students
        self._known: dict[object, list[Student]] = defaultdict(list)
        self._senders: dict[tuple[Student, str, str], Person] = {}

    def chosen(self, match: Match | None) -> tuple[Student, ...]:
        if match is None:
            return ()
        if match.new_name:
            key, person = digest_of(match.new_name), Person(match.new_name)
            return self._students.by_key.get(key) or (self._add(key, person),)
        return tuple(
            s for key in match.students for s in self._students.by_key.get(key, ())
        )

    def sender(self, key: str, sender: Person, attempt: Attempt) -> Student:
        """Know one again by an id, or else by the very same name."""
        person, where = sender.without(PASSING_IDS), (
            attempt.assignment,
            attempt.platform,
        )
        as_id = [id_key(sender.name)] if attempt.platform == FOLDERS.name else []
        by_id = [s for k in [*person.id_keys, *as_id] for s in self._known.get(k, [])]
        by_name = [
            each
            for each in self._known.get(words_of(sender.name), [])
            if self._senders.get((each, *where), sender) == sender
        ]
        for candidates in (self._known.get(key, []), by_id, by_name):
            possible = {x for x in candidates if not ids_differ(x.person, person)}
            if len(possible) == 1:
                (student,) = possible
                break
        else:
            student = self._add(key, person)
        self._senders.setdefault((student, *where), sender)
        self._known[key] = [student]
        return student

    def _add(self, key: str, person: Person) -> Student:
        student = self._students.add(key, person, Enrolment.UNLISTED)
        ids = person.id_keys
        for each in [*ids, *(value for _, value in ids), words_of(person.name)]:
            self._known[each] += [student] if each else []
        return student
