"""Hand out CPU time to one submission."""

from collections.abc import Callable
from typing import Self

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.sandbox.worker import Budget

# In units of one part's budget.
_GENEROUS_UNTIL = 5
_DEADLINE = 75


class CpuBudget:
    """Generous to a slow part, yet quick with a submission whose parts all loop."""

    def __init__(self, cpu_seconds: float) -> None:
        self._unit = cpu_seconds
        self._spent = self._spent_on_parts = 0.0

    @classmethod
    def of(cls, homework: Homework) -> Self:
        return cls(homework.settings.limits.cpu_seconds)

    def for_part(self) -> Budget:
        """Return the budget for one run of all the tests of a part."""
        generous = self._spent_on_parts < _GENEROUS_UNTIL * self._unit
        return self._budget(1 if generous else 1 / 5, self._charge_for_a_part)

    def for_quick_try(self) -> Budget:
        """Return the budget for a run whose failure does not count."""
        return self._budget(1 / 8, self._charge)

    def for_statement(self, is_needed: bool = False) -> Budget:
        """Return the budget for one top-level statement, or for compiling a file."""
        return self._budget(1 if is_needed else 1 / 4, self._charge)

    def _charge(self, seconds: float) -> None:
        self._spent += seconds

    def _charge_for_a_part(self, seconds: float) -> None:
        self._spent_on_parts += seconds
        self._charge(seconds)

    def _budget(self, share: float, on_spend: Callable[[float], None]) -> Budget:
        if self._spent > _DEADLINE * self._unit:
            raise NotGraded(
                f"Grading it took more than {_DEADLINE * self._unit:g} s of CPU time. "
                "Look for slow code outside the parts."
            )
        return Budget(share * self._unit, on_spend)
