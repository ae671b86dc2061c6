"""Look after a whole term: back up, withdraw an import, erase a student, merge."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.errors import AutograderError
from autograder.platforms.people import Person
from autograder.term.database import DATABASE, STORE, Term
from autograder.term.facts import Decision, Kind, Match, Shown, Source
from autograder.term.gradebook import Gradebook, Gradebooks
from autograder.term.mark_sheets import ERASED, import_sheets, sheets_in
from autograder.term.matching import sender_key
from autograder.term.session import Session
from autograder.term.students import Student
from autograder.term.works import Works


def back_up(session: Session, to: Path) -> None:
    """Write a zip that, unzipped anywhere, is the same term."""
    term = session.term
    if to.suffix.lower() != ".zip" or to.exists() or to.is_symlink():
        raise AutograderError(
            f"{to} must be a new file, with a name that ends in .zip."
        )
    files = sorted((term.folder / STORE).glob("*.zip"))
    files += [
        x for name in session.books.books for x in sheets_in(session.folder(name))
    ]
    to.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=to.parent) as scratch:
        term.compact(Path(scratch, DATABASE))
        draft = Path(scratch, "backup.zip")
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            archive.write(Path(scratch, DATABASE), DATABASE)
            archive.write(session.course.file, "course-backup.toml")
            for file in files:
                archive.write(file, file.relative_to(term.folder))
        draft.replace(to)


def withdraw(term: Term, number: int) -> list[Decision]:
    if number not in {each.number for each in term.facts.imports}:
        raise AutograderError(
            f"No import {number} stands. `autograder history` lists them."
        )
    return [Decision(assignment="", kind=Kind.WITHDRAW, item=str(number), value=True)]


def erase(session: Session, student: Student) -> None:
    """Delete all that is about one student. Their teammates keep the team's work."""
    term, before = session.term, session.books
    keys = {key for key, whose in before.students.by_key.items() if whose == (student,)}
    term.decide(
        x for book in before.books.values() for x in _for_the_team(book, student)
    )
    gone = _erase_attempts(term, before, student, keys)
    for each in before.facts.all_imports:
        members = before.students.members(each) if each.rows else []
        rows = tuple(row for whose, row in members if whose is not student)
        attempts = tuple(key for key in each.attempts if key not in gone)
        path = "" if each.source is Source.SUBMISSION and not attempts else each.path
        term.insert("imports", [replace(each, rows=rows, attempts=attempts, path=path)])
    term.delete("decisions", "student", keys)
    stamps = {stamp for (stamp,) in term.rows("shown", "stamp", student=keys) if stamp}
    term.set_note(ERASED, sorted(stamps.union(term.note(ERASED) or ())))
    term.delete("shown", "student", keys)
    term.delete("works", "key", [key for (key,) in term.rows("works", "key")])
    term.reload()
    session.works = Works(term)
    # Whose an earlier sum of attempts was is not known, so it goes unless its code is
    # still somebody's.
    used = _files(session.books) | {each.file for each in term.facts.attempts.values()}
    codes = {each.code for each in term.facts.results if each.file in used}
    unused = [
        x for x in term.facts.results if x.file not in used and x.code not in codes
    ]
    term.delete(
        "results", "file", {each.file for each in unused} | (_files(before) - used)
    )
    term.reload()
    term.commit()
    term.drop_unused_files()


def _files(books: Gradebooks) -> set[str]:
    every = (
        each for book in books.books.values() for each in book.submissions.values()
    )
    return {each.work.file for each in every if each.work}


def _for_the_team(book: Gradebook, student: Student) -> Iterator[Decision]:
    """Pass on the attempts and the entries that teammates have through this student."""
    for attempt, whose in book.owners.items():
        if student in whose and (
            others := tuple(x.key for x in whose if x is not student)
        ):
            yield Decision(
                assignment=book.name,
                kind=Kind.MATCH,
                item=attempt.key,
                value=Match(others),
            )
    seen = book.score(student).seen
    for mate in (each for each in book.team(student) if each is not student):
        for column, entry in book.entries_in_force(mate, seen).items():
            own = book.entries[student].get(column, [])
            passed = (x for x in entry.decisions if x in own)
            yield from (replace(x, student=mate.key, unseen=()) for x in passed)
        for column, own in book.entries[student].items():
            if column[0] in (Kind.FIX, Kind.ACCEPT):
                yield replace(own[-1], student=mate.key)


def _erase_attempts(
    term: Term, books: Gradebooks, student: Student, keys: set[str]
) -> set[str]:
    owners = {
        x.key: whose
        for book in books.books.values()
        for x, whose in book.owners.items()
    }
    gone = set()
    for attempt in books.facts.attempts.values():
        others = tuple(
            sender
            for sender in attempt.people
            if sender_key(attempt, sender) not in keys
            and student.aliases.isdisjoint(sender.id_keys)
        )
        whose = owners.get(attempt.key)  # None if its import was withdrawn.
        if whose == (student,) or not (whose or others):
            gone.add(attempt.key)
        elif others != attempt.people:
            nameless = {"name": "team", "return_as": ""} if not others else {}
            kept = replace(
                attempt,
                people=others or (Person("team"),),
                account=attempt.key,
                **nameless,
            )
            term.insert("attempts", [kept])
    term.delete("attempts", "key", gone)
    return gone


def merge(session: Session, source: Session) -> None:
    """Append another term's facts to this one's, with what its sheets now say."""
    term, other = session.term, source.term
    for name in list(source.books.books):
        import_sheets(source, name)
    theirs, numbers = other.facts, dict[int | None, int | None]({None: None})
    for file in (other.folder / STORE).glob("*.zip"):
        with file.open("rb") as stream:
            term.store(partial(shutil.copyfileobj, stream))
    for each in theirs.all_imports:
        attempts = [theirs.attempts[key] for key in each.attempts]
        # A sheet in a term's own folder is known by its name alone.
        path = str(source.folder(each.assignment) / each.path)
        added = term.add_import(
            replace(each, path=path, roster=numbers[each.roster]), attempts
        )
        numbers[each.number] = added.number
    start = term.next_decision
    moved = {each.number: n for n, each in enumerate(theirs.all_decisions, start)}
    term.decide(
        replace(
            each,
            imported=numbers[each.imported],
            unseen=tuple(moved[number] for number in each.unseen if number in moved),
            item=(
                str(numbers[int(each.item)])
                if each.kind is Kind.WITHDRAW
                else each.item
            ),
        )
        for each in theirs.all_decisions
    )
    for result in theirs.results:
        term.add_result(result, other.grade(result.number))
    # Its totals were of fewer assignments, so a change in them is no news.
    rows = [each for each in other.load("shown", Shown) if each.assignment]
    term.insert(
        "shown", [replace(x, last_decision=moved.get(x.last_decision, 0)) for x in rows]
    )
    for key, value in other.rows("notes", "key", "value"):
        if key.startswith(("grader ", "migrated ", "merged ")):
            term.set_note(key, value)
