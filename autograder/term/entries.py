"""What staff have entered for a student, and whether it is still about their work."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from autograder.term.facts import Decision, Kind, Seen, Value
from autograder.term.students import Student

NO_HAND_IN = Seen("no hand-in", "no hand-in", "no hand-in")
IN_DOUBT = Seen("in doubt", "in doubt", "in doubt")
# Unless they are personal, these also fill the empty cells of a student's team.
SHARED = {Kind.MARK, Kind.PART, Kind.DAYS_LATE, Kind.COMMENT}
PERSONAL = {Kind.OVERRIDE, Kind.TOTAL, Kind.EXCUSE, Kind.ADJUSTMENT}

Column = tuple[Kind, str]  # A kind of decision, and its item.
Entries = dict[Column, list[Decision]]  # One student's, the oldest first.


class Entry(Struct, frozen=True, gc=False):
    """The decisions on one thing that stand: several, if their authors disagree."""

    decisions: tuple[Decision, ...] = ()
    is_outdated: bool = False
    clashes: bool = False
    value: Value = None  # Only if it can count.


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
    return (seen.content,) if kind in (Kind.TOTAL, Kind.ZERO) else ()


def made_for(column: Column, value: Value, seen: Seen) -> tuple[str, ...]:
    """Return what a new decision is about. A new due date does not undo a waiver."""
    digests = about(column, seen)
    return digests[1:] if column[0] is Kind.DAYS_LATE and value else digests


def own_entry(column: Column, decisions: list[Decision], seen: Seen) -> Entry:
    """The latest decision on the present work counts, with those that it overlooked."""
    now, is_outdated = about(column, seen), False
    for last in reversed(decisions):
        if not now or now[0] in last.about or now[-1] in last.about:
            break
    else:
        if not decisions:
            return EMPTY
        last, is_outdated = decisions[-1], True
    # A later word on the work that it was first made for has replaced it.
    if last is not decisions[-1]:
        later = decisions[decisions.index(last) + 1 :]
        if about_both := [x for x in later if not set(x.about).isdisjoint(last.about)]:
            last, is_outdated = about_both[-1], about_both[-1].value != last.value
    if last.unseen or last.value is None or is_outdated:
        rivals = [each for each in decisions if each.number in last.unseen]
        return _entry([*rivals, last], is_outdated)
    return Entry((last,), value=last.value)


def in_force(own: Entries, team: list[Entries], seen: Seen) -> dict[Column, Entry]:
    """Return a student's own entries, and fill the rest from what their team shares."""
    found = {column: own_entry(column, each, seen) for column, each in own.items()}
    for column in dict.fromkeys(column for mate in team for column in mate):
        mine = found.get(column, EMPTY)
        theirs = [own_entry(column, mate.get(column, []), seen) for mate in team]
        current, outdated = (
            [
                d
                for x in theirs
                if x.is_outdated == state
                for d in x.decisions
                if not d.is_personal
            ]
            for state in (False, True)
        )
        has_own = mine.decisions and not mine.is_outdated
        if has_own and column[0] is Kind.COMMENT:
            found[column] = _entry(
                sorted([*mine.decisions, *current], key=lambda d: d.number)
            )
        elif not has_own and (current or (outdated and not mine.decisions)):
            found[column] = _entry(current or outdated, is_outdated=not current)
    return {column: entry for column, entry in found.items() if entry.decisions}


def shared_by(mate: Entries, has_same_due_date: bool) -> Entries:
    kinds = SHARED if has_same_due_date else SHARED - {Kind.DAYS_LATE}
    return {column: each for column, each in mate.items() if column[0] in kinds}


def is_set_apart(own: Entries, seen: Seen) -> bool:
    """Tell if a comment may be on something that is no business of a student's team."""
    return any(
        column[0] in PERSONAL or each.is_personal
        for column, decisions in own.items()
        if column[0] in PERSONAL or column == (Kind.COMMENT, "")
        for each in own_entry(column, decisions, seen).decisions
    )


def only_about(entries: Entries, seen: Seen) -> Entries:
    """Keep the decisions on this very work."""
    return {
        column: [each for each in decisions if not now.isdisjoint(each.about)]
        for column, decisions in entries.items()
        if (now := set(about(column, seen)))
    }


def _entry(decisions: list[Decision], is_outdated: bool = False) -> Entry:
    standing = tuple(each for each in decisions if each.value is not None)
    if not standing:
        return EMPTY
    clashes = any(each.value != standing[0].value for each in standing)
    value = None if clashes or is_outdated else standing[0].value
    return Entry(standing, is_outdated, clashes, value)
