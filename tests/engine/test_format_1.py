"""Folders that the released autograder wrote open with the same grades.

Never rewrite the files in `format_1`: they stand for the folders of past terms. Each
zip has a folder `out`, and the download and the roster of its last run.

In canvas.zip, A changed an answer after it was marked. B and C are a team, by the
roster's Group column. D has an extension, an override of 0 and a higher earlier grade.
E was not graded, F's fix came by email, G handed in nothing, H left, and Z is nobody.

In moodle_killed.zip, staff marked Q and then gave a new download, with new work by Q
and R and a new time for P. That run was killed before R's turn.
"""

import errno
import json
import os
import shutil
import zipfile
from itertools import count
from pathlib import Path

import pytest
import sqlalchemy as sql

from autograder.grading.grades import Grade
from tests.engine.downloads import zipped
from tests.engine.term import Term, contents, fill_in, grade_failing, named_in, read_csv
from tests.engine.toy_course import DOT, NORM
from tests.support import write_files

FIXTURES = Path(__file__).with_name("format_1")
LATE = 'time_zone = "UTC"\nlate.percent_per_day = 10\nlate.export_time_zone = "UTC"'
OWN = 'due = 2027-02-05 23:59:00\nkeep_higher_score = true\nextensions."004" = 1'
AGAIN = "--class", "download.zip", "--roster", "roster.csv"
BACKUP = "format-1-backup.zip"
SAME = ["submission", "student", "id", "score", "code", "written", "final", "due"]
SAME += ["days_late", "penalty_percent", "override", "why-1", "why-2", NORM, DOT]
REVIEW = "a review of entries for earlier work"


@pytest.fixture
def term(tmp_path, monkeypatch):
    def judge(path):
        named = named_in(path)
        return (
            Grade(not_graded="Broken.") if "broken" in named else grade_failing(named)
        )

    term = Term(tmp_path, monkeypatch)
    term.judge = judge
    term.settings(LATE, OWN)
    return term


def unpack(name, folder):
    shutil.unpack_archive(FIXTURES / f"{name}.zip", folder)
    return folder / "out"


def grades(folder):
    rows = read_csv(folder / "grades.csv")
    return sorted(
        (*map(row.get, SAME), bool(row["not_graded"]), REVIEW in row["waits_for"])
        for row in rows
    )


def row(term, letter, *columns):
    rows = term.column("student", *columns)
    (found,) = (each[1:] for each in rows if each[0] == f"Student {letter}")
    return found


def update(term, folder=None, status=0):
    return term.command("term", "--term", folder or term.out, status=status)


@pytest.mark.parametrize("name", ["canvas", "moodle_killed"])
@pytest.mark.parametrize("way", ["in place", "in a term", "merged", "opened, merged"])
def test_a_folder_opens_with_the_same_grades_and_none_is_made_again(term, name, way):
    old, top = unpack(name, term.folder), term.folder / "term"
    before = grades(old)
    new = old if way == "in place" else top / "hw0_toy"
    if way == "in a term":
        shutil.move(old, new)
        update(term, top)
    if way in ("in place", "opened, merged"):
        update(term)
    if "merged" in way:
        term.command("merge", old, "--term", top)
    assert grades(new) == before and not term.graded
    rows = [row for x in new.glob("upload/canvas.csv") for row in read_csv(x)[1:]]
    uploaded = [[*row.values()][-1] for row in rows]
    finals = [row["final"] for row in read_csv(new / "grades.csv") if row["id"]]
    assert sorted(uploaded) == sorted(filter(None, finals))


def test_the_earliest_folder_opens_though_its_work_is_gone(term):
    shutil.copytree(FIXTURES, term.out, ignore=shutil.ignore_patterns("*.zip"))
    term.settings()
    update(term)
    assert term.column("score", "final") == [("80", "84.5"), ("80", "84.5"), ("", "")]
    letter = (term.out / "group/feedback-1.txt").read_text()
    assert "Well argued." in letter and letter.count("FAILED  vectors.norm") == 1
    term.settings(own="keep_higher_score = true")
    assert "score from 80 to 100" in update(term)
    assert "lacks the code" in term.command("grade", "hw0", "--out", term.out)
    assert not term.graded


@pytest.mark.parametrize("given", [AGAIN, ()])
def test_grading_again_changes_nothing(term, given):
    before = grades(unpack("canvas", term.folder))
    term.command("grade", "hw0", *given, "--out", term.out, status=1)
    assert grades(term.out) == before and term.graded


