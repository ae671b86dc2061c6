"""Run the hidden tests on the reference, and remember how they went."""

from collections.abc import Iterable

from autograder.course.homework import Homework
from autograder.errors import CourseError
from autograder.grading.cases import Case
from autograder.grading.comparison import holds_opaque
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.exchanges import Exchange, no_answer
from autograder.grading.plugin import Suite, Verdict
from autograder.grading.probes import Probe
from autograder.grading.programs import Programs
from autograder.grading.runner import Answer, Runner
from autograder.grading.trial import Ask, Seed, Trial
from autograder.sandbox.server import ForkServer


class Reference:
    """Knows the right answers and each part's prerequisites, once prepared."""

    def __init__(
        self, homework: Homework, suite: Suite, programs: Programs, server: ForkServer
    ) -> None:
        self.server = server
        self.prerequisites: dict[str, frozenset[str]] = {}
        self.topics: dict[str, set[str]] = {}  # Those that each part's tests may use.
        self.answers: dict[Probe, Answer] = {}
        self._homework = homework
        self._suite = suite
        self._programs = programs
        self._every_case = dict(suite.cases)  # A preview takes some out of the suite.
        self._runs: dict[tuple[Case, Seed], Verdict] = {}

    def prepare(self) -> None:
        """Run the reference on the scored seed, once for the class."""
        program = self._programs.of_reference()
        with Runner(self.server, program, CpuBudget.of(self._homework)) as runner:
            loaded = runner.start()
            if loaded.notes or loaded.unusable:
                details = RuntimeError(loaded.notes or loaded.unusable)
                raise CourseError("The reference does not load.") from details
            for part in self._homework.parts:
                runner.reached.clear()
                self._run_tests(runner, part, Seed.SCORED)
                reached = runner.reached.intersection(self._homework.parts)
                self._set_prerequisites(part, reached)
                self.topics[part] = self._topics_used(part, reached)

    def key(self, case: Case, seed: Seed) -> str:
        """Return the secret that a test's inputs are drawn from."""
        course_seed = self._homework.settings.seed
        return f"{course_seed}\n{self._homework.name}\n{case.part}\n{case.name}\n{seed}"

    def run_of(self, case: Case, seed: Seed) -> Verdict:
        """Return how the test goes for the reference. Few need the unscored seed."""
        if (case, seed) not in self._runs:
            program = self._programs.of_reference()
            with Runner(self.server, program, CpuBudget.of(self._homework)) as runner:
                for part in self._homework.topic_of(case.part).parts:
                    self._run_tests(runner, part, seed)
        return self._runs[case, seed]

    def answer(self, probe: Probe) -> Answer:
        if probe in self.answers:
            return self.answers[probe]
        # This probe depends on an earlier answer of the student's.
        cpu_budget = CpuBudget.of(self._homework)
        with Runner(self.server, self._programs.of_reference(), cpu_budget) as runner:
            answer = runner.run(probe, (), cpu_budget.for_part())
        if reason := no_answer(answer):
            raise ValueError(f"The reference cannot use that earlier answer. {reason}")
        return answer

    def test(
        self, case: Case, seed: Seed, ask: Ask, recorded: Iterable[Exchange] = ()
    ) -> Verdict:
        """Have pytest run one test, on whatever answers `ask`."""
        trial = Trial(
            self.key(case, seed), ask, self.answer, seed.is_thorough, recorded
        )
        return self._suite.run(case, trial)

    def _run_tests(self, runner: Runner, part: str, seed: Seed) -> None:
        """The reference has to pass every test."""
        budget = CpuBudget.of(self._homework).for_part()

        def ask(probe: Probe) -> Answer:
            answer = runner.run(probe, self._suite.blocked[part], budget)
            if holds_opaque(answer.value):
                raise CourseError(f"A probe of {part} returns more than plain data.")
            self.answers[probe] = answer
            return answer

        for case in self._every_case[part]:
            verdict = self.test(case, seed, ask)
            if not verdict.passed:
                # The reason can quote the solution, so only staff see it.
                problem = f"The reference fails the hidden test {case.name}."
                raise CourseError(problem) from AssertionError(verdict.reason)
            self._runs[case, seed] = verdict

    def _topics_used(self, part: str, reached: set[str]) -> set[str]:
        """A probe can get at a topic in which it reaches no part, but only by name."""
        probes = b"".join(
            exchange.probe.pickled
            for case in self._every_case[part]
            for exchange in self._runs[case, Seed.SCORED].exchanges
        )
        named = {name for name in self._homework.topics if name.encode() in probes}
        return named | {self._homework.topic_of(each).name for each in reached}

    def _set_prerequisites(self, part: str, reached: set[str]) -> None:
        if part not in reached:
            raise CourseError(f"The hidden tests of {part} never call it.")
        self.prerequisites[part] = frozenset(reached - {part})
        for needed in self.prerequisites[part]:
            topics = map(self._homework.topic_of, (part, needed))
            self._homework.check_need(*topics)
