"""Name the runs of a study, and read what they found.

A run is one method with one setting and one seed. Its folder is named by a hash of
all that its predictions depend on. So a finished run is never repeated, and a run
with other data, settings or code is never mistaken for it.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from study.config import Config, Method, Settings, Split
from study.data import Dataset
from study.files import digest, read_json
from study.metrics import METRICS, Tally, seed_scores

RUNS = Path("runs")
_METHODS = Path(__file__).parent / "methods"


@dataclass(frozen=True)
class Run:
    config: Config
    dataset: Dataset
    method: Method
    settings: Settings
    seed: int

    @cached_property
    def folder(self) -> Path:
        key = digest(
            msgspec.to_builtins(self.settings),
            self.config.task,
            self.dataset.fingerprint,
            _code(self.settings.kind),
        )
        return RUNS / self.config.name / self.method.name / key / f"seed{self.seed}"

    @property
    def tuned(self) -> str:
        """Describe the settings that differ among this method's runs."""
        values = [f"{key} = {getattr(self.settings, key)}" for key in self.method.tuned]
        return ", ".join(values)

    def __str__(self) -> str:
        pieces = [self.method.name, self.tuned, f"seed {self.seed}"]
        return ", ".join(filter(None, pieces))

    def file(self, split: Split) -> Path:
        return self.folder / f"{split}.json"

    def is_scored(self, split: Split) -> bool:
        return self.file(split).exists()

    def predictions(self, split: Split) -> list[str]:
        by_id = read_json(self.file(split))["predictions"]
        return [by_id[example.id] for example in self.dataset.splits[split]]


@dataclass(frozen=True)
class Trial:
    """One setting of a method, with every seed."""

    runs: list[Run]

    def is_scored(self, split: Split) -> bool:
        return all(run.is_scored(split) for run in self.runs)

    def tally(self, split: Split, metric: str | None = None) -> Tally:
        """Tally the saved predictions, by default with the study's main metric."""
        config, dataset = self.runs[0].config, self.runs[0].dataset
        targets = [example.target for example in dataset.splits[split]]
        by_seed = [run.predictions(split) for run in self.runs]
        return METRICS[config.task][metric or config.metric].tally(targets, by_seed)

    def score(self, split: Split, metric: str | None = None) -> float:
        return float(seed_scores(self.tally(split, metric)).mean())


def trials(config: Config, dataset: Dataset, method: Method) -> list[Trial]:
    found = []
    for settings in method.grid:
        seeds = config.seeds if settings.is_random else config.seeds[:1]
        found.append(Trial([Run(config, dataset, method, settings, s) for s in seeds]))
    return found


def best_on_dev(candidates: list[Trial]) -> Trial:
    """Choose by the mean over seeds, never by the luckiest. The first wins a tie."""
    return max(candidates, key=lambda trial: trial.score("dev"))


def _code(module: str) -> list[str]:
    """Return the words of a method's module, and of the modules that it uses."""
    found: dict[str, str] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = (_METHODS / f"{name}.py").read_text(encoding="utf-8")
            waiting += re.findall(r"study\.methods\.(\w+) import", found[name])
    return " ".join(found.values()).split()
