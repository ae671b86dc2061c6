"""Block the built-ins that would do a whole part. This stops shortcuts, not attacks."""

import functools
import pkgutil
from collections.abc import Collection, Iterable
from typing import Any

active: Collection[str] = ()  # The names that the part being graded may not call.


class NotAllowed(RuntimeError):
    """A part called a built-in that its docstring rules out."""


def install(names: Iterable[str]) -> None:
    """Wrap each function before any student code can import it under another name."""
    for name in names:
        owner, attribute, function = find(name)
        setattr(owner, attribute, _guarded(name, function))


def find(name: str) -> tuple[object, str, Any]:
    """Return the module or class that has a function, its name there, and itself."""
    path, _, attribute = name.rpartition(".")
    owner = pkgutil.resolve_name(path)
    return owner, attribute, getattr(owner, attribute)


def _guarded(name: str, function: Any) -> Any:
    @functools.wraps(function, updated=())
    def guard(*args: Any, **kwargs: Any) -> Any:
        if name in active:
            raise NotAllowed(
                f"{name} is not allowed in this part, as its docstring says: "
                "write it yourself."
            )
        return function(*args, **kwargs)

    return guard
