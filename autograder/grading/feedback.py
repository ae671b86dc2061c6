"""Find out what to tell a student about each failed test of a part.

Whatever their own code produced comes from a fresh worker that saw only the unscored
seed. Everything else is fixed wording.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from autograder.course.mistakes import Mistake
from autograder.grading.cases import Case
from autograder.grading.diagnosis import Diagnosis
from autograder.grading.exchanges import Exchange, no_answer
from autograder.grading.part_runner import PartRunner, Run
from autograder.grading.runner import Answer
from autograder.grading.scoring import Scoring
from autograder.sandbox.worker import Loss, WorkerLost

_DID_NOT_RECUR = (
    "Your code fails on the graded inputs, though it passes on others like them. "
    "Look for a special case that it misses."
)


@dataclass
class Feedback:
    reasons: dict[Case, str]
    printed: dict[Case, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # On the part as a whole.
    mistake: Mistake | None = None
    cause: str = ""  # A line outside the part that made it fail.


def explain_failure(
    part: str, scoring: Scoring, part_runner: PartRunner, diagnosis: Diagnosis
) -> Feedback:
    cases, outcome = part_runner.suite.cases[part], scoring.outcomes[part]
    blockers = scoring.failed_prerequisites(part)
    feedback = Feedback(dict.fromkeys(cases, _DID_NOT_RECUR))
    if outcome.own is None or Loss.TIME in outcome.own.losses:
        # Running it again would take as long, and show no more.
        for case in cases:
            feedback.reasons[case] = _fixed_reason(outcome.own, case)
    elif shown := scoring.shown(part):
        for case, verdict in shown.verdicts.items():
            feedback.reasons[case] = verdict.reason or _fixed_reason(outcome.own, case)
            feedback.printed[case] = "".join(
                each.got.printed for each in _up_to_the_fault(verdict.exchanges)
            )
        feedback.cause = _shadow(shown, scoring.loaded.shadows)
        if not blockers:
            feedback.mistake = diagnosis.recognise(part, shown)
    if blockers:
        names = ", ".join(sorted(blockers))
        why = (
            "This test also fails with the reference's version of that, so look at "
            "this part too."
            if outcome.substitutes
            else "This part builds on that, and may be right as it is."
        )
        feedback.remarks.append(f"Fix {names} first. {why}")
    feedback.remarks += scoring.notes_on(part)
    return feedback


def _shadow(shown: Run, shadows: dict[str, str]) -> str:
    """Find a name that top-level code reused, among the lines that raised."""
    for frames in (error.frames for error in shown.errors):
        for qualified, cause in shadows.items():
            module, _, name = qualified.rpartition(".")
            is_used = re.search(rf"(?<![\w./]){re.escape(name)}[.(,)]", frames)
            if is_used and f'/{module.rpartition(".")[2]}.py"' in frames:
                return cause
    return ""


def _up_to_the_fault(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    for exchange in exchanges:
        yield exchange
        if exchange.fault:
            return


def _fixed_reason(scored: Run | None, case: Case) -> str:
    """Name only the kind of failure, since the scored run's details are secret."""
    if scored is None:
        return "A part that this one builds on ran out of time or memory."
    answer = scored.verdicts[case].exchanges[-1].got
    if answer.lost:
        return no_answer(Answer(lost=WorkerLost(answer.lost.loss, "stopped Python")))
    return (
        _DID_NOT_RECUR
        if Loss.TIME not in scored.losses
        else "Your code fails this test."
    )
