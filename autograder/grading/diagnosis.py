"""Recognise a catalogued mistake by its answers."""

import os
import pickle
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.course.mistakes import Mistake, load_mistakes
from autograder.grading.cases import Case
from autograder.grading.comparison import difference
from autograder.grading.exchanges import Exchange
from autograder.grading.inside.probing import redefine
from autograder.grading.part_runner import PartRunner, Run
from autograder.grading.plugin import Verdict
from autograder.grading.probes import by_value, pack
from autograder.grading.trial import Seed


class Diagnosis:
    def __init__(self, part_runner: PartRunner) -> None:
        """Create this before the judges are forked, for they share its folder."""
        self._part_runner = part_runner
        self._mistakes = load_mistakes(part_runner.homework)
        # Like everything outside a worker's own folder, no worker can open it.
        self._folder = Path(tempfile.mkdtemp(dir=part_runner.server.policy.scratch))
        self._known: dict[str, list[list[Verdict]]] = {}

    def recognise(self, part: str, shown: Run) -> Mistake | None:
        """Return the mistake whose answers are all the student's, if only one's are."""
        verdicts = list(shown.verdicts.values())
        if not any(each.has_wrong_value for each in verdicts):
            return None  # Many different slips raise the same exception.
        mistakes = [each for each in self._mistakes if each.part == part]
        runs = self._runs(part, mistakes, list(shown.verdicts))
        matches = [
            mistake
            for mistake, theirs in zip(mistakes, runs, strict=True)
            if _same_run(verdicts, theirs)
        ]
        return matches[0] if len(matches) == 1 else None

    def _runs(
        self, part: str, mistakes: list[Mistake], cases: list[Case]
    ) -> list[list[Verdict]]:
        """Run a part's mistakes when first needed, and once for all the judges."""
        if part not in self._known:
            file = self._folder / part
            if not file.exists():
                unfinished = self._folder / str(os.getpid())
                unfinished.write_bytes(by_value(list(self._run(part, mistakes, cases))))
                unfinished.replace(file)
            self._known[part] = pickle.loads(file.read_bytes())
        return self._known[part]

    def _run(
        self, part: str, mistakes: list[Mistake], cases: list[Case]
    ) -> Iterator[list[Verdict]]:
        """They are our own code, so they can take turns in one worker."""
        part_runner = self._part_runner
        reference = part_runner.programs.of_reference()
        with part_runner.runner_for(
            [part], reference, part_runner.new_cpu_budget()
        ) as runner:
            for mistake in mistakes:
                topic = part_runner.homework.topic_of(mistake.part)
                source = mistake.applied_to(topic.reference)
                budget = part_runner.new_cpu_budget().for_part()
                runner.run(pack(partial(redefine, topic.name, source), 0), (), budget)
                yield list(
                    part_runner.run(runner, cases, Seed.SHOWN, budget).verdicts.values()
                )


def _same_run(student: list[Verdict], mistake: list[Verdict]) -> bool:
    """Tell if each test goes alike, and at least one for the same wrong value."""
    pairs = list(zip(student, mistake, strict=True))
    return all(_goes_alike(*pair) for pair in pairs) and any(
        mine.has_wrong_value
        and all(map(_same_answer, mine.exchanges, theirs.exchanges))
        for mine, theirs in pairs
    )


def _goes_alike(mine: Verdict, theirs: Verdict) -> bool:
    """Observed values may differ, as random ones do, if the test judges them alike."""
    if mine.passed or theirs.passed:
        return mine.passed and theirs.passed
    return (
        mine.failed_at == theirs.failed_at
        and len(mine.exchanges) == len(theirs.exchanges)
        and all(
            (one.observed and not one.fault and not other.fault)
            or _same_answer(one, other)
            for one, other in zip(mine.exchanges, theirs.exchanges, strict=True)
        )
    )


def _same_answer(mine: Exchange, theirs: Exchange) -> bool:
    got, other = mine.got, theirs.got
    if got.lost or other.lost:
        return False
    if got.raised or other.raised:
        return bool(
            got.raised and other.raised and got.raised.kind == other.raised.kind
        )
    same_value = difference(got.value, other.value, mine.tolerance) is None
    return same_value and got.changed == other.changed
