"""The command behind `python -m <homework>`: list its experiments, or run one.

An experiment is a module in the homework's `experiments` folder with `run(lab)`, and
perhaps `add_options(parser)`. The first line of its docstring describes it.
"""

import argparse
import ast
import importlib
import io
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from coursekit.errors import Problem
from coursekit.parts import functions, read_topics


def main(package: str, arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show any text.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    folder = Path(importlib.import_module(package).__file__ or "").parent
    experiments = describe_experiments(folder)
    if not arguments or arguments[0] not in experiments:
        print(f"Usage: python -m {package} EXPERIMENT [--text FILE] [--tiny] [--help]")
        print()
        for name, description in experiments.items():
            print(f"  {name:14}{description}")
        if arguments and arguments[0] not in ("-h", "--help"):
            sys.exit(f'\nThere is no experiment "{arguments[0]}".')
        return
    try:
        _run(package, folder, arguments[0], arguments[1:])
    except NotImplementedError as error:
        if not any(str(error) in topic.parts for topic in read_topics(folder)):
            raise
        sys.exit(f"This experiment needs {error}, which is not started.")
    except Problem as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit("\nStopped. If it saved a checkpoint, the same command carries on.")


def describe_experiments(homework: Path) -> dict[str, str]:
    """Read the docstrings without importing anything, which would take seconds."""
    return {
        file.stem: (ast.get_docstring(module) or "").partition("\n")[0]
        for file in sorted(homework.glob("experiments/*.py"))
        for module in [ast.parse(file.read_bytes())]
        if "run" in functions(module)
    }


def _run(package: str, folder: Path, name: str, arguments: Sequence[str]) -> None:
    import torch  # Only now, so that listing the experiments is quick.

    from coursekit.lab import Lab

    experiment = importlib.import_module(f"{package}.experiments.{name}")
    parser = _parser(f"python -m {package} {name}", experiment.__doc__, folder)
    if hasattr(experiment, "add_options"):
        experiment.add_options(parser)
    options = parser.parse_args(arguments)
    random.seed(options.seed)
    torch.manual_seed(options.seed % 2**32)
    experiment.run(Lab(package, options))
    if options.tiny:
        print("--tiny only shows that the code runs. Its numbers mean nothing.")


def _parser(command: str, about: str | None, homework: Path) -> argparse.ArgumentParser:
    """Make a parser of the options that every experiment has."""
    parser = argparse.ArgumentParser(command, description=about)
    add = parser.add_argument
    add("--text", type=Path, metavar="FILE", help="your own text, in UTF-8")
    add("--tiny", action="store_true", help="a trial that takes seconds")
    add("--seed", type=int, default=0)
    add("--device", help="cpu, cuda or mps; by default, the best there is")
    add("--out", type=Path, default=homework / "results", metavar="FOLDER")
    return parser
