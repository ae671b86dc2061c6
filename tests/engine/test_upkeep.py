"""Backing up a term, withdrawing an import, erasing a student and merging terms."""

import shutil
import zipfile

import pytest
from alembic.script import ScriptDirectory

from autograder.course.layout import PACKAGE
from autograder.term.database import FORMAT
from tests.engine.term import contents, fill_in, read_csv
from tests.engine.toy_course import DOT
from tests.engine.whole_term import WholeTerm, gradescope, work
from tests.support import write_files


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    alone = work("only_in_the_work_of_a")
    term.grade("hw0", gradescope(("a", 5, alone), ("c", 5, work(DOT))), roster=True)
    term.grade("hw1", gradescope(("ab", 5, work())))
    for name in ("hw0", "hw1"):
        fill_in(
            term.of(name) / "marks.csv", {"Student A": {"why-1": "3", "why-2": "1"}}
        )
    term.command("term")
    return term


def test_the_format_is_that_of_the_last_migration():
    assert ScriptDirectory(PACKAGE / "term/migrations").get_heads() == [str(FORMAT)]


def test_a_backup_is_the_whole_term(term):
    term.command("backup", "backup.zip")
    assert "must be a new file" in term.command("backup", "backup.zip", status=2)
    before = contents(term.home)
    shutil.rmtree(term.home)
    shutil.unpack_archive("backup.zip", term.home)
    term.command("term")
    after = contents(term.home)
    assert after.pop("course-backup.toml") and after == before and len(term.graded) == 2


def test_a_withdrawn_download_or_sheet_no_longer_counts(term):
    wrong = term.download(gradescope(("c", 9, work())))
    term.grade("hw0", None, "--class", wrong)
    write_files(term.of("hw0"), {"marks_old.csv": "student,override\n001,1"})
    term.grade("hw0")
    assert term.cells("hw0", "code") == ["1", "", "60"]
    for line in term.command("history").splitlines()[-2:]:
        term.command("withdraw", line.split()[0])
    term.grade("hw0")
    assert term.cells("hw0", "code") == ["100", "", "80"]
    term.grade("hw0", None, "--class", wrong)
    assert term.cells("hw0", "code")[2] == "60"


def test_a_withdrawn_roster_leaves_the_class_as_it_was(term):
    write_files(
        term.folder, {"wrong.csv": "Name,SID\nStudent A,001\nStudent B,002\nZ,9"}
    )
    term.command("roster", "wrong.csv")
    term.command("withdraw", term.command("history").splitlines()[-1].split()[0])
    assert term.totals("id") == ["001", "002", "003"]


def test_an_erased_student_is_nowhere_and_their_team_loses_nothing(term):
    term.command("extend", "hw0", "001", 1, "--reason", "a_private_reason")
    term.command("erase", "001", status=1)  # Nobody answered its question.
    copy = shutil.copy(term.of("hw0") / "marks.csv", term.folder / "copy.csv")
    term.command("erase", "001", "--yes")
    everything = [x.read_bytes() for x in term.home.rglob("*") if x.is_file()]
    for words in [
        "Student A",
        "a@example.edu",
        "only_in_the_work_of_a",
        "a_private_reason",
    ]:
        assert not any(words.encode() in each for each in everything), words
    assert term.cells("hw0", "id", "score") == [("002", ""), ("003", "80")]
    assert term.cells("hw1", "id", "final") == [("002", "104"), ("003", "")]
    fill_in(copy, {"Student C": {"why-1": "2"}}, term.of("hw0") / "ta1.csv")
    term.grade("hw0")
    assert term.cells("hw0", "why-1") == ["", "2"]


def test_folders_that_were_graded_apart_become_one_term(term):
    for name, day in [("hw0", 7), ("hw1", 17)]:
        term.grade(name, gradescope(("a", day, work())), "--out", name, roster=True)
        fill_in(
            term.folder / name / "marks.csv",
            {"Student A": {"why-1": "3", "why-2": "2"}},
        )
    term.configure("late.free_days = 2")
    term.home = term.folder / "merged"
    term.command("merge", "hw0", "hw1", "--term", term.home)
    term.command("term", "--term", term.home)
    assert term.totals("hw0_toy", "hw1_two") == [("105", "84"), ("", ""), ("", "")]
    assert "not read again" in term.command("merge", "hw0", "--term", term.home)


def test_the_mail_merge_has_each_students_own_feedback(term):
    term.command("adjust", "hw1", "002", "--points", 1, "--reason", "For B alone.")
    first, second = read_csv(term.of("hw1") / "upload/mail-merge.csv")
    assert (first["email"], first["final"]) == ("a@example.edu", "104")
    assert "For B alone." in second["feedback"] and "For B" not in first["feedback"]
    with zipfile.ZipFile(term.of("hw1") / "upload/feedback.zip") as archive:
        assert b"why-1: 3 / 3" in archive.read(archive.namelist()[0])


def test_a_term_that_is_not_there_is_not_started_by_a_typo(term):
    for words in (["term"], ["grade", "hw0"], ["excuse", "hw0", "001"]):
        assert "no term in" in term.command(*words, "--term", "trem", status=2)
    assert not (term.folder / "trem").exists()
