"""Tie each of staff's entries to the work that it was made for."""

from datetime import UTC, datetime

from msgspec.structs import replace

from autograder.course.homework import Homework
from autograder.reports.fingerprint import digest_of
from autograder.reports.marks import DAYS_LATE, OVERRIDE, Marks
from autograder.reports.records import Records
from autograder.reports.seats import Seat
from autograder.reports.stored import Entry, Listing, Reported


def with_entries(
    seat: Seat, marks: Marks, due: datetime | None, before: Records, homework: Homework
) -> Reported:
    """Record a student's work and entries.

    An entry that is new, changed or confirmed is for the work of the run before, which
    is all that staff can have seen when they saved it.
    """
    now = Reported(seat.student, "", confirmation=marks.confirmation)
    if listing := seat.listing:
        timing = _timing(listing)
        now = replace(now, source=listing.source, work=listing.work, timing=timing)
    records = before.of(now.student, now.source)
    shown = records[0] if records else now
    if marks.confirmation not in ("", shown.confirmation):
        records = []
    entries = {}
    for column, value in marks.numbers.items():
        earlier = (each.entries[column] for each in records if column in each.entries)
        since = _counted_from(column, value, due)
        new = Entry(value, _subject(column, shown, homework), since)
        entries[column] = next((each for each in earlier if each.value == value), new)
    return replace(now, entries=entries)


def outdated(record: Reported, due: datetime | None, homework: Homework) -> set[str]:
    """Return the columns whose entries were for other work, or another due date."""
    return {
        column
        for column, entry in record.entries.items()
        if entry.made_for != _subject(column, record, homework)
        or entry.due not in (None, _counted_from(column, entry.value, due))
    }


def _counted_from(column: str, value: float, due: datetime | None) -> datetime | None:
    """An extension changes how many days late work was, but not a waiver."""
    return due.astimezone(UTC) if due and column == DAYS_LATE and value else None


def _subject(column: str, record: Reported, homework: Homework) -> str:
    if record.work is None:
        return "no hand-in"
    if column == DAYS_LATE:
        return record.timing
    if column == OVERRIDE or column in homework.parts:
        return record.work.code
    return record.work.answers.get(column, record.work.whole)


def _timing(listing: Listing) -> str:
    """Where no time is known, any new work may have come later."""
    return digest_of(listing.time or [listing.work.whole, listing.marked_late])
