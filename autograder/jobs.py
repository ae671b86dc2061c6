"""Do a command's work on a term: import, grade what needs it, and write every file."""

import importlib.util
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from autograder.course.assignments import Assignment, Course
from autograder.course.packages import allowed_packages
from autograder.errors import AutograderError, ConfinementError
from autograder.exports import marks_csv, uploads
from autograder.exports.assignment import AssignmentFiles, pages_prepared_meanwhile
from autograder.exports.own_files import OwnFiles
from autograder.exports.term_files import term_outputs
from autograder.grading.fingerprint import GradedWith, course_digests, graded_with
from autograder.grading.grades import Grade
from autograder.grading.pool import Job, grade_all
from autograder.sandbox.environment import usable_cores
from autograder.term import bundles, imports, shown
from autograder.term.facts import Import, Result, Shown, Source
from autograder.term.gradebook import Gradebook
from autograder.term.mark_sheets import MARKS, import_sheet, import_sheets
from autograder.term.scores import Submission, Why
from autograder.term.session import AT_TOP, Session
from autograder.term.shown import ScoreChange
from autograder.term.totals import Total, totals
from autograder.work.names import some


@dataclass(frozen=True)
class Given:
    """What a command names for an assignment. Any of it may be left out."""

    submissions: Sequence[Path] = ()
    export: Path | None = None
    roster: Path | None = None
    sheets: Sequence[Path] = ()

    @property
    def work(self) -> list[Path]:
        return [*self.submissions, *filter(None, [self.export])]

    @property
    def paths(self) -> list[Path]:
        return [x.resolve() for x in [*self.work, self.roster, *self.sheets] if x]


@dataclass(frozen=True)
class Options:
    workers: int | None = None
    confined: bool = True
    scheduler: str | None = None  # The address of a Dask cluster that does the grading.
    on_progress: Callable[[int, int], object] = lambda done, total: None


