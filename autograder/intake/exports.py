"""Read a whole class, as a platform exports it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.errors import AutograderError, NotGraded
from autograder.intake.claims import Claim
from autograder.intake.classes import Class, HandIn, Platform, Stray
from autograder.intake.download import Item, open_download
from autograder.intake.guard import guarded
from autograder.intake.names import as_utf8, unique_names
from autograder.intake.owners import with_owners
from autograder.intake.platforms import brightspace, canvas
from autograder.intake.recognition import recognise
from autograder.intake.rosters import read_roster
from autograder.intake.staging import (
    attempt_digests,
    bytes_to_copy,
    stage,
    stage_attempts,
)

MAX_HAND_INS = 5_000
MAX_COPIED_GB = 40  # 20 MB for each of 2,000 students.
_YEARS = range(1970, 9000)  # Counting days from a time far outside would overflow.
_LONGEST_NAME = 120  # In bytes. A file system allows 255.
_ADDED_UP = {
    Platform.BRIGHTSPACE: brightspace.claim_of,
    Platform.CANVAS: canvas.claim_of,
}


def read_class(
    export: Path, staging: Path, roster: Path | None = None, held: Sequence[HandIn] = ()
) -> Class:
    """Recognise `export`, a folder or a zip, and say who handed in what.

    Work that is not already a folder or zip of its own is copied to one in `staging`,
    which must last until grading ends. The same work always gives the same bytes.
    `held` are the hand-ins of earlier downloads. They count as if this had them too.
    Raises `AutograderError` if the class or the roster cannot be read at all.
    """
    listed = read_roster(roster) if roster else None
    with open_download(export) as top:
        platform, claims, rest = recognise(top, export)
        _tell_apart(claims)
        claims = _within_limits(claims, export)
        earlier, hand_ins = {each.source: each for each in held}, []
        for claim in claims:
            old = earlier.pop(_source(claim, platform), None)
            hand_ins.append(_read(claim, platform, old, staging.resolve()))
    strays = tuple(
        Stray(item.name, _why_stray(item, platform))
        for item in rest
        if not (roster and item.name == roster.name)
    )
    read = Class(
        platform, tuple(hand_ins), unmatched=strays, held=tuple(earlier.values())
    )
    return with_owners(read, listed) if listed else read


def _within_limits(claims: list[Claim], export: Path) -> list[Claim]:
    """Refuse a class that is too large. Nothing is copied that has not been sized."""
    if len(claims) > MAX_HAND_INS:
        raise AutograderError(
            f"{export} holds more than {MAX_HAND_INS:,} submissions. Split it up."
        )
    sized = list(map(_sized, claims))
    if sum(size for _, size in sized) > MAX_COPIED_GB * 2**30:
        raise AutograderError(
            f"{export} unpacks to more than {MAX_COPIED_GB} GB of work. Split it up."
        )
    return [claim for claim, _ in sized]


def _sized(claim: Claim) -> tuple[Claim, int]:
    return guarded(
        claim.name,
        lambda: (claim, bytes_to_copy(claim)),
        lambda reason: (claim.failed(reason), 0),
    )


def _tell_apart(claims: list[Claim]) -> None:
    names = unique_names([_as_folder_name(claim.name) for claim in claims])
    keys = Counter(claim.key for claim in claims)
    for claim, name in zip(claims, names, strict=True):
        claim.name = name
        claim.key += f"/{name}" * (keys[claim.key] > 1)


def _as_folder_name(name: str) -> str:
    name = re.sub(r"[/\\\x00-\x1f]", "_", name)
    # The end holds the id, so a long name loses its middle.
    if len(data := name.encode()) > _LONGEST_NAME:
        half = _LONGEST_NAME // 2
        name = (data[:half] + b"~" + data[-half:]).decode(errors="ignore")
    return name.lstrip(".") or "submission"


def _source(claim: Claim, platform: Platform) -> str:
    return f"{platform}:{claim.key}"


def _read(
    claim: Claim, platform: Platform, old: HandIn | None, staging: Path
) -> HandIn:
    """Do all that there is to do for one hand-in."""

    def read() -> HandIn:
        with _with_earlier(claim, platform, old) as whole:
            hand_in = _staged(whole, platform, staging)
        return replace(hand_in, adds_earlier=whole is not claim)

    return guarded(
        claim.name,
        read,
        lambda reason: _hand_in(claim.failed(reason), platform, staging),
    )


@contextmanager
def _with_earlier(
    claim: Claim, platform: Platform, old: HandIn | None
) -> Iterator[Claim]:
    """Add the attempts that only an earlier download had, or that staff have mended."""
    if claim.unread or not (old and old.uploads and platform in _ADDED_UP):
        yield claim
        return
    with open_download(old.uploads) as top:
        read = _ADDED_UP[platform]
        kept = read(top.children()).attempts if top.children() else {}
        for key, digest in attempt_digests(claim).items():
            if digest not in old.replaced:
                kept.pop(key, None)
        if kept:
            items = [i for each in (claim.attempts | kept).values() for i in each]
            claim = replace(read(items), name=claim.name, key=claim.key)
        yield claim


def _staged(claim: Claim, platform: Platform, staging: Path) -> HandIn:
    hand_in = _hand_in(claim, platform, staging)
    path, problem, uploads = hand_in.path, claim.problem, None
    try:
        uploads = stage_attempts(claim, staging / f"{claim.name}.uploads")
        path = path if problem else stage(claim, path)
    except NotGraded as error:
        problem = as_utf8(str(error))
    attempts = tuple(sorted(attempt_digests(claim).values()))
    return replace(
        hand_in, path=path, problem=problem, attempts=attempts, uploads=uploads
    )


def _hand_in(claim: Claim, platform: Platform, staging: Path) -> HandIn:
    """Say what is known without opening a file."""
    return HandIn(
        name=claim.name,
        source=_source(claim, platform),
        path=staging / f"{claim.name}.zip",
        students=claim.people,
        time=claim.time if claim.time and claim.time.year in _YEARS else None,
        marked_late=claim.marked_late,
        problem=claim.problem,
        unread=claim.unread,
        notes=tuple(map(as_utf8, claim.notes)),
        return_as=claim.return_as,
        platform=platform,
        people=claim.people,
    )


def _why_stray(item: Item, platform: Platform) -> str:
    if item.name == "..":
        return "Some paths lead outside the zip, so they were not read."
    if platform == Platform.FOLDERS:
        return "It is not a folder or a zip, so it was not graded."
    return f"It is not named as {platform} names a hand-in, so it was not graded."
