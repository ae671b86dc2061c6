"""No piece of a rubric is released, in whatever layout."""

import json
import re
import textwrap

import pytest

from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.errors import CourseError
from autograder.publish.leaks import refuse_leaks
from autograder.publish.release import write_release
from tests.engine.toy_course import changed_course

TABLE = """\
| model | all | seen | new |
|---|---|---|---|
| counts | 55.5 | 14.3 | 378 |
| LSTM | 45.6 | 16.5 | 191 |
"""
PROSE = """\
A length is the root of a sum of squares, and a square of a real number is never below
zero, whatever its sign. Accept a drawing as well.
"""
RUBRIC = f"""\
# Rubric for the written questions

<!-- topic: vectors -->
### why-1 (3 points)

{PROSE}
{TABLE}
| size | time |
|---|---|
| tiny | 0.25 |

- 2: the direction is kept.
- 1: squares alone.

长度是平方和的平方根，所以不会是负数。
<!-- end topic -->
"""
HANDOUT = "hw0_toy/README.md"


def release(folder, name, text):
    edits = {"solutions/hw0_toy/rubric.md": RUBRIC, name: f"\n{text}\n"}
    write_release(changed_course(folder, edits), folder / "out")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (HANDOUT, TABLE),
        (HANDOUT, "| **lstm**   |  45.6 |  16.5 |  191 |"),
        (HANDOUT, '<tr><td>LSTM</td><td align="right">45.6</td><td>16.5<td>191</tr>'),
        (HANDOUT, r"\textbf{ours} & 45.6 & \emph{16.5} & 191 \\"),
        (HANDOUT, "| all | 55.5 | 45.6 |\n| seen | 14.3 | 16.5 |"),
        (HANDOUT, "tiny: 0.25"),
        (HANDOUT, "* 1: Squares alone"),
        (HANDOUT, "1. The *direction* is kept (2 points)"),
        (HANDOUT, "Accept a drawing as well!"),
        (HANDOUT, "Recall that a square of a real number is never below zero."),
        (HANDOUT, textwrap.indent(textwrap.fill(PROSE, 20), "> ")),
        (HANDOUT, "长度是平方和的\n平方根，所以不会是负数"),
        ("hw0_toy/answers.md", "- 2: the direction is kept."),
        ("hw0_toy/expected.csv", "counts,55.5,14.3,378"),
        ("hw0_toy/more.py", textwrap.indent(textwrap.fill(PROSE, 30), "# ")),
        ("hw0_toy/more.ipynb", json.dumps({"source": "the\ndirection\nis\nkept"})),
    ],
)
def test_a_piece_of_a_rubric_is_refused(tmp_path, name, text):
    with pytest.raises(CourseError, match=f"{name} holds text of the rubric of hw0"):
        release(tmp_path, name, text)
    assert not (tmp_path / "out").exists()


def test_what_a_rubric_shares_with_any_handout_is_no_secret(tmp_path):
    shared = [
        "There is a rubric for the written questions.",
        "| model | all | seen | new |\n|---|---|---|---|\n| counts | | | |",
        "Take the root of a sum of squares. Try 378 of them, or 45.6.",
    ]
    release(tmp_path, HANDOUT, "\n\n".join(shared))


@pytest.mark.parametrize("name", Layout().homeworks())
def test_the_course_is_released_but_none_of_its_marking(name, tmp_path):
    homework = load_homework(name)
    write_release(homework, tmp_path)
    rubric = (homework.layout.solutions / name / "rubric.md").read_text("utf-8")
    items = re.findall(r"^- \d.*(?:\n  .*)*|^\|.*\d.*", rubric, re.M)
    for start in range(0, len(items), 20):  # So many are named at a time.
        files = {f"{n}.md": each.encode() for n, each in enumerate(items[start:][:20])}
        with pytest.raises(CourseError) as refusal:
            refuse_leaks(files, homework)
        assert str(refusal.value).count("holds text of the rubric") == len(files)
