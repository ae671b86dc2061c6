"""Blackboard: loose files named `<title>_<username>_attempt_<time>_<file>`.

Each attempt also has a receipt, `<title>_<username>_attempt_<time>.txt`. A group's
attempt has the group's name in place of a username.
"""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.errors import AutograderError, NotGraded
from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import LOGIN, GradeColumn, Person
from autograder.platforms.sheets import Cell, Sheet, as_points
from autograder.platforms.times import read_time
from autograder.work.copying import Upload
from autograder.work.files import DAMAGE
from autograder.work.names import some
from autograder.work.text import as_source
from autograder.work.tree import Item

_NAME = re.compile(
    r"(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<stamp>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:\.txt|_(?P<file>.+))",
    re.S,
)
_COLUMN = re.compile(r"(.+?) \[Total Pts: ([0-9.,]+) ?([^\]]*)\] ?\|\S+")
_ZONE = re.compile(r"(?: o'clock)?(?: ([A-Z]{3,5}\S*))?$")
_RECEIPT_BYTES = 2**20


@dataclass(frozen=True)
class _Receipt:
    name: str = ""
    username: str = ""
    title: str = ""
    time: datetime | None = None
    files: int = 0


class Blackboard(Platform):
    name = "Blackboard"
    upload_needs = "Username"
    upload_advice = (
        "In Blackboard's preview, check that each column matches one of yours. It adds "
        "any other as text, which counts towards no total."
    )

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        names = [(_NAME.fullmatch(item.name), item) for item in items]
        # The word is in the site's language. A receipt shows which it is.
        words = {"attempt", *(x["word"] for x, _ in names if x and not x["file"])}
        uploads: dict[tuple[str, str], list[Upload]] = defaultdict(list)
        receipts, rest = {}, []
        for found, item in names:
            if not found or found["word"] not in words:
                rest.append(item)
            elif found["file"]:
                key = found["head"], found["stamp"]
                uploads[key].append(Upload(found["file"], item))
            else:
                receipts[found["head"], found["stamp"]] = _receipt(item)
        # A student elsewhere may hand in a file that once came from here.
        if not receipts and len(uploads) <= len(rest):
            return [], items
        attempts = dict.fromkeys(uploads, _Receipt()) | receipts
        title = _title([(head, each) for (head, _), each in attempts.items()])
        hand_ins = [
            _hand_in(head.removeprefix(f"{title}_"), stamp, each, uploads[head, stamp])
            for (head, stamp), each in sorted(attempts.items())
        ]
        return hand_ins, rest

    def other_readings(self, sender: Person) -> list[Person]:
        """A site may know students by their number, or by their email."""
        username = sender.id(LOGIN)
        return [Person.of(sid=username), Person.of(email=username)]

    def team_name(self, sender: Person) -> str:
        return sender.id(LOGIN) or sender.name

    def grade_columns(self, sheet: Sheet) -> list[GradeColumn]:
        """A column of percentages or letters may not take a number as points."""
        found = (_COLUMN.fullmatch(each) for each in sheet.header)
        return [
            GradeColumn(
                self.name,
                x[0],
                x[1].strip(),
                as_points(x[2]) if x[3] in ("", "Score") else None,
            )
            for x in found
            if x
        ]

    def upload_ids(self, person: Person) -> dict[str, str]:
        return {"Username": person.id(LOGIN)}

    def upload_row(self, person: Person, scores: dict[str, Cell]) -> dict[str, Cell]:
        return {**self.upload_ids(person), **scores}


def _receipt(item: Item) -> _Receipt:
    """Its labels are in the site's language, so go by the order of its lines."""
    try:
        with item.open() as stream:
            text = as_source(stream.read(_RECEIPT_BYTES)).strip()
    except (*DAMAGE, NotGraded, OSError):
        return _Receipt()
    header = text.partition("\n\n")[0].split("\n")[:3]  # Students type what follows.
    who, title, time, *_ = [x.partition(":")[2].strip() for x in header] + ["", ""]
    found = re.fullmatch(r"(.*?) ?\(([^()]+)\)", who)
    name, username = found.groups() if found else (who, "")
    files = len(re.findall(r"^\tFilename: ", text.rpartition("\nFiles:")[2], re.M))
    return _Receipt(name, username, title, _submitted(time), files)


def _submitted(text: str) -> datetime | None:
    """Most zones' letters mean several zones.

    >>> print(_submitted("Friday, 5 February 2027 23:10:09 o'clock GMT"))
    2027-02-05 23:10:09+00:00
    >>> print(_submitted("Friday, February 5, 2027 11:10:09 PM CST"))
    2027-02-05 23:10:09
    """
    clock, zone, *_ = _ZONE.split(text)
    time = read_time(clock)
    return time.replace(tzinfo=UTC) if time and zone in ("GMT", "UTC") else time


def _title(attempts: list[tuple[str, _Receipt]]) -> str:
    """Titles and usernames may both hold underscores, so ask the receipts."""
    heads, titles = [head for head, _ in attempts], set()
    for head, receipt in attempts:
        if head.startswith(f"{receipt.title}_") and receipt.title:
            titles.add(receipt.title)
        elif head.endswith(f"_{receipt.username}"):  # A name cannot hold every title.
            titles.add(head.removesuffix(f"_{receipt.username}"))
    # With no receipt, the title is sure if the names share no more than one word.
    starts = {tuple(head.split("_")[:-1][:2]) for head in heads}
    if not titles and len(starts) == 1 and len(min(starts)) > 1:
        raise AutograderError(
            f'It is unclear which part of "{heads[0]}" is the username. '
            "Give Blackboard's download whole, with each attempt's .txt file."
        )
    title = min(titles, default=heads[0].partition("_")[0])
    others = titles | {head for head in heads if not head.startswith(f"{title}_")}
    if others - {title}:
        raise AutograderError(
            "The download mixes Blackboard's assignments "
            f"{some(sorted(titles if len(titles) > 1 else others))}. Keep one."
        )
    return title


def _hand_in(who: str, stamp: str, receipt: _Receipt, uploads: list[Upload]) -> HandIn:
    is_group = receipt.name and receipt.username.casefold() != who.casefold()
    time, problem = receipt.time, ""
    with suppress(ValueError):
        time = time or datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
    if not uploads or len(uploads) < receipt.files:
        problem = (
            f"The download lacks files of the attempt of {stamp}, or that has only "
            "typed text. See its .txt file."
        )
    # Blackboard makes no folders, so one is a zip that staff have unpacked.
    unpacked = {f"{each.name}.zip" for each in uploads if each.item.is_folder}
    return HandIn(
        name=who,
        account=who,
        people=(Person(who) if is_group else Person.of(receipt.name, login=who),),
        uploads=[each for each in uploads if each.name not in unpacked],
        time=time,
        sequence=int(stamp.replace("-", "")),
        problem=problem,
    )
