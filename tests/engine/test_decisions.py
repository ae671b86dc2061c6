"""The commands by which staff decide something about one student."""

import json

import pytest

from autograder.course.points import part_points
from autograder.grading.grades import Grade
from tests.engine.term import grade_failing, named_in, read_csv
from tests.engine.toy_course import DOT, NORM
from tests.engine.whole_term import BLANK, WholeTerm, gradescope, work
from tests.support import write_files

RUBRIC = (
    "### why-1 (3 points)\n\n- {}: it is the root of a sum.\n- 1: names\n  squares."
)


@pytest.fixture
def term(tmp_path, monkeypatch):
    def judge(path):
        named = named_in(path)
        return Grade(
            grade_failing(named).parts, not_graded="Unread." * ("held" in named) or None
        )

    term = WholeTerm(tmp_path, monkeypatch)
    term.judge = judge
    return term


def rubric(term, text):
    write_files(term.course, {"solutions/hw0_toy/rubric.md": text})


def test_a_mark_is_items_an_adjustment_and_a_comment(term):
    rubric(term, RUBRIC.format(2))
    term.grade("hw0", gradescope(("a", 5, work())))
    term.command(
        "mark",
        "hw0",
        "Student A",
        "why-1",
        1,
        2,
        "--adjust",
        -0.5,
        "--comment",
        "Wordy.",
    )
    letter = term.feedback("hw0", "Student A")
    assert "why-1: 2.5 / 3\n    +2 it is the root of a sum.\n" in letter
    assert "    +1 names squares.\n    Wordy." in letter
    for text, mark in [
        (RUBRIC.format(1).replace("the root", "a root"), "1.5"),
        ("", ""),
    ]:
        rubric(term, text)
        term.grade("hw0")
        assert term.cells("hw0", "why-1") == [mark]


def test_held_work_is_accepted_as_it_is_until_it_changes(term):
    printed = term.grade("hw0", gradescope(("ab", 6, work(f"held {DOT}"))), status=1)
    assert "The score so far is 80." in printed
    term.follow(printed, "accept")
    assert term.cells("hw0", "score", "code") == [("80", "72")] * 2
    assert (
        json.loads(next(term.home.glob("*/*/results.json")).read_text())["score"] == 80
    )
    term.grade("hw0", gradescope(("ab", 7, work("held"))), status=1)


def test_staffs_fix_keeps_the_time_and_outlasts_the_download(term):
    download = gradescope(("a", 6, work("held")))
    printed = term.grade("hw0", download, status=1)
    term.follow(printed, "fix", FOLDER=write_files(term.folder / "fixed", work(DOT)))
    term.grade("hw0", download)
    assert term.cells("hw0", "days_late", "code") == [("1", "72")]
    term.grade("hw0", gradescope(("a", 7, work())))
    assert term.cells("hw0", "code") == ["80"]


def test_a_choice_of_earlier_work_waits_again_when_more_comes(term):
    for day, code in [(5, DOT), (9, "")]:
        term.grade("hw0", gradescope(("ab", day, work(code))))
    term.command("choose", "hw0", "Student A", 1)
    assert term.cells("hw0", "code") == ["80", "80"]
    term.grade("hw0", gradescope(("ab", 3, work(f"{DOT} {NORM}"))))
    term.grade("hw0", gradescope(("ab", 10, work("more"))), status=1)


def test_a_matched_account_is_known_for_the_rest_of_the_term(term):
    def download(number):
        return {f"55-{number} - Nick - Feb 5, 2027 100 PM/a.py": ""}

    printed = term.grade("hw0", download(1), roster=True)
    assert "matches nobody" in term.command("zero", "hw0", status=2)
    term.command("set", "hw0", "Nick", "why-1", 3)
    term.follow(printed, "match", STUDENT="003")
    term.grade("hw1", download(2))
    assert term.cells("hw0", "why-1") == ["", "", "3"]
    assert term.cells("hw1", "score") == ["", "", "100"]


