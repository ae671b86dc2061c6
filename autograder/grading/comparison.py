"""Find the first difference between two answers, and put it in words.

The words give the expected type and size, but never an expected value.
"""

import math
import reprlib
from dataclasses import dataclass
from itertools import zip_longest
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from autograder.sandbox.plain import Opaque
from coursekit.symptoms import symptom

_NUMBER = bool | int | float
_ARRAY = torch.Tensor | np.ndarray
_ELEMENTS = {"b": "booleans", "i": "integers", "u": "integers", "f": "floats"}
_NOUNS: dict[type, str] = {
    type(None): "None",
    bool: "a boolean",
    int: "an integer",
    float: "a float",
    str: "a string",
    np.ndarray: "a NumPy array",
    torch.Tensor: "a tensor",
    SimpleNamespace: "an object with fields",
}


@dataclass(frozen=True)
class Tolerance:
    """Floats match if |got − expected| ≤ atol + rtol · |expected|."""

    rtol: float = 1e-4
    atol: float = 1e-5
    exact_types: bool = False  # If set, a list cannot stand for a tuple.


def difference(got: Any, expected: Any, tolerance: Tolerance) -> str | None:
    """Return a sentence on how `got` differs from `expected`, or None if they match.

    A probe labels several results by returning them in a `SimpleNamespace`.

    >>> difference([1, 2.5], [1, 2], Tolerance())
    'Your output is [1, 2.5]: the first item that differs is 2.5, at index 1.'
    """
    if isinstance(expected, SimpleNamespace) and _same_fields(got, expected):
        pairs = [
            (name.replace("_", " "), vars(got)[name], value)
            for name, value in vars(expected).items()
        ]
    else:
        pairs = [("output", got, expected)]
    for label, mine, theirs in pairs:
        if label.startswith("gradient") and mine is None and theirs is not None:
            return f"Your {label} is missing. Is something detached on the way?"
        if found := _differ(mine, theirs, tolerance):
            return f"Your {label}{found}."
    return None


def holds_opaque(value: Any) -> bool:
    if isinstance(value, SimpleNamespace):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(holds_opaque, value))
    return isinstance(value, Opaque)


def _differ(got: Any, expected: Any, tolerance: Tolerance) -> str | None:
    """Return the rest of a sentence that begins with the value's name."""
    if isinstance(expected, _NUMBER) and isinstance(got, _ARRAY) and got.ndim == 0:
        got = got.item()
    if not _same_kind(got, expected, tolerance):
        return f" is {_noun(got)}, but it should be {_noun(expected)}"
    if isinstance(expected, _ARRAY):
        return _arrays_differ(np.asarray(got), np.asarray(expected), tolerance)
    if isinstance(expected, list | tuple):
        if all(isinstance(each, _NUMBER | str) for each in (*got, *expected)):
            return _flat_lists_differ(got, expected, tolerance)
        if len(got) != len(expected):
            return _lengths_differ(got, expected)
        members = [
            (f"[{i}]", *pair) for i, pair in enumerate(zip(got, expected, strict=True))
        ]
    elif isinstance(expected, dict):
        if found := _sets_differ(got.keys(), expected.keys(), "key"):
            return found
        members = [(f"[{_show(key)}]", got[key], expected[key]) for key in expected]
    elif isinstance(expected, SimpleNamespace):
        if not _same_fields(got, expected):
            return f" should have the fields {', '.join(vars(expected))}"
        members = [
            (f".{name}", vars(got)[name], each) for name, each in vars(expected).items()
        ]
    elif isinstance(expected, set | frozenset):
        return _sets_differ(got, expected, "item")
    elif _scalars_match(got, expected, tolerance):
        return None
    elif isinstance(expected, str):
        pairs = enumerate(zip_longest(got, expected))
        same = next(i for i, (mine, theirs) in pairs if mine != theirs)
        return f" is {_show(got)}, which goes wrong at character {same}"
    else:
        return _wrong_number(got, expected)
    for path, mine, theirs in members:
        if found := _differ(mine, theirs, tolerance):
            return path + found
    return None


