"""Run probes on one program, in a worker that is replaced when it is lost."""

import pickle
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import msgspec

from autograder.errors import NotGraded
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.inside.loader import load
from autograder.grading.inside.messages import Loaded, Program, Progress, Raised, Reply
from autograder.grading.inside.probing import run_probes
from autograder.grading.probes import Probe
from autograder.sandbox.plain import NotPlain, restore
from autograder.sandbox.server import ForkServer
from autograder.sandbox.worker import Budget, Loss, Worker, WorkerLost
from coursekit.parts import Ban

_MOST_STATEMENTS = 50_000
_MOST_FATAL_STATEMENTS = 20
_LOSSES = {
    Loss.TIME: "ran out of time",
    Loss.MEMORY: "ran out of memory",
    Loss.DISK: "wrote too much to disk",
}


@dataclass(frozen=True)
class Answer:
    """What a program made of one probe. Everything in it is plain data."""

    value: Any = None
    raised: Raised | None = None
    lost: WorkerLost | None = None
    changed: tuple[str, ...] = ()
    printed: str = ""
    encoded: bytes = b""  # The value as it was sent.

    @classmethod
    def of(cls, reply: Reply) -> Self:
        try:
            value = restore(msgspec.msgpack.decode(reply.value))
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            why = str(error) if isinstance(error, NotPlain) else "is not plain data"
            return cls(raised=Raised(NotPlain.__name__, why))
        changed = tuple(reply.changed)
        return cls(
            value, reply.raised, None, changed, reply.printed, bytes(reply.value)
        )

    def equals(self, reply: Reply) -> bool:
        """Tell, without decoding it, whether `reply` would give just this answer."""
        return (
            bytes(reply.value) == self.encoded
            and (reply.raised, reply.printed) == (self.raised, self.printed)
            and tuple(reply.changed) == self.changed
        )


class CannotLoad(NotGraded):
    """The code outside the parts ends one worker after another."""


def what_it_did(lost: WorkerLost) -> str:
    return _LOSSES.get(lost.loss, lost.detail)


class Runner:
    """Holds at most one live worker, which it starts when it needs one."""

    def __init__(
        self, server: ForkServer, program: Program, cpu_budget: CpuBudget
    ) -> None:
        self.program = program
        self.reached: set[str] = set()  # The functions that ran, as the workers say.
        self._server = server
        self._cpu_budget = cpu_budget
        self._worker: Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def start(self) -> Loaded:
        """Load the program in a new worker, skipping each statement that ends one."""
        while len(self.program.fatal) <= _MOST_FATAL_STATEMENTS:
            self.close()
            self._worker = worker = Worker(self._server)
            running = None
            try:
                budget = self._cpu_budget.for_statement()
                worker.send(pickle.dumps(partial(load, self.program)), budget)
                for _ in range(_MOST_STATEMENTS):
                    message = worker.receive(Progress | Loaded, budget)
                    if isinstance(message, Loaded):
                        return message
                    running = message.module, message.statement
                    budget = self._cpu_budget.for_statement(message.is_needed)
                raise worker.lose(Loss.TIME)
            except WorkerLost as lost:
                if not self.program.stepwise:  # Find out which statement it was.
                    self.program = replace(self.program, stepwise=True)
                    continue
                if running is None or running in self.program.fatal:
                    break
                fatal = self.program.fatal | {running: what_it_did(lost)}
                self.program = replace(self.program, fatal=fatal)
        self.close()
        raise CannotLoad("The code outside its parts keeps stopping Python.")

    def run(self, probe: Probe, blocked: Collection[Ban], budget: Budget) -> Answer:
        return self.run_all({probe: None}, blocked, budget)[probe]

    def run_all(
        self,
        likely: Mapping[Probe, Answer | None],
        blocked: Collection[Ban],
        budget: Budget,
    ) -> dict[Probe, Answer]:
        """Answer each probe: with its `likely` answer itself, where that is the same.

        They go in one message, so losing the worker loses every answer.
        """
        if self._worker is None:
            self.start()
        assert self._worker
        probes = [(probe.pickled, probe.seed) for probe in likely]
        call = partial(run_probes, self.program.package, probes, blocked)
        try:
            self._worker.send(pickle.dumps(call), budget)
            replies: list[Reply] = self._worker.receive(list[Reply], budget)
            if len(replies) != len(probes):
                raise self._worker.garbled()
        except WorkerLost as lost:
            self.close()
            return dict.fromkeys(likely, Answer(lost=lost))
        self.reached.update(*(reply.reached for reply in replies))
        return {
            probe: answer if answer and answer.equals(reply) else Answer.of(reply)
            for (probe, answer), reply in zip(likely.items(), replies, strict=True)
        }
