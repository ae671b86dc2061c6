"""From raw scores to final ones, by way of staff's marks and the late policy."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property

from autograder.course.homework import Homework
from autograder.course.late import Penalty, penalty_for
from autograder.course.points import part_points
from autograder.course.questions import load_questions
from autograder.reports import lateness
from autograder.reports.marks import DAYS_LATE, OVERRIDE, Marks
from autograder.reports.rows import Row
from autograder.reports.seats import Seat


class Finals:
    """All that staff have decided for a class. None of it needs a regrade."""

    def __init__(
        self, marks: dict[Seat, Marks], due: dict[Seat, datetime], homework: Homework
    ) -> None:
        self._homework, self._settings = homework, homework.settings
        self._questions = [question.name for question in load_questions(homework)]
        self._marks, self._due = marks, due

    @cached_property
    def _points(self) -> dict[str, float]:
        """Only a part's override needs these, and reading the graders is slow."""
        return part_points(self._homework)

    def completed(self, row: Row, seat: Seat) -> Row:
        """Fill in a row that has only what the grader found."""
        marks = self._marks.get(seat, Marks())
        numbers = {k: n for k, n in marks.numbers.items() if k not in marks.outdated}
        time = seat.listing.time if seat.listing else None
        row = replace(
            row,
            time=lateness.on_course_clocks(time, self._settings),
            due=lateness.on_course_clocks(self._due.get(seat), self._settings),
            penalty=self._penalty(seat, marks),
            marks={name: numbers[name] for name in self._questions if name in numbers},
            part_overrides=self._part_overrides(row, numbers),
            override=numbers.get(OVERRIDE),
            outdated=tuple(each for each in marks.numbers if each in marks.outdated),
            comment=marks.comment,
        )
        return self._with_final_scores(row, seat)

    def _part_overrides(self, row: Row, numbers: dict[str, float]) -> dict[str, float]:
        """Staff enter the handout's points, which voids and weights then scale."""
        return {
            name: round(numbers[name] / self._points[name] * part.max_score, 4)
            for name, part in row.parts.items()
            if name in numbers and self._points.get(name)
        }

    def _penalty(self, seat: Seat, marks: Marks) -> Penalty | None:
        if DAYS_LATE in marks.outdated:
            return None
        if DAYS_LATE in marks.numbers:
            return penalty_for(int(marks.numbers[DAYS_LATE]), self._settings)
        if seat.listing and seat in self._due:
            due = self._due[seat]
            return lateness.certain_penalty(seat.listing, due, self._settings)
        return lateness.ON_TIME

    def _with_final_scores(self, row: Row, seat: Seat) -> Row:
        unmarked = [name for name in self._questions if name not in row.marks]
        if not row.handed_in and row.override is not None:
            unmarked = []  # Staff have settled it, and there is nothing to mark.
        penalty = row.penalty
        if not self._settings.late.percent_per_day:
            penalty = lateness.ON_TIME  # However late it was, that costs nothing.
        code, written = row.override, None if self._questions else 0.0
        is_held = not {OVERRIDE, *self._homework.parts}.isdisjoint(row.outdated)
        if penalty and code is None and row.score is not None and not is_held:
            code = penalty.applied_to(row.score + _gain_from_overrides(row))
        if penalty and not unmarked:
            written = penalty.applied_to(sum(row.marks.values()))
        if code is not None and written is not None:
            final = round(code + written, 2)
            return replace(row, code=code, written=written, final=final, outdated=())
        unmarked = [name for name in unmarked if name not in row.outdated]
        waits = ["a review of entries for earlier work"] if row.outdated else []
        if row.score is None and code is None:
            waits.append("a grade" if row.handed_in else "a hand-in, or an override")
        if seat.listing and not penalty and DAYS_LATE not in row.outdated:
            waits.append(lateness.why_uncertain(seat.listing, self._settings))
        if unmarked and row.handed_in:
            which = f"marks for {', '.join(unmarked)}" if row.marks else "written marks"
            waits.append(which)
        return replace(row, code=code, written=written, waits_for=tuple(waits))


def _gain_from_overrides(row: Row) -> float:
    overrides = row.part_overrides.items()
    return sum(points - row.parts[part].score for part, points in overrides)
