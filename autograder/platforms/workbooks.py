"""Read the cells of an .xlsx workbook as text, as a CSV file would hold them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from openpyxl import load_workbook
from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.worksheet import Worksheet

MAX_UNPACKED_MB = 20
MAX_CELLS = 1_000_000
_EXACT_DIGITS = 15  # A spreadsheet keeps no more of a number.
_RANGE = re.compile(
    rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([\w$]+:[\w$]+)"""
)
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


class TooLarge(ValueError):
    """A small file can stand for more cells than memory holds."""


@dataclass(frozen=True)
class Tab:
    name: str
    is_hidden: bool
    rows: list[list[str]]


def read_workbook(data: bytes, no_result: str) -> list[Tab]:
    """`no_result` stands for a formula that was saved without its result."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(archive)
        is_fresh = bool(_NEVER_CALCULATED.search(archive.read("xl/workbook.xml")))
    with warnings.catch_warnings(action="ignore"):  # Of features that hold no cell.
        typed, shown = (
            load_workbook(io.BytesIO(data), data_only=each, keep_links=False).worksheets
            for each in (False, True)
        )
    if sum(each.max_row * each.max_column for each in shown) > MAX_CELLS:
        raise TooLarge(f"it spans more than {MAX_CELLS:,} cells")
    tabs = []
    for formulas, sheet in zip(typed, shown, strict=True):
        rows = [list(map(_text, row)) for row in sheet.iter_rows()]
        for row, column, formula in _without_result(formulas, sheet, is_fresh):
            is_text = re.fullmatch(r'="[^"]*"', formula)
            rows[row][column] = formula if is_text else no_result
        for merged in sheet.merged_cells.ranges:  # Such as a team, beside its members.
            top, left = merged.min_row - 1, merged.min_col - 1
            for below in rows[top : merged.max_row]:
                below[left] = rows[top][left]
        tabs.append(Tab(sheet.title, sheet.sheet_state != "visible", rows))
    return tabs


def _check_size(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    if sum(each.file_size for each in parts) > MAX_UNPACKED_MB * 2**20:
        raise TooLarge(f"it unpacks to more than {MAX_UNPACKED_MB} MB")
    cells = 0  # openpyxl makes an object for each cell of a merged or linked range.
    for part in parts:
        with archive.open(part) as stream:
            ranges = _RANGE.findall(stream.read(part.file_size))
        for each in ranges:
            left, top, right, bottom = (x or 0 for x in range_boundaries(each.decode()))
            cells += (abs(right - left) + 1) * (abs(bottom - top) + 1)
    if cells > MAX_CELLS:
        raise TooLarge(f"it spans more than {MAX_CELLS:,} cells")


def _without_result(
    formulas: Worksheet, shown: Worksheet, is_fresh: bool
) -> Iterator[tuple[int, int, str]]:
    """A script that writes a formula leaves its result empty, or else puts 0."""
    for row, cells in enumerate(formulas.iter_rows()):
        for column, cell in enumerate(cells):
            if cell.data_type == "f":
                result = shown.cell(row + 1, column + 1)
                is_missing = result.value is None and result.data_type == "n"
                if is_missing or (is_fresh and result.value == 0):
                    yield row, column, str(cell.value)


def _text(cell: Cell | MergedCell) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, datetime):
        if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()  # A day alone is not its midnight.
        return (value + timedelta(seconds=0.5)).isoformat(" ", "seconds")
    if isinstance(value, int | float):
        if "%" in cell.number_format:
            return f"{value * 100:g}%"
        is_padded = re.fullmatch("0+", cell.number_format) and value == int(value)
        width = len(cell.number_format) if is_padded else 0
        return f"{value:.{_EXACT_DIGITS}G}".zfill(width)
    return unescape(str(value))
