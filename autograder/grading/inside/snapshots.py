"""Take a probe's input down as bytes, to tell afterwards whether it was changed."""

from collections.abc import Mapping
from types import SimpleNamespace

import msgspec
import numpy as np
import torch

from autograder.sandbox.plain import as_array


def snapshot(value: object) -> bytes:
    """Any object that is not plain data counts by its type alone."""
    try:
        return _ENCODER.encode(value)
    except (OverflowError, RecursionError, UnicodeError):
        return repr(value).encode(errors="backslashreplace")


def _simpler(value: object) -> object:
    """Stand in for what MessagePack does not hold."""
    if isinstance(value, torch.Tensor):
        value = as_array(value)
    if isinstance(value, (np.ndarray, np.generic)):
        return value.dtype.num, value.shape, value.tobytes()
    if isinstance(value, SimpleNamespace):
        return vars(value)
    return dict(value) if isinstance(value, Mapping) else type(value).__name__


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_simpler)
