"""From the raw score and staff's entries to a final score, or what it waits for."""

import difflib
from datetime import datetime
from enum import StrEnum, auto
from functools import cache

from msgspec import Struct

from autograder.course.assignments import Assignment
from autograder.course.late import Penalty
from autograder.course.questions import Question
from autograder.platforms.people import Person
from autograder.term.attempts import Counted
from autograder.term.columns import column_name
from autograder.term.entries import EMPTY, Column, Entry
from autograder.term.facts import Kind, Mark, Seen, Value
from autograder.term.matching import Unmatched
from autograder.term.students import Enrolment
from autograder.work.digests import Work

_SCORES = Kind.MARK, Kind.OVERRIDE, Kind.TOTAL


class Why(StrEnum):
    """What a score can wait for."""

    ATTEMPTS = auto()
    HELD = auto()
    NOT_GRADED = auto()
    NOT_YET_GRADED = auto()
    OTHER_POINTS = auto()
    NO_HAND_IN = auto()
    OUTDATED = auto()
    CLASH = auto()
    ZERO_OVERRIDE = auto()
    DAYS_BESIDE_EXTENSION = auto()
    NO_TIME = auto()
    MARKED_LATE = auto()
    NO_ZONE = auto()
    FREE_DAYS = auto()
    UNFIT = auto()
    NO_MARKS = auto()
    MARKS = auto()


class Submission(Struct, frozen=True, kw_only=True):
    """The work that counts for one student, or for several."""

    name: str  # Of its folder.
    counted: Counted
    team: tuple[str, ...]  # Their labels.
    unmatched: tuple[Unmatched, ...] = ()
    work: Work | None = None  # None while its attempts are in doubt.
    is_fixed: bool = False  # By staff.

    result: int | None = None
    raw: float | None = None  # With voids and weights. If it is held, the score so far.
    why_not: Why | None = None  # Why that is not its score.
    reason: str = ""  # In the grader's words.
    is_accepted: bool = False  # Although it was held.
    kept_higher: bool = False


class Score(Struct, kw_only=True):
    """One student's, on one assignment. One that is not known is None, and never 0."""

    student: str
    label: str
    person: Person
    enrolment: Enrolment
    submission: Submission | None = None
    seen: Seen
    team: str = ""  # Its name, if the assignment is by teams.
    note: str = ""  # The roster's, for staff.

    time: datetime | None = None  # It has no zone if nothing names one.
    due: datetime | None = None  # This student's own.
    days_late: int | None = None
    penalty: Penalty | None = None
    free_days_left: int | None = None

    marks: dict[str, float] = {}
    items: dict[str, list[str]] = {}  # By question: the rubric's that were ticked.
    comments: dict[str, list[str]] = {}  # By question. General ones are under "".
    part_overrides: dict[str, float] = {}  # With voids and weights.
    override: float | None = None
    total_override: float | None = None
    adjustments: dict[str, float] = {}  # By reason.
    is_excused: bool = False

    code: float | None = None
    written: float | None = None
    final: float | None = None  # Their sum.
    waits: dict[Why, list[str]] = {}  # Each with the columns that it concerns.

    @property
    def raw(self) -> float | None:
        found = self.submission
        return found.raw if found and not found.why_not else None

    def wait(self, why: Why, *columns: str) -> None:
        self.waits.setdefault(why, []).extend(columns)


def points_of(mark: Value, question: Question) -> tuple[float, list[str]] | None:
    """Return a mark's points and items, or None if the rubric has lost an item."""
    if isinstance(mark, float):
        return mark, []
    assert isinstance(mark, Mark)
    # An item is still itself once its wording is corrected.
    found = [_closest(words, tuple(question.items)) for words in mark.items]
    if not all(found):
        return None
    items = list(dict.fromkeys(found))
    points = sum(question.items[each] for each in items) + mark.adjustment
    return round(max(points, 0), 4), items


@cache
def _closest(words: str, items: tuple[str, ...]) -> str:
    return "".join(difflib.get_close_matches(words, items, n=1, cutoff=0.8))


