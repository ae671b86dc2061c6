"""Measure accuracy and calibration as a prompt gains examples.

The task is to tell the Bible from the speeches, or from your own text, by the first few
tokens of a sentence. Then the model tries questions of general knowledge.
"""

import random
from statistics import mean

import torch
import torch.nn.functional as F
from matplotlib.axes import Axes
from torch import Tensor
from tqdm import tqdm

from coursekit.data.corpora import aligned_verses
from coursekit.data.labelled import open_questions
from coursekit.errors import Problem
from coursekit.lab import Lab

from ..evaluation import (
    calibration_error,
    draw_resamples,
    exact_match,
    paired_bootstrap,
    token_f1,
)
from ..prompting import (
    Example,
    build_prompt,
    choice_probabilities,
    choice_score,
    choose_examples,
)
from . import pretrained
from .excerpts import continuations, excerpts
from .packing import encode, logits_of
from .pretrained import Model, Tokenizer

LENGTH = 12  # The tokens of each text: all the same, so that length is no clue.
FEWEST_TEXTS = 60
Marks = list[list[tuple[float, bool]]]  # By draw and question: confidence, is it right?

add_options = pretrained.add_options


def run(lab: Lab) -> None:
    try_the_parts()
    corpus = lab.corpus()
    model, tokenizer = pretrained.load_causal(lab)
    sources = {
        "Bible": [old for old, _ in aligned_verses()],
        "other" if lab.options.text else "speech": corpus.documents,
    }
    labels = list(sources)
    instruction = f"Say where each text is from: {' or '.join(labels)}."
    pool, test = split(sources, tokenizer, lab.size(100, tiny=3))
    example = prompt(instruction, pool, test[0][0], shots=2, draw=0)
    print(f"A prompt with two shots:\n\n{example}\n")
    truth = torch.tensor([labels.index(label) for _, label in test])
    marks: dict[str, dict[int, Marks]] = {"plain": {}, "debiased": {}}
    plan = [
        (shots, draw)
        for shots in lab.size([0, 2, 8, 32], tiny=[0, 2])
        for draw in range(lab.size(4, tiny=1) if shots else 1)
    ]
    for shots, draw in tqdm(plan, "Prompts", leave=False, disable=None):
        prompts = [prompt(instruction, pool, text, shots, draw) for text, _ in test]
        scores = score(model, tokenizer, prompts, labels)
        for name, debias in zip(marks, (False, True), strict=True):
            confidence, guess = choice_probabilities(scores, debias).max(dim=1)
            pairs = zip(confidence.tolist(), (guess == truth).tolist(), strict=True)
            marks[name].setdefault(shots, []).append(list(pairs))
    for name, by_shots in marks.items():
        tabulate(lab, f"{name.capitalize()} scores, on {len(test)} texts", by_shots)
    plot(lab, marks)
    ask_trivia(lab, model, tokenizer)


def try_the_parts() -> None:
    """Meet an undone part now, and not after minutes of work."""
    build_prompt("", choose_examples([("a", "b")], "c", 1), "c")
    choice_score(torch.zeros(2, 2), torch.tensor([0, 1]), 1)
    choice_probabilities(torch.zeros(2, 2))
    calibration_error([(0.5, True)])
    paired_bootstrap(torch.ones(2), torch.zeros(2), draw_resamples(2, 2))
    exact_match("b", ["b"])
    token_f1("b", ["b"])


