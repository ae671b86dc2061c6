"""Make the decisions that commands, sheets and the migration have in common."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from autograder.platforms import PASSING_IDS
from autograder.term import entries
from autograder.term.attempts import is_before
from autograder.term.entries import Column
from autograder.term.facts import (
    Attempt,
    Choice,
    Decision,
    Kind,
    Match,
    Seen,
    Value,
)
from autograder.term.gradebook import Gradebook
from autograder.term.matching import sender_key
from autograder.term.students import Student


def decision(
    book: Gradebook,
    student: Student,
    column: Column,
    value: Value,
    seen: Seen | None = None,
) -> Decision:
    """Make one about the student's present work, unless its author saw other work."""
    (kind, item), now = column, book.score(student).seen
    is_comment = column == (Kind.COMMENT, "")
    return Decision(
        assignment=book.name,
        student=student.key,
        kind=kind,
        item=item,
        value=value,
        about=entries.made_for(column, value, seen or now),
        is_personal=is_comment and entries.is_set_apart(book.entries[student], now),
    )


def confirm(
    book: Gradebook, student: Student, seen: Seen | None = None
) -> list[Decision]:
    """Keep, for the present work, the entries that wait for staff to look again."""
    found = []
    for member in book.team(student):
        now = book.score(member).seen
        now = replace(seen, due=now.due) if seen else now
        for column, entry in book.entries_in_force(member, now).items():
            kind, old = column[0], entry.decisions[-1]
            is_odd = kind is Kind.DAYS_LATE or (kind is Kind.OVERRIDE and not old.value)
            waits = entry.is_outdated or (is_odd and not old.is_confirmed)
            is_own = old in book.entries[member].get(column, [])
            is_asked = member is student or kind in entries.SHARED
            if waits and is_own and is_asked and not entry.clashes:
                about = (*old.about, *entries.made_for(column, old.value, now))
                kept = replace(old, about=about, unseen=(), author="", time=None)
                found.append(replace(kept, is_confirmed=True, reason="confirmed"))
    return found


def choose(
    book: Gradebook,
    student: Student,
    chosen: Sequence[Attempt] = (),
    without: Sequence[Attempt] = (),
) -> list[Decision]:
    """Count the work as it was at `chosen`, for teammates with the same too."""
    attempts, settings = book.attempts[student], book.course.settings

    def counts(each: Attempt) -> bool:
        is_earlier = any(is_before(each, one, settings) for one in chosen)
        return each not in without and (not chosen or each in chosen or is_earlier)

    passed = tuple(each.key for each in attempts if not counts(each))
    choice = Choice(passed, tuple(each.key for each in attempts))
    mates = [x for x in book.team(student) if book.attempts.get(x) == attempts]
    return [
        decision(book, x, (Kind.CHOICE, ""), choice)
        for x in dict.fromkeys([student, *mates])
    ]


def match(
    book: Gradebook, attempts: Sequence[Attempt], to: Match, is_whole: bool
) -> Iterator[Decision]:
    """Give attempts to students. If `is_whole`, their sender's later ones follow."""
    for attempt in attempts:
        made = partial(
            Decision, kind=Kind.MATCH, value=to, student="".join(to.students[:1])
        )
        doubts = {each.sender for each in book.matches.unmatched.get(attempt.key, [])}
        senders = [x for x in attempt.people if x.label in doubts] or attempt.people
        if not is_whole or len(senders) > 1:
            yield made(assignment=book.name, item=attempt.key)
            continue
        # An account is the same student's in every assignment. A folder need not be.
        lasts = len(to.students) == 1 and senders[0].without(PASSING_IDS).ids
        for scope in {book.name, "" if lasts else book.name}:
            yield made(assignment=scope, item=sender_key(attempt, senders[0]))
        if attempt.key in book.facts.latest(book.name, Kind.MATCH):
            yield made(assignment=book.name, item=attempt.key, value=None)
