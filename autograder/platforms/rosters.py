"""Read a roster: a list that staff typed, or any platform's own export of the class."""

import re
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.platforms import SERVICES
from autograder.platforms.people import EMAIL, LOGIN, SID, Person, Roster, RosterRow
from autograder.platforms.sheets import Line, Sheet, SheetError, listed, read_sheet
from autograder.platforms.times import read_time

# Of the columns for one fact, the first that is filled counts.
_COLUMNS = {
    "name": ["Name", "Full name", "Student name", "Student"],
    "email": ["Email", "Email address", "Student email", "Mail"],
    "sid": [
        *("SID", "SIS User ID", "OrgDefinedId", "ID number", "Student ID"),
        *("Student number", "SIS ID", "user_id", "ID"),
    ],
    "first": ["First name", "Given name", "First"],
    "last": ["Last name", "Surname", "Family name", "Last"],
    "login": ["Username", "SIS Login ID", "Login ID", "Login", "NetID"],
    "section": ["Section", "Sections", "Section name"],
    "team": ["Group", "group_name", "Team"],
    "submission": ["Submission", "Folder"],
    "time": ["Submitted"],
    "role": ["Role"],
}
_ID_KINDS = [SID, EMAIL, LOGIN, *(each.id_kind for each in SERVICES if each.id_kind)]
_NOT_STUDENTS = {"Total", "Average"}.union(*(each.not_students for each in SERVICES))
_STAFF = re.compile(r"instructor|teacher|ta|reader|teaching assistant", re.I)
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+", re.I)


def read_roster(path: Path) -> Roster:
    known = [each for names in _columns(None).values() for each in names]
    sheet = read_sheet(
        path, dict.fromkeys(["Name", "SID", "Email", *known, "Identifier"])
    )
    columns = {k: list(filter(sheet.has, v)) for k, v in _columns(sheet).items()}
    rows: dict[RosterRow | str, RosterRow] = {}
    problems = []
    for line in sheet.lines:
        try:
            row = _row(line, columns)
        except SheetError as error:
            problems.append(str(error))
            continue
        if row:
            # One student may be in two sections. With no identifier, it is namesakes.
            same = replace(row, person=replace(row.person, section=""))
            rows.setdefault(same if row.person.ids else line.where, row)
    if problems:
        raise SheetError(listed(problems))
    if not rows:
        raise SheetError(f"{path} lists no student with a name, an ID or an email.")
    grades = (column for each in SERVICES for column in each.grade_columns(sheet))
    return Roster(tuple(rows.values()), tuple(grades))


def _columns(sheet: Sheet | None) -> dict[str, list[str]]:
    """A column that a platform claims has no other meaning."""
    claims = {k: v for each in SERVICES for k, v in each.roster_columns(sheet).items()}
    claimed = {name for names in claims.values() for name in names}
    rest = {k: [x for x in names if x not in claimed] for k, names in _COLUMNS.items()}
    return rest | claims


def _row(line: Line, columns: dict[str, list[str]]) -> RosterRow | None:
    facts = {
        fact: next(filter(None, (line[name] for name in names)), "")
        for fact, names in columns.items()
    }
    ids = {kind: _identifier(facts[kind]) for kind in _ID_KINDS}
    times = {"": _time(facts["time"], line)}
    for platform in SERVICES:
        ids |= platform.roster_ids(line)
        if platform.time_column:
            times[platform.name] = _time(line[platform.time_column], line)
    if rounded := next(filter(_ROUNDED.fullmatch, ids.values()), None):
        raise SheetError(
            f"{line.where}: a spreadsheet has rounded an ID to {rounded}. "
            "Use the file as it was downloaded, or format that column as text."
        )
    name = facts["name"] or f"{facts['first']} {facts['last']}".strip()
    person = Person.of(name, facts["section"], **ids)
    if not person.label or name in _NOT_STUDENTS or _STAFF.fullmatch(facts["role"]):
        return None
    time_from = next((source for source, time in times.items() if time), "")
    return RosterRow(
        person,
        last_name_first=f"{facts['last']} {facts['first']}".strip(),
        team=facts["team"],
        submission=facts["submission"],
        time=times[time_from],
        time_from=time_from,
    )


def _identifier(text: str) -> str:
    """Brightspace puts a # before one, and a script may put .0 after it."""
    return re.sub(r"^(\d+)\.0+$", r"\1", text.removeprefix("#"))


def _time(text: str, line: Line) -> datetime | None:
    time = read_time(text)
    if time is None and text not in ("", "-"):
        raise SheetError(
            f'{line.where}: "{text}" is not a time that can be read in only one way. '
            "Write it like 2027-02-05 23:59."
        )
    return time
