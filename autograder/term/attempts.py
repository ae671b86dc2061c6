"""Which work counts.

It is staff's choice, or else the latest attempt by the platform's own times or numbers.
On some platforms, an attempt keeps the earlier files that it does not replace. If
nothing puts two different attempts in order, the score waits for staff to choose.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cmp_to_key
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from autograder.course.late import readings
from autograder.course.settings import Settings
from autograder.digest import digest_of
from autograder.platforms import PLATFORMS
from autograder.term.facts import Attempt, Choice, Decision, Doubt
from autograder.term.rosters import Owners
from autograder.term.students import Student


class Counted(Struct, frozen=True):
    """The attempts that count, the oldest first, or else those that are in doubt."""

    attempts: tuple[Attempt, ...]
    doubt: Doubt | None = None

    @property
    def key(self) -> str:
        """The same for the same work, however often and in what it is imported."""
        facts = [(x.account, x.content, x.time, x.sequence) for x in self.attempts]
        return digest_of(facts)


def attempts_of_each(
    owners: Owners, edits: dict[str, Decision], settings: Settings
) -> dict[Student, list[Attempt]]:
    """List each student's attempts, less those that staff have edited into others."""
    by_key = {each.key: each for each in owners}
    found = defaultdict(list)
    restored = {each.value for each in edits.values() if each.imported}
    for old, students in owners.items():
        former = "" if old.key in restored else former_work(old, old.content)
        edit = edits.get(old.key) or edits.get(former)
        new = by_key.get(str(edit.value)) if edit else None
        # An older download that is unzipped over a newer one is no edit.
        if new in (None, old) or (new and is_before(new, old, settings)):
            for student in students:
                found[student].append(old)
    _doubt_changed_teams(found, owners)
    return found


def former_work(attempt: Attempt, content: str) -> str:
    """Name a sender's work of which a folder of format 1 kept only the digest."""
    return digest_of([attempt.platform, attempt.account, content])


def _doubt_changed_teams(found: dict[Student, list[Attempt]], owners: Owners) -> None:
    """If two exports list other members for one submission, neither need be newer."""
    teams: dict[object, list[tuple[Student, ...]]] = defaultdict(list)
    for each, students in owners.items():
        if PLATFORMS[each.platform].lists_team_members and each.time:
            teams[each.sequence, each.time].append(students)
    for student, attempts in found.items():
        for index, each in enumerate(attempts):
            if any(student not in x for x in teams.get((each.sequence, each.time), [])):
                attempts[index] = replace(each, doubt=Doubt.TEAM_CHANGED)


def counted(
    attempts: list[Attempt], choice: Choice | None, settings: Settings
) -> Counted | None:
    """Return what counts of one student's attempts, or None if nothing does."""
    choice = choice or Choice((), ())
    passed = [each for each in attempts if each.key in choice.passed_over]
    left = [
        each
        for each in attempts
        if each.key in choice.seen or not any(_is_same(each, x) for x in passed)
        if each.key not in choice.passed_over
    ]
    if not left:
        return None
    found = _latest(left, settings)
    last = found.attempts[-1]
    seen = [each for each in left if each.key in choice.seen]
    if found.doubt or any(_is_same(last, each) for each in seen):
        return found
    # Staff who passed over later work have not seen this, which is later still.
    if seen and any(all(is_before(x, p, settings) for x in seen) for p in passed):
        return Counted(tuple(left), Doubt.NEW_SINCE_CHOICE)
    return Counted(tuple(left), last.doubt) if last.doubt else found


def is_before(one: Attempt, other: Attempt, settings: Settings) -> bool:
    if one.time and other.time and one.time != other.time:
        return _is_earlier(one.time, other.time, settings)
    if one.platform == other.platform and one.sequence != other.sequence:
        return (one.sequence or 0) < (other.sequence or 0)
    return _is_earlier(one.known_time, other.known_time, settings)


def _latest(attempts: list[Attempt], settings: Settings) -> Counted:
    if len(attempts) == 1:
        return Counted(tuple(attempts))

    def order(one: Attempt, other: Attempt) -> int:
        return is_before(other, one, settings) - is_before(one, other, settings)

    distinct = sorted(_distinct(attempts), key=cmp_to_key(order))
    last = distinct[-1]
    added_up = [last]
    if PLATFORMS[last.platform].adds_up:
        added_up = [each for each in distinct if each.platform == last.platform]
    pairs = [*pairwise(added_up), *((each, last) for each in distinct[:-1])]
    if all(is_before(earlier, later, settings) for earlier, later in pairs):
        return Counted(tuple(added_up))
    return Counted(tuple(attempts), Doubt.UNORDERED)


def _distinct(attempts: Iterable[Attempt]) -> list[Attempt]:
    """Of those that are the same work, keep the one that says most."""

    def preference(each: Attempt) -> tuple[object, ...]:
        says = bool(each.time), bool(each.sequence), bool(each.roster_time)
        return says, not each.is_partial, each.marked_late, each.key

    kept: list[Attempt] = []
    for each in sorted(attempts, key=preference, reverse=True):
        twins = [index for index, other in enumerate(kept) if _is_same(each, other)]
        if not twins:
            kept.append(each)
        elif kept[twins[0]].is_partial and not each.is_partial:
            kept[twins[0]] = replace(each, roster_time=kept[twins[0]].roster_time)
    return kept


def _is_same(one: Attempt, other: Attempt) -> bool:
    """Tell if they have the same files, and nothing says that they came apart."""
    marks = (one.known_time, other.known_time), (one.sequence, other.sequence)
    is_alike = one.content == other.content or (
        bool(one.file) and one.file == other.file
    )
    return is_alike and not any(a and b and a != b for a, b in marks)


def _is_earlier(
    one: datetime | None, other: datetime | None, settings: Settings
) -> bool:
    if one is None or other is None:
        return False
    if not (one.tzinfo or other.tzinfo):
        return one < other
    return max(readings(one, settings)) < min(readings(other, settings))
