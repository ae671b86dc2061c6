"""Remember the versions of work that runs were given, and the roster's times for them.

A roster and a download are fetched apart, so either may be the older. A roster's time
is therefore only for the work that it first came with.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec.structs import replace

from autograder.course.settings import Settings
from autograder.intake.classes import Platform
from autograder.reports.lateness import STALE_TIME, readings
from autograder.reports.stored import Listing, Sighting

_AFTER_THE_DOWNLOAD = (
    "The roster's time for it is after this download was saved, so it may have been "
    "handed in again. Download the class again."
)
_TIME_MOVED = (
    "The roster's time for it has changed, but its files have not. Fetch the download "
    "and the worksheet again. If you just did, delete its output folder."
)


@dataclass(frozen=True)
class Saved:
    """When a download was saved, by the date of its zip or folder."""

    time: datetime
    is_zip: bool  # The files in a folder can be newer than its date.


class Sightings:
    """Those of earlier runs, as one more download is added."""

    def __init__(
        self, seen: dict[str, list[Sighting]], saved: Saved, settings: Settings
    ) -> None:
        self.by_source = dict(seen)
        arrivals = (each.arrival for sightings in seen.values() for each in sightings)
        self._arrival = 1 + max(arrivals, default=0)
        self._saved, self._settings = saved, settings

    def of(self, listing: Listing) -> Sighting | None:
        """Return the latest record of this very version, if a run has seen it."""
        seen = reversed(self.by_source.get(listing.source, []))
        return next((each for each in seen if each.version == listing.version), None)

    def is_from_later_download(self, listing: Listing) -> bool:
        sighting = self.of(listing)
        return bool(sighting and sighting.saved and sighting.saved > self._saved.time)

    def add(self, listing: Listing, attempts: tuple[str, ...]) -> Listing:
        """Record a version as arriving now."""
        work, saved = listing.work.whole, self._saved.time
        sighting = Sighting(listing.version, work, None, self._arrival, attempts, saved)
        self._record(listing, sighting)
        return replace(listing, arrival=self._arrival)

    def timed(
        self, listing: Listing, time: datetime | None, rivals: list[Listing]
    ) -> Listing:
        """Give a listing the roster's time, or else say why that is not its own."""
        sighting = self.of(listing)
        if time is None or sighting is None:
            return listing
        firsts = self._first_with_each_time([*rivals, listing])
        notes = tuple(note for note in listing.notes if note != STALE_TIME)
        if time in firsts and firsts[time].work != listing.work.whole:
            # A later run must know it too, though a rival may be gone by then.
            self._record(listing, replace(firsts[time], version="", attempts=()))
            return replace(listing, time=None, notes=(*notes, STALE_TIME))
        if time not in firsts and (problem := self._doubt(listing, time, firsts)):
            return replace(listing, problem=listing.problem or problem)
        self._record(listing, replace(sighting, listed_time=time))
        return replace(listing, time=time, notes=notes)

    def _doubt(
        self, listing: Listing, time: datetime, firsts: dict[datetime, Sighting]
    ) -> str:
        """Moodle's times move with the work. Staff type the others, and mend them."""
        if listing.platform != Platform.MOODLE:
            return ""
        earliest = min(readings(time, self._settings))
        # A time that is still to come says nothing of the download.
        if self._saved.is_zip and self._saved.time < earliest < datetime.now(UTC):
            return _AFTER_THE_DOWNLOAD
        had_time = any(each.version == listing.version for each in firsts.values())
        return _TIME_MOVED if had_time else ""

    def _first_with_each_time(
        self, listings: list[Listing]
    ) -> dict[datetime, Sighting]:
        seen = [s for each in listings for s in self.by_source.get(each.source, [])]
        return {each.listed_time: each for each in reversed(seen) if each.listed_time}

    def _record(self, listing: Listing, sighting: Sighting) -> None:
        seen = self.by_source.get(listing.source, [])
        self.by_source[listing.source] = list(dict.fromkeys([*seen, sighting]))
