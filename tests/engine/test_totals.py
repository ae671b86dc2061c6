"""`autograder term`: weights, dropping the lowest, letters, and what a total lacks."""

import pytest

from autograder.grading.grades import Grade
from tests.engine.term import grade_failing, read_csv
from tests.engine.whole_term import WholeTerm, gradescope, work

QUIZZES = "\n".join(f"[assignments.quiz{n}]\npoints = 10" for n in (1, 2, 3))
RULES = """term.weights = { hw0 = 70, quiz1 = 10, quiz2 = 10, quiz3 = 10 }
term.drop_lowest = { "quiz*" = 1 }
term.letters = { A = 90, B = 80, F = 0 }"""


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(RULES, more=QUIZZES)
    term.grade("hw0", gradescope(("a", 5, work())), roster=True)
    term.command("set", "hw0", "001", "total_override", 84)
    for number, points in enumerate([10, 2, 8], start=1):
        term.grade(f"quiz{number}")
        term.command("set", f"quiz{number}", "001", "score", points)
    return term


def total(term):
    term.command("term")
    return term.totals("total", "letter", "waits_for")[0]


def test_the_lowest_is_dropped_and_its_group_keeps_its_weight(term):
    assert total(term) == ("83", "B", "")  # 70% of 84 / 105, and 30% of 90%.
    assert list(read_csv(term.home / "term.csv")[0]) == [
        *("student", "id", "hw0_toy", "quiz1", "quiz2", "quiz3"),
        *("free_days_used", "total", "letter", "waits_for"),
    ]
    scale, row = read_csv(term.home / "upload/canvas.csv")
    assert scale["Course grade"] == "100"
    assert (row["ID"], row["Course grade"]) == ("7", "83")


@pytest.mark.parametrize(
    ("name", "found"), [("quiz3", ("86", "B")), ("hw0", ("90", "A"))]
)
def test_an_excused_assignment_does_not_count(term, name, found):
    term.command("excuse", name, "001")
    assert total(term)[:2] == found


def test_a_total_says_what_it_lacks_and_drops_nothing_that_waits(term):
    term.command("set", "quiz2", "001", "score", "")
    assert total(term) == ("", "", "quiz2: marks, or a zero")
    assert not (term.home / "upload").exists()


def test_a_held_score_is_never_dropped(term):
    term.configure('term.weights = { hw0 = 1, hw1 = 1 }\nterm.drop_lowest."hw*" = 1')
    assert total(term)[2] == "hw1_two: it has not been graded"
    term.judge = lambda path: Grade(grade_failing([]).parts, not_graded="In doubt.")
    term.grade("hw1", gradescope(("a", 5, work(first="", second=""))), status=1)
    assert total(term) == ("", "", "hw1_two: a grade")
    term.command("accept", "hw1", "001")
    assert term.totals("total")[0] == "95.24"


def test_each_run_lists_who_differs_from_an_upload(term):
    total(term)
    for name in ("term", "quiz1"):
        term.command("uploaded", name)
    term.command("set", "quiz1", "001", "score", 5)
    for _ in range(2):
        listed = term.command("term").partition("Not as uploaded: 2")[2]
        assert "quiz1, Student A (001): written from 10 to 5" in listed
        assert (
            "the term, Student A (001): total from 83 to 75.5, letter from B to F"
            in listed
        )
    assert "Not as uploaded" not in term.command("set", "quiz1", "001", "score", 10)


def test_a_changed_grader_is_named_and_not_run(term):
    term.edit("solutions/hw0_toy/vectors.py")
    assert "The grader of hw0_toy has changed" in term.command("term")
    assert len(term.graded) == 1


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("term.weights.hw7 = 1", '"hw7"'),
        ("term.weights = { hw0 = 1, hw0_toy = 1 }", "twice"),
        ('term.weights.hw0 = 1\nterm.drop_lowest."hw*" = 1', "must fit more than 1"),
        ("term.letters = { A = 90, B = 80 }", "needs 0"),
        ("term.letters = { A = 0.9, F = 0 }", "percentages"),
    ],
)
def test_rules_that_are_unclear_are_refused(term, rules, words):
    term.configure(rules)
    assert words in term.command("term", status=2)
