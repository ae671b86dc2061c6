"""Find a term from the folder that staff name, and open it in the present format."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.course.assignments import Course
from autograder.digest import digest_of
from autograder.errors import AutograderError
from autograder.platforms.people import RosterRow
from autograder.term import upkeep
from autograder.term.database import DATABASE, FORMAT, open_term
from autograder.term.facts import Import, Source
from autograder.term.format_1 import migration
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import REGISTER, format_of
from autograder.term.session import AT_TOP, Session
from autograder.term.students import Enrolment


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
    if _is_part_of_a_term(folder, course):
        folder, alone = folder.parent, ""
    parts = [folder / name for name in course.names if not alone]
    homes = [folder, *(each for each in parts if not _is_term(each))]
    of_format_1 = [each for each in homes if _checked_format(each, folder) == 1]
    if not (may_start or of_format_1 or _is_term(folder)):
        raise AutograderError(
            f"There is no term in {folder}. `autograder grade` starts one, and "
            "`autograder merge` brings in folders that were graded with --out."
        )
    with open_term(folder, author or getpass.getuser()) as term:
        session = Session(term, course)
        old = [OldFolder(each, course) for each in of_format_1]
        _settle_top(session, next((x.name for x in old if x.path == folder), ""), alone)
        for each in old:
            if each.path == session.folder(each.name):
                migration.migrate(session, each)
        session.warnings += [] if term.note(AT_TOP) else _not_yet_in(session)
        yield session


def merge(session: Session, folder: Path) -> None:
    """Bring in another term, or an output folder of any format. It keeps its files."""
    folder, term = folder.resolve(), session.term
    if folder == term.folder:
        raise AutograderError(f"{folder} is this very term.")
    if _is_in_the_way(session, folder):
        raise AutograderError(_how_to_bring_in(session, folder))
    if folder.parent == term.folder and _is_part_of_a_term(folder, session.course):
        return  # Opening the term has brought it in.
    with _latest_roster_standing(session):
        if _is_term(folder):
            is_new = _merge_term(session, folder)
        elif _checked_format(folder, folder) == 1:
            old = OldFolder(folder, session.course)
            if is_new := not migration.is_in(session, old):
                migration.add_facts(session, old)
        else:
            raise AutograderError(f"{folder} is not a term, or an output folder.")
    if not is_new:
        session.warnings.append(
            f"{folder} was brought in before, so it was not read again. Give any marks "
            "that were saved there since to `autograder grade --marks`."
        )
    term.set_note(f"merged {folder}", True)
    advice = _how_to_bring_in(session, folder)
    session.warnings = [each for each in session.warnings if each != advice]


def _merge_term(session: Session, folder: Path) -> bool:
    """Tell if it was new. Its path does not say, since that may be used again."""
    with open_session(folder, session.course, session.term.author) as other:
        note = f"merged {digest_of(other.term.facts.all_imports[:2])}"
        if session.term.note(note):
            return False
        upkeep.merge(session, other)
    session.term.set_note(note, True)
    return True


@contextmanager
def _latest_roster_standing(session: Session) -> Iterator[None]:
    """A roster that comes with a merge does not replace one that staff gave later."""
    term = session.term

    def rosters() -> list[Import]:
        return [each for each in term.facts.imports if each.source is Source.ROSTER]

    def enrolled() -> dict[str, RosterRow]:
        students = session.books.students.all
        found = (each for each in students if each.enrolment is Enrolment.ENROLLED)
        return {each.key: RosterRow(each.person) for each in found}

    own, before = rosters(), enrolled()
    yield
    latest = max(rosters(), key=lambda each: str(each.time), default=None)
    if latest and latest in own and enrolled().keys() != before.keys():
        again = Import(
            source=Source.ROSTER,
            assignment="",
            path=str(term.folder),
            digest=digest_of(len(term.facts.all_imports)),
            time=latest.time,
            rows=tuple(before.values()),
        )
        term.add_import(again)


def _settle_top(session: Session, old_homework: str, alone: str) -> None:
    """Note whose files lie in the term's own folder, and refuse another's there."""
    term = session.term
    at_top = old_homework or term.note(AT_TOP)
    names = {each.assignment for each in term.facts.all_imports} - {""}
    held = at_top or min(names, default=alone)
    if alone and held != alone:
        raise AutograderError(
            f"{term.folder} holds the grades of {held}. Choose another folder for "
            "--out, or give this one to --term."
        )
    if (at_top or (alone and not names)) and not term.note(AT_TOP):
        term.set_note(AT_TOP, at_top or alone)


def _is_term(folder: Path) -> bool:
    return (folder / DATABASE).exists()


def _is_part_of_a_term(folder: Path, course: Course) -> bool:
    is_named = folder.name in course.names
    return is_named and _is_term(folder.parent) and not _is_term(folder)


def _is_in_the_way(session: Session, folder: Path) -> bool:
    """Tell if it lies where an assignment's files go, and is no part of the term."""
    is_home = (
        folder.name in session.course.names and folder.parent == session.term.folder
    )
    return is_home and (_is_term(folder) or format_of(folder) == 1)


def _checked_format(folder: Path, term: Path) -> int | None:
    found = format_of(folder)
    if found and found > FORMAT:
        raise AutograderError(
            f"{folder} was written by a newer autograder. Use that one."
        )
    if found == FORMAT and not _is_term(term):
        raise AutograderError(
            f"{folder} is from a term whose {DATABASE} is not in {term}. Restore it, "
            "or name the term's own folder."
        )
    return found


def _not_yet_in(session: Session) -> Iterator[str]:
    """Warn of output folders that lie in the term's folder, and are no part of it."""
    term = session.term
    for folder in sorted(each.parent for each in term.folder.glob(f"*/{REGISTER}")):
        is_apart = folder.name not in session.course.names
        if _is_in_the_way(session, folder) or (
            is_apart and not term.note(f"merged {folder}")
        ):
            yield _how_to_bring_in(session, folder)


def _how_to_bring_in(session: Session, folder: Path) -> str:
    if _is_in_the_way(session, folder):
        return (
            f"{folder} is not part of this term, but lies where its files go. Rename "
            "it, and give it to `autograder merge`."
        )
    return f"{folder} is not part of this term. `autograder merge` brings it in."
