"""From each assignment's final scores to a total for the course, and its letter."""

import fnmatch
from dataclasses import dataclass, field

from autograder.course.settings import TermSettings
from autograder.term.gradebook import Gradebooks
from autograder.term.scores import Score
from autograder.term.students import Enrolment, Student, in_order


@dataclass
class Total:
    student: Student
    scores: dict[str, Score]  # By assignment, for those that have begun.
    free_days_used: int | None = None
    lacks: list[str] = field(default_factory=list)  # Assignments with no final score.
    dropped: list[str] = field(default_factory=list)
    total: float | None = None  # A percentage.
    letter: str = ""


def totals(term: Gradebooks) -> list[Total]:
    """Return one for each student of the class, and for each who matches nobody."""
    books = {name: book for name, book in term.books.items() if book.has_begun}
    listed = {student for book in books.values() for student in book.scores}
    listed |= {x for x in term.students.all if x.enrolment is Enrolment.ENROLLED}
    settings, found = term.course.settings.term, []
    points = {name: book.assignment.points for name, book in term.books.items()}
    for student in in_order(x for x in listed if x.enrolment is not Enrolment.LEFT):
        scores = {
            n: x.scores[student] for n, x in term.books.items() if student in x.scores
        }
        total = Total(student, scores)
        penalties = [x.penalty for x in scores.values() if x.submission]
        if all(penalties) or not term.course.settings.late.free_days:
            total.free_days_used = sum(
                x.penalty.free_days for x in scores.values() if x.penalty
            )
        _add_up(total, points, settings)
        found.append(total)
    return found


def _add_up(total: Total, points: dict[str, float], settings: TermSettings) -> None:
    """A score that waits could be anything, so nothing is dropped until all are in."""
    weights = {name: weight for name, weight in settings.weights.items() if weight}
    shares = {}
    for name in weights:
        score = total.scores.get(name)
        if score and score.final is not None:
            shares[name] = score.final / points[name]
        elif not (score and score.is_excused):
            total.lacks.append(name)
    if total.lacks or not shares:
        return
    groups = [(fnmatch.filter(weights, x), n) for x, n in settings.drop_lowest.items()]
    grouped = {name for names, _ in groups for name in names}
    groups += [([name], 0) for name in weights if name not in grouped]
    earned = whole = 0.0
    for names, count in groups:
        # A group keeps its share of the course, whatever is dropped or excused in it.
        kept = sorted(shares.keys() & names, key=lambda x: (shares[x], -weights[x], x))
        count = min(count, max(len(kept) - 1, 0))
        total.dropped += kept[:count]
        if kept := kept[count:]:
            share = sum(weights[name] for name in names)
            mean = sum(weights[x] * shares[x] for x in kept) / sum(
                map(weights.__getitem__, kept)
            )
            earned, whole = earned + share * mean, whole + share
    total.total = round(100 * earned / whole, 2)
    reached = [x for x, lowest in settings.letters.items() if total.total >= lowest]
    total.letter = max(reached, key=settings.letters.__getitem__, default="")
