"""Make a worker as like the student's own machine as the sandbox allows."""

import errno
import importlib
import runpy
import traceback
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch

import coursekit

_START_PROCESSES = (
    "asyncio",
    "concurrent.futures.process",
    "multiprocessing",
    "subprocess",
)


def without_compiler() -> None:
    """Compiling changes no answer, and needs a process that a worker cannot start."""

    def unchanged(model: Any = None, *_: object, **__: object) -> Any:
        return unchanged if model is None else model

    vars(torch).update(compile=unchanged)
    vars(torch.compiler).update(disable=unchanged)
    vars(torch.jit).update(script=unchanged, trace=unchanged)


def lay_out(package: str, files: dict[str, bytes]) -> Path:
    """Write the student's own files into the worker's folder, and return that."""
    top = Path.cwd()
    (top / package).mkdir(exist_ok=True)
    for name, data in files.items():
        with suppress(OSError):  # Two folders may have a file and a folder of one name.
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(data)
    for name in files:
        if name.startswith("coursekit/") and name.endswith(".py"):
            _add_to_coursekit(top, Path(name))
    return top


def _add_to_coursekit(top: Path, file: Path) -> None:
    """What a student added is found. What the release has stays ours."""
    kit = Path(coursekit.__file__).parent
    ours = next(each for each in (file, *file.parents) if (kit.parent / each).exists())
    with suppress(Exception):  # It then fails where the student imports it.
        name = ".".join(ours.with_suffix("").parts).removesuffix(".__init__")
        module = importlib.import_module(name)
        if ours == file:
            vars(module)["__getattr__"] = partial(_added_name, top / file)
        else:
            module.__path__.append(str(top / ours))


def _added_name(file: Path, name: str) -> Any:
    if name.startswith("__") or name not in _names_in(file):
        raise AttributeError(f"coursekit's {file.name} has no {name}")
    return _names_in(file)[name]


@cache
def _names_in(file: Path) -> dict[str, Any]:
    return runpy.run_path(str(file))


def is_a_refused_process(error: BaseException | None) -> bool:
    """Tell whether `error` comes of the sandbox's refusal to start a process."""
    for _ in range(10):  # The chain of causes may be a circle.
        if error is None:
            return False
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, PermissionError) and frames:
            modules = (str(each.f_globals.get("__name__")) for each in frames)
            forks = error.errno == errno.EPERM and "fork" in frames[-1].f_code.co_names
            if forks or any(name.startswith(_START_PROCESSES) for name in modules):
                return True
        error = error.__cause__ or error.__context__
    return False
