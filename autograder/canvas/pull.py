"""Bring an assignment's roster, teams, due dates and attempts into the term."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from autograder.canvas.api import Api, Attachment, Column, Record, User
from autograder.canvas.carrying import keep_decisions
from autograder.canvas.connection import Refused
from autograder.course.assignments import Assignment
from autograder.digest import digest_of
from autograder.errors import AutograderError
from autograder.platforms import PLATFORMS
from autograder.platforms.base import HandIn
from autograder.platforms.canvas import ANONYMOUS, Canvas
from autograder.platforms.people import (
    GradeColumn,
    Person,
    Roster,
    RosterRow,
    id_key,
    squashed,
)
from autograder.term import imports
from autograder.term.facts import Attempt, Import, Source
from autograder.term.session import Session
from autograder.work.copying import Upload
from autograder.work.names import some
from autograder.work.tree import OnDisk

# Its time, its number, its name, and the file or else the text that was typed.
_Piece = tuple[datetime, int, str, Attachment | str]


def pull(
    session: Session,
    api: Api,
    assignment: Assignment,
    on_progress: Callable[[int, int], object],
) -> None:
    name, column = assignment.name, api.column()
    if column.anonymize_students:
        raise AutograderError(ANONYMOUS)
    users = {each.id: each for each in sorted(api.students(), key=lambda x: x.id)}
    if not users:
        raise AutograderError(f"Canvas lists no students for {api.place}.")
    records, teams = api.records("submission_history"), _teams(api, column)
    sections = {each.id: each.name for each in api.sections()}
    rows = tuple(
        _row(user, sections, teams.get(user.id, ""), records.get(user.id), column)
        for user in users.values()
    )
    heading = f"{column.name} ({column.id})"
    grades = GradeColumn(Canvas.name, heading, column.name, column.points_possible)
    before, first = session.book(name), len(session.term.facts.all_imports)
    roster = imports.add_roster(session, Roster(rows, (grades,)), api.place, name)
    session.warnings += _warnings(assignment, column, users, records)
    hand_ins = list(_hand_ins(users, records, teams))
    attempts = list(_kept(session, api, assignment, hand_ins, on_progress))
    new = Import(
        source=Source.DOWNLOAD,
        assignment=name,
        path=api.place,
        digest=digest_of([each.key for each in attempts]),
        roster=roster.number,
    )
    if attempts:
        number = imports.add_download(session, new, attempts).number
        if len(session.term.facts.all_imports) > first:
            keep_decisions(session, before, attempts, number)


def _teams(api: Api, column: Column) -> dict[int, str]:
    """The term takes "Team 1" and "team-1" for one, so such names gain their ids."""
    groups = api.groups(column.group_category_id) if column.group_category_id else {}
    keys = {group: id_key(squashed(group.name)) for group in groups}
    counts = Counter(["", *keys.values()])
    return {
        member.id: group.name + f" ({group.id})" * (counts[keys[group]] > 1)
        for group, members in groups.items()
        for member in members
    }


def _row(
    user: User,
    sections: dict[int, str],
    team: str,
    record: Record | None,
    column: Column,
) -> RosterRow:
    own = {sections.get(x.course_section_id or 0, "") for x in user.enrollments}
    person = Person.of(
        user.sortable_name or user.name,
        " and ".join(sorted(own - {""})),
        sid=user.sis_user_id or "",
        email=user.email or "",
        login=user.login_id or "",
        canvas_id=str(user.id),
    )
    due, notes = record.cached_due_date if record else None, []
    if record and record.submitted_at and column.due_at and not due:
        due = record.submitted_at
        notes.append("In Canvas they have no due date, so they are not late.")
    if record and record.submitted_at and not record.files:
        notes.append("Their latest attempt in Canvas has no files.")
    return RosterRow(
        person,
        team=team,
        time_from=Canvas.name,
        due=_to_the_minute(due),
        note=" ".join(notes),
    )


def _to_the_minute(due: datetime | None) -> datetime | None:
    """Canvas writes 23:59 as 23:59:59, which is no extension."""
    return due.replace(second=0, microsecond=0) if due else None


def _warnings(
    assignment: Assignment,
    column: Column,
    users: dict[int, User],
    records: dict[int, Record],
) -> Iterator[str]:
    ours, theirs = map(_to_the_minute, (assignment.settings.due, column.due_at))
    if theirs and not ours:
        yield f"{assignment.name} has no due in the settings, so nobody is late."
    elif theirs and ours and theirs != ours:
        yield (
            f"Canvas has {assignment.name} due at {theirs.astimezone(ours.tzinfo)}, "
            f"and the settings at {ours}. The later one counts."
        )
    others = [str(k) for k, x in records.items() if x.submitted_at and k not in users]
    if others:
        yield (
            "Work was left in Canvas whose senders are not active students, such as "
            f"its test student. Their Canvas IDs: {some(others)}."
        )


def _pieces(record: Record) -> list[_Piece]:
    """As in a download, each file is an attempt, and text counts only without any."""
    files: list[_Piece] = []
    typed: list[_Piece] = []
    for each in (*record.submission_history, record):
        if time := each.submitted_at:
            files += [(time, x.id, x.display_name, x) for x in each.files]
            if text := each.body or each.url:
                name = "text.html" if each.body else "link.html"
                typed.append((time, each.attempt or 1, name, text))
    return files or typed


def _hand_ins(
    users: dict[int, User], records: dict[int, Record], teams: dict[int, str]
) -> Iterator[tuple[HandIn, _Piece]]:
    """Name each as a download would. Canvas gives every member a team's attempts."""
    pieces: dict[object, _Piece] = {}
    senders: dict[object, dict[int, Person]] = defaultdict(dict)
    for user in (each for each in users.values() if each.id in records):
        name = re.sub(r"\W", "", (user.sortable_name or user.name).lower())
        for piece in _pieces(records[user.id]):
            time, number, _, source = piece
            is_file = isinstance(source, Attachment)
            key: object = (
                time,
                number,
                None if is_file else (source, teams.get(user.id, user)),
            )
            pieces[key] = piece
            senders[key][user.id] = Person.of(name, canvas_id=str(user.id))
    for key, piece in sorted(pieces.items(), key=lambda each: each[1][:2]):
        first, people = min(senders[key]), tuple(senders[key].values())
        name = re.sub(r"\W", "", teams.get(first, people[0].name).lower())
        time, number, _, source = piece
        is_file = isinstance(source, Attachment)
        hand_in = HandIn(
            name=f"{name}_{first}".lstrip("_"),
            account=str(first),
            people=people,
            time=time,
            sequence=number,
            return_as=f"{name}_{first}_{number}_" * is_file,
        )
        yield hand_in, piece


