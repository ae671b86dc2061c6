"""A corrected release: taking it in, and grading work begun on the earlier one."""

import ast
import errno
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.course.solution_blocks import undo, without_markers
from autograder.publish.release import write_release
from coursekit.answers import PLACEHOLDER, question_names, sections, unanswered
from coursekit.errors import Problem
from coursekit.parts import functions
from coursekit.update.__main__ import update
from coursekit.update.lines import merge_lines
from coursekit.update.questions import merge_answers
from coursekit.update.record import RECORD, Record
from coursekit.update.work import merge_topic
from tests.engine.toy_course import DOT, NORMALIZE, TOY, changed_course
from tests.support import grade_paths, python, write_files

VECTORS, LAYERS, ANSWERS = (
    f"hw0_toy/{name}" for name in ("vectors.py", "layers.py", "answers.md")
)
LENGTHS = "hw0_toy/experiments/lengths.py"
ADDED_PART = '''

def total(x):
    """Return the sum."""
    # BEGIN SOLUTION: one line
    return x.sum()
    # END SOLUTION
'''
ADDED_TEST = '''

@part("vectors.total")
@weight(2)
def test_total(compare):
    """The sum is right."""
    compare(lambda hw: hw.vectors.total(torch.ones(3)))
'''
CORRECTED = (
    TOY.references["vectors"]
    .replace("import math\n\n", "")
    .replace("math.sqrt(square(x).sum().item())", "squared(x).sum().item() ** 0.5")
    .replace("def square(", "def squared(")
    .replace("length of x", "Euclidean length of x")
    .replace("The shapes differ.", "x and y must have one shape.")
    + ADDED_PART
)
HELPER = """
# My own helper.
def product(x, y):
    return operator.mul(x, y)
"""
TOPICS = [
    topic
    for name in Layout().homeworks()
    for topic in load_homework(name).all_topics.values()
]


def contents(top):
    files = (path for path in top.rglob("*") if path.is_file())
    named = {path.relative_to(top).as_posix(): path for path in files}
    return {
        name: path.read_bytes()
        for name, path in named.items()
        if not name.startswith(".backups") and "__pycache__" not in name
    }


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """The corrected homework, its release, and a student's work on the earlier one."""
    folder = tmp_path_factory.mktemp("releases")
    heading = "### `vectors.total` (5 minutes)\n\n### `vectors.norm`"
    corrected = changed_course(
        folder,
        {
            "solutions/hw0_toy/vectors.py": (TOY.references["vectors"], CORRECTED),
            "autograder/graders/hw0_toy/test_vectors.py": ADDED_TEST,
            "autograder/mistakes/hw0_toy/vectors.py": "MISTAKES = []\n",
            "hw0_toy/README.md": ("### `vectors.norm`", heading),
            LENGTHS: "# A corrected experiment.\n",
            "hw0_toy/tests/test_vectors.py": "# A corrected test.\n",
            ANSWERS: (
                "### why-1 (3 points)\n\nWhy is a length never",
                "### why-0 (1 points)\n\nNew?\n\n*Your answer here.*\n\n"
                "### why-1 (3 points)\n\nWhy is a norm never",
            ),
        },
    )
    write_release(corrected, folder / "new")
    write_release(TOY, folder / "mine")
    vectors = without_markers(TOY.references["vectors"])
    vectors = vectors.replace("import math", "import math\nimport operator")
    answers = (folder / "mine" / ANSWERS).read_text()
    work = {
        VECTORS: (vectors.replace("torch.mul", "product") + "\n" + HELPER).replace(
            "\n", "\r\n"
        ),
        LAYERS: without_markers(TOY.references["layers"]),
        ANSWERS: answers.replace("*Your answer here.*", "It is a root.", 1),
        "hw0_toy/my_notes.py": "# Mine.\n",
        "hw0_toy/results/plot.png": "A plot.",
    }
    return corrected, folder / "new", write_files(folder / "mine", work)


@pytest.fixture
def new(releases):
    return releases[1]


@pytest.fixture
def mine(releases, tmp_path):
    return shutil.copytree(releases[2], tmp_path / "mine")


