"""Moodle: `<Name>_<id>_assignsubmission_file`, as a folder or before a file's name."""

import re
from collections import defaultdict
from collections.abc import Iterable

from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import EMAIL, LOGIN, SID, Person, RosterRow, name_key
from autograder.platforms.sheets import Cell, Line, Sheet
from autograder.work.copying import Upload
from autograder.work.tree import Item

_NAME = re.compile(
    r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)",
    re.S,
)


class Moodle(Platform):
    name = "Moodle"
    id_kind = "moodle_id"
    renumbers_students = True
    time_column = "Last modified (submission)"
    upload_needs = "participant number, ID number, email or username"

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        by_number, rest = defaultdict(list), []
        for item in items:
            if found := _NAME.fullmatch(item.name):
                by_number[found["id"]].append((found, item))
            else:
                rest.append(item)
        return list(map(_hand_in, by_number.values())), rest

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        return {self.id_kind: ["Moodle ID", "Participant ID"]}

    def roster_ids(self, line: Line) -> dict[str, str]:
        participant = re.fullmatch(r"Participant (\d+)", line["Identifier"])
        return {self.id_kind: participant[1]} if participant else {}

    def spellings(self, row: RosterRow) -> Iterable[str]:
        # Before version 4.1, the group's name came first.
        return {name_key(row.person.name), name_key(f"{row.team} {row.person.name}")}

    def is_sure_of(self, sender: Person) -> bool:
        """The number may be a group's, and groups are numbered apart."""
        return sender.name == "Participant"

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
        (_, grade), *others = scores.items()
        sheet = {
            "Full name": person.name,
            "Grade": grade,
            "Last modified (grade)": None,
        }
        return {**self.upload_ids(person), **sheet, **dict(others)}


def _hand_in(items: list[tuple[re.Match[str], Item]]) -> HandIn:
    name, number = items[0][0].group("name", "id")
    # A typed text or a comment is the work only if there is no file.
    files = [(found, item) for found, item in items if found["kind"] == "file"] or items
    uploads = [Upload(found["file"] or item.name, item) for found, item in files]
    if len(uploads) == 1 and uploads[0].item.is_folder:
        uploads = [Upload("", uploads[0].item)]
    return HandIn(
        name=f"{name}_{number}",
        account=number,
        people=(Person.of(name, moodle_id=number),),
        uploads=uploads,
        # Moodle takes what follows the first underscore for the id.
        return_as=f"{name.replace('_', ' ')}_{number}_assignsubmission_file_",
    )
