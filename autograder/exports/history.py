"""Trace a grade: what came, what it earned, and who decided what, and when."""

from collections.abc import Iterator
from datetime import datetime

from autograder.exports.rows import days
from autograder.exports.waits import attempt_lines, waits_for
from autograder.term.columns import column_name
from autograder.term.entries import about
from autograder.term.facts import (
    Attempt,
    Choice,
    Decision,
    Extension,
    Facts,
    Kind,
    Mark,
    Match,
    Uploaded,
)
from autograder.term.gradebook import Gradebook, Gradebooks
from autograder.term.lateness import on_course_clocks
from autograder.term.shown import Numbers, numbers_of
from autograder.term.students import Student

_OF_A_TEAM = Kind.MARK, Kind.PART, Kind.DAYS_LATE, Kind.FIX, Kind.ACCEPT
_ACTS = {
    Kind.EXCUSE: "excused",
    Kind.ZERO: "gave 0 for nothing",
    Kind.ACCEPT: "accepted the held score",
    Kind.FIX: "replaced the files with a fix",
    Kind.EDIT: "changed an attempt's files on disk",
}

Event = tuple[datetime | None, str, str]  # When, who and what.


def imports(books: Gradebooks) -> Iterator[str]:
    facts = books.facts
    for each in facts.all_imports:
        count = len(each.attempts or each.rows)
        what = f"{count} {'attempts' if each.attempts else 'students'}" if count else ""
        words = [
            f"{each.source} {each.path}",
            each.assignment,
            what,
            "WITHDRAWN" * (each.number in facts.withdrawn),
        ]
        signed = _signed(each.time, each.author, books)
        yield f"{each.number:>3}  {signed}  {', '.join(filter(None, words))}"


def summary(book: Gradebook, student: Student) -> str:
    score = book.score(student)
    now = _listed(numbers_of(score))
    now += [f"late by {days(score.days_late)}"] if score.days_late else []
    now += [f"due {score.due:%Y-%m-%d %H:%M %Z}"] if score.due else []
    now += [f"waits for {each}" for each in waits_for(score)]
    return f"{book.name}, {score.label}: {', '.join(now)}"


def history(books: Gradebooks, book: Gradebook, student: Student) -> Iterator[str]:
    yield summary(book, student)
    yield from (f"  {line}" for line in attempt_lines(book, student))
    attempts = [each for each, whose in book.owners.items() if student in whose]
    events = [*_results(book, student, attempts), *_decisions(book, student, attempts)]
    for time, author, words in sorted(events, key=lambda event: str(event[0])):
        yield f"  {_signed(time, author, books)}  {words}"


def _results(
    book: Gradebook, student: Student, attempts: list[Attempt]
) -> Iterator[Event]:
    submission, files = book.score(student).submission, {x.file for x in attempts}
    work = submission and submission.work
    for each in book.raw_scores.by_number.values():
        if each.file in files or (work and work.code == each.code):
            score = f"{book.raw_scores.total(each):g}" if each.tests else "no score"
            counts = " (counts)" * bool(submission and submission.result == each.number)
            words = f"graded: {score}{counts}. {each.not_graded}"
            yield each.time, "autograder", words.strip()


def _decisions(
    book: Gradebook, student: Student, attempts: list[Attempt]
) -> Iterator[Event]:
    keys, seen = {each.key for each in attempts}, book.score(student).seen
    for each in (x for x in book.facts.all_decisions if x.assignment == book.name):
        whose = book.by_key.get(each.student, ())
        mates = [
            x for x in whose if x in book.team(student) and each.kind in _OF_A_TEAM
        ]
        if student in whose or mates or each.item in keys:
            words = _decided(each, book, student) + _whence(each, book.facts)
            if mates and student not in whose:
                words += f", for {book.students.label(mates[0])}"
            now = about((each.kind, each.item), seen)
            is_other = now and set(now).isdisjoint(each.about)
            yield each.time, each.author, words + " [other work]" * bool(is_other)


def _decided(decision: Decision, book: Gradebook, student: Student) -> str:
    kind, value = decision.kind, decision.value
    name = column_name((kind, decision.item))
    match value:
        case None:
            return f"{name}: cleared"
        case Mark(items, adjustment):
            return f"{name}: {'; '.join([*items, f'{adjustment:+g}'])}"
        case Choice(passed_over):
            attempts = enumerate(book.attempts.get(student, []), start=1)
            numbers = [str(n) for n, each in attempts if each.key in passed_over]
            return f"choice: passed over attempts {', '.join(numbers) or 'none'}"
        case Match():
            return "match: said whose an attempt is"
        case Extension(int(count)):
            return f"extension: {days(count)}"
        case Extension(time):
            return f"extension: to {time:%Y-%m-%d %H:%M}"
        case Uploaded(scores):
            return f"uploaded: {', '.join(_listed(scores)) or 'nothing'}"
    if kind is Kind.ADJUSTMENT:
        return f"adjustment: {value:+g} for {decision.item}"
    if kind in _ACTS:
        return _ACTS[kind]
    return f"{name}: {value if isinstance(value, str) else f'{value:g}'}"


def _listed(numbers: Numbers) -> list[str]:
    return [f"{k} {v if isinstance(v, str) else f'{v:g}'}" for k, v in numbers.items()]


def _whence(decision: Decision, facts: Facts) -> str:
    source = next((x for x in facts.all_imports if x.number == decision.imported), None)
    words = [
        decision.reason,
        f"import {source.number}, {source.path}" if source else "",
    ]
    words.append("WITHDRAWN" * (decision.imported in facts.withdrawn))
    return f" ({'; '.join(filter(None, words))})" if any(words) else ""


def _signed(time: datetime | None, author: str, books: Gradebooks) -> str:
    return f"{on_course_clocks(time, books.course.settings):%Y-%m-%d %H:%M}  {author}"
