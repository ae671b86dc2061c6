"""Turn staff's entries into decisions that count, or wait, as the entries did.

Format 1 digested work in its own way. So an entry is tied to the present work if its
old digest is the present work's old digest, and otherwise to work that is gone.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC

from msgspec.structs import replace

from autograder.digest import digest_of, digest_of_file
from autograder.term import decisions, upkeep
from autograder.term.columns import Columns
from autograder.term.entries import NO_HAND_IN, Column, about
from autograder.term.facts import Decision, Kind, Seen, Shown, Source
from autograder.term.format_1.attempts import Attempts
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import Listing, Reported, Work
from autograder.term.format_1.students import Finder
from autograder.term.gradebook import Gradebook, time_and_digests
from autograder.term.mark_sheets import MARKS, as_of_old, import_sheet, sheets_in
from autograder.term.session import Session
from autograder.term.students import Student


class _Digests:
    """A student's present work, as format 1 digested it and as the term does."""

    def __init__(self, listing: Listing | None, new: Seen) -> None:
        self.new, self._old = new, NO_HAND_IN
        if listing:
            timing = digest_of(
                listing.time or [listing.work.whole, listing.marked_late]
            )
            self._old = _as_seen(listing.work, timing)

    def of_entry(self, column: Column, made_for: str) -> Seen:
        kind, item = column
        old = self._old
        subject = {
            Kind.DAYS_LATE: old.timing,
            Kind.MARK: old.answers.get(item, old.content),
        }.get(kind, old.code)
        gone = Seen(made_for, made_for, made_for, self.new.due)
        return self.new if made_for == subject else gone

    def of_record(self, record: Reported) -> Seen:
        """Return what staff last saw. A run that was killed may have brought more."""
        shown = _as_seen(record.work, record.timing) if record.work else NO_HAND_IN
        old, new = self._old, self.new
        return Seen(
            content=new.content if shown.content == old.content else shown.content,
            code=new.code if shown.code == old.code else shown.code,
            timing=new.timing if shown.timing == old.timing else shown.timing,
            due=new.due,
            answers={
                name: digest
                for name, digest in new.answers.items()
                if name in shown.answers
                and shown.answers[name] == old.answers.get(name)
            },
        )


def add_entries(
    session: Session, old: OldFolder, finder: Finder, attempts: Attempts
) -> None:
    """Add the entries and the scores of the last finished run."""
    term, book = session.term, session.book(old.name)
    records: dict[Student, Reported] = {}
    for record in old.register.reported:
        if student := finder.find(record.student, record.source):
            records.setdefault(student, record)  # Any other is from an earlier run.
    found, shown = dict[Student, list[Decision]](), []
    for student, record in records.items():
        listing, seen = finder.listings.get(student), NO_HAND_IN
        if listing:
            own = attempts[listing.name]
            _, seen = time_and_digests(own, session.works.of(own, "", old.assignment))
        digests = _Digests(listing, replace(seen, due=book.score(student).seen.due))
        found[student] = list(_decisions(book, student, record, digests))
        shown.append(_as_shown(old, student, record, digests.of_record(record)))
    unshared = _unshared(book, found)
    is_home = old.path == session.folder(old.name)
    sheet = old.as_import(
        Source.SHEET, MARKS if is_home else (old.path / MARKS).resolve()
    )
    number = term.add_import(sheet).number
    term.decide(
        replace(
            each,
            imported=number,
            time=old.time,
            is_personal=each.is_personal or each in unshared,
        )
        for own in found.values()
        for each in own
    )
    term.insert("shown", shown)


def add_saved_marks(session: Session, old: OldFolder) -> None:
    """Add the comments, and whatever staff saved after the last finished run."""
    if (old.path / MARKS).is_file():
        import_sheet(session, old.name, old.path / MARKS, is_old=True)


def pass_over_other_sheets(session: Session, old: OldFolder) -> None:
    """Format 1 read only marks.csv, so any other may be an old copy of it."""
    term = session.term
    for file in (each for each in sheets_in(old.path) if each.name != MARKS):
        sheet = replace(
            old.as_import(Source.SHEET, file.name), digest=digest_of_file(file)
        )
        term.decide(upkeep.withdraw(term, term.add_import(sheet).number))
        session.warnings.append(
            f"{file} has never been read. It will be, if you change it."
        )


def _decisions(
    book: Gradebook, student: Student, record: Reported, digests: _Digests
) -> Iterator[Decision]:
    columns = Columns(book.assignment).by_name
    for name, entry in record.entries.items():
        # The homework may no longer have its question or part.
        column = columns.get(name, (Kind.PART if "." in name else Kind.MARK, name))
        seen = digests.of_entry(column, entry.made_for)
        if entry.due:
            seen = replace(seen, due=entry.due.astimezone(UTC).isoformat())
        yield as_of_old(decisions.decision(book, student, column, entry.value, seen))
    for words in record.confirmation.splitlines():
        yield decisions.decision(book, student, (Kind.CONFIRM, ""), words)


def _unshared(book: Gradebook, found: dict[Student, list[Decision]]) -> set[Decision]:
    """Format 1 shared a team's entries only if they agreed and none was outdated."""
    cells: dict[object, list[tuple[Decision, bool]]] = defaultdict(list)
    for student, own in found.items():
        seen = book.score(student).seen
        for each in own:
            column = each.kind, each.item
            due = seen.due if each.kind is Kind.DAYS_LATE else ""
            is_current = not set(each.about).isdisjoint(about(column, seen))
            cells[book.team(student), column, due].append((each, is_current))
    unshared: set[Decision] = set()
    for entries in cells.values():
        if len({each.value for each, _ in entries}) > 1:
            unshared.update(each for each, _ in entries)
        elif not all(is_current for _, is_current in entries):
            unshared.update(each for each, is_current in entries if is_current)
    return unshared


def _as_seen(work: Work, timing: str) -> Seen:
    return Seen(work.whole, work.code, timing, answers=work.answers)


def _as_shown(old: OldFolder, student: Student, record: Reported, seen: Seen) -> Shown:
    scores, emptied = record.scores.items(), record.emptied
    return Shown(
        assignment=old.name,
        student=student.key,
        seen=seen,
        scores={column: x for column, x in scores if column not in emptied},
        earlier={column: x for column, x in scores if column in emptied},
    )
