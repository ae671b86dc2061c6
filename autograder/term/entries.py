"""What staff have entered for a student, and whether it is still about their work."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from autograder.term.facts import Decision, Kind, Seen, Value
from autograder.term.students import Student

NO_HAND_IN = Seen("no hand-in", "no hand-in", "no hand-in")
IN_DOUBT = Seen("in doubt", "in doubt", "in doubt")
# Unless they are personal, these also fill the empty cells of a student's team.
SHARED = {Kind.MARK, Kind.PART, Kind.DAYS_LATE, Kind.COMMENT}

Column = tuple[Kind, str]  # A kind of decision, and its item.
Entries = dict[Column, list[Decision]]  # One student's, the oldest first.


class Entry(NamedTuple):
    """The decisions on one thing that stand: several, if their authors disagree."""

    decisions: tuple[Decision, ...] = ()
    is_outdated: bool = False

    @property
    def clashes(self) -> bool:
        return any(each.value != self.decisions[0].value for each in self.decisions[1:])

    @property
    def value(self) -> Value:
        is_clear = self.decisions and not (self.is_outdated or self.clashes)
        return self.decisions[0].value if is_clear else None


EMPTY = Entry()


def entries_of_each(
    decisions: Iterable[Decision], by_key: Mapping[str, tuple[Student, ...]]
) -> defaultdict[Student, Entries]:
    found: defaultdict[Student, Entries] = defaultdict(dict)
    for each in decisions:
        for student in by_key.get(each.student, ()):
            found[student].setdefault((each.kind, each.item), []).append(each)
    return found


def about(column: Column, seen: Seen) -> tuple[str, ...]:
    """Return the digests, any one of which keeps a decision in force."""
    kind, item = column
    if kind is Kind.MARK or (kind is Kind.COMMENT and item):
        return seen.content, seen.answers.get(item, seen.content)
    if kind in (Kind.PART, Kind.OVERRIDE, Kind.ACCEPT):
        return seen.content, seen.code
    if kind is Kind.DAYS_LATE:
        return seen.timing, f"{seen.timing} due {seen.due}"
    return (seen.content,) if kind is Kind.TOTAL else ()


def made_for(column: Column, value: Value, seen: Seen) -> tuple[str, ...]:
    """Return what a new decision is about. A new due date does not undo a waiver."""
    digests = about(column, seen)
    return digests[1:] if column[0] is Kind.DAYS_LATE and value else digests


def own_entry(column: Column, decisions: list[Decision], seen: Seen) -> Entry:
    """The latest decision on the present work counts, with those that it overlooked."""
    now = about(column, seen)
    for last in reversed(decisions):
        if not now or not set(now).isdisjoint(last.about):
            return _with_unseen(last, decisions, is_outdated=False)
    return (
        _with_unseen(decisions[-1], decisions, is_outdated=True) if decisions else EMPTY
    )


def entry(column: Column, own: Entries, team: list[Entries], seen: Seen) -> Entry:
    """Return a student's own entry, or else what their teammates have."""
    found = own_entry(column, own[column], seen) if column in own else EMPTY
    if (
        not team
        or column[0] not in SHARED
        or (found.decisions and not found.is_outdated)
    ):
        return found
    others = [own_entry(column, each[column], seen) for each in team if column in each]
    for is_outdated in (False, True):
        shared = tuple(
            decision
            for each in others
            for decision in each.decisions
            if each.is_outdated == is_outdated and not decision.is_personal
        )
        if shared:
            return Entry(shared, is_outdated)
    return found


def _with_unseen(last: Decision, decisions: list[Decision], is_outdated: bool) -> Entry:
    unseen = [x for x in decisions if x.number in last.unseen] if last.unseen else []
    standing = tuple(each for each in (*unseen, last) if each.value is not None)
    return Entry(standing, is_outdated) if standing else EMPTY
