"""Recognise a typical mistake by what a part gives on the public tests' examples."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

from coursekit.examples import Examples, Failures
from coursekit.parts import hints_file, read_topics


def find_hints(homework: Path, failed: list[str]) -> dict[str, str]:
    """Say of each failed part what to fix first, or which known mistake it makes."""
    parts = {part for topic in read_topics(homework) for part in topic.parts}
    examples, hints = Examples(homework), {}
    failures_of = cache(examples.failures)

    def wrong_prerequisites(part: str) -> list[str]:
        failures_of(part)  # Running its tests shows which parts they reach.
        return sorted(filter(failures_of, examples.reached[part] & parts - {part}))

    def diagnose() -> None:
        for part in failed:
            # A wrong prerequisite can make a right part look mistaken.
            if wrong := wrong_prerequisites(part):
                roots = [each for each in wrong if not wrong_prerequisites(each)]
                first = ", ".join(roots or wrong)
                hints[part] = f"fix {first} first. This part may be right as it is."
            elif hint := matching_hint(failures_of(part), _known(homework, part)):
                hints[part] = hint

    examples.open(diagnose)
    return hints


def matching_hint(failures: Failures, mistakes: list[dict[str, Any]]) -> str | None:
    """Return the hint of the one mistake that fails the same tests in the same way."""
    if not any(raised == "AssertionError" for raised, *_ in failures.values()):
        return None  # Many different slips raise the same exception.
    hints = [
        mistake["hint"]
        for mistake in mistakes
        if mistake["failures"].keys() == failures.keys()
        and all(_same(failures[test], mistake["failures"][test]) for test in failures)
    ]
    return hints[0] if len(hints) == 1 else None


def _known(homework: Path, part: str) -> list[dict[str, Any]]:
    file = homework / hints_file(part.partition(".")[0])
    table = json.loads(file.read_bytes())["mistakes"] if file.exists() else []
    return [mistake for mistake in table if mistake["part"] == part]


def _same(mine: list[Any], theirs: list[Any]) -> bool:
    return len(mine) == len(theirs) and all(map(_same_value, mine, theirs))


def _same_value(mine: float | str, theirs: float | str) -> bool:
    if str(mine) == str(theirs):  # This is true of two NaNs as well.
        return True
    if isinstance(mine, str) or isinstance(theirs, str):
        return False
    return math.isclose(mine, theirs, rel_tol=1e-4, abs_tol=1e-6)
