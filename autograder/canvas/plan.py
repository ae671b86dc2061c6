"""Compare the term's grades with Canvas's, and say what a push would change."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.canvas.api import EXCUSED, Api, Column, Grade, Record
from autograder.course import late
from autograder.digest import digest_of
from autograder.errors import AutograderError
from autograder.exports.assignment import AssignmentFiles
from autograder.exports.feedback import letter
from autograder.exports.waits import waits_for
from autograder.platforms.canvas import ANONYMOUS, Canvas
from autograder.term.facts import Attempt, Kind, Uploaded
from autograder.term.gradebook import Gradebook
from autograder.term.scores import Score
from autograder.term.students import Enrolment, Student

SENT = "sent to Canvas"  # The item of a decision on a grade that may yet arrive.
# Canvas may reformat a comment, so ours are known by their last line.
_STAMP = re.compile(r"\[feedback (\w{8})]")
_LONGEST_COMMENT = 60_000  # In bytes.


@dataclass(frozen=True)
class Change:
    """What one student is to have in Canvas. It may be what they have."""

    student: Student
    label: str
    user: int
    was: Grade | None
    grade: Grade
    comment: str  # Empty if Canvas has it.
    clears_late: bool

    @property
    def words(self) -> list[str]:
        moves = f"from {_cell(self.was)} to {_cell(self.grade)}"
        words = [moves] * (self.was != self.grade) + ["feedback"] * bool(self.comment)
        return words + ["late status set to None"] * self.clears_late


@dataclass
class Plan:
    column: Column
    has_own_penalty: bool  # If not, Canvas's late policy is the only one, and stays.
    changes: list[Change] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    changed_there: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return [f"{x.label}: {', '.join(x.words)}" for x in self.changes if x.words]

    @property
    def splits_groups(self) -> bool:
        """Otherwise Canvas gives one member's grade, and late status, to them all."""
        column = self.column
        is_joint = not column.grade_group_students_individually
        return bool(column.group_category_id and is_joint and self.lines)

    @property
    def notes(self) -> Iterator[str]:
        if self.splits_groups:
            yield 'This also ticks "Assign grades to each student individually".'
        if not self.has_own_penalty:
            yield "These grades have no late penalty, so Canvas's own still applies."
        if not self.column.post_manually:
            yield "Students see these at once: the assignment is not posted manually."


def make_plan(api: Api, files: AssignmentFiles, overwrite: Collection[Student]) -> Plan:
    book, column = files.book, api.column()
    own = book.assignment.settings
    points = _points(column, book)
    rate = late.percent_per_day(own, book.course.settings)
    plan = Plan(column, has_own_penalty=bool(own.due and rate))
    records = {str(k): x for k, x in api.records("submission_comments").items()}
    ids = Counter(x.person.id(Canvas.id_kind) for x in book.scores.values())
    attempts = defaultdict(list)
    for attempt, whose in book.owners.items():
        for student in whose if attempt.platform == Canvas.name else ():
            attempts[student].append(attempt)
    for student, score in book.scores.items():
        user = score.person.id(Canvas.id_kind)
        record = records.get(user) if ids[user] == 1 else None
        why = _why_left_out(score, record, attempts[student], book)
        if why or not record:
            plan.left_out.append(f"{score.label}: {why}")
            continue
        scale = points, book.assignment.points
        grade = _scaled(EXCUSED if score.is_excused else score.final or 0, *scale)
        expected = [grade, *_last_given(book, student, points)]
        if record.grade not in expected and student not in overwrite:
            plan.changed_there.append(
                f"{score.label}: {_cell(record.grade)} there, {_cell(grade)} here"
            )
            continue
        comment = _comment(files, score, grade, points, record)
        clears = plan.has_own_penalty and record.late and grade != EXCUSED
        plan.changes.append(
            Change(
                student, score.label, int(user), record.grade, grade, comment, clears
            )
        )
    return plan


