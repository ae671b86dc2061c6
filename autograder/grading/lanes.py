"""Prepare the class's grading once, then fork a judge for each core.

A lane is one judge, with its own fork server and its own line to the command.
"""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import coursekit
from autograder.errors import (
    AutograderError,
    ConfinementError,
    NotGraded,
    SandboxFailure,
)
from autograder.grading.inside import loader
from autograder.grading.inside.libraries import hide_others
from autograder.grading.judge import Judge
from autograder.grading.part_runner import PartRunner
from autograder.grading.plugin import Suite
from autograder.grading.pool import Job, Request
from autograder.grading.wording import as_text
from autograder.sandbox import policy
from autograder.sandbox.self_check import check_confinement
from autograder.sandbox.server import ForkServer, fork

# In units of one part's budget.
_WORKER_LIFE = 100
_JUDGE_DEADLINE = 10


@dataclass(frozen=True)
class Lane:
    line: Connection
    server: ForkServer

    def close(self) -> None:
        self.line.close()
        self.server.close()


def serve(lanes: list[Lane]) -> None:
    """Take the job from the first line, and grade until every line is closed."""
    first = lanes[0]
    try:
        job, scratch, libraries = first.line.recv()
        secrets = _secrets(job)
        rules = _policy(job, scratch, secrets)
        for lane in lanes:
            lane.server.configure(rules)
            lane.server.preload(partial(hide_others, libraries))
        suite = Suite(job.homework)
        suite.open(partial(_fork_judges, job, suite, lanes, secrets))
    except Exception as error:
        problem = (
            error if isinstance(error, ConfinementError) else NotGraded(_why(error))
        )
        with suppress(OSError):
            first.line.send(problem)
    for lane in lanes:
        lane.close()
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _secrets(job: Job) -> list[Path]:
    return [
        *job.homework.layout.secrets(),
        *policy.copies_installed(["autograder", "solutions"]),
        job.homework.settings_file,
        *job.submissions.values(),
        *job.secrets,
        job.out,
    ]


def _policy(job: Job, scratch: Path, secrets: list[Path]) -> policy.Policy:
    limits, granted = job.homework.settings.limits, [Path(coursekit.__file__).parent]
    return policy.Policy(
        scratch=scratch,
        memory_mb=limits.memory_mb,
        cpu_seconds=round(_WORKER_LIFE * limits.cpu_seconds),
        readable=tuple(policy.readable_paths(granted, secrets)),
        listable=tuple(policy.library_folders()),
        confined=job.confined,
    )


def _fork_judges(
    job: Job, suite: Suite, lanes: list[Lane], secrets: list[Path]
) -> None:
    part_runner = PartRunner(job.homework, suite, lanes[0].server)
    for lane in lanes:
        lane.server.preload(partial(loader.preload, part_runner.programs.given))
    if job.confined:
        check_confinement(part_runner.server, secrets, writable=[job.out])
    seconds = _JUDGE_DEADLINE * job.homework.settings.limits.cpu_seconds
    with _deadline(seconds):
        part_runner.reference.prepare()
    judge = Judge(part_runner)
    gc.freeze()  # All that is here now stays, so collecting it would be wasted.
    gc.enable()

    def meet(request: Request) -> object:
        with _deadline(seconds):
            return request(judge)

    def work(mine: Lane) -> None:
        for lane in lanes:
            if lane is not mine:
                lane.close()
        part_runner.reference.server = mine.server
        _serve_until_told_to_stop(meet, mine.line)

    for lane in lanes[1:]:
        fork(partial(work, lane))
    work(lanes[0])


@contextmanager
def _deadline(cpu_seconds: float) -> Iterator[None]:
    """Limit this process's own CPU time, in case a hidden test loops."""

    def give_up(*_: object) -> None:
        raise SandboxFailure("The grader passed its deadline. Does a hidden test loop?")

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _serve_until_told_to_stop(
    meet: Callable[[Request], object], line: Connection
) -> None:
    with suppress(EOFError, OSError):
        line.send(None)  # Ready.
        while True:
            request = line.recv()
            try:
                reply = meet(request)
            except SandboxFailure as failure:
                line.send(failure)  # This lane is no longer to be trusted.
                return
            except Exception as error:
                reply = NotGraded(_why(error))
            line.send(reply)


def _why(error: Exception) -> str:
    """Return a reason that a student may read. Details go to the staff's terminal."""
    if isinstance(error, NotGraded):
        return as_text(str(error))
    if not isinstance(error, AutograderError):
        traceback.print_exception(error, file=sys.stderr)
        return f"The grader failed with {type(error).__name__}."
    if error.__cause__:
        print(error, file=sys.stderr)
        traceback.print_exception(error.__cause__, file=sys.stderr)
    return f"The grader failed. {error}"
