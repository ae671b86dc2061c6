"""Gradescope: folders `submission_<id>`, which `submission_metadata.yml` describes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import IO, Any

import yaml

from autograder.errors import AutograderError, NotGraded
from autograder.intake.claims import Claim, Upload
from autograder.intake.classes import Student
from autograder.intake.download import Item, is_bundle
from autograder.intake.files import DAMAGE
from autograder.intake.guard import guarded
from autograder.intake.names import as_utf8

METADATA = "submission_metadata.yml"
_LONGEST_LINE = 2**20
_KEY = re.compile(rb"""( *)["']?:?([\w.]+)["']?:(\s|$)""")
_WANTED = (b"submitters", b"created_at")


def read(items: list[Item]) -> tuple[list[Claim], list[Item]]:
    metadata = [item for item in items if item.name == METADATA and not item.is_folder]
    if not metadata:
        return [], items
    try:
        with metadata[0].open() as stream:
            claims = {name: _claim(name, text) for name, text in _entries(stream)}
    except (*DAMAGE, NotGraded) as error:
        raise AutograderError(f"{METADATA} cannot be read: {error}") from error
    rest = []
    for item in items:
        name = item.name.removesuffix(".zip")
        if name not in claims and re.fullmatch(r"submission_\d+", name):
            claims[name] = _claim(name, b"")
        if name in claims and item.is_folder:
            claims[name].folder = item
        elif name in claims and is_bundle(item):
            claims[name].uploads = [Upload(item.name, item)]
        elif item.name != METADATA:
            rest.append(item)
    for name, claim in claims.items():
        if claim.folder is None and not claim.uploads:
            claim.problem = f"{METADATA} lists {name}, but the export lacks its files."
    return list(claims.values()), rest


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


def _claim(name: str, text: bytes) -> Claim:
    nobodys = Claim(name, name, (Student(name),))
    return guarded(name, partial(_described, name, text), nobodys.failed)


def _described(name: str, text: bytes) -> Claim:
    try:
        # This loader builds only text, lists and dicts, so an SID of 007 stays whole.
        entry = _fields(yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError:
        entry = {}
    submitters = entry.get("submitters")
    people = tuple(map(_student, submitters if isinstance(submitters, list) else []))
    people = tuple(person for person in people if person.label)
    time = _time(entry.get("created_at"))
    if not people:
        note = f"{METADATA} names no submitter of {name}."
        return Claim(name, name, (Student(name),), time=time, notes=[note])
    key = ",".join(sorted(map(_who, people)))
    return Claim(name, key, people, time=time)


def _fields(mapping: object) -> dict[str, Any]:
    """Drop the colon of each Ruby symbol."""
    items = mapping.items() if isinstance(mapping, dict) else ()
    return {key.lstrip(":"): value for key, value in items}


def _student(submitter: object) -> Student:
    fields = _fields(submitter)
    texts = (str(fields.get(key, "")).strip() for key in ("name", "sid", "email"))
    name, sid, email = (
        "" if text in ("null", "~") else as_utf8(text) for text in texts
    )
    return Student(name, sid, email)


def _who(student: Student) -> str:
    return student.email.lower() or student.sid or student.name


def _time(value: object) -> datetime | None:
    text = str(_fields(value).get("utc", value))  # Rails may write a whole object.
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[Z+-])| UTC$", "", text))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)  # As YAML defines it.
