"""Work out, from the saved predictions, every number that a document shows."""

import statistics
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
from sklearn.metrics import f1_score

from study.config import Config, Split
from study.course_data import COURSE_SETS
from study.data import Dataset, Example
from study.files import read_json
from study.metrics import METRICS, Tally, score, seed_scores
from study.runs import RUNS, Trial, best_on_dev, trials
from study.uncertainty import SMALLEST_P, by_group, difference, estimate

SIGNIFICANCE = 0.05
SMALLEST_SLICE = 20
MOST_SLICES = 6  # Of each column.

Json = dict[str, Any]


def gather(config: Config, dataset: Dataset) -> Json:
    """Report on test if every method has been scored there, and otherwise on dev."""
    grids = {name: trials(config, dataset, m) for name, m in config.methods.items()}
    done = {
        name: grid
        for name, grid in grids.items()
        if all(t.is_scored("dev") for t in grid)
    }
    best = {name: best_on_dev(grid) for name, grid in done.items()}
    is_final = done == grids and all(trial.is_scored("test") for trial in best.values())
    split: Split = "test" if is_final else "dev"
    examples = dataset.splits[split]
    tallies = {name: trial.tally(split) for name, trial in best.items()}
    groups = [example.group for example in examples]
    grouped = {name: by_group(tally, groups) for name, tally in tallies.items()}
    return {
        "question": config.question,
        "metric": METRICS[config.task][config.metric].title,
        "split": split,
        "data": describe(config, dataset),
        "unfinished": [name for name in grids if name not in done],
        "methods": [_method(name, best[name], grouped[name], split) for name in best],
        "comparisons": [
            _comparison(first, second, grouped, len(config.compare))
            for first, second in config.compare
            if first in best and second in best
        ],
        "planned_comparisons": len(config.compare),
        "slices": _slices(examples, tallies),
        "smallest_slice": SMALLEST_SLICE,
        "tuning": [
            {
                "method": name,
                "setting": t.runs[0].tuned,
                "score": t.score("dev"),
                "chosen": t is best[name],
            }
            for name, grid in done.items()
            for t in grid
            if len(grid) > 1
        ],
        "errors": _errors(dataset.splits["dev"], best) if best else None,
        "compute": _compute(config),
    }


def describe(config: Config, dataset: Dataset) -> Json:
    course_set = COURSE_SETS.get(config.data.source.removeprefix("course:"))
    return {
        "source": config.data.source,
        "credit": config.data.credit or (course_set.credit if course_set else ""),
        "shared": dataset.shared,
        "labels": dataset.labels,
        "unseen_labels": dataset.unseen_labels,
        "splits": {
            name: {
                "size": len(examples),
                "words": statistics.median(len(e.input.split()) for e in examples),
                "labels": Counter(e.target for e in examples if dataset.labels),
            }
            for name, examples in dataset.splits.items()
        },
    }


def _method(name: str, trial: Trial, tally: Tally, split: Split) -> Json:
    config = trial.runs[0].config
    by_seed = seed_scores(tally).tolist()
    return {
        "name": name,
        "settings": msgspec.to_builtins(trial.runs[0].settings),
        **asdict(estimate(tally)),
        "by_seed": by_seed,
        "by_label": _f1_by_label(trial, split),
        "settings_tried": len(trial.runs[0].method.grid),
        "spread": statistics.stdev(by_seed) if len(by_seed) > 1 else None,
        "others": {
            metric.title: trial.score(split, key)
            for key, metric in METRICS[config.task].items()
            if key != config.metric
        },
    }


def _f1_by_label(trial: Trial, split: Split) -> dict[str, float]:
    dataset = trial.runs[0].dataset
    if not dataset.labels:
        return {}
    targets = [example.target for example in dataset.splits[split]]
    labels = sorted(set(targets))
    by_seed = [
        f1_score(targets, run.predictions(split), labels=labels, average=None)
        for run in trial.runs
    ]
    return dict(zip(labels, 100 * np.mean(by_seed, axis=0), strict=True))


def _comparison(
    first: str, second: str, tallies: dict[str, Tally], planned: int
) -> Json:
    gap, raw = difference(tallies[first], tallies[second])
    p = min(1.0, raw * planned)  # Bonferroni: each comparison is a chance to err.
    return {
        "first": first,
        "second": second,
        **asdict(gap),
        "p": p,
        "p_is_a_bound": raw == SMALLEST_P,
        "is_clear": p < SIGNIFICANCE,
    }


def _slices(examples: list[Example], tallies: dict[str, Tally]) -> list[Json]:
    """Score short and long inputs apart, and the commonest values of each column."""
    middle = statistics.median(len(example.input) for example in examples)
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, example in enumerate(examples):
        length = "long" if len(example.input) > middle else "short"
        for column, value in (example.slices | {"input length": length}).items():
            members[column][value].append(index)
    found = []
    for column, values in members.items():
        largest = sorted(values, key=lambda value: -len(values[value]))[:MOST_SLICES]
        for value in sorted(largest):
            rows = values[value]
            groups = [examples[row].group for row in rows]
            if len(set(groups)) >= SMALLEST_SLICE:
                scores = {
                    name: asdict(estimate(by_group(tally[:, rows], groups)))
                    for name, tally in tallies.items()
                }
                title = f"{column}: {value}"
                found.append({"name": title, "size": len(rows), "scores": scores})
    return found


def _errors(dev: list[Example], best: dict[str, Trial]) -> Json:
    """List the best method's errors, worst first. Only dev's are safe to look at."""
    leader = max(best, key=lambda name: best[name].score("dev"))
    marks = {name: score(trial.tally("dev")) for name, trial in best.items()}
    own = marks[leader].mean(axis=0)
    # Among equally bad errors, the worst is one that other methods do not make.
    others = np.sum([by_seed.mean(axis=0) for by_seed in marks.values()], axis=0)
    answers = [run.predictions("dev") for run in best[leader].runs]
    wrong = [row for row in range(len(dev)) if own[row] < 100 - 1e-9]
    return {
        "method": leader,
        "examples": [
            {
                "input": dev[row].input,
                "target": dev[row].target,
                "prediction": answers[marks[leader][:, row].argmin()][row],
                "mark": own[row],
            }
            for row in sorted(wrong, key=lambda row: (own[row], -others[row]))
        ],
    }


def _compute(config: Config) -> Json:
    """Count every run of this study, those of settings since given up as well."""
    folder = RUNS / config.name
    accounts = [read_json(path) for path in folder.glob("*/*/*/compute.json")]
    spells = [spell for account in accounts for spell in account]
    minutes: dict[str, float] = defaultdict(float)
    for spell in spells:
        minutes[spell["device"]] += spell["seconds"] * spell["processes"] / 60
    tested = {path.parents[1] for path in folder.glob("*/*/*/test.json")}
    return {
        "runs": len(accounts),
        "minutes": minutes,
        "peak_memory_gb": max((spell["peak_memory_gb"] for spell in spells), default=0),
        "settings_tested": len(tested),
    }
