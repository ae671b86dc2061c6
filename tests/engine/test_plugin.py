"""gradescope-utils' decorators, and what happens when a hidden test is at fault."""

import csv

import pytest

from tests.engine.toy_course import DOT, NORM, TOY, bodies, changed_course
from tests.support import grade, solved

GRADER = "autograder/graders/hw0_toy/test_vectors.py"
DECORATED = '''

from gradescope_utils.autograder_utils.decorators import *


@part("vectors.dot")
@number("3.1")
@tags("a", "b")
@visibility("after_published")
@hide_errors("Think again.")
@weight(1)
def test_decorated(compare):
    """Decorated."""
    compare(lambda hw: hw.vectors.dot(torch.ones(2), torch.ones(2)))


@part("vectors.dot")
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
@leaderboard("size", "asc")
@partial_credit(5)
def test_partial(observe, size, set_score=None, set_leaderboard_value=None):
    """Partial."""
    got = observe(lambda hw: hw.vectors.dot(torch.ones(size), torch.ones(size)))
    set_leaderboard_value(size)
    if got == size:
        set_score(5)
    elif size > 2:
        set_score({3: 2, 4: float("nan"), 5: -1}[size])


@part("vectors.norm")
@weight(4)
def test_adaptive(compare, observe):
    """A probe may depend on an earlier answer."""
    length = round(observe(lambda hw: hw.vectors.norm(torch.ones(4))), 8)
    compare(lambda hw: hw.vectors.norm(length * torch.ones(3)))
'''


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decorated")
    submissions = {
        "right": bodies({NORM: "return x.norm().item() + 1e-6"}),
        "mean": bodies({DOT: "print('seen')\nreturn (x * y).mean()"}),
        "odd": bodies({NORM: "return 'text'"}),
    }
    return grade(
        changed_course(folder, {GRADER: DECORATED}), folder, submissions, workers=1
    )


def test_a_right_answer_passes_every_kind_of_test(outcomes):
    assert outcomes["right"].score == 100
    board = outcomes["right"].results["leaderboard"]
    assert board[0] == {"name": "size", "value": 1, "order": "asc"}


def test_decorators_reach_the_results_and_errors_are_hidden(outcomes):
    entry = outcomes["mean"].tests(DOT)[1]
    assert (entry["number"], entry["tags"]) == ("3.1", ["a", "b"])
    assert entry["visibility"] == "after_published"
    assert entry["output"].endswith("Decorated.\n  Think again.")


def test_a_partial_score_neither_leaks_nor_defaults_to_full_marks(outcomes):
    entries = outcomes["mean"].tests(DOT)[2:]
    assert [entry["max_score"] for entry in entries] == [5] * 5
    assert [entry["score"] for entry in entries] == [5, 0, 2, 0, 0]
    assert [entry["status"] for entry in entries] == ["passed"] + 4 * ["failed"]


def test_observed_data_of_the_wrong_kind_is_the_students_fault(outcomes):
    assert outcomes["odd"].failed == {NORM}
    assert "not of the kind" in outcomes["odd"].tests(NORM)[-1]["output"]


PROBE = "compare(lambda hw: hw.vectors.dot(x, y))"


@pytest.mark.parametrize(
    ("new", "words"),
    [
        (f"{PROBE}\n    1 / 0", "raised ZeroDivisionError"),
        (f"{PROBE}\n    assert False", "The reference fails"),
        (f"{PROBE}\n    pytest.skip()", "did not run a probe to its end"),
        ("pass", "did not run a probe"),
        ("compare(lambda hw: 1)", "never call it"),
        (
            "compare(lambda hw: hw.vectors.dot(x, y) * rng.random())",
            "must not carry rng",
        ),
        ("compare(lambda hw: (hw.vectors.dot(x, y), print))", "more than plain data"),
        (f"{PROBE}\nBLOCKED['vectors.dot'] = ['torch.dott']", "names torch.dott"),
        (f"{PROBE}\nimport nowhere", "cannot be imported"),
        (f"{PROBE}\n    import os; os._exit(0)", "grading process stopped"),
    ],
)
def test_a_faulty_grader_gives_no_score(tmp_path, new, words):
    homework = changed_course(tmp_path, {GRADER: (PROBE, new)})
    outcome = grade(homework, tmp_path, {"student": solved(TOY)})["student"]
    assert "score" not in outcome.results
    assert words in outcome.text
    assert words in (tmp_path / "out/report.html").read_text()
    with (tmp_path / "out/grades.csv").open() as gradebook:
        assert next(csv.DictReader(gradebook))["score"] == ""


def test_a_hidden_test_that_loops_meets_the_deadline(tmp_path):
    edits = {GRADER: (PROBE, "while True: pass"), "course.toml": ("= 4", "= 0.5")}
    homework = changed_course(tmp_path, edits)
    outcome = grade(homework, tmp_path, {"student": solved(TOY)})["student"]
    assert outcome.score is None and "deadline" in outcome.text


FATAL = '''

@part("vectors.dot")
@weight(1)
def test_fatal(observe):
    """The judge dies."""
    if observe(lambda hw: hw.vectors.dot(torch.ones(1), torch.ones(1))) is None:
        __import__("os")._exit(0)
'''


def test_a_judge_that_dies_costs_one_submission_its_grade(tmp_path):
    edited = changed_course(tmp_path, {GRADER: FATAL})
    submissions = {"a": solved(TOY), "b": bodies({DOT: "pass"}), "c": solved(TOY)}
    outcomes = grade(edited, tmp_path, submissions, workers=1)
    assert [outcome.score for outcome in outcomes.values()] == [100, None, 100]
