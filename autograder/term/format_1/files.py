"""Keep a hand-in's files in the term, or else all that is left of them.

Format 1 kept a copy only of what it unpacked. It read the rest where that lay.
"""

import hashlib
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from autograder.digest import digest_of
from autograder.platforms import FOLDERS, PLATFORMS
from autograder.platforms.base import HandIn, Platform
from autograder.term.database import Term
from autograder.term.facts import Attempt
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import Answers, Listing, as_person
from autograder.term.imports import keep, uploads_at
from autograder.work.files import CLUTTER
from autograder.work.tree import open_download


def keep_files(term: Term, old: OldFolder, listing: Listing) -> list[Attempt]:
    """Return its attempts, the oldest first, as importing its download would."""
    platform = PLATFORMS[listing.platform or FOLDERS.name]
    uploads = old.path / listing.name / "uploads.zip"
    if platform.adds_up and uploads.is_file():
        with open_download(uploads) as top:
            hand_ins = platform.read(top.children())[0]
            hand_ins.sort(key=lambda each: (each.sequence, str(each.time)))
            if hand_ins:
                return [keep(term, x, platform, old.assignment) for x in hand_ins]
    return [_keep_whole(term, old, listing, platform)]


def _keep_whole(
    term: Term, old: OldFolder, listing: Listing, platform: Platform
) -> Attempt:
    hand_in, path = _as_hand_in(listing, platform), old.path / listing.path
    if listing.path and path.exists():
        hand_in.uploads = uploads_at(path, old.assignment)
        attempt = keep(term, hand_in, platform, old.assignment)
        if _is_what_was_listed(attempt, listing, path):
            return attempt
    hand_in.problem = listing.problem or "Its files are no longer where they were."
    attempt = keep(term, hand_in, platform, old.assignment)
    if listing.problem and not listing.is_in_doubt:
        return attempt
    file = term.store(partial(_write_written_work, old, listing))
    # With the digest that the whole had, it is known again when its download comes.
    content = listing.work.whole or file
    attempt = replace(attempt, file=file, content=content, problem="", is_unread=False)
    return replace(attempt, is_partial=True, key=digest_of(attempt))


def _as_hand_in(listing: Listing, platform: Platform) -> HandIn:
    # Any other platform's time came from the roster.
    is_timed = platform.lists_team_members or platform.adds_up
    number = re.fullmatch(r"submission_([0-9]{1,18})", listing.claimed_as)
    return HandIn(
        name=listing.claimed_as or listing.name,
        account=listing.source.partition(":")[2] if listing.platform else listing.name,
        people=tuple(map(as_person, listing.people or listing.students)),
        time=listing.time if is_timed else None,
        sequence=int(number[1]) if number and is_timed else None,
        marked_late=listing.marked_late,
        return_as=listing.return_as,
    )


def _is_what_was_listed(attempt: Attempt, listing: Listing, path: Path) -> bool:
    """Staff may have changed it since, or a killed run may have left earlier work."""
    if attempt.content == listing.work.whole or not listing.submission:
        return True
    with suppress(OSError):
        return digest_of(sorted(_file_digests(path))) == listing.submission
    return False


def _file_digests(top: Path) -> Iterator[tuple[bytes, str]]:
    """Name and digest each file, exactly as format 1 did."""
    files = {"" if top.suffix.lower() == ".zip" else top.name: top}
    if top.is_dir():
        paths = (each.relative_to(top) for each in top.rglob("*") if each.is_file())
        files = {
            f"/{x}": top / x for x in paths if not any(map(CLUTTER.fullmatch, x.parts))
        }
    for name, file in files.items():
        with file.open("rb") as stream:
            yield os.fsencode(name), hashlib.file_digest(stream, "sha256").hexdigest()


def _write_written_work(old: OldFolder, listing: Listing, stream: IO[bytes]) -> None:
    """Zip the answers and plots, which the folder kept of whatever it graded last."""
    is_graded = any(
        each.submission == listing.submission for each in old.gradings(listing.name)[:1]
    )
    kept = old.answers(listing.name) if is_graded else Answers()
    # No two students get the same zip, since a result belongs to a zip.
    note = (
        f"Of {listing.source} ({listing.work.whole}), only the written work was kept."
    )
    files = {"README.md": note.encode()}
    if kept.answers:
        sections = (f"### {name}\n{text}" for name, text in kept.answers.items())
        files["answers.md"] = "\n\n".join(sections).encode()
    for plot in kept.plots:  # Each is `plots/<number>-<name>`.
        if (file := old.path / listing.name / plot).is_file():
            files[f"results/{plot.partition('-')[2]}"] = file.read_bytes()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
