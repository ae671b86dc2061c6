"""Grade a class: from the paths that were given to a finished output folder."""

import importlib.util
import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.points import part_points
from autograder.errors import AutograderError
from autograder.grading.grades import Grade
from autograder.grading.pool import Job, grade_all
from autograder.intake.classes import Stray
from autograder.reports.arrivals import Arrivals, Download, staging
from autograder.reports.atomic import only_writer
from autograder.reports.file_names import files_to_write, files_written
from autograder.reports.fingerprint import graded_with
from autograder.reports.folder import OutputFolder
from autograder.reports.layout import MARKS
from autograder.reports.moves import Move
from autograder.reports.own_files import OwnFiles
from autograder.reports.register import read_register, with_roster
from autograder.reports.rows import Row
from autograder.reports.singles import free_names, list_singles
from autograder.reports.stored import Listing, Register
from autograder.reports.summaries import prepared_meanwhile, write_summaries
from autograder.reports.uploads import left_out
from autograder.sandbox.environment import usable_cores

OnProgress = Callable[[int, int], object]  # How many are graded, and of how many.


@dataclass(frozen=True)
class Outcome:
    """What staff are told of a run."""

    rows: list[Row]  # Of the whole class, or else of the submissions that it was given.
    graded: int
    reused: int
    changed: list[str]  # What is new in the grader since the run before.
    moves: list[Move]
    unmatched: tuple[Stray, ...]
    warnings: list[str]
    uploads: list[Path]

    @property
    def all_graded(self) -> bool:
        return not any(row.not_graded for row in self.rows)


def plan(
    homework: Homework,
    paths: Sequence[Path],
    out: Path,
    workers: int | None = None,
    confined: bool = True,
    scheduler: str | None = None,
) -> Job:
    """Check all that can be checked before anything runs or is written."""
    homework.check_in_use()
    part_points(homework)
    out = out.resolve()
    if out.is_file():
        raise AutograderError(f"--out must be a folder, and {out} is a file.")
    for given in paths:
        path = given.resolve()
        _check_apart(given, homework, overlaps=out in (path, path.parent))
    submissions = free_names(paths, read_register(out, homework))
    lanes = workers or usable_cores()
    return Job(homework, submissions, out, lanes, confined, scheduler=scheduler)


def run(
    job: Job,
    on_progress: OnProgress = lambda done, total: None,
    download: Download | None = None,
) -> Outcome:
    """Grade the job's submissions, or else `download`, and write every report."""
    if download:
        inside = job.out.is_relative_to(download.export.resolve())
        _check_apart(download.export, job.homework, overlaps=inside)
    grader = graded_with(job.homework, job.confined)
    with only_writer(job.out):
        before = read_register(job.out, job.homework)
        if download:
            before = with_roster(before, download.roster is not None)
        given = download.paths if download else list(job.submissions.values())
        with staging(job.out, given):
            new = _arrivals(job, download, before, grader.fingerprint)
            own = _own_files(job, given, before, new)
            folder = OutputFolder(own, job.homework, before, new.register, grader)
            secrets = _secrets(download, new)
            graded = _grade(replace(job, secrets=secrets), new, folder, on_progress)
        rows = list(folder.rows())
        uploads = write_summaries(rows, folder.register, job.homework, own)
        moves = folder.finish(rows)
    names = {each.name for each in new.listings}
    last = [grader, *before.graded_with.values()][-1]
    return Outcome(
        rows=[
            row for row in rows if download or (row.folder and row.folder.name in names)
        ],
        graded=graded,
        reused=sum(not each.problem for each in new.listings) - graded,
        changed=grader.differences(last),
        moves=moves,
        unmatched=folder.register.unmatched,
        warnings=[*new.warnings, *folder.warnings(), *left_out(rows, folder.register)],
        uploads=uploads,
    )


def _arrivals(
    job: Job, download: Download | None, register: Register, fingerprint: str
) -> Arrivals:
    if download is None:
        return list_singles(job, register, fingerprint)
    # One submission should not wait for every platform's reader to be imported.
    from autograder.reports.downloads import list_download

    return list_download(download, job, register, fingerprint)


def _own_files(
    job: Job, given: list[Path], before: Register, new: Arrivals
) -> OwnFiles:
    """Refuse now, before anything is written, if another's file is in the way."""
    in_place = (Path(each.path) for each in new.listings)
    work = [Path(os.path.realpath(path)) for path in in_place if path.is_absolute()]
    written = partial(files_written, job.out, before, job.homework)
    own = OwnFiles(job.out, written, [*given, *work])
    own.check([*files_to_write(new.register, job.homework), *new.attempt_files])
    return own


def _secrets(download: Download | None, new: Arrivals) -> tuple[Path, ...]:
    """List what the run was given, and any earlier work that lies apart from that."""
    given = download.paths if download else []
    covered = [new.out, *given]
    apart = (p for p in new.paths.values() if not any(map(p.is_relative_to, covered)))
    return (*given, *apart, new.out / MARKS)


def _grade(
    job: Job, new: Arrivals, folder: OutputFolder, on_progress: OnProgress
) -> int:
    """Store a grade for each hand-in that needs one, and return how many did."""
    stale = {
        each.name: each
        for each in new.listings
        if not each.problem and not folder.has_grade(each)
    }
    if stale:
        paths = {name: new.paths[name] for name in stale}
        _store_grades(replace(job, submissions=paths), stale, new, folder, on_progress)
    else:
        _begin(new, folder)
    # Work that is unchanged may have come in another kind of export.
    for listing in new.listings:
        if listing.path and not os.path.exists(job.out / listing.path):
            new.keep(listing, job.homework, folder.own)
    return len(stale)


def _store_grades(
    job: Job,
    stale: dict[str, Listing],
    new: Arrivals,
    folder: OutputFolder,
    on_progress: OnProgress,
) -> None:
    has_begun = False
    try:
        on_progress(0, len(stale))
        with prepared_meanwhile(), closing(_grades(job)) as grades:
            for done, (name, grade) in enumerate(grades, start=1):
                if not has_begun:  # Only now is it certain that the sandbox starts.
                    _begin(new, folder)
                    has_begun = True
                new.keep(stale[name], job.homework, folder.own)
                folder.add(stale[name], grade)
                on_progress(done, len(stale))
    except KeyboardInterrupt:
        if has_begun:  # So that the gradebook agrees with each results.json.
            rows = list(folder.rows())
            write_summaries(rows, folder.register, job.homework, folder.own)
        raise


def _begin(new: Arrivals, folder: OutputFolder) -> None:
    folder.begin()
    new.keep_uploads(folder.own)


def _grades(job: Job) -> Generator[tuple[str, Grade], None, None]:
    if job.scheduler is None:
        return grade_all(job)
    if not importlib.util.find_spec("distributed"):
        raise AutograderError(
            "--scheduler needs Dask: pip install -c constraints.txt -e '.[cluster]'"
        )
    from autograder.cluster import grade_on_cluster

    return grade_on_cluster(job, job.scheduler)


def _check_apart(given: Path, homework: Homework, overlaps: bool) -> None:
    path = given.resolve()
    if not path.exists():
        raise AutograderError(f"There is no folder or zip at {given}.")
    if path.is_dir() and overlaps:
        raise AutograderError(
            f"{given} and the output folder overlap. Choose another folder for --out."
        )
    if homework.settings_file.is_relative_to(path):
        raise AutograderError(
            f"The settings {homework.settings_file} are inside a submission. "
            "Name your own with --course."
        )
