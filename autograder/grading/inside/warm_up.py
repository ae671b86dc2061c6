"""Have torch do its lazy set-up once in the fork server, and not in each worker."""

import torch
import torch.nn.functional as F
from torch import nn

from autograder.grading.inside.probing import reset_torch


def warm_up() -> None:
    """Some of the set-up reads /proc, which a worker could not."""
    import cloudpickle  # noqa: F401
    import jaxtyping  # noqa: F401

    torch.set_num_threads(1)
    # oneDNN compiles code for each new shape, which tensors this small never repay.
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    reset_torch(seed=0)
    layer = nn.Linear(3, 2)
    F.gelu(layer(torch.ones(2, 4, 3))).softmax(-1).sum().backward()
