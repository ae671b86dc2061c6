"""No command replaces or deletes a file that it did not write."""

import errno
import shutil
from itertools import count
from pathlib import Path

import pytest
from typer.testing import CliRunner

from autograder import cli
from autograder.course.layout import Layout
from tests.engine.downloads import zipped
from tests.engine.term import Term, contents
from tests.support import write_files

PLOT = b"\x89PNG of a student"
ROSTER = "Name,SID\nAmy,amy\nBob,bob\n"


@pytest.fixture
def term(tmp_path, monkeypatch):
    return Term(tmp_path, monkeypatch)


def download(term, *names, code="", plot="loss.png"):
    files = {f"{name}/vectors.py": code for name in names}
    files |= {f"{name}/{plot}": PLOT for name in names}
    shutil.rmtree(term.folder / "class", ignore_errors=True)
    write_files(term.folder / "class", files)
    write_files(term.folder, {"roster.csv": ROSTER})
    return "--class", "class", "--roster", "roster.csv"


def refused(term, name, *command):
    before = contents(term.folder), sorted(term.folder.rglob("*"))
    assert str(term.out / name) in term.run(*command, status=2)
    assert (contents(term.folder), sorted(term.folder.rglob("*"))) == before


@pytest.mark.parametrize(
    "name",
    [
        *("grades.csv", "report.html", "class.json", "term.db", "term-files", "upload"),
        *("upload/feedback.zip", "questions/why-1.html", "amy"),
        *("amy/plots", "amy/feedback.txt", "amy/results.json", "amy/work/amy.zip"),
    ],
)
def test_a_file_in_the_way_is_named_before_anything_is_written(term, name):
    write_files(term.out, {name: "{}"})
    refused(term, name, *download(term, "amy", "bob"))


@pytest.mark.parametrize("name", ["grades.csv", "amy", "amy/plots", "upload"])
def test_a_link_is_neither_replaced_nor_followed(term, name):
    term.run(*download(term, "amy"))
    (term.out / name).rename(term.folder / "moved")
    (term.out / name).symlink_to(term.folder / "moved")
    refused(term, name, *download(term, "amy", code="new"))


@pytest.mark.parametrize("at_first", [True, False])
def test_other_files_stay_wherever_they_are(term, at_first):
    names = ["notes.txt", "other/results.json", "upload/mine.csv", "questions/a.html"]
    names += ["amy/feedback-notes.txt", "amy/feedback-1.txt", "amy/work/mine.zip"]
    names += ["amy/plots/mine.png", "amy/plots/2-new.png", "amy/.unfinished"]
    theirs = dict.fromkeys(names, b"Mine.")
    if not at_first:
        term.run(*download(term, "amy"))
    write_files(term.out, theirs)
    term.run(*download(term, "amy", code="1"))
    term.run(*download(term, "amy", code="2", plot="new.png"))
    now = contents(term.out)
    assert theirs.items() <= now.items()
    assert [name for name in now if now[name] == PLOT] == ["amy/plots/1-new.png"]


def test_a_later_plot_takes_nothing_from_a_file_of_its_name(term):
    term.run(*download(term, "amy"))
    write_files(term.out, {"amy/plots/1-new.png": "Mine."})
    refused(term, "amy/plots/1-new.png", *download(term, "amy", plot="new.png"))


def test_an_upload_in_the_way_is_named_once_there_are_grades_for_it(term):
    term.settings(own='gradebook.code = "HW0"')
    mine = write_files(term.out, {"upload/canvas.csv": "Mine."}) / "upload/canvas.csv"
    assert str(mine) in term.run(*download(term, "amy", "bob"), status=2)
    assert mine.read_text() == "Mine." and not (term.out / "grades.csv").exists()
    mine.unlink()
    term.run(*download(term, "amy", "bob"))
    assert "amy" in mine.read_text() and len(term.graded) == 1


def test_an_upload_that_we_would_not_write_is_not_ours_to_delete(term):
    write_files(term.out, {"upload/canvas.csv": "Mine.", "upload/feedback.zip": ""})
    term.run(write_files(term.folder / "amy", {"vectors.py": ""}))
    assert len(contents(term.out / "upload")) == 2


