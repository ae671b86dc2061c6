"""Turn what a folder of format 1 concluded into facts that lead to the same grades.

The facts are added in one transaction. No file of the folder changes until its backup
is written and that is committed, so the migration may be interrupted at any point.
"""

import csv
import json
from pathlib import Path

from autograder.atomic import write_whole
from autograder.digest import digest_of_file
from autograder.platforms.sheets import as_csv
from autograder.term.database import FORMAT
from autograder.term.format_1 import entries, students
from autograder.term.format_1.attempts import add_attempts
from autograder.term.format_1.backup import back_up
from autograder.term.format_1.folder import AUTHOR, OldFolder
from autograder.term.format_1.results import add_results
from autograder.term.format_1.stored import REGISTER
from autograder.term.mark_sheets import ISSUED, MARKS
from autograder.term.session import Session


def migrate(session: Session, old: OldFolder) -> None:
    """Bring in a folder that lies where the term keeps its homework's files."""
    if not is_in(session, old):  # It is, if an earlier run was killed after the commit.
        add_facts(session, old)
        entries.pass_over_other_sheets(session, old)
        backup = back_up(session.term, old)
        session.term.commit()
        session.warnings.append(
            f"{old.path} is now of format {FORMAT}. As it was, it is in {backup}."
        )
    _take_over_if_blank(old.path / MARKS)
    # From here on, an older autograder refuses the folder.
    stamp = json.dumps({"format_version": FORMAT})
    write_whole(old.path / REGISTER, stamp.encode(), durable=True)


def is_in(session: Session, old: OldFolder) -> bool:
    return bool(session.term.note(_note(old)))


def add_facts(session: Session, old: OldFolder) -> None:
    """Add all that the folder knows to the term. This only reads the folder."""
    term = session.term
    author, term.author = term.author, AUTHOR
    try:
        roster = students.add_roster(term, old)
        attempts = add_attempts(term, old, roster)
        add_results(session, old, attempts)
        if roster:
            students.assign_hand_ins(session, old, roster, attempts)
        book = session.book(old.name)
        finder = students.Finder(book, old, roster, attempts)
        term.decide(students.choices(book, finder, attempts))
        # Each application of the rules makes its own students, so find them again.
        finder = students.Finder(session.book(old.name), old, roster, attempts)
        entries.add_entries(session, old, finder, attempts)
        entries.add_saved_marks(session, old)
    finally:
        term.author = author
    term.set_note(_note(old), True)


def _note(old: OldFolder) -> str:
    return f"migrated {digest_of_file(old.path / REGISTER)}"


def _take_over_if_blank(marks: Path) -> None:
    """Format 1 added late students to a sheet that nobody had filled. So must we.

    Only a sheet with the column of stamps is ever written again.
    """
    if marks.is_symlink() or not marks.is_file():
        return
    data = marks.read_bytes()
    text = data.decode("utf-8-sig", errors="replace")
    header, *rows = list(csv.reader(text.splitlines())) or [[]]
    is_ours = header[-1:] == ["comment"] and data == _encoded([header, *rows])
    if is_ours and not any(cell for row in rows for cell in row[1:]):
        lines = [[*header, ISSUED], *([*row, ""] for row in rows)]
        write_whole(marks, _encoded(lines), durable=True)


def _encoded(rows: list[list[str]]) -> bytes:
    return as_csv(rows).encode("utf-8-sig")
