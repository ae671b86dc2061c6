"""Find what one script holds of one topic."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autograder.course.homework import Homework, Topic
from autograder.errors import NotGraded
from autograder.syntax.outline import Function, Statement, outline
from autograder.work.names import GIVEN_FOLDERS, original_stem, resemblance
from autograder.work.scripts import Script
from autograder.work.skeletons import (
    definitions,
    is_called_alike,
    is_written_in,
    mentions,
    owner_of,
    qualname_of,
    shares_a_parameter,
    stub,
)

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
        others = self._names_of_its_own_topic
        if not (self.has_the_name or mentions(self.script.text, self.topic, others)):
            return {}
        pairs = [pair for each in self.statements for pair in self.parts_in(each)]
        if self.script.is_notebook:  # Cells run in any order, so a stub hides nothing.
            pairs.sort(key=lambda pair: self.is_started(*pair))
        return dict(pairs)

    @cached_property
    def started(self) -> frozenset[str]:
        return frozenset(x for x, f in self.defined.items() if self.is_started(x, f))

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
        skeletons = (each.skeleton for each in self.homework.topics.values())
        return _outline(self.script.cells, "\n".join(skeletons))

    def imports(self, other: "Draft") -> bool:
        stem = original_stem(other.script.file.name)
        is_another = not other.has_the_name and other is not self
        return is_another and any(stem in s.imports.split(".") for s in self.statements)

    def tied_to(self, parts: Collection[str]) -> set[str]:
        """List its parts that cannot be taken without `parts`: a class comes whole."""
        made = {x for each in self.statements if each.is_definition for x in each.sets}
        classes = made.intersection(map(owner_of, parts))
        return {part for part in self.defined if owner_of(part) in classes}

    def has_loose_work(self, part: str) -> bool:
        """Tell if it may have work on `part` where that cannot be taken from.

        Such as inside `main()`, in a comment, or as a method that is in no class.
        """
        owner, name = owner_of(part), part.rpartition(".")[2]
        text = f"{self.script.text}\n{self.script.prose}"
        if part in self.defined or not re.search(rf"def +{name}\b", text):
            return False
        for statement in self.statements:
            is_a_subclass = re.match(rf"class \w+\(.*\b{owner}\b", statement.text)
            for written, function in statement.functions.items():
                is_placed = written == owner or ("." in written and not is_a_subclass)
                if is_placed and written.rpartition(".")[2] == name:
                    text = text.replace(function.text, "")
        has_a_home = owner in text or re.search(rf"^def {name}\b", text, re.M)
        return bool(has_a_home) and is_written_in(text, self.topic, part)

    def parts_in(self, statement: Statement) -> Iterator[tuple[str, Function]]:
        for written, function in statement.functions.items():
            for part in self.topic.parts:
                qualname = qualname_of(part)
                # An assignment may name the module too: `topic.part = part`.
                is_named_so = written == qualname or (
                    not statement.is_definition and written.endswith(f".{qualname}")
                )
                if is_named_so and self.is_meant(qualname, function):
                    yield part, function

    def is_started(self, part: str, function: Function) -> bool:
        return function.code not in ("", stub(self.topic, qualname_of(part)).code)

    def is_meant(self, qualname: str, function: Function) -> bool:
        """Tell a definition for this topic from another that only has the same name."""
        if self.has_the_name:
            return True
        if qualname in self._names_of_its_own_topic:
            return False
        if not GIVEN_FOLDERS.isdisjoint(self.script.file.parts):
            return function.parameters == stub(self.topic, qualname).parameters
        given = stub(self.topic, qualname)
        is_another = function.parameters and qualname in self._with_our_parameters
        if not is_called_alike(function, given) or (
            is_another and not shares_a_parameter(function, given)
        ):
            return False
        words = _words(function.text)
        likeness = {
            topic: len(
                words & (definitions(topic) | _words(stub(topic, qualname).text))
            )
            for topic in self.homework.all_topics.values()
            if qualname.partition(".")[0] in definitions(topic)
        }
        return likeness[self.topic] == max(likeness.values())

    @cached_property
    def _with_our_parameters(self) -> set[str]:
        """Name each function that it has with some of the skeleton's parameters."""
        return {
            qualname
            for statement in self.statements
            for qualname, function in statement.functions.items()
            if shares_a_parameter(function, stub(self.topic, qualname))
        }

    @cached_property
    def _names_of_its_own_topic(self) -> set[str]:
        """If the file is another topic's module, the names that it defines for that."""
        others = (t for t in self.homework.all_topics.values() if t is not self.topic)
        return {
            name for t in others if self._is_named_for(t) for name in definitions(t)
        }

    def _is_named_for(self, topic: Topic) -> bool:
        rating = resemblance(self.script.file.name, topic.name)
        return rating == 2 and not self.script.is_notebook


@lru_cache(maxsize=16)  # Each topic looks through the same scripts.
def _outline(cells: tuple[str, ...], skeletons: str) -> list[Statement]:
    return [each for cell in cells for each in outline(cell, skeletons)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
