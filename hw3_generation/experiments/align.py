"""Tune the instruction-tuned model to prefer positive reviews, by PPO and by DPO.

Nobody compared these responses. People rated the sentiment of each film snippet, and
we call a positive one preferred to a negative one. With --text, the samples answer the
prompt for a line of your text, while the preferences are still about films.
"""

from argparse import ArgumentParser
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor

from coursekit.errors import Problem
from coursekit.lab import Lab
from coursekit.training import History

from .. import preferences
from ..finetune import instruction_pair
from . import instructions, policies, pretrained, word_ratings
from .preference_pairs import agreement, make_pairs
from .pretrained import Model
from .responses import Responses, log_probs, sample, texts
from .reward_model import train_reward_model


@dataclass(frozen=True)
class Outcome:
    agreement: float  # With the held-out preferences. The rest is about fresh samples.
    score: float
    kl: float
    samples: list[str]

    def share(self, sign: int) -> float:
        """Return the share of the samples whose words have ratings of this sign."""
        return fmean(sign * word_ratings.rate(text) > 0 for text in self.samples)


def add_options(parser: ArgumentParser) -> None:
    pretrained.add_options(parser)
    parser.add_argument(
        "--beta", type=float, default=0.1, help="the price of drift (default: 0.1)"
    )


def run(lab: Lab) -> None:
    if not 0 < lab.options.beta < 100:
        raise Problem("--beta must be above 0 and below 100.")
    try_the_parts()
    start, tokenizer = instructions.instruction_tuned(lab)
    size = lab.size(policies.BATCH, tiny=1)
    taught, held_out = (
        make_pairs(snippets[: lab.size(None, tiny=2)], tokenizer, size, lab.device)
        for snippets in instructions.reviews("film")
    )
    task = instructions.WRITE_OWN if lab.options.text else instructions.WRITE_REVIEW
    prompt = instruction_pair(task, "", "").prompt

    def draw(policy: Model, count: int) -> Responses:
        return sample(policy, tokenizer, prompt, count, longest=lab.size(16, tiny=1))

    scorer = train_reward_model(lab, start, taught)
    ppo, ppo_history = policies.tune_by_ppo(lab, start, scorer, draw)
    dpo, dpo_history = policies.tune_by_dpo(lab, start, taught)

    @torch.no_grad()
    def measure(policy: Model) -> Outcome:
        fresh = [draw(policy, count) for count in lab.size([32, 32, 32], tiny=[1])]
        return Outcome(
            agreement(lambda each: drift(policy, start, each), held_out),
            fmean(scorer(each).mean().item() for each in fresh),
            fmean(drift(policy, start, each).mean().item() for each in fresh),
            [text for each in fresh for text in texts(each, tokenizer)],
        )

    print("Measuring the three policies.")
    outcomes = {"start": measure(start), "PPO": measure(ppo), "DPO": measure(dpo)}
    print(f"The reward model's held-out agreement: {agreement(scorer, held_out):.0%}")
    show_tables(lab, outcomes)
    show_plot(lab, outcomes, ppo_history, dpo_history)


def try_the_parts() -> None:
    """Meet an undone part now, and not after minutes of training."""
    zeros, mask = torch.zeros(1, 2), torch.tensor([[False, True]])
    preferences.reward_loss(zeros[0], zeros[0])
    preferences.response_log_probs(torch.zeros(1, 2, 2), zeros.long(), mask)
    preferences.dpo_loss(zeros, zeros, zeros, zeros, 1.0)
    preferences.shaped_rewards(zeros[:, 0], zeros, zeros, mask, 1.0)
    preferences.estimate_advantages(zeros, zeros, mask, 1.0, 1.0)
    preferences.ppo_loss(zeros, zeros, zeros, mask, 0.2)


def drift(policy: Model, start: Model, responses: Responses) -> Tensor:
    """Return log(π / π_ref) of each response: its penalty, at a price of 1."""
    no_scores = torch.zeros(len(responses.tokens), device=start.device)
    if policy is start:
        return no_scores
    now, before = log_probs(policy, responses), log_probs(start, responses)
    mask = responses.is_response
    return -preferences.shaped_rewards(no_scores, now, before, mask, 1.0).sum(dim=1)


def show_tables(lab: Lab, outcomes: dict[str, Outcome]) -> None:
    lab.table(
        "Agreement with held-out preferences, and measures of "
        f"{len(outcomes['start'].samples)} fresh samples",
        ["policy", "agreement", "mean score", "positive", "negative", "KL (nats)"],
        [
            [
                name,
                f"{each.agreement:.0%}",
                f"{each.score:.2f}",
                f"{each.share(1):.0%}",
                f"{each.share(-1):.0%}",
                f"{each.kl:.1f}",
            ]
            for name, each in outcomes.items()
        ],
    )
    lab.table(
        "The first samples",
        ["policy", "sample"],
        [[name, text] for name, each in outcomes.items() for text in each.samples[:6]],
    )


def show_plot(
    lab: Lab, outcomes: dict[str, Outcome], ppo: History, dpo: History
) -> None:
    title = "Tuning for positive reviews"
    with lab.plot("align", title, columns=3, size=(4.4, 4)) as (left, middle, right):
        left.plot(list(ppo.evaluations), list(ppo.evaluations.values()), marker="o")
        left.set(title="PPO", xlabel="step", ylabel="mean score of a round's samples")
        middle.plot(range(1, len(dpo.losses) + 1), dpo.losses)
        middle.set(title="DPO", xlabel="step", ylabel="loss on the step's pairs")
        for sign, label in ((1, "positive"), (-1, "negative")):
            places = [n - 0.2 * sign for n in range(len(outcomes))]
            shares = [100 * each.share(sign) for each in outcomes.values()]
            right.bar_label(right.bar(places, shares, 0.4, label=label), fmt="%.0f")
        right.set_xticks(range(len(outcomes)), list(outcomes))
        right.set(title="Judged by word ratings", ylabel="% of samples", ylim=(0, 124))
        right.set_yticks(range(0, 101, 20))
        right.legend(ncols=2, loc="upper center")
