"""Read the files of a folder or zip, within limits and without unpacking it."""

import hashlib
import io
import os
import posixpath
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from autograder.errors import NotGraded
from autograder.work.names import is_python
from autograder.work.tarballs import as_zip, is_tarball

MAX_FILES = 10_000
MAX_UNPACKED_MB = 512
MAX_PYTHON_MB = 8
MAX_KEPT_MB = 24
MAX_DEPTH = 32
MAX_ZIPS_WITHIN_ZIPS = 3
FOLDER_COPY = b"A copy of a folder."  # The comment of a zip that is to count as one.
_MAX_ENTRIES = 200_000  # Clutter included: a virtualenv with torch has about 25,000.
_MAX_PATH, _MAX_NAME = 1024, 255
_MAX_INNER_ZIP_BYTES = 100 * 2**20
_SMALL_BYTES = 4 * 2**20

# Never the student's work, so none of it is read or counted.
CLUTTER = re.compile(
    r"\.(?!\.?$).*|__MACOSX|__pycache__|venv\d*|(site|dist)-packages|node_modules"
    r"|.*\.egg-info"
)
# These are clutter beside a pyvenv.cfg. The work itself may lie there too.
_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_SINGLE_FILES = {".ipynb", ".tar", ".gz", ".tgz", ".bz2", ".xz"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)

Wanted = Callable[[PurePosixPath], bool]
WantedAtSize = Callable[[PurePosixPath, int], bool]


@dataclass
class Files:
    """What a submission holds. An archive inside it counts as a folder of that name."""

    python: dict[PurePosixPath, bytes] = field(default_factory=dict)
    others: list[PurePosixPath] = field(default_factory=list)
    clutter: set[PurePosixPath] = field(default_factory=set)  # Folders left unread.
    tarballs: dict[PurePosixPath, bytes] = field(default_factory=dict)  # Digests.
    # Of the others, by request.
    kept: dict[PurePosixPath, bytes] = field(default_factory=dict)
    digests: dict[PurePosixPath, bytes] = field(default_factory=dict)


@dataclass
class Tally:
    """Holds one submission to the limits."""

    count: int = 0
    size: int = 0

    def admit(self, path: PurePosixPath, size: int) -> None:
        self.count += 1
        self.size += size
        if self.count > MAX_FILES:
            raise NotGraded(f"It holds more than {MAX_FILES:,} files.")
        if self.size > MAX_UNPACKED_MB * 2**20:
            raise NotGraded(f"Its unpacked size is more than {MAX_UNPACKED_MB} MB.")
        if len(path.parts) > MAX_DEPTH:
            raise NotGraded(f"Its folders are nested more than {MAX_DEPTH} deep.")


def read_files(
    submission: Path,
    keep: WantedAtSize = lambda path, size: False,
    digest: Wanted = lambda path: False,
    room_mb: int = MAX_KEPT_MB,
) -> Files:
    """Read a submission, or raise `NotGraded` with the reason for refusing it."""
    reader = _Reader(keep, digest, room_mb * 2**20)
    try:
        if submission.is_dir():
            reader.folder(submission.resolve())
        elif is_whole_submission(submission):
            reader.file(PurePosixPath(submission.name), submission)
        else:
            with submission.open("rb") as stream:
                reader.zip(stream, PurePosixPath(), level=1)
    except (*DAMAGE, OSError) as error:
        raise NotGraded(f"It cannot be read as a folder or a zip: {error}.") from error
    return reader.files


def is_whole_submission(file: Path) -> bool:
    """Tell if a file that is no zip may be all of a student's code."""
    return is_python(file.name) or file.suffix.lower() in _SINGLE_FILES


