"""Combine a student's uploads: the newest version of each file counts."""

import re
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.errors import NotGraded
from autograder.work.copying import Upload, walk
from autograder.work.files import CLUTTER, DAMAGE, MAX_UNPACKED_MB
from autograder.work.names import (
    ARCHIVES,
    GIVEN_FOLDERS,
    is_python,
    original_stem,
    resemblance,
)
from autograder.work.tree import SparingReader, is_bundle

Replaces = Callable[[Upload, Upload], bool]  # Takes the later, then the earlier.


@dataclass(frozen=True)
class AddedUp:
    """What counts of several attempts, on a platform where each adds to the last."""

    uploads: list[Upload]
    notes: list[str]
    problem: str  # Why the result must be held.
    timed_by: int | None = -1  # Which attempt's time it has, if that is known.


def newest(
    attempts: list[list[Upload]], replaces: Replaces
) -> tuple[list[Upload], list[str]]:
    """Return what counts of the attempts, which come oldest first, and notes on it."""
    *earlier, kept = attempts
    notes = []
    for attempt in reversed(earlier):
        later, kept = kept, list(kept)
        for upload in attempt:
            if new := next((each for each in later if replaces(each, upload)), None):
                notes.append(f"An earlier {upload.name} gave way to {new.name}.")
            else:
                kept.append(upload)
    return kept, notes


def unread_work(
    attempts: list[list[Upload]], kept: list[Upload], forms: Collection[str] = ARCHIVES
) -> str:
    """Say why not to grade, if an attempt with no code may replace code that counts."""
    modules: set[str] = set()
    for attempt in attempts if len(attempts) > 1 else []:
        counted = [upload for upload in attempt if upload in kept]
        files = [path for upload in counted for path in files_in(upload)]
        found = _modules(files)
        for file in files if modules and not found else []:
            is_module = file.suffix.lower() == ".txt" and file.stem.lower() in modules
            if is_module or file.suffix.lower() in forms:
                return (
                    f"Its newest code may be in {file.name}, not in its older files. "
                    "Replace the work with its Python files, or choose the attempts."
                )
        modules |= found
    return ""


def files_in(upload: Upload) -> list[PurePosixPath]:
    """List what an upload holds. One that cannot be opened stands for itself."""
    paths = _paths_in(upload)
    return [PurePosixPath(upload.name)] if paths is None else paths


def is_new_version(later: Upload, earlier: Upload) -> bool:
    """Compare uploads from two attempts. One loose file never replaces a whole zip."""
    if is_bundle(later.item):
        return covers(later, earlier)
    if is_python(later.name) and is_python(earlier.name):
        return _is_same_module(later, earlier) or is_named_as_fix(later, earlier)
    return _without_copy_number(later) == _without_copy_number(earlier)


def is_named_as_fix(later: Upload, earlier: Upload) -> bool:
    """Tell if the student named one module after another, as in `bpe_fixed.py`."""
    if not (is_python(later.name) and is_python(earlier.name)):
        return False
    fixed = rf"{re.escape(original_stem(earlier.name))}[\W_]+(fix|final|new|v?\d).*"
    is_named = re.fullmatch(fixed, later.name, re.I)
    return bool(is_named) and not _is_same_module(later, earlier)


def covers(later: Upload, earlier: Upload) -> bool:
    """Tell if a later zip is the same work again, and not a second share of it.

    An unreadable one may be, so it goes to grading alone, which says what is wrong.
    """
    new, old = _paths_in(later), _paths_in(earlier)
    if new is None or old is None:
        return is_bundle(earlier.item)
    if modules := _modules(old):
        own = _modules([x for x in old if GIVEN_FOLDERS.isdisjoint(x.parts)]) or modules
        return 2 * len(own & _modules(new)) >= len(own - {"__main__"})
    return later.name == earlier.name


def _is_same_module(later: Upload, earlier: Upload) -> bool:
    return resemblance(later.name, original_stem(earlier.name).lower()) == 2


def _without_copy_number(upload: Upload) -> str:
    return re.sub(r" ?\(\d+\)", "", upload.name.lower())


def _modules(paths: list[PurePosixPath]) -> set[str]:
    names = (path.name for path in paths if is_python(path.name))
    return {original_stem(name).lower() for name in names} - {"__init__"}


def _paths_in(upload: Upload) -> list[PurePosixPath] | None:
    try:
        paths = _all_paths_in(upload)
    except (*DAMAGE, NotGraded, OSError):
        return None
    return [path for path in paths if not any(map(CLUTTER.fullmatch, path.parts))]


def _all_paths_in(upload: Upload) -> list[PurePosixPath]:
    item = upload.item
    if item.is_folder or not is_bundle(item):
        return [path for path, _ in walk([upload])]
    if item.size > MAX_UNPACKED_MB * 2**20:
        raise NotGraded("It is too large to look into.")
    with SparingReader(item.open()) as stream:  # type: ignore[arg-type]
        names = zipfile.ZipFile(stream).namelist()
    return [PurePosixPath(name.replace("\\", "/")) for name in names]
