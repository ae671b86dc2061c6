"""Give each hand-in a folder or zip of its own, which is what grading reads."""

import hashlib
import shutil
import stat
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from autograder.errors import NotGraded
from autograder.intake.claims import Claim, Upload
from autograder.intake.download import Item, OnDisk, contents, is_zip
from autograder.intake.files import CLUTTER, DAMAGE, Tally
from autograder.intake.names import is_python
from autograder.intake.own_files import MAX_DATA_FILE_MB
from autograder.intake.written import may_be_work


def walk(uploads: list[Upload]) -> Iterator[tuple[PurePosixPath, Item | None]]:
    """Yield each file's path, with the file if more than its name will be read."""
    tally = Tally()
    pending = list(zip(_paths(uploads), (each.item for each in uploads), strict=True))
    pending.reverse()
    while pending:
        path, item = pending.pop()
        is_folder = item.is_folder and not item.is_link
        if CLUTTER.fullmatch(path.name):
            if is_folder:  # The grader needs to know that one was passed over.
                yield path / "unread", None
            continue
        tally.admit(path, 0 if is_folder else item.size)
        if is_folder:
            pending += [(path / each.name, each) for each in reversed(item.children())]
        else:
            may_be_data = item.size <= MAX_DATA_FILE_MB * 2**20
            yield path, item if may_be_data or _is_work(path, item) else None


def _is_work(path: PurePosixPath, item: Item) -> bool:
    return is_python(path.name) or may_be_work(path) or item.is_link


def _paths(uploads: list[Upload]) -> Iterator[PurePosixPath]:
    """An upload that has the name of one before it gets a folder of its own."""
    seen: Counter[str] = Counter()
    for upload in uploads:
        seen[upload.name] += 1
        folder = f"upload {seen[upload.name]}" if seen[upload.name] > 1 else ""
        yield PurePosixPath(folder, upload.name)


def bytes_to_copy(claim: Claim) -> int:
    try:
        work = [] if claim.problem or _in_place(claim) else _uploads(claim)
        files = [*walk(work), *walk(_attempts(claim))]
        return sum(item.size for _, item in files if item)
    except (NotGraded, OSError):
        return 0


def stage(claim: Claim, file: Path) -> Path:
    """Return where the work is, after copying it to the zip `file` if need be."""
    return _in_place(claim) or _copy(_uploads(claim), file, unwrap=True)


def stage_attempts(claim: Claim, file: Path) -> Path | None:
    """Copy attempts that add up, under the platform's names, for a later download."""
    return _copy(_attempts(claim), file, unwrap=False) if claim.attempts else None


def attempt_digests(claim: Claim) -> dict[str, str]:
    """Digest each attempt, less the platform's name for it, which may gain a LATE."""
    digests = {}
    for key, items in claim.attempts.items():
        digest = hashlib.sha256(ascii(key).encode())
        with suppress(*DAMAGE, NotGraded, OSError):  # Copying it will say so.
            for path, item in walk([Upload(each.name, each) for each in items]):
                digest.update(ascii([path.parts[1:], path.suffix]).encode())
                if item and _is_work(path, item):
                    with item.open() as stream:
                        while block := stream.read(2**16):
                            digest.update(block)
        digests[key] = digest.hexdigest()[:16]
    return digests


def _attempts(claim: Claim) -> list[Upload]:
    items = (item for each in claim.attempts.values() for item in each)
    return [Upload(item.name, item) for item in items]


def _copy(uploads: list[Upload], file: Path, unwrap: bool) -> Path:
    try:
        files = list(walk(uploads))
    except OSError as error:
        raise NotGraded(f"It cannot be read: {error}.") from error
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        match files:
            case [(_, item)] if unwrap and item and is_zip(item) and not item.is_link:
                with item.open() as source, file.open("wb") as target:
                    shutil.copyfileobj(source, target)
            case _:
                _write_zip(files, file)
    except DAMAGE as error:
        raise NotGraded(f"Its files are damaged in the download: {error}.") from error
    return file


def _in_place(claim: Claim) -> Path | None:
    match claim:
        case Claim(folder=OnDisk() as folder):
            return _lone_zip(folder) or folder.path
        case Claim(uploads=[Upload(item=OnDisk(path) as item)]) if is_zip(item):
            return path
    return None


def _lone_zip(folder: OnDisk) -> Path | None:
    """Unwrap as `_copy` does, so that a download reads the same zipped or not."""
    with suppress(OSError):  # Grading will say so.
        match contents(folder):
            case [OnDisk(path) as item] if is_zip(item) and not item.is_link:
                return path
    return None


def _uploads(claim: Claim) -> list[Upload]:
    if claim.folder is None:
        return claim.uploads
    return [Upload(item.name, item) for item in claim.folder.children()]


def _write_zip(files: list[tuple[PurePosixPath, Item | None]], file: Path) -> None:
    """A zip can hold any name, and leaves paths and links for the grader to judge."""
    with zipfile.ZipFile(file, "w") as archive:
        for path, item in files:
            info = zipfile.ZipInfo(str(path))
            if item and item.is_link:
                info.external_attr = stat.S_IFLNK << 16
            with archive.open(info, "w") as target:
                if item:
                    with item.open() as source:
                        shutil.copyfileobj(source, target)
