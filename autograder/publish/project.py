"""Write the repository that a team starts its final project from."""

import tomllib
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.layout import Layout
from autograder.errors import CourseError
from autograder.publish.folders import Files, coursekit_files, write_folder
from autograder.publish.leaks import refuse_leaks
from autograder.publish.packages import pinned
from autograder.publish.rendering import render_requirements

# By name, so that nothing left by a trial inside the template is ever released.
_TEMPLATE_FILES = [
    "README.md",
    "Makefile",
    "pyproject.toml",
    "study.toml",
    ".gitignore",
    ".github/workflows/*.yml",
    "docs/*.md",
    "examples/*.toml",
    "study/**/*.py",
    "tests/*.py",
    "writing/*.typ",
    "writing/*.bib",
]


def write_project(any_homework: Homework, out: Path) -> None:
    """Write every file, or none. A homework is the way to the course's secrets."""
    files = _project_files(any_homework.layout)
    refuse_leaks(files, any_homework)
    write_folder(files, out)


def _project_files(layout: Layout) -> Files:
    template = layout.root / "project_template"
    if not template.is_dir():
        raise CourseError(f"There is no {template}. Release from the checkout.")
    files = {
        path.relative_to(template).as_posix(): path.read_bytes()
        for pattern in _TEMPLATE_FILES
        for path in sorted(template.glob(pattern))
        if path.is_file()
    }
    files["requirements.txt"] = _requirements(files["pyproject.toml"], layout)
    return files | coursekit_files()


def _requirements(pyproject: bytes, layout: Layout) -> bytes:
    """Pin each of the template's dependencies to the course's tested version."""
    needed = tomllib.loads(pyproject.decode())["project"]["dependencies"]
    heading = "The versions that the template was tested with."
    return render_requirements(pinned(needed, layout), heading).encode()
