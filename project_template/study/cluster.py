"""Send each run to a job of its own through submitit, and wait for them all."""

import submitit
from submitit.core.utils import FailedJobError

from coursekit.errors import Problem
from study.config import Split
from study.runner import execute
from study.runs import RUNS, Run


class _Task(submitit.helpers.Checkpointable):
    """Being `Checkpointable`, it is queued again if pre-empted, and then resumes."""

    def __call__(self, run: Run, split: Split) -> None:
        execute(run, split)


def submit(runs: list[Run], split: Split, place: str) -> None:
    config, cluster = runs[0].config, runs[0].config.cluster
    logs = RUNS / config.name / "logs"
    try:
        executor = submitit.AutoExecutor(logs, cluster=place)
    except RuntimeError as error:
        raise Problem(f"{error}\nRun this on the cluster's login node.") from error
    executor.update_parameters(
        name=config.name,
        timeout_min=cluster.minutes,
        slurm_partition=cluster.partition,
        slurm_account=cluster.account,
        slurm_gpus_per_node=cluster.gpus or None,
        slurm_cpus_per_task=cluster.cpus,
        slurm_mem=f"{cluster.memory_gb}G",
        slurm_array_parallelism=cluster.at_once,
    )
    # Slurm keeps a queue. The local executor would start every job at once.
    size = len(runs) if place == "slurm" else cluster.at_once
    task = _Task()  # type: ignore[no-untyped-call]
    failures = []
    for start in range(0, len(runs), size):
        wave = runs[start : start + size]
        try:
            jobs = executor.map_array(task, wave, [split] * len(wave))
        except FailedJobError as error:
            raise Problem(f"Slurm refused what [cluster] asks for: {error}") from error
        for run, job in zip(wave, jobs, strict=True):
            print(f"{run}: job {job.job_id} is working on {split}", flush=True)
        failures += [
            f"{run}: see {job.paths.stderr}"
            for run, job in zip(wave, jobs, strict=True)
            if job.exception()
        ]
    if failures:
        heading = "These runs failed. The others are saved."
        raise Problem("\n  ".join([heading, *failures]))
