"""What the last finished run told staff of each student, and finding it again."""

from collections import defaultdict

from autograder.intake.classes import Student
from autograder.intake.matching import identities
from autograder.reports.stored import Reported


class Records:
    def __init__(self, reported: list[Reported]) -> None:
        self._all = reported
        self._by_key: dict[tuple[str, ...], list[Reported]] = defaultdict(list)
        for each in reported:
            for key in _keys(each.student, each.source):
                self._by_key[key].append(each)

    def of(self, student: Student, source: str) -> list[Reported]:
        """Know a student again in a new group, or by a new roster. Surest first."""
        keys = _keys(student, source)
        if self._by_key[source, student.label]:
            # Any other record of this hand-in is a groupmate's.
            keys = [key for key in keys if key != (source,)]
        return [each for key in keys for each in self._by_key[key]]

    def followed_by(self, new: list[Reported]) -> list[Reported]:
        """Keep those who have left, since marks.csv may still name them."""
        labels = {each.student.label for each in new}
        return [*new, *(each for each in self._all if each.student.label not in labels)]


def _keys(student: Student, source: str) -> list[tuple[str, ...]]:
    keys = [(source, student.label), *identities(student)]
    return [*keys, (source,)] if source else [*keys]
