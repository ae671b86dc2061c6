"""Downloads and rosters that disagree on which is newer, and groups that change."""

import os
from datetime import UTC, datetime
from itertools import count

import pytest

from tests.engine.downloads import metadata, save
from tests.engine.test_later_work import (
    CANVAS,
    DUE,
    IN_DOUBT,
    LATE,
    OUTDATED,
    ROSTER,
    attachment,
    first,
    moodle,
    run,
    start,
)
from tests.engine.toy_course import DOT
from tests.support import write_files

TIMES = "Name,SID,Canvas ID,Submitted\nStudent A,001,7,{}\nStudent B,002,8,"
_numbers = count()


@pytest.fixture
def term(tmp_path, monkeypatch):
    return start(tmp_path, monkeypatch)


def saved(term, files, day, as_zip=True):
    """Return a download that was saved at noon on a day of March 2021."""
    export = save(term.folder / f"saved {next(_numbers)}", files, as_zip)
    time = datetime(2021, 3, day, 12, tzinfo=UTC).timestamp()
    os.utime(export, (time, time))
    return export


def give(term, export, roster=ROSTER, status=0):
    write_files(term.folder, {"roster.csv": roster})
    return term.run("--class", export, "--roster", "roster.csv", status=status)


def gradescope(*submissions):
    """Each is its number, which is also its day, its code and its students."""
    described = {
        f"submission_{n}": (f"2027-02-0{n} 12:00:00.000000000 Z", *students)
        for n, _, *students in submissions
    }
    files = {f"submission_{n}/a.py": code for n, code, *_ in submissions}
    return files | {"submission_metadata.yml": metadata(described)}


def test_moodle_gets_no_number_that_a_roster_has_not_confirmed(term):
    export = save(term.folder, {"Owls_7_assignsubmission_file/a.py": ""}, as_zip=True)
    assert "left out of Moodle's gradebook file: 1" in term.run("--class", export)
    assert not (term.out / "upload/moodle.csv").exists()


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize("name", ["001/a.py", "Student A_7_assignsubmission_file/a.py"])
def test_an_unseen_older_download_with_no_times_replaces_nothing(term, name, as_zip):
    older, newer = (saved(term, {name: c}, d, as_zip) for c, d in [(DOT, 1), ("", 2)])
    give(term, newer)
    for _ in range(2):
        give(term, older, status=1)
        assert first(term, "score", "waits_for") == ("", IN_DOUBT)
    term.decide("choose", "001", 1)
    for export in (newer, older):
        give(term, export)
        assert first(term, "score") == "100"


@pytest.mark.parametrize("day", [4, 6])
def test_a_worksheet_of_another_day_does_not_retime_the_same_files(term, day):
    run(term, *moodle(DOT, day=5))
    for _ in range(2):
        run(term, *moodle(DOT, day), status=1)
        assert "has changed, but its files have not" in first(term, "not_graded")
    run(term, *moodle("", day=6))
    assert first(term, "code") == "90"


def test_the_same_files_may_be_handed_in_again_on_moodle(term):
    run(term, *moodle("", day=5))
    run(term, *moodle("", day=6), status=1)
    term.decide("choose", "001", 1)
    run(term, *moodle("", day=6))
    assert first(term, "code") == "90"


@pytest.mark.parametrize("days", [(5, 6), (6, 5)])
def test_the_day_on_which_a_zip_was_saved_decides_nothing(term, days):
    (old, worksheet), (new, _) = moodle(DOT, day=5), moodle("", day=5)
    worksheet = worksheet.replace("2027-02", "2021-03")
    give(term, saved(term, old, days[0]), worksheet)
    give(term, saved(term, new, days[1]), worksheet, status=1)
    assert first(term, "score", "waits_for") == ("", IN_DOUBT)
    term.decide("choose", "001", 2)
    term.decide("set", "001", "days_late", 0)
    assert first(term, "code") == "100"


