"""Hand out CPU time to one submission."""

from typing import Self

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.sandbox.worker import Budget

# In units of one part's budget.
_GENEROUS_UNTIL = 4
_DEADLINE = 75


class Clock:
    """Generous to a slow part, yet quick with a submission whose parts all loop."""

    def __init__(self, cpu_seconds: float) -> None:
        self._unit = cpu_seconds
        self._spent = 0.0

    @classmethod
    def of(cls, homework: Homework) -> Self:
        return cls(homework.settings.limits.cpu_seconds)

    def for_part(self) -> Budget:
        """Return the budget for one run of all the tests of a part."""
        generous = self._spent < _GENEROUS_UNTIL * self._unit
        return self._budget(1 if generous else 1 / 5)

    def for_quick_try(self) -> Budget:
        """Return the budget for a run whose failure does not count."""
        return self._budget(1 / 8)

    def for_statement(self) -> Budget:
        """Return the budget for one top-level statement, or for compiling a file."""
        return self._budget(1 / 4)

    def _charge(self, seconds: float) -> None:
        self._spent += seconds

    def _budget(self, share: float) -> Budget:
        if self._spent > _DEADLINE * self._unit:
            raise NotGraded(
                f"Grading it took more than {_DEADLINE * self._unit:g} s of CPU time. "
                "Look for slow code outside the parts."
            )
        return Budget(share * self._unit, on_spend=self._charge)
