"""Splicing, skeletons, and recovery from syntax errors."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.course.solution_blocks import (
    find_parts,
    solution_of,
    undo,
    with_body,
    without_markers,
)
from autograder.errors import CourseError
from autograder.syntax.recovery import recover
from coursekit.parts import functions
from coursekit.splice import splice, splice_all, text_of
from tests.engine.toy_course import TOY, VECTORS

HOMEWORKS = [TOY, *map(load_homework, Layout().homeworks())]
PARTS = st.sampled_from(
    [
        (part, topic)
        for homework in HOMEWORKS
        for topic in homework.all_topics.values()
        for part in topic.parts
    ]
)
SLIPS = [
    "(",
    ")",
    "[",
    "'",
    '"""',
    ":",
    "=",
    "\\",
    "\n",
    "\n ",
    "\t",
    "def ",
    "$",
    "\n<<<<<<< HEAD\n",
    "else:",
]


def definitions(source):
    return {name: ast.dump(node) for name, node in functions(ast.parse(source)).items()}


@given(PARTS)
def test_splicing_the_reference_back_restores_it(case):
    part, topic = case
    restored = splice(undo(topic.reference, part), part, text_of(topic.reference, part))
    assert restored == topic.reference


@given(PARTS, st.randoms())
def test_parts_spliced_at_once_may_come_in_any_order(case, rng):
    _, topic = case
    parts = rng.sample(topic.parts, len(topic.parts))
    solved = {part: text_of(topic.reference, part) for part in parts}
    assert splice_all(topic.skeleton, solved) == topic.reference


@given(PARTS)
def test_a_skeleton_has_a_stub_and_no_solution(case):
    part, topic = case
    stub = text_of(topic.skeleton, part)
    assert f'"{part}"' in stub and "# TODO" in stub and "SOLUTION" not in topic.skeleton
    assert solution_of(topic.reference, part).strip() not in stub


def test_splice_takes_decorators_and_leaves_the_rest_alone():
    before, after = "x = '\f\u2028'\r\nclass A:\n", "\n    # next\n    def g(s): ...\n"
    method = "    @cache\n    def f(s):\n        return 1\n        # mine\n"
    assert splice(before + method + after, "t.A.f", "NEW\n") == f"{before}NEW\n{after}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# BEGIN SOLUTION: one line", "# BEGIN SOLUTION"),
        ("# BEGIN SOLUTION", "#begin solution"),
        ("    # END SOLUTION\n", ""),
        ("import torch", "# BEGIN SOLUTION: x\nimport torch\n# END SOLUTION"),
    ],
)
def test_a_marker_that_is_not_understood_is_an_error(old, new):
    with pytest.raises(CourseError, match="marker"):
        find_parts("vectors", VECTORS.replace(old, new, 1))


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@settings(max_examples=400)
@given(PARTS, st.sampled_from(SLIPS), st.integers(0, 10**4))
def test_a_slip_in_one_part_leaves_every_other_whole(case, slip, position):
    part, topic = case
    body = solution_of(topic.reference, part)
    position %= len(body)
    slipped = with_body(topic.reference, part, body[:position] + slip + body[position:])
    fixed, _ = recover(without_markers(slipped), topic.skeleton)
    others = definitions(topic.reference)
    del others[part.partition(".")[2]]
    assert definitions(fixed).items() >= others.items()


@given(
    st.lists(
        st.sampled_from([*SLIPS, *VECTORS.splitlines(keepends=True), "class A:\n"])
    )
)
def test_whatever_is_recovered_compiles_and_keeps_its_line_numbers(pieces):
    source = "".join(pieces)
    fixed, _ = recover(source, f"{VECTORS}class A:\n    def dot(): ...")
    ast.parse(fixed)
    assert fixed.count("\n") == source.count("\n") + 1


def test_an_open_bracket_in_an_inner_functions_header_costs_no_later_function():
    source = "def outer():\n    'Doc.'\n    def inner() -> A[b[c]:\n        pass\n"
    fixed, _ = recover(f"{source}\n\ndef later():\n    return 1\n", skeleton="")
    assert "later" in definitions(fixed)
