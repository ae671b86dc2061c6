"""Write a file whole or not at all, and from one run at a time."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from autograder.errors import AutograderError


def write_whole(file: Path, data: bytes, durable: bool = False) -> None:
    with write_stream(file, durable) as stream:
        stream.write(data)


@contextmanager
def write_stream(file: Path, durable: bool = False) -> Iterator[IO[bytes]]:
    """Replace `file` with what is written, once all of it is.

    A `durable` file outlasts a power cut too. That is slow, and not needed for a file
    that any run can make again.
    """
    # The name is fixed, so the next run writes over what a killed one left.
    unfinished = file.with_name(".autograder-unfinished")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("wb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        unfinished.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from error
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def only_writer(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. The lock never outlives its process."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # Nothing is graded there.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AutograderError(
                f"Another command is working in {folder}. Let it finish first."
            ) from None
        yield
    finally:
        os.close(descriptor)
