"""Share one member's marks with the rest of their group."""

from collections import defaultdict
from datetime import datetime

from autograder.course.homework import Homework
from autograder.course.questions import load_questions
from autograder.reports.marks import DAYS_LATE, Marks
from autograder.reports.seats import Seat, Seats


def share_within_groups(
    marks: dict[Seat, Marks],
    seats: Seats,
    due: dict[Seat, datetime],
    homework: Homework,
) -> None:
    """Share the written marks, and the days late among those with one due date."""
    questions = [each.name for each in load_questions(homework)]
    sharers: dict[tuple[str, str, datetime | None], list[Marks]] = defaultdict(list)
    for seat in seats.all:
        if seat.listing and len(seat.listing.students) > 1:
            member = marks.setdefault(seat, Marks())
            sharers[DAYS_LATE, seat.listing.name, due.get(seat)].append(member)
            for question in questions:
                sharers[question, seat.listing.name, None].append(member)
    for (column, _, _), members in sharers.items():
        _share(column, members)


def _share(column: str, members: list[Marks]) -> None:
    """Fill a member's empty cell if all the others who have a number there agree."""
    given = {each.numbers[column] for each in members if column in each.numbers}
    if len(given) != 1:
        return
    is_outdated = any(column in each.outdated for each in members)
    for member in members:
        if is_outdated and column not in member.numbers:
            member.outdated.add(column)
        member.numbers[column] = min(given)
