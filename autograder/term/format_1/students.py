"""Rebuild the roster, and give each student the hand-in that was theirs.

Format 1 kept no roster, but only whom it had matched to what, and who was missing.
"""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from autograder.digest import digest_of
from autograder.errors import AutograderError
from autograder.platforms import FOLDERS, SERVICES
from autograder.platforms.people import Person, RosterRow, id_key
from autograder.platforms.sheets import Sheet
from autograder.term import decisions
from autograder.term.database import Term
from autograder.term.facts import Choice, Decision, Import, Kind, Source
from autograder.term.format_1 import stored
from autograder.term.format_1.attempts import Attempts
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import Listing, as_person
from autograder.term.gradebook import Gradebook
from autograder.term.session import Session
from autograder.term.students import Student


def add_roster(term: Term, old: OldFolder) -> Import | None:
    register = old.register
    if not (register.has_roster or register.missing):
        return None
    present = _enrolled(
        [s for x in register.hand_ins for s in x.students] + register.missing
    )
    if not present:
        return None
    # Those who have left are on earlier rosters, since marks.csv may still name them.
    # A roster replaces one only if it has half of its students, so they go in batches.
    left = _who_left(old, present)
    for start in range(0, len(left), len(present)):
        batch = left[start : start + len(present)]
        _add(term, old, tuple(map(RosterRow, present + batch)))
    return _add(term, old, tuple(map(RosterRow, present)))


def assign_hand_ins(
    session: Session, old: OldFolder, roster: Import, attempts: Attempts
) -> None:
    """Fill in Submission cells where the lost ones, or the Group cells, had an effect.

    Unlike a decision, these give way to the next roster, as those did.
    """
    book = session.book(old.name)
    enrolled = {row.person: student for student, row in book.students.members(roster)}
    cells: dict[Person, str] = {}
    for listing in old.listings:
        people = [x for x in map(as_person, listing.students) if x in enrolled]
        owners = _owners(book, attempts, listing)
        if any(enrolled[each] not in owners for each in people):
            cells |= dict.fromkeys(people, listing.name)
    if cells:
        rows = (replace(x, submission=cells.get(x.person, "")) for x in roster.rows)
        _add(session.term, old, tuple(rows))


class Finder:
    """Find the term's student for one of format 1."""

    def __init__(
        self, book: Gradebook, old: OldFolder, roster: Import | None, attempts: Attempts
    ) -> None:
        self._book, self._attempts = book, attempts
        self._by_source = {each.source: each for each in old.listings}
        members = book.students.members(roster) if roster else []
        self._enrolled = {row.person: student for student, row in members}
        self.listings = {  # The one that counted for each.
            student: listing
            for listing in old.listings
            for each in listing.students
            if (student := self.find(each, listing.source))
        }

    def find(self, old: stored.Student, source: str) -> Student | None:
        person, listing = as_person(old), self._by_source.get(source)
        if person.ids and person in self._enrolled:
            return self._enrolled[person]
        owners = _owners(self._book, self._attempts, listing) if listing else ()
        if listing and len(owners) == 1 and listing.students == [old]:
            return owners[0]
        with suppress(AutograderError):
            return self._book.find(person.label)
        return None


def choices(book: Gradebook, finder: Finder, attempts: Attempts) -> Iterator[Decision]:
    """A student who is named in several hand-ins keeps the one that counted."""
    migrated = {each.key: each for own in attempts.values() for each in own}
    uploaded = {k for k, each in migrated.items() if each.platform != FOLDERS.name}
    for student, listing in finder.listings.items():
        others = migrated.keys() & {x.key for x in book.attempts.get(student, [])}
        if listing.platform == FOLDERS.name:
            # It came by email, perhaps in place of a team's. Only a roster says whose.
            others |= uploaded
        others -= {each.key for each in attempts[listing.name]}
        if passed := tuple(sorted(others)):
            choice = Choice(passed_over=passed, seen=passed)
            yield decisions.decision(book, student, (Kind.CHOICE, ""), choice)


def _owners(
    book: Gradebook, attempts: Attempts, listing: Listing
) -> tuple[Student, ...]:
    last = book.facts.attempts[attempts[listing.name][-1].key]
    return book.matches.owners.get(last, ())


def _enrolled(students: list[stored.Student]) -> list[Person]:
    """Namesakes with no ids are two people. Anyone else is listed once."""
    people = [as_person(each) for each in students if not each.get("unmatched")]
    return [
        *dict.fromkeys(x for x in people if x.ids),
        *(x for x in people if not x.ids),
    ]


def _who_left(old: OldFolder, present: list[Person]) -> list[Person]:
    """Leave out the records of present students under what they were once called."""
    known = {key for each in present for _, key in each.id_keys}
    known |= {id_key(each.name) for each in present}
    known |= {id_key(each.name) for each in old.listings}
    return [
        person
        for person in _enrolled([each.student for each in old.register.reported])
        if known.isdisjoint([key for _, key in person.id_keys] or [id_key(person.name)])
    ]


def _add(term: Term, old: OldFolder, rows: tuple[RosterRow, ...]) -> Import:
    new = old.as_import(Source.ROSTER, old.path)
    sheet = Sheet(old.register.roster_columns, ())
    columns = tuple(x for each in SERVICES for x in each.grade_columns(sheet))
    return term.add_import(
        replace(new, rows=rows, columns=columns, digest=digest_of(rows))
    )
