"""Let given code stand in for a student's: a stub if it is missing, or a substitute.

The skeletons are loaded as a package of their own, so what stands in sees the
skeleton's imports and helpers, whatever the student did to theirs.
"""

import builtins
import inspect
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from autograder.grading.inside.signatures import adapted, of_header
from autograder.syntax.recovery import Damage
from coursekit.parts import NOT_STARTED

GIVEN = "_given"  # The package that the skeletons are loaded as.
_IMMUTABLE = 1 << 8  # Among a type's flags.


class StandIns:
    """Joins one topic's given module to the student's."""

    def __init__(
        self, given: ModuleType, parts: Collection[str], substitutes: Collection[str]
    ) -> None:
        self._given = vars(given)
        self._names = [name for name in self._given if not name.startswith("__")]
        self._classes = {
            name: value
            for name, value in self._given.items()
            if isinstance(value, type) and value.__module__ == given.__name__
        }
        self._stubs = {part: _look_up(given, part) for part in parts}
        # Each substitute, as it was last put in the place of the student's version.
        self._substitutes = {part: self._stubs[part] for part in substitutes}
        # The names under which given code and the tests must find the student's work.
        self._shared = {*self._classes, *(part for part in parts if "." not in part)}
        # As the built-ins of the student's module, this supplies any name that it
        # lacks. Unlike a global, it cannot be taken by a circular import.
        self.fallback = vars(builtins) | {
            name: self._given[name] for name in self._names
        }

    def definitions(self, module: ModuleType) -> dict[str, Any]:
        return {name: vars(module)[name] for name in self._shared & vars(module).keys()}

    def settle(self, module: ModuleType, before: dict[str, Any]) -> None:
        """After a statement: undo its damage, and put the substitutes in place.

        Scratch code such as `loss = loss(x)` would leave a number in a part's place.
        """
        for name, definition in before.items():
            now = vars(module).get(name)
            if now is not definition and not _is_definition(now, self._given[name]):
                setattr(module, name, definition)
        for part in self._substitutes:
            owner, _, name = part.rpartition(".")
            holder = vars(module).get(owner) if owner else module
            if owner and not _is_definition(holder, like=type):
                continue
            theirs = vars(holder).get(name)
            if theirs is not self._substitutes[part]:
                self._substitute(part, theirs, module)
            # It may have been imported from a helper module, whose functions call it.
            home = getattr(theirs, "__globals__", {})
            if not owner and name in home and home is not self._given:
                home[name] = self._substitutes[part]
            setattr(holder, name, self._substitutes[part])

    def _substitute(self, part: str, theirs: object, module: ModuleType) -> None:
        if theirs is not None and theirs is not self._stubs[part]:
            package = module.__name__.partition(".")[0]
            self._substitutes[part] = adapted(self._stubs[part], theirs, package)

    def complete(
        self, module: ModuleType, everyone: Iterable["StandIns"], damage: list[Damage]
    ) -> None:
        """Fill the gaps in the student's module, and point given code at its work."""
        for each in damage:
            if each.qualname in self._substitutes:
                self._substitute(
                    each.qualname, of_header(each.header, vars(module)), module
                )
        self.settle(module, {name: self._given[name] for name in self._shared})
        for name in self._names:
            # What a sibling topic defines stays in the fallback, to follow that topic.
            if not self._is_from_a_sibling(self._given[name]):
                vars(module).setdefault(name, self._given[name])
        for name, original in self._classes.items():
            own = vars(module)[name]
            for member, value in vars(original).items():
                _rebind_super(value, own)
                if _is_lacking(own, member, value):
                    setattr(own, member, value)
        theirs = {id(self._given[name]): vars(module)[name] for name in self._shared}
        for stand_ins in everyone:
            stand_ins.replace(theirs)

    def _is_from_a_sibling(self, value: object) -> bool:
        home = str(getattr(value, "__module__", ""))
        return home != self._given["__name__"] and home.startswith(
            self._given["__package__"]
        )

    def replace(self, by_id: dict[int, Any]) -> None:
        for name in self._names:
            if id(self._given[name]) in by_id:
                self._given[name] = self.fallback[name] = by_id[id(self._given[name])]

    def untouched(self, module: ModuleType, filename: str) -> dict[str, str]:
        """Map each part that is still the skeleton's to the reason."""
        reasons = {}
        for part, stub in self._stubs.items():
            found = _look_up(module, part)
            if found is stub:
                reasons[part] = (
                    f"{filename} has no {part}. "
                    "Was it renamed or deleted, or is it wrongly indented?"
                )
            elif _instructions(found) == _instructions(stub):
                reasons[part] = NOT_STARTED
        return reasons


def _is_definition(value: object, like: object) -> bool:
    if isinstance(like, type):  # A built-in type could not be given missing members.
        return isinstance(value, type) and not value.__flags__ & _IMMUTABLE
    return callable(value)


def _look_up(module: ModuleType, qualname: str) -> Any:
    found: Any = module
    for name in qualname.split("."):
        found = inspect.getattr_static(found, name, None)
    return found


def _is_lacking(own: type, member: str, given: object) -> bool:
    """Tell if the student's class needs a member that the skeleton's class has.

    What `dataclass` or `NamedTuple` makes for one kind of class would break another.
    """
    code = getattr(_function(given), "__code__", None)
    if code and code.co_filename.startswith(f"{GIVEN}/"):
        return not _is_written_in(own, member)
    return not hasattr(own, member) and not hasattr(given, "__get__")


def _is_written_in(own: type, member: str) -> bool:
    """Tell whether the student wrote `member`: torch's `forward` does not count."""
    package = own.__module__.partition(".")[0]
    return any(
        member in vars(base) and base.__module__.partition(".")[0] == package
        for base in own.__mro__
    )


def _function(value: Any) -> Any:
    return inspect.unwrap(getattr(value, "fget", value))  # A property has an fget.


def _instructions(value: object) -> object:
    code = getattr(_function(value), "__code__", None)
    return code and (code.co_code, code.co_names)


def _rebind_super(method: object, own: type) -> None:
    """Make `super()` in a given method refer to the student's class."""
    function = _function(method)
    if inspect.isfunction(function) and "__class__" in function.__code__.co_freevars:
        assert function.__closure__
        index = function.__code__.co_freevars.index("__class__")
        function.__closure__[index].cell_contents = own
