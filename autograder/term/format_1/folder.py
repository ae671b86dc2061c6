"""A folder of format 1, as each step of the migration reads it."""

from datetime import UTC, datetime
from pathlib import Path

from autograder.course.assignments import Course
from autograder.term.facts import Import, Source
from autograder.term.format_1.stored import (
    REGISTER,
    Answers,
    Grading,
    History,
    Listing,
    Register,
    load,
)
from autograder.work.names import as_utf8

AUTHOR = "format 1"  # It did not record who did what.


class OldFolder:
    def __init__(self, path: Path, course: Course) -> None:
        register = load(path / REGISTER, Register)
        assert register
        self.path, self.register = path, register
        self.assignment = course.assignment(register.homework)
        self.name = self.assignment.name
        # Deleting a hand-in's folder was the way to remove it.
        self.listings = [x for x in register.hand_ins if (path / x.name).is_dir()]
        # Nor did it record when, so everything is dated by its last run.
        self.time = datetime.fromtimestamp(int((path / REGISTER).stat().st_mtime), UTC)

    def gradings(self, name: str) -> list[Grading]:
        """Return those of a hand-in's folder, the latest first."""
        return (load(self.path / name / "history.json", History) or History()).attempts

    def answers(self, name: str) -> Answers:
        return load(self.path / name / "answers.json", Answers) or Answers()

    def present_grading(self, listing: Listing) -> Grading | None:
        wanted = listing.submission, listing.fingerprint
        gradings = self.gradings(listing.name)
        return next(
            (x for x in gradings if (x.submission, x.fingerprint) == wanted), None
        )

    def as_import(self, source: Source, path: Path | str) -> Import:
        return Import(
            source=source, assignment=self.name, path=as_utf8(str(path)), time=self.time
        )
