"""What an experiment is handed: its options, its text, and ways to show results."""

import hashlib
import importlib.util
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from matplotlib.axes import Axes
from tabulate import tabulate

from coursekit import plots
from coursekit.checkpoints import Checkpoint
from coursekit.data.corpora import Corpus, own_corpus, speeches
from coursekit.errors import Problem
from coursekit.training import best_device

Size = TypeVar("Size")
_TINY_CHARACTERS = 100_000


@dataclass(frozen=True)
class Lab:
    package: str
    options: Namespace  # text, tiny, seed, out, device, and the experiment's own.

    @property
    def device(self) -> torch.device:
        name = self.options.device
        try:
            return torch.empty(0, device=name or best_device()).device
        except (RuntimeError, AssertionError) as error:
            raise Problem(f"This machine cannot use the device {name}.") from error

    def size(self, full: Size, tiny: Size) -> Size:
        """Choose between a setting for a real run and one for `--tiny`."""
        return tiny if self.options.tiny else full

    def corpus(self) -> Corpus:
        """Return the student's own text if they named one, and else the speeches."""
        corpus = own_corpus(self.options.text) if self.options.text else speeches()
        return self.size(corpus, tiny=corpus.shortened(_TINY_CHARACTERS))

    def checkpoint(self, name: str) -> Checkpoint:
        """Return a checkpoint that goes stale when the code, text or options change."""
        digest = hashlib.sha256(repr(sorted(vars(self.options).items())).encode())
        # Only the modules that are in use, so work on another topic changes nothing.
        code = [
            module.__file__
            for full_name, module in sorted(sys.modules.items())
            if full_name.startswith((f"{self.package}.", "coursekit."))
        ]
        for file in filter(None, [*code, self.options.text]):
            digest.update(Path(file).read_bytes())
        path = self.options.out / "checkpoints" / f"{self._stem(name)}.pt"
        return Checkpoint(path, digest.hexdigest())

    def table(
        self, title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]
    ) -> None:
        """Print a table in Markdown, ready to paste into answers.md."""
        cells = [[_cell(value) for value in row] for row in rows]
        table = tabulate(cells, header, "github", disable_numparse=True)
        print(f"\n{title}\n\n{table}\n")

    @contextmanager
    def plot(self, name: str, title: str, **layout: Any) -> Iterator[list[Axes]]:
        """Yield the panels of a figure, and then save it. See `plots.figure`."""
        path = self.options.out / f"{self._stem(name)}.png"
        with plots.figure(path, title, **layout) as panels:
            yield panels
        print(f"Saved {path}")

    @contextmanager
    def optional(self, topic: str) -> Iterator[None]:
        """Leave out a step whose topic is undone, or is not in this course."""
        try:
            yield
        except NotImplementedError as error:
            if not str(error).startswith(f"{topic}."):
                raise
            print(f"Leaving out {topic}, because {error} is not started.")
        except ImportError:
            if importlib.util.find_spec(f"{self.package}.{topic}"):
                raise

    def _stem(self, name: str) -> str:
        """Keep a trial or the student's own text from overwriting the real results."""
        own = "-own" if self.options.text else ""
        return f"{name}{own}{self.size('', tiny='-tiny')}"


def _cell(value: object) -> str:
    """Show a float with four figures, and keep text from breaking the table."""
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    if isinstance(value, int):
        return f"{value:,}"
    return " ".join(str(value).split()).replace("|", "\\|")
