"""Brightspace's downloads and gradebook in, and scores on its scale out."""

import pytest

from tests.engine.term import read_csv
from tests.engine.toy_course import NORM
from tests.engine.whole_term import WholeTerm
from tests.support import write_files

DASHED = "301-77 - Student A - Feb 5, 2027 1022 AM/vectors.py"


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(hw0='gradebook = { code = "HW0" }')
    return term


def grade(term, files, details=" <Numeric MaxPoints:100>", status=0):
    roster = (
        f"OrgDefinedId,Username,Last Name,First Name,HW0 Points Grade{details},"
        "End-of-Line Indicator\n#A001,#sa,A,Student,,#\n#A002,#sb,B,Student,,#"
    )
    write_files(term.folder, {"roster.csv": roster})
    return term.grade("hw0", files | {"index.html": ""}, roster=True, status=status)


def upload(term):
    return read_csv(term.of("hw0") / "upload/brightspace.csv")


@pytest.mark.parametrize(
    ("details", "score"),
    [
        (" <Numeric MaxPoints:10>", "8"),
        (
            " <Numeric MaxPoints:12.125 Weight:4.34 Category:HW CategoryWeight:40>",
            "9.7",
        ),
    ],
)
def test_the_score_is_on_the_columns_scale(term, details, score):
    assert "Can Exceed" in grade(term, {DASHED: NORM}, details)
    assert [row["HW0 Points Grade"] for row in upload(term)] == [score]


@pytest.mark.parametrize("details", ["", " <PassFail MaxPoints:10>"])
def test_a_column_with_no_scale_gets_nothing(term, details):
    assert "so that column gets nothing" in grade(term, {DASHED: NORM}, details)
    assert "HW0 Points Grade" not in upload(term)[0]


@pytest.mark.parametrize(
    "name",
    [
        "A001_Student A_Feb {}, 2027 2126_vectors.py",
        "A001_Student A_Feb {}, 2027 926 PM/vectors.py",
        "sa_Student A_{} February 2027 9_26 PM_vectors.py",
        "301-77 - A001_Student A_Feb {}, 2027 2126_vectors.py",
    ],
)
def test_names_with_underscores_are_matched_and_timed(term, name):
    grade(term, {name.format(6): "", name.format(4): NORM})
    assert term.cells("hw0", "id", "days_late") == [("A001", "1"), ("A002", "")]
    assert [row["HW0 Points Grade"] for row in upload(term)] == ["90"]


def test_an_id_beside_another_students_name_matches_nobody(term):
    grade(term, {"A002_Student C_Feb 4, 2027 2126_vectors.py": ""}, status=None)
    assert term.cells("hw0", "student", "score")[1] == ("Student B", "")
