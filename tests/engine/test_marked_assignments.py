"""Project milestones and quizzes, which only people mark."""

import pytest

from autograder.course.assignments import Course
from tests.engine.term import fill_in, read_csv
from tests.engine.whole_term import ROSTER, WholeTerm
from tests.support import write_files

TABLES = """
[assignments.proposal]
rubric = { question = 6, "data, and plan" = 4 }
teams = true
due = 2027-02-05 23:59:00
[assignments.talk]
points = 20
teams = true
[assignments.quiz1]
points = 10
"""
MARKS = {"question": "6", "data, and plan": "2"}


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(more=TABLES)
    term.command("roster", "roster.csv")
    return term


def pdf(day, text="%PDF one"):
    return {f"1-7 - Student B - Feb {day}, 2027 100 PM/My plan.pdf": text}


def test_the_projects_milestones_have_its_rubrics():
    found = [Course().assignment(x) for x in ("proposal", "progress", "report", "talk")]
    assert [each.points for each in found] == [10, 15, 55, 20]
    assert list(found[0].questions["question"].items.values()) == [3, 1.5]


def test_one_members_pdf_is_the_teams_with_its_marks_and_deadline(term):
    term.grade("proposal", pdf(6))
    fill_in(term.of("proposal") / "marks.csv", {"Student A": MARKS})
    term.command(
        "adjust", "proposal", "002", "--points", -2, "--reason", "No part in it."
    )
    assert term.cells("proposal", "final") == ["7.2", "5.2", ""]
    page = (term.of("proposal") / "questions/data-and-plan.html").read_text()
    assert "documents/1-My_plan.pdf" in page
    assert next(term.of("proposal").glob("*/documents/*")).read_text() == "%PDF one"
    assert "No part" not in term.feedback("proposal", "Student A")
    assert "No part in it." in term.feedback("proposal", "Student B", "feedback-2.txt")
    assert [
        x["proposal"] for x in read_csv(term.of("proposal") / "upload/canvas.csv")
    ] == ["10", "7.2", "5.2"]
    term.grade("proposal", pdf(7, "%PDF two"))
    assert term.cells("proposal", "final") == ["", "", ""]
    assert not term.graded


def test_a_folder_of_pdfs_named_after_teams(term):
    term.grade("talk", {"Owls.pdf": "1", "Larks.pdf": "2"})
    assert term.cells("talk", "submission") == ["Owls", "Owls", "Larks"]


def test_a_talk_is_marked_by_team_with_nothing_handed_in(term):
    assert "autograder zero" not in term.grade("talk")
    term.command("zero", "talk")
    term.command("set", "talk", "001", "score", 18)
    assert term.cells("talk", "final") == ["18", "18", "0"]
    assert read_csv(term.of("talk") / "marks.csv")[0]["team"] == "Owls"
    term.configure(more=TABLES.replace("points = 20", "points = 10"))
    assert "No longer fits" in term.grade("talk")
    assert term.cells("talk", "final") == ["", "", "0"]


def test_new_teams_leave_what_has_begun_as_it_was(term):
    term.grade("proposal", pdf(5))
    write_files(term.folder, {"teams.csv": "Email,Team\nb@example.edu,Larks"})
    assert "still hold for proposal" in term.command("teams", "teams.csv")
    term.grade("talk", pdf(5), roster=True)
    handed_in = {
        x: [bool(y) for y in term.cells(x, "submission")] for x in ("proposal", "talk")
    }
    assert handed_in == {"proposal": [1, 1, 0], "talk": [0, 1, 1]}
    term.command("teams", "teams.csv", "--for", "proposal")
    assert [bool(each) for each in term.cells("proposal", "submission")] == [0, 1, 1]


def test_a_quiz_from_a_sheet(term):
    write_files(
        term.folder, {"quiz.csv": "Name;SID;Score\nStudent A;1;7,5\nStudent B;2;"}
    )
    printed = term.grade("quiz1", None, "--marks", "quiz.csv")
    assert term.cells("quiz1", "final") == ["7.5", "", ""]
    term.command("excuse", "quiz1", "002")
    term.follow(printed, "zero")
    assert term.cells("quiz1", "final") == ["7.5", "excused", "0"]
    assert [x["quiz1"] for x in read_csv(term.of("quiz1") / "upload/canvas.csv")] == [
        "10",  # Points Possible.
        "7.5",
        "EX",
        "0",
    ]


def test_a_newer_roster_adds_drops_and_renames(term):
    term.grade("quiz1")
    term.command("set", "quiz1", "001", "score", 9)
    lines = ROSTER.replace("Student A", "Student Anew").splitlines()
    write_files(term.folder, {"new.csv": "\n".join([*lines[:3], "Student D,004,,,"])})
    printed = term.command("roster", "new.csv")
    assert "New: 1\n  Student D" in printed and "roster: 1\n  Student C" in printed
    term.grade("quiz1", roster=True)  # The first roster again, which changes nothing.
    assert term.cells("quiz1", "student", "final") == [
        ("Student Anew", "9"),
        ("Student B", ""),
        ("Student D", ""),
    ]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("[assignments.quiz]", "either points or a rubric"),
        ("[assignments.hw0]\npoints = 1", "needs another name"),
        ("[assignments.total]\npoints = 1", "needs another name"),
        ('[assignments.quiz]\nrubric = "Thesis"', 'no rubric "Thesis"'),
        ('[assignments.quiz]\npoints = 1\nvoid = ["score"]', "all of quiz is void"),
        ("", "has no [assignments.quiz]"),
    ],
)
def test_an_assignment_that_is_unclear_is_refused(term, table, words):
    term.configure(more=table)
    assert words in term.grade("quiz", status=2)
