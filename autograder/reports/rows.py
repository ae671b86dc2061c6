"""One student's line in the gradebook and the report."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.course.late import Penalty
from autograder.intake.classes import Student
from autograder.reports.results import Facts, PartResult, Results, by_part, feedback
from autograder.reports.stored import Listing


@dataclass(frozen=True)
class Row:
    """A score that is not known is None, and `waits_for` says why. It is never 0."""

    student: Student

    # The hand-in, which the members of a group share.
    name: str = ""  # Of its folder. Empty if the student handed in nothing.
    folder: Path | None = None  # It holds results.json, the answers and the plots.
    source: str = ""
    path: str = ""  # Of the work: absolute, or within the output folder.
    group: tuple[Student, ...] = ()  # Everyone who handed it in, this student too.
    unmatched: str = ""  # Why it is nobody's on the roster.
    return_as: str = ""
    staff_notes: tuple[str, ...] = ()  # Such as which attempts were passed over.

    # What the grader found, with voids and weights.
    score: float | None = None  # The code's raw score.
    parts: dict[str, PartResult] = field(default_factory=dict)
    not_graded: str = ""
    has_notes: bool = False
    feedback: str = ""

    time: datetime | None = None  # It has no zone if nothing names one.
    due: datetime | None = None  # This student's own.
    penalty: Penalty | None = None  # None if it cannot be known.

    # What staff entered.
    marks: dict[str, float] = field(default_factory=dict)  # Only the marked questions.
    part_overrides: dict[str, float] = field(default_factory=dict)  # Weighted.
    override: float | None = None
    outdated: tuple[str, ...] = ()  # Columns left out, as they were for earlier work.
    comment: str = ""  # For the student to read.

    # The final scores, after overrides and the penalty.
    code: float | None = None
    written: float | None = None  # 0 if the homework has no questions.
    final: float | None = None  # Their sum.
    waits_for: tuple[str, ...] = ()  # Such as "marks for why-1, why-2".

    @property
    def handed_in(self) -> bool:
        return bool(self.name)

    @property
    def failed_parts(self) -> list[str]:
        """Those that are worth points."""
        return [
            name
            for name, part in self.parts.items()
            if part.max_score and not part.passed
        ]


def make_row(listing: Listing, results: Results, out: Path) -> Row:
    """Fill in what the members of a group share."""
    facts = results.extra_data
    return Row(
        student=listing.students[0],
        name=printable(listing.name),
        folder=out / listing.name,
        source=listing.source,
        path=listing.path,
        group=listing.students,
        unmatched=listing.unmatched,
        return_as=listing.return_as,
        staff_notes=(*listing.notes, *facts.file_notes),
        score=results.score,
        parts=by_part(results),
        not_graded=_for_staff(facts),
        has_notes=bool(facts.notes),
        feedback=feedback(results),
    )


def _for_staff(facts: Facts) -> str:
    if facts.score_so_far is None:
        return facts.not_graded or ""
    return f"{facts.not_graded} The score so far is {facts.score_so_far:g}."


def part_names(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(part for row in rows for part in row.parts))


def as_points(number: float | None) -> str:
    return "" if number is None else f"{round(number, 2):g}"


def printable(file_name: str) -> str:
    """Spell out what a file's name may hold, but a terminal or UTF-8 cannot."""
    if file_name.isprintable():
        return file_name
    return "".join(
        each if each.isprintable() else ascii(each)[1:-1] for each in file_name
    )
