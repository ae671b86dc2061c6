"""The pytest plugin: collect the hidden tests once, and run them again and again."""

import sys
import traceback
from collections.abc import Callable, Generator
from contextlib import chdir
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from autograder.course.bans import bans_of
from autograder.course.homework import Homework
from autograder.errors import AutograderError, CourseError
from autograder.grading.cases import Case, make_cases
from autograder.grading.exchanges import Exchange
from autograder.grading.trial import Trial
from coursekit import bans
from coursekit.parts import Ban

_UNUSED_PLUGINS = """
    cacheprovider capture doctest faulthandler junitxml logging pastebin stepwise
    terminal threadexception unittest unraisableexception warnings
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Verdict:
    """What came of one test."""

    credit: float
    reason: str = ""
    exchanges: tuple[Exchange, ...] = ()
    leaderboard_value: Any = None
    failed_at: tuple[int, ...] = ()  # The line in each frame, if an assertion failed.

    @property
    def passed(self) -> bool:
        return self.credit == 1

    @property
    def has_wrong_value(self) -> bool:
        """Tell whether the test rejected a value, and not just the lack of one."""
        faulty = [each for each in self.exchanges if each.fault]
        rejected = () if self.passed else faulty or self.exchanges
        return any(not (each.got.raised or each.got.lost) for each in rejected)


class Fixtures:
    """What a hidden test can ask for."""

    __name__ = "autograder"  # The plugin's name in pytest.
    trial: Trial

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "part(name): the part that a test grades")

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return self.trial.rng

    @pytest.fixture
    def compare(self) -> Callable[..., None]:
        return self.trial.compare

    @pytest.fixture
    def observe(self) -> Callable[..., Any]:
        return self.trial.observe


class Suite(Fixtures):
    """The hidden tests of one homework, by part."""

    def __init__(self, homework: Homework) -> None:
        self.cases: dict[str, list[Case]] = {part: [] for part in homework.parts}
        self.blocked: dict[str, tuple[Ban, ...]] = dict.fromkeys(homework.parts, ())
        self._homework = homework
        self._failure: BaseException | None = None

    def open(self, use: Callable[[], None]) -> None:
        """Collect the tests, and call `use` while pytest's session is open."""
        graders = self._homework.layout.graders
        files = [self._homework.grader_file(topic) for topic in self._homework.topics]
        options = [
            "--config-file=/dev/null",
            "--assert=plain",
            "--import-mode=importlib",
        ]
        options += [f"--rootdir={graders}", f"--confcutdir={graders}"]
        options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
        self._use = use
        self._problem: BaseException | None = CourseError("pytest could not start.")
        with chdir(graders):  # pytest misreads a path that has "[" or "::" in it.
            names = (str(file.relative_to(graders)) for file in files)
            pytest.main([*options, *names], plugins=[self])
        if self._problem:
            raise self._problem

    def run(self, case: Case, trial: Trial) -> Verdict:
        self.trial, self._failure = trial, None
        # Naming the graders' folder as what comes next keeps it set up.
        folder: Any = case.item.getparent(pytest.Directory)
        reports = runtestprotocol(case.item, log=False, nextitem=folder)
        failure, exchanges = trial.difference or self._failure, tuple(trial.exchanges)
        credit, value = case.credit(not failure), case.take("leaderboard_value")
        if isinstance(self._failure, AutograderError):
            raise self._failure
        if isinstance(failure, AssertionError | pytest.fail.Exception) and exchanges:
            reason = str(failure).strip() or "Your output does not have this property."
        elif _is_from_odd_data(failure) and any(each.observed for each in exchanges):
            reason = "Your output is not of the kind that the docstring describes."
        elif failure:
            problem = f"The hidden test {case.name} raised {type(failure).__name__}."
            raise CourseError(problem) from failure
        elif not exchanges or not all(report.passed for report in reports):
            details = "\n".join(report.longreprtext for report in reports)
            problem = f"The hidden test {case.name} did not run a probe to its end."
            raise CourseError(problem) from RuntimeError(details)
        else:
            reason = (
                "" if credit == 1 else "This earns only part of the points, or none."
            )
        frames = traceback.walk_tb(self._failure and self._failure.__traceback__)
        return Verdict(credit, reason, exchanges, value, tuple(n for _, n in frames))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._failure = RuntimeError(report.longreprtext)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if self._failure:
                raise CourseError(
                    "A hidden grader cannot be imported."
                ) from self._failure
            self._index(
                [item for item in session.items if isinstance(item, pytest.Function)]
            )
            self._use()
            self._problem = None
        except Exception as error:  # pytest would swallow it.
            self._problem = error
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, object, object]:
        """Keep a test's failure from pytest, which is slow to format one."""
        try:
            return (yield)
        except (Exception, pytest.fail.Exception) as failure:
            self._failure = failure
            return True

    def _index(self, items: list[pytest.Function]) -> None:
        for case in make_cases(items):
            self.cases[case.part].append(case)
        self.blocked |= bans_of(self._homework)
        for name in {ban.function for each in self.blocked.values() for ban in each}:
            try:
                bans.find(name)
            except (ImportError, AttributeError, ValueError) as error:
                raise CourseError(
                    f"BLOCKED names {name}, which is not there."
                ) from error
        # A worker cannot import the graders, so their helpers travel with each probe.
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if file.startswith(f"{self._homework.layout.graders}/"):
                cloudpickle.register_pickle_by_value(module)


def _is_from_odd_data(failure: BaseException | None) -> bool:
    """Tell whether an answer of the wrong kind could make a test raise `failure`."""
    kinds = (
        TypeError,
        ValueError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RuntimeError,
    )
    return isinstance(failure, (*kinds, StopIteration))
