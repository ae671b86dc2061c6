"""Moodle: `<Name>_<id>_assignsubmission_file`, as a folder or before a file's name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import (
    EMAIL,
    LOGIN,
    SID,
    GradeColumn,
    Person,
    RosterRow,
    name_key,
)
from autograder.platforms.sheets import Cell, Line, Sheet, SheetError
from autograder.work.copying import Upload
from autograder.work.tree import Item

_NAME = re.compile(  # The default group has no id.
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)",
    re.S,
)
_PARTICIPANT = re.compile(r"Participant (\d+)")
_EXTENSION = re.compile(r"Extension granted until:\s*(.*?)(?: -(?: |$)|$)", re.I)
_NO_GROUP = "Not a member of any group", "Member of more than one group"
_NOTES = {  # By a column of the worksheet, and how its cell starts.
    ("Status", "Draft"): "Moodle lists it as a draft, which was never submitted.",
    ("Status", "Reopened"): "Moodle lists it as reopened, and not submitted since.",
    ("Group", "Default group"): "Everyone in no group on Moodle shares this hand-in.",
    ("Grade can be changed", "No"): "Its grade is locked, so Moodle will skip it.",
}
_EXPORTED = re.compile(r"((?:Assignment: )?(.+)) \((?:Real|Percentage|Letter)\)")
_GRADE, _MODIFIED = "Grade", "Last modified (grade)"
# Moodle skips a row that is dated before its own last change, such as new feedback.
_ALWAYS_NEWER = "Thursday, 31 December 2099, 11:59 PM"


class Moodle(Platform):
    name = "Moodle"
    id_kind = "moodle_id"
    renumbers_students = True
    time_column = "Last modified (submission)"
    upload_needs = "participant number, ID number, email or username"
    upload_advice = (
        "Moodle's file replaces grades that were changed in Moodle. It works as a "
        'grading worksheet only if it has the column "Grade", for which the roster '
        "must be this assignment's worksheet, graded in points."
    )
    refuses_bonus = True

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        by_number, rest = defaultdict(list), []
        for item in items:
            if found := _NAME.fullmatch(item.name):
                by_number[found["id"] or found["name"]].append((found, item))
            else:
                rest.append(item)
        return list(map(_hand_in, by_number.values())), rest

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        return {self.id_kind: ["Moodle ID", "Participant ID"]}

    def roster_ids(self, line: Line) -> dict[str, str]:
        participant = _PARTICIPANT.fullmatch(line["Identifier"])
        return {self.id_kind: participant[1]} if participant else {}

    def check_roster(self, sheet: Sheet, path: Path) -> None:
        if _is_translated_worksheet(sheet):
            raise SheetError(
                f"{path} looks like Moodle's grading worksheet in another language, so "
                "its times and extensions cannot be read. Set your language in Moodle "
                "to English, download it again, and keep English for the upload."
            )

    def roster_row(self, row: RosterRow, line: Line) -> RosterRow:
        if not self.roster_ids(line):
            return row
        extension = _EXTENSION.search(line["Status"])
        notes = (
            x for (name, start), x in _NOTES.items() if line[name].startswith(start)
        )
        return replace(
            row,
            team="" if row.team.startswith(_NO_GROUP) else row.team,
            time_from=row.time_from if row.time else self.name,
            # A worksheet has due dates if the assignment has overrides.
            due=line.time(extension[1] if extension else line["Due date"]),
            note=" ".join(notes),
        )

    def spellings(self, row: RosterRow) -> Iterable[str]:
        # Before version 4.1, the group's name came first.
        return {name_key(row.person.name), name_key(f"{row.team} {row.person.name}")}

    def is_sure_of(self, sender: Person) -> bool:
        """The number may be a group's, and groups are numbered apart."""
        return sender.name == "Participant"

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]:
        """Only a worksheet gives a maximum, and not if it grades with a scale."""
        if lines := list(filter(self.roster_ids, sheet.lines)):
            maxima = {_maximum(line["Maximum grade"]) for line in lines}
            points = maxima.pop() if len(maxima) == 1 else None
            return [GradeColumn(self.name, _GRADE, "", points)]
        found = filter(None, map(_EXPORTED.fullmatch, sheet.header))
        items = {x[1]: x[2] for x in found if x[1] != "Course total"}
        return [GradeColumn(self.name, f"{k} (Real)", v) for k, v in items.items()]

    def upload_ids(self, person: Person) -> dict[str, str]:
        number = person.id(self.id_kind)
        return {
            "Identifier": number and f"Participant {number}",
            "ID number": person.id(SID),
            "Email address": person.id(EMAIL),
            "Username": person.id(LOGIN),
        }

    def upload_row(self, person: Person, scores: dict[str, Cell]) -> dict[str, Cell]:
        """Suit both the gradebook's import and an assignment's grading worksheet."""
        dated = {_MODIFIED: _ALWAYS_NEWER} if _GRADE in scores else {}
        return {**self.upload_ids(person), "Full name": person.name, **scores, **dated}


def _maximum(text: str) -> float | None:
    """Moodle writes up to five decimals, and never groups digits."""
    is_number = re.fullmatch(r"\d+([.,]\d+)?", text, re.A)
    return (float(text.replace(",", ".")) or None) if is_number else None


def _is_translated_worksheet(sheet: Sheet) -> bool:
    """Know it by its shape: numbered participants, and two columns like `X (y)`."""
    firsts = [line[sheet.header[0]] for line in sheet.lines]
    words = {re.sub(r"\d+$", "", each) for each in firsts}
    if len(words) != 1 or words & {"", *firsts} or sheet.has("Identifier"):
        return False
    stems = [
        found[1]
        for name in sheet.header
        if (found := re.fullmatch(r"(.+?) ?[(（].+[)）]", name))
        and all(re.search(r"^'?-$|\d{4}.+\d\d", line[name]) for line in sheet.lines)
    ]
    # German's first column is "ID", which would pass for the institution's own.
    return len(set(stems)) < len(stems) or words.pop().startswith("Teilnehmer")


def _hand_in(items: list[tuple[re.Match[str], Item]]) -> HandIn:
    name, number = items[0][0].group("name", "id")
    # A typed text or a comment is the work only if there is no file.
    files = [(found, item) for found, item in items if found["kind"] == "file"] or items
    uploads = [Upload(found["file"] or item.name, item) for found, item in files]
    if len(uploads) == 1 and uploads[0].item.is_folder:
        uploads = [Upload("", uploads[0].item)]
    if not number:
        return HandIn(name, name, (Person(name),), uploads)
    return HandIn(
        name=f"{name}_{number}",
        account=number,
        people=(Person.of(name, moodle_id=number),),
        uploads=uploads,
        # Moodle takes what follows the first underscore for the id.
        return_as=f"{name.replace('_', ' ')}_{number}_assignsubmission_file_",
    )
