"""Blackboard's download, its attempts' times, and its upload."""

import pytest

from tests.engine.downloads import zipped
from tests.engine.term import read_csv
from tests.engine.whole_term import WholeTerm
from tests.support import write_files

COLUMN = "HW0 [Total Pts: 10 Score] |123456"
ON_TIME, LATER, LATE = (f"2027-02-0{day}-11-30-09" for day in (4, 5, 6))
WRONG = {"vectors.py": "vectors.dot"}


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(hw0='gradebook = { code = "HW0" }')
    enrol(term, "a", "b")
    return term


def enrol(term, *usernames, column=COLUMN, group=""):
    """Write the Grade Center as it downloads with tabs."""
    lines = [f"Last Name\tFirst Name\tUsername\tStudent ID\tGroup\t{column}"]
    for number, (letter, name) in enumerate(zip("ABC", usernames, strict=False), 1):
        lines.append(f"{letter}\tStudent\t{name}\t70{number}\t{group}\tNeeds Grading")
    write_files(term.folder, {"roster.csv": "\n".join(lines).encode("utf-16")})


def attempt(who, time=ON_TIME, files=None, title="HW0", name=None, date=""):
    files = {"vectors.py": ""} if files is None else files
    stem = f"{title.replace(':', '')}_{who}_attempt_{time}"
    receipt = (
        f"Name: {name or f'Some One ({who})'}\nAssignment: {title}\n"
        f"Date Submitted: {date}\nCurrent Grade: Needs Grading\n\n"
        "Comments:\nDate Submitted: Monday, February 1, 2027 1:00:00 AM EST\n\nFiles:\n"
    )
    for each in files:
        receipt += f"\tOriginal filename: {each}\n\tFilename: {stem}_{each}\n\n"
    return {f"{stem}.txt": receipt} | {f"{stem}_{k}": v for k, v in files.items()}


def without_receipts(files):
    return {name: text for name, text in files.items() if not name.endswith(".txt")}


def graded(term, files, *columns):
    term.grade("hw0", files, roster=True, status=None)
    return term.cells("hw0", "student", *(columns or ["code"]))


def uploaded(term):
    return read_csv(term.of("hw0") / "upload/blackboard.csv")


def test_the_last_attempt_counts_and_is_uploaded_on_the_columns_scale(term):
    work = {"hw0.zip": zipped({"vectors.py": ""})}
    files = attempt("a", files=WRONG) | attempt("a", LATER, work) | attempt("b", LATE)
    assert graded(term, files, "days_late") == [("Student A", "0"), ("Student B", "1")]
    assert uploaded(term) == [
        {"Username": "a", COLUMN: "10"},
        {"Username": "b", COLUMN: "9"},
    ]
    assert "Matches nobody" not in term.grade("hw0", attempt("a", files=WRONG))
    assert uploaded(term)[0][COLUMN] == "10"  # An older download undoes nothing.


@pytest.mark.parametrize(
    ("title", "who"), [("Homework_0", "701"), ("HW_12_34", "x_b"), ("HW: 0_x", "x_b")]
)
def test_underscores_and_numbers_lead_to_the_right_student(term, title, who):
    enrol(term, "x_b", "b")
    found = graded(term, attempt(who, title=title))
    assert found == [("Student A", "100"), ("Student B", "")]
    assert uploaded(term) == [{"Username": "x_b", COLUMN: "10"}]


def test_a_username_that_is_anothers_number_is_nobodys(term):
    enrol(term, "702", "b")
    assert "Matches nobody" in term.grade("hw0", attempt("702"), roster=True)


def test_a_namesake_with_another_username_is_not_taken_for_the_student(term):
    assert ("Student A", "") in graded(term, attempt("z", name="Student A (z)"))


def test_without_receipts_only_a_sure_title_is_taken(term):
    enrol(term, "x_b", "b")
    alone = without_receipts(attempt("x_b"))
    assert ".txt file" in term.grade("hw0", alone, roster=True, status=2)
    both = alone | without_receipts(attempt("b", LATE))
    assert graded(term, both) == [("Student A", "100"), ("Student B", "90")]


def test_two_assignments_in_one_download_are_refused(term):
    files = attempt("a") | attempt("b", title="HW0_part2")
    assert "mixes Blackboard's assignments" in term.grade("hw0", files, status=2)


def test_the_files_of_one_attempt_are_graded_together(term):
    several = attempt("a", files=WRONG | {"layers.py": "", "notes.txt": "Hello."})
    found = dict(graded(term, several | attempt("b", files=WRONG)))
    assert found["Student A"] == found["Student B"] not in ("", "100")


def test_an_attempt_that_lacks_files_is_not_graded(term):
    files = attempt("a") | attempt("a", LATER, {})
    files |= attempt("b", files={"vectors.py": "", "layers.py": ""})
    del files[f"HW0_b_attempt_{ON_TIME}_layers.py"]
    assert graded(term, files) == [("Student A", ""), ("Student B", "")]
    assert "lacks files" in term.grade("hw0", status=None)


@pytest.mark.parametrize("name", ["Team_a", "Student A (a)", "Team_a (Team_a)"])
def test_a_groups_attempt_goes_to_each_member(term, name):
    enrol(term, "a", "b", group="Team a")
    found = graded(term, attempt("Team_a", name=name))
    assert found == [("Student A", "100"), ("Student B", "100")]


def test_a_group_that_the_roster_lacks_is_not_taken_for_a_student(term):
    assert ("Student A", "") in graded(term, attempt("701", name="701"))


@pytest.mark.parametrize(
    "date",
    [
        "Saturday, February 6, 2027 1:30:09 PM EST",
        "Saturday, 06 February 2027 13:30:09 o'clock GMT",
    ],
)
def test_the_receipts_time_counts_before_the_names(term, date):
    assert graded(term, attempt("a", date=date), "days_late")[0] == ("Student A", "1")


def test_a_site_in_another_language_is_read(term):
    stem = f"HW_0_a_poging_{LATE}"
    receipt = "Naam: Student A (a)\r\nOpdracht: HW_0\r\nDatum: zaterdag 6 februari"
    files = {f"{stem}.txt": receipt, f"{stem}_vectors.py": ""}
    assert graded(term, files)[0] == ("Student A", "90")


@pytest.mark.parametrize("scale", ["10 Percentage", "up to 10 Score"])
def test_a_column_that_may_not_take_points_gets_nothing(term, scale):
    enrol(term, "a", column=f"HW0 [Total Pts: {scale}] |123456")
    term.grade("hw0", attempt("a"), roster=True)
    assert not any("123456" in heading for heading in uploaded(term)[0])


def test_a_file_from_blackboard_in_another_download_misleads_nobody(term):
    write_files(term.folder, {"roster.csv": "Name,Canvas ID\nStudent A,7\nStudent B,8"})
    files = {
        f"studenta_7_1_HW_a_attempt_{LATE}_vectors.py": "",
        "studentb_8_2_v.py": "",
    }
    assert graded(term, files, "days_late") == [("Student A", "0"), ("Student B", "0")]
