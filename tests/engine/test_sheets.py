"""Spreadsheets and rosters, as people really save them."""

import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from autograder.platforms.people import Person
from autograder.platforms.rosters import read_roster
from autograder.platforms.sheets import Line, SheetError, read_sheet
from tests.engine.downloads import zipped
from tests.support import write_files

WORDS = st.sampled_from(
    [
        "Zoë",
        "Ñ",
        "Ærø",
        "é",
        "学生",
        "Студент",
        "طالب",
        "छात्र",
        "a,b",
        'a"b',
        "a;b",
        "007",
        "√d",
    ]
)
CELLS = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from([[], [["Class list"], []], [["Name", "", ""]]]),
)
def test_any_way_of_saving_gives_the_same_cells(rows, separator, encoding, end, title):
    text = io.StringIO()
    table = [*title, [" NAME ", "student_id"], *rows, ["", ""]]
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(table)
    data = text.getvalue().encode(encoding, errors="replace")
    assume(data.decode(encoding) == text.getvalue())
    with tempfile.TemporaryDirectory() as folder:
        file = write_files(Path(folder), {"s.csv": data}) / "s.csv"
        sheet = read_sheet(file, ["Name", "Student ID"])
    assert [(line["Name"], line["Student ID"]) for line in sheet.lines] == rows


@pytest.mark.parametrize(
    ("cell", "number"), [("", None), ("7", 7), ("7,5", 7.5), (".5", 0.5), ("−1", -1)]
)
def test_numbers(cell, number):
    assert Line("here", {"x": cell}).number("x") == number


@pytest.mark.parametrize("cell", ["1,000", "nan", "3/4", "75%", "1e3", "03-Apr"])
def test_a_doubtful_number_is_refused(cell):
    with pytest.raises(SheetError, match=f'here: x is "{cell}"'):
        Line("here", {"x": cell}).number("x")


@pytest.fixture
def roster(tmp_path):
    return lambda text: read_roster(write_files(tmp_path, {"r.csv": text}) / "r.csv")


@pytest.mark.parametrize(
    ("text", "student"),
    [
        ("Name,ID\n'=A,=\"007\"\n'=A,007\nName,ID", Person.of("=A", sid="007")),
        ("Name,SID\nA\xa0B,12.0\nTotal,", Person.of("A B", sid="12")),
        ("SID,Section\n1,A\n1,B", Person.of(sid="1", section="A")),
        ("UserId,OrgDefinedId\n1,#2", Person.of(sid="2", brightspace_id="1")),
        ("Email\na@example.edu", Person.of(email="a@example.edu")),
        ("Student,ID,Section\nA,1,B", Person.of("A", canvas_id="1", section="B")),
        (
            "LastName,FirstName,ID,SIS Login ID,Section\nB,A,1,ab,",
            Person.of("A B", login="ab", canvas_id="1"),
        ),
        (
            "First Name,Last Name,SID,Role\nA,B,1,Student\nC,D,2,TA",
            Person.of("A B", sid="1"),
        ),
    ],
)
def test_rosters(roster, text, student):
    rows, _ = roster(text)
    assert [row.person for row in rows] == [student]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no header"),
        ("A,1\nB,2", "no header"),
        ("Name,SID", "lists no student"),
        ("Name,SID,name\nA,1,B", "two columns"),
        ("Name,SID\nB, A,1", "line 2 has more cells"),
        ('Name,SID\n"A,1\nB,2\n', "quote"),
        ("Name,SID\nA,1.23457E+11", "line 2: a spreadsheet has rounded"),
        ("Name,Submitted\nA,01/02/2027 10:00", "only one way"),
        (zipped({"sheet.xml": ""}), "CSV UTF-8"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(roster, text, words):
    with pytest.raises(SheetError, match=words):
        roster(text)
