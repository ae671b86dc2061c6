"""Written answers and plots, from a student's repository to what staff read."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.work.files import read_files
from autograder.work.written import MAX_ANSWER, is_written_work, written_in
from coursekit.answers import PLACEHOLDER, sections
from coursekit.pack import pack
from tests.engine.toy_course import TOY
from tests.support import write_files

BLANK = (TOY.folder / "answers.md").read_text()
ANSWERED = BLANK.replace(PLACEHOLDER, "A root.\n\n## Détail\n\n| a |\n|---|", 1)
ANSWER = {"why-1": "A root.\n\n## Détail\n\n| a |\n|---|"}
PNG = b"\x89PNG\r\n\x1a\n"


def read_written(submission):
    return written_in(read_files(submission, lambda x, _: is_written_work(x)), TOY)


def read(folder, files):
    return read_written(write_files(folder, files))


def test_a_packed_submission_has_its_answers_and_plots(tmp_path):
    folder = shutil.copytree(TOY.folder, tmp_path / TOY.name)
    files = {"answers.md": ANSWERED, "results/a.png": PNG, "results/b.png": "<html>"}
    work = read_written(pack(write_files(folder, files)))
    assert work.answers == ANSWER and not work.notes
    assert {path.name: data for path, data in work.plots.items()} == {"a.png": PNG}


@pytest.mark.parametrize(
    "text",
    [
        ANSWERED.replace("\n", "\r\n").encode("utf-8-sig"),
        ANSWERED.encode("utf-16"),
        ANSWERED + "\n<!-- end topic --> ",
        ANSWERED.encode("cp1252"),
        ANSWERED.replace("### why-1 (3 points)", "## Why-1"),
        ANSWERED.replace("### why-1 (3 points)", "**why-1 (practice)**"),
        ANSWERED.replace("a length never", "a length\nnever"),
        ANSWERED.replace("Why is a length never negative?", PLACEHOLDER),
    ],
)
def test_an_editors_changes_lose_no_answer(tmp_path, text):
    assert read(tmp_path, {"Answers-1.md": text}).answers == ANSWER


@pytest.mark.parametrize("words", ["因为根不是负数。", "丂"])
def test_answers_in_another_encoding_get_a_note(tmp_path, words):
    text = BLANK.replace(PLACEHOLDER, words, 1).encode("gbk")
    assert "not saved as UTF-8" in read(tmp_path, {"answers.md": text}).notes[0]


def test_of_two_versions_staff_see_both(tmp_path):
    other = BLANK.replace(PLACEHOLDER, "Another.", 1)
    files = {"answers.md": ANSWERED, "answers (1).md": other, "x/answers.md": BLANK}
    answer = read(tmp_path, files).answers["why-1"]
    assert "[From answers (1).md]\nAnother." in answer and ANSWER["why-1"] in answer


def test_what_cannot_be_read_is_pointed_out(tmp_path):
    work = read(tmp_path, {"answers.md": "1. A root.", "report.pdf": ""})
    assert not work.answers
    assert [note.split()[0] for note in work.notes] == ["report.pdf", "answers.md"]


def test_a_huge_answer_is_cut_and_says_so(tmp_path):
    text = BLANK.replace(PLACEHOLDER, "x" * 10 * MAX_ANSWER, 1)
    answer = read(tmp_path, {"answers.md": text}).answers["why-1"]
    assert len(answer) < MAX_ANSWER + 100 and "Cut here" in answer


@given(st.lists(st.text("ab -#*|\n", max_size=30), min_size=2, max_size=2))
def test_each_answer_stays_under_its_own_heading(answers):
    text = f"# Top\n### q-1 (1 points)\n{answers[0]}\n### q-10 (2 points)\n{answers[1]}"
    found = sections(text, ["q-1", "q-10"])
    assert found == {"q-1": answers[0].strip(), "q-10": answers[1].strip()}
