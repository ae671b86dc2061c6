"""Time our code and a peer's in turns, and print the comparison."""

import gc
import operator
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from tabulate import tabulate

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Timed(Generic[Answer]):
    answer: Answer
    seconds: float


@dataclass(frozen=True)
class Row:
    """One measure of both sides."""

    measure: str
    ours: float
    theirs: float
    target: float | None  # The most that ours / theirs should be.
    agree: bool  # Whether the answers do.


def timed(job: Callable[[], Answer]) -> Timed[Answer]:
    gc.collect()  # So that no job pays for another's garbage.
    start = time.perf_counter()
    answer = job()
    return Timed(answer, time.perf_counter() - start)


def in_turns(
    jobs: Sequence[Callable[[], Answer]], rounds: int
) -> list[Sequence[Timed[Answer]]]:
    """Return each job's runs. In turns, a slow spell of the machine falls on all."""
    by_round = [[timed(job) for job in jobs] for _ in range(rounds)]
    return list(zip(*by_round, strict=True))


def median_seconds(runs: Sequence[Timed[Answer]]) -> float:
    return statistics.median(run.seconds for run in runs)


def race(
    measure: str,
    ours: Callable[[], Answer],
    theirs: Callable[[], Answer],
    rounds: int,
    target: float,
    same: Callable[[Answer, Answer], bool] = operator.eq,
) -> Row:
    """Compare the answers once, which also warms both up. Then time them in turns."""
    agree = same(ours(), theirs())
    jobs = [lambda: _discard(ours), lambda: _discard(theirs)]
    mine, peers = map(median_seconds, in_turns(jobs, rounds))
    return Row(measure, mine, peers, target, agree)


def report(title: str, peer: str, rows: list[Row], agreement: str) -> None:
    """Print a table. A missed target is only shown, but different answers fail."""
    header = ["", "ours", peer, "ours / theirs", "target", "answers"]
    table = tabulate(map(_cells, rows), header, "github", disable_numparse=True)
    print(f"{title}\n\n{table}\n\n{agreement}\n")
    if not all(row.agree for row in rows):
        sys.exit(f"Our answers differ from those of {peer}.")


def _discard(job: Callable[[], object]) -> None:
    job()  # An answer can be hundreds of megabytes of logits.


def _cells(row: Row) -> list[str]:
    ratio, target = row.ours / row.theirs, ""
    if row.target:
        target = f"{_ratio(row.target)}, {'met' if ratio <= row.target else 'MISSED'}"
    figures = [_figure(row.ours), _figure(row.theirs), _ratio(ratio)]
    return [row.measure, *figures, target, "agree" if row.agree else "DIFFER"]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(value: float) -> str:
    return f"1/{_figure(1 / value)}" if 0 < value < 0.5 else f"{value:.2f}"
