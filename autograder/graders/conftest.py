"""Let plain pytest run a hidden grader on the reference, to debug it in one process."""

import importlib
import pickle
from pathlib import Path

import torch

from autograder.grading.plugin import Fixtures
from autograder.grading.runner import Answer
from autograder.grading.trial import Trial
from autograder.sandbox.plain import flatten, restore


class ReferenceOnly(Fixtures):
    def pytest_runtest_setup(self, item):
        folder = item.path.parent
        if folder.parent != Path(__file__).parent:
            return
        homework = importlib.import_module(f"solutions.{folder.name}")
        for grader in folder.glob("test_*.py"):
            importlib.import_module(
                f".{grader.stem.removeprefix('test_')}", homework.__name__
            )

        def ask(probe):
            torch.manual_seed(probe.seed)
            return Answer(restore(flatten(pickle.loads(probe.pickled)(homework))))

        self.trial = Trial(item.nodeid, ask, ask)


def pytest_configure(config):
    if not config.pluginmanager.has_plugin("autograder"):
        config.pluginmanager.register(ReferenceOnly())
