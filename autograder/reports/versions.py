"""Decide which version of each student's work counts: a download's, or the folder's.

Older work never replaces newer, and work that was once replaced does not come back.
Where nothing tells which is newer, the hand-in is not graded until staff choose.
"""

from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.intake.classes import HandIn, Platform, Student
from autograder.intake.matching import identities, ids_differ
from autograder.reports.sightings import Sightings
from autograder.reports.stored import Listing

_IN_DOUBT = (
    "It is unclear whether this work counts, or {name} in another download. To keep "
    "this, give it to --class again. Or delete its output folder, and give a full "
    "download."
)


class Versions:
    """The hand-ins of an output folder, as those of one download are added.

    `add` chooses between two versions of one hand-in. `counted` then chooses between
    rivals: different hand-ins that have a student in common.
    """

    def __init__(self, held: list[Listing], sightings: Sightings) -> None:
        self.taken: set[str] = set()  # Names of the download's hand-ins that count.
        self.passed_over: set[str] = set()  # Names of those that count in their place.
        self._sightings = sightings
        self._listings = {each.name: each for each in held}
        self._held = _ByStudent(held)
        self._held_versions = {each.name: each.version for each in held}

    def add(self, new: Listing, hand_in: HandIn) -> None:
        old, rivals = self._listings.get(new.name), self._held.rivals(new)
        seen = None if old and _is_edited(old, new) else self._sightings.of(new)
        if seen:
            new = replace(new, arrival=seen.arrival)
        else:
            new = self._sightings.add(new, hand_in.attempts)
        new = self._sightings.timed(new, hand_in.listed_time, rivals)
        if old is None:
            self._take(new, hand_in, [] if seen else rivals)
        elif (old.source, old.version) == (new.source, new.version):
            self._take(replace(new, kept_over=old.kept_over), hand_in, [])
        elif seen:
            # The student may have gone back to it, or the download may be an old one.
            is_unclear = _is_before(old.time, hand_in.listed_time)
            self._keep(old, new, in_doubt=is_unclear)
        elif hand_in.attempts or _is_before(old.time, new.time):
            self._take(new, hand_in, rivals)  # Its attempts include the folder's.
        elif _is_before(new.time, old.time):
            self._keep(old, new, in_doubt=False)
        elif self._sightings.is_from_later_download(old):
            self._keep(old, new, in_doubt=True)
        else:
            self._take(new, hand_in, rivals)

    def counted(self) -> list[Listing]:
        """Leave each student in only the newest of their hand-ins."""
        listings = self._without_renamed()
        by_student, counted = _ByStudent(listings), []
        for listing in listings:
            left = []
            for student in listing.students:
                newer = {
                    r.name for r in by_student.of(student) if self._beats(r, listing)
                }
                if not newer:
                    left.append(student)
                elif listing.name in self.taken:
                    self.passed_over |= newer - self.taken
            if left:
                counted.append(replace(listing, students=tuple(left)))
        self.taken &= {each.name for each in counted}
        return counted

    def _take(self, new: Listing, hand_in: HandIn, rivals: list[Listing]) -> None:
        """Despite a doubt, `new` counts for those of a group who have no other work."""
        for rival in rivals:
            if _is_apart(rival, new, hand_in):
                self._keep(self._listings[rival.name], new, in_doubt=True)
        self._listings[new.name] = new
        self.taken.add(new.name)

    def _keep(self, old: Listing, new: Listing, in_doubt: bool) -> None:
        if old.source == new.source:  # Only `new` has been matched to this roster.
            old = replace(old, students=new.students, unmatched=new.unmatched)
        if in_doubt:
            over = tuple(sorted({*old.kept_over, new.version}))
            problem = _IN_DOUBT.format(name=new.claimed_as)
            old = replace(old, problem=problem, kept_over=over)
        self._listings[old.name] = old
        self.passed_over.add(old.name)

    def _beats(self, one: Listing, other: Listing) -> bool:
        if {one.name, other.name} <= self.taken or one is other:
            return _is_before(other.time, one.time)
        if other.version in one.kept_over or one.version in other.kept_over:
            return other.version in one.kept_over
        if _is_before(one.time, other.time) or _is_before(other.time, one.time):
            return _is_before(other.time, one.time)
        ranks = [(each.arrival, each.name not in self.taken) for each in (one, other)]
        return ranks[0] > ranks[1]

    def _without_renamed(self) -> list[Listing]:
        """Drop each plain folder that staff have given another student's name."""
        listings = list(self._listings.values())
        plain = [each for each in listings if each.platform == Platform.FOLDERS]
        new: dict[str, set[Path]] = defaultdict(set)  # Where each new work lies.
        for each in plain:
            if each.version != self._held_versions.get(each.name):
                new[each.work.whole].add(Path(each.path).parent)
        given = self.taken | self.passed_over
        gone = {
            each.name
            for each in plain
            if each.name not in given
            and each.work.whole in new
            and (each.unmatched or _has_left(Path(each.path), new[each.work.whole]))
        }
        return [each for each in listings if each.name not in gone]


class _ByStudent:
    def __init__(self, listings: list[Listing]) -> None:
        self._found: dict[tuple[str, str], list[tuple[Student, Listing]]]
        self._found = defaultdict(list)
        for listing in listings:
            for student in listing.students:
                for key in identities(student):
                    self._found[key].append((student, listing))

    def of(self, student: Student) -> list[Listing]:
        pairs = (pair for key in identities(student) for pair in self._found[key])
        found = {
            each.name: each for other, each in pairs if not ids_differ(student, other)
        }
        return list(found.values())

    def rivals(self, listing: Listing) -> list[Listing]:
        found = (each for student in listing.students for each in self.of(student))
        return [each for each in found if each.name != listing.name]


def _is_edited(old: Listing, new: Listing) -> bool:
    """Tell if the files were changed where they lie, so that `old` is no more."""
    in_place = old.path == new.path and Path(new.path).is_absolute()
    return (
        in_place and old.version != new.version and not _is_before(new.time, old.time)
    )


def _has_left(path: Path, folders: set[Path]) -> bool:
    return path.is_absolute() and path.parent in folders and not path.exists()


def _is_apart(rival: Listing, new: Listing, hand_in: HandIn) -> bool:
    """Tell if `new` may be older than `rival`, or only an addition to it."""
    is_emailed = rival.platform == Platform.FOLDERS != new.platform
    may_add = bool(hand_in.attempts) and rival.platform == new.platform
    return (is_emailed or may_add) and rival.work.whole != new.work.whole


def _is_before(one: datetime | None, other: datetime | None) -> bool:
    if one is None or other is None or bool(one.tzinfo) != bool(other.tzinfo):
        return False
    return one < other
