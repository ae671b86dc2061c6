"""Measure how far back the gradient reaches in your RNN and your LSTM.

Each model reads passages of text and predicts their last token. We take the gradient of
that one loss for the vector of every token read, before training and after it.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from coursekit.data.text import sentences
from coursekit.lab import Lab
from coursekit.training import Schedule

from ..recurrent import LSTMCell, RNNCell
from .networks import Batch, RecurrentModel, fit, losses, perplexity_of
from .token_ids import Numbering

CHARACTERS, WORDS, WIDTH = 3_000_000, 1000, 64
PASSAGE = 100  # Tokens. A passage runs on from one sentence into the next.
TEST_PASSAGES = 200
DISTANCES = [5, 20, 40, 80]  # The token just before the predicted one is at distance 1.


@dataclass
class Measurement:
    perplexity: float
    norms: list[float]  # Of the gradient at distance 1, 2, ..., relative to the first.


def passages(text: list[list[str]], numbering: Numbering) -> Batch:
    """Cut the text into passages, in random order."""
    ids = [token for sentence in text for token in numbering.encode(sentence)]
    ids *= 1 + PASSAGE // len(ids)  # Even the shortest text must fill one passage.
    rows = torch.tensor(ids[: len(ids) // PASSAGE * PASSAGE]).view(-1, PASSAGE)
    rows = rows[torch.randperm(len(rows))]
    return rows, torch.full((len(rows),), PASSAGE)


def measure(model: RecurrentModel, tokens: Tensor, lengths: Tensor) -> Measurement:
    """Take the median over the passages, which one exploding gradient cannot sway."""
    with torch.no_grad():
        perplexity = perplexity_of(losses(model, tokens, lengths))
    vectors = model.embed(tokens).detach().requires_grad_()
    logits = model.output(model.read(vectors, lengths)[:, -1])
    loss = F.cross_entropy(logits, tokens[:, -1], reduction="sum")
    (gradient,) = torch.autograd.grad(loss, vectors)
    # The squares of a vanishing gradient are too small for float32.
    norms = gradient.cpu().double().norm(dim=-1).flip(dims=[1])
    medians = (norms / norms[:, :1]).nanmedian(dim=0).values
    return Measurement(perplexity, medians.tolist())


def run(lab: Lab) -> None:
    corpus = lab.corpus().shortened(CHARACTERS)
    text = sentences(corpus.train)
    numbering = Numbering(text, WORDS)
    tokens, lengths = passages(text, numbering)
    batches = list(zip(tokens.split(16), lengths.split(16), strict=True))
    held_out = passages(sentences(corpus.test), numbering)
    tokens, lengths = (tensor[:TEST_PASSAGES].to(lab.device) for tensor in held_out)
    steps = min(lab.size(500, tiny=3), 5 * len(batches))
    schedule = Schedule(steps, learning_rate=0.01, seed=lab.options.seed)

    cells: dict[str, RNNCell | LSTMCell] = {"RNN": RNNCell(WIDTH, WIDTH)}
    for bias in (0, 1, 3):
        cells[f"LSTM with forget bias {bias}"] = LSTMCell(WIDTH, WIDTH, bias)
    models = {
        name: RecurrentModel(numbering, cell).to(lab.device)
        for name, cell in cells.items()
    }
    before = {name: measure(model, tokens, lengths) for name, model in models.items()}
    after = {}
    for name, model in models.items():
        fit(lab, name, model, batches, schedule)
        after[name] = measure(model, tokens, lengths)
    report(lab, {"Before training": before, f"After {steps} steps": after})


def report(lab: Lab, stages: dict[str, dict[str, Measurement]]) -> None:
    for stage, measurements in stages.items():
        lab.table(
            f"{stage}: the gradient's norm by distance, relative to distance 1",
            ["model", "perplexity", *(f"at {distance}" for distance in DISTANCES)],
            [
                [
                    name,
                    found.perplexity,
                    *(f"{found.norms[d - 1]:.1e}" for d in DISTANCES),
                ]
                for name, found in measurements.items()
            ],
        )
    title = "How far back the gradient reaches (each panel has its own scale)"
    with lab.plot("gradients", title, columns=2) as panels:
        for panel, (stage, measurements) in zip(panels, stages.items(), strict=True):
            for name, found in measurements.items():
                panel.semilogy(range(1, PASSAGE + 1), found.norms, label=name)
            panel.set(
                title=stage,
                xlabel="distance back from the predicted token",
                ylabel="relative norm of the gradient",
            )
