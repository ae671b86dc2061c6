"""What one run was given, and keeping in the output folder what staff need of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autograder.course.homework import Homework
from autograder.intake.guard import guarded
from autograder.intake.written import WrittenWork, read_written
from autograder.reports.answers import keep_answers
from autograder.reports.layout import ATTEMPTS, STAGING, WORK
from autograder.reports.own_files import OwnFiles, in_the_way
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

    @property
    def attempt_files(self) -> dict[str, Path]:
        """By where each is kept, since a later download may have only the newest."""
        return {f"{name}/{ATTEMPTS}": file for name, file in self.uploads.items()}

    def keep_uploads(self, own: OwnFiles) -> None:
        for name, file in self.attempt_files.items():
            own.move_in(file, name)

    def keep(self, listing: Listing, homework: Homework, own: OwnFiles) -> None:
        """Keep a hand-in's answers and plots, and its work if that was unpacked."""
        path, work = self.paths[listing.name], f"{listing.name}/{WORK}"
        read = partial(read_written, path, homework)
        keep_answers(guarded(listing.name, read, _not_read), listing.name, own)
        if path.is_relative_to(self.out / STAGING) and path.exists():
            for old in own.inside(work):
                own.remove(old)
            own.move_in(path, f"{work}/{path.name}")


def _not_read(reason: str) -> WrittenWork:
    note = f"Its written work was not read, so open it in the submission. {reason}"
    return WrittenWork(notes=[note])


@contextmanager
def staging(out: Path, given: list[Path]) -> Iterator[None]:
    """Make the folder into which a download is unpacked, for as long as it is used."""
    folder = out / STAGING
    if os.path.lexists(folder):
        if not _is_left_over(folder) or any(p.is_relative_to(folder) for p in given):
            raise in_the_way(str(folder))
        shutil.rmtree(folder)
    folder.mkdir(mode=0o700)
    try:
        yield
    finally:
        shutil.rmtree(folder)


def _is_left_over(folder: Path) -> bool:
    """Tell if it holds only the copies that a killed run leaves."""
    return (
        folder.is_dir()
        and not folder.is_symlink()
        and all(
            each.is_file() and each.suffix in (".zip", ".uploads")
            for each in folder.iterdir()
        )
    )
