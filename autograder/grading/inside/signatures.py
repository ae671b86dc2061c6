"""Let a substitute be called in the way that the student's own version was."""

import functools
import inspect
import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from types import FrameType
from typing import Any

_GATHERS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def adapted(substitute: Any, theirs: Any, package: str) -> Any:
    """Return `substitute`, taking the arguments of `theirs` from code in `package`.

    They may have added a parameter, or renamed or reordered some. The tests and the
    given code go on calling it as the skeleton says.
    """
    if not (
        inspect.isfunction(substitute) and inspect.isfunction(inspect.unwrap(theirs))
    ):
        return substitute
    given, own = inspect.signature(substitute), inspect.signature(theirs)
    if _shape(own) == _shape(given):
        return substitute
    names = _counterparts(own, given)

    @functools.wraps(substitute)
    def adapter(*args: Any, **kwargs: Any) -> Any:
        if not _caller(sys._getframe(1)).startswith(f"{package}/"):
            return substitute(*args, **kwargs)
        try:
            bound = own.bind(*args, **kwargs)
        except TypeError:
            return substitute(*args, **kwargs)
        passed = dict(bound.arguments)
        bound.apply_defaults()
        # Their default counts only where ours has none, since it may be the mistake.
        return substitute(
            **{
                ours: bound.arguments[name]
                for name, ours in names.items()
                if name in passed or given.parameters[ours].default is Parameter.empty
            }
        )

    return adapter


def of_header(header: str, namespace: dict[str, Any]) -> Callable[..., Any] | None:
    """Make an empty function from the `def` line of one whose body does not parse."""
    made: dict[str, Any] = {}
    try:
        exec(f"from __future__ import annotations\n{header} pass", namespace, made)
    except Exception:
        return None
    return next(filter(inspect.isfunction, made.values()), None)


def _shape(signature: Signature) -> list[tuple[str, object, bool]]:
    parameters = signature.parameters.values()
    return [(p.name, p.kind, p.default is Parameter.empty) for p in parameters]


def _counterparts(own: Signature, given: Signature) -> dict[str, str]:
    """Pair their parameters with ours: by name, and those that are left in order."""
    theirs = [
        name for name, each in own.parameters.items() if each.kind not in _GATHERS
    ]
    renamed = (name for name in theirs if name not in given.parameters)
    left = (name for name in given.parameters if name not in theirs)
    same = {name: name for name in theirs if name in given.parameters}
    return same | dict(zip(renamed, left, strict=False))


def _caller(frame: FrameType) -> str:
    """Name the calling file, looking past what torch does on the way to `forward`."""
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("torch."):
        frame = frame.f_back
    return frame.f_code.co_filename
