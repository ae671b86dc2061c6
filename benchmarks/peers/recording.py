"""What the benchmark asks of our own judges: the checks, and verdicts to compare."""

from pathlib import Path
from types import FunctionType

from autograder.grading.judge import Judge
from autograder.grading.probes import by_value
from autograder.grading.trial import Seed
from benchmarks.peers.checks import Check


def pickled_checks(judge: Judge) -> bytes:
    """Return the hidden tests, in the order of the entries of `results.json`."""
    part_runner, checks = judge.part_runner, []
    for cases in part_runner.suite.cases.values():
        for case in cases:
            test, item = case.item.function, case.item
            exchanges = part_runner.reference.run_of(case, Seed.SCORED).exchanges
            checks.append(
                Check(
                    case.part,
                    case.weight,
                    FunctionType(test.__code__, test.__globals__),  # Without its marks.
                    item.callspec.params if hasattr(item, "callspec") else {},
                    part_runner.reference.key(case, Seed.SCORED),
                    part_runner.suite.blocked[case.part],
                    exchanges,
                )
            )
    return by_value(checks)


def verdicts_without_second_chances(path: Path, judge: Judge) -> list[bool]:
    grade = Judge(judge.part_runner, preview=True).grade(path)
    return [case.passed for part in grade.parts for case in part.cases]
