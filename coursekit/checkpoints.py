"""Save the state of a training run so that an interruption cannot damage it."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from coursekit.errors import Problem

FORMAT_VERSION = 1
_DAMAGED = (OSError, RuntimeError, EOFError, LookupError, pickle.UnpicklingError)


@dataclass(frozen=True)
class Checkpoint:
    """`key` stands for the code, data and settings. Any other key's state is stale."""

    path: Path
    key: str

    def save(self, state: dict[str, Any]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self.path.with_suffix(".part")
        labels = {"format_version": FORMAT_VERSION, "key": self.key}
        with unfinished.open("wb") as file:
            torch.save(labels | state, file)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self.path)

    def load(self) -> dict[str, Any] | None:
        """Return the saved state, or None if this run has none."""
        if not self.path.exists():
            return None
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
            version = state["format_version"]
        except _DAMAGED as error:
            advice = "Delete it to train afresh."
            raise Problem(f"{self.path} is damaged. {advice}") from error
        if version > FORMAT_VERSION:
            raise Problem(f"{self.path} was saved by a newer coursekit.")
        return state if state["key"] == self.key else None