def _kept(
    session: Session,
    api: Api,
    assignment: Assignment,
    hand_ins: list[tuple[HandIn, _Piece]],
    on_progress: Callable[[int, int], object],
) -> Iterator[Attempt]:
    """Fetch, one at a time, only what the term lacks."""
    term = session.term
    known = {
        (each.people, each.time, each.sequence): each
        for each in term.facts.attempts_at(assignment.name)
        if each.platform == Canvas.name and imports.is_kept(each, term)
    }
    sources = (piece[-1] for _, piece in hand_ins)
    size = sum(x.size or 0 for x in sources if isinstance(x, Attachment))
    if size > imports.MAX_COPIED_GB * 2**30:
        raise AutograderError(
            f"{api.place} has more than {imports.MAX_COPIED_GB} GB of work. Download "
            "it in parts, and give each to --class."
        )
    for done, (hand_in, (*_, name, source)) in enumerate(hand_ins):
        on_progress(done, len(hand_ins))
        if old := known.get((hand_in.people, hand_in.time, hand_in.sequence)):
            yield old
            continue
        name = re.sub(r'[\0/\\:*?"<>|]+', "_", name)  # As in a download.
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "upload")
            hand_in.uploads = [Upload(name, OnDisk(file))]
            try:
                if isinstance(source, Attachment):
                    api.download(source, file)
                else:
                    file.write_text(source, encoding="utf-8", errors="replace")
            except Refused as error:
                hand_in.problem = f"{name} could not be fetched. {error}"
            yield imports.keep(term, hand_in, PLATFORMS[Canvas.name], assignment)
