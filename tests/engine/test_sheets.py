"""Spreadsheets and rosters, as people really save them."""

import csv
import io
import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from autograder.platforms.people import Person
from autograder.platforms.rosters import read_roster
from autograder.platforms.sheets import Line, SheetError, read_sheet
from tests.engine.downloads import zipped
from tests.engine.whole_term import WholeTerm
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
    rows = roster(text).rows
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


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Name,SID,Section\nA,1,\n,,B", "line 3 was left out: it has no name"),
        ("Name,SID,Role\nA,1,\nB,2,TA", 'B (2) has the role "TA"'),
        ("Name,SID\nA,1\nTOTAL:,1", "line 3 was left out"),
        ("SID,Name\n1,A\nAverage,", "line 3 was left out"),
        ("```\nName,SID\nA,1\n```", "line 4 was left out"),
        ("B,2\nName,SID\nA,1", "line 1 was not read"),
        ('Student,ID,Section\nA,1,\n,,B\n"Student, Test",9,', "line 3 was left out"),
    ],
)
def test_no_row_is_dropped_without_a_word(roster, text, words):
    found = roster(text)
    (said,) = found.passed_over
    assert words in said and len(found.rows) == 1


def test_a_platforms_own_rows_need_no_word(roster):
    text = "Student,ID,Section,HW (5)\n,,,Manual Posting\nPoints Possible,,,9\nA,1,B,"
    assert roster(text).passed_over == ()


@pytest.mark.parametrize("team", ["-", "N/A", "none"])
def test_a_placeholder_is_no_id_and_no_team(roster, team):
    (row,) = roster(f"Name,SID,Email,Team\nA,-,n/a,{team}").rows
    assert (row.person, row.team) == (Person("A"), "")


@pytest.mark.parametrize("sid", ["700101.0", '"700,101"', "700 101", "700\u202f101"])
def test_an_id_that_was_formatted_as_a_number_is_the_same_id(roster, sid):
    assert roster(f"Name,SID\nA,{sid}") == roster("Name,SID\nA,700101")


def test_a_narrower_table_above_another_is_read(roster):
    found = roster("Name,SID\nA,1\nName,SID,Email\nB,2,b@example.edu")
    assert [row.person.name for row in found.rows] == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("15.02.2027 23:10", 15),
        ("5.2.27 23:10:00", 5),
        ("05. 02. 2027, 23.10", 5),
        ("15-02-2027 23:10", 15),
        ("2027.02.05 23:10", 5),
        ("2027-2-5 11:10 PM", 5),
    ],
)
def test_times(roster, text, day):
    (row,) = roster(f"Name;Submitted\nA;{text}").rows
    assert row.time == datetime(2027, 2, day, 23, 10)


@pytest.mark.parametrize("group", ["0429", "429", "429.0"])
def test_a_group_is_known_however_its_number_was_saved(tmp_path, monkeypatch, group):
    term = WholeTerm(tmp_path, monkeypatch)
    rows = f"Student A,103,{group}\nStudent B,104,{group}\n,,7"
    write_files(tmp_path, {"roster.csv": f"Name,Canvas ID,Group\n{rows}"})
    printed = term.grade("hw0", {"0429_103_9002_vectors.py": ""}, roster=True)
    assert term.cells("hw0", "score") == ["100", "100"]
    assert "line 4 was left out" in printed
