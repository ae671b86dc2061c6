"""Canvas: loose files named `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from collections import defaultdict
from functools import partial
from itertools import combinations

from autograder.intake.attempts import (
    is_named_as_mend,
    is_new_version,
    newest,
    unread_work,
)
from autograder.intake.claims import Claim, Upload
from autograder.intake.classes import Student
from autograder.intake.download import Item, is_bundle
from autograder.intake.guard import guarded
from autograder.intake.names import CANVAS_COPY

_NAME = re.compile(
    r"(?P<prefix>(?:(?P<anonymous>(?:LATE_)?anon_[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:(?:LATE|late)_)?(?P<user>[0-9]+)))"
    r"_(?:(?P<attachment>[0-9]+)_(?P<file>.+)|(?P<typed>text|link)\.html)",
    re.S,
)
_VERSION = re.compile(rf"({CANVAS_COPY})+(?=(\.\w+)?$)", re.I)

_Files = list[tuple[re.Match[str], Item]]


def read(items: list[Item]) -> tuple[list[Claim], list[Item]]:
    by_user: dict[str, _Files] = defaultdict(list)
    rest = []
    for item in items:
        if found := _NAME.fullmatch(item.name):
            by_user[_user(found)].append((found, item))
        else:
            rest.append(item)
    if all(is_bundle(item) for files in by_user.values() for _, item in files) and any(
        map(_is_several_people, by_user.values())
    ):
        return [], items
    return list(map(_claim, by_user.values())), rest


def claim_of(items: list[Item]) -> Claim:
    """Read what is known to be one user's."""
    files = [(found, item) for item in items if (found := _NAME.fullmatch(item.name))]
    return _claim(files)


def _is_several_people(files: _Files) -> bool:
    """Zips named like `<name>_2027_10_hw1.zip` are not one user's, and not Canvas's."""
    attachments = {(found["attachment"], item.is_folder) for found, item in files}
    names = {found["name"] for found, _ in files}
    return len(names) > 1 or len(attachments) < len(files)


def _user(found: re.Match[str]) -> str:
    return found["user"] or found["anonymous"].removeprefix("LATE_")


def _claim(files: _Files) -> Claim:
    # Canvas numbers attachments in the order of their upload. It makes no folders, so
    # one is an archive that staff have unpacked, and perhaps mended.
    files.sort(key=lambda each: (_in_order(each[0]), each[1].is_folder))
    last, _ = files[-1]
    name, user = last["name"] or "", _user(last)
    claim = Claim(
        name=f"{name}_{user}".lstrip("_"),
        key=user,
        people=(Student(name, canvas_id=user) if last["user"] else Student(user),),
        marked_late="LATE" in last["prefix"].split("_") or "_late_" in last["prefix"],
    )
    return guarded(claim.name, partial(_with_work, claim, files), claim.failed)


def _in_order(found: re.Match[str]) -> tuple[int, str]:
    """Sort as a number would. `int` raises for one of thousands of digits."""
    digits = (found["attachment"] or "").lstrip("0")
    return len(digits), digits


def _with_work(claim: Claim, files: _Files) -> Claim:
    last, _ = files[-1]
    for found, item in files:
        claim.attempts.setdefault(found["attachment"] or "", []).append(item)
    if not last["file"]:
        claim.problem = "It is a typed text or a link, with no file."
        return claim
    attempts = [[Upload(found["file"], item)] for found, item in files if found["file"]]
    claim.uploads, claim.notes = newest(attempts, _is_new_version)
    claim.problem = unread_work(attempts, claim.uploads) or _in_doubt(claim.uploads)
    claim.return_as = f"{last['prefix']}_{last['attachment']}_"
    return claim


def _in_doubt(newest_first: list[Upload]) -> str:
    """Canvas does not say which files came together, so a mend may be a helper."""
    for later, earlier in combinations(newest_first, 2):
        if is_named_as_mend(later, earlier):
            return (
                f"It is unclear whether {later.name} replaces {earlier.name}. Keep "
                "only the one that should count in the download, and delete this "
                "hand-in's output folder."
            )
    return ""


def _is_new_version(later: Upload, earlier: Upload) -> bool:
    """Trust only what Canvas adds: `a (1).py` and `a.py` may have come together."""
    if is_bundle(later.item):
        return is_new_version(later, earlier)
    if later.name.lower().endswith(".png"):  # Such as loss-1.png and loss-2.png.
        return later.name == earlier.name
    new, old = (_VERSION.sub("", each.name).lower() for each in (later, earlier))
    return new == old
