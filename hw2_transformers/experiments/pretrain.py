"""Pretrain your Transformer on characters, sample from it, and see where it attends."""

import copy
from dataclasses import replace

import torch
from torch import Tensor
from torch.distributions import Categorical

from coursekit.lab import Lab
from coursekit.training import History, Schedule, train

from ..attention import causal_mask, scaled_dot_product_attention
from ..transformer import Config, Transformer, next_token_loss
from .vocabulary import Text, characters, number, windows

BATCH, LENGTH = 16, 64
SHOWN = 28  # Characters in the prompt and in an attention map.


def run(lab: Lab) -> None:
    text = number(lab.corpus(), characters)
    config = Config(len(text.symbols), LENGTH, width=64, heads=4, layers=3)
    model = Transformer(config)
    held_out = windows(text.test, lab.size(256, tiny=16), LENGTH).to(lab.device)
    baselines = counting_baselines(text, held_out.cpu())

    def loss_of(batch: Tensor) -> Tensor:
        return next_token_loss(model(batch), batch)

    steps = text.steps(lab.size(3000, tiny=10), BATCH * LENGTH)
    history = train(
        model,
        lambda: [windows(text.train, BATCH, LENGTH)],
        loss_of,
        Schedule(steps, learning_rate=6e-3, evaluations=20, seed=lab.options.seed),
        evaluate=lambda: loss_of(held_out).item(),
        checkpoint=lab.checkpoint("pretrain"),
        device=lab.device,
    )
    losses = baselines | {"Transformer": history.evaluations[steps]}
    lab.table(
        "Predicting the next character of held-out text",
        ["model", "loss (nats)", "perplexity"],
        [[name, loss, torch.e**loss] for name, loss in losses.items()],
    )
    prompt = held_out[0, :SHOWN]
    continued = sample(model, prompt, lab.size(300, tiny=10))
    print(f"[{''.join(text.spell(prompt))}]{''.join(text.spell(continued))}\n")
    plot_losses(lab, history, baselines)
    plot_attention(lab, attention_maps(model, prompt), text.spell(prompt))


def counting_baselines(text: Text, held_out: Tensor) -> dict[str, float]:
    """Score a unigram and a bigram model. The logs of counts serve as their logits."""
    size = len(text.symbols)
    pairs = text.train[:-1] * size + text.train[1:]
    bigrams = pairs.bincount(minlength=size**2).view(size, size) + 0.01
    tables = {"unigram": bigrams.sum(dim=0).expand(size, size), "bigram": bigrams}
    return {
        name: next_token_loss(table.log()[held_out], held_out).item()
        for name, table in tables.items()
    }


@torch.no_grad()
def sample(model: Transformer, prompt: Tensor, count: int) -> Tensor:
    """Draw `count` more characters, each from the model's view of those before it."""
    row = prompt
    for _ in range(count):
        # The context's last position has no target in training, so stop short of it.
        scores = model(row[None, 1 - LENGTH :])[0, -1:]
        row = torch.cat([row, Categorical(logits=scores).sample()])
    return row[len(prompt) :]


@torch.no_grad()
def attention_maps(model: Transformer, ids: Tensor) -> list[list[Tensor]]:
    """Return the weights of each head of each layer, with a row for each query.

    Attention returns its weights times the values. So with the identity matrix for the
    values, it returns its weights.
    """
    identity = torch.eye(len(ids), device=ids.device)
    past = causal_mask(len(ids)).to(ids.device)
    maps = []
    for layer, block in enumerate(model.blocks):
        # A copy that stops at this block's first norm encodes what its attention reads.
        front = copy.deepcopy(model)
        front.config = replace(model.config, layers=layer)
        del front.blocks[layer:]
        front.add_module("final_norm", block.get_submodule("attention_norm"))
        x = front.encode(ids[None], past)[0]
        queries, keys = (
            block.get_submodule(f"attention.{name}")(x).chunk(model.config.heads, -1)
            for name in ("to_query", "to_key")
        )
        heads = zip(queries, keys, strict=True)
        maps.append([scaled_dot_product_attention(*h, identity, past) for h in heads])
    return maps


def plot_losses(lab: Lab, history: History, baselines: dict[str, float]) -> None:
    with lab.plot("pretrain", "Pretraining on characters") as (panel,):
        steps = range(1, len(history.losses) + 1)
        panel.plot(steps, history.losses, alpha=0.3, label="training batch")
        panel.plot(*zip(*history.evaluations.items(), strict=True), label="held out")
        for (name, loss), style in zip(baselines.items(), (":", "--"), strict=True):
            panel.axhline(loss, color="gray", linestyle=style, label=name)
        panel.set(xlabel="step", ylabel="loss (nats a character)")


def plot_attention(lab: Lab, maps: list[list[Tensor]], symbols: list[str]) -> None:
    title = "Attention: a row is a query, a column a key; darker is more weight"
    layers, heads = len(maps), len(maps[0])
    places, labels = range(len(symbols)), [each.replace(" ", "·") for each in symbols]
    layout = {"rows": layers, "columns": heads, "size": (3.2, 3.3)}
    with lab.plot("attention_maps", title, **layout) as panels:
        for index, panel in enumerate(panels):
            layer, head = divmod(index, heads)
            panel.imshow(maps[layer][head].cpu(), cmap="Blues", vmin=0, vmax=1)
            panel.set_title(f"layer {layer}, head {head}", fontsize=10)
            panel.set_xticks(places, labels)
            panel.set_yticks(places, labels)
            panel.tick_params(length=0, labelsize=7)
