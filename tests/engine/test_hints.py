"""Hints from the hidden tests and from the public ones."""

from dataclasses import replace

import pytest

from autograder.course.homework import load_homework
from autograder.course.solution_blocks import with_body
from autograder.publish.hint_tables import _digest
from autograder.publish.release import write_release
from tests.engine.toy_course import NORM, NORMALIZE, VECTORS, bodies, changed_course
from tests.support import grade, python

MORE_TESTS = '''

@part("vectors.normalize")
@weight(1)
def test_two_sizes(compare, rng):
    """It works for two elements, and for three."""
    for size in (2, 3):
        x = vector(rng, size)
        compare(lambda hw: hw.vectors.normalize(x))


@part("vectors.norm")
@weight(1)
def test_any_number(observe):
    """Any positive number will do here."""
    assert observe(lambda hw: hw.vectors.norm(torch.rand(4))) > 0, "It is negative."
'''
MORE_EXAMPLES = """

@pytest.mark.part("vectors.normalize")
def test_unit_length():
    from ..vectors import normalize

    x = torch.tensor([1.0, 2.0, 2.0, 4.0])
    torch.testing.assert_close(normalize(x), x / 5)


@pytest.mark.part("layers.Scale.forward")
def test_two_steps_away():
    from ..layers import Scale

    assert Scale(2.0)(torch.tensor([4.0])).item() == 2
"""
MORE_MISTAKES = """
MISTAKES += [Mistake("vectors.normalize", "m", {"norm(x)": "norm(x) ** 2"}, "squared.")]
"""
SQUARE = "return float(sum(each**2 for each in x.tolist()))"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    edits = {
        "autograder/graders/hw0_toy/test_vectors.py": MORE_TESTS,
        "autograder/mistakes/hw0_toy/vectors.py": MORE_MISTAKES,
        "hw0_toy/tests/test_vectors.py": MORE_EXAMPLES,
    }
    return changed_course(tmp_path_factory.mktemp("hints"), edits)


def test_the_hidden_tests_go_by_all_of_the_behaviour(course, tmp_path):
    submissions = {
        "respelt": bodies({NORM: SQUARE}),
        # These differ from a mistake only in an observed value, or in a later answer.
        "observed": bodies({NORM: f"x = x + (len(x) == 4)\n{SQUARE}"}),
        "later": bodies({NORMALIZE: "return x / norm(x) ** 2 + (len(x) == 3)"}),
        "raises": bodies({NORM: "return 1 / 0"}),
    }
    outcomes = grade(course, tmp_path, submissions)
    assert all(len(outcome.failed) == 1 for outcome in outcomes.values())
    assert {name: each.mistakes for name, each in outcomes.items()} == {
        "respelt": {"no_root"},
        "observed": {"no_root"},
        "later": set(),
        "raises": set(),
    }


@pytest.fixture(scope="module")
def public_tests(course, tmp_path_factory):
    release = tmp_path_factory.mktemp("release")
    write_release(course, release, solved=True)

    def run(part, body, *options):
        source = with_body(VECTORS, part, body)
        (release / course.name / "vectors.py").write_text(source)
        return python("-B", "-m", "pytest", course.name, *options, cwd=release).stdout

    return run


def test_the_public_tests_name_a_mistake_but_not_its_effects(public_tests):
    printed = public_tests(NORM, f"print('once', 'only')\n{SQUARE}")
    assert f"Hint for {NORM} " in printed and "This is the square." in printed
    # With that norm, normalize gives just what its own catalogued mistake gives.
    assert "Squared." not in printed
    # Scale.forward calls normalize, which fails too, but only the cause is named.
    assert printed.count(f"Fix {NORM} first.") == 2
    assert "Each value is 0.2 times what it should be." in printed
    assert printed.count("once only") == 3 and "3 failed" in printed


def test_a_loop_in_a_test_that_was_left_out_does_not_hang_the_run(public_tests):
    body = "while len(x) == 2: pass\nreturn float((x * x).sum())"
    printed = public_tests(NORM, body, "-k", "unit_length")
    assert "1 failed" in printed and f"Fix {NORM} first." in printed


@pytest.mark.parametrize(("edited", "stale"), [("positions", True), ("bpe", False)])
def test_a_table_goes_stale_with_whatever_its_topic_imports(edited, stale):
    """kv_cache imports transformer, which imports positions."""
    before = load_homework("hw2")
    topics, table = before.all_topics, before.all_topics["kv_cache"]
    changed = replace(topics[edited], reference=topics[edited].reference + "# New.")
    after = replace(before, all_topics=topics | {edited: changed})
    assert (_digest(before, table, []) != _digest(after, table, [])) == stale
