"""Read a table as spreadsheets save it, and write a CSV file that is safe in them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice, zip_longest
from pathlib import Path

from autograder.errors import AutograderError
from autograder.platforms.times import read_time
from autograder.work.names import some
from autograder.work.text import as_text

Cell = str | float | datetime | None
_Row = tuple[int, list[str]]  # Its number and its cells.

MAX_SHEET_MB = 20
_SEPARATORS = ",;\t|"
_END = "\0end"  # A quote that is never closed swallows this last line.
_MOST_ROWS_ABOVE_HEADER = 30
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # How .xlsx and .xls begin.
_NO_RESULT = "a formula with no result"
_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class SheetError(AutograderError):
    """A spreadsheet cannot be read, or could be read in two ways."""


@dataclass(frozen=True)
class Line:
    """One row. `line["Student ID"]` is its cell, or "" if there is no such column."""

    where: str  # The file and the line's number, to start a message with.
    cells: dict[str, str]  # By `heading`.

    def __getitem__(self, column: str) -> str:
        return self.cells.get(heading(column), "")

    def number(self, column: str) -> float | None:
        """Read a cell with a decimal point or comma. An empty one is None."""
        text = self[column].replace("−", "-")
        if not text:
            return None
        if not _NUMBER.fullmatch(text) or _GROUPED.fullmatch(text):
            raise SheetError(
                f'{self.where}: {column} is "{text}". '
                "Write a plain number, such as 7 or 7.5."
            )
        return float(text.replace(",", "."))

    def time(self, text: str) -> datetime | None:
        """Read a time that is in this row. An empty one, or a dash, is None."""
        time = read_time(text)
        if time is None and text not in ("", "-"):
            raise SheetError(
                f'{self.where}: "{text}" is not a time that can be read in only one '
                "way. Write it like 2027-02-05 23:59."
            )
        return time


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]  # As it was typed.
    lines: tuple[Line, ...]  # Without the empty ones.
    passed_over: tuple[str, ...] = ()  # What else the file holds, and why it is unread.

    def has(self, column: str) -> bool:
        return heading(column) in map(heading, self.header)


def listed(problems: list[str], most: int = 20) -> str:
    """Name a sheet's problems together, so that one sitting fixes them."""
    return some(problems, most, between="\n")


@lru_cache(maxsize=1024)  # Every cell is looked up by its column's.
def heading(text: str) -> str:
    """Reduce a column's name to what no way of typing it changes.

    >>> heading(" Student_ID ") == heading("student id")
    True
    """
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def read_sheet(path: Path, expected: Iterable[str]) -> Sheet:
    """Read a file whose header is the early row with most of the `expected` columns.

    Other columns are kept. One of `expected` may not be there twice.
    """
    expected = list(expected)
    known, data = set(map(heading, expected)), _bytes(path)
    if data.startswith(_ZIP):
        place, rows, passed_over = _from_workbook(path, data, known)
    else:
        place, rows, passed_over = f"{path}, line", _from_csv(path, data, known), []
    if not _likeness(rows, known)[0]:
        raise SheetError(
            f"{path} has no header. It needs a row that names its columns in English, "
            f"such as: {', '.join(expected[:6])}."
        )
    start = _start(rows, known)
    passed_over += [
        f"{place} {number} was not read, as it is above the header."
        for number, cells in rows[:start]
        if sum(map(bool, cells)) > 1  # One cell alone is a title.
    ]
    header, keys = list[str](), list[str]()
    names, lines = dict[str, str](), list[Line]()
    for number, cells in rows[start:]:
        if header and not _is_header(cells, keys, known):
            lines.append(_line(f"{place} {number}", keys, cells))
            _check_formulas(lines[-1], names, known)
            continue
        # A column that was added after pasting has its name in the first alone.
        own = set(map(heading, cells))
        above = ("" if heading(each) in own else each for each in header)
        header = [new or old for new, old in zip_longest(cells, above, fillvalue="")]
        keys = list(map(heading, header))
        for name, key in zip(header, keys, strict=True):
            if key in known and keys.count(key) > 1:
                raise SheetError(f'{path} has two columns named "{name}". Keep one.')
            names.setdefault(key, name)
    return Sheet(tuple(names.values()), tuple(lines), tuple(passed_over))


def as_points(text: str) -> float | None:
    """Read a column's maximum, as any locale writes it. 0 is none.

    >>> as_points("1,000.00"), as_points("1.000,50"), as_points("(read only)")
    (1000.0, 1000.5, None)
    """
    found = re.fullmatch(r"(\d+(?:[., ]\d{3}(?=[.,]))*)(?:[.,](\d{1,2}))?", text, re.A)
    whole = re.sub(r"\D", "", found[1]) if found else "0"
    return float(f"{whole}.{(found and found[2]) or 0}") or None


