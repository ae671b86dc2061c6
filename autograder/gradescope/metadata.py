"""What Gradescope says of a submission, and what the course's policies make of it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from autograder.course import late
from autograder.course.homework import Homework
from autograder.errors import NotGraded

Time = Annotated[datetime, Meta(tz=True)]
# Gradescope requires a score, and has no way to say that there is none.
NO_SCORE = -1
EXTENSIONS = "extensions.json"  # Beside the settings: due dates, by email.
_DAY = timedelta(hours=24)


class Dates(Struct):
    due_date: Time | None = None


class User(Struct):
    email: str | None = None
    assignment: Dates | None = None  # Their own, with any extension.


class Earlier(Struct):
    submission_time: Time
    score: float | None = None
    autograder_error: bool | None = None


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
    best_score: float  # Of all the earlier ones.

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


def allowance(metadata: Metadata, limit: int) -> Allowance:
    """Count neither the submissions that were not graded nor those over the limit.

    Gradescope passes on the results of only the last submission, so which were over
    the limit is worked out again from their times.
    """
    now = metadata.created_at
    graded = sorted(
        (each.submission_time, each.score)
        for each in metadata.previous_submissions
        if each.submission_time < now
        and not each.autograder_error
        and each.score is not None
        and each.score != NO_SCORE
    )
    counted: list[datetime] = []
    for time, _ in graded:
        counted = [*_in_the_day_before(time, counted), time][:limit]
    counted = _in_the_day_before(now, counted)
    return Allowance(
        limit=limit,
        used=len(counted),
        renewed=min(counted, default=now) + _DAY,
        best_score=max([0, *(score for _, score in graded)]),
    )


def _in_the_day_before(moment: datetime, times: list[datetime]) -> list[datetime]:
    return [time for time in times if moment - time < _DAY]
