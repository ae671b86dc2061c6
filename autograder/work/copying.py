"""Copy what a student uploaded into one zip. The same files give the same bytes."""

import os
import shutil
import stat
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.errors import NotGraded
from autograder.work.files import CLUTTER, DAMAGE, FOLDER_COPY, Tally
from autograder.work.tree import Item, OnDisk, contents, is_zip


@dataclass(frozen=True)
class Upload:
    name: str  # As the student named it. A folder that is all of the work has none.
    item: Item


def walk(uploads: list[Upload]) -> Iterator[tuple[PurePosixPath, Item | None]]:
    """Yield each file with its path. A folder of clutter stands as one empty file."""
    tally = Tally()
    for start, upload in zip(_paths(uploads), uploads, strict=True):
        pending = [(start, upload.item)]
        while pending:
            path, named = pending.pop()
            if (item := _followed(named, upload)) is None:
                continue
            is_folder = item.is_folder and not item.is_link
            if CLUTTER.fullmatch(path.name):
                if is_folder:  # The grader needs to know that one was passed over.
                    yield path / "unread", None
                continue
            tally.admit(path, 0 if is_folder else item.size)
            if is_folder:
                pending += [(path / x.name, x) for x in reversed(item.children())]
            else:
                yield path, item


def lone_zip(uploads: list[Upload]) -> Upload | None:
    """Return the zip that is all of the work, if it is one. It needs no other."""
    match uploads:
        case [Upload(name="", item=folder)]:
            return lone_zip([Upload(each.name, each) for each in contents(folder)])
        case [only] if only.name.lower().endswith(".zip") or is_zip(only.item):
            return None if only.item.is_folder or only.item.is_link else only
    return None


def copy_as_zip(uploads: list[Upload], target: IO[bytes]) -> None:
    try:
        if only := lone_zip(uploads):
            Tally().admit(PurePosixPath(only.name), only.item.size)
            with only.item.open() as source:
                shutil.copyfileobj(source, target)
        else:
            _write_zip(list(walk(uploads)), target)
    except DAMAGE as error:
        raise NotGraded(f"Its files are damaged in the download: {error}.") from error
    except PermissionError as error:
        raise NotGraded(f"It cannot be read: {error}.") from error


def _followed(item: Item, upload: Upload) -> Item | None:
    """Follow a link that stays within the work. Drop it unless it leads to a file."""
    if not (isinstance(item, OnDisk) and item.is_link and not upload.name):
        return item
    assert isinstance(upload.item, OnDisk)
    target, top = (Path(os.path.realpath(each.path)) for each in (item, upload.item))
    is_inside = target.is_relative_to(top)
    if is_inside and item is not upload.item and not os.path.isfile(target):
        return None
    return OnDisk(target) if item is upload.item or is_inside else item


def _paths(uploads: list[Upload]) -> Iterator[PurePosixPath]:
    """An upload that has the name of one before it gets a folder of its own."""
    seen: Counter[str] = Counter()
    for upload in uploads:
        seen[upload.name] += 1
        folder = f"upload {seen[upload.name]}" if seen[upload.name] > 1 else ""
        yield PurePosixPath(folder, upload.name)


def _write_zip(files: list[tuple[PurePosixPath, Item | None]], to: IO[bytes]) -> None:
    """A zip can hold any name, and leaves paths and links for the grader to judge."""
    with zipfile.ZipFile(to, "w") as archive:
        archive.comment = FOLDER_COPY
        for path, item in files:
            info = zipfile.ZipInfo(str(path))
            if item and item.is_link:
                info.external_attr = stat.S_IFLNK << 16
            with archive.open(info, "w") as target:
                if item:
                    with item.open() as source:
                        shutil.copyfileobj(source, target)
