"""Import the work that counted, and keep what it replaced from coming back."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from autograder.digest import digest_of
from autograder.platforms.people import id_key
from autograder.term.attempts import former_work
from autograder.term.database import Term
from autograder.term.facts import Attempt, Decision, Doubt, Import, Kind, Source
from autograder.term.format_1.files import keep_files
from autograder.term.format_1.folder import OldFolder
from autograder.term.format_1.stored import Listing, as_person

Attempts = dict[str, tuple[Attempt, ...]]  # By their listing's name, the oldest first.


def add_attempts(term: Term, old: OldFolder, roster: Import | None) -> Attempts:
    attempts = {x.name: _attempts_of(term, old, x) for x in old.listings}
    places: dict[tuple[Source, Path], list[Attempt]] = defaultdict(list)
    edits = dict(_replaced_work(old, attempts))
    for listing in old.listings:
        own = attempts[listing.name]
        earlier = list(_owners_of_earlier_times(old, listing, own[-1]))
        places[_place(old, listing)] += [*own, *earlier]
        edits |= {each.key: own[-1].key for each in earlier}
    # The term finds again by itself which hand-ins match nobody.
    names = {name for x in old.register.hand_ins for name in (x.name, x.claimed_as)}
    strays = tuple(each for each in old.register.unmatched if each.name not in names)
    for (source, path), found in places.items():
        keys = tuple(each.key for each in found)
        new = replace(
            old.as_import(source, path),
            attempts=keys,
            strays=strays,
            roster=roster.number if roster else None,
            digest=digest_of(keys) if path == old.path else "",  # It came in a zip.
        )
        term.add_import(new, found)
    term.decide(
        Decision(
            assignment=old.name, kind=Kind.EDIT, item=was, value=now, time=old.time
        )
        for was, now in edits.items()
    )
    return attempts


def _attempts_of(term: Term, old: OldFolder, listing: Listing) -> tuple[Attempt, ...]:
    """They keep their keys, so that importing the same files again adds nothing."""
    *earlier, last = (
        replace(each, name=listing.name) for each in keep_files(term, old, listing)
    )
    time, doubt = listing.time, None
    if listing.is_in_doubt and listing.kept_over:
        doubt = Doubt.UNORDERED
    elif listing.is_in_doubt:
        seen = old.register.seen.get(listing.source, [])
        times = (x.listed_time for x in seen if x.work == listing.work.whole)
        time, doubt = next(filter(None, times), None), Doubt.TIME_MOVED
    return *earlier, replace(last, roster_time=None if last.time else time, doubt=doubt)


def _place(old: OldFolder, listing: Listing) -> tuple[Source, Path]:
    """Work that lay in a folder keeps its place, so that an edit there is known."""
    path = Path(listing.path)
    if not listing.platform:
        return Source.SUBMISSION, path
    if not path.is_absolute():
        return Source.DOWNLOAD, old.path
    is_lone_zip = path.suffix == ".zip" and path.parent.name.startswith(
        listing.claimed_as
    )
    return Source.DOWNLOAD, path.parent.parent if is_lone_zip else path.parent


def _owners_of_earlier_times(
    old: OldFolder, listing: Listing, last: Attempt
) -> Iterator[Attempt]:
    """Stand in for replaced work, so that its time does not pass for this work's."""
    for seen in old.register.seen.get(listing.source, []):
        time, now = seen.listed_time, last.roster_time
        if not time or last.time or seen.work == listing.work.whole:
            continue
        if now is None or (now.tzinfo == time.tzinfo and time < now):
            gone = replace(
                last, file="", content=seen.work, roster_time=time, doubt=None
            )
            yield replace(gone, key=digest_of(gone), problem="It was replaced.")


def _replaced_work(old: OldFolder, attempts: Attempts) -> Iterator[tuple[str, str]]:
    """Name each version that gave way, with the key of the attempt that counts."""
    by_source = {each.source: each for each in old.listings}
    by_id = {
        key: listing
        for listing in old.listings
        for student in listing.students
        for _, key in as_person(student).id_keys
    }
    for source, sightings in old.register.seen.items():
        platform, _, account = source.partition(":")
        # It may have given way to another source, as a download does to an email.
        listing = by_source.get(source) or by_id.get(id_key(account))
        if listing is None:
            continue
        own = attempts[listing.name]
        sender = replace(own[-1], platform=platform, account=account)
        counting = {listing.work.whole, *(each.content for each in own)}
        undecided = listing.kept_over if listing.is_in_doubt else []
        for seen in sightings:
            if seen.version not in ["", *undecided] and seen.work not in counting:
                yield former_work(sender, seen.work), own[-1].key
