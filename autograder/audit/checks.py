"""The audit's checks. Each one makes requests of the judges, and counts the replies."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from autograder.audit import requests
from autograder.audit.findings import Check, Findings
from autograder.audit.mutants import Mutant, mutants_of, read_rulings
from autograder.audit.trivial import returning, trivial_answers
from autograder.course.homework import Homework
from autograder.course.mistakes import Mistake, load_mistakes
from autograder.course.solution_blocks import undo, with_body
from autograder.grading.grades import Grade
from autograder.grading.pool import Request


@dataclass(frozen=True)
class Depth:
    seeds: int
    every_nth_mutant: int
    whole_homework: bool  # Or else only an edited part, and those that build on it.


@dataclass(frozen=True)
class Step:
    label: str
    request: Request
    on_reply: Callable[[Any], None]


class Checks:
    """Lists the `steps` of an audit. Their replies fill in `findings`."""

    def __init__(self, homework: Homework, parts: list[str], depth: Depth) -> None:
        self.findings = Findings(parts)
        self.steps: list[Step] = []
        self.mistakes = [m for m in load_mistakes(homework) if m.part in parts]
        self.mutants: list[Mutant] = []
        self._homework, self._parts, self._depth = homework, parts, depth
        self._rulings = read_rulings(homework)
        self._rejects: dict[str, dict[str, bool]] = defaultdict(dict)
        self._add_ends_of_the_scale()
        self.steps.append(
            Step("reference", requests.run_reference_on_shown, lambda _: None)
        )
        for name, edited in right_answers(homework).items():
            self._add_right_answer(name, edited)
        for mistake in self.mistakes:
            self._add_mistake(mistake)
        for part in parts:
            self._add_undone(part)
            self._add_mutants(part)
        self._add_trivial_answers()

    def finish(self) -> None:
        """Make the checks that need every reply."""
        if self._depth.every_nth_mutant == 1:
            for part, tests in self._rejects.items():
                for test, rejects in tests.items():
                    miss = f"{test} rejects nothing"
                    self.findings.count(Check.TESTS, part, rejects, miss)

    def _add_ends_of_the_scale(self) -> None:
        def check(name: str, wanted: float, grade: Grade) -> None:
            cases = [case for part in grade.parts for case in part.cases]
            score = self.findings.scores[name] = round(sum(c.score for c in cases), 2)
            if score != wanted:
                self.findings.faults.append(f"The {name} scores {score:g}.")

        skeletons = {
            name: each.skeleton for name, each in self._homework.topics.items()
        }
        for name, edited, wanted in (
            ("reference", {}, self._homework.full_marks),
            ("skeleton", skeletons, 0),
        ):
            request = partial(requests.grade, edited, None)
            self.steps.append(Step(name, request, partial(check, name, wanted)))

    def _add_right_answer(self, name: str, edited: dict[str, str]) -> None:
        parts = [part for part in self._parts if part.partition(".")[0] in edited]

        def check(grade: Grade) -> None:
            failed = _failed(grade)
            for part in {*parts, *failed} & set(self._parts):
                miss = f"the answer {name} fails\n{failed.get(part)}"
                self.findings.count(Check.RIGHT, part, part not in failed, miss)

        if parts:
            self._add_grading(name, edited, parts, check)
            self._add_seeds(name, edited, parts)

    def _add_undone(self, part: str) -> None:
        def check(name: str, grade: Grade) -> None:
            [own] = [each for each in grade.parts if each.name == part]
            earned = [case.name for case in own.cases if case.passed or case.score]
            good = not earned and _failed(grade).keys() == {part}
            miss = f"{name}, it passes {earned} and fails {list(_failed(grade))}"
            self.findings.count(Check.UNDONE, part, good, miss)

        topic = self._homework.topic_of(part)
        for name, source in (
            ("undone", undo(topic.reference, part)),
            ("empty", with_body(topic.reference, part, "pass")),
        ):
            edited = {topic.name: source}
            self._add_grading(f"{part}, {name}", edited, [part], partial(check, name))

    def _add_trivial_answers(self) -> None:
        """Try each alone, as a second chance would, and then in all parts at once."""
        by_kind: dict[str, dict[str, str]] = defaultdict(dict)
        for part in self._parts:
            for kind, result in trivial_answers(self._homework, part).items():
                by_kind[kind][part] = result
                self._add_trivial(f"return {result}", {part: result}, alone=True)
        for kind, results in by_kind.items():
            self._add_trivial(f"every part returning {kind}", results, alone=False)

    def _add_trivial(self, name: str, results: dict[str, str], alone: bool) -> None:
        def check(paying: dict[str, list[str]]) -> None:
            for part, tests in paying.items():
                miss = f"{name} passes {', '.join(tests)}"
                self.findings.count(Check.TRIVIAL, part, not tests, miss)

        edited = returning(self._homework, results)
        request = partial(requests.tests_that_pay, edited, list(results), alone)
        self.steps.append(Step(name, request, check))

    def _add_mistake(self, mistake: Mistake) -> None:
        part, name = mistake.part, mistake.name

        def check(grade: Grade) -> None:
            failed, count = list(_failed(grade)), self.findings.count
            count(Check.CAUGHT, part, failed == [part], f"{name} fails {failed}")
            named = {(each.name, each.mistake) for each in grade.parts if each.mistake}
            count(Check.NAMED, part, (part, name) in named, f"{name} gets no hint")
            for where, wrong in named - {(part, name)}:
                fault = f"{part}: {name} is taken for {wrong} in {where}."
                self.findings.faults.append(fault)

        topic = self._homework.topic_of(part)
        edited = {topic.name: mistake.applied_to(topic.reference)}
        self._add_grading(f"{part}, {name}", edited, [part], check)
        self._add_seeds(name, edited, [part])
        if self._depth.every_nth_mutant == 1:
            request = partial(requests.try_edit, part, edited[topic.name])
            self.steps.append(Step(name, request, partial(self._note_rejections, part)))

    def _add_mutants(self, part: str) -> None:
        def check(mutant: Mutant, rejections: requests.Rejections) -> None:
            self._note_rejections(part, rejections)
            reason = self._rulings.get((part, mutant.name))
            if reason is None:
                self.findings.count(Check.MUTANTS, part, rejections.at_all, mutant.name)
            elif rejections.at_all:
                fault = f"{part}: {mutant.name} is ruled equivalent, but it fails."
                self.findings.faults.append(fault)
            else:
                self.findings.equivalents.append((part, mutant.name, reason))

        mutants = mutants_of(self._homework, part)
        names = {mutant.name for mutant in mutants}
        self.findings.faults += [
            f"{part}: {name} is ruled equivalent, but there is no such mutant."
            for owner, name in self._rulings
            if owner == part and name not in names
        ]
        for mutant in mutants[:: self._depth.every_nth_mutant]:
            request = partial(requests.try_edit, part, mutant.source(self._homework))
            self.mutants.append(mutant)
            self.steps.append(Step(mutant.name, request, partial(check, mutant)))

    def _note_rejections(self, part: str, rejections: requests.Rejections) -> None:
        for test in rejections.tests:
            so_far = self._rejects[part].get(test, False)
            self._rejects[part][test] = so_far or test in rejections.for_a_value

    def _add_grading(
        self,
        label: str,
        edited: dict[str, str],
        parts: list[str],
        check: Callable[[Grade], None],
    ) -> None:
        around = None if self._depth.whole_homework else parts
        self.steps.append(Step(label, partial(requests.grade, edited, around), check))

    def _add_seeds(self, name: str, edited: dict[str, str], parts: list[str]) -> None:
        def check(by_seed: list[set[tuple[str, str]]]) -> None:
            unsteady = set.union(*by_seed) - set.intersection(*by_seed)
            for part in parts:
                tests = [
                    f"{test} on {sum((part, test) in each for each in by_seed)}"
                    for owner, test in sorted(unsteady)
                    if owner == part
                ]
                miss = f"{name} fails {', '.join(tests)} of {len(by_seed)} seeds"
                self.findings.count(Check.STEADY, part, not tests, miss)

        request = partial(requests.failures_by_seed, edited, parts, self._depth.seeds)
        self.steps.append(Step(f"{name}, on other seeds", request, check))


def right_answers(homework: Homework) -> dict[str, dict[str, str]]:
    """Map each answer's name to its topics."""
    folders = sorted((homework.layout.right_answers / homework.name).glob("[!_]*/"))
    return {"reference": homework.references} | {
        folder.name: {
            file.stem: file.read_text("utf-8") for file in folder.glob("*.py")
        }
        for folder in folders
    }


def _failed(grade: Grade) -> dict[str, str]:
    """Map each failed part to its first feedback."""
    return {
        part.name: case.feedback
        for part in grade.parts
        for case in reversed(part.cases)
        if not case.passed
    }
