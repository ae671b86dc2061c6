"""Time the reference Transformer beside Transformers' GPT-2, with the same weights."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from benchmarks.turns import race, report
from hw2_transformers.experiments.gpt2_decoding import extend
from hw2_transformers.experiments.gpt2_files import DISTILGPT2, Pretrained
from solutions.hw2_transformers.kv_cache import decode_step, empty_cache
from solutions.hw2_transformers.transformer import Config, Transformer

FORWARD_REPEATS = {32: 21, 256: 7, 1024: 5}  # For each length.
FORWARD_TARGET = 1.2
PROMPT_LENGTHS, NEW_TOKENS, DECODING_REPEATS = (16, 512), 64, 3
DECODING_TARGET = 1.0
TOLERANCE = 1e-3


def same_logits(ours: Tensor, theirs: Tensor) -> bool:
    return ours.shape == theirs.shape and ours.allclose(theirs, rtol=0, atol=TOLERANCE)


@torch.no_grad()
def main() -> None:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    pretrained = Pretrained()
    model = Transformer(Config(**pretrained.sizes())).eval()
    pretrained.copy_into(model)
    peer: Any = AutoModelForCausalLM.from_pretrained(DISTILGPT2)
    peer.generation_config.eos_token_id = None  # Both make every token.
    torch.manual_seed(0)
    tokens = torch.randint(model.config.vocabulary_size, (1, max(FORWARD_REPEATS)))

    def their_forward(x: Tensor) -> Tensor:
        return peer(x, use_cache=False).logits

    def our_decoding(x: Tensor) -> list[int]:
        step = partial(decode_step, model)
        return extend(x, NEW_TOKENS, step, empty_cache(model, 1)).tokens

    def their_decoding(x: Tensor) -> list[int]:
        whole = peer.generate(x, max_new_tokens=NEW_TOKENS, do_sample=False)
        return whole[0, x.shape[1] :].tolist()

    rows = [
        race(
            f"forward pass, {length} tokens",
            partial(model, tokens[:, :length]),
            partial(their_forward, tokens[:, :length]),
            repeats,
            FORWARD_TARGET,
            same_logits,
        )
        for length, repeats in FORWARD_REPEATS.items()
    ] + [
        race(
            f"cached decoding, {NEW_TOKENS} tokens after {length}",
            partial(our_decoding, tokens[:, :length]),
            partial(their_decoding, tokens[:, :length]),
            DECODING_REPEATS,
            DECODING_TARGET,
        )
        for length in PROMPT_LENGTHS
    ]
    report(
        f"Median seconds of {DISTILGPT2}, on {torch.get_num_threads()} threads",
        "Transformers",
        rows,
        f"Logits agree if they are within {TOLERANCE}, and tokens if they are equal.",
    )


if __name__ == "__main__":
    main()
