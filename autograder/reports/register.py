"""`class.json`: read it, and add a run's hand-ins to those that it has."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.course.homework import Homework
from autograder.errors import AutograderError
from autograder.intake.classes import Class, HandIn, Platform, Stray, Student
from autograder.intake.matching import identities
from autograder.reports.layout import REGISTER
from autograder.reports.stored import Listing, Register, load


def read_register(path: Path, homework: Homework) -> Register:
    """Read what a folder remembers, less the hand-ins whose folders were deleted."""
    register = load(path / REGISTER, Register)
    if register is None:
        return Register(homework=homework.name)
    if register.homework != homework.name:
        raise AutograderError(
            f"{path} holds the grades of {register.homework}. "
            "Choose another folder for --out."
        )
    gone = [each for each in register.hand_ins if not (path / each.name).is_dir()]
    return _without(register, gone) if gone else register


def with_roster(register: Register, has_roster: bool) -> Register:
    """Refuse to drop a roster, since marks and extensions use its ids."""
    if register.has_roster and not has_roster:
        raise AutograderError(
            "This folder's class was graded with a roster. Give --roster again."
        )
    return replace(register, has_roster=has_roster)


def with_hand_ins(register: Register, hand_ins: Iterable[Listing]) -> Register:
    """Put each of `hand_ins` in place of any that has its folder."""
    named = {each.name.casefold(): each for each in [*register.hand_ins, *hand_ins]}
    return replace(register, hand_ins=[named[name] for name in sorted(named)])


def _without(register: Register, gone: Sequence[Listing]) -> Register:
    """Forget hand-ins, so that their work is new if it comes again.

    Only which work each of the roster's times was for is still remembered.
    """
    names, seen = {each.name for each in gone}, dict(register.seen)
    for source in seen.keys() & {each.source for each in gone}:
        seen[source] = [replace(each, version="", attempts=()) for each in seen[source]]
    kept = [each for each in register.hand_ins if each.name not in names]
    return replace(register, hand_ins=kept, seen=seen, unpacked=None)


def with_class(register: Register, found: Class, listings: list[Listing]) -> Register:
    """`listings` are all that count now, from this download and from earlier ones."""
    sources = {each.source for each in found.hand_ins}
    doubts = [
        Stray(each.claimed_as or each.name, each.unmatched)
        for each in listings
        if each.unmatched and each.source not in sources
    ]
    left_with_nothing = _in_none(found.held, listings) if register.has_roster else []
    # A folder of work that came by email does not change the class's platform.
    is_plain = found.platform == Platform.FOLDERS
    register = replace(
        register,
        platform=(is_plain and register.platform) or found.platform,
        missing=(*found.missing, *left_with_nothing),
        unmatched=(*doubts, *found.unmatched),
        roster_columns=found.roster_columns,
        hand_ins=[],
    )
    return with_hand_ins(register, listings)


def _in_none(held: Sequence[HandIn], listings: list[Listing]) -> list[Student]:
    """List the roster's students whose only hand-in has proved to be others'."""
    counted = {key for each in listings for s in each.students for key in identities(s)}
    students = dict.fromkeys(s for each in held for s in each.students)
    return [
        student
        for student in students
        if student.identifiers
        and not student.unmatched
        and counted.isdisjoint(identities(student))
    ]
