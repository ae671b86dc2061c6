"""Decide what each test of a submission earns, giving second chances where due."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from autograder.grading.cases import Case
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.grades import VISIBILITIES
from autograder.grading.inside.messages import Loaded, Program
from autograder.grading.needs import Needs
from autograder.grading.part_runner import PartRunner, Run
from autograder.grading.runner import CannotLoad, Runner
from autograder.grading.trial import Seed
from autograder.sandbox.worker import Budget, Loss

_MOST_HANGS = 3  # After so many first tries, the other parts go straight to their own.


@dataclass
class PartOutcome:
    """How one part has done on the scored inputs."""

    own: Run | None = None  # With the student's code alone, if that run counts.
    substitutes: frozenset[str] = frozenset()
    # Only these two come back from a second chance, which has seen reference code.
    rescued: set[Case] = field(default_factory=set)
    was_refused: bool = False  # As in `Raised`, of any run.

    def credit(self, case: Case) -> float:
        if case in self.rescued:
            return 1
        return self.own.verdicts[case].credit if self.own else 0


class Scoring:
    """The scored runs of one submission."""

    loaded: Loaded

    def __init__(
        self,
        part_runner: PartRunner,
        program: Program,
        parts: Iterable[str],
        preview: bool = False,
        cpu_budget: CpuBudget | None = None,
    ) -> None:
        """Any prerequisite that is not among `parts` is taken to be right."""
        self.program = program
        self.cpu_budget = cpu_budget or part_runner.new_cpu_budget()
        self.outcomes = {part: PartOutcome() for part in parts}
        self.failed = set(self.outcomes)
        self.lost: dict[str, set[Loss]] = {}  # How each part has ended a worker.
        self._part_runner = part_runner
        self._preview = preview
        self._unconfirmed: dict[str, Run] = {}
        self._shown: dict[str, Run] = {}
        self._tried_together: set[frozenset[str]] = set()
        self.needs = Needs(
            part_runner.homework, part_runner.prerequisites, self.outcomes
        )

    def score(self) -> None:
        order = self.needs.order
        with Runner(self._part_runner.server, self.program, self.cpu_budget) as shared:
            self.loaded = shared.start()
            self.program = shared.program = replace(
                shared.program, compiled=self.loaded.compiled
            )
            order = [part for part in order if part not in self.loaded.unusable]
            for part in order:
                if sum(Loss.TIME in each for each in self.lost.values()) == _MOST_HANGS:
                    break
                # No time is spent on finding out that it hangs in a prerequisite.
                if not self.hangs_in_a_prerequisite(part):
                    self._first_try(part, shared)
        for part in order:
            if part in self.failed:
                self._second_chance_together(part, order)
            if part in self.failed:
                self._settle(part)

    def notes_on(self, part: str) -> list[str]:
        """Return what was skipped in the part's file, which may be why it fails."""
        return self.loaded.notes.get(part.partition(".")[0], [])[:3]

    def why_unusable(self, part: str) -> str:
        """Say why a part that failed had no whole function to test, if it had none."""
        loaded = self.loaded
        return loaded.unusable.get(part) or loaded.cut_short.get(part, "")

    def failed_prerequisites(self, part: str) -> frozenset[str]:
        return self.needs.known(part) & self.failed

    def earned(self, part: str) -> float:
        """Return the weight of the part's tests, each times its credit."""
        cases, outcome = self._part_runner.suite.cases[part], self.outcomes[part]
        return sum(case.weight * outcome.credit(case) for case in cases)

    def hangs_in_a_prerequisite(self, part: str) -> bool:
        return any(
            self.lost.get(each, set()) & {Loss.TIME, Loss.MEMORY}
            for each in self.failed_prerequisites(part)
        )

    def run_alone(
        self,
        part: str,
        substitutes: frozenset[str] = frozenset(),
        budget: Budget | None = None,
    ) -> Run:
        """Run a part's scored tests in a worker of their own."""
        program = self._part_runner.programs.with_substitutes(self.program, substitutes)
        with self._part_runner.runner_for([part], program, self.cpu_budget) as runner:
            cases = self._part_runner.suite.cases[part]
            budget = budget or self.cpu_budget.for_part()
            return self._part_runner.run(runner, cases, Seed.SCORED, budget)

    def shown(self, part: str) -> Run | None:
        """Run a part on the unscored seed, in a worker that has seen nothing else."""
        if part not in self._shown:
            with self._new_runner(part) as runner:
                self._show(part, runner)
        return self._shown.get(part)

    def _show(self, part: str, runner: Runner) -> None:
        every = self._part_runner.suite.cases[part]
        cases = [case for case in every if not case.setting("hide_errors")]
        # In this order, a test cannot be made to show what a less visible one did.
        cases.sort(key=lambda case: VISIBILITIES.index(case.visibility))
        budget = self.cpu_budget.for_part()
        self._shown[part] = self._part_runner.run(runner, cases, Seed.SHOWN, budget)

    @contextmanager
    def _new_runner(
        self, *parts: str, substitutes: frozenset[str] = frozenset()
    ) -> Iterator[Runner]:
        """For a run that can be done without, should the submission not load again."""
        program = self._part_runner.programs.with_substitutes(self.program, substitutes)
        runner = self._part_runner.runner_for(parts, program, self.cpu_budget)
        with suppress(CannotLoad), runner:
            yield runner

    def _first_try(self, part: str, shared: Runner) -> None:
        """An earlier part may have spoilt the worker, so a failure needs confirming."""
        part_runner, budget = self._part_runner, self.cpu_budget.for_quick_try()
        cases = part_runner.suite.cases[part]
        shared.reached.clear()
        if self.failed_prerequisites(part):  # It most likely needs its second chance.
            run = part_runner.run(
                shared, cases, Seed.SCORED, budget, stop_at_failure=True
            )
        else:
            run = self._unconfirmed[part] = part_runner.run_at_once(
                shared, cases, budget
            )
        self.lost[part] = run.losses
        self.needs.add_calls(part, shared.reached)
        if run.losses:  # A worker that is lost does not say what it had called.
            self.needs.add_calls(
                part, {x for x in self.lost if self.lost[x] & run.losses}
            )
        if run.passed:
            self.outcomes[part].own = run
            self.failed.remove(part)

    def _confirmed(self, part: str) -> Run | None:
        """Return the first try, if it fails alike in a worker that ran no other part.

        The worker for the unscored seed serves for that, once it has done its job.
        """
        first = self._unconfirmed.get(part)
        if first is None or first.losses:
            return None
        failed = {
            case: each for case, each in first.verdicts.items() if not each.passed
        }
        with self._new_runner(part) as runner:
            self._show(part, runner)
            budget = self.cpu_budget.for_quick_try()
            again = self._part_runner.run_at_once(runner, list(failed), budget)
            if not again.losses and all(
                again.verdicts[case].credit == failed[case].credit for case in failed
            ):
                return Run(first.verdicts | again.verdicts)
        return None

    def _second_chance_together(self, first: str, order: list[str]) -> None:
        """Try the parts that need the same substitutes in one worker. A pass counts."""
        needed = self.failed_prerequisites(first)
        if not needed or needed in self._tried_together:
            return
        self._tried_together.add(needed)
        parts = [
            part
            for part in order
            if part in self.failed and needed <= self.failed_prerequisites(part)
        ]
        if self._preview or len(parts) == 1 or self.hangs_in_a_prerequisite(first):
            return
        with self._new_runner(*parts, substitutes=needed) as runner:
            for part in parts:
                if self.failed_prerequisites(part) != needed:
                    continue  # It builds on one more, which did not pass just now.
                cases = self._part_runner.suite.cases[part]
                budget = self.cpu_budget.for_quick_try()
                if self._part_runner.run_at_once(runner, cases, budget).passed:
                    self.outcomes[part] = PartOutcome(None, needed, set(cases))
                    self.failed.remove(part)

    def _settle(self, part: str) -> None:
        outcome, cases = self.outcomes[part], self._part_runner.suite.cases[part]
        hopeless = False
        if failed := self.failed_prerequisites(part):
            # Its own run may have stopped before it called the rest of these.
            substitutes = failed | (self.needs.possible(part) & self.failed)
            timed_out = self._second_chance(
                part, substitutes, self.cpu_budget.for_part()
            )
            hopeless = timed_out and self.hangs_in_a_prerequisite(part)
        if not hopeless and len(outcome.rescued) < len(cases):
            outcome.own = self._confirmed(part) or self.run_alone(part)
            self.lost[part] = outcome.own.losses
            outcome.was_refused |= any(e.was_refused for e in outcome.own.errors)
        prerequisites = self.needs.known(part)
        if Loss.TIME in self.lost.get(part, ()) and prerequisites and not failed:
            # A prerequisite can be quick enough for its own tests, but not for these.
            self._second_chance(part, prerequisites, self.cpu_budget.for_quick_try())
        if all(outcome.credit(case) == 1 for case in cases):
            self.failed.remove(part)

    def _second_chance(
        self, part: str, substitutes: frozenset[str], budget: Budget
    ) -> bool:
        """Record which tests pass with `substitutes`, and tell if time ran out."""
        if self._preview:
            return True  # A preview has no time for one.
        outcome = self.outcomes[part]
        outcome.substitutes = substitutes
        try:
            run = self.run_alone(part, substitutes, budget)
        except CannotLoad:
            return False
        outcome.rescued = {case for case, each in run.verdicts.items() if each.passed}
        outcome.was_refused |= any(error.was_refused for error in run.errors)
        return Loss.TIME in run.losses