def enter(score: Score, entries: dict[Column, Entry], assignment: Assignment) -> None:
    """Fill in what staff entered, and note each entry that cannot count as it is."""
    questions = assignment.questions
    for column, entry in entries.items():
        (kind, item), value = column, entry.value
        if kind is Kind.MARK and value is not None and item in questions:
            _enter_mark(score, value, questions[item])
        elif kind is Kind.COMMENT:
            lines = (str(x.value) for x in entry.decisions if not entry.is_outdated)
            score.comments[item] = list(dict.fromkeys(lines))
        elif (
            kind is Kind.PART
            and isinstance(value, float)
            and value > assignment.parts.get(item, value)
        ):
            score.wait(Why.UNFIT, item)
        elif value is not None:
            _enter_other(score, column, value)
        elif _is_in_use(column, assignment):
            why = Why.OUTDATED if entry.is_outdated else Why.CLASH
            score.wait(why, column_name(column))
    work = score.submission and score.submission.work
    for name in work.blank if work else ():
        if name in questions and (Kind.MARK, name) not in entries:
            score.marks[name] = 0
    if entries.get((Kind.ZERO, ""), EMPTY).value and not any(
        k in _SCORES for k, _ in entries
    ):
        score.total_override = 0
    overrides = entries.get((Kind.OVERRIDE, ""), EMPTY).decisions
    is_unclear = score.override == 0 and not all(x.is_confirmed for x in overrides)
    if is_unclear and any(score.marks.values()):
        score.wait(Why.ZERO_OVERRIDE, Kind.OVERRIDE)


def finish(
    score: Score, assignment: Assignment, gain: float, costs: bool, takes_work: bool
) -> None:
    """Work out the final scores. `gain` is from the parts whose points staff set.

    `costs` says whether being late costs anything. A talk or a quiz takes no work.
    """
    penalty = score.penalty if costs else Penalty(0, 0)
    unclear = Why.OUTDATED, Why.CLASH, Why.UNFIT
    held = {name for why in unclear for name in score.waits.get(why, [])}
    submission = score.submission
    code = score.override if assignment.homework else 0.0
    if code is None and penalty and score.raw is not None:
        is_clear = held.isdisjoint({Kind.OVERRIDE, *assignment.parts})
        code = penalty.applied_to(score.raw + gain) if is_clear else None
    unmarked = [name for name in assignment.questions if name not in score.marks]
    if not submission and score.override is not None:
        unmarked = []  # Staff have settled it, and there is nothing to mark.
    written = None if assignment.questions else 0.0
    if penalty and not unmarked and not (submission and submission.counted.doubt):
        written = penalty.applied_to(sum(score.marks.values()))
    adjustment = sum(score.adjustments.values())
    if score.is_excused:
        score.waits = {}
    elif score.total_override is not None:
        _settle(score, score.total_override, written or 0, assignment)
    elif Kind.TOTAL in held or Why.ZERO_OVERRIDE in score.waits:
        score.code = score.written = None
    elif code is not None and written is not None:
        _settle(score, max(code + written + adjustment, 0), written, assignment)
    else:
        if code is not None and assignment.homework:
            score.code = round(max(code + adjustment, 0), 2)
        score.written = written
        lacking = [name for name in unmarked if name not in held]
        if not submission and (
            code is None or len(lacking) == len(assignment.questions)
        ):
            score.wait(Why.NO_HAND_IN if takes_work else Why.NO_MARKS)
        else:
            _say_what_is_missing(score, code is None, lacking)


def _settle(score: Score, final: float, written: float, assignment: Assignment) -> None:
    """The two scores are uploaded apart, so they must add up to the final one."""
    score.final, score.waits = round(final, 2), {}
    score.written = min(written, score.final) if assignment.homework else score.final
    score.code = round(score.final - score.written, 2) if assignment.homework else None


def _say_what_is_missing(score: Score, lacks_code: bool, unmarked: list[str]) -> None:
    submission = score.submission
    if submission and submission.counted.doubt:
        score.waits = {Why.ATTEMPTS: []}
        return
    if submission and submission.why_not and lacks_code:
        score.waits = {submission.why_not: [], **score.waits}
    if unmarked:
        score.wait(Why.MARKS, *unmarked)


def _enter_mark(score: Score, mark: Value, question: Question) -> None:
    if (found := points_of(mark, question)) and found[0] <= question.points:
        score.marks[question.name], items = found
        if items:
            score.items[question.name] = items
    else:
        score.wait(Why.UNFIT, question.name)


def _enter_other(score: Score, column: Column, value: Value) -> None:
    match *column, value:
        case Kind.OVERRIDE, _, float(number):
            score.override = number
        case Kind.TOTAL, _, float(number):
            score.total_override = number
        case Kind.PART, part, float(number):
            score.part_overrides[part] = number
        case Kind.ADJUSTMENT, reason, float(number):
            score.adjustments[reason] = number
        case Kind.EXCUSE, _, _:
            score.is_excused = True


def _is_in_use(column: Column, assignment: Assignment) -> bool:
    kind, item = column
    if kind in (Kind.MARK, Kind.PART):
        return item in (assignment.questions if kind is Kind.MARK else assignment.parts)
    return kind in (Kind.DAYS_LATE, Kind.OVERRIDE, Kind.TOTAL)
