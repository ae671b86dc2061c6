"""From each platform's download, through `grade`, to the files that go back to it."""

import csv
import zipfile

import pytest

from tests.engine.downloads import LAYOUTS, NAMES, save
from tests.engine.term import POINTS, Term, needing_python
from tests.engine.toy_course import DOT, NORM, TOY
from tests.support import grade_paths, solved, write_files

WORK = {n: " ".join(TOY.parts[: n - 1]) for n in NAMES}
SCORES = {
    f"00{n}": f"{100 - sum(POINTS[part] for part in WORK[n].split()):g}" for n in NAMES
}


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    term.settings(own='void = ["why-1", "why-2"]')  # The code is the whole grade.
    return term


def run(term, platform, more=None, roster=True, status=0):
    lay_out, text = LAYOUTS[platform]
    export = save(term.folder, lay_out(WORK) | (more or {}), as_zip=True)
    write_files(term.folder, {"roster.csv": text})
    return term.run(
        "--class", export, *["--roster", "roster.csv"] * roster, status=status
    )


def table(term, name):
    with (term.out / "upload" / name).open(encoding="utf-8", newline="") as file:
        return [row for row in csv.reader(file) if row[0] != "Points Possible"]


def scores(term):
    return [row[5:] for row in table(term, "canvas.csv")]


