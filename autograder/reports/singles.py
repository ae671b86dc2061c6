"""List the submissions that a run was given one by one, and not as a class."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import AutograderError
from autograder.grading.pool import Job
from autograder.intake.classes import Student
from autograder.intake.names import as_utf8, name_submissions
from autograder.reports.arrivals import Arrivals
from autograder.reports.layout import RESERVED
from autograder.reports.listings import digested
from autograder.reports.register import with_hand_ins
from autograder.reports.rows import printable
from autograder.reports.stored import Listing, Register
from autograder.reports.work import Work


def free_names(paths: Sequence[Path], register: Register) -> dict[str, Path]:
    """Name a folder for each submission. One that is known keeps its own."""
    stored = {each.source: each.name for each in register.hand_ins}
    known = {path: stored.get(_source(path)) for path in paths}
    named = name_submissions(known, taken=RESERVED)
    return {as_utf8(name): path.resolve() for name, path in named.items()}


def list_singles(job: Job, register: Register, fingerprint: str) -> Arrivals:
    if register.platform:
        raise AutograderError(
            f"{job.out} holds a class. To add a student's work to it, name the work "
            "after their id or email, put it in an empty folder, and give that folder "
            "to --class, with --roster. Or choose another folder for --out."
        )
    known = {each.submission: each.work for each in register.hand_ins}
    listings = [_listing(name, job, known, fingerprint) for name in job.submissions]
    _refuse_to_replace_others(listings, register, job.out)
    register = with_hand_ins(register, listings)
    return Arrivals(job.out, register, listings, job.submissions)


def _listing(name: str, job: Job, known: dict[str, Work], fingerprint: str) -> Listing:
    path = job.submissions[name]
    found = digested(name, path, known, job.homework)
    return Listing(
        name=name,
        source=_source(path),
        path=_source(path),
        students=(Student(printable(name)),),
        problem=found.problem,
        work=found.work,
        submission=found.submission,
        fingerprint=fingerprint,
    )


def _refuse_to_replace_others(
    listings: list[Listing], register: Register, out: Path
) -> None:
    sources = {each.name.casefold(): each.source for each in listings}
    for old in register.hand_ins:
        source = sources.get(old.name.casefold(), old.source)
        if source != old.source and Path(old.source).exists():
            raise AutograderError(
                printable(
                    f"{out / old.name} holds the grade of {old.source}, not of "
                    f"{source}. Delete it to replace that grade, or rename one."
                )
            )


def _source(path: Path) -> str:
    return as_utf8(str(path.resolve()))
