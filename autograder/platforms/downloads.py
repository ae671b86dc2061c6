"""Tell which platform a download is from, and where in it the hand-ins are."""

from pathlib import Path

from msgspec import Struct

from autograder.errors import AutograderError
from autograder.platforms import FOLDERS, SERVICES
from autograder.platforms.base import HandIn, Platform
from autograder.work.names import is_python
from autograder.work.tree import Item, contents, is_bundle

MAX_SENDERS = 5_000
_FOLDERS_IN_A_SUBMISSION = 5
_OF_ONE_SUBMISSION = {"coursekit", "tests", "experiments", "answers.md"}

_Found = tuple[Platform, list[HandIn], list[Item]]


class Stray(Struct, frozen=True):
    """A file of a download that is no hand-in."""

    name: str
    reason: str


def read_download(
    top: Item, export: Path, documents: bool = False
) -> tuple[Platform, list[HandIn], list[Stray]]:
    """Say who handed in what. With `documents`, a lone PDF may be a hand-in."""
    items, beside = _sorted_out(top)
    while not (found := _on_a_platform(items)) and (inner := _wrapper(top, items)):
        beside += [item for item in items if item is not inner]
        top, (items, outside) = inner, _sorted_out(inner)
        beside += outside
    if not found and _is_one_submission(items):
        raise AutograderError(
            f"{export} looks like one submission, not a class. Leave out --class."
        )
    platform, hand_ins, rest = found or (FOLDERS, *FOLDERS.read(items, documents))
    if not hand_ins:
        raise AutograderError(
            f"{export} holds no submission. It should hold a folder or zip for each "
            f"student, or be a download from {', '.join(x.name for x in SERVICES)}."
        )
    if len({each.account for each in hand_ins}) > MAX_SENDERS:
        raise AutograderError(
            f"{export} holds more than {MAX_SENDERS:,} submissions. Split it up."
        )
    strays = [Stray(item.name, _why_stray(item, platform)) for item in beside + rest]
    return platform, hand_ins, strays


def _why_stray(item: Item, platform: Platform) -> str:
    if item.name == "..":
        return "Some paths lead outside the zip, so they were not read."
    if platform is FOLDERS:
        return "It is not a folder or a zip, so it was not graded."
    return f"It is not named as {platform.name} names a hand-in, so it was not graded."


def _on_a_platform(items: list[Item]) -> _Found | None:
    for platform in SERVICES:
        hand_ins, rest = platform.read(items)
        senders = len({each.account for each in hand_ins})
        if senders and senders >= sum(map(is_bundle, rest)):
            return platform, hand_ins, rest
    return None


def _sorted_out(folder: Item) -> tuple[list[Item], list[Item]]:
    """Return what a folder holds, and apart from that the paths that lead outside."""
    items = contents(folder)
    inside = [item for item in items if item.name != ".."]
    return inside, [item for item in items if item.name == ".."]


def _wrapper(top: Item, items: list[Item]) -> Item | None:
    """Find the one folder that zipping or unzipping put around the class."""
    bundles = list(filter(is_bundle, items))
    if len(bundles) != 1 or not bundles[0].is_folder or bundles[0].is_link:
        return None
    (folder,) = bundles
    inside, _ = _sorted_out(folder)
    if _on_a_platform(inside):
        return folder
    if _is_one_submission(inside):
        return None
    count = sum(map(is_bundle, inside))
    if count > 1 or (count and folder.name == top.name) or _wrapper(folder, inside):
        return folder
    return None


def _is_one_submission(items: list[Item]) -> bool:
    names = [item.name for item in items]
    bundles = sum(map(is_bundle, items))
    if _OF_ONE_SUBMISSION.intersection(names) and bundles <= _FOLDERS_IN_A_SUBMISSION:
        return True
    return sum(map(is_python, names)) > bundles
