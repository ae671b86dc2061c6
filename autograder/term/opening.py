"""Find a term from the folder that staff name, and open it in the present format."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.course.assignments import Course
from autograder.errors import AutograderError
from autograder.term import upkeep
from autograder.term.database import DATABASE, FORMAT, open_term
from autograder.term.format_1 import migration
from autograder.term.format_1.stored import REGISTER, format_of
from autograder.term.session import AT_TOP, Session


@contextmanager
def open_session(
    folder: Path,
    course: Course,
    author: str = "",
    may_start: bool = False,
    alone: str = "",
) -> Iterator[Session]:
    """With `alone`, the folder is a term of that assignment, and holds its files."""
    folder = folder.resolve()
    if folder.is_file():
        raise AutograderError(f"The term must be a folder, and {folder} is a file.")
    is_part = folder.name in course.names and (folder.parent / DATABASE).exists()
    if is_part and not (folder / DATABASE).exists() and format_of(folder) != 1:
        folder, alone = folder.parent, ""
    homes = [folder, *(folder / name for name in course.names if not alone)]
    old = [each for each in homes if _checked_format(each, folder) == 1]
    if not (may_start or old or (folder / DATABASE).exists()):
        raise AutograderError(
            f"There is no term in {folder}. `autograder grade` starts one, and "
            "`autograder merge` brings in folders that were graded with --out."
        )
    with open_term(folder, author or getpass.getuser()) as term:
        session = Session(term, course)
        at_top = migration.homework_in(folder) if folder in old else term.note(AT_TOP)
        names = {each.assignment for each in term.facts.all_imports} - {""}
        if alone and (at_top or next(iter(sorted(names)), alone)) != alone:
            raise AutograderError(
                f"{folder} holds the grades of {at_top or min(names)}. Choose another "
                "folder for --out, or give this one to --term."
            )
        if (at_top or (alone and not names)) and not term.note(AT_TOP):
            term.set_note(AT_TOP, at_top or alone)
        for each in old:
            migration.migrate(session, each)
        session.warnings += _not_yet_in(session) if not at_top else []
        yield session


def merge(session: Session, folder: Path) -> None:
    """Bring in another term, or an output folder of any format. It is not changed."""
    folder, term = folder.resolve(), session.term
    if folder == term.folder:
        raise AutograderError(f"{folder} is this very term.")
    if (folder / DATABASE).exists():
        with open_session(folder, session.course) as other:
            if term.note(f"merged {folder}"):
                raise AutograderError(
                    f"{folder} has been brought into this term before."
                )
            upkeep.merge(session, other)
    elif _checked_format(folder, folder) == 1:
        migration.migrate(session, folder)
    else:
        raise AutograderError(f"{folder} is not a term, or an output folder.")
    term.set_note(f"merged {folder}", True)


def _checked_format(folder: Path, term: Path) -> int | None:
    found = format_of(folder)
    if found and found > FORMAT:
        raise AutograderError(
            f"{folder} was written by a newer autograder. Use that one."
        )
    if found == FORMAT and not (term / DATABASE).exists():
        raise AutograderError(
            f"{folder} is from a term whose {DATABASE} is not in {term}. Restore it, "
            "or name the term's own folder."
        )
    return found


def _not_yet_in(session: Session) -> Iterator[str]:
    """Warn of output folders that lie in the term's folder, and are no part of it."""
    term = session.term
    for file in sorted(term.folder.glob(f"*/{REGISTER}")):
        is_apart = (
            file.parent.name not in session.course.names
            or file.with_name(DATABASE).exists()
        )
        if is_apart and not term.note(f"merged {file.parent}"):
            yield (
                f"{file.parent} is not part of this term. `autograder merge` brings"
                " it in."
            )
