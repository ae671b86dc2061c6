"""Run a probe on the loaded submission, and describe what came of it."""

import pickle
import random
import sys
import traceback
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any

import msgspec
import numpy as np
import torch

from autograder.grading.inside.messages import Raised, Reply
from autograder.grading.inside.output import Output, describe, sendable
from autograder.grading.inside.refusals import is_a_refusal
from autograder.grading.inside.snapshots import snapshot
from autograder.sandbox.plain import flatten
from coursekit import bans
from coursekit.parts import Ban

# Each function of a module adds its name to this when it is called.
reached: set[str] = set()

_MOST_FRAMES = 5
_encode = msgspec.msgpack.encode


class Topics:
    """What a probe gets as `hw`. In the package, a function may hide a topic's name."""

    def __init__(self, package: str) -> None:
        self._package = package

    def __getattr__(self, topic: str) -> ModuleType:
        return sys.modules[f"{self._package}.{topic}"]


def run_probes(
    package: str, probes: list[tuple[bytes, int]], blocked: Collection[Ban]
) -> list[Reply]:
    return [run_probe(package, *probe, blocked) for probe in probes]


def run_probe(
    package: str, pickled: bytes, seed: int, blocked: Collection[Ban]
) -> Reply:
    output = Output()
    output.take_over()
    reply = Reply()
    reached.clear()
    try:
        reset_torch(seed)
        probe = pickle.loads(pickled)
        inputs = inputs_of(probe)
        before = {name: snapshot(value) for name, value in inputs.items()}
        with bans.enforced(blocked):
            reply.value = msgspec.Raw(_encode(flatten(probe(Topics(package)))))
        reply.changed = [
            name for name in inputs if snapshot(inputs[name]) != before[name]
        ]
    except MemoryError:
        raise
    except BaseException as error:
        reply.raised = Raised(
            type(error).__name__,
            describe(error),
            _frames(error, package),
            is_a_refusal(error),
        )
    reply.printed = sendable(output.text())
    reply.reached = sorted(reached)
    return reply


def rebuild_tensor(array: np.ndarray, requires_grad: bool) -> torch.Tensor:
    return torch.from_numpy(array).clone().requires_grad_(requires_grad)


def redefine(topic: str, source: str, package: Topics) -> None:
    """Run other source in a loaded topic's namespace, with no annotation evaluated."""
    exec(f"from __future__ import annotations\n{source}", vars(getattr(package, topic)))


def reset_torch(seed: int) -> None:
    """Seed the global generators, and undo any settings that stray code has made."""
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)
    torch.set_grad_enabled(True)
    torch.set_anomaly_enabled(False)
    torch.set_default_dtype(torch.float32)
    torch.set_default_device(None)
    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


def inputs_of(probe: Callable[..., Any]) -> dict[str, object]:
    """A probe's inputs are the test's variables that it mentions."""
    cells = getattr(probe, "__closure__", None) or ()
    names = probe.__code__.co_freevars if cells else ()
    return {name: cell.cell_contents for name, cell in zip(names, cells, strict=True)}


def _frames(error: BaseException, package: str) -> str:
    """Format the student's own frames, and none of ours or the hidden test's."""
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name, None)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(f"{package}/")
    ]
    summary = traceback.StackSummary.from_list(frames[-_MOST_FRAMES:])
    return sendable("".join(summary.format())[:2000])
