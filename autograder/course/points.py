"""Turn the hidden tests' relative weights into points."""

import ast
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

from autograder.course.homework import Homework, Topic
from autograder.course.settings import Status
from autograder.errors import CourseError, suggest
from coursekit.parts import functions

Key = TypeVar("Key")


class _Test(NamedTuple):
    name: str
    part: str
    weight: float


def part_points(homework: Homework) -> dict[str, float]:
    """Give each part its points, before any voids and weights of the settings."""
    return _points(homework, _all_tests(homework))


def counted_points(homework: Homework) -> dict[str, float]:
    """Give each part its points, after the voids and weights of the settings."""
    factor = homework.own_settings.factor
    tests = [
        test._replace(weight=test.weight * factor(test.part, test.name))
        for test in _all_tests(homework)
    ]
    return _points(homework, tests)


def _points(homework: Homework, tests: list[_Test]) -> dict[str, float]:
    weights: dict[Status, dict[str, float]] = {status: {} for status in Status}
    for part in homework.parts:
        weight = sum(test.weight for test in tests if test.part == part)
        weights[homework.topic_of(part).status][part] = weight
    required, extra = weights[Status.REQUIRED], weights[Status.EXTRA]
    if homework.topics and not required:
        raise CourseError(
            f'{homework.settings_file}: {homework.name} has no "required" topic.'
        )
    return dict.fromkeys(homework.parts, 0.0) | scaled_points(
        required, extra, homework.full_marks
    )


def scaled_points(
    required: dict[str, float], extra: dict[str, float], total: float
) -> dict[str, float]:
    """Scale weights so that the required ones add up to exactly `total`."""
    bonus = total * sum(extra.values()) / (sum(required.values()) or 1)
    return share_out(total, required, digits=2) | share_out(bonus, extra, digits=2)


def share_out(total: float, weights: dict[Key, float], digits: int) -> dict[Key, float]:
    """Split `total` in proportion to `weights`, so that the rounded shares add up.

    >>> share_out(100, {"a": 1, "b": 1, "c": 1}, digits=2)
    {'a': 33.33, 'b': 33.34, 'c': 33.33}
    """
    running = list(accumulate(weights.values(), initial=0))
    marks = [round(total * so_far / (running[-1] or 1), digits) for so_far in running]
    shares = (round(high - low, digits) for low, high in pairwise(marks))
    return dict(zip(weights, shares, strict=True))


def _all_tests(homework: Homework) -> list[_Test]:
    tests = [
        test
        for name, topic in homework.topics.items()
        for test in _tests(topic, homework.grader_file(name))
    ]
    _check_voids_and_weights(homework, tests)
    return tests


def _check_voids_and_weights(homework: Homework, tests: list[_Test]) -> None:
    settings = homework.own_settings
    where = f"{homework.settings_file}, [homeworks.{homework.name}]"
    known = [*homework.parts, *(test.name for test in tests)]
    # A name with no dot is a question's, and is checked with the questions.
    for name in [*(each for each in settings.void if "." in each), *settings.weights]:
        if name not in known:
            topic = f"{name.partition('.')[0]}."
            near = [each for each in known if each.startswith(topic)] or homework.parts
            raise CourseError(
                f'{where}: no part or test in use is named "{name}". '
                f"{suggest(name, near)}"
            )
    if settings.void and not any(
        test.weight * settings.factor(test.part, test.name)
        for test in tests
        if homework.topic_of(test.part).status == Status.REQUIRED
    ):
        raise CourseError(f"{where}: every required test is void.")


def _tests(topic: Topic, grader: Path) -> list[_Test]:
    """Read the decorators without running the grader, which would import torch."""
    try:
        tree = ast.parse(grader.read_bytes(), grader)
    except (OSError, SyntaxError) as error:
        raise CourseError(f"Cannot read the grader of {topic.name}: {error}") from error
    tests = []
    for node in functions(tree).values():
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            where = f"{grader}, {node.name}"
            part, weight = _declared(node, where)
            if part not in topic.parts:
                advice = suggest(part, topic.parts)
                raise CourseError(f'{where}: there is no part "{part}". {advice}')
            tests.append(_Test(f"{topic.name}.{node.name}", part, weight))
    tested = {test.part for test in tests if test.weight}
    if untested := [part for part in topic.parts if part not in tested]:
        raise CourseError(f"{grader} has no test with a weight for {untested[0]}.")
    return tests


def _declared(test: ast.FunctionDef, where: str) -> tuple[str, float]:
    found: dict[str, object] = {}
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(func=function, args=[ast.Constant(value=value), *_]):
                found[ast.unparse(function).rpartition(".")[2]] = value
    part = found.get("part")
    weight = found.get("weight", found.get("partial_credit"))
    if weight is None and "leaderboard" in found:
        weight = 0
    if not isinstance(part, str) or not isinstance(weight, int | float):
        raise CourseError(
            f'{where}: a test needs @part("topic.name"), and @weight or '
            "@partial_credit with a plain number that is not negative."
        )
    return part, weight
