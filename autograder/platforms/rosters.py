"""Read a roster: a list that staff typed, or any platform's own export of the class."""

import re
from pathlib import Path

from msgspec.structs import replace

from autograder.platforms import SERVICES
from autograder.platforms.people import (
    EMAIL,
    LOGIN,
    SID,
    Person,
    Roster,
    RosterRow,
    plain_digits,
    words_of,
)
from autograder.platforms.sheets import Line, Sheet, SheetError, listed, read_sheet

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
_NOT_STUDENTS = {name for each in SERVICES for name in each.not_students}
_SUMMARY = re.compile(r"((grand |sub)?totals?|average|mean|median|count)\W*", re.I)
_STAFF = re.compile(r"instructor|teacher|h?ta|reader|teaching assistant", re.I)
# Students who share such a placeholder share no id and no team.
_NO_ID = re.compile(r"[-–—?.]*|n/a", re.I)
_NO_TEAM = re.compile(rf"{_NO_ID.pattern}|na|nan|none|null|tb[ad]", re.I)
_NOBODY = "it has no name, ID, email or username."
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+", re.I)


def read_roster(path: Path) -> Roster:
    known = [each for names in _columns(None).values() for each in names]
    sheet = read_sheet(
        path, dict.fromkeys(["Name", "SID", "Email", *known, "Identifier"])
    )
    for platform in SERVICES:
        platform.check_roster(sheet, path)
    columns = {k: list(filter(sheet.has, v)) for k, v in _columns(sheet).items()}
    rows: dict[RosterRow | str, RosterRow] = {}
    problems, passed_over = list[str](), list[str]()
    for line in sheet.lines:
        facts = {
            fact: next(filter(None, (line[name] for name in names)), "")
            for fact, names in columns.items()
        }
        try:
            person = _person(line, facts)
            if person.name in _NOT_STUDENTS:
                if not rows:  # What is above it is more of the platform's header.
                    passed_over = [x for x in passed_over if not x.endswith(_NOBODY)]
            elif reason := _why_no_student(person, line, facts["role"]):
                passed_over.append(f"{line.where} was left out: {reason}")
            else:
                row = _row(person, line, facts)
                # One student may be in two sections. With no id, it is namesakes.
                same = replace(row, person=replace(row.person, section=""))
                rows.setdefault(same if row.person.ids else line.where, row)
        except SheetError as error:
            problems.append(str(error))
    if problems:
        raise SheetError(listed(problems))
    if not rows:
        raise SheetError(f"{path} lists no student with a name, an ID or an email.")
    grades = (column for each in SERVICES for column in each.grade_columns(sheet))
    return Roster(
        tuple(rows.values()), tuple(grades), (*sheet.passed_over, *passed_over)
    )


def _columns(sheet: Sheet | None) -> dict[str, list[str]]:
    """A column that a platform claims has no other meaning."""
    claims = {k: v for each in SERVICES for k, v in each.roster_columns(sheet).items()}
    claimed = {name for names in claims.values() for name in names}
    rest = {k: [x for x in names if x not in claimed] for k, names in _COLUMNS.items()}
    return rest | claims


def _person(line: Line, facts: dict[str, str]) -> Person:
    ids = {kind: _identifier(facts[kind]) for kind in _ID_KINDS}
    for platform in SERVICES:
        ids |= platform.roster_ids(line)
    if rounded := next(filter(_ROUNDED.fullmatch, ids.values()), None):
        raise SheetError(
            f"{line.where}: a spreadsheet has rounded an ID to {rounded}. "
            "Use the file as it was downloaded, or format that column as text."
        )
    name = facts["name"] or f"{facts['first']} {facts['last']}".strip()
    return Person.of(name, facts["section"], **ids)


def _why_no_student(person: Person, line: Line, role: str) -> str:
    if not words_of(person.name) and not person.ids:
        return _NOBODY
    if _STAFF.fullmatch(role):
        return f'{person.label} has the role "{role}".'
    if _SUMMARY.fullmatch(person.name or next(filter(None, line.cells.values()))):
        return f'"{person.label}" is no student.'
    return ""


def _row(person: Person, line: Line, facts: dict[str, str]) -> RosterRow:
    times = {"": line.time(facts["time"])}
    times |= {x.name: line.time(line[x.time_column]) for x in SERVICES if x.time_column}
    time_from = next((source for source, time in times.items() if time), "")
    row = RosterRow(
        person,
        last_name_first=f"{facts['last']} {facts['first']}".strip(),
        team="" if _NO_TEAM.fullmatch(facts["team"]) else plain_digits(facts["team"]),
        submission=facts["submission"],
        time=times[time_from],
        time_from=time_from,
    )
    for platform in SERVICES:
        row = platform.roster_row(row, line)
    return row


def _identifier(text: str) -> str:
    """An export may put a # before one, to keep it as text."""
    return "" if _NO_ID.fullmatch(text) else plain_digits(text.removeprefix("#"))
