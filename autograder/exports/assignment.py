"""The files of one assignment's folder, each made only when it is to be written."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from threading import Timer

import msgspec
from msgspec import structs

from autograder.course.layout import PACKAGE
from autograder.course.questions import Question
from autograder.digest import digest_of, digest_of_files, files_under
from autograder.exports.feedback import letter
from autograder.exports.grades_csv import grades_csv
from autograder.exports.own_files import Output
from autograder.exports.results import Results, by_part, feedback, make_results
from autograder.exports.rows import Details, Row, page_name
from autograder.exports.uploads import UPLOAD, Uploads, uploads_of
from autograder.exports.waits import for_staff, to_do, why_not_graded, why_unmatched
from autograder.grading.grades import Grade
from autograder.platforms.people import EMAIL
from autograder.platforms.sheets import as_csv
from autograder.term.database import FORMAT, Term
from autograder.term.entries import NO_HAND_IN
from autograder.term.facts import Source
from autograder.term.gradebook import Gradebook
from autograder.term.scores import Score, Submission
from autograder.term.session import Session
from autograder.term.students import Enrolment
from autograder.work.digests import Answers
from autograder.work.files import read_files
from autograder.work.names import as_utf8

GRADES, REPORT, QUESTIONS = "grades.csv", "report.html", "questions"
FEEDBACK_ZIP, MAIL_MERGE = f"{UPLOAD}/feedback.zip", f"{UPLOAD}/mail-merge.csv"
FORMAT_FILE = "class.json"  # An older autograder reads this, and leaves the folder be.
_FEEDBACK = "feedback.txt"
_BLOCK = 2**20
_HEAD_START = 0.05  # Seconds in which to start the grading process undisturbed.


class AssignmentFiles:
    def __init__(self, session: Session, book: Gradebook) -> None:
        self.book, self.folder = book, session.folder(book.name)
        self._session, self._assignment = session, book.assignment
        self._teams: dict[str, list[Score]] = {}
        for score in book.scores.values():
            if score.submission:
                self._teams.setdefault(score.submission.name, []).append(score)
        self._details: dict[str, Details] = {}
        self._results = lru_cache(1)(self._make_results)
        self._attached = lru_cache(1)(self._read_attachments)
        settings = session.course.settings
        course = [
            settings.title,
            settings.late,
            book.assignment.settings,
            book.assignment.all_questions,
        ]
        self._common = digest_of([_code_version(), *map(repr, course)])
        self._of_work = {
            name: digest_of([self._common, each])
            for name, each in book.submissions.items()
        }
        self._versions = {
            name: digest_of([self._of_work[name], *map(_own_share, team)])
            for name, team in self._teams.items()
        }
        absent = [each for each in book.scores.values() if not each.submission]
        imports = [
            each.number
            for each in book.facts.imports
            if each.source is not Source.SHEET
        ]
        self.version = digest_of([self._common, self._versions, absent, imports])

    @cached_property
    def outputs(self) -> dict[str, Output]:
        """Return them by their paths within the term."""
        found = {k: v for name in self._teams for k, v in self._of_submission(name)}
        found |= {name: Output(self.version, make) for name, make in self.class_files}
        found |= dict(map(self._of_question, self._assignment.questions.values()))
        start = (
            "" if self.folder == self._session.term.folder else f"{self.folder.name}/"
        )
        return {start + name: output for name, output in found.items()}

    @cached_property
    def rows(self) -> list[Row]:
        return [self.row(score) for score in self.book.scores.values()]

    @cached_property
    def uploads(self) -> Uploads:
        return uploads_of(self.book)

    def row(self, score: Score) -> Row:
        return Row(
            score,
            self.details(score.submission.name) if score.submission else Details(),
        )

    def answers(self, row: Row) -> Answers:
        work = row.score.submission and row.score.submission.work
        return self._answers.get(work.key, Answers()) if work else Answers()

    @cached_property
    def _answers(self) -> dict[str, Answers]:
        works = (each.work for each in self.book.submissions.values())
        return self._session.works.answers(filter(None, works))

    def details(self, name: str) -> Details:
        if name not in self._details:
            submission = self.book.submissions[name]
            details = Details(
                source=self._source(submission),
                path=(
                    f"{name}/work/{name}.zip"
                    if submission.work and submission.work.file
                    else ""
                ),
                attachments=self._attachments(submission),
                not_graded=for_staff(submission),
                notes=tuple(self._notes(submission)),
            )
            if self._assignment.homework:
                results = self._results(name)
                details = replace(
                    details,
                    parts=by_part(results),
                    feedback=feedback(results),
                    notes=(*details.notes, *results.extra_data.file_notes),
                    has_notes=bool(results.extra_data.notes),
                )
            self._details[name] = details
        return self._details[name]

    def _of_submission(self, name: str) -> Iterator[tuple[str, Output]]:
        team, version = self._teams[name], self._versions[name]
        if self._assignment.homework:
            make = partial(self._results_json, name)
            yield f"{name}/results.json", Output(self._of_work[name], make)
        yield f"{name}/{_FEEDBACK}", Output(version, _text(self._letter, team))
        for number, score in enumerate(team if len(team) > 1 else [], start=1):
            yield f"{name}/feedback-{number}.txt", Output(
                version, _text(self._letter, [score])
            )
        submission = self.book.submissions[name]
        if (work := submission.work) and work.file:
            copy = partial(_blocks, self._session.term, work.file)
            yield f"{name}/work/{name}.zip", Output(work.file, copy)
            for kept, path in self._attachments(submission).items():
                make = partial(self._attachment, name, path)
                yield f"{name}/{kept}", Output(work.file, make)

    @property
    def class_files(self) -> Iterator[tuple[str, Callable[[], Iterator[bytes]]]]:
        yield FORMAT_FILE, _text(json.dumps, {"format_version": FORMAT})
        yield GRADES, _text(lambda: grades_csv(self.rows, self._assignment))
        yield REPORT, self._report
        for name, upload in self.uploads.files.items():
            yield name, _text(upload.as_csv)
        if self._known_teams:
            yield FEEDBACK_ZIP, self._feedback_zip
        if self._with_email:
            yield MAIL_MERGE, _text(self._mail_merge)

    def _of_question(self, question: Question) -> tuple[str, Output]:
        name, scores = question.name, self.book.scores.values()
        marks = [(each.marks.get(name), each.comments.get(name)) for each in scores]
        version = digest_of([self._of_all_work, marks])
        return f"{QUESTIONS}/{page_name(question)}", Output(
            version, partial(self._page, question)
        )

    @cached_property
    def _of_all_work(self) -> str:
        return digest_of([self._common, self._of_work])

    def _make_results(self, name: str) -> Results:
        submission, homework = self.book.submissions[name], self._assignment.homework
        assert homework
        has_parts = submission.raw is not None
        grade = (
            self._session.term.grade(submission.result)
            if submission.result
            else Grade()
        )
        grade = replace(
            grade,
            parts=grade.parts * has_parts,
            not_graded=why_not_graded(submission) or None,
        )
        return make_results(grade, homework, self._source(submission))

    def _results_json(self, name: str) -> Iterator[bytes]:
        yield msgspec.json.format(msgspec.json.encode(self._results(name))) + b"\n"

    def _letter(self, readers: list[Score]) -> str:
        found = self.row(readers[0]).details.feedback
        return letter(
            self._session.course.settings.title, self._assignment, readers, found
        )

    def _source(self, submission: Submission) -> str:
        last = submission.counted.attempts[-1]
        origin = self.book.origins[last.key]
        is_alone = origin.source is Source.SUBMISSION
        return origin.path if is_alone else f"{last.platform}:{last.account}"

    def _notes(self, submission: Submission) -> Iterator[str]:
        if submission.unmatched:
            yield why_unmatched(submission.unmatched)
        yield from submission.work.notes if submission.work else ()
        yield from filter(None, {x.note: 0 for x in self._teams[submission.name]})
        if submission.is_fixed:
            yield "Staff's fix was graded in place of the student's files."
        if submission.is_accepted:
            yield f"Staff accepted its score, though it was held: {submission.reason}"
        if submission.kept_higher:
            yield "An earlier grade of the same code was higher, and counts."
        if any(
            each.enrolment is Enrolment.LEFT for each in self._teams[submission.name]
        ):
            yield "A student of it is no longer on the roster."

    def _attachments(self, submission: Submission) -> dict[str, str]:
        """Name a copy of each plot or PDF, in a way that is safe in any address."""
        folder, found = "plots" if self._assignment.homework else "documents", {}
        for number, path in enumerate(
            submission.work.attachments if submission.work else (), start=1
        ):
            stem, _, suffix = path.rpartition("/")[2].rpartition(".")
            stem = re.sub(r"[^\w-]", "_", stem, flags=re.ASCII)[-60:]
            found[f"{folder}/{number}-{stem}.{suffix.lower()}"] = path
        return found

    def _read_attachments(self, name: str) -> dict[str, bytes]:
        work = self.book.submissions[name].work
        assert work

        def is_wanted(path: PurePosixPath, size: int) -> bool:
            return as_utf8(str(path)) in work.attachments

        files = read_files(self._session.term.stored(work.file), is_wanted, room_mb=512)
        return {as_utf8(str(path)): data for path, data in files.kept.items()}

    def _attachment(self, name: str, path: str) -> Iterator[bytes]:
        yield self._attached(name)[path]

    def _report(self) -> Iterator[bytes]:
        from autograder.exports.page import report_page  # Jinja is slow to load.

        return report_page(
            self.rows,
            self.answers,
            to_do(self.book),
            self._assignment,
            self._session.course,
            self.uploads.warnings,
        )

    def _page(self, question: Question) -> Iterator[bytes]:
        from autograder.exports.page import question_page

        return question_page(question, self.rows, self.answers, self._assignment)

    @cached_property
    def _known_teams(self) -> list[str]:
        """Feedback that matches nobody could reach the wrong person."""
        return [
            name
            for name, team in self._teams.items()
            if team[0].person.ids and not self.book.submissions[name].unmatched
        ]

    def _feedback_zip(self) -> Iterator[bytes]:
        starts = {
            name: self.book.submissions[name].counted.attempts[-1].return_as
            for name in self._known_teams
        }
        counts, packed = Counter(starts.values()), io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, start in starts.items():
                # The LMS would give a name that two share to both.
                is_own = start and counts[start] == 1
                info = zipfile.ZipInfo((start if is_own else f"{name}_") + _FEEDBACK)
                archive.writestr(
                    info, self._letter(self._teams[name]), zipfile.ZIP_DEFLATED
                )
        yield packed.getvalue()

    @cached_property
    def _with_email(self) -> list[Score]:
        return [
            each
            for each in self.book.scores.values()
            if each.person.id(EMAIL)
            and (each.submission or each.final is not None)
            and not (
                each.enrolment is Enrolment.UNLISTED and self.book.students.has_roster
            )
        ]

    def _mail_merge(self) -> str:
        subject = f"{self._session.course.settings.title}: {self.book.name}"
        rows = (
            [
                each.person.id(EMAIL),
                each.person.name,
                subject,
                each.final,
                self._letter([each]),
            ]
            for each in self._with_email
        )
        return "\ufeff" + as_csv(
            [["email", "name", "subject", "final", "feedback"], *rows]
        )


@contextmanager
def pages_prepared_meanwhile() -> Iterator[None]:
    """Import Jinja and compile the pages while the caller waits for grades.

    That takes a tenth of a second, which one submission would otherwise wait for.
    """

    def prepare() -> None:
        from autograder.exports.page import compile_templates

        compile_templates()

    timer = Timer(_HEAD_START, prepare)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _own_share(score: Score) -> Score:
    return structs.replace(score, submission=None, seen=NO_HAND_IN)


def _text(
    make: Callable[..., str], *arguments: object
) -> Callable[[], Iterator[bytes]]:
    return lambda: iter([make(*arguments).encode(errors="replace")])


def _blocks(term: Term, digest: str) -> Iterator[bytes]:
    with term.stored(digest).open("rb") as stream:
        yield from iter(partial(stream.read, _BLOCK), b"")


@cache
def _code_version() -> str:
    return digest_of_files(files_under(Path(__file__).parent), PACKAGE)
