"""Teach a pretrained model to follow instructions, with your LoRA at several ranks.

With --text, it also learns to write a line of your text when asked.
"""

import random
from argparse import ArgumentParser
from dataclasses import astuple, dataclass, replace
from statistics import fmean

from coursekit.errors import Problem
from coursekit.lab import Lab

from . import pretrained, tuning
from .instructions import ADAPTER, BATCH, Task, adapted, batches, tasks, teach
from .pretrained import Model, Tokenizer

ANSWER_TOKENS, WRITING_TOKENS = 3, 32  # A response that needs more has not stopped.
LOSS_PAIRS, SAMPLES = 32, 20


@dataclass(frozen=True)
class Score:
    """How one model does on the held-out pairs of one task."""

    loss: float
    stops: float  # This and the next two are in per cent.
    exact: float | None  # The response is the right one, followed by the end token.
    prefers: float | None  # The right answer is likelier than the other one.
    sample: str


def add_options(parser: ArgumentParser) -> None:
    pretrained.add_options(parser)
    parser.add_argument(
        "--ranks", type=int, nargs="+", metavar="RANK", help="default: 1 4 16"
    )
    parser.add_argument(
        "--targets",
        nargs="+",
        default=[],
        metavar="LAYER",
        help="such as c_attn (default: every linear layer but the head)",
    )


def run(lab: Lab) -> None:
    ranks = sorted(set(lab.options.ranks or lab.size([1, 4, 16], tiny=[ADAPTER.rank])))
    if ranks[0] < 1:
        raise Problem(f"The rank must be at least 1, not {ranks[0]}.")
    lessons = tasks(lab)
    scores: dict[str, list[Score]] = {}
    trained = {"before": 0}
    for rank in ranks:
        adapter = replace(ADAPTER, rank=rank, targets=tuple(lab.options.targets))
        model, tokenizer = adapted(lab, adapter)
        if not scores:  # B is still zero, so this is the pretrained model.
            scores["before"] = [score(lab, model, tokenizer, task) for task in lessons]
        teach(lab, model, tokenizer, adapter, lessons)
        name = f"rank {rank}"
        scores[name] = [score(lab, model, tokenizer, task) for task in lessons]
        trained[name] = sum(each.numel() for each in tuning.trainable(model))
        frozen = model.num_parameters() - trained[name]
    lab.table(
        f"Trainable parameters, beside {frozen:,} frozen ones",
        ["model", "parameters", "% of the frozen"],
        [[name, count, 100 * count / frozen] for name, count in trained.items()][1:],
    )
    show(lab, lessons, scores)
    plot(lab, lessons, scores)


def score(lab: Lab, model: Model, tokenizer: Tokenizer, task: Task) -> Score:
    pairs = task.test[: lab.size(None, tiny=1)]
    prompts = [pair.prompt for pair in pairs]
    some = random.Random(0).sample(pairs, min(LOSS_PAIRS, len(pairs)))
    loss = tuning.mean_loss(model, batches(some, tokenizer, BATCH))
    if not task.answers:
        limit, seed = lab.size(WRITING_TOKENS, tiny=1), lab.options.seed
        written = tuning.generate(model, tokenizer, prompts[:SAMPLES], limit, seed)
        return Score(loss, 100 * fmean(written.stopped), None, None, written.texts[0])
    limit = lab.size(ANSWER_TOKENS, tiny=1)
    written = tuning.generate(model, tokenizer, prompts, limit)
    firsts = [tuning.encoder(tokenizer)(answer)[0] for answer in task.answers]
    likelier = written.first_logits[:, firsts].argmax(dim=-1).tolist()
    right = [pair.response for pair in pairs]
    return Score(
        loss,
        stops=100 * fmean(written.stopped),
        exact=agreement(written.texts, [response + tuning.END for response in right]),
        prefers=agreement([task.answers[n] for n in likelier], right),
        sample=written.texts[0],
    )


def agreement(answers: list[str], right: list[str]) -> float:
    return 100 * fmean(a == b for a, b in zip(answers, right, strict=True))


def show(lab: Lab, lessons: list[Task], scores: dict[str, list[Score]]) -> None:
    for index, task in enumerate(lessons):
        accuracies = ["% exact", "% prefers right"] if task.answers else []
        lab.table(
            f"Task: {task.name}. A held-out prompt: {task.test[0].prompt!r}",
            ["model", "loss", "% stops", *accuracies, "response to that prompt"],
            [
                [name, *(cell for cell in astuple(row[index]) if cell is not None)]
                for name, row in scores.items()
            ],
        )


def plot(lab: Lab, lessons: list[Task], scores: dict[str, list[Score]]) -> None:
    measures = {
        "loss": "loss (nats a token of the response)",
        "stops": "% of responses that stop",
        "exact": "% of responses that are exactly right",
        "prefers": "% where the right answer is the likelier",
    }
    title, width = "Instruction tuning, on held-out pairs", 0.8 / len(scores)
    with lab.plot("instruct", title, rows=2, columns=2, size=(5, 3.6)) as panels:
        for panel, (measure, label) in zip(panels, measures.items(), strict=True):
            for offset, (name, row) in enumerate(scores.items()):
                heights = {
                    task.name: getattr(each, measure)
                    for task, each in zip(lessons, row, strict=True)
                    if getattr(each, measure) is not None
                }
                places = [n - 0.4 + (offset + 0.5) * width for n in range(len(heights))]
                legend = name if panel is panels[0] else None
                bars = panel.bar(places, list(heights.values()), width, label=legend)
                panel.bar_label(bars, fmt="%.2f" if legend else "%.0f", fontsize=7)
            panel.set_xticks(range(len(heights)), list(heights))
            panel.set(xlabel="task", ylabel=label)
