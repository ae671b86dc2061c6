"""The line that names a part and its points, above the reason why it failed."""

import textwrap

from coursekit.parts import NOT_STARTED


def verdict(part: str, passed: bool) -> str:
    return f"{'PASSED' if passed else 'FAILED'}  {part}"


def headline(part: str, passed: bool, score: float, points: float) -> str:
    worth = f"{round(score, 2):g} / {round(points, 2):g}" if points else "practice"
    return f"{verdict(part, passed)}   {worth}"


def under_headline(head: str, reason: str) -> str:
    if reason == NOT_STARTED:
        return f"{head}   {reason}"
    return f"{head}\n{textwrap.indent(reason, '  ')}"