def test_work_that_was_gone_keeps_its_marks_when_its_download_comes(term):
    before = grades(unpack("canvas", term.folder))
    shutil.rmtree(term.out / "team_2/work")
    (term.out / "team_2/uploads.zip").unlink()
    update(term)
    assert grades(term.out) == before
    assert "Yes." in (term.out / "questions/why-1.html").read_text()
    assert "lacks the code" not in term.run(*AGAIN, status=1)
    assert grades(term.out) == before


def test_earlier_grades_and_entries_are_in_the_history(term):
    unpack("canvas", term.folder)
    printed = term.command("history", "004", "--term", term.out)
    assert "graded: 60." in printed and "graded: 100 (counts)." in printed
    assert "format 1  override: 0" in printed


def test_an_entry_is_still_for_its_own_student_and_its_own_work(term):
    unpack("canvas", term.folder)
    update(term)
    letters = [(term.out / f"team_2/feedback-{n}.txt").read_text() for n in (1, 2)]
    assert ["For B alone." in each for each in letters] == [True, False]
    term.decide("confirm", "001")
    assert row(term, "A", "final") == ("105",)
    write_files(term.folder, {"late.zip": zipped({"team_2_21_vectors.py": ""})})
    term.run("--class", "late.zip", status=1)
    assert row(term, "B", "code", "written", "waits_for") == ("", "3", REVIEW)


def test_a_new_due_date_holds_days_that_were_counted_from_the_old_one(term):
    unpack("canvas", term.folder)
    term.settings(LATE, OWN.replace('"004" = 1', '"004" = 2'))
    update(term)
    assert row(term, "D", "written", "waits_for") == ("", REVIEW)


def test_marks_csv_is_read_as_last_saved_and_stays_in_use(term):
    marks = unpack("canvas", term.folder) / "marks.csv"
    fill_in(marks, {"Student F": {"why-1": "3"}, "Student D": {"override": ""}})
    saved = marks.read_bytes()
    update(term)
    assert row(term, "F", "final") + row(term, "D", "code") == ("104", "90")
    assert marks.read_bytes() == saved
    fill_in(marks, {"Student F": {"why-2": "2"}})  # It still names H, who has left.
    update(term)
    assert row(term, "F", "final") == ("105",)
    assert row(term, "A", "waits_for") == (REVIEW,)


def test_a_sheet_that_nobody_had_filled_is_issued_afresh(term):
    marks = unpack("moodle_killed", term.folder) / "marks.csv"
    blank = "student,why-1,why-2,days_late,override,confirm,comment\r\n024,,,,,,\r\n"
    marks.write_bytes(blank.encode("utf-8-sig"))
    update(term)
    assert [bool(each["issued"]) for each in read_csv(marks)] == [True] * 4


def test_the_next_roster_may_break_up_a_team(term):
    unpack("canvas", term.folder)
    roster = term.folder / "roster.csv"
    roster.write_text(roster.read_text().replace("003,Team", "003,"))
    term.run(*AGAIN, status=1)
    assert row(term, "B", "score") + row(term, "C", "score") == ("80", "")


def test_a_killed_run_carries_on_and_what_it_held_stays_held(term):
    unpack("moodle_killed", term.folder)
    term.run(*AGAIN, status=1)
    assert term.column("score", "code", "why-1", "why-2") == [
        ("", "", "", ""),
        ("80", "", "", "2"),  # The worksheet's time was for Q's and R's earlier work.
        ("80", "", "", ""),
        ("100", "100", "", ""),
    ]
    term.decide("choose", "021", "1")
    assert row(term, "P", "score") == ("100",)


def test_what_a_killed_run_left_of_earlier_work_is_not_graded(term):
    unpack("moodle_killed", term.folder)
    term.command("grade", "hw0", "--out", term.out, status=1)
    assert row(term, "R", "score") == ("",)


def test_the_backup_is_the_folder_as_it_was(term):
    before = contents(unpack("canvas", term.folder))
    assert BACKUP in update(term)
    update(term)
    shutil.unpack_archive(term.out / BACKUP, term.folder / "restored")
    assert contents(term.folder / "restored") == before
    assert not list(term.out.glob("*/history.json"))


def test_staffs_own_files_stay_and_an_old_copy_of_the_marks_is_not_read(term):
    before = grades(unpack("canvas", term.folder))
    names = ["notes.txt", BACKUP, "team_2/notes.txt", "team_2/work/fix.zip"]
    names += ["team_2/feedback-draft.txt", "upload/sent.csv", "mine/history.json"]
    own = dict.fromkeys(names, b"Mine.") | {"marks old.csv": b"student,why-1\n006,0"}
    write_files(term.out, own)
    assert "format-1-backup-2.zip" in update(term)
    update(term)
    assert own.items() <= contents(term.out).items() and grades(term.out) == before


