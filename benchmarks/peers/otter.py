"""Otter-Grader without Docker: `otter generate`, and then a Jupyter kernel for each."""

import shutil
import sys
import tempfile
from pathlib import Path

from otter.api import grade_submission

from benchmarks.peers.checks import FILE, PACKAGE, Check
from benchmarks.processes import run

_OTTER = Path(sys.executable).with_name("otter")
_HEAD = """\
from otter.test_files import test_case
from benchmarks.peers.checks import run_check

OK_FORMAT = False
name = "{part}"
"""
_TEST = """
@test_case(name="{number}", points={weight})
def test_{number}():
    run_check({number})
"""


class Otter:
    def __init__(self, checks: list[Check], pickled: bytes, folder: Path) -> None:
        self._zip = folder / "autograder.zip"
        files = {check.part: _HEAD.format(part=check.part) for check in checks}
        for number, check in enumerate(checks):
            files[check.part] += _TEST.format(number=number, weight=check.weight)
        (folder / "tests").mkdir(parents=True)
        for part, text in files.items():
            (folder / "tests" / f"{part}.py").write_text(text)
        (folder / FILE).write_bytes(pickled)
        run([_OTTER, "generate", FILE], folder)

    def grade(self, submission: Path) -> list[bool]:
        """Use its API, the quicker way for a class: Otter is imported only once."""
        with tempfile.TemporaryDirectory() as scratch:
            zipped = _zipped(submission, Path(scratch))
            results = grade_submission(zipped, str(self._zip), quiet=True)
        passed = {
            int(each.test_case.name): each.passed
            for file in results.results.values()
            for each in file.test_case_results
        }
        return [passed[number] for number in sorted(passed)]

    def grade_cold(self, submission: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            zipped = _zipped(submission, Path(scratch))
            run([_OTTER, "run", "--autograder", self._zip, zipped], Path(scratch))


def _zipped(submission: Path, scratch: Path) -> str:
    files = scratch / "files"
    shutil.copytree(submission, files / PACKAGE)
    (files / "main.py").write_text(f"import {PACKAGE}\n")  # Otter takes one script.
    return shutil.make_archive(str(files), "zip", files)
