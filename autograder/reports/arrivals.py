"""What one run was given, and keeping in the output folder what staff need of it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.homework import Homework
from autograder.intake.written import read_written
from autograder.reports.answers import keep_answers
from autograder.reports.layout import ATTEMPTS, STAGING, WORK
from autograder.reports.stored import Listing, Register


@dataclass(frozen=True)
class Download:
    """A whole class, as a platform exports it."""

    export: Path
    roster: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path.resolve() for path in (self.export, self.roster) if path]


@dataclass(frozen=True)
class Arrivals:
    out: Path
    register: Register  # As the run will leave it.
    listings: list[Listing]  # Those that are this run's to grade.
    paths: dict[str, Path]  # By name: where the work is while it is being graded.
    uploads: dict[str, Path] = field(default_factory=dict)  # Attempts that add up.
    warnings: tuple[str, ...] = ()

    def keep_uploads(self) -> None:
        """Keep what a later download of only the newest attempts will lack."""
        for name, file in self.uploads.items():
            file.replace(self.out / name / ATTEMPTS)

    def keep(self, listing: Listing, homework: Homework) -> None:
        """Keep a hand-in's answers and plots, and its work if that was unpacked."""
        folder, path = self.out / listing.name, self.paths[listing.name]
        keep_answers(read_written(path, homework), folder)
        if path.is_relative_to(self.out / STAGING):
            _remove(folder / WORK)
            (folder / WORK).mkdir()
            path.rename(folder / WORK / path.name)


@contextmanager
def staging(out: Path) -> Iterator[None]:
    """Make the folder into which a download is unpacked, for as long as it is used."""
    _remove(out / STAGING)  # A run that was killed leaves it.
    (out / STAGING).mkdir(mode=0o700)
    try:
        yield
    finally:
        _remove(out / STAGING)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
