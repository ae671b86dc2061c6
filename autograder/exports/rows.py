"""One student's line in the class's files: their score, and what it is made of."""

import re
from dataclasses import dataclass, field

from autograder.course.questions import Question
from autograder.exports.results import PartResult
from autograder.term.scores import Score


@dataclass(frozen=True)
class Details:
    """What the members of a team share."""

    source: str = ""  # What the hand-in is known by.
    path: str = ""  # Of its zip, within the assignment's folder.
    attachments: dict[str, str] = field(default_factory=dict)  # Each copy's original.
    parts: dict[str, PartResult] = field(default_factory=dict)
    feedback: str = ""
    not_graded: str = ""
    notes: tuple[str, ...] = ()  # For staff.
    has_notes: bool = False  # For the student.


@dataclass(frozen=True)
class Row:
    score: Score
    details: Details

    @property
    def name(self) -> str:
        """That of its folder. It is empty if the student handed in nothing."""
        return self.score.submission.name if self.score.submission else ""

    @property
    def parts(self) -> dict[str, PartResult]:
        return self.details.parts

    @property
    def failed_parts(self) -> list[str]:
        """Those that are worth points."""
        return [name for name, x in self.parts.items() if x.max_score and not x.passed]


def part_names(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(part for row in rows for part in row.parts))


def page_name(question: Question) -> str:
    return re.sub(r"[^\w-]+", "-", question.name) + ".html"


def as_points(number: float | None) -> str:
    return "" if number is None else f"{round(number, 2):g}"


def days(count: int) -> str:
    return f"{count} day{'s' * (count != 1)}"
