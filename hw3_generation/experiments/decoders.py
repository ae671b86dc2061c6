"""The decoders that the experiments compare, and the measures of what they write."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from coursekit.decoding import NextTokenModel, TableModel

from ..beam_search import beam_search
from ..greedy import greedy_decode, sequence_log_prob
from ..sampling import repetition_rate, sample
from .beam_trial import try_beam_search

# It takes a model, a prompt, the end token and the most steps, and returns new tokens.
Decoder = Callable[[NextTokenModel, list[int], int, int], list[int]]
NGRAM = 3


@dataclass(frozen=True)
class Settings:
    width: int = 4
    temperature: float = 0.7
    k: int = 40
    p: float = 0.9


@dataclass(frozen=True)
class Scored:
    """A continuation, with the log probability that the model gives each token.

    That is the model's own, before any temperature, top-k or top-p.
    """

    tokens: list[int]
    log_probs: list[float]

    @property
    def repetition(self) -> float:
        return repetition_rate(self.tokens, NGRAM)


def decoders(settings: Settings) -> dict[str, Decoder]:
    def best_of_beam(
        model: NextTokenModel, prompt: list[int], end_id: int, steps: int
    ) -> list[int]:
        return list(beam_search(model, prompt, end_id, settings.width, steps)[0].tokens)

    temperature = settings.temperature
    return {
        "greedy": greedy_decode,
        f"beam {settings.width}": best_of_beam,
        f"temperature {temperature:g}": partial(sample, temperature=temperature),
        f"top-k {settings.k}": partial(sample, k=settings.k),
        f"top-p {settings.p:g}": partial(sample, p=settings.p),
        "plain sampling": sample,
    }


def try_the_parts() -> None:
    """Meet an undone part now, and not after the download."""
    try_beam_search()
    model = TableModel({(): [1, 2]})
    for decoder in decoders(Settings()).values():
        repetition_rate(scored(model, [0], decoder(model, [0], 0, 2)).tokens, NGRAM)


def scored(model: NextTokenModel, prompt: list[int], tokens: list[int]) -> Scored:
    ids = list(map(int, tokens))
    log_probs = [
        float(sequence_log_prob(model, prompt + ids[:place], [token]))
        for place, token in enumerate(ids)
    ]
    return Scored(ids, log_probs)


def perplexity(continuations: list[Scored]) -> float:
    """Return one over the geometric mean of the probabilities of all their tokens."""
    log_probs = [each for one in continuations for each in one.log_probs]
    return math.exp(-sum(log_probs) / len(log_probs))
