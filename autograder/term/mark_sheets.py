"""Read markers' sheets. Only a cell that someone has changed becomes a decision.

A row that we issue has a stamp, which says what work and values it showed. A row with
no stamp is compared with the same file as it last was, and is about the work that the
last finished run showed.
"""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.digest import digest_of_file
from autograder.errors import AutograderError
from autograder.platforms.sheets import Line, Sheet, heading, listed, read_sheet
from autograder.term import decisions
from autograder.term.columns import WORDS, Columns, column_name
from autograder.term.entries import PERSONAL, Column
from autograder.term.facts import Decision, Import, Kind, Seen, Shown, Source, Value
from autograder.term.gradebook import Gradebook
from autograder.term.scores import points_of
from autograder.term.session import Session
from autograder.term.students import Student, UnknownStudent
from autograder.work.names import as_utf8

MARKS, STUDENT, ISSUED = "marks.csv", "student", "issued"
ERASED = "erased rows"  # A note: their stamps, which markers' copies still have.
# Of each list, the first that is filled counts.
WHO = [STUDENT, "SID", "Student ID", "ID", "Email", "Username", "Login", "Name"]
_MARKER = ["Marker", "Marked by", "Grader", "TA"]
_IS_FEEDBACK = re.compile("comment|feedback", re.I)
_IN_SHEETS = (
    Kind.MARK,
    Kind.PART,
    Kind.COMMENT,
    Kind.DAYS_LATE,
    Kind.OVERRIDE,
    Kind.TOTAL,
)
_SHEET_NAME = re.compile(r"(.*[\W_])?marks[\W\d_].*", re.I)
_READ, _NOT_READ = (".csv", ".xlsx"), (".xls", ".xlsm", ".ods", ".numbers")


@dataclass
class _Rows:
    """A sheet's lines for one student, that were issued together."""

    student: Student
    issued: Shown | None
    lines: list[Line] = field(default_factory=list)


def sheets_in(folder: Path) -> list[Path]:
    """List the files with "marks" in their names, and any other copy of marks.csv."""
    files = folder.iterdir() if folder.is_dir() else []
    visible = (x for x in files if x.name[0] not in ".~" and "." in x.name)
    return sorted(x for x in visible if x.is_file() and _is_sheet(x))


def _is_sheet(file: Path) -> bool:
    if file.suffix.lower() != ".csv" or _SHEET_NAME.fullmatch(file.name):
        return bool(_SHEET_NAME.fullmatch(file.name))
    with file.open("rb") as stream:
        return {STUDENT, ISSUED} <= set(
            re.findall("[a-z]+", str(stream.readline(2**16)))
        )


def import_sheets(session: Session, name: str) -> None:
    """Import those in the assignment's folder that have changed."""
    for file in sheets_in(session.folder(name)):
        if file.suffix.lower() in _READ:
            import_sheet(session, name, file)
        elif file.suffix.lower() in _NOT_READ:
            session.warnings.append(f"{file} was not read. Save it as .xlsx.")


def import_sheet(session: Session, name: str, file: Path, is_old: bool = False) -> None:
    """`is_old` means from a folder of format 1, whose entries count as they did."""
    term, is_inside = session.term, file.absolute().parent == session.folder(name)
    path = as_utf8(file.name if is_inside else str(file.resolve()))
    if not file.is_file():
        raise AutograderError(f"There is no file at {file}.")
    digest = digest_of_file(file)
    own = [x for x in term.facts.all_imports if (x.assignment, x.path) == (name, path)]
    # A sheet that was withdrawn stays so for as long as it lies there unchanged.
    last = [x for x in own[-1:] if is_inside or x.number not in term.facts.withdrawn]
    others = {x.path: x for x in term.facts.imports if x.assignment == name}
    known = last if own else others.values()  # A new one may only be renamed.
    issued = term.note(f"issued {name}") or {}
    after = issued.get("after", 0) if path == MARKS else 0
    if digest in [issued.get("digest"), *(x.digest for x in known if x.number > after)]:
        return
    book, is_reissued = session.book(name), path == MARKS and not file.is_symlink()
    reader = _Reader(session, book, {each.number for each in own}, is_reissued)
    changes = reader.read(file, is_old)
    new = Import(source=Source.SHEET, assignment=name, path=path, digest=digest)
    number, found = term.add_import(new).number, list[Decision]()
    for cell in changes:
        first = term.next_decision + len(found)
        for index, each in enumerate(cell):  # Their authors did not see each other's.
            unseen = (*each.unseen, *range(first, first + index))
            found.append(replace(each, imported=number, unseen=unseen))
    term.decide(map(as_of_old, found) if is_old else found)
    if reader.is_old_copy:
        session.warnings.append(
            f"{file} was saved from an older copy. What was entered since stands, "
            "so open it again before you go on."
        )
    if reader.confirmed:
        book, rows = session.book(name), reader.confirmed.items()
        kept = (
            decisions.confirm(book, s, seen) for k, seen in rows for s in book.by_key[k]
        )
        term.decide(dict.fromkeys(each for some in kept for each in some))


