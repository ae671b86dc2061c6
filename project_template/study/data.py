"""Turn rows into fixed train, dev and test splits that share no example."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from coursekit.errors import Problem
from study.config import Config, Data, Split
from study.files import digest
from study.metrics import normalized
from study.sources import read_rows

MOST_LABELS = 200
FEWEST_EXAMPLES = 2


@dataclass(frozen=True)
class Example:
    input: str
    target: str
    group: str  # Examples of one group stay in one split, and are resampled together.
    slices: dict[str, str]

    @property
    def id(self) -> str:
        return digest(self.input, self.target)


Splits = dict[Split, list[Example]]


@dataclass(frozen=True)
class Dataset:
    splits: Splits
    labels: list[str]  # Empty for a text-to-text task.
    shared: int  # How many examples were removed for being in a later split too.

    @cached_property
    def fingerprint(self) -> str:
        ids = {name: [e.id for e in part] for name, part in self.splits.items()}
        return digest(ids)

    @property
    def unseen_labels(self) -> list[str]:
        """List the labels of dev and test that no method can have learned."""
        held_out = {e.target for e in self.splits["dev"] + self.splits["test"]}
        return sorted(held_out - set(self.labels)) if self.labels else []


def load_dataset(config: Config) -> Dataset:
    data = config.data
    given: Splits = {"train": _examples(data, data.splits.get("train"))}
    for name, part in data.splits.items():
        if name != "train":
            given[name] = _examples(data, part)
    if config.task == "classification":
        given = _with_one_spelling(given)
    whole = cut(given, data.held_out)
    apart = without_shared(whole)
    for name, examples in apart.items():
        _check_size(name, len(examples), len(whole[name]), name in given)
    # Ids are hashes, so sorting by id shuffles, and always in the same way.
    splits = {
        name: sorted(examples, key=lambda e: e.id)[: data.most.get(name)]
        for name, examples in apart.items()
    }
    shared = sum(len(whole[name]) - len(apart[name]) for name in whole)
    labels = _labels(splits) if config.task == "classification" else []
    return Dataset(splits, labels, shared)


def cut(given: Splits, share: float) -> Splits:
    """Cut from train each of dev and test that is not given.

    A group's split depends on its own hash alone. So no example moves when rows are
    added, removed or reordered, and no seed can move it either.
    """
    splits: Splits = {"train": [], "dev": [], "test": []}
    splits |= {name: examples for name, examples in given.items() if name != "train"}
    for example in given["train"]:
        place = int(digest("split", example.group), 16) / 16**12
        if place < share and "test" not in given:
            splits["test"].append(example)
        elif place > 1 - share and "dev" not in given:
            splits["dev"].append(example)
        else:
            splits["train"].append(example)
    return splits


def without_shared(splits: Splits) -> Splits:
    """Keep an input or a group only in the last split that has it."""
    kept: Splits = {}
    inputs: set[str] = set()
    groups: set[str] = set()
    for name in reversed(splits):
        kept[name] = [
            example
            for example in splits[name]
            if normalized(example.input) not in inputs and example.group not in groups
        ]
        inputs |= {normalized(example.input) for example in splits[name]}
        groups |= {example.group for example in splits[name]}
    return {name: kept[name] for name in splits}


def _examples(data: Data, part: str | None) -> list[Example]:
    needed = [*data.inputs, data.target, *([data.group] if data.group else [])]
    examples = []
    for where, row in read_rows(data, part, needed + data.slices):
        empty = [column for column in needed if not row[column]]
        if not empty:
            examples.append(_example(row, data))
        elif not data.skip_empty:
            raise Problem(
                f'{where} has nothing in "{empty[0]}". Fill it in, or leave such rows '
                "out with skip_empty = true in [data]."
            )
    return examples


def _example(row: dict[str, str], data: Data) -> Example:
    if isinstance(data.input, str):
        text = row[data.input]
    else:
        text = "\n".join(f"{column}: {row[column]}" for column in data.input)
    return Example(
        input=text,
        target=data.rename.get(row[data.target], row[data.target]),
        group=normalized(row[data.group] if data.group else text),
        slices={column: row[column] or "(empty)" for column in data.slices},
    )


def _with_one_spelling(splits: Splits) -> Splits:
    """Make "Yes" and "yes" one label, spelled as it most often is."""
    counts = Counter(sorted(e.target for part in splits.values() for e in part))
    spelling = {normalized(label): label for label, _ in counts.most_common()[::-1]}
    return {
        name: [replace(e, target=spelling[normalized(e.target)]) for e in examples]
        for name, examples in splits.items()
    }


def _check_size(name: Split, size: int, size_with_shared: int, is_given: bool) -> None:
    if size >= FEWEST_EXAMPLES:
        return
    if size < size_with_shared:
        cause = "its examples are in another split too"
    elif is_given:
        cause = "its source has too few usable rows"
    else:
        cause = "there are too few examples or groups. Add some, or raise `held_out`"
    raise Problem(f"The {name} split is {'nearly ' if size else ''}empty: {cause}.")


def _labels(splits: Splits) -> list[str]:
    labels = sorted({example.target for example in splits["train"]})
    if len(labels) < 2:
        raise Problem(f'Every training example has the one label "{labels[0]}".')
    advice = 'Is `target` the right column? Should `task` be "text_to_text"?'
    if len(labels) > MOST_LABELS:
        raise Problem(f"There are over {MOST_LABELS} labels. {advice}")
    for name, examples in splits.items():
        if {example.target for example in examples}.isdisjoint(labels):
            raise Problem(f"The {name} split shares no label with train. {advice}")
    return labels
