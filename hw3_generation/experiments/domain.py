"""Continue a model's pretraining on a new domain, and see what it forgets.

The domain is the Bible, or your --text. Only the model's last block is trained, which
keeps the run short and its checkpoint small.
"""

import math
import random

from torch import nn

from coursekit.data.corpora import Corpus, bible, speeches
from coursekit.data.labelled import sentiment
from coursekit.errors import Problem
from coursekit.lab import Lab
from coursekit.training import Schedule

from ..finetune import Batch, Example, collate
from . import pretrained, tuning
from .pretrained import Model, Tokenizer

BATCH, LENGTH = 4, 64
HELD_OUT_BATCHES = 6
MOST_CHARACTERS = 1_000_000
PROMPTS = ["The king said", "The new phone"]

add_options = pretrained.add_options


def run(lab: Lab) -> None:
    model, tokenizer = pretrained.load_causal(lab)
    corpus = lab.corpus() if lab.options.text else bible()
    films = [each.text for each in sentiment() if each.group == "film"]
    texts = {
        f"{corpus.name}\n(the new domain)": corpus,
        "speeches": speeches(),
        "film reviews": Corpus("film reviews", films),
    }
    held_out = {
        name: some_batches(lab, windows(lab, each.test, tokenizer))
        for name, each in texts.items()
    }

    def perplexities() -> list[float]:
        return [math.exp(tuning.mean_loss(model, each)) for each in held_out.values()]

    before, samples_before = perplexities(), samples(lab, model, tokenizer)
    pretrain(lab, model, windows(lab, corpus.train, tokenizer))
    after, samples_after = perplexities(), samples(lab, model, tokenizer)
    lab.table(
        "Perplexity of held-out text",
        ["text", "before", "after", "after / before"],
        [[*row, row[2] / row[1]] for row in zip(texts, before, after, strict=True)],
    )
    lab.table(
        "Samples",
        ["model", "sample"],
        [["before", each] for each in samples_before]
        + [["after", each] for each in samples_after],
    )
    plot(lab, list(texts), {"before": before, "after": after})


def windows(lab: Lab, documents: list[str], tokenizer: Tokenizer) -> list[Example]:
    """Cut text into examples, in a random order. Here every token is a label."""
    most = lab.size(MOST_CHARACTERS, tiny=20_000)
    starts = Corpus("", documents).shortened(most).documents if documents else []
    ids = tuning.encoder(tokenizer)(" ".join(" ".join(starts).split()))
    length = lab.size(LENGTH, tiny=8)
    rows = [ids[end - length : end] for end in range(length, len(ids) + 1, length)]
    if not rows:
        raise Problem("The text is too short once its white space is left out.")
    random.Random(0).shuffle(rows)
    return [Example(row, row) for row in rows]


def some_batches(lab: Lab, examples: list[Example]) -> list[Batch]:
    starts = range(0, len(examples), BATCH)[: lab.size(HELD_OUT_BATCHES, tiny=1)]
    return [collate(examples[start : start + BATCH], pad_id=0) for start in starts]


def pretrain(lab: Lab, model: Model, examples: list[Example]) -> None:
    blocks = next(each for each in model.modules() if isinstance(each, nn.ModuleList))
    for parameter in set(model.parameters()) - set(blocks[-1].parameters()):
        parameter.requires_grad = False
    # A short text gets three passes, or the model would learn it by heart.
    steps = min(lab.size(120, tiny=2), math.ceil(3 * len(examples) / BATCH))
    count = sum(each.numel() for each in tuning.trainable(model))
    print(f"Training {count:,} of {model.num_parameters():,} parameters, {steps} steps")

    def draw_batch() -> Batch:
        return collate(random.choices(examples, k=BATCH), pad_id=0)

    schedule = Schedule(steps, learning_rate=1e-3, seed=lab.options.seed)
    tuning.tune(lab, "domain", model, draw_batch, schedule)


def samples(lab: Lab, model: Model, tokenizer: Tokenizer) -> list[str]:
    limit, seed = lab.size(40, tiny=2), lab.options.seed
    written = tuning.generate(model, tokenizer, PROMPTS, limit, seed)
    return [f"[{a}]{b}" for a, b in zip(PROMPTS, written.texts, strict=True)]


def plot(lab: Lab, names: list[str], perplexities: dict[str, list[float]]) -> None:
    with lab.plot("domain", "Continued pretraining") as (panel,):
        shifts = (-0.2, 0.2)
        for shift, (label, values) in zip(shifts, perplexities.items(), strict=True):
            places = [n + shift for n in range(len(names))]
            panel.bar_label(panel.bar(places, values, 0.4, label=label), fmt="%.0f")
        panel.set_xticks(range(len(names)), names)
        panel.set(xlabel="held-out text", ylabel="perplexity (lower is better)")
