"""A pytest plugin that makes the public tests speak of parts, and give hints."""

import gc
import textwrap
from contextlib import suppress
from pathlib import Path

import pytest
import torch

from coursekit.examples import closeness_checked
from coursekit.hints import find_hints
from coursekit.imports import refuse_other_packages
from coursekit.parts import read_topics
from coursekit.symptoms import symptom
from coursekit.testing_bans import *  # noqa: F403
from coursekit.testing_bans import in_inner_runs

# For each homework's folder, the parts that were started and failed.
_FAILED = pytest.StashKey[dict[Path, list[str]]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "part(name): the part that a test checks")
    config.stash[_FAILED] = {}
    refuse_other_packages()
    gc.freeze()  # Or each collection of garbage would look through all of torch.


def pytest_itemcollected(item: pytest.Item) -> None:
    """Let `-k` select the tests of a part by its name."""
    item.extra_keyword_matches.update(
        mark.args[0] for mark in item.iter_markers("part")
    )


def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> pytest.TestReport | None:
    """Report a part's test that raised. With None, pytest makes its usual report."""
    mark = item.get_closest_marker("part")
    if not mark or not call.excinfo:
        return None
    part, homework = mark.args[0], item.path.parent.parent
    if call.excinfo.errisinstance(NotImplementedError):
        return _not_started(item, call, part, undone=str(call.excinfo.value))
    report = pytest.TestReport.from_item_and_call(item, call)
    if report.failed:
        failed = item.config.stash[_FAILED].setdefault(homework, [])
        if part not in failed:
            failed.append(part)
        if seen := _what_can_be_seen(call.excinfo.value):
            report.sections.append(("Your result", f"{_capitalised(seen)}."))
    return report


def _not_started(
    item: pytest.Item, call: pytest.CallInfo[None], part: str, undone: str
) -> pytest.TestReport | None:
    """Report an untouched part in one line, and skip it if it is not required."""
    topics = read_topics(item.path.parent.parent)
    status = {each: topic.status for topic in topics for each in topic.parts}
    if undone not in status:
        return None
    line = f"{part}: not started"
    if undone != part:
        line = f"{part} needs {undone}, which is not started"
    # Given the real call, pytest would spend its time on a traceback that nobody sees.
    uneventful = pytest.CallInfo.from_call(lambda: None, call.when)
    report = pytest.TestReport.from_item_and_call(item, uneventful)
    if status.get(part) == "required":
        report.outcome, report.longrepr = "failed", line
    else:
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] or 0, line)
    return report


def _what_can_be_seen(error: BaseException) -> str | None:
    with suppress(TypeError, ValueError, RuntimeError):  # They may be anything at all.
        got, expected = map(torch.as_tensor, closeness_checked(error))
        return symptom(got.numpy(force=True), expected.numpy(force=True))
    return None


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, exitstatus: int
) -> None:
    if exitstatus == pytest.ExitCode.TESTS_FAILED:
        for homework, failed in terminalreporter.config.stash[_FAILED].items():
            with in_inner_runs():
                hints = find_hints(homework, failed)
            for part, hint in hints.items():
                terminalreporter.write_sep("-", f"Hint for {part}", yellow=True)
                terminalreporter.write_line(textwrap.fill(_capitalised(hint), 80))
    if terminalreporter.stats.get("skipped"):
        terminalreporter.write_line("Skipped: optional parts that are not started.")
    if exitstatus == pytest.ExitCode.OK and terminalreporter.stats.get("passed"):
        terminalreporter.write_line(
            "These tests are only a sample. The hidden ones check all that the "
            "docstrings say."
        )