def as_of_old(decision: Decision) -> Decision:
    """Format 1 asked no questions of an entry, and shared only marks and days."""
    is_personal = decision.kind in (Kind.PART, Kind.COMMENT)
    return replace(decision, is_confirmed=True, is_personal=is_personal)


def read_marks(file: Path, columns: Columns) -> Sheet:
    sheet = read_sheet(file, [*WHO, *columns.by_name, ISSUED])
    if not any(map(sheet.has, WHO)):
        raise AutograderError(f'{file} needs a column named "{STUDENT}".')
    return sheet


class _Reader:
    def __init__(
        self, session: Session, book: Gradebook, own: set[int], is_reissued: bool
    ) -> None:
        """`own` are the imports of the same file."""
        self.book, self._session, self._own = book, session, own
        self._is_reissued = is_reissued
        self.is_old_copy = False
        self.confirmed: dict[str, Seen] = {}
        self._columns = Columns(book.assignment)
        self._problems: list[str] = []
        last = session.term.last_shown(book.name)
        self._shown = {s: row for row in last for s in book.by_key.get(row.student, ())}

    def read(self, file: Path, is_old: bool) -> list[list[Decision]]:
        """Return the decisions on each changed cell, or else name all that is wrong."""
        sheet = read_marks(file, self._columns)
        self._session.warnings += sheet.passed_over
        columns = {k: v for k, v in self._columns.by_name.items() if sheet.has(k)}
        groups = self._by_student(sheet, list(columns), is_old)
        self._check_other_columns(file, sheet, groups, is_old)
        cells: dict[tuple[Student, Column], list[Decision]] = defaultdict(list)
        for rows in groups:
            for name, column in columns.items():
                cells[rows.student, column] += self._changes(rows, name, column)
        if self._problems:
            raise AutograderError(f"Fix the marks first.\n{listed(self._problems)}")
        for (student, column), found in list(cells.items()):
            comment = student, (Kind.COMMENT, "")
            if column[0] in PERSONAL and any(x.value is not None for x in found):
                cells[comment] = [replace(x, is_personal=True) for x in cells[comment]]
        return [each for each in cells.values() if each]

    def _by_student(
        self, sheet: Sheet, columns: list[str], is_old: bool
    ) -> list[_Rows]:
        stamps = {line[ISSUED] for line in sheet.lines}
        known = self._session.term.load("shown", Shown, stamp=stamps - {""})
        issued = {row.stamp: row for row in known if row.assignment == self.book.name}
        groups: dict[tuple[Student, str], _Rows] = {}
        erased = set(self._session.term.note(ERASED) or ())
        for line in (each for each in sheet.lines if each[ISSUED] not in erased):
            try:
                student, row = self._whose(line, issued)
            except AutograderError as error:
                is_lost = is_old and isinstance(error, UnknownStudent)
                found = self._session.warnings if is_lost else self._problems
                found += [f"{line.where}: {error}"] * any(
                    map(line.__getitem__, columns)
                )
                continue
            key = student, row.stamp if row else ""
            groups.setdefault(key, _Rows(student, row)).lines.append(line)
        return list(groups.values())

    def _whose(
        self, line: Line, issued: dict[str, Shown]
    ) -> tuple[Student, Shown | None]:
        row = issued.get(line[ISSUED])
        if line[ISSUED] and row is None:
            raise AutograderError(
                f"this row was not issued for {self.book.name} in this term. To enter "
                f'it all the same, empty its "{ISSUED}" cell.'
            )
        owners = self.book.by_key.get(row.student, ()) if row else ()
        try:
            student = self.book.find(first_filled(line, WHO))
        except AutograderError:
            if not owners or not first_filled(line, WHO):
                raise
            student = owners[0]  # A roster or a spreadsheet has changed their name.
        return student, row if student in owners else None

    def _check_other_columns(
        self, file: Path, sheet: Sheet, groups: list[_Rows], is_old: bool
    ) -> None:
        """Staff may add columns of words. Numbers may be marks that would be lost."""
        names = list(self._columns.by_name)
        known = set(
            map(heading, [*names, *WHO, *_MARKER, ISSUED, "Section", "Team", "Group"])
        )
        for name in (each for each in sheet.header if heading(each) not in known):
            cells = [
                line[name]
                for rows in groups
                for line in rows.lines
                if line[name] and not (rows.issued and name in rows.issued.cells)
            ]
            is_near = difflib.get_close_matches(name.lower(), names, cutoff=0.8)
            if any(
                is_near
                or (_IS_FEEDBACK.search(name) and not is_old)
                or re.match(r"[-+.,]?\d", x)
                for x in cells
            ):
                try:
                    self._columns.named(name)
                except AutograderError as error:
                    self._problems.append(f"{file}: {error}")

    def _changes(self, rows: _Rows, name: str, column: Column) -> Iterator[Decision]:
        student, issued = rows.student, rows.issued
        stamp = issued.stamp if issued else ""
        history = self.book.entries[student].get(column, [])
        own = [each for each in history if each.imported in self._own]
        was = issued.cells.get(name, "") if issued else ""
        changed = [line for line in rows.lines if _differs(line[name], was)]
        if not (changed or own):
            return
        typed = self._typed(changed, name, column)
        if issued and self._is_reissued:
            # An old copy may be anybody's, so it neither replaces nor takes back.
            known = {each.value for each in own if each.issued == stamp}
            self.is_old_copy |= bool(known and not typed)
            typed, own = {k: v for k, v in typed.items() if k not in known}, []
        else:
            last = [x for x in own if x.imported == own[-1].imported]
            known = {each.value for each in last if each.issued == stamp}
            typed = typed or (self._typed_as(was, column) if known else {})
            typed = {} if known == typed.keys() else typed
        row = issued or self._shown.get(student)
        seen = row.seen if row and row.seen else self.book.score(student).seen
        entry = self.book.own_entry(student, column, seen)
        if entry.is_outdated and not issued:  # Only a change is for the new work.
            typed = {k: v for k, v in typed.items() if k != entry.decisions[-1].value}
        unseen = tuple(
            each.number
            for each in (() if entry.is_outdated else entry.decisions)
            if each.number > (issued.last_decision if issued else 0) and each not in own
        )
        for value, author in typed.items():
            if column[0] is Kind.CONFIRM and value:
                self.confirmed[student.key] = seen
            made = decisions.decision(self.book, student, column, value, seen)
            yield replace(made, unseen=unseen, issued=stamp, author=author)

    def _typed(self, lines: list[Line], name: str, column: Column) -> dict[Value, str]:
        """Return each value that these lines have, with who marked if a line says."""
        typed: dict[Value, str] = {}
        for line in lines:
            value: Value = line[name] or None
            try:
                if value and column[0] not in WORDS:
                    value = self._number(line, name, column)
                typed.setdefault(value, first_filled(line, _MARKER))
            except AutograderError as error:
                self._problems.append(str(error))
        return typed

    def _typed_as(self, text: str, column: Column) -> dict[Value, str]:
        if column[0] in WORDS or not text:
            return {text or None: ""}
        return dict.fromkeys(map(float, text.split(" or ")), "")

    def _number(self, line: Line, name: str, column: Column) -> float:
        number = line.number(name) or 0.0
        try:
            return self._columns.check(column, number)
        except AutograderError as error:
            raise AutograderError(
                f"{line.where}: for {first_filled(line, WHO)}, {error}"
            ) from error