def _same_kind(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    kinds: list[Any] = [_NUMBER, set | frozenset]
    if not tolerance.exact_types:
        kinds.append(list | tuple)
    return type(got) is type(expected) or any(
        isinstance(got, kind) and isinstance(expected, kind) for kind in kinds
    )


def _same_fields(got: Any, expected: SimpleNamespace) -> bool:
    return (
        isinstance(got, SimpleNamespace) and vars(got).keys() >= vars(expected).keys()
    )


def _scalars_match(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    if not isinstance(expected, float) or got == expected:
        return got == expected
    if isinstance(got, int) and got.bit_length() > 1000:  # No float can hold it.
        return False
    if not math.isfinite(expected):
        return math.isnan(expected) and math.isnan(got)
    return abs(got - expected) <= tolerance.atol + tolerance.rtol * abs(expected)


def _arrays_differ(
    got: np.ndarray, expected: np.ndarray, tolerance: Tolerance
) -> str | None:
    if got.shape != expected.shape:
        shapes = f" has shape {got.shape}, but it should have shape {expected.shape}"
        seen = _symptom(got, expected)
        return f"{shapes}, and {seen}" if seen else shapes
    mine, theirs = (
        _ELEMENTS.get(each.dtype.kind, "complex numbers") for each in (got, expected)
    )
    if mine != theirs:
        return f" holds {mine}, but it should hold {theirs}"
    if expected.dtype.kind in "fc":
        if _all_close(got, expected, tolerance):
            return None
    elif np.array_equal(got, expected):
        return None
    if got.ndim == 0:
        return _wrong_number(got.item(), expected.item())
    seen = _symptom(got, expected) or "its values differ"
    if expected.dtype.kind not in "fc":
        first = np.argwhere(got != expected)[0].tolist()
        seen += f". The first wrong one is {got[*first]}, at {first}"
    return f" has the right shape {got.shape}, but {seen}"


@np.errstate(all="ignore")
def _all_close(got: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> bool:
    # The usual case is several times quicker than NumPy's own, which knows infinities.
    allowed = tolerance.atol + tolerance.rtol * abs(expected)
    return bool((abs(got - expected) < allowed).all()) or np.allclose(
        got, expected, tolerance.rtol, tolerance.atol, equal_nan=True
    )


def _flat_lists_differ(got: Any, expected: Any, tolerance: Tolerance) -> str | None:
    """Compare two sequences of tokens or numbers."""
    pairs = enumerate(zip(got, expected, strict=False))
    first = next((i for i, pair in pairs if _differ(*pair, tolerance)), None)
    if first is None:
        if len(got) == len(expected):
            return None
        return f"{_lengths_differ(got, expected)}. The two begin alike"
    if not _same_kind(got[first], expected[first], tolerance):
        return f"[{first}]{_differ(got[first], expected[first], tolerance)}"
    where = f"the first item that differs is {_show(got[first])}, at index {first}"
    if len(got) != len(expected):
        return f"{_lengths_differ(got, expected)}, and {where}"
    seen = _symptom(np.asarray(got), np.asarray(expected))
    return f" is {_show(got)}: {seen or where}"


def _lengths_differ(got: Any, expected: Any) -> str:
    return f" has {len(got)} items, but should have {len(expected)}: {_show(got)}"


def _wrong_number(got: Any, expected: Any) -> str:
    flaw = "is not the right value"
    if isinstance(got, _NUMBER) and not isinstance(expected, bool):
        if _scalars_match(-got, expected, Tolerance(atol=0)):
            flaw = "has the wrong sign"
        elif isinstance(expected, int) and got in (expected - 1, expected + 1):
            flaw = "is off by one"
    return f" is {_show(got)}, which {flaw}"


def _symptom(got: np.ndarray, expected: np.ndarray) -> str | None:
    real = got.dtype.kind in _ELEMENTS and expected.dtype.kind in _ELEMENTS
    return symptom(got, expected) if real else None


def _sets_differ(got: Any, expected: Any, member: str) -> str | None:
    if extra := [each for each in got if each not in expected]:
        return f" has the {member} {_show(extra[0])}, which does not belong"
    if len(got) != len(expected):
        return f" has {len(got)} {member}s, but should have {len(expected)}"
    return None


def _noun(value: Any) -> str:
    if isinstance(value, Opaque):
        return f"an object of type {value.type_name}"
    return _NOUNS.get(type(value), f"a {type(value).__name__}")


def _show(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else reprlib.repr(value)[:200]
