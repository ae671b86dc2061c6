"""Time a training step of the reference LoRA beside PEFT's, and compare their memory.

Both start from the same adapter on DistilGPT-2, and use the same batch, loss and
optimiser, with no dropout. Each has a process of its own, with the same imports.
"""

import multiprocessing
import resource
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from benchmarks.turns import Row, in_turns, median_seconds, report
from hw3_generation.experiments.adapter_files import save_adapter
from hw3_generation.experiments.pretrained import DISTILGPT2, use_linear_layers
from solutions.hw3_generation.finetune import IGNORED, response_loss
from solutions.hw3_generation.lora import freeze_base, inject_lora

TARGETS, RANK, ALPHA = ["c_attn", "c_proj", "c_fc"], 8, 16
REPEATS = {(8, 24): 15, (8, 128): 7}  # For each shape of batch.
RESPONSE_TOKENS = 8
TARGET = 1.0
TOLERANCE = 1e-3


class Step(NamedTuple):
    loss: float
    peak_megabytes: float


def our_model() -> Any:
    model = AutoModelForCausalLM.from_pretrained(DISTILGPT2)
    use_linear_layers(model)
    torch.manual_seed(0)
    inject_lora(model, TARGETS, RANK, ALPHA)
    freeze_base(model)
    return model


def their_model(adapter: Path) -> Any:
    stock = AutoModelForCausalLM.from_pretrained(DISTILGPT2)
    return PeftModel.from_pretrained(stock, adapter, is_trainable=True).get_base_model()


def serve(pipe: Connection, adapter: Path | None, shape: tuple[int, int]) -> None:
    """Take a step whenever asked, and send its loss and the peak memory."""
    logging.disable_progress_bar()
    model = (their_model(adapter) if adapter else our_model()).eval()
    trainable = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trainable, lr=1e-4, fused=True)
    torch.manual_seed(0)
    tokens = torch.randint(model.config.vocab_size, shape)
    labels = tokens.clone()
    labels[:, :-RESPONSE_TOKENS] = IGNORED
    while pipe.recv():
        states = model.transformer(tokens, use_cache=False).last_hidden_state
        loss = response_loss(states, labels, model.lm_head)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        pipe.send(Step(loss.item(), peak_megabytes()))


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def compare(adapter: Path, shape: tuple[int, int], repeats: int) -> list[Row]:
    spawn, steps = multiprocessing.get_context("spawn"), []
    with ExitStack() as stack:
        for folder in (None, adapter):
            near, far = spawn.Pipe()
            process = spawn.Process(target=serve, args=(far, folder, shape))
            process.start()
            far.close()
            stack.callback(process.join)
            stack.callback(near.send, False)
            steps.append(partial(ask_for_step, near))
        ours, theirs = in_turns(steps, 1 + repeats)
    agree = all(
        abs(mine.answer.loss - peers.answer.loss) <= TOLERANCE
        for mine, peers in zip(ours, theirs, strict=True)
    )
    # The first round warms up.
    seconds = median_seconds(ours[1:]), median_seconds(theirs[1:])
    peaks = ours[-1].answer.peak_megabytes, theirs[-1].answer.peak_megabytes
    batch = f"{shape[0]} × {shape[1]} tokens"
    return [
        Row(f"{batch}, median seconds", *seconds, TARGET, agree),
        Row(f"{batch}, peak MB", *peaks, TARGET, agree),
    ]


def ask_for_step(pipe: Connection) -> Step:
    pipe.send(True)
    return pipe.recv()


def main() -> None:
    logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        save_adapter(our_model(), Path(folder))
        rows = [
            each
            for shape, repeats in REPEATS.items()
            for each in compare(Path(folder), shape, repeats)
        ]
    report(
        f"A step of LoRA of rank {RANK} on {DISTILGPT2}, "
        f"on {torch.get_num_threads()} threads",
        "PEFT",
        rows,
        f"They agree if the losses are within {TOLERANCE} at every step.",
    )


if __name__ == "__main__":
    main()
