"""Measure what diagnosis adds to the CPU time for a class."""

import shutil
import sys
import tempfile
from pathlib import Path

from autograder.course.homework import Homework, load_homework
from autograder.course.layout import Layout
from benchmarks.cohort import write_class
from benchmarks.processes import cpu_seconds


def measure(homework: Homework, folder: Path) -> tuple[float, float]:
    """Grade one class with a copy of the course, and again without its catalogue."""
    students, course = write_class(homework, folder / "class"), folder / "course"
    for name in ("autograder", "coursekit", "solutions", homework.name):
        shutil.copytree(homework.layout.root / name, course / name)
    shutil.copy(homework.settings_file, course)

    def grade(out: str) -> float:
        arguments = [homework.name, *students, "--out", folder / out]
        command = [sys.executable, "-m", "autograder", "grade", *map(str, arguments)]
        return cpu_seconds(command, course)

    with_hints = grade("with")
    shutil.rmtree(Layout(course).mistakes)
    return with_hints, grade("without")


if __name__ == "__main__":
    for name in sys.argv[1:] or Layout().homeworks():
        with tempfile.TemporaryDirectory() as scratch:
            on, off = measure(load_homework(name), Path(scratch))
        print(f"{name:18} {on:6.1f} s of CPU, {off:6.1f} without: {on / off - 1:+.1%}")
