"""Whatever goes wrong in reading one hand-in, the rest of the class is graded."""

import errno
import io
import os
import shutil
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from autograder.errors import NotGraded
from autograder.grading.grades import Grade
from autograder.jobs import Given
from autograder.work.copying import copy_as_zip
from tests.engine.downloads import LAYOUTS, save, zipped
from tests.engine.term import Term, named_in, read_csv
from tests.engine.toy_course import TOY
from tests.support import grade_paths, run_job, solved, write_files

FIRST = "first_students_work"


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


def download(term, platform, as_zip=True, more=None):
    lay_out, roster = LAYOUTS[platform]
    export = save(term.folder, lay_out({1: FIRST, 4: ""}) | (more or {}), as_zip)
    write_files(term.folder, {"roster.csv": roster})
    return "--class", export, "--roster", "roster.csv"


def is_of_the_first(given):
    """Tell from a stored zip, or from uploads, if this is the first student's work."""
    if isinstance(given, Path):
        return FIRST in named_in(given)
    stream = io.BytesIO()
    copy_as_zip(given, stream)
    with zipfile.ZipFile(stream) as archive:
        return FIRST.encode() in map(archive.read, archive.namelist())


def break_for_the_first(patch, targets, error):
    for target in targets.split():
        module, _, name = f"autograder.{target}".rpartition(".")
        real = getattr(import_module(module), name)

        def broken(first, *others, real=real):
            if is_of_the_first(first):
                raise error
            return real(first, *others)

        patch.setattr(f"{module}.{name}", broken)


def scores(term):
    return {
        sid: score for sid, score, path in term.column("id", "score", "source") if path
    }


COPYING = "term.imports.copy_as_zip"
READING = "term.imports.content_of term.works.read_work"


@pytest.mark.parametrize("graded_before", [False, True])
@pytest.mark.parametrize("platform", LAYOUTS)
def test_a_fault_holds_one_hand_in_until_it_is_gone(
    term, monkeypatch, platform, graded_before
):
    command = download(term, platform, as_zip=not graded_before)
    if graded_before:
        term.run(*command)
        term.marks("student,override", "001,50")
        term.run(*command)
        term.edit("solutions/hw0_toy/vectors.py")
    with monkeypatch.context() as patch:
        break_for_the_first(patch, COPYING, ZeroDivisionError())
        assert "Traceback" in term.run(*command, status=1)
        assert scores(term) == {"001": "", "004": "100"}
    assert "ZeroDivisionError" in "".join(term.column("not_graded"))
    printed = term.run(*command)
    assert scores(term) == {"001": "100", "004": "100"}
    assert "earlier work" not in printed and "in doubt" not in printed
    assert ("001", "50" if graded_before else "100") in term.column("id", "code")
    assert len(set(term.column("handed_in")) - {""}) == (
        platform not in ("folders", "Canvas")
    )
    assert not any(term.column("notes"))


@pytest.mark.parametrize("platform", LAYOUTS)
def test_a_fault_in_summing_up_a_hand_in_leaves_no_trace(term, monkeypatch, platform):
    command = download(term, platform)
    with monkeypatch.context() as patch:
        break_for_the_first(patch, READING, ZeroDivisionError())
        assert "Traceback" in term.run(*command)
    assert scores(term) == {"001": "100", "004": "100"}
    term.run(*command)
    shutil.unpack_archive(command[1], "unzipped")
    term.run("--class", "unzipped")
    assert scores(term) == {"001": "100", "004": "100"}


@pytest.mark.parametrize(
    ("platform", "name"),
    [
        ("Canvas", "studentone_101_999_layers.py"),
        ("Brightspace", "301-77 - Student One - Feb 6, 2027 1022 AM/layers.py"),
    ],
)
def test_a_fault_in_adding_up_attempts_holds_one_hand_in(
    term, monkeypatch, platform, name
):
    command = download(term, platform, more={name: ""})
    with monkeypatch.context() as patch:
        target = f"autograder.platforms.{platform.lower()}.newest"
        patch.setattr(target, lambda *_: 1 / 0)
        assert "Traceback" in term.run(*command, status=1)
    assert scores(term) == {"001": "", "004": "100"}
    assert "ZeroDivisionError" in "".join(term.column("not_graded"))
    term.run(*command)
    assert scores(term) == {"001": "100", "004": "100"}


def test_a_single_submission_is_guarded_too(term, monkeypatch):
    write_files(term.folder, {"001/vectors.py": FIRST, "004/vectors.py": ""})
    break_for_the_first(monkeypatch, COPYING, MemoryError())
    term.run("001", "004", status=1)
    assert term.column("score") == ["", "100"]


def test_a_fault_in_written_work_leaves_the_codes_grade(term, monkeypatch):
    break_for_the_first(monkeypatch, READING, RecursionError())
    assert "Traceback" in term.run(*download(term, "Gradescope"))
    assert scores(term) == {"001": "100", "004": "100"}
    for page in ("report.html", "questions/why-1.html"):
        assert (term.out / page).read_text().count("written work was not read") == 1


@pytest.mark.parametrize(
    ("error", "status"),
    [(OSError(errno.ENOSPC, "Full"), 2), (KeyboardInterrupt(), 130)],
)
def test_a_full_disk_or_ctrl_c_still_stops_the_run(term, monkeypatch, error, status):
    break_for_the_first(monkeypatch, COPYING, error)
    assert "same command carries on" in term.run(
        *download(term, "Moodle"), status=status
    )


def test_the_shortest_answers_are_read(term):
    for number, text in enumerate(["\n", "a\n", b"\xff\xfe\x00", "TODO"]):
        write_files(term.hand_in(str(number)), {"answers.md": text})
    assert "Traceback" not in term.run()
    assert term.column("score") == ["100"] * 4


def test_a_pipe_or_a_broken_link_is_not_graded(tmp_path):
    folder = write_files(tmp_path / "class/a", solved(TOY)).parent
    os.mkfifo(folder / "b.zip")
    for name, target in {"c.zip": "c.zip", "d.zip": "x" * 300}.items():
        (folder / name).symlink_to(target)
    run_job(TOY, tmp_path / "out", Given(export=folder))
    rows = read_csv(tmp_path / "out/grades.csv")
    assert [row["score"] for row in rows] == ["100", "", "", ""]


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
    assert "Matches nobody: 1\n  a_1_999" in term.run("--class", "class.zip")
    assert term.column("student", "score") == [("b", "100")]
