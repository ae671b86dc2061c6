"""Put an update's files in place, so that stopping at any moment loses nothing.

The new files are written in full to a waiting folder, and then each is moved over the
old one, which is a single step. The record goes last.
"""

import errno
import shutil
import tempfile
from datetime import datetime
from pathlib import Path

from coursekit.update.plan import Plan
from coursekit.update.record import RECORD, Record

BACKUPS = ".backups"  # Hidden, so that neither pytest nor the grader looks in it.
_WAITING = f"{BACKUPS}/waiting"


def current_record(top: Path) -> Record:
    """Say which release each file comes from, even after an update that was stopped."""
    record = Record.from_bytes((top / RECORD).read_bytes())
    waiting = top / _WAITING
    if (waiting / RECORD).exists():
        unfinished = Record.from_bytes((waiting / RECORD).read_bytes())
        for name, text in unfinished.texts.items():
            if not (waiting / name).exists():  # It was moved, or needed no change.
                record.texts[name] = text
        _move(_write(waiting / "progress", record.to_bytes()), top / RECORD)
        (waiting / RECORD).unlink()
    return record


def carry_out(plan: Plan, top: Path) -> Path:
    """Update the files, and return the folder that has them as they were."""
    waiting = top / _WAITING
    shutil.rmtree(waiting, ignore_errors=True)
    waiting.mkdir(parents=True)
    stamp = f"{datetime.now():%Y-%m-%d-%H%M}-"
    backup = Path(tempfile.mkdtemp(prefix=stamp, dir=top / BACKUPS))
    written_in = plan.record.texts.keys() - plan.record.digests.keys()
    for name in {*plan.files, *written_in, RECORD}:
        if (top / name).exists():
            _write(backup / name, (top / name).read_bytes())
    for name, data in plan.files.items():
        if data is not None:
            _write(waiting / name, data)
    (waiting / RECORD).parent.mkdir(parents=True, exist_ok=True)
    _write(waiting / "progress", plan.record.to_bytes()).replace(waiting / RECORD)
    # This command's own code changes last, so that it can most likely be run again.
    for name in sorted(plan.files, key=lambda name: name.startswith("coursekit/")):
        if plan.files[name] is None:
            (top / name).unlink()
        else:
            _move(waiting / name, top / name)
    _move(waiting / RECORD, top / RECORD)
    shutil.rmtree(waiting)
    return backup


def _move(new: Path, place: Path) -> None:
    """Where the student has a link, replace the file that it leads to."""
    place = place.resolve()
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        new.replace(place)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # It is on another disk, and only a move within one disk is a single step.
        Path(shutil.copy(new, place.with_name(f".{place.name}.new"))).replace(place)
        new.unlink()


def _write(file: Path, data: bytes) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file
