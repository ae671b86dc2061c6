"""The fork server: a process that holds torch and no secret, and forks workers."""

import gc
import os
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from typing import Any, NoReturn

from autograder.errors import SandboxFailure
from autograder.sandbox import runtime, users
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.policy import Policy


def fork(run: Callable[[], object]) -> int:
    """Call `run` in a child process, which ends without returning to the caller."""
    pid = os.fork()
    if pid == 0:
        try:
            run()
        finally:
            os._exit(0)
    return pid


class ForkServer:
    """The trusted side's handle. Create it before anything secret is loaded."""

    policy: Policy

    def __init__(self, warm_up: Callable[[], object]) -> None:
        self._line, theirs = Pipe()
        self.pid = fork(lambda: _serve(theirs.fileno(), warm_up))
        theirs.close()

    def configure(self, policy: Policy) -> None:
        """Set the rules. This does not wait, so all servers get ready at once."""
        self.policy = policy
        self._line.send(policy)

    def preload(self, call: Callable[[], object]) -> None:
        """Have the server do once what every worker needs. It must hold no secret."""
        self._line.send(call)

    def spawn(self, channel: socket.socket, scratch: Path) -> int:
        """Fork a worker that talks on `channel`, and return its process id."""
        return self._ask(scratch, channel)

    def end(self, pid: int) -> int:
        """Kill a worker, and return its exit status, or minus its fatal signal."""
        return self._ask(pid)

    def close(self) -> None:
        """Hang up. The server ends once every process with this handle has."""
        self._line.close()

    def _ask(self, request: object, channel: socket.socket | None = None) -> Any:
        try:
            self._line.send(request)
            if channel is not None:
                send_handle(self._line, channel.fileno(), self.pid)
            return self._line.recv()
        except (OSError, EOFError) as error:
            raise SandboxFailure("The sandbox's fork server stopped.") from error


def _keep_only(descriptor: int) -> None:
    """Close everything that was inherited but `descriptor`, which becomes CHANNEL."""
    os.dup2(descriptor, runtime.CHANNEL)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    os.closerange(runtime.CHANNEL + 1, 2**16)


def _serve(descriptor: int, warm_up: Callable[[], object]) -> None:
    _keep_only(descriptor)
    warm_up()
    line = Connection(runtime.CHANNEL)
    confinement = Confinement(line.recv())
    claims: dict[int, socket.socket | None] = {}

    def spawn(scratch: Path) -> int:
        channel = recv_handle(line)
        user, claim = users.reserve_user() if confinement.needs_user else (None, None)
        gc.freeze()  # Or the collector would touch, and so copy, every inherited page.
        pid = fork(lambda: _work(channel, scratch, user, confinement))
        os.close(channel)
        claims[pid] = claim
        return pid

    def end(pid: int) -> int:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
        if claim := claims.pop(pid):
            claim.close()
        return os.waitstatus_to_exitcode(status)

    try:
        while True:
            match line.recv():
                case Path() as scratch:
                    line.send(spawn(scratch))
                case int(pid):
                    line.send(end(pid))
                case call:
                    call()
    finally:
        for pid in list(claims):
            end(pid)


def _work(
    channel: int, scratch: Path, user: int | None, confinement: Confinement
) -> NoReturn:
    _keep_only(channel)
    gc.enable()
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    try:
        confinement.apply(scratch, user)
    except Exception as error:
        runtime.send(f"{type(error).__name__}: {error}")
        os._exit(1)
    runtime.send("")
    runtime.serve()
