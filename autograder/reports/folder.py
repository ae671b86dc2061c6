"""The output folder: what it remembers of each hand-in, and the rows that follow."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
from msgspec import structs

from autograder.course.homework import Homework
from autograder.course.points import part_points
from autograder.errors import AutograderError
from autograder.grading.grades import Grade
from autograder.intake.names import some
from autograder.reports.atomic import write_whole
from autograder.reports.entries import outdated, with_entries
from autograder.reports.finals import Finals
from autograder.reports.fingerprint import GradedWith
from autograder.reports.groups import share_within_groups
from autograder.reports.history import counted_grading, present_grading, with_grading
from autograder.reports.lateness import due_dates
from autograder.reports.layout import HISTORY, MARKS, REGISTER, RESULTS
from autograder.reports.marks import Marks, blank_sheet, read_marks
from autograder.reports.moves import Move, moves, with_scores
from autograder.reports.own_files import OwnFiles
from autograder.reports.records import Records
from autograder.reports.results import make_results
from autograder.reports.rows import Row, make_row
from autograder.reports.seats import Seats
from autograder.reports.stored import Grading, History, Listing, Register, as_json, load

_KEPT_HIGHER = "An earlier grade of the same code was higher, and counts."


class OutputFolder:
    """The folder as one run will leave it. Making this checks, and writes nothing."""

    def __init__(
        self,
        own: OwnFiles,
        homework: Homework,
        before: Register,
        after: Register,
        grader: GradedWith,
    ) -> None:
        self.own, self.path, self._homework = own, own.folder, homework
        graders = dict(before.graded_with)
        graders.pop(grader.fingerprint, None)
        graders[grader.fingerprint] = grader
        self.register = structs.replace(after, graded_with=graders)
        self._blank_marks = blank_sheet(Seats(before), homework)
        self._seats = Seats(self.register)
        self._by_earlier_grader = [
            each
            for each in self.register.hand_ins
            if each.fingerprint != grader.fingerprint
        ]
        self._refuse_two_scales()
        due, unused_extensions = due_dates(self._seats, homework)
        marks, unused_marks = read_marks(self.path / MARKS, self._seats, homework)
        self._unused = [*unused_extensions, *unused_marks]
        self._before, self._records = Records(before.reported), []
        for seat in self._seats.all:
            entered = marks.get(seat, Marks())
            record = with_entries(seat, entered, due.get(seat), self._before, homework)
            entered.outdated = outdated(record, due.get(seat), homework)
            self._records.append(record)
        self._unlisted = [seat for seat in self._seats.all if seat not in marks]
        share_within_groups(marks, self._seats, due, homework)
        self._finals = Finals(marks, due, homework)
        self._added: dict[str, Row] = {}

    def has_grade(self, listing: Listing) -> bool:
        """Tell if this very work has been graded by this very grader."""
        history = self._history(listing)
        # The answers and the files that are kept are those of the latest grading.
        latest = history.attempts[0].submission if history.attempts else ""
        if not latest or latest != listing.submission:
            return False
        return not present_grading(history, listing).grade.not_graded

    def begin(self) -> None:
        """Record the class. Marks are never written over once staff save any."""
        marks = self.path / MARKS
        is_blank = marks.exists() and marks.read_bytes() == self._blank_marks
        if not marks.is_symlink() and (is_blank or not marks.exists()):
            write_whole(marks, blank_sheet(self._seats, self._homework), durable=True)
            self._unlisted = []
        for listing in self.register.hand_ins:  # One with no folder counts as deleted.
            (self.path / listing.name).mkdir(exist_ok=True)
        self._save(REGISTER, self.register)

    def add(self, listing: Listing, grade: Grade) -> None:
        grading = Grading(
            listing.submission, listing.work.code, listing.fingerprint, grade
        )
        history = with_grading(self._history(listing), grading)
        self._save(f"{listing.name}/{HISTORY}", history)
        self._added[listing.name] = self._write_results(listing, history)

    def rows(self) -> Iterator[Row]:
        """Yield each student's row, and bring their results.json into step with it."""
        shared = dict(self._added)
        for listing in self.register.hand_ins:
            if listing.name not in shared:
                shared[listing.name] = self._write_results(
                    listing, self._history(listing)
                )
        for seat in self._seats.all:
            row = shared[seat.listing.name] if seat.listing else Row(seat.student)
            yield self._finals.completed(replace(row, student=seat.student), seat)

    def finish(self, rows: list[Row]) -> list[Move]:
        """Remember what staff are shown, and return whose scores have moved."""
        pairs = zip(self._records, rows, strict=True)
        records = [with_scores(record, row, self._before) for record, row in pairs]
        self.own.save()
        reported = self._before.followed_by(records)
        self._save(REGISTER, structs.replace(self.register, reported=reported))
        return moves(self._before, rows)

    def warnings(self) -> list[str]:
        warnings = list(self._unused)
        if self._by_earlier_grader:
            names = some([each.name for each in self._by_earlier_grader])
            warnings.append(
                f"Not in this run, so still graded by an earlier grader: {names}."
            )
        if self._unlisted:
            labels = some([self._seats.label(seat) for seat in self._unlisted])
            warnings.append(f"To mark these, add rows for them to {MARKS}: {labels}.")
        return warnings

    def _save(self, name: str, stored: Register | History) -> None:
        self.own.write(name, as_json(stored), durable=True)

    def _history(self, listing: Listing) -> History:
        return load(self.path / listing.name / HISTORY, History) or History()

    def _write_results(self, listing: Listing, history: History) -> Row:
        present = present_grading(history, listing)
        counted = counted_grading(history, present, self._homework)
        results = make_results(counted.grade, self._homework, listing.source)
        data = msgspec.json.format(msgspec.json.encode(results)) + b"\n"
        self.own.write(f"{listing.name}/{RESULTS}", data)
        if counted is not present:
            listing = structs.replace(listing, notes=(*listing.notes, _KEPT_HIGHER))
        return make_row(listing, results, self.path)

    def _refuse_two_scales(self) -> None:
        points = part_points(self._homework) if self._by_earlier_grader else {}
        for listing in self._by_earlier_grader:
            worth = {
                part.name: round(sum(case.max_score for case in part.cases), 2)
                for part in present_grading(self._history(listing), listing).grade.parts
            }
            if worth and worth != points:
                raise AutograderError(
                    f"{self.path / listing.name} was graded with other points. Grade "
                    "it again in this run too. Or delete that folder and give its work "
                    "again afterwards, or choose another folder for --out."
                )
