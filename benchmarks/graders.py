"""Grade one class with our grader, gradescope-utils and Otter-Grader."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from autograder.course.homework import Homework, load_homework
from autograder.course.layout import Layout
from autograder.grading.one_off import ask_once
from autograder.sandbox.environment import usable_cores
from benchmarks.cohort import write_class
from benchmarks.peers import ours
from benchmarks.peers.gradescope_utils import GradescopeUtils
from benchmarks.peers.otter import Otter
from benchmarks.peers.recording import pickled_checks
from benchmarks.turns import Row, in_turns, median_seconds, report, timed

ROUNDS = 5


def on_every_core(
    grade: Callable[[Path], list[bool]], students: list[Path]
) -> list[list[bool]]:
    with ProcessPoolExecutor(usable_cores(), initializer=_silence) as pool:
        return list(pool.map(grade, students))


def _silence() -> None:
    """Each of Otter's kernels prints a warning."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def compare(homework: Homework, scratch: Path) -> None:
    students = write_class(homework, scratch / "class")
    [(_, pickled)] = ask_once(homework, {"checks": pickled_checks}, confined=True)
    checks = pickle.loads(pickled)
    utils = GradescopeUtils(checks, pickled, scratch / "gradescope-utils")
    otter = Otter(checks, pickled, scratch / "otter")

    # Ours runs before, between and after the peers, in case the machine's pace drifts.
    grade_class = partial(ours.grade, homework, ["--class", scratch / "class"], scratch)
    runs, peers = [timed(grade_class)], []
    for grade in (utils.grade, otter.grade):
        peers.append(timed(partial(on_every_core, grade, students)))
        runs.append(timed(grade_class))
    verdicts = ours.verdicts(homework, students, runs[0].answer)
    agree = [peer.answer == verdicts for peer in peers]
    whole, label = median_seconds(runs), f"a class of {len(students)}, s"
    rows = [
        Row(f"{label}: gradescope-utils", whole, peers[0].seconds, 1 / 10, agree[0]),
        Row(f"{label}: Otter", whole, peers[1].seconds, 1 / 20, agree[1]),
    ]

    right = students[list(map(all, verdicts)).index(True)]
    mistaken = next(one for one in students if ours.got_a_hint(one, runs[0].answer))
    for kind, one in (("right", right), ("mistaken", mistaken)):
        jobs: list[Callable[[], object]] = [
            partial(ours.grade, homework, [one], scratch),
            partial(utils.grade, one),
            partial(otter.grade_cold, one),
        ]
        mine, *theirs = map(median_seconds, in_turns(jobs, ROUNDS))
        label = f"one {kind} submission, cold, s"
        rows.append(Row(f"{label}: gradescope-utils", mine, theirs[0], 1, agree[0]))
        rows.append(Row(f"{label}: Otter", mine, theirs[1], None, agree[1]))

    every = [passed for student in verdicts for passed in student]
    agreement = (
        f"Compared: {len(every):,} verdicts before the second chance, of which "
        f"{every.count(False):,} are failures. "
        f"{sum(not all(each) for each in verdicts)} students fail a test."
    )
    report(f"Grading {homework.name}", "the peer", rows, agreement)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"  # The peers too have a process for each core.
    for name in sys.argv[1:] or Layout().homeworks():
        with tempfile.TemporaryDirectory() as folder:
            compare(load_homework(name), Path(folder))
