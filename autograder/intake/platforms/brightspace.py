"""Brightspace: `<user id>-<assignment id> - <Name> - <time>`, for each attempt."""

import re
from collections import defaultdict
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath

from autograder.errors import AutograderError
from autograder.intake.attempts import files_in, is_new_version, newest, unread_work
from autograder.intake.claims import Claim, Upload
from autograder.intake.classes import Student
from autograder.intake.download import Item, contents
from autograder.intake.guard import guarded
from autograder.intake.names import (
    ARCHIVES,
    DOCUMENTS,
    NOTEBOOK,
    is_python,
    is_saved_python,
)
from autograder.intake.tarballs import is_tarball
from autograder.intake.times import read_time
from autograder.intake.written import is_written_work

_NAME = re.compile(
    r"(?P<user>[0-9]+)-(?P<assignment>[0-9]+) - (?P<name>.*?)"
    r" ?- (?P<time>[^-]*\b20[0-9]{2}\b(?:[^-]|-(?=[0-9]))*?)(?: - (?P<file>.+))?",
    re.S,
)

_Items = list[tuple[re.Match[str], Item]]


def read(items: list[Item]) -> tuple[list[Claim], list[Item]]:
    by_user: dict[str, _Items] = defaultdict(list)
    rest = []
    for item in items:
        if found := _NAME.fullmatch(item.name):
            by_user[found["user"]].append((found, item))
        elif item.name != "index.html":
            rest.append(item)
    assignments = {
        found["assignment"] for each in by_user.values() for found, _ in each
    }
    if len(assignments) > 1:
        raise AutograderError(
            "The download mixes Brightspace's assignments "
            f"{' and '.join(sorted(assignments))}. Keep one."
        )
    return [_claim(each) for each in by_user.values()], rest


def claim_of(items: list[Item]) -> Claim:
    """Read what is known to be one user's."""
    items = sorted(items, key=lambda item: item.name)
    return _claim([(m, item) for item in items if (m := _NAME.fullmatch(item.name))])


def _claim(items: _Items) -> Claim:
    found, _ = items[-1]
    user, name = found["user"], found["name"].strip()
    claim = Claim(
        name=f"{name}_{user}",
        key=user,
        people=(Student(name, brightspace_id=user),),
        return_as=f"{user}-{found['assignment']} - {name} - {found['time']} - ",
    )
    return guarded(claim.name, partial(_with_work, claim, items), claim.failed)


def _with_work(claim: Claim, items: _Items) -> Claim:
    attempts: dict[datetime | str, list[Upload]] = defaultdict(list)
    for found, item in items:
        attempts[read_time(found["time"]) or found["time"]] += _uploads(found, item)
        claim.attempts.setdefault(found["time"], []).append(item)
    timed = {time: each for time, each in attempts.items() if not isinstance(time, str)}
    unread = [time for time in attempts if isinstance(time, str)]
    claim.time = max(timed, default=None)
    if unread and len(attempts) > 1:
        claim.problem = (
            f'Its attempts cannot be put in order: "{unread[0]}" is not a date in '
            "English. Delete this hand-in's output folder. Then delete the earlier "
            "attempts, or download the class in English."
        )
    elif len(items) == 1 and item.is_folder:
        claim.folder = item
    elif len(attempts) == 1:
        (claim.uploads,) = attempts.values()
    else:
        _add_up(dict(sorted(timed.items())), claim)
    return claim


def _add_up(attempts: dict[datetime, list[Upload]], claim: Claim) -> None:
    """Its time is that of the latest attempt with code or answers that count."""
    in_order = list(attempts.values())
    claim.uploads, claim.notes = newest(in_order, is_new_version)
    claim.notes += [
        f"{each.name} comes from an earlier attempt, as no later one replaces it."
        for each in claim.uploads[len(in_order[-1]) :]
    ]
    claim.problem = unread_work(in_order, claim.uploads, ARCHIVES | {NOTEBOOK})
    for time, uploads in reversed(attempts.items()):
        files = [path for u in uploads if u in claim.uploads for path in files_in(u)]
        if any(map(_is_graded, files)):
            claim.time = time
            return
        if documents := [path for path in files if path.suffix.lower() in DOCUMENTS]:
            claim.time = None
            claim.notes.append(
                f"{documents[0].name} came last, at {time:%Y-%m-%d %H:%M}, and was not "
                "read. How late the hand-in is depends on whether it counts."
            )
            return


def _is_graded(file: PurePosixPath) -> bool:
    is_code = (
        is_python(file.name) or is_saved_python(file.name) or is_tarball(file.name)
    )
    return is_code or file.suffix.lower() in (NOTEBOOK, ".zip") or is_written_work(file)


def _uploads(found: re.Match[str], item: Item) -> list[Upload]:
    if item.is_folder:
        return [Upload(each.name, each) for each in contents(item)]
    return [Upload(found["file"] or item.name, item)]
