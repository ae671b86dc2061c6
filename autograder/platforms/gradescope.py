"""Gradescope: folders `submission_<id>`, which `submission_metadata.yml` describes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import IO, Any

import yaml

from autograder.errors import AutograderError, NotGraded
from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import EMAIL, SID, Person
from autograder.work.copying import Upload
from autograder.work.files import DAMAGE
from autograder.work.guard import guarded
from autograder.work.names import as_utf8
from autograder.work.tree import Item, is_bundle

METADATA = "submission_metadata.yml"
_LONGEST_LINE = 2**20
_KEY = re.compile(rb"""( *)["']?:?([\w.]+)["']?:(\s|$)""")
_WANTED = (b"submitters", b"created_at")


class Gradescope(Platform):
    name = "Gradescope"
    lists_team_members = True

    def read(self, items: list[Item]) -> tuple[list[HandIn], list[Item]]:
        metadata = [x for x in items if x.name == METADATA and not x.is_folder]
        if not metadata:
            return [], items
        try:
            with metadata[0].open() as stream:
                found = {name: _hand_in(name, text) for name, text in _entries(stream)}
        except (*DAMAGE, NotGraded) as error:
            raise AutograderError(f"{METADATA} cannot be read: {error}") from error
        rest = []
        for item in items:
            name = item.name.removesuffix(".zip")
            if name not in found and re.fullmatch(r"submission_\d+", name):
                found[name] = _hand_in(name, b"")
            if name in found and item.is_folder:
                found[name].uploads = [Upload("", item)]
            elif name in found and is_bundle(item):
                found[name].uploads = found[name].uploads or [Upload(item.name, item)]
            elif item.name != METADATA:
                rest.append(item)
        for name, hand_in in found.items():
            if not hand_in.uploads:
                hand_in.problem = f"The export lists {name}, but lacks its files."
        return list(found.values()), rest


def _entries(stream: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield each submission's name, and the lines that say whose it is and when.

    The rest, every attempt's results, can run to gigabytes and is often not valid YAML.
    """
    name, lines, indent, wanted, whole = "", list[bytes](), 0, False, True
    for line in iter(partial(stream.readline, _LONGEST_LINE), b""):
        key = _KEY.match(line.removeprefix(b"\xef\xbb\xbf")) if whole else None
        whole = line.endswith(b"\n")
        if key and not key[1]:
            if name:
                yield name, b"".join(lines)
            name, lines, indent, wanted = key[2].decode(), [], 0, False
        elif key and len(key[1]) == (indent := indent or len(key[1])):
            wanted = key[2] in _WANTED
        if wanted and line.startswith(b" "):
            lines.append(line)
    if name:
        yield name, b"".join(lines)


def _hand_in(name: str, text: bytes) -> HandIn:
    def nobodys(reason: str) -> HandIn:
        return HandIn(name, name, (Person(name),), problem=reason)

    return guarded(name, partial(_described, name, text), nobodys)


def _described(name: str, text: bytes) -> HandIn:
    try:
        # This loader builds only text, lists and dicts, so an SID of 007 stays whole.
        entry = _fields(yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError:
        entry = {}
    submitters = entry.get("submitters")
    listed = map(_person, submitters if isinstance(submitters, list) else [])
    people = tuple(person for person in listed if person.label) or (Person(name),)
    number = re.fullmatch(r"submission_([0-9]{1,18})", name)
    return HandIn(
        name,
        account=",".join(sorted(map(_who, people))),
        people=people,
        time=_time(entry.get("created_at")),
        sequence=int(number[1]) if number else None,
    )


def _fields(mapping: object) -> dict[str, Any]:
    """Drop the colon of each Ruby symbol."""
    items = mapping.items() if isinstance(mapping, dict) else ()
    return {key.lstrip(":"): value for key, value in items}


def _person(submitter: object) -> Person:
    fields = _fields(submitter)
    texts = (str(fields.get(key, "")).strip() for key in ("name", "sid", "email"))
    name, sid, email = (
        "" if text in ("null", "~") else as_utf8(text) for text in texts
    )
    return Person.of(name, sid=sid, email=email)


def _who(person: Person) -> str:
    return person.id(EMAIL).lower() or person.id(SID) or person.name


def _time(value: object) -> datetime | None:
    text = str(_fields(value).get("utc", value))  # Rails may write a whole object.
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[Z+-])| UTC$", "", text))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)  # As YAML defines it.
