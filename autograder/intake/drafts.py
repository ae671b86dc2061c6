"""Find what one script holds of one topic, and take that out of it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from autograder.course.homework import Homework, Topic
from autograder.errors import NotGraded
from autograder.intake.names import GIVEN_FOLDERS, original_stem, resemblance
from autograder.intake.scripts import Script
from autograder.syntax.outline import Function, Statement, needed_by, outline

MAX_SCRIPT_MB = 1  # Parsing takes some hundreds of times a file's size in memory.


@dataclass(frozen=True, eq=False)
class Draft:
    """A script, seen as work on one topic. It is parsed only when that is needed."""

    script: Script
    topic: Topic
    homework: Homework

    @property
    def has_the_name(self) -> bool:
        return self._is_named_for(self.topic)

    @cached_property
    def defined(self) -> dict[str, Function]:
        """The last definition of each part that it has, stubs included."""
        names = _names(self.topic) - self._names_of_its_own_topic
        if not self.has_the_name and not _mentions(self.script.text, self.topic, names):
            return {}
        pairs = [pair for each in self.statements for pair in self._parts_in(each)]
        if self.script.is_notebook:  # Cells run in any order, so a stub hides nothing.
            pairs.sort(key=lambda pair: self._is_started(*pair))
        return dict(pairs)

    @cached_property
    def started(self) -> frozenset[str]:
        return frozenset(x for x, f in self.defined.items() if self._is_started(x, f))

    @cached_property
    def is_a_copy(self) -> bool:
        """Tell if the whole file is meant as the topic's module."""
        if self.has_the_name or self.script.is_notebook:
            return self.has_the_name
        others = (each for each in self.homework.topics.values() if each != self.topic)
        return 2 * len(self.defined) >= len(self.topic.parts) and not any(
            Draft(self.script, other, self.homework).defined for other in others
        )

    @property
    def likelihood(self) -> tuple[int, ...]:
        """Of two drafts, the one with more of this is taken for the student's work."""
        file = self.script.file
        return (
            self.is_a_copy,
            bool(self.started),
            -sum(bool(folder.suffix) for folder in file.parents),  # In a zip, say.
            resemblance(file.name, self.topic.name),
            file.parent.name == self.homework.name,
            "build" not in file.parts,  # `pip install .` leaves stale copies there.
        )

    @cached_property
    def statements(self) -> list[Statement]:
        if len(self.script.text) > MAX_SCRIPT_MB * 2**20:
            raise NotGraded(
                f"{self.script.file} has over {MAX_SCRIPT_MB} MB of code, which is too "
                "much to look for work in. Remove it, or the data that is pasted in it."
            )
        cells, skeleton = self.script.cells, self.topic.skeleton
        return [each for cell in cells for each in outline(cell, skeleton)]

    def imports(self, other: "Draft") -> bool:
        stem = original_stem(other.script.file.name)
        is_another = not other.has_the_name and other is not self
        return is_another and any(stem in s.imports.split(".") for s in self.statements)

    def tied_to(self, parts: Collection[str]) -> set[str]:
        """List its parts that cannot be taken without `parts`: a class comes whole."""
        made = {x for each in self.statements if each.is_definition for x in each.sets}
        classes = made.intersection(map(_owner, parts))
        return {part for part in self.defined if _owner(part) in classes}

    def excerpt(self, parts: Collection[str]) -> str:
        """Return code that, at the end of the topic's module, defines `parts`.

        It has what they use and nothing else, so no experiment in a notebook is run.
        """
        topics = self.homework.topics.values()
        homes = {name: each.name for each in topics for name in _names(each)}
        statements = [s for s in self.statements if self._may_be_taken(s, homes)]
        owners = {_owner(part) for part in parts}
        helpers = _names(self.topic) - {_owner(part) for part in self.topic.parts}
        wanted = [
            each
            for each in statements
            if each.sets & (owners | helpers)
            or any(part in parts for part, _ in self._parts_in(each))
            or each.imports.endswith("*")
        ]
        provided = (_names(self.topic) | _from_siblings(self.topic)) - owners - helpers
        needed = needed_by(wanted, statements, provided)
        used = {name for each in needed for name in each.uses}
        lacking = used.difference(
            _names(self.topic), provided, *(s.sets for s in needed)
        )
        # These come last, in case that other topic imports this one.
        imports = [
            f"from .{homes[x]} import {x}" for x in sorted(lacking & homes.keys())
        ]
        heading = f"# From {str(self.script.file)!r}:"
        return "\n".join(["", heading, *(each.text for each in needed), *imports, ""])

    def _may_be_taken(self, statement: Statement, homes: dict[str, str]) -> bool:
        """Leave out what would undo the homework's own definitions."""
        if statement.imports:
            source = statement.imports.split(".")[-2:]
            is_from_a_topic = len(source) == 2 and source[0] in self.homework.topics
            return not (is_from_a_topic and statement.sets <= homes.keys())
        for qualname, function in statement.functions.items():
            if qualname in _names(self.topic) and not self._is_meant(
                qualname, function
            ):
                return False
        parts = list(self._parts_in(statement))
        if parts and not any(self._is_started(*pair) for pair in parts):
            return False
        # Scratch code such as `loss = loss(x)` is no definition.
        is_scratch = not (statement.is_definition or statement.functions)
        return not (is_scratch and statement.sets & _names(self.topic))

    def _parts_in(self, statement: Statement) -> Iterator[tuple[str, Function]]:
        for written, function in statement.functions.items():
            for part in self.topic.parts:
                qualname = _qualname(part)
                # An assignment may name the module too: `topic.part = part`.
                is_named_so = written == qualname or (
                    not statement.is_definition and written.endswith(f".{qualname}")
                )
                if is_named_so and self._is_meant(qualname, function):
                    yield part, function

    def _is_started(self, part: str, function: Function) -> bool:
        return function.code not in ("", _stub(self.topic, _qualname(part)).code)

    def _is_meant(self, qualname: str, function: Function) -> bool:
        """Tell a definition for this topic from another that only has the same name."""
        if self.has_the_name:
            return True
        if qualname in self._names_of_its_own_topic:
            return False
        if not GIVEN_FOLDERS.isdisjoint(self.script.file.parts):
            return function.parameters == _stub(self.topic, qualname).parameters
        words = _words(function.text)
        likeness = {
            topic: len(words & (_names(topic) | _words(_stub(topic, qualname).text)))
            for topic in self.homework.all_topics.values()
            if qualname.partition(".")[0] in _names(topic)
        }
        return likeness[self.topic] == max(likeness.values())

    @cached_property
    def _names_of_its_own_topic(self) -> set[str]:
        """If the file is another topic's module, the names that it defines for that."""
        others = (t for t in self.homework.all_topics.values() if t is not self.topic)
        return {name for t in others if self._is_named_for(t) for name in _names(t)}

    def _is_named_for(self, topic: Topic) -> bool:
        rating = resemblance(self.script.file.name, topic.name)
        return rating == 2 and not self.script.is_notebook


