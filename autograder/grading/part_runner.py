"""Run a part's hidden tests on any program, beside the reference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from autograder.course.homework import Homework
from autograder.grading.cases import Case
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.inside.messages import Program, Raised
from autograder.grading.plugin import Suite, Verdict
from autograder.grading.probes import Probe
from autograder.grading.programs import Programs
from autograder.grading.reference import Reference
from autograder.grading.replay import replay
from autograder.grading.runner import Answer, Runner
from autograder.grading.trial import Ask, Seed
from autograder.sandbox.server import ForkServer
from autograder.sandbox.worker import Budget, Loss
from coursekit.parts import Ban


@dataclass(frozen=True)
class Run:
    """The verdicts of one part's tests, in one worker or its replacements."""

    verdicts: dict[Case, Verdict]

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts.values())

    @property
    def losses(self) -> set[Loss]:
        """The ways in which the code ended its workers."""
        return {answer.lost.loss for answer in self._answers() if answer.lost}

    @property
    def errors(self) -> list[Raised]:
        return [answer.raised for answer in self._answers() if answer.raised]

    def _answers(self) -> Iterator[Answer]:
        for verdict in self.verdicts.values():
            yield from (exchange.got for exchange in verdict.exchanges)


class PartRunner:
    def __init__(self, homework: Homework, suite: Suite, server: ForkServer) -> None:
        self.homework = homework
        self.suite = suite
        blocked = {name for names in suite.blocked.values() for name in names}
        self.programs = Programs(homework, blocked)
        self.reference = Reference(homework, suite, self.programs, server)
        self.prerequisites = self.reference.prerequisites

    @property
    def server(self) -> ForkServer:
        return self.reference.server

    def new_cpu_budget(self) -> CpuBudget:
        return CpuBudget.of(self.homework)

    def runner_for(
        self, parts: Iterable[str], program: Program, cpu_budget: CpuBudget
    ) -> Runner:
        """Return a runner whose workers load only what these parts' tests need."""
        topics = {topic for part in parts for topic in self.reference.topics[part]}
        return Runner(
            self.server, self.programs.with_topics(program, topics), cpu_budget
        )

    def run(
        self,
        runner: Runner,
        cases: Iterable[Case],
        seed: Seed,
        budget: Budget,
        stop_at_failure: bool = False,
        answers: dict[Probe, Answer] | None = None,
    ) -> Run:
        """Run `cases`, all of one part. Using up the budget fails those that remain."""
        known = dict(answers or {})

        def ask(blocked: tuple[Ban, ...], probe: Probe) -> Answer:
            if probe not in known:
                likely = {probe: self.reference.answers.get(probe)}
                known.update(runner.run_all(likely, blocked, budget))
            return known[probe]

        verdicts = {}
        timed_out = None
        for case in cases:
            asker = partial(ask, self.suite.blocked[case.part])
            verdict = verdicts[case] = timed_out or self._try(case, seed, asker)
            if budget.used > budget.seconds:
                timed_out = Verdict(0, verdict.reason, verdict.exchanges[-1:])
            if stop_at_failure and not verdict.passed:
                break
        return Run(verdicts)

    def run_at_once(self, runner: Runner, cases: list[Case], budget: Budget) -> Run:
        """Run scored tests of one part quickly. Losing the worker fails them all."""
        likely = {}
        for case in cases:
            for exchange in self.reference.run_of(case, Seed.SCORED).exchanges:
                likely[exchange.probe] = exchange.expected
                if exchange.observed:
                    break  # The next probe may be made from the reference's answer.
        blocked = self.suite.blocked[cases[0].part] if cases else ()
        answers = runner.run_all(likely, blocked, budget)
        return self.run(runner, cases, Seed.SCORED, budget, answers=answers)

    def _try(self, case: Case, seed: Seed, ask: Ask) -> Verdict:
        reference_run = self.reference.run_of(case, seed)
        return replay(case, seed, reference_run, ask) or self.reference.test(
            case, seed, ask, reference_run.exchanges
        )
