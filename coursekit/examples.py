"""Run the public tests quietly, and record what a part gives on their examples."""

import dataclasses
import io
import os
import random
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import chdir, redirect_stdout
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any
from unittest.mock import patch

import pytest
import torch

# For each test that fails: what it raised, and then the values that it had seen.
Failures = dict[str, list[Any]]
_MOST_VALUES = 150
_OPTIONS = [
    "--noconftest",
    "--override-ini=addopts=",
    "--capture=sys",
    "-Wignore",
    *(f"-pno:{name}" for name in ("cacheprovider", "debugging", "unraisableexception")),
]


class TooSlow(BaseException):
    """Not an `Exception`, so that the code which it stops does not catch it."""


class Examples:
    """A pytest plugin. `failures` can be called, again and again, while `open` runs."""

    def __init__(self, homework: Path, seconds: float = 2) -> None:
        # For each part that has been tried, the functions that its tests called.
        self.reached: dict[str, set[str]] = {}
        self._homework = homework
        self._seconds = seconds
        self._tests: dict[str, list[pytest.Item]] = {}
        self._compared: list[object] = []

    def open(self, use: Callable[[], object]) -> None:
        self._use, self._started_in = use, Path.cwd()
        with (
            # pytest takes "[" or "::" in a path for a choice of tests, so it must
            # not be handed the names of the folders above.
            chdir(self._homework.parent),
            redirect_stdout(io.StringIO()),
            patch("sys.breakpointhook"),
            patch("pdb.set_trace"),
            patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
        ):
            pytest.main([*_OPTIONS, f"{self._homework.name}/tests"], plugins=[self])

    def failures(self, part: str) -> Failures:
        self._part, self._failures, self.reached[part] = part, Failures(), set()
        for test in self._tests.get(part, []):
            test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
        return self._failures

    def pytest_sessionstart(self) -> None:
        os.chdir(self._started_in)  # The student's code may open a relative path.

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for test in session.items:
            for mark in test.iter_markers("part"):
                self._tests.setdefault(mark.args[0], []).append(test)
        self._use()
        return True

    def pytest_assertrepr_compare(self, left: object) -> None:
        self._compared.append(left)

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(
        self, pyfuncitem: pytest.Function
    ) -> Generator[None, object, object]:
        random.seed(0)
        torch.default_generator.manual_seed(0)
        outputs: list[Any] = []
        self._compared, debugger = [], sys.gettrace()
        sys.settrace(self._tracer(outputs))
        try:
            return (yield)
        except (Exception, TooSlow, pytest.fail.Exception) as error:
            compared = closeness_checked(error)[:1] or self._compared
            values = islice([*_values(compared), *outputs], _MOST_VALUES)
            self._failures[pyfuncitem.name] = [type(error).__name__, *values]
            return True
        finally:
            sys.settrace(debugger)

    def _tracer(self, outputs: list[Any]) -> Callable[..., Any]:
        """Note what the part returns to its callers, and stop a loop that goes on."""
        deadline, depth = time.process_time() + self._seconds, 0
        folder = str(self._homework)

        def trace(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal depth
            code = frame.f_code
            if not code.co_filename.startswith(folder):
                return None
            if time.process_time() > deadline:
                raise TooSlow
            if event in ("call", "return"):
                module = frame.f_globals["__name__"].rpartition(".")[2]
                name = f"{module}.{code.co_qualname}"
                self.reached[self._part].add(name)
                if name == self._part:
                    depth += 1 if event == "call" else -1
                    if not depth and len(outputs) < _MOST_VALUES:
                        outputs.extend(islice(_values(value), _MOST_VALUES))
            return trace

        return trace


def closeness_checked(error: BaseException) -> list[Any]:
    """Return the actual and the expected value, if `assert_close` raised `error`."""
    return [
        frame.f_locals[name]
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_name == "assert_close"
        for name in ("actual", "expected")
    ]


def _values(value: Any) -> Iterator[float | str]:
    """Yield the numbers and words in `value`, with the size of each container."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        value = sorted(value.items(), key=lambda item: repr(item[0]))
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        yield len(value)
        for member in value:
            yield from _values(member)
    elif isinstance(value, float):
        yield float(f"{value:.6g}")
    else:
        yield value if isinstance(value, int | str) else type(value).__name__
