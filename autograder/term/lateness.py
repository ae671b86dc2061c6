"""How late each student was, and what that costs once their free days are spent."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.course import late
from autograder.course.assignments import Assignment
from autograder.course.settings import Settings
from autograder.platforms import PLATFORMS
from autograder.term.entries import Entry
from autograder.term.facts import Attempt
from autograder.term.scores import Score, Why


def set_days_late(
    score: Score, entry: Entry, assignment: Assignment, settings: Settings
) -> None:
    """Set `days_late` only if it is the same whenever the work may have come."""
    submission, due = score.submission, assignment.settings.due
    if entry.decisions:
        is_confirmed = all(each.is_confirmed for each in entry.decisions)
        if entry.value and score.due != due and not is_confirmed:
            score.wait(Why.DAYS_BESIDE_EXTENSION, "days_late")
        elif isinstance(entry.value, float | int):
            score.days_late = int(entry.value)
    elif not submission or not score.due:
        score.days_late = 0
    elif submission.work:
        last = submission.counted.attempts[-1]
        found = _by_the_platform(
            last, score.time, score.due, due or score.due, settings
        )
        if isinstance(found, int):
            score.days_late = found
        elif late.percent_per_day(assignment.settings, settings):
            score.wait(found)


def _by_the_platform(
    last: Attempt,
    time: datetime | None,
    own_due: datetime,
    due: datetime,
    settings: Settings,
) -> int | Why:
    if time is None:
        if last.marked_late:
            return Why.MARKED_LATE
        return 0 if PLATFORMS[last.platform].marks_late_work else Why.NO_TIME
    moments = late.readings(time, settings)
    if last.marked_late and max(moments) < due:  # One of the two is wrong.
        return Why.MARKED_LATE
    possible = {late.days_late(each, own_due, settings) for each in moments}
    return possible.pop() if len(possible) == 1 else Why.NO_ZONE


def set_penalties(
    term: Iterable[tuple[Assignment, list[Score]]], settings: Settings
) -> None:
    """Spend each student's free days in order of due date.

    Work whose lateness is not known may have spent some. So this keeps the fewest and
    the most that a student may have left, and a penalty waits if it depends on which.
    """
    allowance = settings.late.free_days
    left: dict[str, tuple[int, int]] = defaultdict(lambda: (allowance, allowance))
    never = datetime.max.replace(tzinfo=UTC)
    for assignment, scores in sorted(
        term, key=lambda x: (x[0].settings.due or never, x[0].name)
    ):
        rate = late.percent_per_day(assignment.settings, settings)
        limit = late.max_free_days(assignment.settings, settings)
        team_has: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for score in scores if settings.late.team_free_days == "fewest" else ():
            if score.submission and _spends(score) and score.days_late != 0:
                team_has[score.submission.name].append(left[score.student])
        for score in scores:
            own = left[score.student]
            pooled = team_has.get(
                score.submission.name if score.submission else "", [own]
            )
            fewest, most = (min(each) for each in zip(*pooled, strict=True))
            days = score.days_late
            wanted = min(limit, limit if days is None else days) * _spends(score)
            surely, at_most = min(wanted, fewest) * (days is not None), min(
                wanted, most
            )
            left[score.student] = max(own[0] - at_most, 0), own[1] - surely
            if days is not None and surely == at_most:
                score.penalty = late.penalty(days, rate, surely)
            elif days is not None:
                score.wait(Why.FREE_DAYS)
            if allowance and len(set(left[score.student])) == 1:
                score.free_days_left = left[score.student][0]


def _spends(score: Score) -> bool:
    return not score.is_excused and score.total_override is None


def on_the_platform(due: datetime, settings: Settings) -> datetime:
    """Give a zone to a due date that a platform wrote without one."""
    zone = settings.late.export_time_zone or settings.time_zone or "UTC"
    return due if due.tzinfo else due.replace(tzinfo=ZoneInfo(zone))


def on_course_clocks(time: datetime | None, settings: Settings) -> datetime | None:
    """Return a time as staff should read it: unchanged, unless it is one moment."""
    if time is None or len(moments := late.readings(time, settings)) > 1:
        return time
    zone = ZoneInfo(settings.time_zone) if settings.time_zone else time.tzinfo or UTC
    return moments.pop().astimezone(zone)
