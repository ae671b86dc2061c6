"""Read a CSV file as spreadsheets save it, and write one that is safe in them."""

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
from autograder.work.names import some
from autograder.work.text import as_text

Cell = str | float | datetime | None

MAX_SHEET_MB = 20
_SEPARATORS = ",;\t|"
_END = "\0end"  # A quote that is never closed swallows this last line.
_MOST_ROWS_ABOVE_HEADER = 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx, .ods and .xls begin.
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


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]  # As it was typed.
    lines: tuple[Line, ...]  # Without the empty ones.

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
    known, text = set(map(heading, expected)), _text(path)
    found, separator, start = max(
        _possible_headers(text, known), key=lambda each: each[0], default=((0,), "", 0)
    )
    if not found[0]:
        raise SheetError(
            f"{path} has no header. It needs a row that names its columns, such as: "
            f"{', '.join(expected[:6])}."
        )
    try:
        (_, header), *rows = islice(_rows(text, separator), start, None)
    except csv.Error as error:
        raise SheetError(f"{path} is not a whole CSV file: {error}.") from error
    keys = list(map(heading, header))
    for name, key in zip(header, keys, strict=True):
        if key in known and keys.count(key) > 1:
            raise SheetError(f'{path} has two columns named "{name}". Keep one.')
    names = dict(zip(keys, header, strict=True))
    lines = []
    for number, cells in rows:
        if _is_header(cells, keys, known):
            # A column that was added after pasting has its name in the first alone.
            pairs = zip_longest(cells, header, fillvalue="")
            header = [own or above for own, above in pairs]
            keys = list(map(heading, header))
            names = dict(zip(keys, header, strict=True)) | names
        else:
            lines.append(_line(f"{path}, line {number}", keys, cells))
    return Sheet(tuple(names.values()), tuple(lines))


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


def _text(path: Path) -> str:
    if not path.is_file():
        raise SheetError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_SHEET_MB * 2**20:
        raise SheetError(f"{path} is larger than {MAX_SHEET_MB} MB.")
    data = path.read_bytes()
    text = as_text(data)
    if text is None or data.startswith(_WORKBOOKS):
        raise SheetError(f'{path} is not a CSV file. Save it as "CSV UTF-8".')
    return text


def _possible_headers(
    text: str, known: set[str]
) -> Iterator[tuple[tuple[int, ...], str, int]]:
    """Yield how like a header each early row is, its separator and its position."""
    for separator in _SEPARATORS:
        with suppress(csv.Error):  # Quotes make no sense with the wrong separator.
            early = islice(_rows(text, separator), _MOST_ROWS_ABOVE_HEADER)
            for index, (_, cells) in enumerate(early):
                named = len(known.intersection(map(heading, cells)))
                yield (named, len(cells), -index), separator, index


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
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
