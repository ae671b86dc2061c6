"""Due dates, time zones and penalties."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.late import days_after, days_late, penalty
from autograder.course.settings import Late, Settings
from autograder.errors import CourseError
from tests.engine.downloads import save
from tests.engine.term import Term
from tests.engine.toy_course import NORM

NEW_YORK = ZoneInfo("America/New_York")
ZONE = 'time_zone = "America/New_York"'
DUE = "due = 2027-02-05 23:59:00"


@pytest.fixture
def term(tmp_path, monkeypatch):
    return Term(tmp_path, monkeypatch)


def policy(**late):
    return Settings(1, time_zone=NEW_YORK.key, late=Late(percent_per_day=10, **late))


def local(text):
    return datetime.fromisoformat(text).replace(tzinfo=NEW_YORK)


@pytest.mark.parametrize(
    ("due", "handed_in", "grace", "days"),
    [
        ("2027-02-05 23:59", "2027-02-05 23:59:59-05:00", 0, 0),
        ("2027-02-05 23:59", "2027-02-06 04:59:00Z", 0, 0),
        ("2027-02-05 23:59", "2027-02-06 00:00:00-05:00", 0, 1),
        ("2027-02-05 23:59", "2027-02-06 00:14:30-05:00", 15, 0),
        ("2027-02-05 23:59", "2027-02-06 00:15:00-05:00", 15, 1),
        ("2027-02-05 23:59", "2027-02-07 00:14:00-05:00", 15, 1),
        ("2027-02-05 23:59", "2027-02-07 00:15:00-05:00", 15, 2),
        # A day of 25 hours, and one of 23.
        ("2027-11-06 23:59", "2027-11-07 23:59:00-05:00", 0, 1),
        ("2027-03-13 23:59", "2027-03-14 23:59:00-04:00", 0, 1),
        ("2027-03-13 23:59", "2027-03-15 00:00:00-04:00", 0, 2),
        # The first day ends at a time that the clocks show twice, or never.
        ("2027-11-06 01:30", "2027-11-07 01:30:00-05:00", 0, 1),
        ("2027-03-13 02:30", "2027-03-14 03:30:00-04:00", 0, 1),
        # The grace is in real minutes, even as the clocks go back.
        ("2027-11-07 00:59", "2027-11-07 01:10:00-05:00", 30, 1),
    ],
)
def test_days_late(due, handed_in, grace, days):
    settings = policy(grace_minutes=grace)
    late = days_late(datetime.fromisoformat(handed_in), local(due), settings)
    found = penalty(late, settings.late.percent_per_day)
    assert (found.days, found.percent) == (days, 10 * days)


@given(st.integers(0, 365 * 24), st.integers(-5000, 10**6), st.timezones())
def test_a_hand_in_falls_within_the_day_that_it_is_charged_for(hours, minutes, zone):
    start = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=hours)
    due, handed_in = start.astimezone(NEW_YORK), start + timedelta(minutes=minutes)
    found = penalty(days_late(handed_in.astimezone(zone), due, policy()), 10)
    assert handed_in <= days_after(due, found.days, policy())
    assert not found.days or handed_in > days_after(due, found.days - 1, policy())
    assert 0 <= found.applied_to(80) <= 80


@pytest.mark.parametrize(
    ("file", "zone", "days"),
    [
        ("7-1 - A - Feb 4, 2027 1200 PM/a.py", None, "0"),
        ("7-1 - A - Feb 6, 2027 300 AM/a.py", None, ""),
        ("7-1 - A - Feb 6, 2027 300 AM/a.py", "UTC", "0"),
        ("7-1 - A - Feb 6, 2027 300 AM/a.py", "America/New_York", "1"),
        ("a_7_1_a.py", None, "0"),
        ("a_LATE_7_1_a.py", "UTC", ""),
        ("A_7_assignsubmission_file/a.py", "UTC", ""),
        ("a/a.py", None, ""),
    ],
)
def test_a_penalty_is_never_guessed(term, file, zone, days):
    export_zone = f'late.export_time_zone = "{zone}"' if zone else ""
    term.settings(f"{ZONE}\nlate.percent_per_day = 10\n{export_zone}", DUE)
    term.run("--class", save(term.folder, {file: ""}, as_zip=True))
    code = {"0": "100", "1": "90", "": ""}[days]
    assert term.column("score", "days_late", "code") == [("100", days, code)]


@pytest.mark.parametrize(
    ("top", "own", "words"),
    [
        ("", DUE, "needs a time_zone"),
        ('time_zone = "EST"', "", '"EST".*a place'),
        ('time_zone = "america/new york"', "", '"America/New_York"'),
        ('late.export_time_zone = "../x"', "", "export_time_zone"),
        ("late.percent_per_day = 110", "", "percent_per_day"),
        (ZONE, "due = 2027-02-05", "no quotes: 2027-02-05 23:59:00"),
        (ZONE, 'due = "2/5/2027"', "no quotes"),
        (ZONE, "due = 2027-11-07 01:30:00", "clocks of America/New_York change"),
        (ZONE, "due = 2027-03-14 02:30:00", "clocks of America/New_York change"),
        (ZONE, "extensions.a = 2", "needs a due date"),
        (ZONE, f"{DUE}\nextensions.a = 1.5", "a in .*whole days"),
        (ZONE, f"{DUE}\nextensions.a = 2027-02-08", "a date and a time"),
    ],
)
def test_a_deadline_that_is_unclear_is_refused(term, top, own, words):
    term.settings(top, own)
    with pytest.raises(CourseError, match=words):
        _ = term.homework


def test_moving_a_deadline_changes_final_scores_and_grades_nothing(term):
    for student in "abcd":
        term.hand_in(student, fails=[NORM], time="2027-02-07 10:00:00 -08:00")
    top = f"{ZONE}\nlate.percent_per_day = 10"
    term.settings(top, DUE)
    term.marks("student,why-1,why-2", "00a,3,2")
    term.run()
    assert term.column("score", "days_late", "code") == [("80", "2", "64")] * 4
    assert term.column("written", "final")[0] == ("4", "68")
    assert term.column("handed_in", "due")[0] == (
        "2027-02-07 13:00-05:00",
        "2027-02-05 23:59-05:00",
    )
    extensions = """
        [homeworks.hw0_toy.extensions]
        "B@example.edu" = 1
        00c = 2027-02-07 13:00:00
        "Student d" = 2027-01-01 13:00:00
        00z = 1
    """
    term.settings(top, DUE + extensions)
    printed = term.run()
    assert term.column("code") == ["64", "72", "80", "64"]
    assert "Student b (00b): code from 64 to 72" in printed
    assert 'An extension was not used: nobody in this class is "00z"' in printed
    assert len(term.graded) == 1


def test_work_with_no_time_waits_until_staff_say_how_late_it_was(term):
    work = term.hand_in("a")
    term.settings(f"{ZONE}\nlate.percent_per_day = 10", DUE)
    assert "waiting for days_late (no time is given)" in term.run(work)
    assert term.column("score", "days_late", "code") == [("100", "", "")]
    term.marks("student,days_late", f"{work.name},3")
    term.run(work)
    assert term.column("score", "days_late", "code") == [("100", "3", "70")]
    term.decide("set", work.name, "days_late", "")
    term.settings(ZONE, DUE)
    term.run(work)
    assert term.column("days_late", "code") == [("", "100")]
