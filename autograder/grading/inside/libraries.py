"""Make it look as if no library were installed but those that the course allows."""

import re
import site
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from types import ModuleType

from coursekit.imports import not_allowed

# A worker cannot take a probe or give an answer without these.
_NEEDED = {"autograder", "cloudpickle", "coursekit", "msgspec", "numpy", "torch"}
_EVERY = DistributionFinder.Context()


@dataclass(frozen=True)
class Libraries:
    modules: frozenset[str]  # As `import` names them: "sklearn".
    distributions: frozenset[str]  # As pip names them: "scikit-learn".
    blocked: frozenset[str]


def hide_others(libraries: Libraries) -> None:
    """Run in the fork server, before any worker is forked."""
    finder = _AllowedOnly(libraries)
    sys.meta_path[sys.meta_path.index(PathFinder)] = finder
    sys.meta_path.append(_Explanation(libraries.blocked))
    # torch imports some packages, such as dill, if they happen to be installed.
    loaded = list(sys.modules)
    hidden = {name for name in loaded if "." not in name and finder.hides(name)}
    for name in loaded:
        if name.partition(".")[0] in hidden:
            del sys.modules[name]


class _AllowedOnly:
    """Stands in for the finder that searches `sys.path`."""

    invalidate_caches = staticmethod(PathFinder.invalidate_caches)

    def __init__(self, libraries: Libraries) -> None:
        self._libraries = libraries
        self._allowed = libraries.modules | _NEEDED
        self._folders = _library_entries()
        self._with_standard = list(sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None and name not in self._allowed:
            # A student's own file of that name is still found.
            is_blocked = name in self._libraries.blocked
            closed = self._with_standard if is_blocked else self._folders
            path = [each for each in sys.path if each not in closed]
        return PathFinder.find_spec(name, path, target)

    def find_distributions(
        self, context: DistributionFinder.Context = _EVERY
    ) -> Iterator[Distribution]:
        """Some libraries ask `importlib.metadata` whether another is installed."""
        names = self._libraries.distributions
        if context.name:
            names &= {re.sub(r"[-_.]+", "-", context.name).lower()}
        for name in sorted(names):
            one = DistributionFinder.Context(name=name, path=context.path)
            yield from PathFinder.find_distributions(one)

    def hides(self, name: str) -> bool:
        if name in self._allowed or name in sys.stdlib_module_names:
            return False
        return PathFinder.find_spec(name, self._folders) is not None


class _Explanation:
    """The last finder, which says why an import is about to fail."""

    def __init__(self, blocked: frozenset[str]) -> None:
        self._blocked = blocked

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        # `importlib.util.find_spec` comes here too, and must get None.
        is_import = sys._getframe(2).f_code.co_name == "_find_and_load_unlocked"
        is_blocked = name in self._blocked
        is_other = path is None and name not in sys.stdlib_module_names
        if is_import and (is_blocked or is_other):
            raise not_allowed(name, is_blocked)


def _library_entries() -> list[str]:
    """List the entries of `sys.path` that hold what pip has installed."""
    homes: list[str | Path] = [*site.getsitepackages(), site.getusersitepackages()]
    homes.append(Path(sys.modules["torch"].__path__[0]).parent)
    resolved = [Path(home).resolve() for home in homes]
    return [
        entry
        for entry in sys.path
        if any(map(Path(entry).resolve().is_relative_to, resolved))
    ]
