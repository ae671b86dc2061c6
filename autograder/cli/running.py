"""Open a term for a command, and afterwards bring its files up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder import jobs
from autograder.cli import printing
from autograder.cli.common import load_course, plain_errors
from autograder.cli.progress import progress_bar
from autograder.course.assignments import Course
from autograder.errors import AutograderError
from autograder.term.opening import open_session
from autograder.term.session import Session


def term_folder(given: Path | None, course: Course) -> Path:
    if folder := given or course.term_folder:
        return folder
    raise AutograderError(
        f"Name the term's folder with --term, or with term.folder in {course.file}."
    )


@contextmanager
def opened(
    term: Path | None, file: Path | None, by: str, may_start: bool = False
) -> Iterator[Session]:
    with plain_errors():
        course = load_course(file)
        with open_session(term_folder(term, course), course, by, may_start) as session:
            yield session


@contextmanager
def changing(
    term: Path | None,
    file: Path | None,
    by: str,
    may_start: bool = False,
    is_quiet: bool = False,
) -> Iterator[Session]:
    """Read the sheets first, so that a command has the last word."""
    with opened(term, file, by, may_start) as session:
        jobs.read_sheets(session)
        first = session.term.next_decision
        yield session
        with progress_bar("Updating") as on_progress:
            outcome = jobs.update(session, jobs.Options(on_progress=on_progress))
        if not is_quiet:
            printing.show_decided(session, first)
        printing.show_changes(session, outcome)


def grade_and_show(
    name: str,
    given: jobs.Given,
    course: Course,
    options: jobs.Options,
    out: Path | None = None,
    term: Path | None = None,
    by: str = "",
) -> bool:
    """Tell if all of the work has a score."""
    assignment, folder = course.assignment(name), out or term_folder(term, course)
    jobs.check(assignment, given, course, folder)
    alone, may_start = assignment.name if out else "", bool(given.paths)
    with open_session(folder, course, by, may_start, alone) as session:
        with progress_bar(f"Grading {assignment.name}") as on_progress:
            outcome = jobs.grade(
                session, name, given, replace(options, on_progress=on_progress)
            )
        printing.show_grading(session, assignment.name, outcome)
    return not any(each.why_not for each in outcome.submissions)
