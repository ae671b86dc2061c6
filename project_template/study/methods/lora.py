"""Tune low-rank adapters on a pretrained model, with PEFT and Accelerate."""

import math
import random
import warnings

import peft
import torch
from accelerate.utils import set_seed
from tqdm import trange

from coursekit.checkpoints import Checkpoint
from coursekit.errors import Problem
from study.config import Lora
from study.data import Example
from study.methods import Job, Predictor
from study.methods.models import Classifier, Model, Writer, is_encoder

STEPS_BETWEEN_CHECKPOINTS = 20


def fit(settings: Lora, job: Job) -> Predictor:
    family = Classifier if is_encoder(settings.model) else Writer
    learner = family(settings, job.labels)
    adapters = peft.LoraConfig(
        task_type=learner.peft_task,
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules="all-linear",
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")  # PEFT sets it itself.
        learner.model = peft.get_peft_model(learner.model, adapters)
    _train(learner, settings, job)
    if job.accelerator.is_main_process:
        folder = job.folder / "adapter"
        learner.model.save_pretrained(folder, save_embedding_layers=False)
    return learner.predict


def batches(train: list[Example], settings: Lora, seed: int) -> list[list[Example]]:
    """Lay out every step's batch beforehand, so that a restart can find its place."""
    rng = random.Random(seed)
    size = settings.batch_size
    steps = math.ceil(settings.epochs * len(train) / size)
    stream: list[Example] = []
    while len(stream) < steps * size:
        stream += rng.sample(train, len(train))
    return [stream[step * size : (step + 1) * size] for step in range(steps)]


def _train(learner: Model, settings: Lora, job: Job) -> None:
    accelerator = job.accelerator
    rank, processes = accelerator.process_index, accelerator.num_processes
    if settings.batch_size % processes:
        raise Problem(f"`batch_size` must divide evenly among {processes} processes.")
    tuned = {n: p for n, p in learner.model.named_parameters() if p.requires_grad}
    adam = torch.optim.AdamW(tuned.values())
    model, adam = accelerator.prepare(learner.model, adam)

    checkpoint = Checkpoint(job.folder / "checkpoint.pt", key=job.folder.parent.name)
    done = 0
    if saved := checkpoint.load():
        learner.model.load_state_dict(saved["weights"], strict=False)
        adam.load_state_dict(saved["optimizer"])
        done = saved["steps"]

    plan = batches(job.train, settings, job.seed)
    if 0 < done < len(plan):
        accelerator.print(f"  resuming after step {done} of {len(plan)}")
    model.train()
    for step in trange(done, len(plan), desc="training", leave=False, disable=None):
        # Dropout depends on the step alone, so a restart changes nothing.
        set_seed(random.Random(f"{job.seed} {step} {rank}").getrandbits(32))
        adam.param_groups[0]["lr"] = settings.learning_rate * _schedule(step, len(plan))
        loss = model(**learner.arguments(plan[step][rank::processes])).loss
        if not loss.isfinite():
            raise Problem(f"The loss is {loss} at step {step}. Lower `learning_rate`.")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(tuned.values(), 1.0)
        adam.step()
        adam.zero_grad()
        done = step + 1
        is_due = done % STEPS_BETWEEN_CHECKPOINTS == 0 or done == len(plan)
        if is_due and accelerator.is_main_process:
            checkpoint.save(
                {"weights": tuned, "optimizer": adam.state_dict(), "steps": done}
            )
            job.on_checkpoint()


def _schedule(step: int, steps: int) -> float:
    """Rise for the first tenth of the steps, and then fall towards zero."""
    warm_up = math.ceil(steps / 10)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))
