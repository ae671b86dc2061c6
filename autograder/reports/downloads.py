"""List a download's hand-ins, together with those that earlier downloads brought."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.grading.pool import Job
from autograder.intake.classes import HandIn, Platform
from autograder.intake.exports import read_class
from autograder.intake.guard import guarded
from autograder.intake.names import some
from autograder.reports.arrivals import Arrivals, Download
from autograder.reports.fingerprint import download_digest, submission_digest
from autograder.reports.layout import STAGING
from autograder.reports.listings import as_hand_in, folder_names, read_listing
from autograder.reports.register import with_class
from autograder.reports.sightings import Saved, Sightings
from autograder.reports.stored import Listing, Register, Unpacked
from autograder.reports.versions import Versions


def list_download(
    download: Download, job: Job, register: Register, fingerprint: str
) -> Arrivals:
    is_zip = all(path.is_file() for path in download.paths)
    digest = download_digest(download.paths, fingerprint) if is_zip else ""
    return _as_last_time(digest, register, job.out) or _unpacked(
        download, job, register, fingerprint, digest
    )


def _as_last_time(digest: str, register: Register, out: Path) -> Arrivals | None:
    """Return what this very zip held last time, if all its work is still as it was."""
    unpacked = register.unpacked
    if unpacked is None or unpacked.digest != digest:
        return None
    by_name = {each.name: each for each in register.hand_ins}
    listings = [by_name[name] for name in unpacked.names]
    if not all(each.problem or _is_intact(each, out) for each in listings):
        return None
    paths = {each.name: out / each.path for each in listings if each.path}
    return Arrivals(out, register, listings, paths, warnings=unpacked.warnings)


def _unpacked(
    download: Download, job: Job, register: Register, fingerprint: str, digest: str
) -> Arrivals:
    out = job.out
    held = [as_hand_in(each, register, out) for each in register.hand_ins]
    found = read_class(
        download.export, out / STAGING, download.roster, [h for h in held if h.people]
    )
    sightings = Sightings(register.seen, _saved(download.export), job.homework.settings)
    versions = Versions(_matched_again(register, found.held, sightings), sightings)
    names = folder_names(found.hand_ins, register)
    earlier = {(each.name, each.source): each for each in register.hand_ins}
    known = {each.submission: each.work for each in register.hand_ins}
    hand_ins = {}
    for name, hand_in in zip(names, found.hand_ins, strict=True):
        listing, hand_ins[name] = read_listing(name, hand_in, job, known, fingerprint)
        if hand_ins[name].unread and (old := earlier.get((name, listing.source))):
            listing = _on_hold(old, listing)
        versions.add(listing, hand_ins[name])
    if any(each.unread for each in hand_ins.values()):
        digest = ""  # So that the next run unpacks it, and tries again.
    counted = {each.name: each for each in versions.counted()}
    taken = {name: each for name, each in hand_ins.items() if name in versions.taken}
    paths = {name: each.path.absolute() for name, each in taken.items()}
    # One grader grades the whole class, however long ago the work came.
    for name in sorted(counted.keys() - taken.keys()):
        if counted[name].problem or _is_intact(counted[name], out):
            counted[name] = replace(counted[name], fingerprint=fingerprint)
            paths |= {} if counted[name].problem else {name: out / counted[name].path}
    warnings = _warnings(versions.passed_over, taken)
    register = replace(
        with_class(register, found, list(counted.values())),
        seen=sightings.by_source,
        unpacked=Unpacked(digest, tuple(paths), warnings) if digest else None,
    )
    uploads = {name: each.uploads for name, each in taken.items() if each.uploads}
    listings = [counted[name] for name in paths]
    return Arrivals(out, register, listings, paths, uploads, warnings)


def _on_hold(old: Listing, unread: Listing) -> Listing:
    """A failure is no new version, or it would replace the work that it failed on."""
    return replace(
        old,
        problem=unread.problem,
        students=unread.students,
        unmatched=unread.unmatched,
        fingerprint=unread.fingerprint,
    )


def _saved(export: Path) -> Saved:
    return Saved(datetime.fromtimestamp(export.stat().st_mtime, UTC), export.is_file())


def _matched_again(
    register: Register, held: Sequence[HandIn], sightings: Sightings
) -> list[Listing]:
    """Bring the folder's listings into step with this run's roster."""
    by_source, listings = {each.source: each for each in held}, []
    for old in register.hand_ins:
        if new := by_source.get(old.source):
            old = replace(old, students=new.students, unmatched=new.unmatched)
            if old.platform == Platform.FOLDERS:  # Staff may have typed its time since.
                old = sightings.timed(old, new.listed_time, rivals=[])
        listings.append(old)
    return listings


def _is_intact(listing: Listing, out: Path) -> bool:
    digest = partial(submission_digest, out / listing.path)
    kept = listing.submission and guarded(listing.name, digest, lambda reason: "")
    return bool(kept) and kept == listing.submission


def _warnings(passed_over: set[str], taken: dict[str, HandIn]) -> tuple[str, ...]:
    cases = {
        "The download's work is older, or was replaced before, so these keep theirs": (
            sorted(passed_over)
        ),
        "These keep attempts or mends from an earlier download": [
            name for name, each in taken.items() if each.adds_earlier
        ],
    }
    return tuple(
        f"{words}: {some(names)}. To grade only what this download has, delete that "
        "folder of the output."
        for words, names in cases.items()
        if names
    )
