"""Previews: what a student may see of a submission before grades are published.

A second chance or an unseen test can reach other results in many ways: through a
spoilt worker, the time that is left, a hint, or the list of what to fix first. So a
preview is no filtered grade. It is a run of its own, in which neither takes place.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.grading.grades import VISIBILITIES
from autograder.grading.part_runner import PartRunner


@contextmanager
def only_tests_shown_by(visibility: str, part_runner: PartRunner) -> Iterator[int]:
    """Take the later and the void tests out of the suite, and count the rest."""
    shown = VISIBILITIES[: VISIBILITIES.index(visibility) + 1]
    factor, everything = (
        part_runner.homework.own_settings.factor,
        part_runner.suite.cases,
    )
    part_runner.suite.cases = {
        part: [c for c in cases if c.visibility in shown and factor(part, c.test)]
        for part, cases in everything.items()
    }
    try:
        yield sum(map(len, part_runner.suite.cases.values()))
    finally:
        part_runner.suite.cases = everything
