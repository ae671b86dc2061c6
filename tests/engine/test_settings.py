"""course.toml, and the points that follow from it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.homework import load_homework
from autograder.course.points import part_points, share_out
from autograder.course.questions import Question, load_questions
from autograder.course.settings import Status
from autograder.errors import CourseError
from tests.engine.toy_course import DOT, FORWARD, NORM, TOY, changed_course
from tests.support import grade, solved

GRADER = "autograder/graders/hw0_toy/test_vectors.py"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("seed =", "sead =", 'unknown key "sead".*Did you mean "seed"'),
        ("seed =", "# seed =", "`seed`"),
        (
            "cpu_seconds = 4",
            "cpu_second = 2",
            r'\[limits\]. Did you mean "cpu_seconds"',
        ),
        ("cpu_seconds = 4", 'cpu_seconds = "2"', "got `str` for `cpu_seconds`"),
        ("cpu_seconds = 4", "cpu_seconds = nan", "cpu_seconds"),
        ("cpu_seconds = 4", "cpu_seconds = 0", ">= 0.5"),
        ("hw0_toy", "hw0_tyo", 'Did you mean "hw0_toy"'),
        (".topics]", "]", 'unknown key "vectors".*topics'),
        ("layers =", "layer =", 'Did you mean "layers"'),
        (
            'layers = "required"',
            'layers = "requierd"',
            'layers.*Did you mean "required"',
        ),
        ('layers = "required"', "layers = true", "required, extra, practice, off"),
        ('layers = "required"', "layers = required", "not valid TOML.*line 10"),
        ('vectors = "required"', 'vectors = "extra"', "layers.*needs vectors"),
        ('vectors = "required"', 'vectors = "off"', "layers.*needs vectors"),
        ('"required"', '"practice"', 'no "required" topic'),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, old, new, words):
    with pytest.raises(CourseError, match=f"course.toml.*{words}"):
        part_points(changed_course(tmp_path, {"course.toml": (old, new)}))


def test_settings_as_notepad_saves_them(tmp_path):
    text = TOY.settings_file.read_text().replace('"required"', '"Required"')
    file = tmp_path / "course.toml"
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_homework("HW0", file, TOY.layout).settings == TOY.settings
    file.write_text(text, encoding="utf-16")
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        load_homework("hw0", file, TOY.layout)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("@weight(2)", "", "needs @part"),
        ("@weight(2)", "@weight(-2)", "not negative"),
        ('@part("vectors.dot")', '@part("vectors.dott")', 'Did you mean "vectors.dot"'),
        ('@part("vectors.dot")', '@part("vectors.norm")', "no test with a weight"),
    ],
)
def test_a_wrong_decorator_is_named(tmp_path, old, new, words):
    with pytest.raises(CourseError, match=words):
        part_points(changed_course(tmp_path, {GRADER: (old, new)}))


@pytest.mark.parametrize(
    ("status", "score", "forward"),
    [("extra", 166.67, 33.34), ("practice", 100, 0), ("off", 100, None)],
)
def test_a_topic_counts_as_its_status_says(tmp_path, status, score, forward):
    edit = 'layers = "required"', f'layers = "{status}"'
    homework = changed_course(tmp_path, {"course.toml": edit})
    outcome = grade(homework, tmp_path, {"right": solved(TOY)})["right"]
    assert outcome.score == score
    assert [test["max_score"] for test in outcome.tests(NORM)] == [16.665, 16.665]
    assert [test["score"] for test in outcome.tests(DOT)] == [33.33]
    assert [test["score"] for test in outcome.tests(FORWARD)] == [forward][
        : status != "off"
    ]


@given(st.lists(st.integers(1, 50), min_size=1, max_size=60))
def test_shares_add_up_exactly(weights):
    shares = share_out(100, dict(enumerate(weights)), digits=2)
    assert round(sum(shares.values()), 9) == 100
    for index, weight in enumerate(weights):
        assert shares[index] == pytest.approx(100 * weight / sum(weights), abs=0.0101)


@pytest.mark.parametrize("worth", ["1 point", "1 Points", "1 points"])
def test_a_question_is_found_however_its_points_are_spelt(tmp_path, worth):
    homework = changed_course(tmp_path, {"hw0_toy/answers.md": f"\n### x ({worth}) \n"})
    assert load_questions(homework)[-1] == Question("x", 1, Status.REQUIRED)


@pytest.mark.parametrize("heading", ["### x (2.5 points)", "## x (2 pts)"])
def test_a_question_that_would_not_be_marked_is_refused(tmp_path, heading):
    homework = changed_course(tmp_path, {"hw0_toy/answers.md": f"\n{heading}\n"})
    with pytest.raises(CourseError, match="would not be marked"):
        load_questions(homework)
