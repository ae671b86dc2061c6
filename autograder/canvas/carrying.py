"""What staff decided on downloaded work still holds once a pull gives it its time."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from autograder.term.entries import made_for
from autograder.term.facts import Attempt, Decision, Kind
from autograder.term.gradebook import Gradebook
from autograder.term.session import Session
from autograder.term.students import Student


def keep_decisions(
    session: Session, before: Gradebook, pulled: list[Attempt], number: int
) -> None:
    """They become part of import `number`. Each step changes what the next one sees."""

    def decide(found: Iterable[Decision]) -> None:
        session.term.decide([replace(each, imported=number) for each in found])

    decide(_edits(before, pulled))
    decide(_fixes(before, session.book(before.name)))
    decide(_days_late(before, session.book(before.name)))


def _edits(before: Gradebook, pulled: list[Attempt]) -> Iterator[Decision]:
    edits = before.facts.latest(before.name, Kind.EDIT)
    edited = {_file(x): edits[x.key] for x in before.owners if x.key in edits}
    for each in pulled:
        if _file(each) in edited and each.key not in edits:
            yield replace(edited[_file(each)], item=each.key)


def _fixes(before: Gradebook, after: Gradebook) -> Iterator[Decision]:
    keys = {
        now.counted.key: was.counted.key
        for old, new in _with_the_same_work(before, after)
        if (was := before.score(old).submission)
        and (now := after.score(new).submission)
    }
    for kind in (Kind.FIX, Kind.ACCEPT):
        decided = after.facts.latest(after.name, kind)
        for key, earlier in keys.items():
            if earlier in decided and key not in decided:
                yield replace(decided[earlier], item=key)


def _days_late(before: Gradebook, after: Gradebook) -> Iterator[Decision]:
    """Days that were counted from another due date wait for a review."""
    column = Kind.DAYS_LATE, ""
    for old, new in _with_the_same_work(before, after):
        was, now = before.score(old), after.score(new)
        entry = before.own_entry(old, column, was.seen)
        holds = entry.value is not None and (was.due == now.due or not entry.value)
        if holds and after.own_entry(new, column, now.seen).is_outdated:
            about = made_for(column, entry.value, now.seen)
            yield replace(entry.decisions[-1], about=about, unseen=())


def _with_the_same_work(
    before: Gradebook, after: Gradebook
) -> Iterator[tuple[Student, Student]]:
    """Yield, as each book has them, those whose last upload had no time, and stands."""
    for old, score in before.scores.items():
        for new in after.by_key.get(old.key, ()):
            if score.submission and (now := after.score(new).submission):
                last = score.submission.counted.attempts[-1]
                if not last.time and _file(last) == _file(now.counted.attempts[-1]):
                    yield old, new


def _file(attempt: Attempt) -> tuple[str, int | None, str]:
    return attempt.platform, attempt.sequence, attempt.content
