"""What Gradescope says of a submission, and what the course's policies make of it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, structs

from autograder.course import late
from autograder.course.homework import Homework
from autograder.errors import NotGraded

Time = Annotated[datetime, Meta(tz=True)]
# Gradescope requires a score, and has no way to say that there is none. Its spec is
# silent on negative scores, so this is a sign for staff, and is never read back.
NO_SCORE = -1
HISTORY = "tested"  # The key in `extra_data` under which each result hands them on.
EXTENSIONS = "extensions.json"  # Beside the settings: due dates, by email.
_DAY = timedelta(hours=24)
_SAME_TIME = timedelta(seconds=1)  # The two fields need not be written alike.


class Dates(Struct):
    due_date: Time | None = None


class User(Struct):
    email: str | None = None
    assignment: Dates | None = None  # Their own, with any extension.


class Earlier(Struct):
    submission_time: Time
    score: float | None = None
    autograder_error: bool | None = None
    results: Any = None  # Only the latest has them.


class Tested(Struct):
    """A submission whose student got feedback from the tests."""

    time: Time
    is_held: bool = False  # It has no score yet, and the student was not told.


class Metadata(Struct):
    created_at: Time  # Every policy goes by this, so a regrade changes nothing.
    assignment: Dates
    users: list[User] = []
    previous_submissions: list[Earlier] = []


@dataclass(frozen=True)
class Lateness:
    due: datetime
    penalty: late.Penalty
    may_be_free: bool  # Only the term knows how many free days the student has left.


@dataclass(frozen=True)
class Allowance:
    """Where a submission stands with the limit on submissions a day."""

    limit: int
    used: int  # By the earlier ones of the last 24 hours.
    renewed: datetime  # When the oldest of those stops counting.
    best_score: float | None  # Of all the earlier ones. None if one of them is held.

    @property
    def is_spent(self) -> bool:
        return self.used >= self.limit


def read_metadata(file: Path) -> Metadata:
    try:
        # Not strict, since Gradescope writes some numbers as text.
        return msgspec.json.decode(file.read_bytes(), type=Metadata, strict=False)
    except (OSError, msgspec.DecodeError) as error:
        raise NotGraded(f"The grader cannot read {file.name}: {error}.") from error


def with_bundled_extensions(homework: Homework) -> Homework:
    data = homework.settings_file.with_name(EXTENSIONS).read_bytes()
    dates = msgspec.json.decode(data, type=dict[str, datetime])
    own = structs.replace(homework.own_settings, extensions=dates)
    settings = structs.replace(homework.settings, homeworks={homework.name: own})
    return replace(homework, settings=settings)


def lateness(metadata: Metadata, homework: Homework) -> Lateness | None:
    """A group has one score here, so it gets the latest due date of any member."""
    dates = (_due(user, metadata, homework) for user in metadata.users or [User()])
    due = max(filter(None, dates), default=None)
    if due is None:
        return None
    own, settings = homework.own_settings, homework.settings
    days = late.days_late(metadata.created_at, due, settings)
    may_be_free = bool(days and late.max_free_days(own, settings))
    rate = 0 if may_be_free else late.percent_per_day(own, settings)
    return Lateness(due, late.penalty(days, rate), may_be_free)


def _due(user: User, metadata: Metadata, homework: Homework) -> datetime | None:
    """Return the course's due date, or the later of the user's two extensions."""
    settings, general = homework.own_settings, metadata.assignment.due_date
    personal = user.assignment and user.assignment.due_date
    if settings.due is None:
        return personal or general
    dates = [
        late.extended(settings.due, extension, homework.settings)
        for name, extension in settings.extensions.items()
        if name.strip().casefold() == (user.email or "").casefold()
    ]
    if personal and personal != general:
        dates.append(personal)
    return max([settings.due, *dates])


def history(metadata: Metadata) -> list[Tested]:
    """List the earlier submissions that were graded, or had a score carried over.

    A score of 0 or less could be "not graded", and Gradescope passes on the results of
    only the latest submission. So each result hands this list on. If the chain breaks,
    the doubt is the student's gain.
    """
    handed_on: list[Tested] = []
    for each in metadata.previous_submissions:
        with suppress(KeyError, TypeError, msgspec.ValidationError):
            listed = each.results["extra_data"][HISTORY]
            handed_on += msgspec.convert(listed, list[Tested])
    found = []
    for each in sorted(_earlier(metadata), key=lambda each: each.submission_time):
        time = each.submission_time
        known = [x for x in handed_on if abs(x.time - time) < _SAME_TIME]
        if (each.score or 0) > 0:  # Staff may have regraded it since.
            found.append(Tested(time))
        elif known:
            found.append(Tested(time, known[-1].is_held))
    return found


def allowance(metadata: Metadata, limit: int) -> Allowance:
    """Count neither the submissions that were not graded nor those over the limit."""
    now, tested = metadata.created_at, history(metadata)
    counted: list[datetime] = []
    for each in tested:
        counted = [*_in_the_day_before(each.time, counted), each.time][:limit]
    counted = _in_the_day_before(now, counted)
    best = max([0, *(each.score or 0 for each in _earlier(metadata))])
    return Allowance(
        limit=limit,
        used=len(counted),
        renewed=min(counted, default=now) + _DAY,
        best_score=None if any(each.is_held for each in tested) else best,
    )


def _earlier(metadata: Metadata) -> list[Earlier]:
    """A regrade is also told of those that came after."""
    return [
        each
        for each in metadata.previous_submissions
        if each.submission_time < metadata.created_at and not each.autograder_error
    ]


def _in_the_day_before(moment: datetime, times: list[datetime]) -> list[datetime]:
    return [time for time in times if moment - time < _DAY]
