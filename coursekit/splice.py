"""Swap the text of one part, and leave the rest of its file alone."""

import ast
import io
from functools import lru_cache

from coursekit.parts import functions


def splice(source: str, part: str, replacement: str) -> str:
    r"""Return `source` with the whole definition of `part` replaced.

    >>> splice("def f():\n    return 1\nx = 2\n", "topic.f", "def f(): ...\n")
    'def f(): ...\nx = 2\n'
    """
    return splice_all(source, {part: replacement})


def splice_all(source: str, replacements: dict[str, str]) -> str:
    """Replace several parts, for the price of parsing `source` once."""
    lines = lines_of(source)
    # From the bottom up, so that no replacement moves a part that is still to come.
    for part in sorted(replacements, key=lambda part: -_span(source, part).start):
        lines[_span(source, part)] = [replacements[part]]
    return "".join(lines)


def text_of(source: str, part: str) -> str:
    """Return the definition of `part`, from its decorators to its last line."""
    return "".join(lines_of(source)[_span(source, part)])


def defined_in(topic: str, source: str) -> list[str]:
    """Name each function and method of a topic as a part is named, in file order."""
    return [f"{topic}.{qualname}" for qualname in _spans(source)]


def lines_of(source: str) -> list[str]:
    """Split as Python does. `str.splitlines` also splits at form feeds and more."""
    return io.StringIO(source, newline="").readlines()


def first_line(statement: ast.stmt) -> int:
    """Count from 0, and from any decorator."""
    return [*getattr(statement, "decorator_list", []), statement][0].lineno - 1


def _span(source: str, part: str) -> slice:
    span = _spans(source).get(part.partition(".")[2])
    if span is None:
        raise LookupError(f"There is no definition of {part}.")
    return span


@lru_cache(maxsize=64)  # Callers ask for one part after another of the same source.
def _spans(source: str) -> dict[str, slice]:
    lines = lines_of(source)
    return {
        qualname: slice(first_line(function), _stop(function, lines))
        for qualname, function in functions(ast.parse(source)).items()
    }


def _stop(function: ast.FunctionDef, lines: list[str]) -> int:
    """The parser drops comments, but those that end the body belong to it."""
    stop = function.end_lineno or function.lineno
    inside = " " * (function.col_offset + 1)
    for number, line in enumerate(lines[stop:], start=stop + 1):
        if line.startswith(inside) and line.lstrip().startswith("#"):
            stop = number
        elif line.strip():
            break
    return stop
