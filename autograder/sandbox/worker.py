"""The trusted side's handle on a worker: make calls, and hold them to a budget."""

import select
import signal
import socket
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

from autograder.errors import SandboxFailure
from autograder.sandbox import scratch
from autograder.sandbox.plain import MAX_BYTES
from autograder.sandbox.runtime import HEADER, OUT_OF_MEMORY
from autograder.sandbox.server import ForkServer

_TICK_SECONDS = 0.05
# The wall limit: a worker that gets less than this share of a core is being starved.
_LEAST_SHARE, _PATIENCE_SECONDS = 0.01, 120
_START_SECONDS = 10


@dataclass
class Budget:
    """Seconds that a worker may spend computing, or asleep of its own accord.

    Time spent waiting for a core is free, so a busy machine changes nothing.
    """

    seconds: float
    on_spend: Callable[[float], None] | None = None
    used: float = 0.0

    def spend(self, seconds: float) -> None:
        self.used += seconds
        if self.on_spend:
            self.on_spend(seconds)


class Loss(Enum):
    TIME = auto()
    MEMORY = auto()
    DISK = auto()
    CRASH = auto()


class WorkerLost(Exception):
    """The code in a worker ended it. `detail` is under that code's control."""

    def __init__(self, loss: Loss, detail: str = "") -> None:
        super().__init__(loss, detail)
        self.loss = loss
        self.detail = detail


class Worker:
    """One confined process with a scratch folder. Both go when it is closed."""

    def __init__(self, server: ForkServer) -> None:
        self._server = server
        self._scratch = Path(tempfile.mkdtemp(dir=server.policy.scratch))
        self._channel, theirs = socket.socketpair()
        with theirs:
            self.pid = server.spawn(theirs, self._scratch)
        self._channel.setblocking(False)
        self._process = psutil.Process(self.pid)
        self._status: int | None = None
        self._inbox = bytearray()
        self._cpu = 0.0
        self._next_tick = time.monotonic() + _TICK_SECONDS
        self._ticks = 0
        try:
            problem = self.receive(str, Budget(_START_SECONDS))
        except WorkerLost as lost:
            problem = f"it {lost.detail or 'stopped'}"
        if problem:
            self.close()
            raise SandboxFailure(f"A worker could not start: {problem}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, call: bytes, budget: Budget) -> None:
        """Send a pickled function, which the worker calls with no arguments."""
        data = memoryview(HEADER.pack(len(call)) + call)
        while data:
            try:
                data = data[self._channel.send(data) :]
            except BlockingIOError:
                self._wait(select.POLLOUT, budget)
            except ConnectionError:
                raise self._hung_up(budget) from None

    def receive(self, kind: Any, budget: Budget) -> Any:
        """Return the next message, which must be of type `kind`."""
        (size,) = HEADER.unpack(self._read(HEADER.size, budget))
        try:
            if size <= MAX_BYTES:
                return msgspec.msgpack.decode(self._read(size, budget), type=kind)
        except (msgspec.DecodeError, ValueError, OverflowError, RecursionError):
            pass
        raise self.garbled()

    def garbled(self) -> WorkerLost:
        return self.lose(Loss.CRASH, "sent the grader something that is not an answer")

    def lose(self, loss: Loss, detail: str = "") -> WorkerLost:
        self.close()
        return WorkerLost(loss, detail)

    def close(self) -> int:
        if self._status is None:
            self._status = self._server.end(self.pid)
            self._channel.close()
            scratch.remove(self._scratch)
        return self._status

    def _read(self, size: int, budget: Budget) -> bytearray:
        while len(self._inbox) < size:
            self._wait(select.POLLIN, budget)
            try:
                chunk = self._channel.recv(2**16)
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise self._hung_up(budget)
            self._inbox += chunk
        message = self._inbox[:size]
        del self._inbox[:size]
        return message

    def _wait(self, event: int, budget: Budget) -> None:
        poll = select.poll()
        poll.register(self._channel, event)
        while True:
            ready = poll.poll(1000 * _TICK_SECONDS)
            if time.monotonic() >= self._next_tick:
                self._charge(budget, idle=not ready)
            if ready:
                return

    def _charge(self, budget: Budget, idle: bool) -> None:
        """Add what the worker has used since the last tick, and enforce the limits."""
        self._next_tick = time.monotonic() + _TICK_SECONDS
        try:
            cpu = sum(self._process.cpu_times()[:2])
            asleep = idle and self._process.status() == psutil.STATUS_SLEEPING
        except psutil.NoSuchProcess:
            return
        spent, self._cpu = cpu - self._cpu, cpu
        budget.spend(max(spent, _TICK_SECONDS if asleep else 0))
        if budget.used > budget.seconds:
            raise self.lose(Loss.TIME)
        if scratch.is_overfull(self._scratch):
            raise self.lose(Loss.DISK)
        self._ticks += idle and not asleep
        if self._ticks * _TICK_SECONDS > _PATIENCE_SECONDS + cpu / _LEAST_SHARE:
            self.close()
            raise SandboxFailure("The machine was too busy to run a worker.")

    def _hung_up(self, budget: Budget) -> WorkerLost:
        """Wait for the worker to end by itself, so that its status says why it did."""
        while self._is_alive():
            time.sleep(0.001)
            if time.monotonic() >= self._next_tick:
                self._charge(budget, idle=True)
        status = self.close()
        if status == -signal.SIGKILL and self._server.policy.confined:
            # A confined worker can send no signal, so this came from outside.
            raise SandboxFailure("A worker was killed. Is the machine out of memory?")
        if status == OUT_OF_MEMORY:
            return WorkerLost(Loss.MEMORY)
        if status < 0:
            return WorkerLost(
                Loss.CRASH, f"crashed Python ({signal.strsignal(-status)})"
            )
        return WorkerLost(Loss.CRASH, f"made Python exit (status {status})")

    def _is_alive(self) -> bool:
        try:
            return self._process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False
