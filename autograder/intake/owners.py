"""Give each hand-in of a class to the roster's students whom it matches."""

from dataclasses import replace
from datetime import datetime

from autograder.intake.classes import (
    IDENTIFIERS,
    Class,
    HandIn,
    Platform,
    Stray,
    Student,
)
from autograder.intake.matching import Match, match_all
from autograder.intake.rosters import Enrolled, Roster


def with_owners(read: Class, roster: Roster) -> Class:
    found = match_all(read.hand_ins, read.held, roster)
    matched = [
        _matched(hand_in, matches, roster)
        for hand_in, matches in zip([*read.hand_ins, *read.held], found, strict=True)
    ]
    hand_ins = matched[: len(read.hand_ins)]
    seen = {row for matches in found for match in matches for row in match.rows}
    doubts = [Stray(each.name, each.unmatched) for each in hand_ins if each.unmatched]
    return Class(
        platform=read.platform,
        hand_ins=tuple(hand_ins),
        missing=tuple(
            each.student for row, each in enumerate(roster.enrolled) if row not in seen
        ),
        unmatched=(*doubts, *read.unmatched),
        roster_columns=roster.columns,
        held=tuple(matched[len(hand_ins) :]),
    )


def _matched(hand_in: HandIn, matches: list[Match], roster: Roster) -> HandIn:
    students: list[Student] = []
    times: set[datetime | None] = set()
    for match in matches:
        enrolled = [roster.enrolled[row] for row in match.rows]
        times |= {_time(each, hand_in.platform) for each in enrolled} - {None}
        if not enrolled:
            students.append(replace(match.person, unmatched=True))
        elif match.is_group:  # The download's id is the group's, or one member's.
            students += [each.student for each in enrolled]
        else:
            students.append(_merged(enrolled[0].student, match.person))
    return replace(
        hand_in,
        students=tuple(students),
        # Of two times for one group's work, neither is known to be right.
        listed_time=times.pop() if len(times) == 1 and not hand_in.time else None,
        unmatched=" ".join(match.doubt for match in matches if match.doubt),
    )


def _time(enrolled: Enrolled, platform: Platform) -> datetime | None:
    is_moodle = platform == Platform.MOODLE
    return enrolled.time or (enrolled.moodle_time if is_moodle else None)


def _merged(enrolled: Student, person: Student) -> Student:
    """Complete the roster's facts with the download's."""
    facts = {}
    for kind in ("name", *IDENTIFIERS):
        ours, theirs = getattr(enrolled, kind), getattr(person, kind)
        lost_zeros = theirs.startswith("0") and theirs.lstrip("0") == ours
        facts[kind] = theirs if lost_zeros or not ours else ours
    return replace(enrolled, **facts)
