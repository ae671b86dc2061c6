"""One `BLOCKED` table holds for the hidden tests and for the public ones."""

import json

import pytest

from autograder.errors import CourseError
from autograder.publish.release import write_release
from tests.engine.toy_course import DOT, NORM, NORMALIZE, bodies, changed_course
from tests.support import grade, python, write_files

GRADER = "autograder/graders/hw0_toy/test_vectors.py"
MORE_BANS = """
ROOTS = ["math.hypot"]
ROOTS.append("torch.linalg.vector_norm")
BLOCKED["vectors.normalize"] = [*ROOTS, "torch.sqrt"]
BLOCKED |= {"vectors.norm": ROOTS[:1]}
"""
MORE_EXAMPLES = """

@pytest.mark.part("vectors.dot")
def test_against_the_built_in():
    x = torch.tensor([1.0, 2.0])
    assert vectors.dot(x, x) == torch.dot(x, x)


@pytest.mark.part("vectors.normalize")
def test_unit_length():
    assert vectors.normalize(torch.tensor([2.0])) == 1


from .. import vectors
"""
RULED_OUT = "is not allowed in this part, as its docstring says: write it yourself."

# The files, the part that they lose, and the built-in that the message names.
CASES = {
    "operator": (bodies({DOT: "return torch.ops.aten.dot(x, y)"}), DOT, "torch.dot"),
    "method": (bodies({DOT: "return x.dot(y)"}), DOT, "torch.dot"),
    "alias": (bodies({}, bottom="dot = torch.dot"), DOT, "torch.dot"),
    "imported-early": (
        bodies({DOT: "return inner(x, y)"}, top="from torch import dot as inner")
        | {"__init__.py": "from . import vectors"},
        DOT,
        "torch.dot",
    ),
    "in-place": (
        bodies({NORMALIZE: "return x / (x * x).sum().sqrt_()"}),
        NORMALIZE,
        "torch.sqrt",
    ),
    "in-a-part-that-others-call": (
        bodies({NORM: "return math.hypot(*x.tolist())"}),
        NORM,
        "math.hypot",
    ),
    "through-a-part-that-it-does-not-build-on": (
        bodies(
            {
                NORMALIZE: "return x / dot(x, x, True)",
                DOT: "return (x @ y).sqrt() if root else x @ y",
            }
        ),
        NORMALIZE,
        "torch.sqrt",
    ),
    "through-a-part-that-may": (
        bodies({NORM: "return torch.linalg.vector_norm(x).item()"}),
        None,
        None,
    ),
    "another-operation": (bodies({DOT: "return x @ y"}), None, None),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    edits = {GRADER: MORE_BANS, "hw0_toy/tests/test_vectors.py": MORE_EXAMPLES}
    return changed_course(tmp_path_factory.mktemp("bans"), edits)


def files_of(name):
    files = CASES[name][0]
    with_option = files["vectors.py"].replace("    y,\n", "    y,\n    root=False,\n")
    return files | {"vectors.py": with_option}


@pytest.fixture(scope="module")
def outcomes(course, tmp_path_factory):
    submissions = {name: files_of(name) for name in CASES}
    return grade(course, tmp_path_factory.mktemp("class"), submissions)


@pytest.mark.parametrize("name", CASES)
def test_the_hidden_and_the_public_tests_agree(course, outcomes, name, tmp_path):
    _, lost, function = CASES[name]
    write_release(course, tmp_path, solved=True)
    write_files(tmp_path / course.name, files_of(name))
    public = python("-m", "pytest", course.name, cwd=tmp_path)
    assert outcomes[name].failed == {lost} - {None}, outcomes[name].text
    assert public.returncode == bool(lost), public.stdout
    for text in (public.stdout, outcomes[name].text):
        assert (f"{function} {RULED_OUT}" in text) == bool(lost), text
    assert "bans.py" not in public.stdout
    if lost == NORM:
        assert f"Fix {NORM} first." in public.stdout


def test_a_release_lists_the_bans(course, tmp_path):
    write_release(course, tmp_path)
    bans = json.loads((tmp_path / course.name / "tests/bans.json").read_text())
    assert bans[NORMALIZE] == {
        "math.hypot": [],
        "torch.linalg.vector_norm": [NORM],
        "torch.sqrt": [NORM],
    }


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("BLOCKED['vectors.dott'] = []", "vectors.dott, which is not a part"),
        ("BLOCKED = NOWHERE", "BLOCKED in test_vectors.py cannot be read"),
    ],
)
def test_a_faulty_table_stops_a_release(tmp_path, line, words):
    with pytest.raises(CourseError, match=words):
        write_release(changed_course(tmp_path, {GRADER: line}), tmp_path / "out")
