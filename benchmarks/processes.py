"""Run a command, and measure its CPU time or its memory."""

import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

Command = Sequence[str | Path]
AUTOGRADER = Path(sys.executable).with_name("autograder")
_SECONDS_BETWEEN_LOOKS = 0.05


def run(command: Command, folder: Path | None = None, status: int = 0) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != status:
        sys.exit(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")


def cpu_seconds(command: Command, folder: Path | None = None) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(command, folder)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def peak_megabytes(command: Command) -> float:
    """Add up the processes' proportional set sizes, which count a shared page once."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    if process.returncode:
        sys.exit(f"{command} ended with {process.returncode}.")
    return peak / 2**20
