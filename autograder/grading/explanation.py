"""For staff: all that happened to one part, on the scored inputs."""

import inspect
import pickle
import pprint
import textwrap
from collections.abc import Iterator

import torch

from autograder.grading.cases import Case
from autograder.grading.exchanges import Exchange, no_answer
from autograder.grading.grades import PartGrade
from autograder.grading.headlines import headline
from autograder.grading.inside.probing import inputs_of
from autograder.grading.part_runner import PartRunner, Run
from autograder.grading.plugin import Verdict
from autograder.grading.scoring import Scoring
from autograder.grading.wording import as_text

_MOST_CHARACTERS = 20_000  # Of each value.


def explanation(
    grade: PartGrade, scoring: Scoring, part_runner: PartRunner
) -> Iterator[str]:
    """Yield paragraphs. They hold secrets, so none is ever for a student."""
    part = grade.name
    yield "For staff only: this shows the hidden tests and their answers."
    score = sum(case.score for case in grade.cases)
    points = round(sum(case.max_score for case in grade.cases), 2)
    yield headline(part, all(case.passed for case in grade.cases), score, points)
    yield from map(as_text, scoring.notes_on(part))
    if unusable := scoring.loaded.unusable.get(part):
        yield f"No test was run: {as_text(unusable)}"
        return
    if grade.mistake:
        yield f"Its answers are those of the catalogued mistake {grade.mistake}."
    outcome = scoring.outcomes[part]
    yield "== With the student's code alone =="
    own = outcome.own or scoring.run_alone(part)
    yield from _tests(own, part_runner)
    if outcome.substitutes:
        names = ", ".join(sorted(outcome.substitutes))
        yield f"== Second chance, with the reference's {names} =="
        yield from _tests(scoring.run_alone(part, outcome.substitutes), part_runner)
    elif not own.passed:
        yield "There is no second chance, because no part that it builds on failed."


def _tests(run: Run, part_runner: PartRunner) -> Iterator[str]:
    for case, verdict in run.verdicts.items():
        lines = [f"{'PASSED' if verdict.passed else 'FAILED'}  {case.name}", case.title]
        if run.passed or not verdict.passed:
            lines += _details(case, verdict, part_runner)
        yield "\n".join([lines[0], textwrap.indent("\n".join(lines[1:]), "  ")])


def _details(case: Case, verdict: Verdict, part_runner: PartRunner) -> Iterator[str]:
    """Show the last probe that was run, which is where a failing test stopped."""
    exchange = verdict.exchanges[-1]
    probe = pickle.loads(exchange.probe.pickled)  # It is ours, and not a student's.
    if verdict.reason:
        yield as_text(verdict.reason)
    yield _labelled("The test", inspect.getsource(case.item.function).rstrip())
    yield f"What follows is from its probe number {len(verdict.exchanges)}."
    for name, value in inputs_of(probe).items():
        yield _labelled(f"Input {name}", _shown(value))
    if not no_answer(exchange.got):
        yield _labelled("The student's output", _shown(exchange.got.value))
    yield _labelled("The reference's output", _reference_output(exchange, part_runner))
    if printed := exchange.got.printed.rstrip():
        yield _labelled("The student's code printed", printed)


def _reference_output(exchange: Exchange, part_runner: PartRunner) -> str:
    value = _shown(part_runner.reference.answer(exchange.probe).value)
    return f"{value}\n(one of many right answers)" if exchange.observed else value


def _labelled(label: str, text: str) -> str:
    text = as_text(text, _MOST_CHARACTERS)
    if "\n" in text:
        return f"{label}:\n{textwrap.indent(text, '    ')}"
    return f"{label}: {text}"


def _shown(value: object) -> str:
    torch.set_printoptions(precision=6, linewidth=100)
    return pprint.pformat(value, width=100, compact=True, sort_dicts=False)