def test_a_late_student_takes_nothing_from_a_folder_of_their_name(term):
    term.run(*download(term, "amy"))
    write_files(term.out, {"bob/feedback.txt": "Mine."})
    refused(term, "bob/feedback.txt", *download(term, "amy", "bob"))


def test_what_a_run_reads_is_never_written(term):
    command = download(term, "amy")
    term.run(*command)
    refused(term, "grades.csv", *command[:3], "out/grades.csv")
    write_files(term.out, {"bob/bob/vectors.py": "", "bob/amy/vectors.py": ""})
    refused(term, "bob", "--class", "out/bob", *command[2:])


def test_a_download_and_a_roster_may_lie_in_the_output_folder(term):
    write_files(term.out, {"in/amy/vectors.py": "", "roster.csv": ROSTER})
    term.run("--class", "out/in", "--roster", "out/roster.csv")
    assert term.column("score") == ["100", ""]


def test_a_folder_with_no_class_json_is_known_by_its_database(term):
    term.run(*download(term, "amy", "bob"))
    (term.out / "class.json").unlink()
    write_files(term.out, {"amy/plots/mine.png": ""})
    term.run(*download(term, "amy", "bob", code="new", plot="new.png"))
    assert sorted(contents(term.out / "amy/plots")) == ["1-new.png", "mine.png"]


@pytest.mark.parametrize("lost", [["term.db"], ["term.db", "class.json"]])
def test_a_folder_that_has_lost_its_database_is_left_alone(term, lost):
    term.run(*download(term, "amy", "bob"))
    for name in lost:
        (term.out / name).unlink()
    refused(term, "", *download(term, "amy", "bob", code="new", plot="new.png"))


def test_a_first_run_may_stop_after_any_write(term, monkeypatch):
    command, rename = download(term, "amy"), Path.replace
    term.run(*command)
    unbroken = contents(term.out)
    for writes in count():
        shutil.rmtree(term.out)
        left = iter(range(writes))

        def replace(path, target):
            rename(path, target)
            if next(left, None) is None:
                raise OSError(errno.EIO, "Stopped.")

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            if "Stopped." not in term.run(*command, status=None):
                break
        term.run(*command)
        assert contents(term.out) == unbroken
    assert writes > 10


def command(term, *words):
    return CliRunner().invoke(cli.app, words, catch_exceptions=False)


def demo(term, monkeypatch, students=3):
    monkeypatch.setattr(Layout, "homeworks", lambda self: ["hw0_toy"])
    return command(term, "demo", "--out", "out", "--students", str(students))


@pytest.mark.parametrize(
    "name",
    ["submissions/hw0_toy/roster.csv", "hw0_toy/grades.csv", "hw0_toy/class.json"],
)
def test_the_demo_refuses_too(term, monkeypatch, name):
    write_files(term.out, {name: '{"homework": "hw0_toy"}'})
    result = demo(term, monkeypatch)
    assert result.exit_code == 2 and name in result.output
    assert list(contents(term.out)) == [name]


def test_the_demo_replaces_only_its_own_sample(term, monkeypatch):
    assert demo(term, monkeypatch).exit_code == 0
    export = term.out / "submissions/hw0_toy/assignment_1_export"
    write_files(export, {"notes.txt": "Mine."})
    assert demo(term, monkeypatch, students=4).exit_code == 0
    assert (export / "notes.txt").exists() and (export / "submission_4").exists()


def test_a_bundle_or_a_release_replaces_nothing_of_anyone_elses(term):
    theirs = {"theirs.zip": zipped({"run_autograder": ""}), "ours.zip.draft": b"Mine."}
    write_files(term.out, theirs)
    assert command(term, "bundle", "hw0", "--out", "out/theirs.zip").exit_code == 2
    assert command(term, "bundle", "hw0", "--out", "out/ours.zip").exit_code == 0
    (term.out / "link.zip").symlink_to("ours.zip")
    assert command(term, "bundle", "hw0", "--out", "out/link.zip").exit_code == 2
    assert "not empty" in command(term, "release", "hw0", "--out", "out").output
    assert theirs.items() <= contents(term.out).items()