class _Reader:
    def __init__(self, keep: WantedAtSize, digest: Wanted, room: int) -> None:
        self.files = Files()
        self._to_keep, self._to_digest = keep, digest
        self._tally = Tally()
        self._python_size, self._room = 0, room

    def folder(self, root: Path) -> None:
        pending = [root]
        while pending:
            for entry in sorted(pending.pop().iterdir()):
                path = PurePosixPath(entry.relative_to(root))
                if CLUTTER.fullmatch(entry.name) or is_environment(entry):
                    self.files.clutter.update([path] if entry.is_dir() else [])
                    continue
                if not Path(os.path.realpath(entry)).is_relative_to(root):
                    raise NotGraded(f"The link {path} leads outside the submission.")
                if entry.is_file():
                    self.file(path, entry)
                elif entry.is_dir() and not entry.is_symlink():
                    self._tally.admit(path, size=0)
                    pending.append(entry)

    def file(self, path: PurePosixPath, file: Path) -> None:
        self._add(path, file.stat().st_size, lambda: file.open("rb"), level=0)

    def zip(self, stream: IO[bytes], prefix: PurePosixPath, level: int) -> None:
        if level > MAX_ZIPS_WITHIN_ZIPS:
            raise NotGraded(f"It has zips more than {MAX_ZIPS_WITHIN_ZIPS} deep.")
        with zipfile.ZipFile(stream) as archive:
            if archive.comment == FOLDER_COPY and not prefix.parts:
                level = 0
            if len(archive.infolist()) > _MAX_ENTRIES:
                raise NotGraded(f"It holds more than {MAX_FILES:,} files.")
            members = {_member_path(info): info for info in archive.infolist()}
            environments = {
                each.parent for each in members if each.name == "pyvenv.cfg"
            }
            for path, info in members.items():
                if any(map(CLUTTER.fullmatch, path.parent.parts)):
                    self.files.clutter.add(prefix / path.parts[0])
                    continue
                if not path.name or info.is_dir() or CLUTTER.fullmatch(path.name):
                    continue
                if any(
                    each.name.lower() in _ENVIRONMENT and each.parent in environments
                    for each in (path, *path.parents)
                ):
                    continue
                check_readable(info)
                if stat.S_ISLNK(info.external_attr >> 16):
                    info = members.get(_link_target(archive, info, path), info)
                self._add(
                    prefix / path, info.file_size, partial(archive.open, info), level
                )

    def _add(
        self, path: PurePosixPath, size: int, open_: Callable[[], IO[bytes]], level: int
    ) -> None:
        self._tally.admit(path, size)
        if is_python(path.name):
            self._python_size += size
            if self._python_size > MAX_PYTHON_MB * 2**20:
                raise NotGraded(f"It holds more than {MAX_PYTHON_MB} MB of Python.")
            with open_() as stream:
                self.files.python[path] = stream.read(size)
        elif path.suffix.lower() == ".zip" and not (
            level and size > _MAX_INNER_ZIP_BYTES
        ):
            try:
                # Seeking within a member of a zip would read it again each time.
                with open_() as stream, SpooledTemporaryFile(_SMALL_BYTES) as inner:
                    shutil.copyfileobj(stream, inner)
                    self.zip(inner, path, level + 1)
            except DAMAGE:  # It matters only if the work is nowhere else.
                self._other(path, size, open_)
        elif is_tarball(path.name):
            with open_() as stream:
                packed = stream.read(_MAX_INNER_ZIP_BYTES)
            if zipped := as_zip(packed, _MAX_INNER_ZIP_BYTES):
                self.files.tarballs[path] = hashlib.sha256(packed).digest()
                self.zip(zipped, path, level + 1)
            else:
                self._other(path, size, open_)
        else:
            self._other(path, size, open_)

    def _other(
        self, path: PurePosixPath, size: int, open_: Callable[[], IO[bytes]]
    ) -> None:
        self.files.others.append(path)
        if size <= self._room and self._to_keep(path, size):
            self._room -= size
            with open_() as stream:
                self.files.kept[path] = stream.read(size)
        elif self._to_digest(path):
            with open_() as stream:
                digest = hashlib.file_digest(cast(io.BufferedIOBase, stream), "sha256")
            self.files.digests[path] = digest.digest()


def check_readable(info: zipfile.ZipInfo) -> None:
    if info.flag_bits & 1:
        raise NotGraded("The zip is locked with a password.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods with no bound on memory.
        raise NotGraded("The zip uses an unusual compression method.")


def is_environment(entry: Path) -> bool:
    return entry.name.lower() in _ENVIRONMENT and entry.with_name("pyvenv.cfg").exists()


def _member_path(info: zipfile.ZipInfo) -> PurePosixPath:
    name = info.filename.replace("\\", "/")  # Windows PowerShell writes backslashes.
    if len(name) > _MAX_PATH or max(map(len, name.split("/"))) > _MAX_NAME:
        raise NotGraded(f"The path {name[:60]}... is too long, or nested too deep.")
    if _leads_outside(name):
        raise NotGraded(f"The path {name[:200]} leads outside the zip.")
    return PurePosixPath(posixpath.normpath(name))


def _link_target(
    archive: zipfile.ZipFile, link: zipfile.ZipInfo, path: PurePosixPath
) -> PurePosixPath:
    with archive.open(link) as stream:
        target = posixpath.join(path.parent, os.fsdecode(stream.read(4096)))
    if _leads_outside(target):
        raise NotGraded(f"The link {path} leads outside the zip.")
    return PurePosixPath(posixpath.normpath(target))


def _leads_outside(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(name)))