@dataclass
class Outcome:
    """What staff are told of a run. The term's totals go by the name ""."""

    files: dict[str, AssignmentFiles] = field(default_factory=dict)
    totals: list[Total] = field(default_factory=list)
    term_uploads: uploads.Uploads | None = None
    term_files: list[str] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)  # Those it is about.
    graded: int = 0
    changed: list[str] = field(default_factory=list)  # In the grader, since last time.
    moved: dict[str, list[ScoreChange]] = field(default_factory=dict)
    since_upload: dict[str, list[ScoreChange]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def check(assignment: Assignment, given: Given, course: Course, folder: Path) -> None:
    """Check all that can be checked before anything runs or is written."""
    if assignment.homework:
        assignment.homework.check_in_use()
        _ = assignment.parts
        allowed_packages(course.settings, course.layout)
    folder = folder.resolve()
    for each in given.work:
        path = each.resolve()
        if not path.exists():
            raise AutograderError(f"There is no folder or zip at {each}.")
        is_beside = folder == path.parent and each is not given.export
        if path.is_dir() and (folder.is_relative_to(path) or is_beside):
            raise AutograderError(
                f"{each} and the output folder overlap. Choose another folder."
            )
        if course.file.is_relative_to(path):
            raise AutograderError(
                f"The settings {course.file} are inside a submission. "
                "Name your own with --course."
            )


def grade(session: Session, name: str, given: Given, options: Options) -> Outcome:
    """Import what is given, and grade all of the assignment's work that needs it."""
    assignment = session.course.assignment(name)
    name, brought = assignment.name, set[str]()
    roster = (
        imports.import_roster(session, given.roster, name) if given.roster else None
    )
    if given.export:
        imports.import_download(session, given.export, assignment, roster)
    for each in imports.import_submissions(session, given.submissions, assignment):
        brought.update(each.attempts)
    _check_has_work(session, name)
    read_sheets(session)
    for file in given.sheets:
        import_sheet(session, name, file)
    outcome = update(session, options, regrade=name, given=given.paths)
    book = session.book(name)
    whose = [
        x for each in book.owners if each.key in brought for x in book.owners[each]
    ]
    scores = map(book.score, whose) if brought else book.scores.values()
    found = {
        each.submission.name: each.submission for each in scores if each.submission
    }
    outcome.submissions = list(found.values())
    return outcome


def read_sheets(session: Session) -> None:
    for name in sorted({each.assignment for each in session.term.facts.all_imports}):
        if name in session.course.names:
            import_sheets(session, name)


def update(
    session: Session,
    options: Options,
    regrade: str = "",
    given: Sequence[Path] = (),
    with_totals: bool = False,
) -> Outcome:
    """Grade work that has no result, and write the files.

    Only the assignment `regrade` is graded again if its grader has changed.
    """
    outcome = Outcome()
    writers = _writers(session, outcome, with_totals, given)
    session.term.commit()
    facts = session.term.facts
    try:
        for book in list(session.books.books.values()):
            if book.name == regrade:
                _grade(session, book, options, outcome, again=True)
            else:
                with suppress(ConfinementError):  # Then it is listed as not graded yet.
                    _grade(session, book, options, outcome, again=False)
    except KeyboardInterrupt:  # So that the files agree with what was graded.
        for writer in _writers(session, outcome, with_totals, given):
            writer.write()
        raise
    if session.term.facts is not facts:
        writers = _writers(session, outcome, with_totals, given)
    for writer in writers:
        writer.write()
    _record(session, outcome)
    outcome.warnings = [*session.warnings, *_warnings(session, regrade)]
    return outcome


def _check_has_work(session: Session, name: str) -> None:
    book = session.book(name)
    if book.assignment.homework and not book.facts.downloads(name):
        raise AutograderError(
            f"The term has no work for {name} yet. Give submissions, or --class EXPORT."
        )
    if not book.scores:
        raise AutograderError(f"The term has nobody to mark for {name}. Give --roster.")
    if not book.has_begun:
        session.term.add_import(
            Import(source=Source.SHEET, assignment=name, path=MARKS)
        )


def _writers(
    session: Session, outcome: Outcome, with_totals: bool, given: Sequence[Path]
) -> list[OwnFiles]:
    """Work out every file, and refuse now if another's is in the way of one."""
    term, books = session.term, session.books
    begun = [each for each in books.books.values() if each.has_begun]
    outcome.files = {each.name: AssignmentFiles(session, each) for each in begun}
    outputs = {name: each.outputs for name, each in outcome.files.items()}
    if with_totals or term.rows("files", "key", assignment=[""]):
        outcome.totals = totals(books)
        outcome.term_uploads = uploads.term_uploads(books, outcome.totals)
        outputs[""] = term_outputs(
            books, outcome.totals, outcome.term_uploads, bool(term.note(AT_TOP))
        )
        outcome.term_files = list(outputs[""])
    writers = [OwnFiles(term, name, each) for name, each in outputs.items()]
    for writer in writers:
        writer.check(given)
    return writers


def _grade(
    session: Session, book: Gradebook, options: Options, outcome: Outcome, again: bool
) -> None:
    term, homework = session.term, book.assignment.homework
    gradable = [x for x in book.submissions.values() if x.work and x.work.file]
    gradable = [
        x for x in gradable if x.is_fixed or not x.counted.attempts[-1].is_partial
    ]
    if not homework or not (
        again or any(x.why_not is Why.NOT_YET_GRADED for x in gradable)
    ):
        return
    grader, latest = graded_with(homework, options.confined), book.raw_scores.latest
    fingerprint, stale = grader.fingerprint, dict[str, list[Submission]]()
    for each in gradable:
        assert each.work
        old = latest.get(each.work.file)
        if old is None or (again and (old.grader != fingerprint or not old.tests)):
            stale.setdefault(each.work.file, []).append(each)
    last = msgspec.convert(term.note(f"grader {book.name}"), GradedWith | None)
    outcome.changed += grader.differences(last) if last and again else []
    works = {same[0].name: same[0].work for same in stale.values() if same[0].work}
    files = {name: term.stored(work.file) for name, work in works.items()}
    lanes = options.workers or usable_cores()
    job = Job(
        homework,
        files,
        term.folder,
        lanes,
        options.confined,
        _secrets(session),
        options.scheduler,
    )
    if files:
        options.on_progress(0, len(files))
        with pages_prepared_meanwhile(), closing(_grades(job)) as grades:
            for done, (name, found) in enumerate(grades, start=1):
                work = works[name]
                old = latest.get(work.file)
                if (
                    not old
                    or (old.grader, old.not_graded) != (fingerprint, found.not_graded)
                    or found.parts
                ):
                    result = Result(
                        assignment=book.name,
                        file=work.file,
                        code=work.code,
                        grader=fingerprint,
                    )
                    term.add_result(result, found)
                    term.commit()
                outcome.graded += len(stale[work.file])
                options.on_progress(done, len(files))
    if again or not last:
        term.set_note(f"grader {book.name}", grader)


def _grades(job: Job) -> Generator[tuple[str, Grade], None, None]:
    if job.scheduler is None:
        return grade_all(job)
    if not importlib.util.find_spec("distributed"):
        raise AutograderError(
            "--scheduler needs Dask: pip install -c constraints.txt -e '.[cluster]'"
        )
    from autograder.cluster import grade_on_cluster

    return grade_on_cluster(job, job.scheduler)


def _secrets(session: Session) -> tuple[Path, ...]:
    """List all that the term was ever given, since it may still lie where it was."""
    paths = {Path(each.path) for each in session.term.facts.all_imports}
    return tuple(sorted(each for each in paths if each.is_absolute() and each.exists()))


def _record(session: Session, outcome: Outcome) -> None:
    """Remember what staff are shown, issue each marks.csv, and say what has moved."""
    term, books = session.term, session.books
    for name, files in outcome.files.items():
        book = files.book
        if not marks_csv.is_as_issued(session, book, files.version):
            rows = {student: shown.row_of(book, student) for student in book.scores}
            shown.record(term, rows, book.by_key, with_scores=False)
            term.commit()  # No sheet may have a stamp that the term does not know.
            marks_csv.issue(session, book, rows, files.version)
            outcome.moved[name] = shown.record(term, rows, book.by_key)
        outcome.since_upload[name] = shown.since_upload(
            books.facts, name, book.scores, book.by_key
        )
    found, by_key = {
        each.student: each for each in outcome.totals
    }, books.students.by_key
    rows = {
        s: Shown(assignment="", student=s.key, scores=shown.numbers_of(x))
        for s, x in found.items()
    }
    outcome.moved[""] = shown.record(term, rows, by_key)
    outcome.since_upload[""] = shown.since_upload(books.facts, "", found, by_key)
    term.commit()


def _warnings(session: Session, regraded: str) -> Iterator[str]:
    names = {each.assignment for each in session.term.facts.imports} - {""}
    for name in sorted(names - set(session.course.names)):
        yield (
            f"The term has {name}, but {session.course.file} does not, so it is left as"
            " it was."
        )
    for name, book in session.books.books.items():
        yield from (
            f"An extension was not used: {x}" for x in book.unused_extensions.values()
        )
        if bundles.is_stale(book):
            yield (
                f"Gradescope's bundle of {name} is out of date. Run `autograder bundle"
                f" {name}`, and upload it."
            )
        last, homework = session.term.note(f"grader {name}"), book.assignment.homework
        if (
            last
            and homework
            and name != regraded
            and not course_digests(homework).items() <= last.items()
        ):
            yield (
                f"The grader of {name} has changed since it was graded. To regrade it,"
                f" run `autograder grade {name}`."
            )
        lost = [
            x.name
            for x in book.submissions.values()
            if x.counted.attempts[-1].is_partial and not x.is_fixed
        ]
        if lost and name == regraded:
            yield (
                "The term lacks the code of these, so they are still graded by an"
                f" earlier grader: {some(lost)}. Give their download again."
            )
    if (
        session.term.note(AT_TOP)
        and len(names) == 1
        and session.course.settings.late.free_days
    ):
        yield (
            "This folder is a term of its own, so it has a whole term's free days. Use"
            " --term for all homeworks."
        )
