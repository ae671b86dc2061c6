"""Rosters and marks in .xlsx files."""

import io
import zipfile
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from autograder.platforms.rosters import read_roster
from autograder.platforms.sheets import SheetError
from tests.engine.downloads import zipped
from tests.engine.term import Term, read_csv

HEADER = ["Name", "SID"]


def workbook(*rows, **formats):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    return book


@pytest.fixture
def roster(tmp_path):
    def read(book, *edits):
        """Each edit replaces some XML, as openpyxl cannot write all that others do."""
        book.save(stream := io.BytesIO())
        with zipfile.ZipFile(stream) as archive:
            parts = {name: archive.read(name).decode() for name in archive.namelist()}
        for old, new in edits:
            assert any(old in text for text in parts.values())
            parts = {name: text.replace(old, new) for name, text in parts.items()}
        (tmp_path / "r.xlsx").write_bytes(zipped(parts))
        return read_roster(tmp_path / "r.xlsx")

    return read


def test_numbers_are_ids_as_they_are_shown(roster):
    book = workbook(HEADER, ["A", 123456789012], ["B", 7.0], ["C", 42], B4="00000")
    ids = [row.person.first_id for row in roster(book).rows]
    assert ids == ["123456789012", "7", "00042"]


def test_a_real_date_is_read_however_it_is_shown(roster):
    time = datetime(2027, 2, 5, 23, 59)
    book = workbook(["Name", "Submitted"], ["A", time], B2="mm/dd/yy")
    assert roster(book).rows[0].time == time


def test_a_merged_cell_is_every_rows(roster):
    book = workbook(["Name", "Team"], ["A", "Owls"], ["B"], ["C"])
    book.active.merge_cells("B2:B3")
    assert [row.team for row in roster(book).rows] == ["Owls", "Owls", ""]


def test_a_formula_is_its_saved_result(roster):
    book = workbook([*HEADER, "Team", "Notes"], ["A", "=3+4", "=T(1)", "=1+1"])
    edits = ("3+4</f><v></v>", "3+4</f><v>7</v>"), ('r="C2"', 'r="C2" t="str"')
    (row,) = roster(book, *edits).rows
    assert (row.person.first_id, row.team) == ("7", "")


@pytest.mark.parametrize("result", ["", "0"])
def test_a_formula_that_nothing_has_calculated_is_refused(roster, result):
    with pytest.raises(SheetError, match="row 2: SID is a formula"):
        roster(workbook(HEADER, ["A", "=3+4"]), ("<v></v>", f"<v>{result}</v>"))


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("SID", 12345678901234567, "has rounded"),
        ("Team", "#N/A", "Team is #N/A"),
        ("Submitted", date(2027, 2, 5), "not a time"),
    ],
)
def test_a_doubtful_cell_is_refused(roster, column, cell, words):
    with pytest.raises(SheetError, match=words):
        roster(workbook(["Name", column], ["A", cell]))


def test_only_one_visible_sheet_may_have_a_table(roster):
    book = workbook(HEADER, ["A", 1])
    book.create_sheet("Notes", 0).append(["Name"])
    dropped = book.create_sheet("Dropped")
    dropped.append(HEADER)
    with pytest.raises(SheetError, match="several sheets: Sheet, Dropped"):
        roster(book)
    dropped.sheet_state = "hidden"
    found = roster(book)
    assert len(found.rows) == 1
    assert [each.split('"')[1] for each in found.passed_over] == ["Notes", "Dropped"]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (lambda: "</sheetData>" + " " * 2**25, "unpacks to more than"),
        (lambda: '<row r="99999"><c r="XFD99999"/></row></sheetData>', "spans more"),
        (
            lambda: '</sheetData><mergeCells><mergeCell ref="C1:Z99999"/></mergeCells>',
            "spans more",
        ),
        (lambda: "<", "cannot be read"),
    ],
)
def test_a_huge_or_damaged_workbook_is_refused(roster, more, words):
    with pytest.raises(SheetError, match=words):
        roster(workbook(HEADER, ["A", 1]), ("</sheetData>", more()))


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    term.hand_in("a")
    workbook(HEADER, ["Student a", "00a"], ["Student b", 2]).save("roster.xlsx")
    term.run("--class", "export", "--roster", "roster.xlsx")
    return term


def test_marks_are_read_from_beside_marks_csv_and_from_the_option(term):
    row = read_csv(term.out / "marks.csv")[0] | {"why-1": 0.1 + 0.2}
    workbook([*row], [*row.values()]).save(term.out / "marks.xlsx")
    workbook(["SID", "why-2"], ["00a", 1.5]).save("other.xlsx")
    term.run("--marks", "other.xlsx")
    assert term.column("why-1", "why-2") == [("0.3", "1.5"), ("", "")]


def test_a_row_of_totals_is_nobodys_mark(term):
    workbook(["student", "why-1"], ["00a", 1], ["Total", 1]).save("other.xlsx")
    assert "row 3" in term.run("--marks", "other.xlsx", status=2)


@pytest.mark.parametrize(("mark", "shown"), [(0.75, "0%"), (date(2027, 3, 4), "d-mmm")])
def test_a_mark_that_became_a_percentage_or_a_date_is_refused(term, mark, shown):
    workbook(["SID", "why-1"], ["00a", mark], B2=shown).save("other.xlsx")
    assert "Write a plain number" in term.run("--marks", "other.xlsx", status=2)