def test_the_command_takes_the_corrections_and_keeps_the_work(new, mine, tmp_path):
    before = contents(mine)
    archive = shutil.make_archive(tmp_path / "download", "zip", new.parent, new.name)
    run = python("-m", "coursekit.update", archive, cwd=mine)
    assert run.returncode == 0, run.stderr
    assert "vectors.norm was corrected" in run.stdout
    assert "Question why-1 has changed" in run.stdout
    after, vectors = contents(mine), (mine / VECTORS).read_text()
    for correction in ("Euclidean", "def squared(", "one shape", '"vectors.total"'):
        assert correction in vectors
    for own in (HELPER, "import operator", "import math", "= product(x, y)"):
        assert own in vectors
    answers = (mine / ANSWERS).read_text()
    assert "New?\n\n*Your answer here.*" in answers
    assert "Why is a norm never negative?\n\nIt is a root." in answers
    for name in (LAYERS, "hw0_toy/my_notes.py", "hw0_toy/results/plot.png"):
        assert after[name] == before[name]
    given_now = contents(new).items() - after.items()
    assert {name for name, _ in given_now} == {VECTORS, LAYERS, ANSWERS}
    [backup] = (mine / ".backups").iterdir()
    assert before.items() <= after.items() | contents(backup).items()
    assert update(mine, new) == ["You already have this release."]


def test_work_grades_alike_with_and_without_the_update(releases, mine, tmp_path):
    corrected, new, earlier = releases
    update(mine, new)
    paths = [shutil.copytree(earlier, tmp_path / "earlier"), mine]
    outcomes = grade_paths(corrected, paths, tmp_path / "out", workers=1)
    assert outcomes["earlier"].failed == outcomes["mine"].failed == {"vectors.total"}
    assert outcomes["earlier"].score == outcomes["mine"].score > 80


