"""Brightspace: `<user id>-<assignment id> - <Name> - <time>`, for each attempt."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from autograder.errors import AutograderError
from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import LOGIN, SID, GradeColumn, Person
from autograder.platforms.sheets import Cell, Sheet, as_points
from autograder.platforms.times import read_time
from autograder.work.copying import Upload
from autograder.work.names import (
    ARCHIVES,
    DOCUMENTS,
    NOTEBOOK,
    is_python,
    is_saved_python,
)
from autograder.work.tarballs import is_tarball
from autograder.work.tree import Item
from autograder.work.uploads import (
    AddedUp,
    files_in,
    is_new_version,
    newest,
    unread_work,
)
from autograder.work.written import is_written_work

_NAME = re.compile(
    r"(?P<user>[0-9]+)-(?P<assignment>[0-9]+) - (?P<name>.*?)"
    r" ?- (?P<time>[^-]*\b20[0-9]{2}\b(?:[^-]|-(?=[0-9]))*?)(?: - (?P<file>.+))?",
    re.S,
)
# Some sites write `<the institution's id>_<Name>_<time>_<file>`.
_UNDERSCORED = re.compile(
    r"(?:[0-9]+-(?P<assignment>[0-9]+) - )?(?P<user>[^_\s]+)_(?P<name>[^_]+)"
    r"_(?P<time>[^_]*\b20[0-9]{2},? [0-9]{1,2}[_h]?[0-9]{2}(?:\s[AaPp][Mm])?)"
    r"(?:_(?P<file>.+))?",
    re.S,
)
_COLUMN = re.compile(r"(.+?) Points Grade(?: <(.*)>)?")
# A pass-or-fail item has a maximum too, but takes no score below it.
_MAXIMUM = re.compile(r"(?:Numeric )?MaxPoints: ?([\d.,]+)")


class Brightspace(Platform):
    name = "Brightspace"
    adds_up = True
    id_kind = "brightspace_id"  # Which is not OrgDefinedId.
    upload_needs = "OrgDefinedId or Username"
    upload_advice = (
        'Brightspace cuts a bonus off unless the grade item has "Can Exceed". If the '
        "import creates an item, give it the maximum above."
    )

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        attempts, assignments, rest = defaultdict(list), set(), []
        for item in items:
            if found := _UNDERSCORED.fullmatch(item.name) or _NAME.fullmatch(item.name):
                attempts[found["user"], found["time"]].append((found, item))
                assignments |= {found["assignment"]} - {None}
            elif item.name != "index.html":
                rest.append(item)
        if len(assignments) > 1:
            raise AutograderError(
                "The download mixes Brightspace's assignments "
                f"{' and '.join(sorted(assignments))}. Keep one."
            )
        return list(map(_hand_in, attempts.values())), rest

    def add_up(self, attempts: list[list[Upload]]) -> AddedUp:
        """Its time is that of the latest attempt with code or answers that count."""
        uploads, notes = newest(attempts, is_new_version)
        notes += [
            f"{each.name} comes from an earlier attempt, as no later one replaces it."
            for each in uploads[len(attempts[-1]) :]
        ]
        problem = unread_work(attempts, uploads, ARCHIVES | {NOTEBOOK})
        for index, attempt in reversed(list(enumerate(attempts))):
            files = [path for u in attempt if u in uploads for path in files_in(u)]
            if any(map(_is_graded, files)):
                return AddedUp(uploads, notes, problem, index)
            if documents := [f for f in files if f.suffix.lower() in DOCUMENTS]:
                notes.append(
                    f"{documents[0].name} came last, and was not read. How late the "
                    "hand-in is depends on whether it counts."
                )
                return AddedUp(uploads, notes, problem, None)
        return AddedUp(uploads, notes, problem)

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        if sheet and sheet.has("OrgDefinedId"):
            return {SID: ["OrgDefinedId"], self.id_kind: ["Brightspace ID", "UserId"]}
        return {self.id_kind: ["Brightspace ID"]}

    def team_name(self, sender: Person) -> str:
        return sender.name.partition(" - ")[0]  # The sender's own name may follow.

    def is_sure_of(self, sender: Person) -> bool:
        """Each site chooses which id comes before an underscore."""
        return bool(sender.id(self.id_kind))

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]:
        found = filter(None, map(_COLUMN.fullmatch, sheet.header))
        return [GradeColumn(self.name, x[1], x[1], _maximum(x[2] or "")) for x in found]

    def upload_ids(self, person: Person) -> dict[str, str]:
        return {"OrgDefinedId": person.id(SID), "Username": person.id(LOGIN)}

    def upload_row(self, person: Person, scores: dict[str, Cell]) -> dict[str, Cell]:
        points = {f"{title} Points Grade": score for title, score in scores.items()}
        return {**self.upload_ids(person), **points, "End-of-Line Indicator": "#"}


def _maximum(details: str) -> float | None:
    text = found[1] if (found := _MAXIMUM.match(details)) else ""
    return (float(text) or None) if re.fullmatch(r"\d+\.\d+", text) else as_points(text)


def _hand_in(items: list[tuple[re.Match[str], Item]]) -> HandIn:
    found, _ = items[-1]
    user, name = found["user"], found["name"].strip()
    if found.re is _UNDERSCORED:
        kind = SID if re.fullmatch(r"[A-Za-z]?[0-9]+", user) else LOGIN
        start = f"{found.string[: found.end('time')]}_"
    else:
        kind = Brightspace.id_kind
        start = f"{user}-{found['assignment']} - {name} - {found['time']} - "
    return HandIn(
        name=f"{name}_{user}",
        account=user,
        people=(Person.of(name, **{kind: user}),),
        uploads=[
            Upload("" if item.is_folder else each["file"] or item.name, item)
            for each, item in items
        ],
        time=read_time(found["time"]),
        return_as=start,
    )


def _is_graded(file: PurePosixPath) -> bool:
    is_code = (
        is_python(file.name) or is_saved_python(file.name) or is_tarball(file.name)
    )
    return is_code or file.suffix.lower() in (NOTEBOOK, ".zip") or is_written_work(file)
