"""Stop a part from calling the built-ins that its docstring rules out.

The public tests and the hidden ones both use this. It stops shortcuts, not attacks.
"""

import functools
import inspect
import pkgutil
import re
import sys
import traceback
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

import torch

from coursekit.parts import Ban

Place = tuple[Any, str]  # A module, class or other object, and an attribute of it.

# The operators that do a function's work, but are not named after it.
_KERNELS = {
    "lstm": "mkldnn_rnn_layer",
    "multi_head_attention_forward": "_native_multi_head_attention",
}

__tracebackhide__ = True  # pytest then ends a traceback at the student's own line.
_installed: set[str] = set()
_names: dict[int, set[str]] = defaultdict(set)  # By a function's id, its bans' names.
_active: Collection[Ban] = ()
_within: CodeType | None = None


class NotAllowed(RuntimeError):
    """A part called a built-in that its docstring rules out."""


@contextmanager
def enforced(bans: Collection[Ban], within: CodeType | None = None) -> Iterator[None]:
    """Apply bans that are installed: to all calls, or to those made `within` a part."""
    global _active, _within
    _active, _within = bans, within
    try:
        yield
    finally:
        _active, _within = (), None


def install(bans: Iterable[Ban], package: str = "") -> None:
    """Put a guard on every route to each built-in. It does nothing until `enforced`.

    Whatever `package` has imported already is guarded as well.
    """
    new = {ban.function for ban in bans} - _installed
    _installed.update(new)
    places: list[tuple[Place, Any]] = []
    for name in new:
        # A student's torch may be too old to have it.
        with suppress(ImportError, AttributeError):
            for place in [_place(name), *_operator_places(name)]:
                places.append((place, function := getattr(*place)))
                _names[id(function)].add(name)
            for operator in _in_torch_ops(name):
                _names[id(operator)].add(name)
    guards = {id(function): _guarded(function) for _, function in places}
    for (owner, attribute), function in places:
        setattr(owner, attribute, guards[id(function)])
    if new:
        _replace_aliases(guards, {package, *(name.partition(".")[0] for name in new)})


def find(name: str) -> Any:
    """Return the function with a name such as "torch.nn.LSTM.forward"."""
    return getattr(*_place(name))


def _place(name: str) -> Place:
    path, _, attribute = name.rpartition(".")
    return pkgutil.resolve_name(path), attribute


def _operator_places(name: str) -> list[Place]:
    """Find the operators of torch's that are the function, or that do its work."""
    if not name.startswith("torch."):
        return []
    pattern = _operators_for(getattr(find(name), "__name__", name))
    return [
        (owner, operator)
        for owner, attributes in _bindings()
        for operator in filter(pattern.fullmatch, attributes)
    ]


def _in_torch_ops(name: str) -> Iterator[object]:
    """Yield those operators as `torch.ops.aten` has them, and each overload."""
    for _, operator in _operator_places(name):
        if (packet := getattr(torch.ops.aten, operator, None)) is not None:
            _guard_torch_ops()
            yield packet
            yield from (getattr(packet, each) for each in packet.overloads())


def _operators_for(function: str) -> re.Pattern[str]:
    """Match a function's name, its in-place form, and the kernels named after it.

    >>> names = "layer_norm", "native_layer_norm", "_layer_fast_norm_cpu", "group_norm"
    >>> [bool(_operators_for("layer_norm").fullmatch(name)) for name in names]
    [True, True, True, False]
    """
    stem = function.strip("_")
    words = r"(_\w+)?_".join(stem.split("_"))
    kernel = _KERNELS.get(function, stem)
    return re.compile(rf"{stem}_?|(_|native_)+{words}(_\w+)?|{kernel}")


@functools.cache
def _bindings() -> list[tuple[Any, list[str]]]:
    """List where torch's operators enter Python. Their other names are aliases."""
    compiled: Any = torch._C
    # This table cannot be changed, so a copy takes its place. The copy must keep it
    # alive, since torch's C++ goes on using it.
    table = SimpleNamespace(original=compiled._VariableFunctions)
    for name in dir(table.original):
        if not name.startswith("__"):
            setattr(table, name, getattr(table.original, name))
    compiled._VariableFunctions = vars(torch._VF)["vf"] = table
    modules = compiled._nn, compiled._linalg, compiled._special, compiled._fft
    return [
        (owner, [name for name in dir(owner) if callable(getattr(owner, name))])
        for owner in (table, torch.Tensor, *modules)
    ]


def _replace_aliases(guards: dict[int, Any], packages: set[str]) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in packages:
            members = getattr(module, "__dict__", {})
            for alias in [key for key, each in members.items() if id(each) in guards]:
                members[alias] = guards[id(members[alias])]


def _guarded(function: Any) -> Any:
    @functools.wraps(function, updated=())
    def guard(*args: Any, **kwargs: Any) -> Any:
        if _active:
            _check(function)
        return function(*args, **kwargs)

    return guard


@functools.cache
def _guard_torch_ops() -> None:
    """torch keeps these objects in tables, so the guard goes on their classes."""

    def guarded(call: Any) -> Any:
        def guard(operator: object, /, *args: Any, **kwargs: Any) -> Any:
            if _active:
                _check(operator)
            return call(operator, *args, **kwargs)

        return guard

    kinds: list[Any] = [torch._ops.OpOverloadPacket, torch._ops.OpOverload]
    for kind in kinds:
        kind.__call__ = guarded(kind.__call__)


def _check(function: object) -> None:
    for ban in _active:
        if ban.function in _names.get(id(function), ()) and _is_broken(ban):
            raise NotAllowed(
                f"{ban.function} is not allowed in this part, as its docstring says: "
                "write it yourself."
            )


def _is_broken(ban: Ban) -> bool:
    """Tell whether a call to the built-in is the doing of the part under test."""
    callers = [frame for frame, _ in traceback.walk_stack(inspect.currentframe())]
    if _within and all(frame.f_code is not _within for frame in callers):
        return False
    return all(_part_name(frame) not in ban.allowed_in for frame in callers)


def _part_name(frame: FrameType) -> str:
    topic = frame.f_globals.get("__name__", "").rpartition(".")[2]
    return f"{topic}.{frame.f_code.co_qualname}"
