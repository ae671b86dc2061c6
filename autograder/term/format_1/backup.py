"""Keep a folder's files as they were, before the term's own take their place."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from autograder.atomic import write_stream
from autograder.errors import AutograderError
from autograder.platforms import SERVICES
from autograder.term.database import Term
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import REGISTER
from autograder.term.mark_sheets import sheets_in

_OF_THE_CLASS = [REGISTER, "grades.csv", "report.html", "autograder-files.txt"]
_OF_THE_CLASS += ["upload/feedback.zip"]
_OF_THE_CLASS += [f"upload/{x.name.lower()}.csv" for x in SERVICES if x.upload_needs]
_OF_A_HAND_IN = ["results.json", "history.json", "answers.json", "uploads.zip"]


def back_up(term: Term, old: OldFolder) -> Path:
    """Zip the marks and the autograder's own files. The term may then replace those."""
    files, backup = _own_files(old), _free_name(old.path)
    with (
        write_stream(backup, durable=True) as stream,
        zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive,
    ):
        # A hand-in counted only if it had a folder, even an empty one.
        folders = [old.path / each.name for each in old.listings]
        for file in [*folders, *files, *sheets_in(old.path)]:
            archive.write(file, file.relative_to(old.path))
    keys = (each.relative_to(term.folder).as_posix() for each in files)
    term.insert(
        "files", ({"key": x, "assignment": old.name, "version": ""} for x in keys)
    )
    return backup


def _free_name(folder: Path) -> Path:
    """Replace no file, except the backup that an interrupted migration made."""
    endings = (f"-{number}" if number > 1 else "" for number in count(1))
    files = (folder / f"format-1-backup{each}.zip" for each in endings)
    return next(x for x in files if not x.exists() or _is_backup_of(folder, x))


def _is_backup_of(folder: Path, file: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError, OSError), zipfile.ZipFile(file) as kept:
        return kept.read(REGISTER) == (folder / REGISTER).read_bytes()
    return False


def _own_files(old: OldFolder) -> list[Path]:
    """Format 1 kept no list of them, so they are known by their names."""
    names = [*_OF_THE_CLASS]
    names += (f"questions/{x.name}.html" for x in old.assignment.all_questions)
    names += (x.path for x in old.listings if not Path(x.path).is_absolute())
    files = {old.path / name for name in names}
    files.update(old.path.glob(".unpacked/*"))  # A run that was killed left these.
    for name in {*(each.name for each in old.listings), *_graded_folders(old)}:
        kept = [*_OF_A_HAND_IN, f"work/{name}.zip", *old.answers(name).plots]
        files.update(old.path / name / each for each in kept)
        for letters in (
            "feedback.txt",
            "feedback-[0-9].txt",
            "feedback-[0-9][0-9].txt",
        ):
            files.update((old.path / name).glob(letters))
    return sorted(
        x for x in files if x.is_file() and not x.is_symlink() and ".." not in x.parts
    )


def _graded_folders(old: OldFolder) -> Iterator[str]:
    """A hand-in that another replaced kept its folder, but not its listing."""
    for file in old.path.glob("*/history.json"):
        with suppress(AutograderError):  # It is someone else's file.
            if old.gradings(file.parent.name):
                yield file.parent.name
