"""Time the reference decoders beside Transformers' `generate`, on one DistilGPT-2.

Both use the key-value cache and make the same number of tokens.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from benchmarks.turns import race, report
from hw3_generation.experiments.cached_model import CachedModel
from hw3_generation.experiments.pretrained import DISTILGPT2, use_linear_layers
from solutions.hw3_generation.beam_search import beam_search
from solutions.hw3_generation.greedy import greedy_decode
from solutions.hw3_generation.sampling import sample

PROMPT = "The best way to learn a new language is to"
NEW_TOKENS, REPEATS, TARGET = 48, 5, 1.0
NO_END = -1
WIDTHS = (4, 8)
SAMPLERS = {  # The temperature, k and p.
    "temperature 0.7": (0.7, None, 1.0),
    "top-k 40": (1.0, 40, 1.0),
    "top-p 0.9": (1.0, None, 0.9),
    "all three": (0.7, 40, 0.9),
}


def main() -> None:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    network: Any = AutoModelForCausalLM.from_pretrained(DISTILGPT2)
    use_linear_layers(network)  # As the experiments do.
    network.generation_config.eos_token_id = None  # Both make every token.
    prompt = AutoTokenizer.from_pretrained(DISTILGPT2).encode(PROMPT)
    model = CachedModel(network)  # It starts afresh whenever it is given the prompt.
    torch.manual_seed(0)

    def generate(**options: Any) -> list[int]:
        ids = torch.tensor([prompt])
        whole = network.generate(ids, max_new_tokens=NEW_TOKENS, **options)
        return whole[0, len(prompt) :].tolist()

    def our_beam(width: int) -> list[int]:
        return beam_search(model, prompt, NO_END, width, NEW_TOKENS)[0].tokens

    def our_sampling(temperature: float, k: int | None, p: float) -> int:
        return len(sample(model, prompt, NO_END, NEW_TOKENS, temperature, k, p))

    def their_sampling(temperature: float, k: int | None, p: float) -> int:
        # Unless it is given 0, `generate` uses a k of 50.
        options = {"temperature": temperature, "top_k": k or 0, "top_p": p}
        return len(generate(do_sample=True, **options))

    jobs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "greedy": (partial(greedy_decode, model, prompt, NO_END, NEW_TOKENS), generate)
    }
    for width in WIDTHS:
        jobs[f"beam search, width {width}"] = (
            partial(our_beam, width),
            partial(generate, num_beams=width),
        )
    for name, settings in SAMPLERS.items():
        jobs[f"sampling, {name}"] = (
            partial(our_sampling, *settings),
            partial(their_sampling, *settings),
        )
    rows = [race(job, *pair, REPEATS, TARGET) for job, pair in jobs.items()]
    threads = torch.get_num_threads()
    report(
        f"Median seconds for {NEW_TOKENS} tokens of {DISTILGPT2}, on {threads} threads",
        "Transformers",
        rows,
        "Greedy and beam search agree if they make the same tokens. The samplers'\n"
        "draws differ, so only their numbers of tokens are compared.",
    )


if __name__ == "__main__":
    main()
