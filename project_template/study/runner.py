"""Carry out one run, in one process or in each of several."""

import importlib
import logging
from contextlib import nullcontext

import msgspec
import torch
import transformers
from accelerate import Accelerator
from accelerate.utils import gather_object, set_seed
from filelock import FileLock

from study.config import Split
from study.files import write_json
from study.methods import Job
from study.metrics import METRICS, seed_scores
from study.records import Meter, provenance
from study.runs import Run

transformers.utils.logging.disable_progress_bar()
# Flan-T5 loads correctly, but says this each time.
logging.getLogger("transformers.modeling_utils").addFilter(
    lambda record: "we will NOT tie them" not in record.getMessage()
)


def execute(run: Run, split: Split) -> None:
    """Fit the method, or carry on fitting it, and save its predictions for `split`."""
    accelerator = Accelerator()
    run.folder.mkdir(parents=True, exist_ok=True)
    # If another terminal or job is at work on this run, wait for it.
    lock = FileLock(run.folder / "lock")
    with lock if accelerator.is_main_process else nullcontext():
        accelerator.wait_for_everyone()
        if not run.is_scored(split):
            _fit_and_predict(run, split, accelerator)
        accelerator.wait_for_everyone()
    accelerator.free_memory()


def _fit_and_predict(run: Run, split: Split, accelerator: Accelerator) -> None:
    accelerator.print(f"{run}: working on {split}", flush=True)
    began = provenance()
    account = run.folder / "compute.json"
    meter = Meter(account, _device(accelerator), accelerator.num_processes)
    splits, labels = run.dataset.splits, run.dataset.labels
    job = Job(splits["train"], labels, run.seed, run.folder, accelerator, meter.save)
    method = importlib.import_module(f"study.methods.{run.settings.kind}")
    set_seed(run.seed)
    predict = method.fit(run.settings, job)
    inputs = [example.input for example in splits[split]]
    with accelerator.split_between_processes(inputs) as share:
        predictions = gather_object(predict(share))
    if accelerator.is_main_process:
        meter.save()
        write_json(run.file(split), began | _record(run, split, predictions))


def _record(run: Run, split: Split, predictions: list[str]) -> dict[str, object]:
    examples = run.dataset.splits[split]
    targets = [example.target for example in examples]
    return {
        "config": run.config.text,
        "settings": msgspec.to_builtins(run.settings),
        "seed": run.seed,
        "data": run.dataset.fingerprint,
        "metrics": {
            name: seed_scores(metric.tally(targets, [predictions])).item()
            for name, metric in METRICS[run.config.task].items()
        },
        # By id, so that the record can be committed without the data.
        "predictions": {e.id: p for e, p in zip(examples, predictions, strict=True)},
    }


def _device(accelerator: Accelerator) -> str:
    if accelerator.device.type == "cuda":
        return torch.cuda.get_device_name(accelerator.device)
    return accelerator.device.type.upper()
