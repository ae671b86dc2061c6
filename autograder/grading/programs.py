"""Build what a worker loads: a submission, its skeletons and any substitutes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache

from autograder.course.homework import Homework, Topic, relative_imports
from autograder.grading.inside.messages import Given, Program
from autograder.grading.inside.stand_ins import GIVEN
from autograder.grading.inside.statements import compile_module
from coursekit.parts import Ban
from coursekit.splice import splice, text_of

_IMPORT_IN_A_BLOCK = re.compile(
    r"([\r\n][ \t]|[:;])[ \t]*(from [\w. ]+)?import\b|import_module|__import__"
)


class Programs:
    def __init__(self, homework: Homework, blocked_functions: Iterable[Ban]) -> None:
        self._homework = homework
        self.given = Given(
            package=homework.name,
            parts=tuple(homework.parts),
            skeletons={
                name: _skeleton(topic, frozenset())
                for name, topic in homework.topics.items()
            },
            blocked_functions=tuple(sorted(blocked_functions)),
        )

    def of_submission(
        self, modules: dict[str, str], files: dict[str, bytes] | None = None
    ) -> Program:
        topics = tuple(self.given.skeletons)
        return Program(self.given.package, modules, topics, files or {})

    def of_reference(self, edited: dict[str, str] | None = None) -> Program:
        """The reference is one more submission, and so is a catalogued mistake."""
        sources = self._homework.references | (edited or {})
        compiled = {
            topic: _compiled(source, f"{self._homework.name}/{topic}.py")
            for topic, source in sources.items()
        }
        return replace(self.of_submission(sources), compiled=compiled)

    def with_substitutes(self, program: Program, parts: frozenset[str]) -> Program:
        """Add the reference's version of `parts`, and no other reference code."""
        skeletons = {
            topic.name: _skeleton(topic, parts.intersection(topic.parts))
            for topic in map(self._homework.topic_of, parts)
        }
        return replace(program, substitutes=parts, skeletons=skeletons)

    def with_topics(self, program: Program, topics: Iterable[str]) -> Program:
        """Load only `topics` and those that they import, if a part imports no other.

        A topic's stray code would otherwise run in the middle of a probe.
        """
        if any(map(_IMPORT_IN_A_BLOCK.search, program.sources.values())):
            return program
        wanted = {needed for name in topics for needed in self._with_imports(name)}
        return replace(program, topics=tuple(x for x in program.topics if x in wanted))

    def _with_imports(self, name: str) -> Iterator[str]:
        yield name
        for sibling in _siblings(self._homework.all_topics[name]):
            yield from self._with_imports(sibling)


@cache
def _siblings(topic: Topic) -> set[str]:
    return {name for _, name in relative_imports(topic.reference)}


@lru_cache(maxsize=256)
def _skeleton(topic: Topic, substitutes: frozenset[str]) -> bytes:
    source = topic.skeleton
    for part in substitutes:
        source = splice(source, part, text_of(topic.reference, part))
    return _compiled(source, f"{GIVEN}/{topic.name}.py")


@lru_cache(maxsize=256)
def _compiled(source: str, filename: str) -> bytes:
    return compile_module(source, filename).to_bytes()