def test_stopping_at_any_step_loses_nothing(new, mine, tmp_path, monkeypatch):
    whole = shutil.copytree(mine, tmp_path / "whole")
    update(whole, new)
    move = Path.replace
    for last in range(100):
        copy, steps = shutil.copytree(mine, tmp_path / str(last)), iter(range(100))

        def move_or_stop(source, target):
            if next(steps) == last:
                raise KeyboardInterrupt
            return move(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", move_or_stop)
            try:
                update(copy, new)
                break
            except KeyboardInterrupt:
                write_files(copy, {"hw0_toy/later.py": ""})
        update(copy, new)
        assert contents(copy) == contents(whole) | {"hw0_toy/later.py": b""}
    assert last > 5


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        (VECTORS, "def norm(x:\n", "vectors.py does not parse.*line 1"),
        (VECTORS, "def total(x):\n    return 0\n", "vectors.total, as you do"),
        (ANSWERS, "é".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_it_all(new, mine, file, text, words):
    before = contents(write_files(mine, {file: text}))
    with pytest.raises(Problem, match=words):
        update(mine, new)
    assert contents(mine) == before


def test_a_broken_file_that_needs_no_correction_is_left_alone(new, mine):
    update(write_files(mine, {LAYERS: "class ("}), new)
    assert (mine / LAYERS).read_text() == "class ("


def test_only_an_untouched_release_is_taken(releases, mine, tmp_path):
    before = contents(mine)
    for release, words in {
        mine: "your own folder",
        releases[2]: "not as released",
        mine / "hw0_toy": "does not hold one release",
        mine / "README.md": "cannot be read",
        tmp_path / "nowhere.zip": "cannot be read",
    }.items():
        with pytest.raises(Problem, match=words):
            update(mine, release)
    assert contents(mine) == before


def test_an_edited_given_file_is_replaced_only_if_it_was_corrected(new, mine):
    edits = {f"hw0_toy/tests/test_{name}.py": "# Mine." for name in TOY.topics}
    said = "\n".join(update(write_files(mine, edits), new))
    assert "test_vectors.py was replaced" in said and "test_layers" not in said
    assert (mine / "hw0_toy/tests/test_layers.py").read_text() == "# Mine."


def test_a_new_method_and_a_students_helper_each_keep_their_place():
    old = TOY.topics["layers"].skeleton
    method, helper = (
        "\n    def more(self):\n        pass\n",
        "\n\ndef more():\n    pass\n",
    )
    for ours, theirs in ((method, helper), (helper, method)):
        merged = merge_topic("layers", old, old + ours, old + theirs, [])
        assert merged == old + method + helper


def test_given_code_that_both_changed_is_taken_whole():
    old, notes = TOY.topics["vectors"].skeleton, []
    mine = old.replace("square(x):", "square(v):").replace("x * x", "v * v")
    new = old.replace("x * x", "x**2")
    assert merge_topic("vectors", old, mine, new, notes) == new
    assert "vectors.square" in notes[-1] and "backup" in notes[-1]
    assert "return v * v" in notes[-1]


def test_a_started_part_that_is_withdrawn_stays():
    old, reference = TOY.topics["vectors"].skeleton, TOY.references["vectors"]
    mine = without_markers(undo(reference, NORMALIZE))
    merged = merge_topic("vectors", old, mine, old.partition("\n\ndef dot")[0], [])
    assert merged == mine and DOT not in merged


def test_a_part_with_other_indentation_is_not_mixed_with_the_correction():
    old, notes = TOY.topics["vectors"].skeleton, []
    mine = without_markers(TOY.references["vectors"]).replace("    ", "\t")
    new = old.replace("shapes differ", "sizes differ")
    assert merge_topic("vectors", old, mine, new, notes) == mine
    assert any(note.startswith(f"{DOT}: you changed") for note in notes)


def test_the_answer_to_a_withdrawn_question_stays():
    old, notes = (TOY.folder / "answers.md").read_text(), []
    mine = old.replace("learn?\n\n*Your answer here.*", "learn?\n\n### A (long) answer")
    merged = merge_answers(old, mine, old.partition("### why-2")[0], notes)
    assert "### A (long) answer" in merged and "why-2 is gone" in notes[0]


@settings(max_examples=25)
@given(st.sampled_from(TOPICS), st.data())
def test_updating_is_as_if_they_had_begun_on_the_correction(topic, data):
    undone = data.draw(st.sets(st.sampled_from(topic.parts)))
    corrected = topic.reference.replace('"""Return ', '"""Give back ')
    corrected = corrected.replace("raise ValueError(", "raise TypeError(")
    corrected = corrected.replace("\nimport ", "\nimport os\nimport ", 1)

    def skeleton(reference, parts):
        return without_markers(undo(reference, *parts))

    mine, new = skeleton(topic.reference, undone), skeleton(corrected, topic.parts)
    merged = merge_topic(topic.name, topic.skeleton, mine, new, [])
    assert ast.dump(ast.parse(merged)) == ast.dump(
        ast.parse(skeleton(corrected, undone))
    )


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n"]), max_size=8).map("".join)


@given(TEXTS, TEXTS, TEXTS, st.integers(0, 8))
def test_no_line_that_the_student_added_is_lost(old, mine, new, place):
    assert merge_lines(old, mine, old, max) == merge_lines(old, old, mine, max) == mine
    lines = mine.splitlines(keepends=True)
    lines.insert(place, "mine\n")
    merged = merge_lines(old, "".join(lines), new, lambda ours, theirs: ours)
    assert merged.count("mine\n") == 1


GIVEN = """\
class Layer:
    def __init__(self, width):
        self.width = width
        self.scale = width**0.5
        self.bias = 0
"""
ADDED = "        self.half = width // 2\n"


@pytest.mark.parametrize("place", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "corrected",
    [
        GIVEN.replace("0.5", "-0.5"),
        GIVEN.replace("0.5", "-0.5").replace("= 0", "= 1"),
        GIVEN.replace("self.scale = width**0.5\n        self.bias = 0", "reset(self)"),
        GIVEN + "        self.more = 1\n",
    ],
)
def test_a_line_added_to_given_code_stays_beside_the_correction(place, corrected):
    lines = GIVEN.splitlines(keepends=True)
    lines.insert(place, ADDED)
    merged = merge_topic("layers", GIVEN, "".join(lines), corrected, [])
    assert ADDED in merged and merged.replace(ADDED, "") == corrected


def test_a_clash_in_given_code_costs_only_that_line_and_is_quoted():
    mine, notes = GIVEN.replace("0.5\n", f"0.25\n{ADDED}"), []
    merged = merge_topic("layers", GIVEN, mine, GIVEN.replace("0.5", "-0.5"), notes)
    assert merged == mine.replace("0.25", "-0.5")
    assert notes[-1].endswith("needs.\n    self.scale = width**0.25")


def test_a_line_that_the_correction_would_break_is_quoted():
    corrected, notes = GIVEN.replace("width", "size"), []
    assert merge_topic("layers", GIVEN, GIVEN + ADDED, corrected, notes) == corrected
    assert ADDED.strip() in notes[-1]


@settings(max_examples=60)
@given(st.sampled_from(TOPICS), st.data())
def test_lines_added_anywhere_by_both_all_stay(topic, data):
    old = topic.skeleton
    lines = old.splitlines(keepends=True)
    places = [
        (statement.lineno - 1, " " * statement.col_offset)
        for function in functions(ast.parse(old)).values()
        for statement in function.body[1:]
        if not isinstance(statement, ast.FunctionDef)
    ]

    def with_lines(word):
        changed = list(lines)
        for number, indent in data.draw(st.sets(st.sampled_from(places), min_size=1)):
            changed[number] = f"{indent}{word}_{number} = 0\n{lines[number]}"
        return "".join(changed)

    mine, new = with_lines("mine"), with_lines("staff")
    merged = merge_topic(topic.name, old, mine, new, []).splitlines(keepends=True)
    assert "".join(line for line in merged if "staff_" not in line) == mine
    assert "".join(line for line in merged if "mine_" not in line) == new


STEPS = st.lists(
    st.builds("    {} = {}\n".format, st.sampled_from("abc"), st.sampled_from("abc12")),
    min_size=1,
    max_size=6,
).map(lambda steps: "def given(a):\n" + "".join(steps))


@settings(max_examples=300)
@given(STEPS, STEPS, STEPS)
def test_each_line_of_theirs_in_given_code_stays_or_is_quoted(old, mine, new):
    notes = []
    merged = merge_topic("topic", old, mine, new, notes)
    for line in set(mine.splitlines()) - set(old.splitlines()):
        assert line in merged or line in "".join(notes)
    assert set(new.splitlines()) - set(old.splitlines()) <= set(merged.splitlines())


def test_an_edited_experiment_keeps_the_edit_and_takes_the_correction(new, mine):
    edited = (mine / LENGTHS).read_text().replace("\ndef ", "\nMINE = 1\n\ndef ", 1)
    update(write_files(mine, {LENGTHS: edited}), new)
    assert (mine / LENGTHS).read_text() == edited + "# A corrected experiment.\n"


def test_an_edited_file_of_which_the_record_has_no_text_is_named(new, mine):
    record = Record.from_bytes((mine / RECORD).read_bytes())
    del record.texts[LENGTHS]
    write_files(mine, {RECORD: record.to_bytes(), LENGTHS: "# Mine."})
    assert f"{LENGTHS} was replaced" in "".join(update(mine, new))


@pytest.mark.parametrize("another_disk", [False, True])
def test_a_link_stays_and_what_it_leads_to_is_updated(
    new, mine, tmp_path, monkeypatch, another_disk
):
    plain = shutil.copytree(mine, tmp_path / "plain")
    update(plain, new)
    drive, move = write_files(tmp_path / "drive", {}), Path.replace
    linked = [VECTORS, ANSWERS, "hw0_toy/README.md", "hw0_toy/tests", RECORD]
    for name in linked:
        (mine / name).symlink_to((mine / name).rename(drive / Path(name).name))

    def move_within_a_disk(source, target):
        if another_disk and (drive in source.parents) != (drive in target.parents):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", move_within_a_disk)
    update(mine, new)
    assert all((mine / name).is_symlink() for name in linked)
    assert contents(shutil.copytree(mine, tmp_path / "copy")) == contents(plain)


def test_a_link_that_leads_nowhere_stops_it_all(new, mine):
    (mine / VECTORS).unlink()
    (mine / VECTORS).symlink_to("unplugged/vectors.py")
    with pytest.raises(Problem, match=r"vectors\.py is behind a link"):
        update(mine, new)


BLANK = (TOY.folder / "answers.md").read_text()
STYLES = st.sampled_from(
    [
        "### {} ({} points)",
        "## {}",
        "###{} ({} pts) ###",
        "**{} ({} points)**",
        "**{}** ({} points): in short",
        "__{}__",
        "### `{}`: in short",
        "#### 1. Question {}",
        "{}\n---",
    ]
)


@given(
    st.lists(STYLES, min_size=2, max_size=2),
    st.sampled_from([str, str.upper, lambda name: name.replace("-", r"\-")]),
    st.sampled_from(["a length never", "a length\nnever"]),
    st.sampled_from([("(3 p", "(4 p"), ("negative", "below 0"), ("# Q", "# The q")]),
)
def test_a_restyled_heading_is_the_same_question_for_all(
    tmp_path_factory, styles, spelt, wrapped, correction
):
    mine = BLANK.replace(PLACEHOLDER, "A root.", 1).replace("a length never", wrapped)
    for style, name, points in zip(styles, ["why-1", "why-2"], [3, 2], strict=True):
        heading = f"### {name} ({points} points)"
        mine = mine.replace(heading, style.format(spelt(name), points))
    merged = merge_answers(BLANK, mine, BLANK.replace(*correction), [])
    for words in ("Why is", "What do", "A root.", correction[1]):
        assert merged.count(words) == 1
    assert merged.lower().replace("\\", "").count("why-") == 2
    assert merged.count("in short") == mine.count("in short")
    assert sections(merged, question_names(BLANK))["why-1"].endswith("A root.")
    folder = write_files(tmp_path_factory.mktemp("answers"), {"answers.md": merged})
    left = [] if "in short" in styles[1] else ["why-2"]
    assert unanswered(folder, BLANK.replace(*correction)) == left


def test_a_question_that_lost_its_heading_is_named_and_not_repeated():
    mine, notes = BLANK.replace("### why-2 (2 points)", "## The second"), []
    merged = merge_answers(BLANK, mine, BLANK.replace("negative", "below 0"), notes)
    assert merged == mine.replace("negative", "below 0")
    assert "lacks the heading `### why-2 (2 points)`" in notes[-1]
