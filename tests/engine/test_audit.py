"""The audit finds each kind of weakness, once it is planted in the toy course."""

import ast

import pytest

from autograder.audit.findings import Check
from autograder.audit.mutants import mutants_of, read_rulings
from autograder.audit.run import FULL, audit
from autograder.audit.table import describe
from autograder.course.solution_blocks import solution_of
from autograder.errors import AutograderError, CourseError
from tests.engine.toy_course import DOT, NORM, NORMALIZE, TOY, VECTORS, changed_course

GRADER = "autograder/graders/hw0_toy/test_vectors.py"
RULINGS = "autograder/equivalents/hw0_toy/vectors.toml"
WEAK_TESTS = '''

@part("vectors.normalize")
@weight(1)
def test_idle(observe, rng):
    """It looks at nothing."""
    x = vector(rng)
    observe(lambda hw: hw.vectors.normalize(x))


@part("vectors.dot")
@weight(1)
def test_by_luck(compare, rng):
    """With one element, a mean is a sum."""
    x = vector(rng, int(rng.integers(1, 3)))
    compare(lambda hw: hw.vectors.dot(x, x))
'''
MORE_MISTAKES = """
MISTAKES += [
    Mistake("vectors.norm", "harmless", {"math.sqrt": "1 * math.sqrt"}, "none."),
    Mistake("vectors.normalize", "times", {"torch.div": "torch.mul"}, "a product."),
    Mistake("vectors.normalize", "twin", {"norm(x)": "1 / norm(x)"}, "a product too."),
]
"""


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    edits = {
        GRADER: WEAK_TESTS,
        "autograder/mistakes/hw0_toy/vectors.py": MORE_MISTAKES,
        "solutions/hw0_toy/vectors.py": ("products.sum()", "products.sum() + 0"),
        "autograder/right_answers/hw0_toy/sloppy/vectors.py": VECTORS.replace(
            "products.sum()", "products.sum().round()"
        ),
        RULINGS: """["vectors.dot"]
            'return products.sum() <<+ => ->> 0' = "Zero has no sign."
            'return products.sum() + <<0 => 1>>' = "A false claim."
            'gone' = "The reference has changed since."
        """,
    }
    course = changed_course(tmp_path_factory.mktemp("audit"), edits)
    return audit(course, ["vectors"], FULL)


@pytest.mark.parametrize(
    ("check", "miss"),
    [
        (Check.UNDONE, f"{NORMALIZE}: empty, it passes"),
        (Check.TRIVIAL, f"{NORMALIZE}: return x passes test_idle"),
        (Check.TRIVIAL, f"{NORMALIZE}: return torch.zeros_like(x) passes test_idle"),
        (Check.TRIVIAL, f"{NORMALIZE}: every part returning argument 1 passes"),
        (Check.RIGHT, f"{DOT}: the answer sloppy fails"),
        (Check.CAUGHT, f"{NORM}: harmless fails []"),
        (Check.NAMED, f"{NORMALIZE}: twin gets no hint"),
        (Check.PUBLIC, f"{DOT}: mean passes them"),
        (Check.MUTANTS, f"{DOT}: products = torch.mul(<<x, y => y, x>>)"),
        (Check.STEADY, f"{DOT}: mean fails test_by_luck on"),
        (Check.TESTS, f"{NORMALIZE}: test_idle rejects nothing"),
    ],
)
def test_a_weakness_is_listed(findings, check, miss):
    assert any(each.startswith(miss) for each in findings.misses[check])
    assert not findings.holds(check) and miss in describe(findings)


def test_what_is_sound_is_counted(findings):
    assert findings.scores == {"reference": 100, "skeleton": 0}
    assert str(findings.tallies[Check.UNDONE, NORM]) == "2/2"
    assert str(findings.tallies[Check.NAMED, NORM]) == "1/2"
    assert not findings.passed


def test_a_ruling_is_shown_if_true_and_is_a_fault_if_not(findings):
    assert [reason for *_, reason in findings.equivalents] == ["Zero has no sign."]
    assert sorted(fault.rpartition(", but ")[2] for fault in findings.faults) == [
        "it fails.",
        "there is no such mutant.",
    ]


@pytest.mark.parametrize("part", TOY.parts)
def test_mutants_parse_and_differ(part):
    right = ast.unparse(ast.parse(solution_of(TOY.topic_of(part).reference, part)))
    mutants = mutants_of(TOY, part)
    bodies = {ast.unparse(ast.parse(mutant.body)) for mutant in mutants} - {right}
    assert len(bodies) == len({mutant.name for mutant in mutants}) == len(mutants) > 0


@pytest.mark.parametrize("text", ["[vectors.dot]\na = 'b'", "['vectors.dot']\na = ''"])
def test_a_ruling_needs_its_part_and_its_reason(tmp_path, text):
    with pytest.raises(CourseError, match="reason"):
        read_rulings(changed_course(tmp_path, {RULINGS: text}))


def test_an_unknown_topic_is_named():
    with pytest.raises(AutograderError, match='Did you mean "vectors"'):
        audit(TOY, ["vector"])
