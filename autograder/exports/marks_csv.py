"""`marks.csv`: each student's entries as they stand, for staff to change."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from autograder.atomic import write_whole
from autograder.digest import digest_of_file
from autograder.errors import AutograderError
from autograder.platforms.sheets import as_csv, heading
from autograder.term.columns import Columns, column_name
from autograder.term.facts import Shown
from autograder.term.gradebook import Gradebook
from autograder.term.mark_sheets import (
    ISSUED,
    MARKS,
    STUDENT,
    WHO,
    first_filled,
    read_marks,
)
from autograder.term.scores import Why
from autograder.term.session import Session
from autograder.term.students import Student
from autograder.work.names import some


def is_as_issued(session: Session, book: Gradebook, version: str) -> bool:
    """Tell if the file needs no writing, since no entry and no work has changed."""
    issued = session.term.note(f"issued {book.name}") or {}
    file = session.folder(book.name) / MARKS
    return file.exists() and issued.get("state") == _state(book, version)


def issue(
    session: Session, book: Gradebook, rows: dict[Student, Shown], version: str
) -> None:
    """Write the sheet afresh, unless it is one of staff's own making."""
    term, file = session.term, session.folder(book.name) / MARKS
    issued, columns = term.note(f"issued {book.name}") or {}, Columns(book.assignment)
    filled = {name for row in rows.values() for name in row.cells}
    usual = set(map(column_name, columns.usual))
    names = [name for name in columns.by_name if name in usual or name in filled]
    known = [
        issued.get("digest"),
        *(x.digest for x in book.facts.all_imports if x.assignment == book.name),
    ]
    added = _added_columns(file, columns, issued.get("columns", []), book)
    if added is not None and any(each.team for each in book.scores.values()):
        added["team"] = {student: score.team for student, score in book.scores.items()}
    # What was saved since this command read it must be read before it is replaced.
    if added is not None and (not file.exists() or digest_of_file(file) in known):
        lines = (
            [
                book.scores[student].label,
                *map(row.cells.get, names),
                *(x.get(student) for x in added.values()),
                row.stamp,
            ]
            for student, row in rows.items()
        )
        # Without a byte-order mark, Excel garbles names, and then saves them garbled.
        data = as_csv([[STUDENT, *names, *added, ISSUED], *lines]).encode("utf-8-sig")
        write_whole(file, data, durable=True)
        issued = {
            "digest": digest_of_file(file),
            "columns": names,
            "after": _last(book),
        }
    elif added is None:
        session.warnings += _lacking_rows(file, columns, book)
    term.set_note(f"issued {book.name}", issued | {"state": _state(book, version)})


def _state(book: Gradebook, version: str) -> list[object]:
    return [version, _last(book), len(book.facts.decisions[book.name])]


def _last(book: Gradebook) -> int:
    return max(x.number for x in book.facts.all_imports if x.assignment == book.name)


def _lacking_rows(file: Path, columns: Columns, book: Gradebook) -> list[str]:
    listed = set()
    for line in read_marks(file, columns).lines:
        with suppress(AutograderError):
            listed.add(book.find(first_filled(line, WHO)))
    lacking = [
        x.label
        for s, x in book.scores.items()
        if s not in listed and Why.MARKS in x.waits
    ]
    advice = (
        f"To mark these, add rows for them to {MARKS}: {some(lacking)}. Or delete the "
        "file, which loses no entry, and the next run writes one with every student."
    )
    return [advice] if lacking else []


def _added_columns(
    file: Path, columns: Columns, issued: list[str], book: Gradebook
) -> dict[str, dict[Student, str]] | None:
    """Return the cells of staff's own columns, or None if the whole file is theirs."""
    if file.is_symlink():
        return None
    if not file.exists():
        return {}
    sheet = read_marks(file, columns)
    if not sheet.has(ISSUED):
        return None
    ours = set(map(heading, [STUDENT, ISSUED, *issued, *columns.by_name]))
    added: dict[str, dict[Student, list[str]]] = {
        x: defaultdict(list) for x in sheet.header if heading(x) not in ours
    }
    for line in sheet.lines:
        for name in (each for each in added if line[each]):
            with suppress(AutograderError):
                added[name][book.find(line[STUDENT])].append(line[name])
    return {
        name: {s: "; ".join(dict.fromkeys(x)) for s, x in cells.items()}
        for name, cells in added.items()
    }
