"""What a student has to install, and in which versions."""

import re
from collections.abc import Iterable

from autograder.course.homework import Homework
from autograder.course.layout import Layout
from autograder.errors import CourseError

# With the oldest version of each that a student may keep.
_ALWAYS = {
    "torch": "2.4",
    "numpy": "1.26",
    "jaxtyping": "0.2.34",
    "pytest": "8.0",
    "matplotlib": "3.8",
    "tabulate": "0.9",
    "tqdm": "4.66",
}
_IF_IMPORTED = {
    "huggingface_hub": "0.30",
    "safetensors": "0.4",
    "tokenizers": "0.21",
    "transformers": "5.0",
}


def student_packages(homework: Homework) -> dict[str, str]:
    """Map each package that the homework needs to its oldest version."""
    files = homework.folder.glob("experiments/*.py")
    code = "\n".join(file.read_text(encoding="utf-8") for file in files)
    imported = re.findall(r"^ *(?:from|import) (\w+)", code, re.M)
    return _ALWAYS | {name: v for name, v in _IF_IMPORTED.items() if name in imported}


def pinned(requirements: Iterable[str], layout: Layout) -> list[str]:
    """Return the line of `constraints.txt` for each, with the tested version."""
    constraints = layout.top_file("constraints.txt").read_text(encoding="utf-8")
    pins = {_package(line): line for line in constraints.splitlines() if "==" in line}
    try:
        return [pins[_package(requirement)] for requirement in requirements]
    except KeyError as error:
        raise CourseError(
            f"The release needs {error}, which constraints.txt does not pin."
        ) from error


def _package(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")
