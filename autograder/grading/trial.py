"""One run of one hidden test: what its `rng`, `compare` and `observe` do."""

import copy
import hashlib
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

import numpy as np

from autograder.grading.comparison import Tolerance
from autograder.grading.exchanges import Exchange, no_answer
from autograder.grading.probes import Probe, pack
from autograder.grading.runner import Answer

Ask = Callable[[Probe], Answer]


class Seed(StrEnum):
    """Grades come from one set of inputs, and what a student is shown from another."""

    SCORED = "scored"
    SHOWN = "shown"

    @property
    def is_thorough(self) -> bool:
        """Tell whether a test goes on past a failed `compare`, to get every answer."""
        return self == Seed.SHOWN


class Wrong(AssertionError):
    """The submission's answer fails the test, for the reason given."""


class Trial:
    def __init__(
        self,
        key: str,
        submission: Ask,
        reference: Ask,
        thorough: bool = False,
        recorded: Iterable[Exchange] = (),
    ) -> None:
        """`key` is secret, and names the course's seed, the test and its `Seed`.

        A `thorough` trial goes on past a failed `compare`, to gather every answer.
        `recorded` holds the reference's run, whose probes need not be packed again.
        """
        self.rng = np.random.default_rng(_number(key, "inputs"))
        self.exchanges: list[Exchange] = []
        # The first failed `compare`. It fails the test, even if the test goes on.
        self.difference: Wrong | None = None
        self._key = key
        self._submission = submission
        self._reference = reference
        self._thorough = thorough
        self._recorded = iter(recorded)

    def compare(self, function: Callable[..., object], **tolerance: Any) -> None:
        """Fail unless the submission and the reference give `function` one answer."""
        exchange = self._ask(function, Tolerance(**tolerance), observed=False)
        if exchange.fault:
            self.difference = self.difference or Wrong(exchange.fault)
            if exchange.got.lost or not self._thorough:
                self._diverge()
                raise Wrong(exchange.fault)

    def observe(self, function: Callable[..., object], **tolerance: Any) -> Any:
        """Return the submission's answer, for the test to make its own assertions.

        `tolerance` says how near a mistake's answer it must be to get that hint.
        """
        exchange = self._ask(function, Tolerance(**tolerance), observed=True)
        if exchange.got is not exchange.expected:
            self._diverge()
        if exchange.fault:
            raise Wrong(exchange.fault)
        return copy.deepcopy(exchange.got.value)  # The test may change it.

    def _diverge(self) -> None:
        """The test has seen something new, so its next probes may be new too."""
        self._recorded = iter(())

    def _ask(
        self, function: Callable[..., object], tolerance: Tolerance, observed: bool
    ) -> Exchange:
        if earlier := next(self._recorded, None):
            probe = earlier.probe
        else:
            seed = _number(self._key, f"probe {len(self.exchanges)}") % 2**32
            probe = pack(function, seed)
        got = self._submission(probe)
        expected = Answer() if no_answer(got) else self._reference(probe)
        self.exchanges.append(Exchange(probe, got, expected, tolerance, observed))
        return self.exchanges[-1]


def _number(key: str, purpose: str) -> int:
    """Hash, so that a worker that is told one seed learns nothing of the others."""
    return int.from_bytes(hashlib.sha256(f"{key}\n{purpose}".encode()).digest())
