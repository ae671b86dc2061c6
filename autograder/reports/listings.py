"""Turn a hand-in into the listing that an output folder remembers, and back."""

from collections.abc import Sequence
from pathlib import Path

from autograder.grading.pool import Job
from autograder.intake.classes import HandIn, Platform
from autograder.intake.names import as_utf8, unique_names
from autograder.reports.fingerprint import digest_of
from autograder.reports.layout import ATTEMPTS, RESERVED, STAGING, WORK
from autograder.reports.stored import Listing, Register
from autograder.reports.work import Work, digests, unread


def folder_names(hand_ins: Sequence[HandIn], register: Register) -> list[str]:
    """Name a folder for each hand-in. A known one keeps its own."""
    by_source = {each.source: each.name for each in register.hand_ins}
    sources = {each.source for each in hand_ins}
    absent = {
        each.claimed_as or each.name: each
        for each in register.hand_ins
        if each.source not in sources
    }
    known = [
        by_source.get(each.source) or _name_if_same(absent.get(each.name), each)
        for each in hand_ins
    ]
    wanted = [each.name for each, name in zip(hand_ins, known, strict=True) if not name]
    stored = (each.name for each in register.hand_ins)
    new = iter(unique_names(wanted, taken=[*RESERVED, *stored]))
    return [name or next(new) for name in known]


def _name_if_same(old: Listing | None, new: HandIn) -> str:
    """Know a zip that staff have unzipped, or a group that has changed its members."""
    if old is None:
        return ""
    is_regrouped = (
        new.time and old.time == new.time and set(old.people) & set(new.people)
    )
    return old.name if is_regrouped or old.students == new.students else ""


def as_listing(
    name: str, hand_in: HandIn, job: Job, known: dict[str, Work], fingerprint: str
) -> Listing:
    path = hand_in.path
    unpacked = path.is_relative_to(job.out / STAGING)
    kept = Path(name, WORK, path.name) if unpacked else path.absolute()
    if hand_in.problem:
        submission, work = "", unread(hand_in.problem, hand_in.attempts)
    else:
        submission, work = digests(path, known, job.homework)
    return Listing(
        name=name,
        source=hand_in.source,
        path="" if hand_in.problem and unpacked else as_utf8(str(kept)),
        students=hand_in.students,
        platform=hand_in.platform,
        time=hand_in.time,
        marked_late=hand_in.marked_late,
        problem=hand_in.problem,
        unmatched=hand_in.unmatched,
        notes=hand_in.notes,
        return_as=hand_in.return_as,
        claimed_as=hand_in.name,
        people=hand_in.people,
        work=work,
        version=digest_of([work.whole, hand_in.time, hand_in.attempts]),
        submission=submission,
        fingerprint=fingerprint,
    )


def as_hand_in(listing: Listing, register: Register, out: Path) -> HandIn:
    """Return what it takes to match a listing to a roster, and add attempts to it."""
    seen = {s.version: s.attempts for s in register.seen.get(listing.source, [])}
    present = seen.get(listing.version, ())
    uploads = out / listing.name / ATTEMPTS
    return HandIn(
        name=listing.claimed_as,
        source=listing.source,
        path=out / listing.path,
        students=listing.students,
        unmatched=listing.unmatched,
        platform=listing.platform or Platform.FOLDERS,
        people=listing.people,
        uploads=uploads if uploads.exists() else None,
        replaced=frozenset().union(*seen.values()).difference(present),
    )
