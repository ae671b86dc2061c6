"""gradescope-utils, as in Gradescope's Python example: unittest, and a process each."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.peers.checks import FILE, PACKAGE, Check
from benchmarks.processes import run

_RUN_TESTS = """\
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

with open("results.json", "w") as results:
    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.discover("tests"))
"""
_HEAD = """\
import unittest
from gradescope_utils.autograder_utils.decorators import weight
from benchmarks.peers.checks import run_check

class Homework(unittest.TestCase):
"""
_TEST = """
    @weight({weight})
    def test_{number:04}(self):
        run_check({number})
"""


class GradescopeUtils:
    def __init__(self, checks: list[Check], pickled: bytes, folder: Path) -> None:
        self._source = folder
        tests = (_TEST.format(weight=x.weight, number=n) for n, x in enumerate(checks))
        (folder / "tests").mkdir(parents=True)
        (folder / "tests/test_homework.py").write_text(_HEAD + "".join(tests))
        (folder / "run_tests.py").write_text(_RUN_TESTS)
        (folder / FILE).write_bytes(pickled)

    def grade(self, submission: Path) -> list[bool]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(self._source, Path(scratch, "source"))
            shutil.copytree(submission, folder / PACKAGE)
            run([sys.executable, "run_tests.py"], folder)
            results = json.loads((folder / "results.json").read_bytes())
        return [test["status"] == "passed" for test in results["tests"]]
