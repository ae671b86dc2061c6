"""Finish sentences by beam search, with and without length normalisation."""

from collections import defaultdict
from statistics import fmean

from tqdm import tqdm

from coursekit.lab import Lab

from ..beam_search import Hypothesis, beam_search
from . import pretrained
from .beam_trial import try_beam_search
from .cached_model import CachedModel, Remembering
from .openings import openings

PROMPT_LENGTH = 6
ALPHAS = (0.0, 0.5, 1.0)

Answers = dict[tuple[int, float], list[Hypothesis]]  # For each width and alpha.

add_options = pretrained.add_options


def run(lab: Lab) -> None:
    try_beam_search()
    network, tokenizer = pretrained.load_causal(lab)
    count, steps, widths = lab.size((16, 32, (1, 2, 4, 8)), tiny=(1, 2, (1, 2)))
    full_stop = tokenizer.convert_tokens_to_ids(".")
    chosen = openings(lab, tokenizer, count, PROMPT_LENGTH, sequel_length=0)
    answers: Answers = defaultdict(list)
    for opening in tqdm(chosen, unit="prompt", leave=False, disable=None):
        model = Remembering(CachedModel(network))
        for width in widths:
            for alpha in ALPHAS:
                # Never stop early, so that alpha has long sentences to choose too.
                found = beam_search(
                    model, opening.prompt, full_stop, width, steps, alpha, width * steps
                )
                answers[width, alpha].append(found[0])

    print(f"The last prompt: {tokenizer.decode(chosen[-1].prompt)!r}")
    for (width, alpha), best in answers.items():
        if width == widths[-1]:
            text = tokenizer.decode(list(best[-1].tokens))
            print(f"  width {width}, alpha {alpha:g}: {text!r}")
    lab.table(
        f"The best endings of {count} sentences, in at most {steps} tokens",
        ["width", "alpha", "mean tokens", "mean log probability", "finished"],
        [
            (
                *setting,
                mean_length(best),
                fmean(float(each.log_prob) for each in best),
                sum(int(each.tokens[-1]) == full_stop for each in best),
            )
            for setting, best in answers.items()
        ],
    )
    with lab.plot("length", "The length of the ending that is chosen") as [panel]:
        for alpha in ALPHAS:
            lengths = [mean_length(answers[width, alpha]) for width in widths]
            panel.plot(list(map(str, widths)), lengths, "o-", label=f"α = {alpha:g}")
        panel.set(xlabel="width of the beam", ylabel="mean tokens", ylim=(0, None))


def mean_length(hypotheses: list[Hypothesis]) -> float:
    return fmean(len(each.tokens) for each in hypotheses)
