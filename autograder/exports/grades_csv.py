"""`grades.csv`: a header, and a row for each student."""

from autograder.course.assignments import Assignment
from autograder.exports.rows import Row
from autograder.exports.waits import waits_for
from autograder.platforms.people import EMAIL
from autograder.platforms.sheets import Cell, as_csv
from autograder.work.names import printable


def grades_csv(rows: list[Row], assignment: Assignment) -> str:
    lines = [_cells(row, assignment) for row in rows]
    return as_csv([*(each.keys() for each in lines[:1]), *(x.values() for x in lines)])


def _cells(row: Row, assignment: Assignment) -> dict[str, Cell]:
    score, details = row.score, row.details
    penalty = score.penalty if score.submission or score.days_late else None
    return {
        "submission": printable(row.name),
        "score": score.raw,
        "student": score.person.name,
        "id": score.person.first_id,
        "email": score.person.id(EMAIL),
        "section": score.person.section,
        "code": score.code if assignment.homework else None,
        "written": score.written,
        "final": "excused" if score.is_excused else score.final,
        "waits_for": "; ".join(waits_for(score)),
        "handed_in": score.time,
        "due": score.due,
        "days_late": score.days_late if score.submission or penalty else None,
        "penalty_percent": penalty.percent if penalty else None,
        "override": score.override,
        **{x: row.parts[x].score if x in row.parts else None for x in assignment.parts},
        **{_heading(name): score.marks.get(name) for name in assignment.questions},
        "not_graded": details.not_graded,
        "notes": " ".join(details.notes),
        "source": details.source,
        "path": details.path,
        "free_days": penalty.free_days if penalty else None,
        "adjustment": sum(score.adjustments.values()) or None,
        "total_override": score.total_override,
    }


def _heading(question: str) -> str:
    """A rubric's row may have the name of another column."""
    return (
        f"{question} mark"
        if question in ("score", "code", "written", "final")
        else question
    )