def feedback(term):
    with zipfile.ZipFile(term.out / "upload/feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("platform", LAYOUTS)
def test_each_layout_gives_one_row_and_the_right_score(term, platform):
    run(term, platform)
    assert sorted(term.column("id", "score")) == [*SCORES.items(), ("006", "")]
    for name, (who, score) in {
        "canvas.csv": (2, 5),
        "moodle.csv": (1, 5),
        "brightspace.csv": (0, 2),
    }.items():
        _, *rows = table(term, name)
        assert sorted((row[who], row[score]) for row in rows) == list(SCORES.items())
        assert not any(cell.startswith("=") for row in rows for cell in row)


def test_canvas(term):
    term.judge = needing_python(term.judge)
    printed = run(term, "Canvas", {"absent_106_text.html": ""}, status=1)
    header, *rows = table(term, "canvas.csv")
    assert header == [
        *("Student", "ID", "SIS User ID", "SIS Login ID", "Section"),
        "Homework 0: Toy (55)",
    ]
    assert ["'=1+1", "105", "005", "s5", "A", SCORES["005"]] in rows
    assert len(rows) == 5 and "final: Student Absent (006)." in printed
    assert "Switch off Canvas's own late policy" in printed
    assert "canvas.csv" in printed and "moodle.csv" not in printed
    assert f"FAILED  {NORM}" in feedback(term)["studenttwin_102_902_feedback.txt"]


def test_moodle(term):
    run(term, "Moodle", {"Team 9_206_assignsubmission_file/vectors.py": ""})
    header, *rows = table(term, "moodle.csv")
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
    assert sorted(row[0] for row in rows) == [f"Participant 20{n}" for n in NAMES]
    assert set(feedback(term)) == {
        f"{name}_20{n}_assignsubmission_file_feedback.txt" for n, name in NAMES.items()
    }


def test_brightspace_needs_a_roster(term):
    assert "It needs each one's OrgDefinedId" in run(term, "Brightspace", roster=False)
    assert not (term.out / "upload/brightspace.csv").exists()
    run(term, "Brightspace")
    header, *rows = table(term, "brightspace.csv")
    assert ",".join(header) == (
        "OrgDefinedId,Username,HW0 Points Grade,End-of-Line Indicator"
    )
    assert ["001", "s1", "100", "#"] in rows
    assert "301-77 - Student One - Feb 5, 2027 1022 AM - feedback.txt" in feedback(term)


def test_nobody_is_uploaded_under_anothers_id(term):
    term.hand_in(1, 2)
    roster = "Name,SID,Email\nOther,001,other@example.edu\nStudent 2,002,2@example.edu"
    write_files(term.folder, {"roster.csv": roster})
    term.run("--class", "export", "--roster", "roster.csv")
    for name, who in {"canvas.csv": 2, "moodle.csv": 1, "brightspace.csv": 0}.items():
        assert [row[who] for row in table(term, name)[1:]] == ["002"]


def test_marks_and_penalties_reach_the_uploads(term):
    late = 'time_zone = "UTC"\nlate.percent_per_day = 10'
    term.settings(late, "due = 2027-02-05 11:00:00")
    term.hand_in(1, fails=[DOT])
    term.hand_in(2)
    term.marks("student,why-1,why-2,comment", "001,3,1,Well argued.")
    assert "Left out until their grades are final: Student 2 (002)." in term.run()
    assert scores(term) == [["hw0_toy"], [f"{(104 - POINTS[DOT]) * 0.9:g}"]]
    code = f"{(100 - POINTS[DOT]) * 0.9:g}"
    letter = (term.out / "submission_1/feedback.txt").read_text()
    for words in [f"Code: {code} / 100", "why-2: 1 / 2", "10% lower", "Well argued."]:
        assert words in letter
    term.settings(late, 'due = 2027-02-05 11:00:00\ngradebook.code = "Code"')
    term.run()
    assert scores(term) == [["Code"], [code], ["90"]]


@pytest.mark.parametrize(
    ("columns", "setting", "expected", "words"),
    [
        ({"HW0 (5)": "10.00"}, "", {"HW0 (5)": "9.71"}, "gets final, out of 10."),
        ({"HW0 (5)": "105"}, "", {"HW0 (5)": "102"}, "gets final, out of 105."),
        ({"HW0 (5)": '"1,050.00"'}, "", {"HW0 (5)": "1020"}, "out of 1050."),
        (
            {"Homework 0 (5)": "50", "Homework 0 written (6)": "10"},
            "",
            {"Homework 0 (5)": "50", "Homework 0 written (6)": "4"},
            "gets written, out of 10.",
        ),
        ({"HW0 (5)": ""}, "", {"hw0_toy": "102"}, "does not say what"),
        ({"HW0 (5)": "0"}, "", {"hw0_toy": "102"}, "does not say what"),
        ({"HW0 (5)": ""}, "gradebook_points = 21", {"HW0 (5)": "20.4"}, "out of 21."),
        ({"HW0 (5)": "9", "Homework 0 (6)": "9"}, "", {"hw0_toy": "102"}, "Several"),
        (
            {"HW01 (5)": "9", "HW0 survey (6)": "9"},
            "",
            {"hw0_toy": "102"},
            "new column",
        ),
        ({"Set 1 (5)": "20"}, 'gradebook.code = "set 1"', {"Set 1 (5)": "20"}, "code"),
        (
            {"Set 1 (5)": ""},
            'gradebook.final = "Set 1"',
            {"Set 1 (out of 105)": "102"},
            "does not say what",
        ),
    ],
)
def test_a_column_gets_the_grade_on_its_own_scale_or_nothing(
    term, columns, setting, expected, words
):
    term.settings(own=setting)
    lines = [
        f"Student,ID,SIS User ID,SIS Login ID,Section,{','.join(columns)}",
        f"Points Possible,,,,,{','.join(columns.values())}",
        "Student 1,101,001,s1,A",
    ]
    write_files(term.folder, {"roster.csv": "\n".join(lines)})
    term.hand_in(1)
    term.marks("student,why-1,why-2", "001,1,1")
    assert words in term.run("--class", "export", "--roster", "roster.csv")
    assert dict(zip(*scores(term), strict=True)) == expected


def test_a_group_reads_nothing_that_is_one_members_own(term):
    term.hand_in(1, 2, fails=[DOT])
    term.marks("student,override,comment", "002,50,Private.")
    term.run()
    (shared,) = feedback(term).values()
    assert f"FAILED  {DOT}" in shared and "Private." not in shared
    first, second = sorted(term.out.glob("submission_1/feedback-*.txt"))
    assert "Private." in second.read_text() and "Private." not in first.read_text()


def test_a_submission_named_like_one_of_our_folders(tmp_path, term):
    paths = [write_files(tmp_path / "in/upload", solved(TOY))]
    assert list(grade_paths(TOY, paths, term.out)) == ["upload-2"]
