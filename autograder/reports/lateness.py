"""Each student's due date, and what is certain of how late they were."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from autograder.course.homework import Homework
from autograder.course.late import Penalty, extended, penalty
from autograder.course.settings import Settings
from autograder.errors import AutograderError
from autograder.intake.classes import Platform
from autograder.reports.seats import Seat, Seats, UnknownStudent
from autograder.reports.stored import Listing

ON_TIME = Penalty(0, 0)
STALE_TIME = "Its files have changed, but the roster's time for it has not."
_FURTHEST_ZONES = timezone(timedelta(hours=14)), timezone(timedelta(hours=-12))


def due_dates(
    seats: Seats, homework: Homework
) -> tuple[dict[Seat, datetime], list[str]]:
    """Return everyone's due date, and a warning for each extension that is nobody's.

    That is no error, since its student may not have handed in yet.
    """
    settings, due = homework.settings, homework.own_settings.due
    if due is None:
        return {}, []
    dates, warnings = dict.fromkeys(seats.all, due), []
    where = f"{homework.settings_file}, [homeworks.{homework.name}.extensions]"
    for student, extension in homework.own_settings.extensions.items():
        try:
            seat = seats.find(student)
        except UnknownStudent as error:
            warnings.append(f"An extension was not used: {error}")
        except AutograderError as error:
            raise AutograderError(f"{where}: {error}") from error
        else:
            dates[seat] = max(dates[seat], extended(due, extension, settings))
    return dates, warnings


def certain_penalty(
    listing: Listing, due: datetime, settings: Settings
) -> Penalty | None:
    """Return the penalty only if it is the same whenever the hand-in may have come."""
    if listing.time is None:
        on_time = listing.platform == Platform.CANVAS and not listing.marked_late
        return ON_TIME if on_time else None
    possible = {
        penalty(each, due, settings) for each in readings(listing.time, settings)
    }
    return possible.pop() if len(possible) == 1 else None


def why_uncertain(listing: Listing, settings: Settings) -> str:
    if STALE_TIME in listing.notes:
        return "days_late, or a newer roster (the files changed, but not the time)"
    if listing.time is None:
        late = (
            "marked late, with no time" if listing.marked_late else "no time is given"
        )
        return f"days_late ({late})"
    if settings.late.export_time_zone:
        return "days_late (the clocks changed at that time)"
    return "export_time_zone or days_late (the time has no zone)"


def on_course_clocks(time: datetime | None, settings: Settings) -> datetime | None:
    """Return a time as staff should read it: unchanged, unless it is one moment."""
    if time is None or len(moments := readings(time, settings)) > 1:
        return time
    zone = ZoneInfo(settings.time_zone) if settings.time_zone else time.tzinfo or UTC
    return moments.pop().astimezone(zone)


def readings(time: datetime, settings: Settings) -> set[datetime]:
    """Return the earliest and the latest moment that `time` may mean."""
    if time.tzinfo:
        return {time}
    if name := settings.late.export_time_zone:
        zoned = [time.replace(tzinfo=ZoneInfo(name), fold=fold) for fold in (0, 1)]
    else:
        zoned = [time.replace(tzinfo=zone) for zone in _FURTHEST_ZONES]
    return {each.astimezone(UTC) for each in zoned}
