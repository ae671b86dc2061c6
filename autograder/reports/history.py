"""Which of a hand-in's grades to keep, and which of them counts."""

from autograder.course.homework import Homework
from autograder.grading.grades import Grade
from autograder.reports.results import make_results
from autograder.reports.stored import Grading, History, Listing

_NOT_YET = "The run stopped before its turn. The same command carries on."


def present_grading(history: History, listing: Listing) -> Grading:
    """Return what the listing's grader gave to the listing's work."""
    wanted = listing.submission, listing.fingerprint
    for grading in [] if listing.problem else history.attempts:
        if (grading.submission, grading.fingerprint) == wanted:
            return grading
    return Grading("", "", "", Grade(not_graded=listing.problem or _NOT_YET))


def counted_grading(history: History, present: Grading, homework: Homework) -> Grading:
    """Return `present` or, if the settings say so, the best grading of its code."""
    if present.grade.not_graded or not homework.own_settings.keep_higher_score:
        return present
    # A grade from before a topic was required is no measure of the same homework.
    rivals = [
        grading
        for grading in history.attempts
        if grading is not present
        and present.code
        and grading.code == present.code
        and _parts(grading.grade) == _parts(present.grade)
    ]
    if not rivals:
        return present
    return max(
        [present, *rivals],
        key=lambda grading: make_results(grading.grade, homework, "").score or 0,
    )


def with_grading(history: History, new: Grading) -> History:
    """Add `new`, and drop the gradings that tell nothing more than it does."""
    earlier = [
        old
        for old in history.attempts
        if not old.grade.not_graded
        and (old.code, _scores(old.grade)) != (new.code, _scores(new.grade))
    ]
    return History(attempts=[new, *earlier])


def _parts(grade: Grade) -> set[tuple[str, str]]:
    return {(part.name, part.status) for part in grade.parts}


def _scores(grade: Grade) -> list[tuple[str, str, float, float]]:
    return [
        (part.status, case.test, case.score, case.max_score)
        for part in grade.parts
        for case in part.cases
    ]
