"""Written marks, overrides, voids and weights: all that needs no regrade."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from autograder.course.points import counted_points
from autograder.course.questions import load_questions
from autograder.exports.results import by_part, make_results
from tests.engine.term import GRADER, Term, contents, fill_in, grade_failing, read_csv
from tests.engine.toy_course import DOT, FORWARD, NORM, TOY, bodies, changed_course
from tests.support import grade, write_files

ROSTER = "--class", "export", "--roster", "roster.csv"


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    term.hand_in("a")
    term.hand_in("b", fails=[NORM])
    return term


def roster(term, students):
    lines = [f"Student {each},00{each},{each}@example.edu" for each in students]
    write_files(term.folder, {"roster.csv": "\n".join(["Name,SID,Email", *lines])})


def test_the_sheet_that_grade_writes_takes_marks_and_unmarked_is_not_zero(term):
    term.run()
    file = term.out / "marks.csv"
    header, *lines = file.read_text("utf-8-sig").splitlines()
    assert header == (
        "student,why-1,why-2,days_late,override,confirm,comment,total_override,issued"
    )
    assert [line.rpartition(",")[0] for line in lines] == [
        "Student a (00a),,,,,,,",
        "Student b (00b),,,,,,,",
    ]
    fill_in(file, {"00a": {"why-1": 0, "why-2": 1.5}, "00b": {"why-1": 3}})
    term.hand_in("c")
    term.edit(GRADER)
    term.run()
    assert [(row["student"], row["why-1"], row["why-2"]) for row in read_csv(file)] == [
        ("Student a (00a)", "0", "1.5"),
        ("Student b (00b)", "3", ""),
        ("Student c (00c)", "", ""),
    ]
    assert term.column("code", "why-1", "written", "final", "waits_for") == [
        ("100", "0", "1.5", "101.5", ""),
        ("80", "3", "", "", "marks for why-2"),
        ("100", "", "", "", "written marks"),
    ]


def test_a_sheet_that_nobody_has_saved_gains_the_late_students(term):
    term.run()
    term.hand_in("c")
    assert "Warnings" not in term.run()
    assert "Student c (00c)" in (term.out / "marks.csv").read_text()


def test_staffs_own_sheet_is_not_rewritten_for_a_new_group(term):
    term.marks("student,why-1,why-2", "00a,1,1", "00b,1,1")
    before = (term.out / "marks.csv").read_bytes()
    term.hand_in("c", "d")
    assert "2 waiting for written marks" in term.run()
    assert term.column("waits_for") == ["", "", "written marks", "written marks"]
    assert (term.out / "marks.csv").read_bytes() == before


def test_marks_as_a_spreadsheet_saves_them(term):
    text = 'Marks;;\r\n;;\r\nStudent;WHY 2;Why-1\r\n A@Example.edu ;"1,5";3\r\n;;\r\n'
    write_files(term.out, {"marks.csv": text.encode("utf-16")})
    term.run()
    assert term.column("written") == ["4.5", ""]


def test_every_wrong_mark_is_named_and_nothing_changes(term):
    term.run()
    term.marks(
        "student,why-1,why-3,override,days_late,vectors.norm,unused,marker,comments",
        "00a,4,1,101,0.5,21,,TA 1,Good.",
        "00z,1",
        "00b,two",
        "00b,-1",
        "someone who left,",
        ",3",
    )
    before = contents(term.out)
    printed = term.run(status=2)
    for words in [
        'no question or part "why-3"',
        'Did you mean "comment"',
        "line 2: for 00a, why-1 is 4, but must be from 0 to 3",
        "override is 101",
        "days_late is 0.5, but must be a whole number",
        "vectors.norm is 21, but must be from 0 to 20",
        'line 3: nobody in this class is "00z"',
        'line 4: why-1 is "two"',
        "line 5: for 00b, why-1 is -1",
        'line 7: nobody in this class is ""',
    ]:
        assert words in printed
    assert not any(word in printed for word in ("left", "unused", "marker"))
    assert contents(term.out) == before


def test_two_values_for_one_mark_wait_until_staff_set_one(term):
    term.marks("student,why-1,why-2", "00b,1,2", "Student b,2,2")
    assert "Markers disagree: 1\n  Student b (00b): why-1" in term.run()
    assert term.column("final", "waits_for")[1] == ("", "one value for why-1")
    term.decide("set", "00b", "why-1", 2)
    term.run()
    assert term.column("final")[1] == "84"


def test_a_name_that_two_students_share_is_not_guessed(term):
    text = "Name,SID,Email\nStudent,00a,a@example.edu\nStudent,00b,b@example.edu"
    write_files(term.folder, {"roster.csv": text})
    term.marks("student,why-1", "Student,1")
    assert 'could be "Student (00a)" or "Student (00b)"' in term.run(*ROSTER, status=2)


def test_a_roster_is_remembered(term):
    roster(term, "abc")
    term.run(*ROSTER)
    before = contents(term.out)
    assert "Handed in nothing: 1\n  Student c (00c)" in term.run()
    assert contents(term.out) == before


def test_overrides(term):
    roster(term, "abcde")
    term.hand_in("c", fails=[NORM])
    term.settings(
        'time_zone = "UTC"\nlate.percent_per_day = 50', "due = 2027-02-05 09:00:00"
    )
    term.marks(
        "student,why-1,why-2,override,vectors.norm",
        "00a,2,2,95,",
        "00b,2,2,,10",
        "00d,,,0,",
    )
    assert "Handed in nothing: 1\n  Student e (00e)" in term.run(*ROSTER)
    assert term.column("score", "code", "final") == [
        ("100", "95", "97"),
        ("80", "45", "47"),
        ("80", "40", ""),
        ("", "0", "0"),
        ("", "", ""),
    ]


def test_each_member_of_a_group_has_a_row_and_the_groups_marks(term):
    term.hand_in("b", "c", "d", fails=[DOT])
    term.marks("student,why-1,why-2,override", "00b,3,1,", "00c,,2,50")
    assert term.run().count("Student c") == 1
    assert term.column("score", "why-1", "why-2", "code")[1:] == [
        ("80", "3", "1", "80"),
        ("80", "3", "2", "50"),
        ("80", "3", "", "80"),
    ]
    assert [len(names) for names in term.graded] == [2]


@pytest.mark.parametrize(
    ("status", "names"), [("extra", ["why-1", "why-2"]), ("practice", ["why-1"])]
)
def test_a_question_counts_as_its_topics_do(tmp_path, status, names):
    edit = 'layers = "required"', f'layers = "{status}"'
    questions = load_questions(changed_course(tmp_path, {"course.toml": edit}))
    assert [question.name for question in questions] == names


@pytest.mark.parametrize(
    ("own", "score", "headline"),
    [
        ('void = ["vectors.norm"]', "100", "This test is void"),
        ('void = ["vectors.test_dot"]', "75", "FAILED  vectors.norm   0 / 25\n"),
        ("weights.vectors.norm = 6", "40", "FAILED  vectors.norm   0 / 60\n"),
        ('weights."vectors.test_norm" = 0.5', "88.89", "0 / 11.11\n"),
    ],
)
def test_voids_and_weights_need_no_regrade(term, own, score, headline):
    term.run()
    term.settings(own=own)
    assert f"Student b (00b): score from 80 to {score}\n" in term.run()
    assert term.column("score") == ["100", score] and len(term.graded) == 1
    folder = term.out / term.column("submission")[1]
    results = json.loads((folder / "results.json").read_text())
    assert results["score"] == float(score)
    assert headline in results["tests"][0]["output"]


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ('void = ["vectors.test_nrom"]', 'Did you mean "vectors.test_norm"'),
        ("weights.vector.norm = 2", 'Did you mean "vectors.norm"'),
        ("weights.vectors.norm = -1", "> 0"),
        (f"void = {TOY.parts}", "every required test is void"),
    ],
)
def test_a_wrong_void_or_weight_is_named(term, own, words):
    term.settings(own=own)
    assert words in term.run(status=2)


@given(
    st.dictionaries(st.sampled_from(TOY.parts), st.floats(0.01, 100)),
    st.sets(st.sampled_from(TOY.parts), max_size=5),
)
def test_any_weights_leave_a_right_submission_with_100(weights, void):
    own = structs.replace(TOY.own_settings, weights=weights, void=tuple(void))
    settings = structs.replace(TOY.settings, homeworks={TOY.name: own})
    homework = replace(TOY, settings=settings)
    results = make_results(grade_failing([]), homework, "")
    assert results.score == 100
    worth = {name: part.max_score for name, part in by_part(results).items()}
    points = counted_points(homework)
    assert worth == pytest.approx(
        {p: points[p] for p in points.keys() - void}, abs=0.011
    )


def test_the_real_graders_tests_are_voided_by_their_names(tmp_path):
    table = '[homeworks.hw0_toy]\nvoid = ["vectors.test_norm"]\n'
    homework = changed_course(tmp_path, {"course.toml": table})
    wrong = bodies({NORM: "return 1.0", FORWARD: "pass"})
    outcome = grade(homework, tmp_path, {"a": wrong})["a"]
    assert outcome.score == 75 and "75 / 100: 4 of 5 parts pass" in outcome.text
    assert [test["max_score"] for test in outcome.tests(NORM)] == [0, 0]
    assert f"FAILED  {FORWARD}   0 / 25\n" in outcome.text
