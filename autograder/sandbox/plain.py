"""Plain data: the only thing that comes out of a worker.

`flatten` runs in the worker. `restore` runs on the trusted side, where it builds only
numbers, text, containers and tensors, whatever it is given.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

MAX_BYTES = 4 * 2**20
MAX_ITEMS = 100_000
MAX_DEPTH = 32

_DTYPE_NAMES = {np.dtype(code): np.dtype(code).name for code in "?bhilqBHILQefdFD"}
_DTYPES = set(_DTYPE_NAMES.values())
_SCALARS = {type(None), bool, int, float, str, bytes}
_SEQUENCES = (list, tuple, set, frozenset)


class NotPlain(ValueError):
    """A value is past the limits, or a message is not what `flatten` makes."""


@dataclasses.dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data, such as a generator or a layer."""

    type_name: str


class _Allowance:
    """Counts what one value has used of the limits."""

    def __init__(self) -> None:
        self.items = 0
        self.size = 0

    def spend(self, depth: int, items: int = 0, size: int = 0) -> None:
        self.items += items
        self.size += size
        if depth > MAX_DEPTH:
            raise NotPlain(f"is nested more than {MAX_DEPTH} deep")
        if self.items > MAX_ITEMS or self.size > MAX_BYTES // 2:
            raise NotPlain("is far too large")


def flatten(value: object) -> Any:
    """Reduce `value` to what MessagePack holds. A subclass becomes its base type."""
    allowance = _Allowance()

    def visit(value: Any, depth: int) -> Any:
        if value is None or type(value) is bool:
            return value
        if isinstance(value, float):
            return float.__float__(value)
        if isinstance(value, int):
            number = int.__index__(value)
            return number if abs(number) < 2**63 else ["int", hex(number)]
        if isinstance(value, (str, bytes)):
            allowance.spend(depth, size=len(value))
            if isinstance(value, bytes):
                return bytes(value)
            if str.isascii(value):
                return str.__str__(value)
            return ["str", str.encode(value, errors="surrogatepass")]
        if isinstance(value, torch.Tensor):
            allowance.spend(depth, size=value.numel() * value.element_size())
            return ["tensor", *_array_fields(as_array(value))]
        if isinstance(value, np.floating):
            return float(value)
        if isinstance(value, (np.bool_, np.integer)):
            return visit(value.item(), depth)
        if isinstance(value, np.ndarray) and value.dtype in _DTYPE_NAMES:
            allowance.spend(depth, size=value.nbytes)
            return ["array", *_array_fields(value)]
        tag, members = _members(value)
        if members is None:
            return ["opaque", type(value).__name__]
        members = list(islice(members, MAX_ITEMS + 1))
        allowance.spend(depth + 1, items=len(members))
        return [tag, *[visit(member, depth + 1) for member in members]]

    return visit(value, 0)


def as_array(tensor: torch.Tensor) -> np.ndarray:
    if tensor.dtype is torch.bfloat16:  # NumPy has no such type.
        tensor = tensor.float()
    dense = tensor if tensor.layout is torch.strided else tensor.to_dense()
    return dense.numpy(force=True)


def _array_fields(array: np.ndarray) -> list[Any]:
    return [_DTYPE_NAMES[array.dtype], list(array.shape), array.tobytes()]


def _members(value: Any) -> tuple[str, Any]:
    """Name a container's kind and list its members, keys and values in turn."""
    pairs: Iterable[tuple[Any, Any]]
    # A named tuple that stands for a dataclass has been given its fields too.
    if hasattr(type(value), "__dataclass_fields__"):
        names = (field.name for field in dataclasses.fields(value))
        tag, pairs = "record", {name: getattr(value, name) for name in names}.items()
    elif isinstance(value, _SEQUENCES):
        return next(x.__name__ for x in _SEQUENCES if isinstance(value, x)), value
    elif isinstance(value, Mapping):
        tag, pairs = "dict", value.items()
    elif isinstance(value, SimpleNamespace):
        tag, pairs = "record", vars(value).items()
    else:
        return "opaque", None
    return tag, chain.from_iterable(pairs)


def restore(flat: Any) -> Any:
    """Rebuild a value from `flatten`'s output, or from anything a worker sent."""
    allowance = _Allowance()

    def visit(node: Any, depth: int) -> Any:
        if type(node) in _SCALARS:
            return node
        match node:
            case [str(tag), *fields] if tag in _LEAVES:
                return _LEAVES[tag](*fields)
            case [str(tag), *members] if tag in _CONTAINERS:
                allowance.spend(depth + 1, items=len(members))
                return _CONTAINERS[tag]([visit(each, depth + 1) for each in members])
        raise NotPlain("is not plain data")

    try:
        return visit(flat, 0)
    except NotPlain:
        raise
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise NotPlain("is not plain data") from error


def _array(dtype: str, shape: list[int], data: bytes) -> np.ndarray:
    # An empty array could otherwise claim any size for its other axes.
    if dtype not in _DTYPES or len(shape) > MAX_DEPTH:
        raise NotPlain("is not plain data")
    if math.prod(max(int(size), 1) for size in shape) > MAX_BYTES:
        raise NotPlain("is far too large")
    array = np.frombuffer(data, "uint8" if dtype == "bool" else dtype)
    return array.reshape(shape).astype(dtype)


def _dict(members: list[Any]) -> dict[Any, Any]:
    return dict(zip(members[::2], members[1::2], strict=True))


_LEAVES: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits[:1000], 16),
    "str": lambda data: data.decode(errors="surrogatepass"),
    "opaque": lambda name: Opaque(str(name)[:80]),
    "array": _array,
    "tensor": lambda *fields: torch.from_numpy(_array(*fields)),
}
_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    **{kind.__name__: kind for kind in _SEQUENCES},
    "dict": _dict,
    "record": lambda members: SimpleNamespace(**_dict(members)),
}
