"""Which result counts for a piece of work, and what it is worth."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.course.assignments import Assignment
from autograder.grading.weights import Test, earned, per_part, worth_of
from autograder.term.facts import Result
from autograder.term.scores import Score, Submission, Why


@dataclass(frozen=True)
class _Scale:
    worth: list[float]  # Of each test, with voids and weights.
    is_present: bool  # Its parts have the points that the homework now gives them.


class RawScores:
    def __init__(self, results: Iterable[Result], assignment: Assignment) -> None:
        self._assignment = assignment
        self.by_number = {
            x.number: x for x in results if x.assignment == assignment.name
        }
        self.latest = {each.file: each for each in self.by_number.values()}
        self._of_code: dict[str, list[Result]] = defaultdict(list)
        for each in self.by_number.values():
            self._of_code[each.code].append(each)
        self._scales: dict[int, _Scale] = {}

    def graded(self, submission: Submission, is_accepted: bool) -> Submission:
        """Fill in its result: the latest, unless an earlier and higher one is kept."""
        work, homework = submission.work, self._assignment.homework
        if work is None:
            return replace(submission, why_not=Why.ATTEMPTS)
        if not work.file:
            return replace(submission, why_not=Why.NOT_GRADED, reason=work.problem)
        if homework is None:
            return submission
        result = self.latest.get(work.file)
        if result is None:
            return replace(submission, why_not=Why.NOT_YET_GRADED)
        reason = work.problem or result.not_graded
        submission = replace(submission, result=result.number, reason=reason)
        if not result.tests:
            return replace(submission, why_not=Why.NOT_GRADED)
        if not self._scale(result.tests).is_present:
            return replace(submission, why_not=Why.OTHER_POINTS)
        if reason and not is_accepted:
            return replace(submission, why_not=Why.HELD, raw=self.total(result))
        best = result
        if homework.own_settings.keep_higher_score:
            # A grade from before a topic was required is of another homework.
            parts = _parts(result)
            earlier = (x for x in self._of_code[result.code] if not x.not_graded)
            rivals = [each for each in earlier if _parts(each) == parts]
            best = max([result, *reversed(rivals)], key=self.total)
        return replace(
            submission,
            result=best.number,
            raw=self.total(best),
            is_accepted=bool(reason),
            kept_higher=best is not result,
        )

    def total(self, result: Result) -> float:
        return round(sum(earned(result.credit, self._scale(result.tests).worth)), 2)

    def weigh_part_overrides(self, score: Score) -> float:
        """Staff enter the handout's points. Scale them, and return what they add."""
        entered, score.part_overrides = score.part_overrides, {}
        if not (entered and score.submission and score.submission.result):
            return 0
        result = self.by_number[score.submission.result]
        worth = self._scale(result.tests).worth
        most = per_part(result.tests, worth)
        had = per_part(result.tests, earned(result.credit, worth))
        for part, points in entered.items():
            if most.get(part) and (handout := self._assignment.parts[part]):
                share = points / handout
                score.part_overrides[part] = round(share * most[part], 4)
        return sum(points - had[part] for part, points in score.part_overrides.items())

    def _scale(self, tests: tuple[Test, ...]) -> _Scale:
        # Results that were loaded together share one tuple, and hashing it is slow.
        if id(tests) not in self._scales:
            assert self._assignment.homework
            points = per_part(tests, (each.points for each in tests))
            rounded = {part: round(each, 2) for part, each in points.items()}
            worth = worth_of(tests, self._assignment.homework)
            self._scales[id(tests)] = _Scale(worth, rounded == self._assignment.parts)
        return self._scales[id(tests)]


def _parts(result: Result) -> set[tuple[str, str]]:
    return {(each.part, each.status) for each in result.tests}
