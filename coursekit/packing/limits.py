"""Keep a zip within the limits past which the grader refuses all of it."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

MB = 2**20
LARGEST_DATA_MB = 4
LARGEST_DOCUMENT_MB = 50
# For the whole zip. The grader counts what is in any zip within it, too.
MOST = {
    "files": 9_999,  # One more holds the versions.
    "Python": 8 * MB,
    "unpacked bytes": 500 * MB,
    "bytes to upload": 95 * MB,
}
DEEPEST = 32
MOST_ZIPS_WITHIN_ZIPS = 3
# The grader never reads these.
CLUTTER = re.compile(
    r"\.(?!\.?$).*|__MACOSX|__pycache__|venv\d*|(site|dist)-packages|node_modules"
    r"|.*\.egg-info"
)
_CODE = re.compile(r"\.py(\.txt|\.py| ?\(\d+\)|\.\d+)?$", re.I)
_DOCUMENT = re.compile(
    r"\.(ipynb|md|markdown|html?|tex|pdf|docx?|odt|rtf|pages|png|jpe?g|gif|svg|webp"
    r"|heic|zip|tar|gz|tgz|bz2|xz|rar|7z)$",
    re.I,
)
# It leads outside the zip, is too long, or is not text.
_BAD_NAME = re.compile(r"^/|^\w:/|(^|/)\.\.(/|$)|[^/]{256}|^.{1025}|[\ud800-\udfff]")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class NoRoom(Exception):
    """The reason why a file cannot go in."""


def is_code(path: PurePath) -> bool:
    return bool(_CODE.search(path.name))


def is_document(path: PurePath) -> bool:
    """Tell whether it may hold work for people to read, as a plot or an archive may."""
    return bool(_DOCUMENT.search(path.name))


class Room:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._used: Counter[str] = Counter()

    def admit(self, file: Path) -> None:
        """Count `file` in, or raise `NoRoom`."""
        size = file.stat().st_size
        is_work = is_code(file) or is_document(file)
        largest = LARGEST_DOCUMENT_MB if is_work else LARGEST_DATA_MB
        if size > largest * MB:
            raise NoRoom(f"over {largest} MB")
        used = self._used + Counter({"bytes to upload": size})
        with file.open("rb") as stream:
            name = _checked(PurePosixPath(), file.relative_to(self._top).as_posix())
            for path, unpacked in _as_counted(name, size, stream, level=1):
                python = unpacked if is_code(path) else 0
                used.update({"files": 1, "unpacked bytes": unpacked, "Python": python})
                for what, most in MOST.items():
                    if used[what] > most:
                        raise NoRoom(f"past the limit on {what}")
        self._used = used


def _as_counted(
    path: PurePosixPath, size: int, stream: IO[bytes], level: int
) -> Iterator[tuple[PurePosixPath, int]]:
    """Yield a file with its size, and then all that it holds if it is a zip."""
    yield path, size
    if path.suffix.lower() != ".zip":
        return
    if level >= MOST_ZIPS_WITHIN_ZIPS:
        raise NoRoom("too many zips within zips")
    with suppress(*_DAMAGE), zipfile.ZipFile(io.BytesIO(stream.read())) as archive:
        for info in archive.infolist():
            inner = _checked(path, info.filename)
            if info.is_dir() or any(map(CLUTTER.fullmatch, inner.parts)):
                continue
            is_usual = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if info.flag_bits & 1 or not is_usual:
                raise NoRoom("a zip with a password or an unusual compression")
            with archive.open(info) as member:
                yield from _as_counted(inner, info.file_size, member, level + 1)


def _checked(folder: PurePosixPath, name: str) -> PurePosixPath:
    name = name.replace("\\", "/")
    if _BAD_NAME.search(name) or len((folder / name).parts) > DEEPEST:
        raise NoRoom("a path that the grader cannot read")
    return folder / name