def cells_of(book: Gradebook, student: Student) -> dict[str, str]:
    """Return a student's own entries, as their row of marks.csv shows them."""
    cells, seen = {}, book.scores[student].seen
    for column in book.entries[student]:
        kind, item = column
        if kind not in _IN_SHEETS or (
            kind is Kind.MARK and item not in book.assignment.questions
        ):
            continue
        values = [
            each.value for each in book.own_entry(student, column, seen).decisions
        ]
        if kind is Kind.MARK:
            found = (
                points_of(each, book.assignment.questions[item]) for each in values
            )
            values = [each[0] for each in found if each]
        texts = dict.fromkeys(x if isinstance(x, str) else f"{x:g}" for x in values)
        if texts:
            cells[column_name(column)] = ("\n" if kind in WORDS else " or ").join(texts)
    return cells


def first_filled(line: Line, columns: list[str]) -> str:
    return next(filter(None, map(line.__getitem__, columns)), "")


def _differs(typed: str, issued: str) -> bool:
    """A spreadsheet may respell a number, or change a comment's line ends."""

    def plain(text: str) -> object:
        if re.fullmatch(r"\d*[.,]?\d+", text):
            return float(text.replace(",", "."))
        return unicodedata.normalize("NFC", text).split()

    return typed != issued and plain(typed) != plain(issued)
