"""Canvas: loose files named `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations

from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import (
    EMAIL,
    LOGIN,
    SID,
    GradeColumn,
    Person,
    RosterRow,
    squashed,
)
from autograder.platforms.sheets import Cell, Sheet, as_points
from autograder.work.copying import Upload
from autograder.work.names import COPY_NUMBER
from autograder.work.tree import Item, is_bundle
from autograder.work.uploads import (
    AddedUp,
    is_named_as_fix,
    is_new_version,
    newest,
    unread_work,
)

_NAME = re.compile(
    r"(?P<prefix>(?:(?P<anonymous>(?:LATE_)?anon_[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:(?:LATE|late)_)?(?P<user>[0-9]+)))"
    r"_(?:(?P<attachment>[0-9]{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))",
    re.S,
)
_VERSION = re.compile(rf"({COPY_NUMBER})+(?=(\.\w+)?$)", re.I)

_COLUMN = re.compile(r"(.+) \(\d+\)")
_POINTS = "Points Possible"
ANONYMOUS = (
    "Canvas hides who sent this work, and imports no grades for it, while it is graded "
    "anonymously. Mark the download as it is. Then post the assignment's grades in "
    "Canvas, which shows the names, and download or pull it again: the marks follow."
)

_Files = list[tuple[re.Match[str], Item]]


class Canvas(Platform):
    name = "Canvas"
    adds_up = True  # It does not say which files came together: each is an attempt.
    marks_late_work = True
    id_kind = "canvas_id"
    not_students = _POINTS, "Student, Test", "Test Student"
    upload_needs = "Canvas ID, SIS User ID or SIS Login ID"
    upload_advice = (
        "Switch off Canvas's own late policy (Grades, Settings, Late Policies), or it "
        "takes its penalty a second time."
    )
    excused = "EX"

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        by_user: dict[str, _Files] = defaultdict(list)
        rest = []
        for item in items:
            if found := _NAME.fullmatch(item.name):
                by_user[_user(found)].append((found, item))
            else:
                rest.append(item)
        users = by_user.values()
        is_all_zips = all(is_bundle(item) for files in users for _, item in files)
        if is_all_zips and any(map(_is_several_people, users)):
            return [], items
        return [each for files in users for each in _hand_ins(files)], rest

    def add_up(self, attempts: list[list[Upload]]) -> AddedUp:
        uploads, notes = newest(attempts, _is_new_version)
        problem = unread_work(attempts, uploads) or _in_doubt(uploads)
        return AddedUp(uploads, notes, problem)

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        signs = [["SIS User ID"], ["SIS Login ID"], ["Student", "Section"]]
        if sheet and any(all(map(sheet.has, ["ID", *each])) for each in signs):
            return {self.id_kind: ["ID"]}
        return {self.id_kind: ["Canvas ID", "canvas_user_id"]}

    def name_key(self, name: str) -> str:
        return squashed(name)

    def spellings(self, row: RosterRow) -> Iterable[str]:
        name = row.person.name
        *given, family = name.split() or [""]
        turned = name if "," in name else "".join([family, *given])
        return {squashed(name), squashed(row.last_name_first or turned)}

    def why_nameless(self, sender: Person) -> str:
        return "" if sender.ids else ANONYMOUS

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]:
        rows = [x for x in sheet.lines if _POINTS in (x["Student"], x["LastName"])]
        found = (_COLUMN.fullmatch(each) for each in sheet.header)
        return [
            GradeColumn(self.name, x[0], x[1], as_points(rows[0][x[0]] if rows else ""))
            for x in found
            if x
        ]

    def upload_ids(self, person: Person) -> dict[str, str]:
        return {
            "ID": person.id(self.id_kind),
            "SIS User ID": person.id(SID),
            "SIS Login ID": person.id(LOGIN) or person.id(EMAIL),
        }

    def upload_row(self, person: Person, scores: dict[str, Cell]) -> dict[str, Cell]:
        # If no id fits, Canvas takes the first student of that name. None fits a label.
        name = person.name if person.id(self.id_kind) else person.label
        ids = self.upload_ids(person)
        return {"Student": name, **ids, "Section": person.section, **scores}

    def upload_table(
        self, rows: list[dict[str, Cell]], points: dict[str, float]
    ) -> list[list[Cell]]:
        """Canvas sets a column's maximum from any filled cell of the second row.

        So only a new column has one. A heading that ends in an id is an existing one's.
        """
        header, *lines = super().upload_table(rows, points)
        new = {k: v for k, v in points.items() if not _COLUMN.fullmatch(k)}
        scale: list[Cell] = [_POINTS, *(new.get(str(each)) for each in header[1:])]
        return [header, *[scale] * bool(new), *lines]


def _is_several_people(files: _Files) -> bool:
    """Zips named like `<name>_2027_10_hw1.zip` are not one user's, and not Canvas's."""
    attachments = {(found["attachment"], item.is_folder) for found, item in files}
    names = {found["name"] for found, _ in files}
    return len(names) > 1 or len(attachments) < len(files)


def _user(found: re.Match[str]) -> str:
    return found["user"] or found["anonymous"].removeprefix("LATE_")


def _hand_ins(files: _Files) -> Iterator[HandIn]:
    """Canvas numbers attachments in the order of their upload."""
    numbered: dict[int, _Files] = defaultdict(list)
    for found, item in [each for each in files if each[0]["file"]] or files:
        numbered[int(found["attachment"] or 0)].append((found, item))
    for number, items in sorted(numbered.items()):
        # Canvas makes no folders, so one is an archive that staff have unpacked.
        items = [each for each in items if each[1].is_folder] or items
        found, _ = items[-1]
        name, user, prefix = found["name"] or "", _user(found), found["prefix"]
        sender = Person.of(name, canvas_id=user) if found["user"] else Person(user)
        yield HandIn(
            name=f"{name}_{user}".lstrip("_"),
            account=user,
            people=(sender,),
            uploads=[Upload(each["file"] or each["typed"], it) for each, it in items],
            sequence=number,
            marked_late="LATE" in prefix.split("_") or "_late_" in prefix,
            return_as=f"{prefix}_{found['attachment']}_" if number else "",
        )


def _in_doubt(newest_first: list[Upload]) -> str:
    """A file that is named as a fix of another may be a helper that came with it."""
    for later, earlier in combinations(newest_first, 2):
        if is_named_as_fix(later, earlier):
            return f"It is unclear whether {later.name} replaces {earlier.name}."
    return ""


def _is_new_version(later: Upload, earlier: Upload) -> bool:
    """Trust only what Canvas adds: `a (1).py` and `a.py` may have come together."""
    if is_bundle(later.item):
        return is_new_version(later, earlier)
    if later.name.lower().endswith(".png"):  # Such as loss-1.png and loss-2.png.
        return later.name == earlier.name
    new, old = (_VERSION.sub("", each.name).lower() for each in (later, earlier))
    return new == old
