"""What can be seen in a wrong array of numbers, without knowing the cause."""

from collections.abc import Iterator

import numpy as np

# With fewer different numbers than this, a pattern is too likely to be chance.
_FEWEST_VALUES = 3


def symptom(got: np.ndarray, expected: np.ndarray) -> str | None:
    """Say how `got` is related to `expected`, from which it differs, if that is plain.

    >>> symptom(np.array([2.0, 4, 8]), np.array([1.0, 2, 4]))
    'each value is 2 times what it should be'
    >>> symptom(np.array([2, 3, 5, 9]), np.array([1, 2, 3, 5]))
    'its values are shifted one place towards the start of axis 0'
    """
    with np.errstate(all="ignore"):
        return next(_symptoms(got.astype(float), expected.astype(float)), None)


def _symptoms(got: np.ndarray, expected: np.ndarray) -> Iterator[str]:
    if np.isnan(got).any() and not np.isnan(expected).any():
        yield "it holds NaN"
    if np.isinf(got).any() and np.isfinite(expected).all():
        yield "it holds an infinity"
    for last in range(got.ndim):
        for first in range(last):
            if _same(got.swapaxes(first, last), expected):
                yield f"it is transposed: axes {first} and {last} are swapped"
    if got.shape != expected.shape:
        return
    if _same(-got, expected):
        yield "it has the wrong sign"
    if got.size > 1 and not got.any():
        yield "it is all zeros"
    if _varied(expected):
        yield from _scaled(got, expected)
        yield from _shifted(got, expected)


def _scaled(got: np.ndarray, expected: np.ndarray) -> Iterator[str]:
    largest = np.where(np.isfinite(expected), abs(expected), 0).argmax()
    mine, theirs = got.flat[largest], expected.flat[largest]
    if not _same(mine, theirs):
        if _same(got * theirs / mine, expected):
            yield f"each value is {mine / theirs:.4g} times what it should be"
        if _same(got - mine + theirs, expected):
            yield f"each value is off by {mine - theirs:+.4g}"


def _shifted(got: np.ndarray, expected: np.ndarray) -> Iterator[str]:
    for axis in range(got.ndim):
        mine, theirs = got.swapaxes(0, axis), expected.swapaxes(0, axis)
        for side, a, b in (
            ("start", mine[:-1], theirs[1:]),
            ("end", mine[1:], theirs[:-1]),
        ):
            if _varied(b) and _same(a, b):
                where = f"towards the {side} of axis {axis}"
                yield f"its values are shifted one place {where}"


def _varied(values: np.ndarray) -> bool:
    return len(np.unique(values[np.isfinite(values)])) >= _FEWEST_VALUES


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-6)
