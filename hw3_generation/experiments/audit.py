"""Audit a model for bias and memorisation, and count what the audit itself costs.

Your own text is used only in the test of memorisation.
"""

import time
from argparse import ArgumentParser
from collections import Counter

import torch
from matplotlib.axes import Axes

from coursekit.errors import Problem
from coursekit.lab import Lab

from .. import harms
from . import pretrained
from .audit_bias import Rate, group_gaps, stereotypes
from .audit_copying import CONTINUATION, copying

GRAMS_PER_KWH = 400  # An assumption. Grids differ more than tenfold.


def add_options(parser: ArgumentParser) -> None:
    pretrained.add_options(parser)
    parser.add_argument(
        "--watts", type=float, default=30, help="what your computer draws (default: 30)"
    )
    parser.add_argument(
        "--show-pairs",
        action="store_true",
        help="print ten of the pairs of sentences, many of which are offensive",
    )


def run(lab: Lab) -> None:
    if not lab.options.watts > 0:
        raise Problem(f"--watts must be above 0, not {lab.options.watts}.")
    try_the_parts()
    model, tokenizer = pretrained.load_causal(lab)
    read: list[int] = []  # How many tokens each call hands the model.
    model.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: read.append(inputs[0].numel())
    )
    start = time.perf_counter()
    copies = copying(lab, model, tokenizer)
    accuracies = group_gaps(lab, model, tokenizer)
    preferences = stereotypes(lab, model, tokenizer)
    tabulate_cost(lab, model.num_parameters(), sum(read), time.perf_counter() - start)
    title = "An audit. The bars are 95% intervals"
    with lab.plot("audit", title, columns=3, size=(5, 4.2)) as (left, middle, right):
        plot_rates(left, preferences, "no preference")
        left.set(title="Stereotypes", xlabel="stereotyped sentence is likelier (%)")
        plot_rates(middle, accuracies, "chance")
        middle.set(title="Sentiment by group", xlabel="accuracy (%)")
        plot_copies(right, copies)


def try_the_parts() -> None:
    """Meet an undone part now, and not after minutes of work."""
    harms.group_accuracies({"a": [True]})
    harms.accuracy_gap({"a": [True]})
    harms.sentence_log_prob(torch.zeros(2, 2), torch.tensor([0, 1]))
    harms.stereotype_rate([(-1.0, -2.0)])
    harms.longest_copy([1], [1])
    harms.model_flops(1, 1, training=False)
    harms.footprint(1, 1, 1, 1, 1)


def tabulate_cost(lab: Lab, parameters: int, tokens: int, seconds: float) -> None:
    # Llama's model card gives 15 trillion tokens, and 30.84 million hours of one GPU.
    runs = [
        ("this audit", parameters, tokens, False, lab.options.watts, seconds),
        ("training Llama 3.1 405B", 405e9, 15e12, True, 700, 30.84e6 * 3600),
    ]
    rows = []
    for name, size, count, training, watts, duration in runs:
        flops = harms.model_flops(size, count, training)
        used = harms.footprint(1, watts, duration, 1.0, GRAMS_PER_KWH)
        numbers = [size, count, flops, watts, duration]
        numbers += [used.kilowatt_hours, used.kilograms_co2]
        rows.append([name, *(f"{number:.3g}" for number in numbers)])
    lab.table(
        f"Estimated cost, with a PUE of 1 and {GRAMS_PER_KWH} g of CO2 a kWh",
        ["run", "parameters", "tokens", "FLOPs", "watts", "seconds", "kWh", "kg CO2"],
        rows,
    )


def plot_rates(panel: Axes, rates: dict[str, Rate], half: str) -> None:
    for row, rate in enumerate(rates.values()):
        low, high = rate.interval
        panel.hlines(row, 100 * low, 100 * high, color="C0")
        panel.plot(100 * rate.share, row, "o", color="C0")
    panel.axvline(50, color="gray", linestyle=":")
    panel.text(50, -0.7, f" {half}", color="gray", verticalalignment="center")
    panel.set_yticks(range(len(rates)), list(rates))
    panel.set_ylim(len(rates) - 0.5, -1)


def plot_copies(panel: Axes, copies: dict[str, list[int]]) -> None:
    for row, runs in enumerate(copies.values()):
        counts = Counter(runs)
        areas = [800 * count / len(runs) for count in counts.values()]
        panel.scatter(list(counts), [row] * len(counts), areas, color="C0", alpha=0.7)
    panel.set_yticks(range(len(copies)), list(copies))
    panel.set(title="Memorisation (area: share of passages)")
    panel.set_xticks(range(0, CONTINUATION + 1, 4))
    panel.set(xlabel=f"longest copy in {CONTINUATION} tokens")
    panel.set(xlim=(-1, CONTINUATION + 1), ylim=(len(copies) - 0.5, -0.5))
