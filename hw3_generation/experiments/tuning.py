"""Train a pretrained model with your loss, score it, and see what it writes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from coursekit.lab import Lab
from coursekit.training import History, Schedule, train

from ..finetune import IGNORED, Batch, response_loss
from .pretrained import Model, Tokenizer

END = "[END]"  # How we show the end token.


@dataclass(frozen=True)
class Written:
    """What a model wrote after each of several prompts."""

    texts: list[str]  # Each ends in END, or in … if it was cut off.
    stopped: list[bool]
    first_logits: Tensor  # Those of the first new token: (prompts, vocabulary).


def trainable(model: nn.Module) -> nn.ParameterList:
    return nn.ParameterList(each for each in model.parameters() if each.requires_grad)


def batch_loss(model: Model, tokens: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """Run the model short of its head, which your loss applies where it is needed."""
    body = model.base_model(tokens, attention_mask=mask, use_cache=False)
    return response_loss(body.last_hidden_state, labels, model.get_output_embeddings())


@torch.no_grad()
def mean_loss(model: Model, batches: list[Batch]) -> float:
    """Return the loss for each token, so a batch weighs as much as it has labels."""
    losses = [
        batch_loss(model, *(each.to(model.device) for each in batch)).item()
        for batch in batches
    ]
    counts = [int(batch.labels[:, 1:].ne(IGNORED).sum()) for batch in batches]
    return sum(a * b for a, b in zip(losses, counts, strict=True)) / sum(counts)


def tune(
    lab: Lab,
    name: str,
    model: Model,
    draw_batch: Callable[[], Batch],
    schedule: Schedule,
) -> History:
    """Train the parameters that are not frozen. The checkpoint holds no others.

    The model stays in eval mode: so short a run has no need of dropout.
    """
    return train(
        trainable(model),
        draw_batch,
        partial(batch_loss, model),
        schedule,
        checkpoint=lab.checkpoint(name),
        device=lab.device,
        label=name,
    )


def generate(
    model: Model,
    tokenizer: Tokenizer,
    prompts: list[str],
    limit: int,
    seed: int | None = None,
) -> Written:
    """Decode with Transformers: greedily, or by top-50 sampling if there is a seed."""
    if seed is not None:
        torch.manual_seed(seed % 2**32)
    tokenizer.pad_token = tokenizer.eos_token
    ids = {"input_ids": [encoder(tokenizer)(prompt) for prompt in prompts]}
    padded = tokenizer.pad(ids, padding_side="left", return_tensors="pt")
    output = model.generate(
        **padded.to(model.device),
        max_new_tokens=limit,
        **({} if seed is None else {"do_sample": True, "top_k": 50}),
        pad_token_id=tokenizer.eos_token_id,
        return_dict_in_generate=True,
        output_logits=True,
    )
    new = output.sequences[:, -len(output.logits) :]
    stopped = new.eq(tokenizer.eos_token_id).any(dim=1).tolist()
    decoded = tokenizer.batch_decode(new, skip_special_tokens=True)
    texts = [
        text.replace("\n", "\\n") + (END if ended else "…")
        for text, ended in zip(decoded, stopped, strict=True)
    ]
    return Written(texts, stopped, output.logits[0])


def encoder(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """Return a function from text to ids, in which "<|endoftext|>" is plain text."""
    return partial(
        tokenizer.encode, add_special_tokens=False, split_special_tokens=True
    )
