"""Make a worker as like the student's own machine as the sandbox allows."""

import builtins
import importlib
import io
import os
import runpy
import sys
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
import tqdm.std

import coursekit

_plain_open = open


def make_familiar() -> None:
    """Run in the fork server: replace what works for students, but not in a worker."""
    # Compiling changes no answer, and needs a process.
    vars(torch).update(compile=_unchanged)
    vars(torch.compiler).update(disable=_unchanged)
    for name in ("script", "trace"):
        vars(torch.jit)[name] = partial(_only_for_torch, vars(torch.jit)[name])
    # A notebook's progress bar needs a notebook.
    sys.modules["tqdm.notebook"] = vars(tqdm)["notebook"] = tqdm.std
    vars(builtins)["open"] = vars(io)["open"] = _open


def _unchanged(model: Any = None, *_: object, **__: object) -> Any:
    return _unchanged if model is None else model


def _only_for_torch(compile_: Any, *args: Any, **kwargs: Any) -> Any:
    """torch goes on to read the graph of a function that it has scripted itself."""
    is_torchs = sys._getframe(1).f_globals.get("__name__", "").startswith("torch.")
    return (compile_ if is_torchs else _unchanged)(*args, **kwargs)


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


def _open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    """Let code write into a folder that only the student's machine has."""
    try:
        return _plain_open(file, mode, *args, **kwargs)
    except FileNotFoundError:
        if set(mode).isdisjoint("wax"):
            raise
    top, path = Path(tempfile.gettempdir()), Path(os.path.abspath(file))
    path = top / path.relative_to(top if path.is_relative_to(top) else path.anchor)
    path.parent.mkdir(parents=True, exist_ok=True)
    return _plain_open(path, mode, *args, **kwargs)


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
