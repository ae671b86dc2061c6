"""The packages that students' code may import, wherever it is graded.

As a program, this prints what `course.toml` adds to them, for pip to install.
"""

import inspect
import os
import re
import shlex
import sys
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, distribution

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from autograder.course.layout import Layout
from autograder.course.settings import Settings, read_settings
from autograder.errors import CourseError

# With the oldest version of each that a student may keep. pyproject.toml lists each.
IN_EVERY_RELEASE = {
    "torch": "2.6",
    "numpy": "1.26",
    "jaxtyping": "0.2.34",
    "pytest": "8.0",
    "matplotlib": "3.8",
    "tabulate": "0.9",
    "tqdm": "4.66",
}
FOR_SOME_EXPERIMENTS = {
    "huggingface_hub": "0.30",
    "safetensors": "0.4",
    "tokenizers": "0.21",
    "transformers": "5.0",
}


@dataclass(frozen=True)
class Allowed:
    modules: frozenset[str]  # As `import` names them: "sklearn".
    versions: dict[str, str]  # As pip names them: "scikit-learn".


def allowed_packages(settings: Settings, layout: Layout) -> Allowed:
    """Return all that any release installs, less what is blocked."""
    wanted = [*IN_EVERY_RELEASE, *FOR_SOME_EXPERIMENTS, *settings.extra_packages]
    # Installing a package changes the date of its folder.
    folders = tuple((x, os.stat(x).st_mtime_ns) for x in sys.path if os.path.isdir(x))
    installed, missing = _with_dependencies(tuple(wanted), folders)
    if missing:
        constraints = str(layout.top_file("constraints.txt"))
        pip = [sys.executable, "-m", "pip", "install", "-c", constraints, *missing]
        raise CourseError(
            f"Students may use {', '.join(missing)}, which is not installed here. "
            f"Run: {shlex.join(pip)}"
        )
    modules, versions = set[str](), {}
    for name, package in installed.items():
        if usable := package.modules.difference(settings.blocked_packages):
            modules |= usable
            versions[name] = package.version
    return Allowed(frozenset(modules), versions)


@dataclass(frozen=True)
class _Package:
    version: str
    modules: frozenset[str]
    requirements: list[str]

    def needs(self, extra: str) -> list[Requirement]:
        # A package that only one system gets, such as torch's GPU libraries on
        # Linux, would be importable on some machines and not on others.
        anywhere = {"extra": extra, "platform_system": ""}
        # Most lines are for other extras, and parsing them all is slow.
        lines = (line for line in self.requirements if extra or "extra ==" not in line)
        return [
            each
            for each in map(Requirement, lines)
            if not each.marker or each.marker.evaluate(anywhere)
        ]


@lru_cache(1)
def _with_dependencies(
    wanted: tuple[str, ...], folders: object
) -> tuple[dict[str, _Package], list[str]]:
    """Return each package that `wanted` leads to, and the requirements not met.

    That is slow, so the answer is kept for as long as `folders` are the same.
    """
    installed: dict[str, _Package] = {}
    missing: dict[str, str] = {}
    followed = set()
    pending = [Requirement(each) for each in wanted]
    for number, requirement in enumerate(pending):  # It grows as we go.
        name = canonicalize_name(requirement.name)
        package = installed.get(name) or _read(name)
        # Whether a dependency's version will do is for pip to judge.
        versions = requirement.specifier if number < len(wanted) else SpecifierSet()
        if not package or not versions.contains(package.version, prereleases=True):
            missing.setdefault(name, str(requirement).partition(";")[0])
            continue
        installed[name] = package
        for extra in ["", *requirement.extras]:
            if (name, extra) not in followed:
                followed.add((name, extra))
                pending += package.needs(extra)
    return installed, list(missing.values())


def _read(name: str) -> _Package | None:
    try:
        found = distribution(name)
    except PackageNotFoundError:
        return None
    # importlib's packages_distributions() would do, but it takes a third of a second.
    files = found.read_text("RECORD") or found.read_text("top_level.txt") or ""
    tops = set(re.findall(r"^[^/,\n]+", files, re.M)) - {"__pycache__"}
    names = (inspect.getmodulename(top) or top for top in tops)
    modules = frozenset(filter(str.isidentifier, names))
    metadata = found.metadata
    return _Package(metadata["Version"], modules, metadata.get_all("Requires-Dist", []))


if __name__ == "__main__":
    try:
        course = read_settings(Layout().top_file("course.toml"), Layout())
    except CourseError as error:
        sys.exit(str(error))
    print(*course.extra_packages, sep="\n")
