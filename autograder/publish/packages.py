"""What a student has to install, and in which versions."""

import json
import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from autograder.course.homework import Homework
from autograder.course.layout import Layout
from autograder.course.packages import (
    FOR_SOME_EXPERIMENTS,
    IN_EVERY_RELEASE,
    allowed_packages,
)
from autograder.errors import CourseError


def course_packages(homework: Homework) -> list[str]:
    """List the course's own packages that the homework needs, as pip takes them."""
    files = homework.folder.glob("experiments/*.py")
    code = "\n".join(file.read_text(encoding="utf-8") for file in files)
    imported = re.findall(r"^ *(?:from|import) (\w+)", code, re.M)
    needed = {name: v for name, v in FOR_SOME_EXPERIMENTS.items() if name in imported}
    return [f"{name}>={v}" for name, v in (IN_EVERY_RELEASE | needed).items()]


def pinned(requirements: Iterable[str], layout: Layout) -> list[str]:
    """Return the line of `constraints.txt` for each, with the tested version."""
    pins = _pins(layout)
    try:
        return [pins[_package(requirement)] for requirement in requirements]
    except KeyError as error:
        raise CourseError(
            f"The release needs {error}, which constraints.txt does not pin."
        ) from error


def pinned_extras(homework: Homework) -> list[str]:
    """List the instructor's own packages. A bare name gets its tested version."""
    pins = _pins(homework.layout)
    extras = homework.settings.extra_packages
    return [pins.get(canonicalize_name(extra), extra) for extra in extras]


def import_rules(homework: Homework) -> str:
    """Return the file from which the public tests know what may be imported."""
    allowed = allowed_packages(homework.settings, homework.layout)
    blocked = homework.settings.blocked_packages
    rules = {"allowed": sorted(allowed.modules), "blocked": sorted(blocked)}
    return json.dumps(rules, indent=2) + "\n"


def _pins(layout: Layout) -> dict[str, str]:
    constraints = layout.top_file("constraints.txt").read_text(encoding="utf-8")
    return {_package(line): line for line in re.findall(r"^\w.*", constraints, re.M)}


def _package(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement)[0])
