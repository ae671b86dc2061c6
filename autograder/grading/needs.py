"""Which other parts each part of one submission builds on."""

from collections.abc import Collection, Iterable, Mapping

from autograder.course.homework import Homework
from autograder.course.settings import Status


class Needs:
    """A part needs what the reference's version calls, and some of what its own does.

    Of the latter, only earlier and required parts of its topic count. Or a student
    could hand a part's work to an undone one, and have the reference do it.
    """

    def __init__(
        self,
        homework: Homework,
        prerequisites: Mapping[str, frozenset[str]],
        parts: Collection[str],
    ) -> None:
        self.order: list[str] = []  # Each part comes after all that it may need.
        self._homework = homework
        self._prerequisites = prerequisites
        self._called: dict[str, frozenset[str]] = {}
        for part in parts:
            # A part reaches all that its prerequisites reach, so they have fewer.
            earlier = sorted(
                prerequisites[part], key=lambda x: (len(prerequisites[x]), x)
            )
            self.order += [
                x for x in (*earlier, part) if x in parts and x not in self.order
            ]

    def known(self, part: str) -> frozenset[str]:
        return self._prerequisites[part] | self._called.get(part, frozenset())

    def possible(self, part: str) -> frozenset[str]:
        """Return all that a second chance may cover, should the part call it."""
        topic, before = (
            self._homework.topic_of(part),
            self.order[: self.order.index(part)],
        )
        allowed = set(self._prerequisites[part])
        if topic.status == Status.REQUIRED:
            allowed.update(topic.parts[: topic.parts.index(part)])
        return frozenset(allowed.union(*map(self.known, allowed)).intersection(before))

    def add_calls(self, part: str, functions: Iterable[str]) -> None:
        """Take note of what ran for a part's tests, named as `module.qualname`."""
        ran = {self._as_any_topics(each) for each in functions}
        self._called[part] = self._called.get(part, frozenset()).union(
            each
            for each in self.possible(part)
            if each in ran or each.partition(".")[2] in ran
        )

    def _as_any_topics(self, function: str) -> str:
        """A part may be written in a helper module, whose name then says nothing."""
        module, _, qualname = function.partition(".")
        return function if module in self._homework.topics else qualname