def may_hold_parts(text: str, homework: Homework) -> bool:
    """Tell, without parsing it, that a text is worth a closer look."""
    topics = homework.topics.values()
    return any(_mentions(text, topic, _names(topic)) for topic in topics)


def _mentions(text: str, topic: Topic, among: Collection[str]) -> bool:
    for qualname in (_qualname(part) for part in topic.parts if _owner(part) in among):
        owner = qualname.partition(".")[0]
        pattern = rf"^(def|class) +{owner}\b|^([\w.]+\.)?{qualname} *="
        if owner in text and re.search(pattern, text, re.M):
            return True
    return False


def _qualname(part: str) -> str:
    return part.partition(".")[2]


def _owner(part: str) -> str:
    """Name the function that is the part, or the class that has it."""
    return part.split(".")[1]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


@cache
def _names(topic: Topic) -> frozenset[str]:
    """The functions and classes of a topic, given ones included."""
    return frozenset(re.findall(r"^(?:def|class) (\w+)", topic.skeleton, re.M))


@cache
def _from_siblings(topic: Topic) -> frozenset[str]:
    statements = outline(topic.skeleton)
    imports = (s for s in statements if s.imports.split(".")[0] in topic.siblings)
    return frozenset().union(*(each.sets for each in imports))


def _stub(topic: Topic, qualname: str) -> Function:
    found = (each.functions.get(qualname) for each in outline(topic.skeleton))
    return next(filter(None, found), Function(""))
