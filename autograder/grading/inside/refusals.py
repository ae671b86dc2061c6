"""Recognise an error that the student's own machine would not have raised."""

import os
import tempfile
import traceback
from pathlib import Path

from autograder.grading.inside.output import describe

_START_PROCESSES = (
    "asyncio",
    "concurrent.futures.process",
    "multiprocessing",
    "subprocess",
)


def is_a_refusal(error: BaseException | None) -> bool:
    """Tell whether `error` is the sandbox's refusal of what honest code may do."""
    for _ in range(10):  # The chain of causes may be a circle.
        if error is None:
            return False
        if _needs_a_process(error) or _needs_a_file(error) or _needs_a_gpu(error):
            return True
        error = error.__cause__ or error.__context__
    return False


def _needs_a_process(error: BaseException) -> bool:
    last = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    forks = any("fork" in frame.f_code.co_names for frame in last)
    return isinstance(error, PermissionError) and (
        forks or _came_through(error, _START_PROCESSES)
    )


def _needs_a_file(error: BaseException) -> bool:
    """Such as one in /tmp, a hidden one, or one to lock or to set the mode of."""
    if getattr(error, "sqlite_errorname", "") == "SQLITE_PERM":
        return True
    path = Path(os.path.abspath(str(getattr(error, "filename", None) or "/")))
    if path.is_relative_to(tempfile.gettempdir()):
        inside = path.relative_to(tempfile.gettempdir())
        is_hidden = any(name.startswith(".") for name in inside.parts)
        is_missing = isinstance(error, FileNotFoundError)
        return isinstance(error, PermissionError) or (is_missing and is_hidden)
    return isinstance(error, PermissionError) and path.parent == Path("/tmp")


def _needs_a_gpu(error: BaseException) -> bool:
    return _came_through(error, ("torch.cuda",)) or "mps devices" in describe(error)


def _came_through(error: BaseException, packages: tuple[str, ...]) -> bool:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(str(x.f_globals.get("__name__")).startswith(packages) for x in frames)
