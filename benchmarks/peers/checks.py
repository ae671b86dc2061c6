"""A hidden test as a peer runs it: in the submission's own process, with no sandbox.

The peers get what head start they can. The reference's answers are worked out
beforehand, each probe's inputs are packed already, and pytest is not imported.
"""

import importlib
import inspect
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from autograder.grading.exchanges import Exchange
from autograder.grading.inside.probing import run_probe
from autograder.grading.inside.warm_up import use_plain_kernels
from autograder.grading.probes import Probe
from autograder.grading.runner import Answer
from autograder.grading.trial import Trial
from coursekit import bans
from coursekit.parts import Ban

PACKAGE = "work"  # What a submission is imported as.
FILE = "checks.pickle"


@dataclass(frozen=True)
class Check:
    part: str
    weight: float
    function: Callable[..., None]
    parameters: dict[str, Any]
    key: str  # What its inputs are drawn from.
    blocked: tuple[Ban, ...]
    recorded: tuple[Exchange, ...]  # The reference's run.


def run_check(number: int) -> None:
    """Raise unless the submission in the present folder passes this check."""
    check = _load()[number]
    expected = {each.probe.seed: each.expected for each in check.recorded}

    def ask(probe: Probe) -> Answer:
        streams = sys.stdout, sys.stderr
        reply = run_probe(PACKAGE, probe.pickled, probe.seed, check.blocked)
        sys.stdout, sys.stderr = streams
        likely = expected[probe.seed]
        return likely if likely.equals(reply) else Answer.of(reply)

    trial = Trial(
        check.key, ask, lambda probe: expected[probe.seed], False, check.recorded
    )
    wanted = inspect.signature(check.function).parameters.keys() - check.parameters
    check.function(**check.parameters, **{x: getattr(trial, x) for x in wanted})


@cache
def _load() -> list[Check]:
    checks: list[Check] = pickle.loads(Path(FILE).read_bytes())
    use_plain_kernels()
    bans.install(ban for check in checks for ban in check.blocked)
    for topic in dict.fromkeys(check.part.partition(".")[0] for check in checks):
        importlib.import_module(f"{PACKAGE}.{topic}")
    return checks