def _points(column: Column, book: Gradebook) -> float:
    """Return what it is out of, once it is known to take our grades as they are."""
    title, chosen = f'"{column.name}" in Canvas', book.assignment.settings.gradebook
    if column.anonymize_students:
        raise AutograderError(ANONYMOUS)
    if chosen and "final" not in chosen:
        raise AutograderError(
            f"push sends the whole grade, but the setting gradebook of {book.name} "
            "asks for its parts. Import upload/canvas.csv instead."
        )
    if not column.published:
        raise AutograderError(f"{title} takes no grades until you publish it.")
    if column.moderated_grading and not column.grades_published:
        raise AutograderError(f"{title} takes no grades while it is moderated.")
    is_numeric = column.grading_type in ("points", "percent", "letter_grade")
    if not (is_numeric and column.points_possible):
        raise AutograderError(
            f"{title} has no scale for a score. Give it points, and display its grade "
            "as points, a percentage or a letter."
        )
    return column.points_possible


def _why_left_out(
    score: Score, record: Record | None, attempts: list[Attempt], book: Gradebook
) -> str:
    if score.final is None and not score.is_excused:
        return f"waits for {' and '.join(waits_for(score)) or 'a grade'}"
    if score.enrolment is Enrolment.UNLISTED and book.students.has_roster:
        return "matches nobody on the roster"
    if not score.person.id(Canvas.id_kind):
        return "has no Canvas ID here, so run `autograder pull` first"
    if record is None:
        return "is not surely any student who has this assignment in Canvas"
    if _is_newer(record, attempts) and not score.is_excused:
        return "has newer work in Canvas, so run `autograder pull` first"
    return ""


def _is_newer(record: Record, attempts: list[Attempt]) -> bool:
    if not record.submitted_at or not (record.files or record.body or record.url):
        return False
    numbers = {each.sequence for each in attempts}
    if not attempts or any(each.id not in numbers for each in record.files):
        return True
    times = [each.time for each in attempts if each.time]  # A file can be sent again.
    is_timed = len(times) == len(attempts)
    return bool(record.files) and is_timed and record.submitted_at > max(times)


def _last_given(book: Gradebook, student: Student, points: float) -> list[Grade | None]:
    """Return the grades that Canvas may have from us, by a file or by a push."""
    uploads = (
        each
        for (kind, _), decisions in book.entries[student].items()
        for each in decisions
        if kind is Kind.UPLOAD
    )
    given: list[Grade | None] = [None]
    for each in sorted(uploads, key=lambda each: each.number):
        if isinstance(each.value, Uploaded) and "final" in each.value.scores:
            final = each.value.scores["final"]
            given = [_scaled(final, points, book.assignment.points)]
        elif each.item == SENT and isinstance(each.value, float | str):
            given.append(each.value)
    return given


def _scaled(final: Grade, points: float, out_of: float) -> Grade:
    return final if isinstance(final, str) else round(final * points / out_of, 2)


def _comment(
    files: AssignmentFiles, score: Score, grade: Grade, points: float, record: Record
) -> str:
    book = files.book
    found = files.row(score).details.feedback
    text = letter(book.course.settings.title, book.assignment, [score], found)
    text = text.encode(errors="replace")[:_LONGEST_COMMENT].decode(errors="ignore")
    if grade != EXCUSED and points != book.assignment.points:
        text += f"\nOn Canvas's scale: {_cell(grade)} / {points:g}\n"
    stamps = [
        stamp
        for each in sorted(record.submission_comments, key=lambda each: each.id)
        if each.author_id != record.user_id
        for stamp in _STAMP.findall(each.comment or "")
    ]
    stamp = digest_of(text)[:8]
    return "" if stamps[-1:] == [stamp] else f"{text}\n[feedback {stamp}]"


def _cell(grade: Grade | None) -> str:
    return f"{grade:g}" if isinstance(grade, float | int) else grade or "none"
