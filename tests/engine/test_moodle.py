"""Moodle's downloads and worksheets in, and a file that it takes whole out."""

import csv
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.course.points import part_points
from autograder.grading.grades import Grade
from tests.engine.term import grade_failing, read_csv
from tests.engine.toy_course import NORM
from tests.engine.whole_term import WholeTerm, work
from tests.support import write_files

ON_TIME, LATE = "Friday, 5 February 2027, 10:22 PM", "Tuesday, 9 February 2027, 9:00 AM"
EXTENDED = "Extension granted until: Monday, 8 February 2027, 11:59 PM"


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(hw0='gradebook = { code = "HW0" }')
    return term


def worksheet(term, *changes):
    """Write a row for each of `changes`. None leaves a column out."""
    rows = [
        {
            "Identifier": f"Participant 3{n}",
            "Full name": f"Student {'ABC'[n]}",
            "Email address": f"{'abc'[n]}@example.edu",
            "Status": "Submitted for grading",
            "Grade": "",
            "Maximum Grade": "100.00",
            "Last modified (submission)": ON_TIME,
            "Last modified (grade)": "-",
        }
        | change
        for n, change in enumerate(changes)
    ]
    with (term.folder / "roster.csv").open("w", newline="") as file:
        names = [name for name, cell in rows[0].items() if cell is not None]
        writer = csv.DictWriter(file, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def grade(term, *senders, code="", status=0):
    files = {
        f"{sender}_assignsubmission_file/{name}": text
        for sender in senders or ["Student A_30"]
        for name, text in work(code).items()
    }
    return term.grade("hw0", files, roster=True, status=status)


def upload(term):
    return read_csv(term.of("hw0") / "upload/moodle.csv")


@pytest.mark.parametrize(
    ("maximum", "score"), [("10.00", "8"), ("12,50", "10"), ("50.000", "40")]
)
def test_the_grade_is_on_the_worksheets_scale(term, maximum, score):
    worksheet(term, {"Maximum Grade": maximum})
    grade(term, code=NORM)
    (row,) = upload(term)
    assert (row["Identifier"], row["Grade"]) == ("Participant 30", score)


def test_by_default_the_worksheet_gets_code_and_writing_together(term):
    term.configure()
    worksheet(term, {"Maximum Grade": "10.00"})
    grade(term)
    write_files(term.of("hw0"), {"marks2.csv": "student,why-1,why-2\nStudent A,0,0"})
    term.grade("hw0")
    assert 9 < float(upload(term)[0]["Grade"]) < 10


def test_a_bonus_is_cut_so_that_moodle_takes_the_row(term, monkeypatch):
    worksheet(term, {})
    settings = term.course / "course.toml"
    text = settings.read_text().replace('layers = "required"', 'layers = "extra"')
    settings.write_text(text)
    points = part_points(term.homework)
    monkeypatch.setattr("tests.engine.term.POINTS", points)
    kinds = {x: "extra" if x.startswith("layers") else "required" for x in points}
    parts = (replace(x, status=kinds[x.name]) for x in grade_failing([]).parts)
    result = Grade(tuple(parts))
    term.judge = lambda path: result
    assert "Moodle takes no bonus" in grade(term)
    assert upload(term)[0]["Grade"] == "100"


@pytest.mark.parametrize("more", [{}, {"Scale": "1\n2\n100"}])
def test_grade_gets_nothing_if_its_maximum_is_not_known(term, more):
    worksheet(term, {"Maximum Grade": None, **more})
    assert "so that column gets nothing" in grade(term)
    assert "Grade" not in upload(term)[0]


def test_a_gradebook_export_needs_to_be_told_the_maximum(term):
    header = "First name,Last name,Email address,Assignment: HW0 (Real)"
    text = f"{header},Assignment: HW0 (Letter)\nStudent,A,a@example.edu,-,-"
    write_files(term.folder, {"roster.csv": text})
    files = {"Student A_30_assignsubmission_file/vectors.py": NORM}
    printed = term.grade("hw0", files, roster=True, status=None)
    assert '"Assignment: HW0 (Real)" on Moodle is out of' in printed
    term.configure(hw0='gradebook = { code = "HW0" }\ngradebook_points = 10')
    write_files(term.of("hw0"), {"marks2.csv": "student,days_late\nStudent A,0"})
    term.grade("hw0")
    assert upload(term)[0]["Assignment: HW0 (Real)"] == "8"


def test_a_row_is_newer_than_anything_in_moodle_and_never_changes(term):
    worksheet(term, {})
    assert "replaces grades that were changed in Moodle" in grade(term)
    first = upload(term)
    dated = first[0]["Last modified (grade)"]
    assert datetime.strptime(dated, "%A, %d %B %Y, %I:%M %p").year == 2099
    worksheet(term, {"Last modified (grade)": LATE})
    grade(term)
    assert upload(term) == first


@pytest.mark.parametrize(
    "change",
    [
        {"Status": f"Submitted for grading - 9 hours late - Graded - {EXTENDED}"},
        {"Status": f"Submitted for grading - {EXTENDED} - "},
        {"Status": EXTENDED, "Submitted": "2027-02-09 09:00"},
        {"Due date": "Monday, 8 February 2027, 11:59 PM"},
    ],
)
def test_an_extension_counts_until_it_is_taken_back(term, change):
    late = {"Last modified (submission)": LATE}
    worksheet(term, late | change)
    grade(term)
    assert term.cells("hw0", "days_late") == ["1"]
    worksheet(term, late)
    grade(term)
    assert term.cells("hw0", "days_late") == ["4"]


def test_an_extension_that_cannot_be_read_is_refused(term):
    worksheet(term, {"Status": "Submitted - Extension granted until: 8/2/27, 23:59"})
    assert 'line 2: "8/2/27, 23:59" is not a time' in grade(term, status=2)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"Status": "Draft (not submitted) - 2 days late"}, "as a draft"),
        ({"Status": "Reopened"}, "as reopened"),
        ({"Grade can be changed": "No"}, "is locked"),
    ],
)
def test_what_staff_should_know_is_noted(term, change, note):
    worksheet(term, change)
    grade(term)
    assert note in (term.of("hw0") / "grades.csv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "ID,Vollständiger Name,Status\nTeilnehmer/in30,Student A,Entwurf",
        "Id,Naam,E-mail,Gewijzigd (insturen),Gewijzigd (cijfer)\n"
        'Deelnemer 30,Student A,a@example.edu,"vrijdag, 5 februari 2027, 22:22",-',
        "Identifiant,Nom complet,Statut\nParticipant30,Student A,Remis",
    ],
)
def test_a_worksheet_in_another_language_is_refused(term, text):
    write_files(term.folder, {"roster.csv": text})
    assert "English" in grade(term, status=2)


def test_the_default_group_is_graded(term):
    worksheet(term, {"Group": "Owls"}, {"Group": "Owls"}, {"Group": "Default group"})
    grade(term, "Owls_7", "Default group")
    assert [row["Grade"] for row in upload(term)] == ["100"] * 3
    assert "Everyone in no group" in (term.of("hw0") / "grades.csv").read_text()


def test_students_in_no_group_are_no_team(term):
    term.configure(hw0="teams = true")
    alone = {"Group": "Not a member of any group, so unable to make submissions."}
    worksheet(term, alone, alone)
    grade(term)
    assert term.cells("hw0", "score") == ["100", ""]
