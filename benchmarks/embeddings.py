"""Train skip-gram vectors with the references and with gensim: time, and WordSim-353.

It needs an idle machine. torch's threads wait for each other at every operation, so one
busy core can slow it tenfold.

Both sides get the same words and settings, and as many threads. The clock runs from a
list of words to their vectors, so it includes building the vocabulary.
"""

import random
from functools import partial
from pathlib import Path
from statistics import mean, stdev

import torch
from gensim.models import Word2Vec
from torch import Tensor

import hw1_ngrams
import solutions.hw1_ngrams
from benchmarks.turns import Row, report, timed
from coursekit.data.corpora import speeches

# The experiment's code now finds each topic's reference before its skeleton.
hw1_ngrams.__path__.insert(0, str(Path(solutions.hw1_ngrams.__file__).parent))

# ruff: noqa: E402
from hw1_ngrams.experiments.word2vec import Settings, encode, running_words, train
from hw1_ngrams.experiments.word_scores import Exam

PIECE = 1000  # gensim takes a text in pieces, and cuts any of over 10,000 words short.
SETTINGS = Settings()
SEEDS, THREADS, TARGET = 3, 2, 1.0
TOLERANCE = 0.05  # About four standard errors of the difference in mean ρ.


def with_references(text: list[str], seed: int) -> tuple[dict[str, int], Tensor]:
    torch.manual_seed(seed)
    ids, tokens = encode(text, SETTINGS.min_count)
    return ids, train(tokens, SETTINGS, torch.device("cpu"))


def with_gensim(text: list[str], seed: int) -> tuple[dict[str, int], Tensor]:
    pieces = [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
    random.Random(seed).shuffle(pieces)  # Our trainer shuffles, and gensim does not.
    model = Word2Vec(
        pieces,
        sg=1,
        vector_size=SETTINGS.width,
        epochs=SETTINGS.epochs,
        window=SETTINGS.window,
        negative=SETTINGS.negatives,
        sample=SETTINGS.subsample,
        min_count=SETTINGS.min_count,
        alpha=SETTINGS.learning_rate,
        workers=THREADS,
        seed=seed,
    )
    return model.wv.key_to_index, torch.from_numpy(model.wv.vectors)


def score(ids: dict[str, int], vectors: Tensor) -> float:
    return Exam.covered_by(ids).correlation(vectors)


def main() -> None:
    torch.set_num_threads(THREADS)
    text = running_words(speeches().train)
    by_seed = [
        [timed(partial(side, text, seed)) for side in (with_references, with_gensim)]
        for seed in range(SEEDS)
    ]
    sides = list(zip(*by_seed, strict=True))
    our_time, their_time = (mean(run.seconds for run in runs) for runs in sides)
    ours, theirs = ([score(*run.answer) for run in runs] for runs in sides)
    agree = abs(mean(ours) - mean(theirs)) <= TOLERANCE
    report(
        f"Skip-gram vectors from {len(text):,} words, on {THREADS} threads: "
        f"the mean of {SEEDS} seeds",
        "gensim",
        [
            Row("seconds to train", our_time, their_time, TARGET, agree),
            Row("WordSim-353 ρ", mean(ours), mean(theirs), None, agree),
        ],
        f"Over the seeds, ρ has a standard deviation of {stdev(ours):.3f}, and "
        f"{stdev(theirs):.3f} with gensim.\n"
        f"Means within {TOLERANCE} count as agreeing.",
    )


if __name__ == "__main__":
    main()
