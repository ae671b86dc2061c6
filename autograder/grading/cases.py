"""A collected hidden test, with what gradescope-utils' decorators say about it."""

import inspect
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pytest

from autograder.errors import CourseError, suggest
from autograder.grading.grades import VISIBILITIES


@dataclass(frozen=True, eq=False)
class Case:
    """One test, or one parametrised case of it."""

    item: pytest.Function
    part: str
    title: str
    weight: float

    @property
    def name(self) -> str:
        return self.item.nodeid.partition("::")[2]

    @property
    def test(self) -> str:
        """`<topic>.<function>`, as the settings name it."""
        return f"{self.part.partition('.')[0]}.{self.item.originalname}"

    @property
    def visibility(self) -> str:
        return self.setting("visibility") or VISIBILITIES[0]

    @cached_property
    def sets_its_score(self) -> bool:
        return "set_score" in inspect.signature(self.item.function).parameters

    def setting(self, name: str) -> Any:
        """Return what a decorator set, such as `number` or `hide_errors`, or None."""
        return getattr(self.item.function, f"__{name}__", None)

    def take(self, name: str) -> Any:
        """Remove and return what the test set as it ran, so that none of it leaks."""
        values = [vars(layer).pop(f"__{name}__", None) for layer in self._layers()]
        return next((value for value in values if value is not None), None)

    def credit(self, passed: bool) -> float:
        """Return the share of its points that the run just ended has earned."""
        score, most = self.take("score"), self.setting("weight")
        if not most or not self.sets_its_score:
            return float(passed)
        if score is None or math.isnan(score):
            return 0.0
        share = min(max(float(score) / most, 0.0), 1.0)
        return share if passed or share < 1 else 0.0

    def _layers(self) -> Iterator[Any]:
        layer = self.item.function
        while layer is not None:
            yield layer
            layer = getattr(layer, "__wrapped__", None)


def make_cases(items: list[pytest.Function]) -> list[Case]:
    """Split each test's weight among its parametrised cases."""
    siblings = Counter(item.function for item in items)
    cases = []
    for item in items:
        marker, title = item.get_closest_marker("part"), inspect.getdoc(item.function)
        if not marker or not title:
            raise CourseError(
                f"{item.nodeid} needs @part, and a docstring for students."
            )
        weight = getattr(item.function, "__weight__", 0) / siblings[item.function]
        case = Case(
            item, marker.args[0], " ".join(title.split("\n\n")[0].split()), weight
        )
        if case.visibility not in VISIBILITIES:
            advice = suggest(case.visibility, VISIBILITIES)
            raise CourseError(f"{item.nodeid} has an unknown visibility. {advice}")
        cases.append(case)
    return cases
