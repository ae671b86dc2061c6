"""What the audit asks of a judge. These run in a lane, with the real sandbox."""

from dataclasses import dataclass, replace
from functools import cache

import msgspec

from autograder.grading.bench import Bench
from autograder.grading.grades import Grade
from autograder.grading.judge import Judge
from autograder.grading.runner import Runner
from autograder.grading.trial import Seed
from autograder.intake.submission import Submission


@dataclass(frozen=True)
class Rejections:
    """Which hidden tests of a part reject an edit to it."""

    tests: list[str]  # All that the part has.
    for_a_value: set[str]  # As opposed to an exception or a loop, which any test sees.
    at_all: bool


def grade(edited: dict[str, str], around: list[str] | None, judge: Judge) -> Grade:
    """Grade every part, or only those of `around` and the parts that build on them."""
    bench = judge.bench
    sources = bench.homework.references | edited
    parts = [
        part
        for part, needs in bench.prerequisites.items()
        if around is None or needs.union([part]).intersection(around)
    ]
    return judge.grade_parts(Submission(sources), parts)


def rehearse_shown(judge: Judge) -> None:
    """Try the reference on the unscored seed, as grading does only when it must."""
    for cases in judge.bench.suite.cases.values():
        for case in cases:
            judge.bench.reference.rehearsal(case, Seed.SHOWN)


def try_edit(part: str, source: str, judge: Judge) -> Rejections:
    bench, topic = judge.bench, judge.bench.homework.topic_of(part)
    edited = {topic.name: source}
    clock, cases = bench.new_clock(), bench.suite.cases[part]
    with bench.runner_for([part], bench.programs.of_reference(edited), clock) as runner:
        run = bench.run(runner, cases, Seed.SCORED, clock.for_quick_try())
    for_a_value = {
        case.name for case, verdict in run.verdicts.items() if verdict.has_wrong_value
    }
    return Rejections([case.name for case in cases], for_a_value, not run.passed)


def tests_that_pay(
    edited: dict[str, str], parts: list[str], alone: bool, judge: Judge
) -> dict[str, list[str]]:
    """Name each part's tests that give any credit, with no second chance."""
    bench, paying = judge.bench, {}
    if alone and not any(bench.prerequisites[part] for part in parts):
        return {}  # Its tests reach no other part, so editing all at once shows it.
    program, clock = bench.programs.of_reference(edited), bench.new_clock()
    with Runner(bench.server, program, clock) as runner:
        for part in parts:
            budget = bench.new_clock().for_quick_try()
            run = bench.run(runner, bench.suite.cases[part], Seed.SCORED, budget)
            paying[part] = [
                case.name for case, each in run.verdicts.items() if each.credit
            ]
    return paying


def failures_by_seed(
    edited: dict[str, str], parts: list[str], seeds: int, judge: Judge
) -> list[set[tuple[str, str]]]:
    """List each failed test with its part, under each course seed from 0 up."""
    benches = [_reseeded(judge.bench, number) for number in range(seeds)]
    program, clock = judge.bench.programs.of_reference(edited), judge.bench.new_clock()
    with Runner(judge.bench.server, program, clock) as runner:
        return [_failures(bench, runner, parts) for bench in benches]


def _failures(bench: Bench, runner: Runner, parts: list[str]) -> set[tuple[str, str]]:
    failures = set()
    for part in parts:
        budget = bench.new_clock().for_part()
        run = bench.run(runner, bench.suite.cases[part], Seed.SCORED, budget)
        for case, verdict in run.verdicts.items():
            if not verdict.passed:
                failures.add((part, case.name))
    return failures


@cache
def _reseeded(bench: Bench, number: int) -> Bench:
    settings = msgspec.structs.replace(bench.homework.settings, seed=number)
    other = Bench(replace(bench.homework, settings=settings), bench.suite, bench.server)
    other.reference.prepare()
    return other
