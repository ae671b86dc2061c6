"""Pack a probe and its inputs for a worker."""

import io
import random
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
import torch

from autograder.errors import CourseError
from autograder.grading.inside.probing import rebuild_tensor


@dataclass(frozen=True)
class Probe:
    """A pickled function, and the seed of the global generators while it runs."""

    pickled: bytes
    seed: int


def _submodules(code: CodeType, values: Iterable[object]) -> list[ModuleType]:
    """List the modules such as `torch.nn` that `code` may reach through `values`."""
    paths = [each.__name__ for each in values if isinstance(each, ModuleType)]
    given = len(paths)
    for path in paths:  # The list grows as deeper ones are found.
        longer = (f"{path}.{name}" for name in code.co_names)
        paths += [each for each in longer if each in sys.modules]
    return [sys.modules[path] for path in paths[given:]]


# cloudpickle's own searches every loaded module, which is most of the time of packing.
cloudpickle.cloudpickle._find_imported_submodules = _submodules


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.random.Generator | random.Random):
            raise CourseError("A probe must not carry rng. Draw its inputs before it.")
        if type(value) is torch.Tensor:
            # torch's own pickles are slow, and differ from one time to the next.
            return rebuild_tensor, (value.numpy(force=True), value.requires_grad)
        return super().reducer_override(value)


def by_value(value: object) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream).dump(value)
    return stream.getvalue()


def pack(function: Callable[..., object], seed: int) -> Probe:
    return Probe(by_value(function), seed)
