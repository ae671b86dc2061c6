"""One probe, the two answers to it, and what is wrong with the submission's."""

from dataclasses import dataclass
from functools import cached_property

from autograder.grading.comparison import Tolerance, difference
from autograder.grading.inside.messages import Raised
from autograder.grading.probes import Probe
from autograder.grading.runner import Answer, what_it_did
from autograder.sandbox.plain import NotPlain
from autograder.sandbox.worker import Loss
from coursekit.bans import NotAllowed

_ADVICE = {
    Loss.TIME: " Look for a loop that never ends, or code that waits.",
    Loss.MEMORY: " Look for something that grows without end.",
}


@dataclass(frozen=True)
class Exchange:
    probe: Probe
    got: Answer
    expected: Answer
    tolerance: Tolerance
    observed: bool  # If so, the test judges the value, and it may be unlike `expected`.

    @cached_property
    def fault(self) -> str:
        """Say what is wrong, or return "" if nothing is."""
        if reason := no_answer(self.got):
            return reason
        if self.got is self.expected:
            return ""
        if not self.observed and (
            found := difference(self.got.value, self.expected.value, self.tolerance)
        ):
            return found
        for name in self.got.changed:
            if name not in self.expected.changed:
                return f"Your code changed its input `{name}`. Work on a copy."
        return ""


def no_answer(answer: Answer) -> str:
    """Say why a probe gave no value, or return "" if it gave one."""
    if answer.lost:
        return (
            f"Your code {what_it_did(answer.lost)}.{_ADVICE.get(answer.lost.loss, '')}"
        )
    return _explain(answer.raised) if answer.raised else ""


def _explain(raised: Raised) -> str:
    frames = raised.frames.rstrip()
    match raised.kind:
        case NotPlain.__name__:
            return f"Your output {raised.message}."
        case "NotImplementedError" if raised.message:
            return f"It reaches `raise NotImplementedError` in {raised.message}."
        case NotAllowed.__name__:
            headline = raised.message
        case "SystemExit":
            headline = "Your code called sys.exit (SystemExit) instead of returning."
        case "EOFError":
            headline = (
                "Your code waits for input (EOFError), but nobody is there to type."
            )
        case _ if not frames:
            headline = (
                f"The test could not use your code. {raised.kind}: {raised.message}"
            )
        case _:
            headline = f"Your code raised {raised.kind}: {raised.message}"
    return f"{headline}\n{frames}".rstrip()