def as_csv(rows: Iterable[Iterable[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(cell: Cell) -> str:
    if isinstance(cell, str):  # Keep a spreadsheet from running it as a formula.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "minutes")
    return "" if cell is None else f"{cell:g}"


def _bytes(path: Path) -> bytes:
    if not path.is_file():
        raise SheetError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_SHEET_MB * 2**20:
        raise SheetError(f"{path} is larger than {MAX_SHEET_MB} MB.")
    return path.read_bytes()


def _unreadable(path: Path) -> SheetError:
    return SheetError(
        f'{path} cannot be read. Save it as "CSV UTF-8", or as .xlsx with no password.'
    )


def _from_csv(path: Path, data: bytes, known: set[str]) -> list[_Row]:
    text = as_text(data)
    if text is None or data.startswith(_OLE):
        raise _unreadable(path)

    def likeness(separator: str) -> tuple[int, ...]:
        early = []
        with suppress(csv.Error):  # Quotes make no sense with the wrong separator.
            for row in islice(_rows(text, separator), _MOST_ROWS_ABOVE_HEADER):
                early.append(row)
        return _likeness(early, known)

    separator = max(_SEPARATORS, key=likeness)
    try:
        return list(_rows(text, separator)) if likeness(separator)[0] else []
    except csv.Error as error:
        raise SheetError(f"{path} is not a whole CSV file: {error}.") from error


def _from_workbook(
    path: Path, data: bytes, known: set[str]
) -> tuple[str, list[_Row], list[str]]:
    """Return the one sheet that has a table: its place, its rows, and what is left."""
    from autograder.platforms import workbooks  # openpyxl is slow to import.

    try:
        tabs = workbooks.read_workbook(data, _NO_RESULT)
    except workbooks.TooLarge as error:
        raise SheetError(f'{path}: {error}. Save it as "CSV UTF-8".') from error
    except Exception as error:  # openpyxl has no one error for a damaged file.
        raise _unreadable(path) from error
    rows = {
        tab.name: [
            (number, cells)
            for number, row in enumerate(tab.rows, 1)
            if any(cells := list(map(_cell, row)))
        ]
        for tab in tabs
    }
    named = {x.name: _likeness(rows[x.name], known)[0] for x in tabs if not x.is_hidden}
    enough = 2 if any(count > 1 for count in named.values()) else 1
    tables = [name for name, count in named.items() if count >= enough]
    if len(tables) > 1:  # One may be last year's, or list those who dropped out.
        raise SheetError(
            f"{path} has a table on several sheets: {some(tables)}. Put the rows on "
            "one, and hide or delete the others."
        )
    if not tables:
        return "", [], []
    others = [
        f'{path}: sheet "{name}" was not read, only "{tables[0]}".'
        for name in rows
        if rows[name] and name not in tables
    ]
    return f'{path}, sheet "{tables[0]}", row', rows[tables[0]], others


def _likeness(rows: list[_Row], known: set[str]) -> tuple[int, int, int]:
    """Of the row most like a header: its known columns, its width, minus its index."""
    return max(
        (
            (len(known.intersection(map(heading, cells))), len(cells), -index)
            for index, (_, cells) in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER])
        ),
        default=(0, 0, 0),
    )


def _start(rows: list[_Row], known: set[str]) -> int:
    """Find the header. A table with fewer columns may be pasted above the best one."""
    best = -_likeness(rows, known)[2]
    keys = set(map(heading, rows[best][1]))
    for index, (_, cells) in enumerate(rows[:best]):
        named = {heading(cell) for cell in cells if cell}
        if len(named & known) > 1 and named <= keys | known:
            return index
    return best


def _rows(text: str, separator: str) -> Iterator[_Row]:
    """Yield the rows that are not empty, each with its line's number."""
    stream = io.StringIO(f"{text}\n{_END}", newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(cell.endswith(_END) for cell in row):
            if row == [_END]:
                return
            raise csv.Error("a quote is never closed")
        cells = list(map(_cell, row))
        if any(cells):
            yield reader.line_num, cells


def _cell(text: str) -> str:
    """Drop the marks that keep a cell as text: `'=x` and `="007"`."""
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()
    return re.sub(r"""^'(?=[-=+@\d])|^="(.*)"$""", r"\1", text)


def _is_header(cells: list[str], keys: list[str], known: set[str]) -> bool:
    """Tell the header of a table that was pasted below another."""
    first = next(index for index, key in enumerate(keys) if key in known)
    if heading("".join(cells[first : first + 1])) not in known:
        return False
    named = [heading(cell) for cell in cells if cell]
    return len(known.intersection(named)) > 1 or set(named) <= set(keys)


def _check_formulas(line: Line, names: dict[str, str], known: set[str]) -> None:
    for key, cell in line.cells.items():
        if key in known and cell == _NO_RESULT:
            raise SheetError(
                f"{line.where}: {names[key]} is a formula that was saved without its "
                "result. Open the file in a spreadsheet, recalculate it, and save it."
            )
        if key in known and _FORMULA_ERROR.fullmatch(cell):
            raise SheetError(f"{line.where}: {names[key]} is {cell}. Fix its formula.")


def _line(where: str, keys: list[str], cells: list[str]) -> Line:
    if any(cells[len(keys) :]):
        raise SheetError(
            f"{where} has more cells than the header. "
            "Put quotes around a cell that holds the separator."
        )
    found: dict[str, str] = {}
    for key, cell in zip_longest(keys, cells[: len(keys)], fillvalue=""):
        found[key] = cell or found.get(key, "")
    return Line(where, found)
