"""What staff can ask for one assignment. Each request is checked, and then recorded."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from autograder.course.settings import read_extension
from autograder.errors import AutograderError, suggest
from autograder.platforms.sheets import Line, heading
from autograder.platforms.times import read_time
from autograder.term import decisions, entries
from autograder.term.columns import WORDS, Columns
from autograder.term.database import Term
from autograder.term.decisions import decision
from autograder.term.entries import Column
from autograder.term.facts import Attempt, Decision, Extension, Kind, Mark, Match, Value
from autograder.term.gradebook import Gradebook
from autograder.term.imports import uploads_at
from autograder.term.scores import Submission, Why
from autograder.term.students import Student
from autograder.work.copying import copy_as_zip
from autograder.work.names import as_utf8


class Staff:
    """`who` is whatever staff may call a student."""

    def __init__(self, term: Term, book: Gradebook, reason: str = "") -> None:
        self._term, self._book, self._reason = term, book, as_utf8(reason)
        self._columns = Columns(book.assignment)

    def set(self, who: str, name: str, text: str) -> None:
        """Enter a cell of marks.csv, as it would be typed there."""
        column, value = self._columns.named(name), as_utf8(text).strip()
        number = (
            None
            if column[0] in WORDS
            else Line(who, {heading(name): value}).number(name)
        )
        if column[0] is Kind.CONFIRM:
            self.confirm(who)
        elif number is None:
            self._enter(who, column, value or None)
        else:
            self._enter(who, column, self._columns.check(column, number))

    def mark(
        self,
        who: str,
        name: str,
        numbers: Sequence[int],
        adjustment: float,
        comment: str,
    ) -> None:
        """Tick the items of a question's rubric, by their positions."""
        questions = self._book.assignment.questions
        if name not in questions:
            raise AutograderError(
                f'"{name}" is no question. {suggest(name, questions)}'
            )
        worth = questions[name].items
        items = dict(enumerate(worth, start=1))
        if not {*numbers} <= items.keys() or not (numbers or adjustment):
            lines = "".join(f"\n  {n}: {x} ({worth[x]:g})" for n, x in items.items())
            raise AutograderError(
                "Give --adjust, or some of the items of"
                f" {name}:{lines or ' it has none.'}"
            )
        ticked = tuple(items[number] for number in sorted({*numbers}))
        self._columns.check(
            (Kind.MARK, name),
            round(sum(map(worth.__getitem__, ticked)) + adjustment, 4),
        )
        self._enter(who, (Kind.MARK, name), Mark(ticked, adjustment))
        if comment:
            self._enter(who, (Kind.COMMENT, name), as_utf8(comment))

    def adjust(self, who: str, points: float, reason: str, for_team: bool) -> None:
        """Another with the same reason replaces it, so repeating a command is safe."""
        most = self._book.assignment.points
        if not reason.strip() or math.isnan(points) or abs(points) > most:
            raise AutograderError(
                f"An adjustment needs a reason, and from {-most:g} to {most:g} points."
            )
        self._for_each(
            who, for_team, (Kind.ADJUSTMENT, as_utf8(reason).strip()), points or None
        )

    def extend(self, who: str, text: str, for_team: bool) -> None:
        book, due = self._book, self._book.assignment.settings.due
        if not due or not (zone := book.course.settings.time_zone):
            raise AutograderError(
                f"{book.course.file} gives {book.name} no due date to extend."
            )
        found = int(text) if text.isdecimal() and len(text) < 9 else read_time(text)
        if found is None:
            raise AutograderError(
                f'"{text}" is not a number of whole days, or a time such as "2027-02-08'
                ' 12:00".'
            )
        to = read_extension(found, ZoneInfo(zone), "The extension")
        if not isinstance(to, int) and to < due:
            raise AutograderError(
                f"{book.name} is due at {due:%Y-%m-%d %H:%M}, which is later."
            )
        self._for_each(who, for_team, (Kind.EXTENSION, ""), Extension(to))

    def excuse(self, who: str, is_excused: bool) -> None:
        self._for_each(who, False, (Kind.EXCUSE, ""), is_excused or None)

    def zero(self, is_given: bool) -> None:
        """Give 0 to those who have no work and no marks, until they have either."""
        book = self._book
        if is_given and (
            lost := [k for k, x in book.submissions.items() if x.unmatched]
        ):
            raise AutograderError(
                f"{lost[0]} matches nobody, so it may be the work of one of them. "
                "Match it first, or give each their own total_override."
            )
        column, lacks = (Kind.ZERO, ""), {Why.NO_HAND_IN, Why.NO_MARKS}
        self._record(
            decision(book, student, column, is_given or None)
            for student, score in book.scores.items()
            if (
                lacks & score.waits.keys()
                if is_given
                else column in book.entries[student]
            )
        )

    def zero_unanswered(self) -> None:
        self._record(
            decision(self._book, student, (Kind.MARK, name), 0.0)
            for student, score in self._book.scores.items()
            if score.submission and score.submission.work
            for name in score.waits.get(Why.MARKS, [])
            if name in score.submission.work.unanswered
        )

    def confirm(self, who: str) -> None:
        student = self._book.find(who)
        self._refuse_doubt(student)
        self._record(decisions.confirm(self._book, student))

    def choose(self, who: str, number: int | None, without: Sequence[int]) -> None:
        student = self._book.find(who)
        chosen = [] if number is None else [self._attempt(student, number)]
        left_out = [self._attempt(student, each) for each in without]
        self._record(decisions.choose(self._book, student, chosen, left_out))

    def choose_from(self, number: int) -> None:
        """Settle every doubt that it can in favour of one import's work."""
        book, found = self._book, dict[str, Decision]()
        downloads = {each.number: each for each in book.facts.downloads(book.name)}
        if number not in downloads:
            raise AutograderError(
                f"Import {number} brought no work for {book.name}. `autograder history`"
                " lists the imports."
            )
        keys = {*downloads[number].attempts}
        for student, score in book.scores.items():
            chosen = [
                each for each in book.attempts.get(student, []) if each.key in keys
            ]
            if chosen and score.submission and score.submission.counted.doubt:
                found |= {x.student: x for x in decisions.choose(book, student, chosen)}
        self._record(found.values())

    def match(
        self, what: str, whose: Sequence[str], number: int | None, is_new: bool
    ) -> None:
        book = self._book
        holders = book.folders.get(what) or [book.find(what)]
        submission = self._submission(holders[0])
        attempts = list(submission.counted.attempts)
        if number is not None:
            attempts = [self._attempt(holders[0], number)]
        if is_new and (book.students.has_roster or len(whose) > 1):
            raise AutograderError(
                "--new takes one name, and is for a term with no roster. With a roster,"
                " add them to it."
            )
        to = (
            Match(new_name=whose[0])
            if is_new
            else Match(tuple(book.find(x).key for x in whose))
        )
        self._record(
            dict.fromkeys(decisions.match(book, attempts, to, is_whole=number is None))
        )

    def accept(self, who: str, is_accepted: bool) -> None:
        student = self._book.find(who)
        submission = self._submission(student)
        if is_accepted and submission.why_not is not Why.HELD:
            raise AutograderError(
                f"The work of {who} is not held with a score so far, so there is none"
                " to accept."
            )
        self._enter(who, (Kind.ACCEPT, submission.counted.key), is_accepted or None)

    def fix(self, who: str, path: Path | None) -> None:
        """Grade staff's files in place of the student's. The attempt keeps its time."""
        student = self._book.find(who)
        key = self._submission(student).counted.key
        self._refuse_doubt(student)
        if path and not (path.is_dir() or path.is_file()):
            raise AutograderError(f"There is no folder or zip at {path}.")
        uploads = uploads_at(path, self._book.assignment) if path else []
        file = self._term.store(partial(copy_as_zip, uploads)) if path else None
        self._enter(who, (Kind.FIX, key), file)

    def _enter(self, who: str, column: Column, value: Value) -> None:
        """What a team shares is also set for each member who has their own."""
        book, student = self._book, self._book.find(who)
        seen = book.score(student).seen
        if entries.about(column, seen):
            self._refuse_doubt(student)
        is_shared = column[0] in entries.SHARED and column[0] is not Kind.COMMENT
        mates = [
            x
            for x in book.team(student)
            if is_shared and book.own_entry(x, column, seen).decisions
        ]
        if column[0] is Kind.DAYS_LATE:
            mates = [x for x in mates if book.score(x).due == book.score(student).due]
        self._record(
            decision(book, x, column, value) for x in dict.fromkeys([student, *mates])
        )

    def _for_each(self, who: str, for_team: bool, column: Column, value: Value) -> None:
        student = self._book.find(who)
        members = self._book.team(student) if for_team else [student]
        self._record(decision(self._book, each, column, value) for each in members)

    def _record(self, found: Iterable[Decision]) -> None:
        self._term.decide(replace(x, reason=self._reason or x.reason) for x in found)

    def _submission(self, student: Student) -> Submission:
        if submission := self._book.score(student).submission:
            return submission
        raise AutograderError(
            f"{student.person.label} has handed in nothing for {self._book.name}."
        )

    def _refuse_doubt(self, student: Student) -> None:
        submission = self._book.score(student).submission
        if submission and submission.counted.doubt:
            raise AutograderError(
                f"First say which attempt of {student.person.label} counts, with"
                " `autograder choose`."
            )

    def _attempt(self, student: Student, number: int) -> Attempt:
        attempts = self._book.attempts.get(student, [])
        if not 1 <= number <= len(attempts):
            raise AutograderError(
                f"{student.person.label} has no attempt {number}: they have"
                f" {len(attempts)}."
            )
        return attempts[number - 1]