def test_even_a_command_that_only_reads_shuts_out_the_older_autograder(term):
    unpack("canvas", term.folder)
    term.command("history", "--term", term.out)
    assert json.loads((term.out / "class.json").read_text()) == {"format_version": 2}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("class.json", "{"),
        ("class.json", '{"format_version": 3}'),
        ("team_2/history.json", "{"),
        ("marks.csv", "student,why-1\n001,4"),
    ],
)
def test_a_folder_that_cannot_be_read_whole_is_left_alone(term, name, text):
    write_files(unpack("canvas", term.folder), {name: text})
    before = contents(term.out), sorted(term.out.rglob("*"))
    update(term, status=2)
    assert (contents(term.out), sorted(term.out.rglob("*"))) == before


def test_it_may_be_killed_at_any_write(term, monkeypatch):
    """Copy the folder as it is before each rename, deletion and commit."""
    original = contents(unpack("moodle_killed", term.folder))
    states, numbers = {}, count()

    def keep_a_copy(*_):
        files = frozenset(contents(term.out).items())
        key = files, (term.out / "term.db").stat().st_size
        if key not in states:
            states[key] = shutil.copytree(term.out, term.folder / str(next(numbers)))

    def watched(function):
        return lambda *given, **named: keep_a_copy() or function(*given, **named)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", watched(Path.replace))
        patch.setattr(Path, "unlink", watched(Path.unlink))
        sql.event.listen(sql.Engine, "commit", keep_a_copy)
        try:
            update(term)
        finally:
            sql.event.remove(sql.Engine, "commit", keep_a_copy)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # It is slow.
    unbroken, imports = grades(term.out), term.command("history", "--term", term.out)
    early = [x for x in states.values() if "homework" in (x / "class.json").read_text()]
    assert len(early) > 5
    # Once class.json has changed, it is any run's writing, so a sample is enough.
    for folder in [*early, *list(states.values())[len(early) :: 8]]:
        update(term, folder)
        assert grades(folder) == unbroken
        assert term.command("history", "--term", folder).count("\n") == imports.count(
            "\n"
        )
        assert contents(folder).keys() == contents(term.out).keys()
        with zipfile.ZipFile(folder / BACKUP) as backup:
            assert {name: backup.read(name) for name in original} == original
    assert not term.graded


def test_with_no_room_for_the_backup_nothing_changes(term, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(unpack("canvas", term.folder))
    monkeypatch.setattr(zipfile.ZipFile, "write", fail)
    assert "room" in update(term, status=2)
    assert contents(term.out) == before


def test_two_sections_merge_once_and_their_folders_stay_as_they_were(term):
    old = [unpack(name, term.folder / name) for name in ("canvas", "moodle_killed")]
    before = list(map(contents, old))
    term.command("merge", *old, "--term", "term")
    imports = term.command("history", "--term", "term")
    assert "brought in before" in term.command("merge", *old, "--term", "term")
    assert term.command("history", "--term", "term") == imports
    assert grades(term.folder / "term/hw0_toy") == sorted(
        grades(old[0]) + grades(old[1])
    )
    assert list(map(contents, old)) == before


def test_a_merge_does_not_bring_back_an_older_roster(term):
    old, top = unpack("canvas", term.folder), term.folder / "term"
    os.utime(old / "class.json", (0, 0))
    roster = term.folder / "roster.csv"
    roster.write_text(roster.read_text().replace("G,7,007", "New,10,010"))
    term.command("roster", roster, "--term", top)
    term.command("merge", old, "--term", top)
    students = term.column("student", file=top / "hw0_toy/grades.csv")
    assert "Student New" in students and "Student G" not in students


def test_a_folder_in_a_term_is_brought_in_or_else_staff_are_told_how(term):
    old, top = unpack("canvas", term.folder), term.folder / "term"
    before = grades(old)
    update(term)
    home = shutil.move(old, top / "hw0_toy")
    assert "Rename it" in term.command("merge", home, "--term", top, status=2)
    apart = home.rename(top / "hw0")
    assert "not part of" not in term.command("merge", apart, "--term", top)
    assert grades(home) == before
    assert "brought in before" in term.command("merge", apart, "--term", top)
    term.command("merge", home, "--term", top)
