"""Keep each lane of the grading process supplied with work."""

import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.homework import Homework
from autograder.course.packages import allowed_packages
from autograder.errors import NotGraded, SandboxFailure
from autograder.grading.grades import Grade
from autograder.grading.inside.libraries import Libraries
from autograder.grading.launch import claim_host
from autograder.sandbox import scratch

Key = TypeVar("Key")
# A function that can be pickled. A lane calls it with its `Judge`.
Request = Callable[[Any], object]


@dataclass(frozen=True)
class Job:
    homework: Homework
    submissions: dict[str, Path]  # By name. Every path here is absolute.
    out: Path
    lanes: int
    confined: bool = True
    secrets: tuple[Path, ...] = ()  # What else no worker may read, such as a roster.
    scheduler: str | None = None  # The address of a Dask cluster that does the grading.


def grade_all(job: Job) -> Generator[tuple[str, Grade], None, None]:
    """Yield each submission's name and grade, as soon as it is ready."""
    requests = {
        name: methodcaller("grade", path) for name, path in job.submissions.items()
    }
    for name, reply in ask_judges(job, requests):
        yield name, as_grade(reply)


def as_grade(reply: Grade | NotGraded) -> Grade:
    return reply if isinstance(reply, Grade) else Grade(not_graded=str(reply))


def ask_judges(job: Job, requests: Mapping[Key, Request]) -> Iterator[tuple[Key, Any]]:
    """Yield what each request returns, or a `NotGraded` if it could not be met."""
    waiting = deque(requests.items())
    while waiting:  # A new process takes over if every lane has failed.
        with _host(job, min(job.lanes, len(waiting))) as lines:
            try:
                yield from _supply(lines, waiting)
            except NotGraded as error:
                while waiting:
                    yield waiting.popleft()[0], error


def _supply(
    lines: list[Connection], waiting: deque[tuple[Key, Request]]
) -> Iterator[tuple[Key, Any]]:
    if problem := _receive(lines[0]):
        raise problem
    ready = [lines[0], *(line for line in lines[1:] if not _receive(line))]
    busy: dict[Connection, Key] = {}
    while (ready and waiting) or busy:
        while ready and waiting:
            line = ready.pop()
            busy[line], request = waiting.popleft()
            with suppress(OSError):  # A dead lane shows when it is read.
                line.send(request)
        answered = wait(busy)
        for line in [line for line in busy if line in answered]:
            reply = _receive(line)
            if not isinstance(reply, SandboxFailure):
                ready.append(line)
            yield busy.pop(line), reply


def _receive(line: Connection) -> Any:
    try:
        return line.recv()
    except (EOFError, OSError):
        return SandboxFailure(
            "The grading process stopped. Is the machine out of memory?"
        )


@contextmanager
def _host(job: Job, lanes: int) -> Iterator[list[Connection]]:
    allowed = allowed_packages(job.homework.settings, job.homework.layout)
    blocked = frozenset(job.homework.settings.blocked_packages)
    libraries = Libraries(allowed.modules, frozenset(allowed.versions), blocked)
    host = claim_host()
    folder = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    try:
        folder.chmod(0o711)  # A worker can get to its own folder, and list no other.
        with suppress(ConnectionError):  # A dead host shows when it is read.
            host.open_lanes(lanes)
            host.lines[0].send((job, folder, libraries))
        yield host.lines
    except BaseException:
        host.stop()
        raise
    finally:
        host.wait()
        scratch.remove(folder)