def split(
    sources: dict[str, list[str]], tokenizer: Tokenizer, each: int
) -> tuple[list[Example], list[Example]]:
    """Return a pool of examples and a test set. Both are even between the sources."""
    found = {
        label: excerpts(documents, tokenizer, LENGTH, max(2 * each, FEWEST_TEXTS))
        for label, documents in sources.items()
    }
    size = min(map(len, found.values()))
    if size < FEWEST_TEXTS:
        raise Problem(
            f"The text has {size} sentences that open in different ways, and this "
            f"experiment needs {FEWEST_TEXTS}. Use a longer or more varied one."
        )
    examples = [(found[label][i], label) for i in range(size) for label in found]
    tested = min(each, size // 2) * len(found)
    return examples[tested:], examples[:tested]


def prompt(
    instruction: str, pool: list[Example], question: str, shots: int, draw: int
) -> str:
    """Within a draw, every question gets the same examples in the same order."""
    generator = random.Random(draw)
    examples = choose_examples(generator.sample(pool, len(pool)), question, shots)
    # Labels that take turns would be a pattern for the model to continue.
    return build_prompt(instruction, generator.sample(examples, shots), question)


def score(
    model: Model, tokenizer: Tokenizer, prompts: list[str], labels: list[str]
) -> Tensor:
    """Score every label after every prompt."""
    rows = [encode(tokenizer, text) for text in prompts]
    choices = [tokenizer.encode(f" {x}", add_special_tokens=False) for x in labels]
    scores = torch.empty(len(rows), len(choices))
    # No score needs the logits after a choice's last token, so the model is spared
    # that token. Then one pass serves all the choices of a single token.
    for stem in {tuple(choice[:-1]) for choice in choices}:
        fed = [[*row, *stem] for row in rows]
        for i, logits in enumerate(logits_of(model, fed, last=len(stem) + 1)):
            for j, choice in enumerate(choices):
                if tuple(choice[:-1]) == stem:
                    tokens = torch.tensor([rows[i][-1], *choice])
                    scores[i, j] = choice_score(F.pad(logits, (0, 0, 0, 1)), tokens, 1)
    return scores


def rights(draws: Marks) -> Tensor:
    """Return 100 for each right answer and 0 for each wrong one, by draw."""
    return torch.tensor([[100.0 * right for _, right in draw] for draw in draws])


def errors(draws: Marks) -> list[float]:
    return [100 * calibration_error(draw) for draw in draws]


def tabulate(lab: Lab, title: str, by_shots: dict[int, Marks]) -> None:
    baseline = rights(by_shots[0]).mean(dim=0)
    resamples = draw_resamples(len(baseline), 2000)
    rows = []
    for shots, draws in by_shots.items():
        each = rights(draws).mean(dim=1)
        gain = paired_bootstrap(rights(draws).mean(dim=0), baseline, resamples)
        rows.append(
            [
                shots,
                f"{each.mean():.1f} ({each.min():.1f} to {each.max():.1f})",
                f"{100 * mean(sure for draw in draws for sure, _ in draw):.1f}",
                f"{mean(errors(draws)):.1f}",
                f"{gain.difference:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})",
                f"{100 * gain.not_better:.1f}",
            ]
        )
    header = ["shots", "accuracy (worst to best draw)", "confidence", "ECE"]
    header += ["gain on 0 shots (95% interval)", "resamples not better"]
    lab.table(f"{title}, all in percent", header, rows)


def plot(lab: Lab, marks: dict[str, dict[int, Marks]]) -> None:
    title = "Learning from the prompt. A dot is one draw of the examples"
    with lab.plot("shots", title, columns=2) as (left, right):
        for shift, (name, by_shots) in zip((-0.04, 0.04), marks.items(), strict=True):
            groups = by_shots.values()
            plot_draws(left, name, shift, [rights(x).mean(1).tolist() for x in groups])
            plot_draws(right, name, shift, [errors(x) for x in groups])
        ticks = [str(shots) for shots in marks["plain"]]
        for panel in (left, right):
            panel.set_xticks(range(len(ticks)), ticks)
        left.axhline(50, color="gray", linestyle=":", label="chance")
        left.set(title="Accuracy", xlabel="shots", ylabel="right answers (%)")
        right.set(title="Calibration error: lower is better", xlabel="shots")
        right.set(ylabel="ECE (percentage points)", ylim=(0, None))


def plot_draws(panel: Axes, name: str, shift: float, values: list[list[float]]) -> None:
    places = [i + shift for i in range(len(values))]
    (line,) = panel.plot(places, [mean(each) for each in values], label=name)
    for place, dots in zip(places, values, strict=True):
        panel.scatter([place] * len(dots), dots, 16, line.get_color())


def ask_trivia(lab: Lab, model: Model, tokenizer: Tokenizer) -> None:
    """Let the model write its own answers, where examples cannot supply the facts."""
    questions = [(f"{text}?", answers) for text, answers in open_questions()]
    test = random.sample(questions, lab.size(100, tiny=2))
    pool = [(text, answers[0]) for text, answers in questions]
    rows = [
        encode(tokenizer, prompt("Answer each question.", pool, text, 4, draw))
        for draw, (text, _) in enumerate(test)
    ]
    said = [
        tokenizer.decode(tokens).partition("\n")[0].strip()
        for start in range(0, len(rows), 25)
        for tokens in continuations(model, tokenizer, rows[start : start + 25], 8)
    ]
    marked = [
        (text, guess, answers[0], exact_match(guess, answers), token_f1(guess, answers))
        for guess, (text, answers) in zip(said, test, strict=True)
    ]
    exact, f1 = (100 * mean(float(row[i]) for row in marked) for i in (3, 4))
    lab.table(
        f"General knowledge with 4 shots: exact match {exact:.1f}% and F1 {f1:.1f}%, "
        f"on {len(test)} questions. The first of them:",
        ["question", "the model's answer", "a right answer", "exact", "F1"],
        [(*row[:3], "yes" if row[3] else "no", row[4]) for row in marked[:5]],
    )
