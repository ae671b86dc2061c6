"""Remember what each run showed staff, to tell what moved and what a row is about."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.digest import digest_of
from autograder.term.database import Term
from autograder.term.facts import Decision, Facts, Kind, Shown, Uploaded
from autograder.term.gradebook import Gradebook
from autograder.term.mark_sheets import cells_of
from autograder.term.scores import Score
from autograder.term.students import Student
from autograder.term.totals import Total

Numbers = dict[str, float | str]  # By column. One that is empty is left out.
ByKey = Mapping[str, tuple[Student, ...]]


@dataclass(frozen=True)
class ScoreChange:
    student: Student
    columns: dict[str, tuple[float | str | None, float | str | None]]  # Was, and is.


def numbers_of(found: Score | Total) -> Numbers:
    cells: dict[str, float | str | None]
    if isinstance(found, Total):
        cells = {"total": found.total, "letter": found.letter or None}
    else:
        cells = {"score": found.raw, "code": found.code, "written": found.written}
        cells["final"] = "excused" if found.is_excused else found.final
    return {column: each for column, each in cells.items() if each is not None}


def row_of(book: Gradebook, student: Student) -> Shown:
    score = book.scores[student]
    own = book.entries[student].items()
    numbers = (each[-1].number for (kind, _), each in own if kind is not Kind.UPLOAD)
    row = Shown(
        assignment=book.name,
        student=student.key,
        last_decision=max(numbers, default=0),
        seen=score.seen,
        cells=cells_of(book, student),
    )
    # The letter keeps a spreadsheet from taking it for a number.
    return replace(row, stamp=f"r{digest_of(row)[:12]}", scores=numbers_of(score))


def record(
    term: Term, rows: dict[Student, Shown], by_key: ByKey, with_scores: bool = True
) -> list[ScoreChange]:
    """Keep the new rows. A score that comes for the first time has not moved.

    Without their scores, a run that stops now leaves the moves for the next to tell.
    """
    earlier = term.last_shown(next(iter(rows.values())).assignment) if rows else []
    last = {s: row for row in earlier for s in by_key.get(row.student, ())}
    new, changes = [], []
    for student, row in rows.items():
        old = last.get(student) or Shown(assignment="", student="")
        row = row if with_scores else replace(row, scores=old.scores)
        known = old.earlier | old.scores
        row = replace(
            row, earlier={k: v for k, v in known.items() if k not in row.scores}
        )
        new += [row] * (row != old)
        compared = {
            k: v for k, v in known.items() if k in old.scores or k in row.scores
        }
        changes += _changes(student, compared, row.scores, list(compared))
    term.insert("shown", new)
    return changes


def as_uploaded(term: Term, assignment: str) -> list[Decision]:
    """Return the decisions that say that the scores last shown are now in the LMS."""
    return [
        Decision(
            assignment=assignment,
            student=row.student,
            kind=Kind.UPLOAD,
            value=Uploaded(row.scores),
        )
        for row in term.last_shown(assignment)
    ]


def since_upload(
    facts: Facts, assignment: str, now: Mapping[Student, Score | Total], by_key: ByKey
) -> list[ScoreChange]:
    uploaded = {
        student: each.value.scores
        for each in facts.decisions[assignment]
        if isinstance(each.value, Uploaded)
        for student in by_key.get(each.student, ())
    }
    columns = ["code", "written", "final", "total", "letter"]
    return [
        change
        for student, found in (now.items() if uploaded else ())
        for change in _changes(
            student, uploaded.get(student, {}), numbers_of(found), columns
        )
    ]


def _changes(
    student: Student, was: Numbers, now: Numbers, columns: list[str]
) -> list[ScoreChange]:
    changed = {k: (was.get(k), now.get(k)) for k in columns if was.get(k) != now.get(k)}
    # Leave out those that only follow from another.
    if changed.get("code") == changed.get("score"):
        changed.pop("code", None)
    if changed.keys() & {"score", "code", "written"} and now.get("final") != "excused":
        changed.pop("final", None)
    return [ScoreChange(student, changed)] if changed else []