def test_an_email_never_gets_the_time_of_the_work_that_it_replaces(term):
    roster = TIMES.format("2027-02-05 12:00")
    run(term, attachment(1, {"vectors.py": DOT}), roster)
    run(term, {"001/vectors.py": ""}, roster, as_zip=False, status=1)
    term.decide("choose", "001", 2)
    for _ in range(2):
        run(term, {"001/vectors.py": ""}, roster, as_zip=False)
        assert first(term, "score", "code") == ("100", "")


def test_an_email_does_not_get_moodles_time(term):
    run(term, {"001/vectors.py": ""}, moodle("", day=5)[1])
    assert first(term, "score", "code") == ("100", "")


def test_an_emails_time_may_be_corrected_in_any_later_run(term):
    run(term, {"001/vectors.py": ""}, TIMES.format("2027-02-07 12:00"))
    run(term, {"studentb_8_1_vectors.py": ""}, TIMES.format("2027-02-06 12:00"))
    assert first(term, "code") == "90"


def test_a_group_with_two_times_gets_neither(term):
    roster = "SID,Group,Submitted\n001,T,2027-02-05 12:00\n002,T,2027-02-07 12:00"
    run(term, {"T/vectors.py": ""}, roster)
    assert term.column("score", "code") == [("100", "")] * 2


def test_an_edit_that_is_undone_in_place_stops_counting(term):
    for code, score in [(DOT, "80"), ("", "100"), (DOT, "80"), (DOT, "80")]:
        give(term, write_files(term.export, {"001/a.py": code, "002/a.py": ""}))
        assert first(term, "score") == score


def test_work_that_was_filed_under_the_wrong_student_leaves_them(term):
    give(term, write_files(term.export, {"002/vectors.py": DOT}))
    for old, new, scores in [("002", "001", ["80", ""]), ("001", "002", ["", "80"])]:
        (term.export / old).rename(term.export / new)
        give(term, term.export)
        assert term.column("score") == scores


@pytest.mark.parametrize("roster", [True, False])
def test_each_students_latest_submission_in_one_export_counts(term, roster):
    files = gradescope((2, DOT, 1, 2), (3, "", 2, 3), (1, "broken", 3))
    write_files(term.folder, {"roster.csv": "SID\n001\n002\n003"})
    export = save(term.folder, files, as_zip=True)
    printed = term.run("--class", export, *["--roster", "roster.csv"] * roster)
    assert term.column("id", "score") == [("001", "80"), ("002", "100"), ("003", "100")]
    assert "older" not in printed


def test_a_student_who_is_taken_out_of_a_group_loses_its_grade(term):
    roster = "Name,SID\nStudent One,001\nStudent Twin,002"
    before, after = gradescope((4, "", 1, 2)), gradescope((4, "", 1), (3, DOT, 2))
    run(term, before, roster)
    run(term, after, roster, status=1)
    assert term.column("score") == ["100", ""]
    term.decide("choose", "002", 2)
    for files in (after, before):
        run(term, files, roster)
        assert term.column("score") == ["100", "80"]
    term.out = term.folder / "with no work of their own"
    run(term, before, roster)
    run(term, gradescope((4, "", 1)), roster, status=1)
    term.decide("choose", "002", "--without", 1)
    assert "Handed in nothing: 1" in run(term, gradescope((4, "", 1)), roster)
    assert term.column("score") == ["100", ""]


@pytest.mark.parametrize(("days", "codes"), [(2, ["80", ""]), (0, ["100", "100"])])
def test_days_late_from_before_an_extension_are_held(term, days, codes):
    work = {"studenta_LATE_7_1_vectors.py": ""}
    term.marks("student,days_late", f"001,{days}")
    run(term, work, CANVAS)
    assert first(term, "code") == codes[0]
    term.settings(LATE, f"{DUE}\nextensions.001 = 2")
    assert (f"{OUTDATED}A (001): days_late" in run(term, work, CANVAS)) == bool(days)
    assert first(term, "code") == codes[1]


def test_days_late_are_not_shared_with_a_member_who_has_an_extension(term):
    term.settings(LATE, f"{DUE}\nextensions.00b = 2")
    term.hand_in("a", "b", "c", time="2027-02-07 12:00:00 Z")
    term.marks("student,days_late", "00a,1")
    term.run()
    assert term.column("code") == ["90", "100", "90"]
