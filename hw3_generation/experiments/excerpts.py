"""Cut excerpts of one length out of a text, and have a model continue them."""

import random
import re

import torch

from .pretrained import Model, Tokenizer

_SENTENCE_START = re.compile(r"^|(?<=[.!?]\s)|(?<=[。！？\n])")
_MOST_TRIED = 5000


def excerpts(
    documents: list[str], tokenizer: Tokenizer, length: int, count: int
) -> list[str]:
    """Return up to `count` different runs of `length` tokens that open a sentence."""
    starts = [
        (document, match.start())
        for document in documents
        for match in _SENTENCE_START.finditer(document)
    ]
    found: dict[str, None] = {}
    for document, start in random.sample(starts, min(len(starts), _MOST_TRIED)):
        text = " ".join(document[start : start + 12 * length].split())
        tokens = tokenizer.encode(text, add_special_tokens=False)
        if len(tokens) >= length:
            found[tokenizer.decode(tokens[:length])] = None
        if len(found) == count:
            break
    return list(found)


def continuations(
    model: Model, tokenizer: Tokenizer, prompts: list[list[int]], length: int
) -> list[list[int]]:
    """Continue each prompt greedily by `length` tokens."""
    end, width = tokenizer.eos_token_id, max(map(len, prompts))
    ids = [[end] * (width - len(row)) + row for row in prompts]
    real = [[0] * (width - len(row)) + [1] * len(row) for row in prompts]
    output = model.generate(
        torch.tensor(ids, device=model.device),
        attention_mask=torch.tensor(real, device=model.device),
        do_sample=False,
        min_new_tokens=length,
        max_new_tokens=length,
        pad_token_id=end,
    )
    return output[:, width:].tolist()
