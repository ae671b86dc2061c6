"""Read a roster: a list that staff typed, or any platform's own export of the class."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder.intake.classes import IDENTIFIERS, Student
from autograder.intake.sheets import Line, Sheet, SheetError, listed, read_sheet
from autograder.intake.times import read_time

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
    "canvas_id": ["Canvas ID", "canvas_user_id"],
    "moodle_id": ["Moodle ID", "Participant ID"],
    "brightspace_id": ["Brightspace ID"],
    "section": ["Section", "Sections", "Section name"],
    "group": ["Group", "group_name", "Team"],
    "submission": ["Submission", "Folder"],
    "time": ["Submitted"],
    "moodle_time": ["Last modified (submission)"],
    "role": ["Role"],
}
# Canvas adds the first three.
_NOT_STUDENTS = {"Points Possible", "Student, Test", "Test Student", "Total", "Average"}
_STAFF = re.compile(r"instructor|teacher|ta|reader|teaching assistant", re.I)
_ROUNDED = re.compile(r"\d[.,]?\d*E\+\d+", re.I)


@dataclass(frozen=True)
class Enrolled:
    student: Student
    last_name_first: str = ""  # As Canvas spells it in a file's name.
    group: str = ""
    submission: str = ""  # The hand-in that staff say is theirs.
    time: datetime | None = None  # As staff typed it.
    moodle_time: datetime | None = None  # It says nothing of work that came by email.


@dataclass(frozen=True)
class Roster:
    enrolled: tuple[Enrolled, ...]
    columns: tuple[str, ...]


def read_roster(path: Path) -> Roster:
    known = [each for names in _COLUMNS.values() for each in names]
    sheet = read_sheet(
        path, dict.fromkeys(["Name", "SID", "Email", *known, "Identifier"])
    )
    columns = _columns(sheet)
    enrolled: dict[Enrolled | str, Enrolled] = {}
    problems = []
    for line in sheet.lines:
        try:
            each = _enrolled(line, columns)
        except SheetError as error:
            problems.append(str(error))
            continue
        if each:
            # One student may be in two sections. With no identifier, it is namesakes.
            same = replace(each, student=replace(each.student, section=""))
            enrolled.setdefault(same if each.student.identifiers else line.where, each)
    if problems:
        raise SheetError(listed(problems))
    if not enrolled:
        raise SheetError(f"{path} lists no student with a name, an ID or an email.")
    return Roster(tuple(enrolled.values()), sheet.header)


def _columns(sheet: Sheet) -> dict[str, list[str]]:
    columns = dict(_COLUMNS)
    is_canvas = sheet.has("ID") and (
        sheet.has("SIS User ID")
        or sheet.has("SIS Login ID")
        or (sheet.has("Student") and sheet.has("Section"))
    )
    if is_canvas:
        columns["sid"] = [name for name in columns["sid"] if name != "ID"]
        columns["canvas_id"] = ["ID"]
    if sheet.has("OrgDefinedId"):
        columns["sid"] = ["OrgDefinedId"]
        columns["brightspace_id"] = [*columns["brightspace_id"], "UserId"]
    return {fact: list(filter(sheet.has, names)) for fact, names in columns.items()}


def _enrolled(line: Line, columns: dict[str, list[str]]) -> Enrolled | None:
    facts = {
        fact: next(filter(None, (line[name] for name in names)), "")
        for fact, names in columns.items()
    }
    ids = {fact: _identifier(facts[fact]) for fact in IDENTIFIERS}
    if participant := re.fullmatch(r"Participant (\d+)", line["Identifier"]):
        ids["moodle_id"] = participant[1]
    if rounded := next(filter(_ROUNDED.fullmatch, ids.values()), None):
        raise SheetError(
            f"{line.where}: a spreadsheet has rounded an ID to {rounded}. "
            "Use the file as it was downloaded, or format that column as text."
        )
    name = facts["name"] or f"{facts['first']} {facts['last']}".strip()
    student = Student(name, section=facts["section"], unmatched=False, **ids)
    if not student.label or name in _NOT_STUDENTS or _STAFF.fullmatch(facts["role"]):
        return None
    return Enrolled(
        student,
        last_name_first=f"{facts['last']} {facts['first']}".strip(),
        group=facts["group"],
        submission=facts["submission"],
        time=_time(facts["time"], line),
        moodle_time=_time(facts["moodle_time"], line),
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