def test_adjustments_add_up_and_reach_the_upload(term):
    term.grade("hw0", gradescope(("a", 6, work(first="", second=""))), roster=True)
    for points, reason in [(2, "Found a typo."), (-5, "Style."), (-5, "Style.")]:
        term.command("adjust", "hw0", "001", "--points", points, "--reason", reason)
    rows = read_csv(term.of("hw0") / "upload/canvas.csv")
    assert [row["hw0_toy"] for row in rows] == ["105", "87"]  # The first is the scale.
    assert "-5 from staff, which is in the scores above: Style." in term.feedback(
        "hw0", "Student A"
    )


def test_a_zero_for_nothing_does_not_zero_work_that_comes(term):
    term.grade("hw0", gradescope(("a", 5, work())), roster=True)
    term.command("zero", "hw0")
    term.grade("hw0", gradescope(("b", 5, work(first="", second=""))))
    assert term.cells("hw0", "final") == ["", "100", "0"]
    term.command("zero", "hw0", "--undo")
    assert term.cells("hw0", "final") == ["", "100", ""]


@pytest.mark.parametrize(
    ("files", "written", "after"),
    [
        ({"answers.md": BLANK, "README.md": "", "results/a.png": ""}, "0", "0"),
        ({}, "", "0"),
        ({"answers.md": BLANK, "written.md": "See here."}, "", "0"),
        ({"answers.md": BLANK, "scan.pdf": ""}, "", ""),
    ],
)
def test_only_an_answer_that_is_surely_blank_needs_no_zero(term, files, written, after):
    term.grade("hw0", gradescope(("a", 5, {"vectors.py": ""} | files)))
    assert term.cells("hw0", "written") == [written]
    term.command("zero", "hw0", "--unanswered")
    assert term.cells("hw0", "written") == [after]


def test_a_void_question_counts_for_nobody(term):
    term.grade("hw0", gradescope(("a", 5, work())))
    term.command("set", "hw0", "Student A", "why-1", 3)
    term.command("set", "hw0", "Student A", "why-2", 1)
    term.configure("term.weights.hw0 = 1", hw0='void = ["why-2"]')
    term.command("term")
    assert term.totals("hw0_toy", "total") == [("103", "100")]


def test_a_homework_has_its_own_total(term):
    before = term.homework
    term.configure(hw0="points = 50")
    assert part_points(term.homework) == {
        k: v / 2 for k, v in part_points(before).items()
    }


def test_a_grade_can_be_traced(term):
    term.grade("hw0", gradescope(("a", 6, work(DOT))), "--by", "the instructor")
    term.command(
        "set", "hw0", "Student A", DOT, 10, "--reason", "Half right.", "--by", "TA 2"
    )
    term.command("extend", "hw0", "Student A", 1, "--by", "TA 1")
    printed = term.command("history", "Student A", "hw0")
    for words in [
        "code 90",
        "from import 1",
        "graded: 80",
        f"TA 2  {DOT}: 10 (Half right.)",
        "TA 1  extension: 1 day",
    ]:
        assert words in printed
    assert "the instructor  download" in term.command("history")


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (("set", "001", "why-1", 4), "must be from 0 to 3"),
        (("set", "001", "why-9", 1), 'no question or part "why-9"'),
        (("set", "001", "override", "nan"), "plain number"),
        (("extend", "001", "soon"), "whole days, or a time"),
        (("extend", "001", "2027-01-01 12:00"), "which is later"),
        (("adjust", "001", "--points", "inf", "--reason", "x"), "from -105 to 105"),
        (("choose", "001", 2), "has no attempt 2"),
        (("accept", "001"), "not held"),
        (("fix", "002", "."), "handed in nothing"),
        (("mark", "001", "why-1", 1), "it has none"),
    ],
)
def test_a_wrong_request_is_named_and_changes_nothing(term, words, error):
    term.grade("hw0", gradescope(("a", 5, work())), roster=True)
    before = term.command("history", "001")
    assert error in term.command(words[0], "hw0", *words[1:], status=2)
    assert term.command("history", "001") == before
