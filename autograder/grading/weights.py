"""Apply the settings' voids and weights to a grade, which needs no regrade."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from autograder.course.homework import Homework
from autograder.course.points import scaled_points, share_out
from autograder.course.settings import Status
from autograder.grading.grades import Grade


class Test(NamedTuple):
    part: str
    status: str
    name: str
    points: float  # Before voids and weights.


def tests_of(grade: Grade) -> tuple[Test, ...]:
    return tuple(
        Test(part.name, part.status, case.test, case.max_score)
        for part in grade.parts
        for case in part.cases
    )


def credit_of(grade: Grade) -> tuple[float, ...]:
    """Return the share of each test's points that was earned."""
    return tuple(
        case.score / case.max_score if case.max_score else float(case.passed)
        for part in grade.parts
        for case in part.cases
    )


def worth_of(tests: Sequence[Test], homework: Homework) -> list[float]:
    """Multiply each test's points by its factor, and scale them to the total again."""
    settings = homework.own_settings
    if not (settings.void or settings.weights):
        return [test.points for test in tests]
    weights: dict[str, dict[int, float]] = defaultdict(dict)
    for index, test in enumerate(tests):
        weights[test.part][index] = test.points * settings.factor(test.part, test.name)
    statuses = {test.part: test.status for test in tests}
    required, extra = (
        {part: sum(weights[part].values()) for part in weights if statuses[part] == s}
        for s in (Status.REQUIRED, Status.EXTRA)
    )
    points = scaled_points(required, extra, homework.full_marks)
    worth: dict[int, float] = {}
    for part, shares in weights.items():
        worth |= share_out(points.get(part, 0), shares, digits=4)
    return [worth[index] for index in range(len(tests))]


def earned(credit: Sequence[float], worth: Sequence[float]) -> list[float]:
    pairs = zip(credit, worth, strict=True)
    return [most if share == 1 else round(share * most, 4) for share, most in pairs]


def per_part(tests: Iterable[Test], points: Iterable[float]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for test, each in zip(tests, points, strict=True):
        sums[test.part] += each
    return {part: round(total, 4) for part, total in sums.items()}
