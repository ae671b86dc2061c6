"""Have torch do its lazy set-up once in the fork server, and not in each worker."""

import importlib

import torch
import torch.nn.functional as F
from torch import nn

from autograder.grading.inside.probing import reset_torch

_USUAL_IMPORTS = ("cloudpickle", "fractions", "jaxtyping", "numpy.ma")


def warm_up() -> None:
    """Some of the set-up reads /proc, which a worker could not."""
    for name in _USUAL_IMPORTS:
        importlib.import_module(name)

    use_plain_kernels()
    reset_torch(seed=0)
    layer = nn.Linear(3, 2)
    F.gelu(layer(torch.ones(2, 4, 3))).softmax(-1).sum().backward()


def use_plain_kernels() -> None:
    """Threads, and oneDNN's code for each new shape, never repay tensors this small."""
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
