"""Start the grading process, and see that it ends.

This imports next to nothing, so that a command can call it before its other work.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Pipe
from multiprocessing.reduction import send_handle

from autograder.errors import ConfinementError
from autograder.sandbox.environment import clean_environment

_unclaimed: list["Host"] = []


class Host:
    """The grading process, and a line to each of its lanes."""

    def __init__(self) -> None:
        ours, theirs = Pipe()
        self.lines = [ours]
        with theirs:
            line = theirs.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.grading.host", str(line)],
                env=clean_environment(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[line],
                start_new_session=True,
            )

    def open_lanes(self, lanes: int) -> None:
        self.lines[0].send(lanes)
        while len(self.lines) < lanes:
            ours, theirs = Pipe()
            self.lines.append(ours)
            with theirs:
                send_handle(self.lines[0], theirs.fileno(), self._process.pid)

    def stop(self) -> None:
        """End it, and with it every judge, fork server and worker."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self.wait()

    def wait(self) -> None:
        """Hang up, at which it ends by itself."""
        for line in self.lines:
            line.close()
        self._process.wait()


@contextmanager
def head_start() -> Iterator[None]:
    """Have a host import torch while the command works out what there is to grade."""
    with suppress(ConfinementError):
        _unclaimed.append(claim_host())
    try:
        yield
    finally:
        while _unclaimed:
            _unclaimed.pop().stop()


def claim_host() -> Host:
    if not hasattr(os, "fork"):
        raise ConfinementError("On Windows, grade with the Dockerfile or under WSL.")
    return _unclaimed.pop() if _unclaimed else Host()
