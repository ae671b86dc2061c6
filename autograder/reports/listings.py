"""Turn a hand-in into the listing that an output folder remembers, and back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.grading.pool import Job
from autograder.intake.classes import HandIn, Platform
from autograder.intake.guard import guarded
from autograder.intake.names import as_utf8, unique_names
from autograder.intake.submission import read_for_grading
from autograder.reports.fingerprint import digest_of, submission_digest
from autograder.reports.layout import ATTEMPTS, RESERVED, STAGING, WORK
from autograder.reports.stored import Listing, Register
from autograder.reports.work import Work, digests, unread


@dataclass(frozen=True)
class Digested:
    submission: str
    work: Work
    problem: str = ""  # Why it could not be read.


def digested(name: str, path: Path, known: dict[str, Work], hw: Homework) -> Digested:
    """Digest a hand-in's files, or say why it cannot be graded."""

    def in_full() -> Digested:
        _check_is_work(path)
        return Digested(*digests(path, known, hw))

    def as_one_piece() -> Digested:
        """If the code can be read, a fault in the written work costs it nothing."""
        _check_is_work(path)
        read_for_grading(path)
        submission = submission_digest(path)
        return Digested(submission, unread(submission))

    def failed(reason: str) -> Digested:
        return Digested("", unread(reason), reason)

    return guarded(name, in_full, lambda _: guarded(name, as_one_piece, failed))


def _check_is_work(path: Path) -> None:
    """Reading a pipe would never end."""
    if not (os.path.isfile(path) or os.path.isdir(path)):
        raise NotGraded(f"{path.name} is not a file or a folder. Is it a broken link?")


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


def read_listing(
    name: str, hand_in: HandIn, job: Job, known: dict[str, Work], fingerprint: str
) -> tuple[Listing, HandIn]:
    """Return its listing, and the hand-in with any problem that reading it showed."""
    if hand_in.problem:
        found = Digested("", unread(hand_in.problem, hand_in.attempts))
    else:
        found = digested(name, hand_in.path, known, job.homework)
    if found.problem:
        hand_in = replace(hand_in, problem=found.problem, unread=True, attempts=())
    if hand_in.unread:  # A roster's time stays with the first work that it comes with.
        hand_in = replace(hand_in, listed_time=None)
    return _as_listing(name, hand_in, job.out, found, fingerprint), hand_in


def _as_listing(
    name: str, hand_in: HandIn, out: Path, found: Digested, fingerprint: str
) -> Listing:
    path = hand_in.path
    unpacked = path.is_relative_to(out / STAGING)
    kept = Path(name, WORK, path.name) if unpacked else path.absolute()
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
        work=found.work,
        version=digest_of([found.work.whole, hand_in.time, hand_in.attempts]),
        submission=found.submission,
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
