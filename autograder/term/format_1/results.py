"""Add each hand-in's grade, and its earlier ones, so that nothing is graded again."""

from collections.abc import Iterator

from autograder.grading.grades import Grade
from autograder.term.facts import Result
from autograder.term.format_1.attempts import Attempts
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import Grading, Listing, without_headlines
from autograder.term.session import Session

_NOT_YET = "The run stopped before its turn. `autograder grade` carries on."


def add_results(session: Session, old: OldFolder, attempts: Attempts) -> None:
    # A zip's latest result counts for all who handed it in, so scores go last.
    for listing in sorted(old.listings, key=lambda each: _has_score(old, each)):
        own = attempts[listing.name]
        work = session.works.of(own, "", old.assignment)
        for each in _gradings(old, listing) if work.file else ():
            is_present_code = each.code == listing.work.code and not own[-1].is_partial
            result = Result(
                assignment=old.name,
                file=work.file,
                code=work.code if is_present_code else each.code,
                grader=each.fingerprint,
                time=old.time,
            )
            session.term.add_result(result, without_headlines(each.grade))
    if graders := list(old.register.graded_with.values()):
        session.term.set_note(f"grader {old.name}", graders[-1])


def _has_score(old: OldFolder, listing: Listing) -> bool:
    present = old.present_grading(listing)
    return bool(present and present.grade.parts)


def _gradings(old: OldFolder, listing: Listing) -> Iterator[Grading]:
    """Yield them from the oldest to the one that stood."""
    present, gradings = old.present_grading(listing), old.gradings(listing.name)
    if listing.is_in_doubt:  # The doubt holds it. Once that is settled, this counts.
        same = (each for each in gradings if each.submission == listing.submission)
        present = present or next(same, None)
    yield from (each for each in reversed(gradings) if each != present)
    reason = _NOT_YET if listing.is_in_doubt else listing.problem or _NOT_YET
    yield present or Grading("", listing.work.code, "", Grade(not_graded=reason))
