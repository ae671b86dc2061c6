"""Stop a command just before one of its writes: a file's replacement, or a commit.

As a program, this grades in FOLDER and dies there: `kills FOLDER NUMBER WORD...`.
"""

import errno
import os
import signal
import sqlite3
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy.engine.default import DefaultDialect

from autograder.course.packages import Allowed
from autograder.grading import fingerprint
from tests.engine.term import Term

FILE, COMMIT = "file", "commit"


class Killed(BaseException):
    pass


def kill(kind):
    raise Killed


def fill_disk(kind):
    if kind == COMMIT:
        raise sqlite3.OperationalError("database or disk is full")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def stopped_at(number, stop=kill):
    """Call `stop` before the write of this number. Yield the list of the writes."""
    writes, replace = [], os.replace

    def note(kind):
        writes.append(kind)
        if len(writes) - 1 == number:
            stop(kind)

    def replacing(*arguments, **options):
        note(FILE)
        replace(*arguments, **options)

    def committing(dialect, connection):
        try:
            note(COMMIT)
        except sqlite3.OperationalError:
            connection.rollback()  # As SQLite does when the disk is full.
            raise
        connection.commit()

    with suppress(Killed), pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", replacing)
        patch.setattr(DefaultDialect, "do_commit", committing)
        yield writes


def quick_term(folder, monkeypatch):
    """Listing the installed packages would take half of each of many runs."""
    nothing = Allowed(frozenset(), {})
    monkeypatch.setattr(fingerprint, "allowed_packages", lambda *settings: nothing)
    return Term(folder, monkeypatch)


def main(folder, number, *words):
    term = quick_term(Path(tempfile.mkdtemp(dir=folder)), pytest.MonkeyPatch())
    term.course = Path(folder, "course")
    os.chdir(folder)
    with stopped_at(int(number), lambda kind: os.kill(os.getpid(), signal.SIGKILL)):
        term.command(*words)


if __name__ == "__main__":
    main(*sys.argv[1:])
