"""Spread a job over a Dask cluster. Each task grades a batch as one machine would."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import methodcaller
from pathlib import Path

import distributed

from autograder.course.layout import Layout
from autograder.errors import AutograderError, NotGraded
from autograder.grading.fingerprint import GradedWith, graded_with
from autograder.grading.grades import Grade
from autograder.grading.pool import Job, as_grade, ask_judges
from autograder.work.files import Files
from autograder.work.guard import guarded
from autograder.work.submission import read_for_grading

# Each task imports torch, and all of its work is done again if its worker dies.
_LARGEST_BATCH = 50
_PATIENCE_SECONDS = 30

Batch = dict[str, Files | NotGraded]
Grades = list[tuple[str, Grade]]


def grade_on_cluster(
    job: Job, address: str
) -> Generator[tuple[str, Grade], None, None]:
    """Yield what `grade_all` would. The machines need share no folder."""
    expected = graded_with(job.homework, job.confined)
    waiting = iter(job.submissions.items())
    names: dict[object, list[str]] = {}
    with _connect(address) as client:
        running = distributed.as_completed(loop=client.loop)
        threads = max(sum(client.nthreads().values()), 1)
        size = min(_LARGEST_BATCH, math.ceil(len(job.submissions) / threads))

        def send_a_batch() -> None:
            if paths := dict(islice(waiting, size)):
                batch = {name: _read(name, path) for name, path in paths.items()}
                task = replace(job, submissions=paths, lanes=1)
                future = client.submit(_grade_batch, task, batch, expected, pure=False)
                names[future] = list(batch)
                running.add(future)

        for _ in range(2 * threads):  # The rest of the class stays on disk till then.
            send_a_batch()
        for future in running:
            yield from _grades(future, names.pop(future))
            send_a_batch()


def _connect(address: str) -> distributed.Client:
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AutograderError(f"No Dask scheduler at {address}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
    except TimeoutError as error:
        client.close()
        raise AutograderError(f"The cluster at {address} has no worker.") from error
    return client


def _read(name: str, path: Path) -> Files | NotGraded:
    read: Callable[[], Files | NotGraded] = partial(read_for_grading, path)
    return guarded(name, read, NotGraded)


def _grades(future: distributed.Future[Grades], names: list[str]) -> Grades:
    try:
        return future.result()
    except AutograderError:
        raise
    except distributed.KilledWorker:
        reason = "One machine of the cluster after another stopped while grading it."
        return [(name, Grade(not_graded=reason)) for name in names]
    except Exception as error:
        raise AutograderError(
            f"The cluster failed: {error!r}. Once it is repaired, the same command "
            "carries on."
        ) from error


def _grade_batch(job: Job, batch: Batch, expected: GradedWith) -> Grades:
    """Run on a worker of the cluster, which has its own copy of the course."""
    if not job.homework.layout.solutions.exists():
        job = replace(job, homework=replace(job.homework, layout=Layout()))
    here = graded_with(job.homework, job.confined)
    if differences := here.differences(expected):
        libraries = sorted({*here.libraries} ^ {*expected.libraries})
        raise AutograderError(
            f"The worker {distributed.get_worker().address} might grade differently "
            f"from this machine. They differ in: {', '.join(differences + libraries)}."
        )
    requests = {
        name: methodcaller("grade_files", files)
        for name, files in batch.items()
        if isinstance(files, Files)
    }
    unread = [(name, why) for name, why in batch.items() if isinstance(why, NotGraded)]
    replies = [*unread, *ask_judges(job, requests)]
    return [(name, as_grade(reply)) for name, reply in replies]
