"""Have the public tests refuse the imports that the hidden tests would refuse."""

import builtins
import importlib
import importlib.util
import json
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

RULES = Path(__file__).with_name("packages.json")  # Only a release has it.
_TOP = Path(__file__).resolve().parent.parent
_NOT_GRADED = {"coursekit", "experiments", "tests"}
_find_spec = importlib.util.find_spec


def not_allowed(name: str, blocked: bool) -> ModuleNotFoundError:
    """Return the error for an import, in the same words here and when graded."""
    why = (
        f"{name} is not allowed in this course"
        if blocked
        else "it is not one of your files, nor a package that this course allows"
    )
    return ModuleNotFoundError(f"No module named {name!r}: {why}", name=name)


@cache
def refuse_other_packages() -> None:
    """From now on, your own modules see only the packages that the course allows.

    A finder on `sys.meta_path` would not do: it never hears of a package that
    pytest or torch has already imported.
    """
    if not RULES.exists():
        return
    rules = json.loads(RULES.read_text(encoding="utf-8"))
    allowed, blocked = {*rules["allowed"], *sys.stdlib_module_names}, rules["blocked"]

    def refusal(name: str, caller: FrameType) -> ModuleNotFoundError | None:
        top = name.partition(".")[0]
        if not top or (top in allowed and top not in blocked):
            return None
        if not _is_graded(caller.f_code.co_filename) or _is_yours(top):
            return None
        return not_allowed(top, top in blocked)

    def import_statement(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        __tracebackhide__ = True
        if not level and (error := refusal(name, sys._getframe(1))):
            raise error
        return real_statement(name, globals, locals, fromlist, level)

    def import_module(name: str, package: str | None = None) -> Any:
        __tracebackhide__ = True
        if error := refusal(name, sys._getframe(1)):
            raise error
        return real_import_module(name, package)

    def find_spec(name: str, package: str | None = None) -> Any:
        return None if refusal(name, sys._getframe(1)) else _find_spec(name, package)

    real_statement, builtins.__import__ = builtins.__import__, import_statement
    real_import_module, importlib.import_module = importlib.import_module, import_module
    importlib.util.find_spec = find_spec


@cache
def _is_graded(file: str) -> bool:
    """Tell whether a file is one that the student wrote and the grader will run."""
    path = Path(file)
    if not path.is_absolute() or not _is_in_the_repository(path):
        return False
    is_a_test = path.name.startswith(("test_", "conftest."))
    folders = path.resolve().relative_to(_TOP).parts
    return not is_a_test and _NOT_GRADED.isdisjoint(folders)


def _is_yours(name: str) -> bool:
    try:
        spec = _find_spec(name)
    except ValueError:  # No file stands behind it, as with __main__.
        return True
    if spec is None:
        return False
    places = spec.submodule_search_locations or [spec.origin or ""]
    return any(_is_in_the_repository(Path(place)) for place in places)


def _is_in_the_repository(path: Path) -> bool:
    """An environment that was made inside it does not count."""
    path = path.resolve()
    libraries = (sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    return path.is_relative_to(_TOP) and not any(
        path.is_relative_to(Path(folder).resolve()) for folder in libraries
    )
