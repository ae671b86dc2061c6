"""Whatever goes wrong in reading one hand-in, the rest of the class is graded."""

import errno
import os
from importlib import import_module

import pytest

from autograder.errors import NotGraded
from autograder.grading.grades import Grade
from tests.engine.downloads import LAYOUTS, save, zipped
from tests.engine.term import Term
from tests.engine.toy_course import TOY
from tests.support import grade_paths, solved, write_files

# Only the first student's work, under any platform's name for it, has one of these.
FIRST = "001", "submission_1", "studentone", "Student One"


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    judge = term.judge

    def as_the_grader_does(path):
        try:
            return judge(path)
        except NotGraded as error:
            return Grade(not_graded=str(error))

    term.judge = as_the_grader_does
    return term


def download(term, platform):
    lay_out, roster = LAYOUTS[platform]
    export = save(term.folder, lay_out({1: "", 4: ""}), as_zip=True)
    write_files(term.folder, {"roster.csv": roster})
    return "--class", export, "--roster", "roster.csv"


def break_for_the_first(patch, targets, error):
    for target in targets.split():
        module, _, name = f"autograder.{target}".rpartition(".")
        real = getattr(import_module(module), name)

        def broken(first, *others, real=real):
            seen = getattr(first, "name", None) or str(first)
            if any(word in seen for word in FIRST):
                raise error
            return real(first, *others)

        patch.setattr(f"{module}.{name}", broken)


def scores(term):
    return {
        sid: score for sid, score, path in term.column("id", "score", "source") if path
    }


DIGESTS = "reports.listings.digests reports.listings.read_for_grading"


@pytest.mark.parametrize("graded_before", [False, True])
@pytest.mark.parametrize(
    ("platform", "targets"),
    [
        ("folders", "intake.exports.bytes_to_copy"),
        ("Gradescope", "intake.exports.stage"),
        ("Moodle", "intake.exports.stage"),
        ("Moodle", DIGESTS),
        ("Canvas", DIGESTS),
        ("Canvas", "intake.exports.attempt_digests"),
        ("Canvas", "intake.platforms.canvas.newest"),
        ("Brightspace", "intake.platforms.brightspace.contents"),
    ],
)
def test_a_fault_holds_one_hand_in_until_it_is_gone(
    term, monkeypatch, platform, targets, graded_before
):
    command = download(term, platform)
    if graded_before:
        term.run(*command)
        term.marks("student,override", "001,50")
        term.run(*command)
        term.edit("solutions/hw0_toy/vectors.py")
    with monkeypatch.context() as patch:
        if targets.endswith("newest"):  # It is not told whose the files are.
            patch.setattr(f"autograder.{targets}", lambda *_: 1 / 0)
            assert "Traceback" in term.run(*command, status=1)
        else:
            break_for_the_first(patch, targets, ZeroDivisionError())
            assert "Traceback" in term.run(*command, status=1)
            assert scores(term) == {"001": "", "004": "100"}
    assert "ZeroDivisionError" in "".join(term.column("not_graded"))
    printed = term.run(*command)
    assert scores(term) == {"001": "100", "004": "100"}
    assert "earlier work" not in printed and "older" not in printed
    assert len(set(term.column("handed_in")) - {""}) == (
        platform not in ("folders", "Canvas")
    )
    assert "changed" not in "".join(term.column("notes"))


def test_a_single_submission_is_guarded_too(term, monkeypatch):
    write_files(term.folder, {"001/vectors.py": "", "004/vectors.py": ""})
    break_for_the_first(monkeypatch, DIGESTS, MemoryError())
    term.run("001", "004", status=1)
    assert term.column("score") == ["", "100"]


def test_a_fault_in_written_work_leaves_the_codes_grade(term, monkeypatch):
    targets = "reports.listings.digests reports.arrivals.read_written"
    break_for_the_first(monkeypatch, targets, RecursionError())
    assert "Traceback" in term.run(*download(term, "Gradescope"))
    assert scores(term) == {"001": "100", "004": "100"}
    for page in ("report.html", "questions/why-1.html"):
        assert (term.out / page).read_text().count("written work was not read") == 1


@pytest.mark.parametrize(
    ("error", "status"),
    [(OSError(errno.ENOSPC, "Full"), 2), (KeyboardInterrupt(), 130)],
)
def test_a_full_disk_or_ctrl_c_still_stops_the_run(term, monkeypatch, error, status):
    break_for_the_first(monkeypatch, "intake.exports.stage", error)
    assert "same command carries on" in term.run(
        *download(term, "Moodle"), status=status
    )


def test_the_shortest_answers_are_read(term):
    for number, text in enumerate(["\n", "a\n", b"\xff\xfe\x00", "TODO"]):
        write_files(term.hand_in(str(number)), {"answers.md": text})
    assert "Traceback" not in term.run()
    assert term.column("score") == ["100"] * 4


def test_a_pipe_or_a_broken_link_is_not_graded(term):
    folder = write_files(term.folder / "class", {"a/vectors.py": ""})
    os.mkfifo(folder / "b.zip")
    for name, target in {"c.zip": "c.zip", "d.zip": "x" * 300}.items():
        (folder / name).symlink_to(target)
    term.run("--class", "class", status=1)
    assert term.column("score") == ["100", "", "", ""]


def test_a_broken_link_does_not_stop_the_sandboxs_own_check(tmp_path):
    paths = [write_files(tmp_path / "in" / name, solved(TOY)) for name in "ab"]
    (paths[0] / "link").symlink_to("x" * 300)
    assert grade_paths(TOY, paths, tmp_path / "out")["b"].score == 100


def test_an_impossible_time_is_no_time(term):
    term.settings(top='time_zone = "Asia/Tokyo"', own="due = 2027-02-05T23:59:00")
    term.hand_in("a", time="9999-12-31 23:59:59 Z")
    term.hand_in("b", time="0001-01-01 00:00:00 Z")
    term.run()
    assert term.column("score", "handed_in") == [("100", "")] * 2


def test_an_endless_number_in_a_name_stops_nobody(term):
    files = {f"a_1_{'9' * 5000}_vectors.py": "", "b_2_7_vectors.py": ""}
    write_files(term.folder, {"class.zip": zipped(files)})
    term.run("--class", "class.zip", status=None)
    assert term.column("score")[1] == "100"
