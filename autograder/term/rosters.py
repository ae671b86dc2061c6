"""What the rosters say of one assignment: its teams, its numbers and its times."""

import math
import statistics
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from autograder.course.assignments import Course
from autograder.course.late import readings
from autograder.platforms.people import RosterRow
from autograder.term.facts import Attempt, Doubt, Facts, Import, Source
from autograder.term.students import Enrolment, Student, Students

Owners = dict[Attempt, tuple[Student, ...]]


def rows_for(
    name: str, facts: Facts, students: Students, course: Course
) -> dict[Student, RosterRow]:
    """Give each student of the rosters one row, as it stands for this assignment."""
    teams, folders = _teams(name, facts, students), set()
    rows = {
        student: RosterRow(student.person, team=teams.get(student, ""))
        for student in students.all
        if student.enrolment in (Enrolment.ENROLLED, Enrolment.LEFT)
    }
    for attempt in facts.attempts_at(name):
        folders |= {attempt.name.casefold(), f"{attempt.name}.zip".casefold()}
    rosters = [each for each in facts.imports if each.source is Source.ROSTER]
    for roster in sorted(rosters, key=lambda each: each.assignment == name):
        is_own = is_for(roster, name, facts, course)
        for student, new in students.members(roster):
            row = rows[student]
            if is_own and not set(new.person.ids) <= set(row.person.ids):
                person = student.person.completed_by(new.person)
                row = replace(row, person=person.completed_by(row.person))
            if is_own and (new.time_from or new.due or new.note):  # A platform's word.
                row = replace(row, due=new.due, note=new.note)
            if is_own or new.submission.casefold() in folders:
                row = replace(row, submission=new.submission)
            family_first = new.last_name_first or row.last_name_first
            rows[student] = replace(row, last_name_first=family_first)
    return rows


def is_for(roster: Import, name: str, facts: Facts, course: Course) -> bool:
    """Tell if a roster's times are this assignment's, and not reused from another."""
    if roster.assignment != name:
        return False
    times = {row.time for row in roster.rows if row.time}
    if not times:
        return True
    settings = course.settings
    every = {**settings.homeworks, **settings.assignments}
    dues = {other: each.due for other, each in every.items() if each.due}
    also_for = [  # In the order in which the same times were given.
        each.assignment
        for each in facts.imports
        if 2 * len(times & {row.time for row in each.rows}) > len(times)
        and each.assignment
    ]
    if not dues.keys() >= set(also_for):
        return also_for[0] == name
    middle = statistics.median_low(min(readings(each, settings)) for each in times)
    rivals = [x for x in dues if x in also_for or dues[x] < dues[name]]
    return min(abs(dues[x] - middle) for x in rivals) == abs(dues[name] - middle)


def with_roster_times(
    owners: Owners, name: str, facts: Facts, students: Students, course: Course
) -> dict[str, Attempt]:
    """Return, by key, the attempts with the times that rosters give them.

    A roster and a download are fetched apart, so either may be the older. A time is
    therefore only for the work that it first came with.
    """
    timed = {each.key: each for each in owners}
    first_with = {
        (student, each.roster_time): each.content
        for each in owners
        for student in owners[each]
        if each.roster_time
    }
    # However it is packed, the same work has one time.
    time_of = {(owners[x], x.content): x.roster_time for x in owners if x.roster_time}
    moved: dict[tuple[Student, datetime], str] = {}
    for attempt, rows in _listed(owners, name, facts, students, course):
        times = {
            r.time for r in rows if r.time and r.time_from in ("", attempt.platform)
        }
        if len(times) != 1:  # Of a team's two, neither is known to be right.
            continue
        time, now = times.pop(), timed[attempt.key]
        keys = [(student, time) for student in owners[attempt]]
        if any(first_with.get(key, attempt.content) != attempt.content for key in keys):
            continue
        # A platform's time moves with the work. Staff type the others, and fix them.
        work = owners[attempt], attempt.content
        if time_of.get(work, time) != time and all(row.time_from for row in rows):
            moved |= dict.fromkeys(keys, attempt.key)
        else:
            first_with |= dict.fromkeys(keys, attempt.content)
            time_of[work], timed[attempt.key] = time, replace(now, roster_time=time)
    for (student, time), key in moved.items():
        if (student, time) not in first_with:  # No download has explained it.
            both = time, timed[key].roster_time or time
            last = max(both, key=lambda each: max(readings(each, course.settings)))
            timed[key] = replace(timed[key], roster_time=last, doubt=Doubt.TIME_MOVED)
    return timed


def _listed(
    owners: Owners, name: str, facts: Facts, students: Students, course: Course
) -> Iterator[tuple[Attempt, list[RosterRow]]]:
    """Pair each roster's rows with the work that came with it, or else the nearest."""
    rosters = [
        each
        for each in facts.imports
        if any(row.time for row in each.rows) and is_for(each, name, facts, course)
    ]
    by_key = {each.key: each for each in owners}
    brought = []  # Each download, with each student's last attempt in it.
    for download in facts.downloads(name) if rosters else ():
        attempts = [by_key[key] for key in download.attempts if key in by_key]
        attempts.sort(key=lambda each: each.sequence or 0)
        brought.append((download, {s: each for each in attempts for s in owners[each]}))
    pairs = []
    for roster in rosters:
        rows = dict(students.members(roster))
        nearest: dict[Student, Attempt] = {}
        for download, work in brought:
            is_before = download.number < roster.number
            nearest = nearest | work if is_before else work | nearest
        for download, work in brought:
            if download.roster == roster.number:
                pairs.append((download.number, work, rows))
                nearest = {s: each for s, each in nearest.items() if s not in work}
        pairs.append((roster.number, nearest, rows))
    for _, work, rows in sorted(pairs, key=lambda pair: pair[0]):
        for attempt in dict.fromkeys(work.values()):
            if attempt.time is None:
                yield attempt, [rows[s] for s in owners[attempt] if s in rows]


def _teams(name: str, facts: Facts, students: Students) -> dict[Student, str]:
    """Teams that change once an assignment has begun stay as they were for it."""
    numbers = (each.number for each in facts.imports if each.assignment == name)
    begun = min(numbers, default=math.inf)
    lists = [each for each in facts.imports if any(row.team for row in each.rows)]
    own = [each for each in lists if each.assignment == name or each.number < begun]
    first = {each.digest: each.number for each in reversed(lists)}
    own.sort(key=lambda each: first[each.digest])  # An old list is old, if given again.
    return {s: row.team for x in own or lists[:1] for s, row in students.members(x)}
