"""The test bench: run a part's hidden tests on any program, beside the reference."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from autograder.course.homework import Homework
from autograder.errors import CourseError
from autograder.grading.cases import Case
from autograder.grading.clock import Clock
from autograder.grading.comparison import holds_opaque
from autograder.grading.exchanges import Exchange, no_answer
from autograder.grading.inside.messages import Program
from autograder.grading.plugin import Suite, Verdict
from autograder.grading.probes import Probe
from autograder.grading.programs import Programs
from autograder.grading.runner import Answer, Runner
from autograder.grading.trial import Ask, Seed, Trial
from autograder.sandbox.server import ForkServer
from autograder.sandbox.worker import Budget, Loss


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
        return {
            exchange.got.lost.loss
            for verdict in self.verdicts.values()
            for exchange in verdict.exchanges
            if exchange.got.lost
        }


class Bench:
    """Knows the reference's answers and each part's prerequisites, once prepared."""

    def __init__(self, homework: Homework, suite: Suite, server: ForkServer) -> None:
        self.homework = homework
        self.suite = suite
        self.server = server
        blocked = {name for names in suite.blocked.values() for name in names}
        self.programs = Programs(homework, blocked)
        self.prerequisites: dict[str, frozenset[str]] = {}
        self._every_case = dict(suite.cases)  # A preview takes some out of the suite.
        self._expected: dict[Probe, Answer] = {}
        self._rehearsals: dict[tuple[Case, Seed], Verdict] = {}

    def new_clock(self) -> Clock:
        return Clock(self.homework.settings.limits.cpu_seconds)

    def prepare(self) -> None:
        """Run the reference on the scored seed, once for the class."""
        program = self.programs.of_reference()
        with Runner(self.server, program, self.new_clock(), trace=True) as runner:
            loaded = runner.start()
            if loaded.notes or loaded.unusable:
                details = RuntimeError(loaded.notes or loaded.unusable)
                raise CourseError("The reference does not load.") from details
            for part in self.homework.parts:
                runner.reached.clear()
                self._rehearse(runner, part, Seed.SCORED)
                self._set_prerequisites(part, runner.reached)

    def runner_for(self, parts: list[str], program: Program, clock: Clock) -> Runner:
        """Return a runner whose workers load only what these parts' tests need."""
        needed = set(parts).union(*(self.prerequisites[part] for part in parts))
        topics = {self.homework.topic_of(part).name for part in needed}
        return Runner(self.server, self.programs.with_topics(program, topics), clock)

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

        def ask(blocked: tuple[str, ...], probe: Probe) -> Answer:
            if probe not in known:
                likely = {probe: self._expected.get(probe)}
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

    def run_at_once(self, runner: Runner, part: str, budget: Budget) -> Run:
        """Run a part's scored tests quickly, but fail them all if the worker is lost."""
        cases, likely = self.suite.cases[part], {}
        for case in cases:
            for exchange in self.rehearsal(case, Seed.SCORED).exchanges:
                likely[exchange.probe] = exchange.expected
                if exchange.observed:
                    break  # The next probe may hold something of the reference's answer.
        answers = runner.run_all(likely, self.suite.blocked[part], budget)
        return self.run(runner, cases, Seed.SCORED, budget, answers=answers)

    def key(self, case: Case, seed: Seed) -> str:
        """Return the secret that a test's inputs are drawn from."""
        course_seed = self.homework.settings.seed
        return f"{course_seed}\n{self.homework.name}\n{case.part}\n{case.name}\n{seed}"

    def rehearsal(self, case: Case, seed: Seed) -> Verdict:
        """Return how the test goes for the reference. Few need the unscored seed."""
        if (case, seed) not in self._rehearsals:
            program = self.programs.of_reference()
            with Runner(self.server, program, self.new_clock()) as runner:
                for part in self.homework.topic_of(case.part).parts:
                    self._rehearse(runner, part, seed)
        return self._rehearsals[case, seed]

    def reference_answer(self, probe: Probe) -> Answer:
        if probe in self._expected:
            return self._expected[probe]
        # This probe depends on an earlier answer of the student's.
        clock = self.new_clock()
        with Runner(self.server, self.programs.of_reference(), clock) as runner:
            answer = runner.run(probe, (), clock.for_part())
        if reason := no_answer(answer):
            raise ValueError(f"The reference cannot use that earlier answer. {reason}")
        return answer

    def _try(self, case: Case, seed: Seed, ask: Ask) -> Verdict:
        rehearsal = self.rehearsal(case, seed)
        return _replay(rehearsal, ask) or self._test(
            case, seed, ask, rehearsal.exchanges
        )

    def _test(
        self, case: Case, seed: Seed, ask: Ask, rehearsed: Iterable[Exchange] = ()
    ) -> Verdict:
        key, thorough = self.key(case, seed), seed == Seed.SHOWN
        trial = Trial(key, ask, self.reference_answer, thorough, rehearsed)
        return self.suite.run(case, trial)

    def _rehearse(self, runner: Runner, part: str, seed: Seed) -> None:
        """The reference has to pass every test."""
        budget = self.new_clock().for_part()

        def ask(probe: Probe) -> Answer:
            answer = runner.run(probe, self.suite.blocked[part], budget)
            if holds_opaque(answer.value):
                raise CourseError(f"A probe of {part} returns more than plain data.")
            self._expected[probe] = answer
            return answer

        for case in self._every_case[part]:
            verdict = self._test(case, seed, ask)
            if not verdict.passed:
                # The reason can quote the solution, so only staff see it.
                problem = f"The reference fails the hidden test {case.name}."
                raise CourseError(problem) from AssertionError(verdict.reason)
            self._rehearsals[case, seed] = verdict

    def _set_prerequisites(self, part: str, reached: set[str]) -> None:
        if part not in reached:
            raise CourseError(f"The hidden tests of {part} never call it.")
        self.prerequisites[part] = frozenset(reached - {part})
        for needed in self.prerequisites[part]:
            topics = map(self.homework.topic_of, (part, needed))
            self.homework.check_need(*topics)


def _replay(rehearsal: Verdict, ask: Ask) -> Verdict | None:
    """Pass a test without running it, if it would go as it did for the reference.

    It would if each answer that it compares is like the reference's, and each that it
    observes is the very same. A leaderboard's value may come from anywhere.
    """
    if rehearsal.leaderboard_value is not None:
        return None
    exchanges = []
    for earlier in rehearsal.exchanges:
        got = ask(earlier.probe)
        exchange = earlier if got is earlier.got else replace(earlier, got=got)
        if exchange.fault or (exchange.observed and exchange is not earlier):
            return None
        exchanges.append(exchange)
    return replace(rehearsal, exchanges=tuple(exchanges))
