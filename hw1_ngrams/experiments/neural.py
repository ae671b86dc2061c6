"""Compare Kneser-Ney, a feedforward model and an LSTM on the same text.

All three learn from the same sentences, share one vocabulary, begin each sentence
afresh, and are scored on the same tokens. The feedforward model is left out if you have
not written it.
"""

import time
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from coursekit.lab import Lab
from coursekit.training import Schedule

from ..ngrams import count_ngrams, sentence_ngrams
from ..recurrent import LSTMCell
from ..smoothing import kneser_ney
from .networks import (
    Batch,
    RecurrentModel,
    fit,
    initialise,
    losses,
    not_padding,
    perplexity_of,
)
from .token_ids import START_ID, Numbering, sample_sentences

TRAIN_TOKENS, TEST_TOKENS, WORDS = 300_000, 30_000, 2000
WIDTH, WINDOW, BATCH_TOKENS = 96, 4, 800
PASSES = 5  # How often a network meets each training sentence, on average.
DISCOUNT = 0.85  # The best for these counts of the speeches, to the nearest 0.05.


@dataclass
class Result:
    losses: Tensor  # −ln P of each test token.
    seconds: float
    curve: dict[float, float] = field(default_factory=dict)  # Perplexity by passes.


class WindowModel(nn.Module):
    """Your feedforward model, taking whole sentences as `RecurrentModel` does."""

    def __init__(self, numbering: Numbering) -> None:
        from ..feedforward import FeedforwardModel, windows

        super().__init__()
        self.windows = windows
        self.network = FeedforwardModel(len(numbering.ids), WINDOW, WIDTH, WIDTH)
        initialise(self.network.embedding, self.network.to_logits, numbering.counts)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        contexts = self.windows(tokens, WINDOW, START_ID)
        return self.network(contexts[not_padding(tokens, lengths)])


def batched(text: list[list[str]], numbering: Numbering) -> list[Batch]:
    """Cut sentences, sorted by length, into padded batches of about the same size."""
    groups: list[list[Tensor]] = [[]]
    for sentence in text:
        row = torch.tensor(numbering.encode(sentence))
        if (len(groups[-1]) + 1) * len(row) > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(row)
    return [
        (pad_sequence(rows, batch_first=True), torch.tensor([len(row) for row in rows]))
        for rows in groups
    ]


def run_counts(
    train: list[list[str]], test: list[list[str]], vocabulary: set[str]
) -> tuple[Result, Tensor]:
    """Score Kneser-Ney, and say of each test token whether its trigram was counted."""
    began = time.perf_counter()
    counts = count_ngrams(train, 3, vocabulary)
    model = kneser_ney(counts, vocabulary, DISCOUNT)
    trigrams = [
        each for words in test for each in sentence_ngrams(words, 3, vocabulary)
    ]
    scores = torch.tensor([model.probability(c, (a, b)) for a, b, c in trigrams])
    seen = torch.tensor([trigram in counts for trigram in trigrams])
    return Result(-scores.log(), time.perf_counter() - began), seen


def run_network(
    lab: Lab, name: str, model: nn.Module, train: list[Batch], test: list[Batch]
) -> Result:
    @torch.no_grad()
    def score() -> Tensor:
        moved = ([tensor.to(lab.device) for tensor in batch] for batch in test)
        return torch.cat([losses(model, *batch) for batch in moved]).cpu()

    began = time.perf_counter()
    steps = lab.size(PASSES * len(train), tiny=4)
    schedule = Schedule(
        steps, 0.01, weight_decay=0.1, evaluations=PASSES, seed=lab.options.seed
    )
    history = fit(lab, name, model, train, schedule, lambda: perplexity_of(score()))
    curve = {step / len(train): value for step, value in history.evaluations.items()}
    return Result(score(), time.perf_counter() - began, curve)


def run(lab: Lab) -> None:
    corpus = lab.corpus()
    train = sorted(sample_sentences(corpus.train, TRAIN_TOKENS), key=len)
    test = sorted(sample_sentences(corpus.test, TEST_TOKENS), key=len)
    numbering = Numbering(train, WORDS)
    batches = batched(train, numbering), batched(test, numbering)

    counted, seen = run_counts(train, test, numbering.vocabulary)
    lstm = RecurrentModel(numbering, LSTMCell(WIDTH, WIDTH))
    results = {"Kneser-Ney": counted, "LSTM": run_network(lab, "LSTM", lstm, *batches)}
    with lab.optional("feedforward"):
        model = WindowModel(numbering)
        results["feedforward"] = run_network(lab, "feedforward", model, *batches)

    unknown = sum(word not in numbering.vocabulary for each in test for word in each)
    print(
        f"Trained on {sum(len(each) + 1 for each in train):,} tokens, with a "
        f"vocabulary of {len(numbering.vocabulary):,}.\n"
        f"Of the {len(seen):,} test tokens, {unknown / len(seen):.0%} are unknown, "
        f"and {seen.float().mean():.0%} end a trigram that was seen in training."
    )
    report(lab, results, seen)


def report(lab: Lab, results: dict[str, Result], seen: Tensor) -> None:
    groups = {"all": seen | ~seen, "trigram seen": seen, "trigram new": ~seen}
    groups = {name: chosen for name, chosen in groups.items() if chosen.any()}
    scores = {
        name: [perplexity_of(result.losses[chosen]) for chosen in groups.values()]
        for name, result in results.items()
    }
    lab.table(
        "Perplexity on the test tokens",
        ["model", *groups, "seconds in this run"],
        [[name, *scores[name], f"{results[name].seconds:.1f}"] for name in results],
    )
    with lab.plot("neural", "Counts against networks", columns=2) as (left, right):
        for i, (name, result) in enumerate(results.items()):
            if result.curve:
                passes, perplexities = zip(*result.curve.items(), strict=True)
                left.plot(passes, perplexities, f"C{i}o-", label=name)
            else:
                left.axhline(scores[name][0], linestyle="--", label=name)
            places = [group + (i - 1) / 4 for group in range(len(groups))]
            bars = right.bar(places, scores[name], 1 / 4, label=name)
            right.bar_label(bars, fmt="%.1f")
        left.set(xlabel="passes over the training text", ylabel="test perplexity")
        right.set(xlabel="test tokens", ylabel="perplexity after training")
        right.set_xticks(range(len(groups)), list(groups))
