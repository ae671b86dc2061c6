"""A pytest plugin that holds each part to its bans, as the hidden tests do."""

import os
import sys
from collections.abc import Generator
from contextlib import AbstractContextManager, suppress
from operator import attrgetter
from pathlib import Path
from types import CodeType
from unittest.mock import patch

import pytest

from coursekit.bans import enforced, install
from coursekit.parts import read_bans

__all__ = ["pytest_pycollect_makemodule", "pytest_runtest_call"]


def in_inner_runs() -> AbstractContextManager[object]:
    """Load this plugin in the runs that find hints, which read no `conftest.py`."""
    return patch.dict(os.environ, PYTEST_PLUGINS=__name__)


def pytest_pycollect_makemodule(module_path: Path) -> None:
    """Guard the built-ins before a test imports the student's code."""
    homework = module_path.parent.parent
    bans = [ban for each in read_bans(homework).values() for ban in each]
    install(bans, homework.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    mark, homework = item.get_closest_marker("part"), item.path.parent.parent
    part = mark.args[0] if mark else ""
    # The test itself may call the built-in, to check the part against it.
    with enforced(read_bans(homework).get(part, ()), _code_of(part, homework)):
        return (yield)


def _code_of(part: str, homework: Path) -> CodeType | None:
    topic, _, qualname = part.partition(".")
    with suppress(KeyError, AttributeError):
        module = sys.modules[f"{homework.name}.{topic}"]
        return attrgetter(f"{qualname}.__code__")(module)
    return None
