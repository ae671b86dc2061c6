"""Tell which platform a download is from, and where in it the hand-ins are."""

from pathlib import Path

from autograder.errors import AutograderError
from autograder.intake.claims import Claim
from autograder.intake.classes import Platform
from autograder.intake.download import Item, contents, is_bundle
from autograder.intake.names import is_python
from autograder.intake.platforms import brightspace, canvas, folders, gradescope, moodle

_READERS = {
    Platform.GRADESCOPE: gradescope.read,
    Platform.MOODLE: moodle.read,
    Platform.BRIGHTSPACE: brightspace.read,
    Platform.CANVAS: canvas.read,  # Last, since its pattern is the loosest.
}
_FOLDERS_IN_A_SUBMISSION = 5
_OF_ONE_SUBMISSION = {"coursekit", "tests", "experiments", "answers.md"}


def recognise(top: Item, export: Path) -> tuple[Platform, list[Claim], list[Item]]:
    """Return the platform, its hand-ins, and the items that belong to none."""
    items, beside = _sorted_out(top)
    while not (found := _on_a_platform(items)) and (inner := _wrapper(top, items)):
        beside += [item for item in items if item is not inner]
        top, (items, outside) = inner, _sorted_out(inner)
        beside += outside
    if not found and _is_one_submission(items):
        raise AutograderError(
            f"{export} looks like one submission, not a class. Leave out --class."
        )
    platform, claims, rest = found or (Platform.FOLDERS, *folders.read(items))
    if not claims:
        raise AutograderError(
            f"{export} holds no submission. It should hold a folder or zip for each "
            "student, or be a download from Gradescope, Canvas, Moodle or Brightspace."
        )
    return platform, claims, [*beside, *rest]


def _sorted_out(folder: Item) -> tuple[list[Item], list[Item]]:
    """Return what a folder holds, and apart from that the paths that lead outside."""
    items = contents(folder)
    inside = [item for item in items if item.name != ".."]
    return inside, [item for item in items if item.name == ".."]


def _on_a_platform(
    items: list[Item],
) -> tuple[Platform, list[Claim], list[Item]] | None:
    for platform, read in _READERS.items():
        claims, rest = read(items)
        if claims and len(claims) >= sum(map(is_bundle, rest)):
            return platform, claims, rest
    return None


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
