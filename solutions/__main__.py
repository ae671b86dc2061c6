"""Run experiments on the references: `python -m solutions hw1 [EXPERIMENT] [--tiny]`.

With no experiment named, it runs them all, and reports the time and memory of each.
"""

import importlib
import os
import sys
import time
from pathlib import Path

from coursekit.experiments import describe_experiments, main

HERE = Path(__file__).parent


def run_one(package: str, arguments: list[str]) -> None:
    # The homework now finds each topic here first, and its experiments as before.
    importlib.import_module(package).__path__.insert(0, str(HERE / package))
    experiment, *options = arguments
    main(package, [experiment, "--out", f"build/experiments/{package}", *options])


def run_all(package: str, options: list[str]) -> None:
    for name in describe_experiments(HERE.parent / package):
        print(f"\n=== {package} {name}", flush=True)
        start = time.perf_counter()
        command = [sys.executable, "-m", "solutions", package, name, *options]
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        if status:
            sys.exit(f"{name} failed.")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"=== {time.perf_counter() - start:.0f} s, {megabytes:,.0f} MB")


if __name__ == "__main__":
    homework, *rest = sys.argv[1:] or [""]
    names = [each.name for each in HERE.glob("hw*/") if each.name.startswith(homework)]
    if len(names) != 1:
        sys.exit(__doc__)
    if rest and not rest[0].startswith("-"):
        run_one(names[0], rest)
    else:
        run_all(names[0], rest)
