"""Compare your decoders with a person: how repetitive and how likely is the text?"""

import math
from collections import defaultdict
from statistics import fmean

import numpy as np
import torch
from tqdm import tqdm

from coursekit.decoding import NextTokenModel
from coursekit.lab import Lab

from . import pretrained
from .cached_model import CachedModel, Remembering
from .decoders import (
    NGRAM,
    Scored,
    Settings,
    decoders,
    perplexity,
    scored,
    try_the_parts,
)
from .openings import openings
from .pretrained import Tokenizer

PROMPT_LENGTH = 24
REAL = "the real text"

add_options = pretrained.add_options


def run(lab: Lab) -> None:
    try_the_parts()
    network, tokenizer = pretrained.load_causal(lab)
    count, steps = lab.size((8, 64), tiny=(1, 3))
    chosen = openings(lab, tokenizer, count, PROMPT_LENGTH, steps)
    results: dict[str, list[Scored]] = defaultdict(list)
    for opening in tqdm(chosen, unit="prompt", leave=False, disable=None):
        model = Remembering(in_one_paragraph(CachedModel(network), tokenizer))
        for name, decoder in decoders(Settings()).items():
            tokens = decoder(model, opening.prompt, tokenizer.eos_token_id, steps)
            results[name].append(scored(model, opening.prompt, tokens))
        results[REAL].append(scored(model, opening.prompt, opening.sequel))

    print(f"The last prompt: {tokenizer.decode(chosen[-1].prompt)!r}")
    for name, continuations in results.items():
        print(f"\n{name}: {tokenizer.decode(continuations[-1].tokens)!r}")
    lab.table(
        f"{count} continuations of {steps} tokens each",
        ["decoder", f"repeated {NGRAM}-grams, %", "perplexity"],
        [
            (name, 100 * fmean(one.repetition for one in each), perplexity(each))
            for name, each in results.items()
        ],
    )
    draw(lab, results)


def in_one_paragraph(model: NextTokenModel, tokenizer: Tokenizer) -> NextTokenModel:
    """Make line breaks and the end token impossible, as they are in the real text.

    All the continuations are then equally long, and none is just empty lines.
    """
    breaks = tokenizer(["\n", "\n\n"], add_special_tokens=False).input_ids
    banned = torch.tensor([tokenizer.eos_token_id, *(ids[-1] for ids in breaks)])
    return lambda tokens: model(tokens).index_fill(1, banned, -math.inf)


def draw(lab: Lab, results: dict[str, list[Scored]]) -> None:
    title = "Likely text is not like real text"
    with lab.plot("degeneration", title, columns=2) as [scatter, course]:
        for name, continuations in results.items():
            scatter.plot(
                [perplexity([each]) for each in continuations],
                [100 * each.repetition for each in continuations],
                "k*" if name == REAL else "o",
                label=name,
            )
            # Stretches of about eight tokens even out the jumps from token to token.
            chances = np.exp([each.log_probs for each in continuations]).mean(axis=0)
            stretches = np.array_split(range(len(chances)), 1 + (len(chances) - 1) // 8)
            course.plot(
                [stretch.mean() + 1 for stretch in stretches],
                [chances[stretch].mean() for stretch in stretches],
                "k*-" if name == REAL else "o-",
            )
        scatter.set(title="each continuation", xlabel="perplexity", xscale="log")
        scatter.set(ylabel=f"repeated {NGRAM}-grams, %")
        course.set(title="along the way", xlabel="tokens after the prompt")
        course.set(ylabel="mean probability of a token", ylim=(0, 1))
