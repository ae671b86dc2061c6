"""What can be entered for an assignment, in marks.csv or by a command."""

from functools import cached_property

from autograder.course.assignments import Assignment
from autograder.course.points import counted_points
from autograder.course.settings import MOST_DAYS
from autograder.errors import AutograderError, suggest
from autograder.platforms.sheets import heading
from autograder.term.entries import Column
from autograder.term.facts import Kind

WORDS = Kind.COMMENT, Kind.CONFIRM  # Any other column holds numbers.


def column_name(column: Column) -> str:
    kind, item = column
    if kind is Kind.COMMENT and item:
        return f"{item} comment"
    return item if kind in (Kind.MARK, Kind.PART) else kind.value


class Columns:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        questions = [each.name for each in assignment.all_questions]
        kinds = [Kind.DAYS_LATE, Kind.OVERRIDE, Kind.CONFIRM, Kind.COMMENT, Kind.TOTAL]
        self.usual: list[Column] = [(Kind.MARK, name) for name in assignment.questions]
        self.usual += [
            (k, "") for k in kinds if assignment.homework or k != Kind.OVERRIDE
        ]
        others = [
            (kind, name) for kind in (Kind.MARK, Kind.COMMENT) for name in questions
        ]
        others += [(Kind.PART, name) for name in assignment.parts]
        self.by_name = {column_name(each): each for each in [*self.usual, *others]}

    def named(self, name: str) -> Column:
        found = {heading(k): column for k, column in self.by_name.items()}
        if heading(name) not in found:
            near = self.by_name if "." in name else map(column_name, self.usual)
            raise AutograderError(
                f'there is no question or part "{name}". {suggest(name, near)}'
            )
        return found[heading(name)]

    def check(self, column: Column, number: float) -> float:
        most, is_days = self._most(column), column[0] is Kind.DAYS_LATE
        if not 0 <= number <= most or (is_days and number % 1):
            kind = "a whole number " if is_days else ""
            raise AutograderError(
                f"{column_name(column)} is {number:g}, but must be {kind}from 0 to"
                f" {most:g}."
            )
        return number

    def _most(self, column: Column) -> float:
        (kind, item), assignment = column, self._assignment
        points = {each.name: each.points for each in assignment.all_questions}
        if kind in (Kind.MARK, Kind.PART):
            return (points if kind is Kind.MARK else assignment.parts)[item]
        if kind is Kind.DAYS_LATE:
            return MOST_DAYS
        return self._most_for_code + sum(points.values()) * (kind is Kind.TOTAL)

    @cached_property
    def _most_for_code(self) -> float:
        homework = self._assignment.homework
        return round(sum(counted_points(homework).values()), 2) if homework else 0
