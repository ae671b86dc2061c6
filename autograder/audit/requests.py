"""What the audit asks of a judge. These run in a lane, with the real sandbox."""

from dataclasses import dataclass, replace
from functools import cache

import msgspec

from autograder.grading.grades import Grade
from autograder.grading.judge import Judge
from autograder.grading.part_runner import PartRunner
from autograder.grading.runner import Runner
from autograder.grading.trial import Seed
from autograder.work.submission import Submission


@dataclass(frozen=True)
class Rejections:
    """Which hidden tests of a part reject an edit to it."""

    tests: list[str]  # All that the part has.
    for_a_value: set[str]  # As opposed to an exception or a loop, which any test sees.
    at_all: bool


def grade(edited: dict[str, str], around: list[str] | None, judge: Judge) -> Grade:
    """Grade every part, or only those of `around` and the parts that build on them."""
    part_runner = judge.part_runner
    sources = part_runner.homework.references | edited
    parts = [
        part
        for part, needs in part_runner.prerequisites.items()
        if around is None or needs.union([part]).intersection(around)
    ]
    return judge.grade_parts(Submission(sources), parts)


def run_reference_on_shown(judge: Judge) -> None:
    """Try the reference on the unscored seed, as grading does only when it must."""
    for cases in judge.part_runner.suite.cases.values():
        for case in cases:
            judge.part_runner.reference.run_of(case, Seed.SHOWN)


def try_edit(part: str, source: str, judge: Judge) -> Rejections:
    part_runner, topic = judge.part_runner, judge.part_runner.homework.topic_of(part)
    edited = {topic.name: source}
    cpu_budget, cases = part_runner.new_cpu_budget(), part_runner.suite.cases[part]
    with part_runner.runner_for(
        [part], part_runner.programs.of_reference(edited), cpu_budget
    ) as runner:
        run = part_runner.run(runner, cases, Seed.SCORED, cpu_budget.for_quick_try())
    for_a_value = {
        case.name for case, verdict in run.verdicts.items() if verdict.has_wrong_value
    }
    return Rejections([case.name for case in cases], for_a_value, not run.passed)


def tests_that_pay(
    edited: dict[str, str], parts: list[str], alone: bool, judge: Judge
) -> dict[str, list[str]]:
    """Name each part's tests that give any credit, with no second chance."""
    part_runner, paying = judge.part_runner, {}
    if alone and not any(part_runner.prerequisites[part] for part in parts):
        return {}  # Its tests reach no other part, so editing all at once shows it.
    program, cpu_budget = (
        part_runner.programs.of_reference(edited),
        part_runner.new_cpu_budget(),
    )
    with Runner(part_runner.server, program, cpu_budget) as runner:
        for part in parts:
            budget = part_runner.new_cpu_budget().for_quick_try()
            run = part_runner.run(
                runner, part_runner.suite.cases[part], Seed.SCORED, budget
            )
            paying[part] = [
                case.name for case, each in run.verdicts.items() if each.credit
            ]
    return paying


def failures_by_seed(
    edited: dict[str, str], parts: list[str], seeds: int, judge: Judge
) -> list[set[tuple[str, str]]]:
    """List each failed test with its part, under each course seed from 0 up."""
    benches = [_reseeded(judge.part_runner, number) for number in range(seeds)]
    program, cpu_budget = (
        judge.part_runner.programs.of_reference(edited),
        judge.part_runner.new_cpu_budget(),
    )
    with Runner(judge.part_runner.server, program, cpu_budget) as runner:
        return [_failures(part_runner, runner, parts) for part_runner in benches]


def _failures(
    part_runner: PartRunner, runner: Runner, parts: list[str]
) -> set[tuple[str, str]]:
    failures = set()
    for part in parts:
        budget = part_runner.new_cpu_budget().for_part()
        run = part_runner.run(
            runner, part_runner.suite.cases[part], Seed.SCORED, budget
        )
        for case, verdict in run.verdicts.items():
            if not verdict.passed:
                failures.add((part, case.name))
    return failures


@cache
def _reseeded(part_runner: PartRunner, number: int) -> PartRunner:
    settings = msgspec.structs.replace(part_runner.homework.settings, seed=number)
    other = PartRunner(
        replace(part_runner.homework, settings=settings),
        part_runner.suite,
        part_runner.server,
    )
    other.reference.prepare()
    return other
