"""The late policy: from the time of a hand-in and a due date to a penalty."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings, Settings

_FURTHEST_ZONES = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))


@dataclass(frozen=True)
class Penalty:
    days: int
    percent: float  # Of the score earned.
    free_days: int = 0  # Those of the days that cost nothing.

    def applied_to(self, score: float) -> float:
        return round(score * (100 - self.percent) / 100, 2)


def days_late(handed_in: datetime, due: datetime, settings: Settings) -> int:
    """Count each day, or part of one, past `due`. Both times need a zone.

    A day ends when the course's clocks show the due time again, so it can last 23 or
    25 hours. The grace follows each day's end, and seconds do not count.
    """
    if handed_in.tzinfo is None or due.tzinfo is None:
        raise ValueError("A time without a zone has no penalty.")
    grace = timedelta(minutes=settings.late.grace_minutes)
    moment = handed_in.astimezone(UTC).replace(second=0, microsecond=0) - grace
    days = max((moment - due).days - 1, 0)
    while moment > days_after(due, days, settings):
        days += 1
    return days


def percent_per_day(own: AssignmentSettings, settings: Settings) -> float:
    general = settings.late.percent_per_day
    return general if own.percent_per_day is None else own.percent_per_day


def max_free_days(own: AssignmentSettings, settings: Settings) -> int:
    """None are spent on an assignment for which being late costs nothing."""
    late = settings.late
    limit = late.max_free_days if own.max_free_days is None else own.max_free_days
    return min(limit, late.free_days) if percent_per_day(own, settings) else 0


def penalty(days: int, rate: float, free_days: int = 0) -> Penalty:
    return Penalty(days, min((days - free_days) * rate, 100), free_days)


def readings(time: datetime, settings: Settings) -> set[datetime]:
    """Return the earliest and the latest moment that `time` may mean."""
    if time.tzinfo:
        return {time}
    if name := settings.late.export_time_zone:
        zoned = [time.replace(tzinfo=ZoneInfo(name), fold=fold) for fold in (0, 1)]
    else:
        zoned = [time.replace(tzinfo=zone) for zone in _FURTHEST_ZONES]
    return {each.astimezone(UTC) for each in zoned}


def days_after(due: datetime, days: int, settings: Settings) -> datetime:
    """Return the same time on the course's clocks, `days` later."""
    if not days:
        return due
    zone = ZoneInfo(settings.time_zone) if settings.time_zone else due.tzinfo
    shown = due.astimezone(zone) + timedelta(days=days)
    # If the clocks show that time twice or never, the student gets the later reading.
    return max(shown.replace(fold=fold).astimezone(UTC) for fold in (0, 1))


def extended(due: datetime, extension: datetime | int, settings: Settings) -> datetime:
    """Return a student's own due date. An extension never brings it forward."""
    if isinstance(extension, int):
        return days_after(due, extension, settings)
    return max(due, extension)
