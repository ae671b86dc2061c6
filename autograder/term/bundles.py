"""Gradescope cannot see the term: what a bundle needs of it, and when one is stale."""

from datetime import datetime

from autograder.digest import digest_of
from autograder.grading.fingerprint import course_digests
from autograder.platforms.people import EMAIL
from autograder.term.facts import Decision, Kind
from autograder.term.gradebook import Gradebook


def extensions(book: Gradebook) -> dict[str, datetime | int]:
    """Return each student's own due date, under every email that they are known by."""
    found = {
        name: book.assignment.settings.extensions[name]
        for name in book.unused_extensions
    }
    for student, due in book.due_dates.items():
        emails = {value for kind, value in student.aliases if kind == EMAIL}
        emails |= {student.person.id(EMAIL)} - {""}
        found |= dict.fromkeys(emails or [book.students.label(student)], due)
    return found


def bundled(book: Gradebook) -> Decision:
    return Decision(assignment=book.name, kind=Kind.BUNDLE, value=_state(book))


def is_stale(book: Gradebook) -> bool:
    last = book.facts.latest(book.name, Kind.BUNDLE).get("")
    return last is not None and last.value != _state(book)


def _state(book: Gradebook) -> str:
    homework, settings = book.assignment.homework, book.course.settings
    assert homework
    own = homework.own_settings
    rules = [
        own.due,
        own.percent_per_day,
        own.max_free_days,
        own.weights,
        settings.late,
    ]
    voids = [name for name in own.void if "." in name]
    dates = {name.casefold(): due for name, due in extensions(book).items()}
    general = settings.time_zone, settings.gradescope, settings.extra_packages
    return digest_of([course_digests(homework), rules, voids, dates, general])
