"""See a class's folder or zip as one tree of files, without unpacking it."""

import io
import os
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from autograder.errors import AutograderError, NotGraded
from autograder.work.files import (
    CLUTTER,
    DAMAGE,
    MAX_DEPTH,
    check_readable,
    is_environment,
)

MAX_INDEX_MB = 64  # A zip's list of its files: about 200 each for 2,000 students.
_NAME_IS_UTF8 = 0x800


@dataclass(frozen=True, slots=True)
class OnDisk:
    path: Path

    @property
    def name(self) -> str:
        name = os.fsencode(self.path.name).decode(errors="backslashreplace")
        return unicodedata.normalize("NFC", name)

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)  # Unlike pathlib's, it never raises.

    @property
    def is_link(self) -> bool:
        return self.path.is_symlink()

    @property
    def size(self) -> int:
        return self.path.lstat().st_size

    def children(self) -> "list[Item]":
        paths = sorted(self.path.iterdir())
        return [OnDisk(path) for path in paths if not is_environment(path)]

    def open(self) -> IO[bytes]:
        """A link reads as its target's name, as it does in a zip."""
        if self.is_link:
            return io.BytesIO(os.fsencode(self.path.readlink()))
        if not self.path.is_file():  # Reading a pipe would never end.
            return io.BytesIO()
        try:
            return self.path.open("rb")
        except PermissionError as error:
            raise NotGraded(f"{self.name} cannot be read: {error.strerror}.") from error


@dataclass(slots=True)
class InZip:
    archive: zipfile.ZipFile
    name: str
    info: zipfile.ZipInfo | None = None  # A folder has none.
    inside: "dict[str, InZip]" = field(default_factory=dict)

    @property
    def is_folder(self) -> bool:
        return self.info is None

    @property
    def is_link(self) -> bool:
        return self.info is not None and stat.S_ISLNK(self.info.external_attr >> 16)

    @property
    def size(self) -> int:
        return self.info.file_size if self.info else 0

    def children(self) -> "list[Item]":
        return [self.inside[name] for name in sorted(self.inside)]

    def open(self) -> IO[bytes]:
        assert self.info
        check_readable(self.info)
        return self.archive.open(self.info)


Item = OnDisk | InZip


def contents(folder: Item) -> list[Item]:
    """List a folder, less what file managers leave in it."""
    return [
        item
        for item in folder.children()
        # A student with one name may have a full stop in place of the other.
        if (item.name.startswith(". ") or not CLUTTER.fullmatch(item.name))
        and item.name.lower() not in ("thumbs.db", "desktop.ini")
    ]


def is_zip(item: Item) -> bool:
    return item.name.lower().endswith(".zip") and not item.is_folder


def is_bundle(item: Item) -> bool:
    return item.is_folder or is_zip(item)


@contextmanager
def open_download(export: Path) -> Iterator[Item]:
    if export.is_dir():
        yield OnDisk(export.resolve())
        return
    if not export.is_file():
        raise AutograderError(f"There is no folder or zip at {export}.")
    with SparingReader(io.FileIO(export)) as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except NotGraded as error:
            raise AutograderError(f"{export}: {error} Unzip it first.") from error
        except DAMAGE as error:
            raise AutograderError(
                f"{export} is not a whole zip ({error}). Was the download cut short?"
            ) from error
        yield _tree(archive, export.stem)


class SparingReader(io.BufferedReader):
    """Refuses a zip's index, which zipfile reads in one piece, if it is too large."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_INDEX_MB * 2**20:
            raise NotGraded(f"Its list of files is larger than {MAX_INDEX_MB} MB.")
        return super().read(size)


def _tree(archive: zipfile.ZipFile, name: str) -> InZip:
    root = InZip(archive, name)
    for info in archive.infolist():
        path = _name(info).replace("\\", "/")
        # An absolute path is kept apart, with those that lead outside.
        parts = [".."] * path.startswith("/") + path.split("/", 2 * MAX_DEPTH)
        item = root
        for part in (part for part in parts if part not in ("", ".")):
            if part not in item.inside:
                item.inside[part] = InZip(archive, part)
            item.info, item = None, item.inside[part]
        if not path.endswith("/") and not item.inside and item is not root:
            item.info = info
    return root


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _NAME_IS_UTF8:  # Many programs write it, unmarked.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)
