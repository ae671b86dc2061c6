"""Get a causal model's logits for many rows, reading a shared beginning only once."""

from collections.abc import Iterator
from itertools import takewhile

import torch
from torch import Tensor

from .pretrained import Model, Tokenizer

_TOKENS_AT_ONCE = 600  # Beyond the shared ones. The logits take 0.2 MB a token.


def encode(tokenizer: Tokenizer, text: str) -> list[int]:
    """Put the start token first, so that the text's own first token gets a score."""
    start = tokenizer.bos_token_id
    tokens = tokenizer.encode(text, add_special_tokens=False)
    return [tokenizer.eos_token_id if start is None else start, *tokens]


def logits_of(
    model: Model, rows: list[list[int]], last: int | None = None
) -> Iterator[Tensor]:
    """Yield each row's logits on the CPU: all, or those of its `last` positions."""
    kept = [last or len(row) for row in rows]
    unscored = [row[:-count] for row, count in zip(rows, kept, strict=True)]
    columns = zip(*unscored, strict=False)
    shared = [each[0] for each in takewhile(lambda x: len(set(x)) == 1, columns)]
    rests = [row[len(shared) :] for row in rows]
    step = max(_TOKENS_AT_ONCE * len(rows) // sum(map(len, rests)), 1)
    for i in range(0, len(rows), step):
        yield from _packed(model, shared, rests[i : i + step], kept[i : i + step])


@torch.no_grad()
def _packed(
    model: Model, shared: list[int], rests: list[list[int]], kept: list[int]
) -> tuple[Tensor, ...]:
    """Lay the rests end to end after `shared`, and let none of them see another."""
    tokens, positions, owners = [*shared], [*range(len(shared))], [-1] * len(shared)
    wanted: list[int] = []
    for number, (rest, count) in enumerate(zip(rests, kept, strict=True)):
        tokens += rest
        positions += range(len(shared), len(shared) + len(rest))
        owners += [number] * len(rest)
        wanted += range(len(tokens) - count, len(tokens))
    ids, position, owner = torch.tensor([tokens, positions, owners]).to(model.device)
    hidden = (position > position[:, None]) | ((owner != owner[:, None]) & (owner >= 0))
    output = model(
        ids[None],
        position_ids=position[None],
        attention_mask=torch.where(hidden, -torch.inf, 0.0)[None, None],
        logits_to_keep=torch.tensor(wanted, device=model.device),
        use_cache=False,
    )
    return output.logits[0].cpu().split(kept)
