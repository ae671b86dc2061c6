"""Tell staff how a command went, and what needs a decision."""

import os
import shlex
import statistics
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console
from rich.table import Table

from autograder.cli.common import settings_file
from autograder.exports import uploads
from autograder.exports.assignment import GRADES, REPORT, AssignmentFiles
from autograder.exports.history import summary
from autograder.exports.rows import Row
from autograder.exports.term_files import what_it_lacks
from autograder.exports.uploads import Uploads
from autograder.exports.waits import to_do, waits_for
from autograder.jobs import Outcome
from autograder.platforms import SERVICES
from autograder.term.facts import Kind
from autograder.term.gradebook import Gradebook
from autograder.term.mark_sheets import MARKS
from autograder.term.scores import Score
from autograder.term.session import Session
from autograder.term.shown import ScoreChange
from autograder.term.students import Enrolment
from autograder.work.names import printable, some

_LONGEST_LIST = 20

# Students choose their files' names, so nothing printed is read as markup.
console = Console(markup=False, highlight=False, emoji=False)


def say(text: str) -> None:
    console.print(text, soft_wrap=True)


def say_lines(lines: Iterable[str]) -> None:
    say("\n".join(map(printable, lines)))


def show_grading(session: Session, name: str, outcome: Outcome) -> None:
    files, names = outcome.files[name], {each.name for each in outcome.submissions}
    book = files.book
    scores = [
        x for x in book.scores.values() if x.submission and x.submission.name in names
    ]
    if not book.assignment.homework:
        scores = list(book.scores.values())
        _show_spread(name, [each.final for each in scores])
    elif len(scores) > _LONGEST_LIST:
        _show_spread(name, [each.raw for each in scores])
    else:
        _show_scores(name, list(map(files.row, scores)))
    if book.assignment.homework:
        reused = max(
            sum(bool(x.result) for x in outcome.submissions) - outcome.graded, 0
        )
        changed = f" Changed since the last run: {', '.join(outcome.changed)}."
        say(
            f"\nGraded now: {outcome.graded}. Unchanged, so reused: {reused}."
            + changed * bool(outcome.changed)
        )
    _show_to_do(session, book)
    _show_waits(scores)
    show_changes(session, outcome, name)
    say(f"\nSettings: {session.course.file}")
    _show_files(files)


def show_term(session: Session, outcome: Outcome) -> None:
    books, found = session.books, [each.total for each in outcome.totals]
    for name, files in outcome.files.items():
        scores = files.book.scores.values()
        waiting = sum(bool(each.waits) for each in scores)
        advice = (
            f" For the rest, see `autograder grade {name}{_options(session)}`."
            * bool(waiting)
        )
        say(
            f"{name}: {len(scores) - waiting} of {len(scores)} scores are"
            f" final.{advice}"
        )
    say("")
    _show_spread("The term", found)
    letters = Counter(each.letter for each in outcome.totals)
    if counts := [
        f"{x} {letters[x]}" for x in session.course.settings.term.letters if letters[x]
    ]:
        say(f"Letters: {', '.join(counts)}.")
    waiting_for = [
        f"{books.students.label(each.student)}: {'; '.join(what_it_lacks(each, books))}"
        for each in outcome.totals
        if each.total is None
    ]
    _show_list("No total yet", waiting_for)
    left = [x.person.label for x in books.students.all if x.enrolment is Enrolment.LEFT]
    _show_list("No longer on the roster, so left out", left)
    weights = session.course.settings.term.weights
    _show_list(
        "Not in term.weights, so not counted",
        [x for x in outcome.files if weights and x not in weights],
    )
    show_changes(session, outcome)
    table, *others = (session.term.folder / each for each in outcome.term_files)
    say(f"\nGrades:   {table}")
    assert outcome.term_uploads
    _show_uploads(others, outcome.term_uploads)


def show_enrolment(before: dict[str, str], after: dict[str, str]) -> None:
    say(f"{len(after)} students are enrolled.")
    _show_list("New", [after[key] for key in after if before and key not in before])
    _show_list(
        "No longer on the roster", [before[key] for key in before if key not in after]
    )


def show_decided(session: Session, first: int) -> None:
    """Say where each student stands about whom something has just been decided."""
    books, lines = session.books.books, []
    for each in session.term.facts.all_decisions:
        if (
            each.number >= first
            and each.assignment in books
            and each.kind is not Kind.UPLOAD
        ):
            book = books[each.assignment]
            lines += [summary(book, x) for x in book.by_key.get(each.student, ())]
    if lines:
        say_lines(some(list(dict.fromkeys(lines)), _LONGEST_LIST, "\n").split("\n"))


def show_changes(session: Session, outcome: Outcome, own: str | None = None) -> None:
    label = session.books.students.label

    def line(name: str, change: ScoreChange) -> str:
        columns = (
            f"{k} from {_cell(was)} to {_cell(now)}"
            for k, (was, now) in change.columns.items()
        )
        where = "" if name == own else f"{name or 'the term'}, "
        return f"{where}{label(change.student)}: {', '.join(columns)}"

    for title, changes in {
        "Scores that moved": outcome.moved,
        "Not as uploaded": outcome.since_upload,
    }.items():
        _show_list(title, [line(k, x) for k in changes for x in changes[k]], most=None)
    _show_list("Warnings", outcome.warnings, most=None)


def _show_scores(name: str, rows: list[Row]) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column(name, overflow="fold")
    table.add_column("score", justify="right", no_wrap=True)
    table.add_column("failed parts", overflow="fold")
    for row in sorted(rows, key=lambda row: row.score.label.casefold()):
        label = printable(row.score.person.label)
        if row.score.raw is None:
            table.add_row(label, "not graded", "", style="red")
        else:
            table.add_row(label, f"{row.score.raw:g}", _failed_parts(row))
    console.print(table)
    if len(rows) == 1 and rows[0].score.raw is not None:
        say(f"\n{rows[0].details.feedback}")


def _failed_parts(row: Row) -> str:
    counted, failed = (
        sum(bool(x.max_score) for x in row.parts.values()),
        row.failed_parts,
    )
    return ", ".join(failed) if len(failed) < 3 else f"{len(failed)} of {counted}"


def _show_spread(name: str, found: list[float | None]) -> None:
    scores = [each for each in found if each is not None]
    say(f"{name}: {len(scores)} of {len(found)} students have a score.")
    if scores:
        median = round(statistics.median(scores), 2)
        say(f"Lowest {min(scores):g}, median {median:g}, highest {max(scores):g}.")


def _show_to_do(session: Session, book: Gradebook) -> None:
    for title, items in to_do(book, _options(session)).items():
        say(f"\n{title}: {len(items)}")
        shown = (
            items
            if len(items) <= _LONGEST_LIST
            else [*items[: _LONGEST_LIST - 1], items[-1]]
        )
        for item in shown:
            lines = [f"  {item.who}" + f": {item.detail}" * bool(item.detail)]
            lines += [f"      {line}" for line in item.lines]
            lines += [
                f"   {'or' if n else '  '} {x}" for n, x in enumerate(item.commands)
            ]
            say_lines(lines)
        if shown is not items:
            say(f"  {REPORT} lists them all.")


def _show_waits(scores: list[Score]) -> None:
    waits = Counter(
        "written marks" if reason.startswith("marks for") else reason
        for score in scores
        for reason in waits_for(score)
    )
    if waits:
        say(f"\nNo final score yet: {sum(bool(score.waits) for score in scores)}")
        say_lines(
            f"  {count} waiting for {reason}" for reason, count in waits.most_common()
        )


def _show_files(files: AssignmentFiles) -> None:
    say(f"Marks:    {files.folder / MARKS}")
    say(f"Grades:   {files.folder / GRADES}")
    names = [name for name, _ in files.class_files if name.startswith(uploads.UPLOAD)]
    say(f"Report:   {files.folder / REPORT}")
    _show_uploads([files.folder / each for each in names], files.uploads)


def _show_uploads(files: list[Path], found: Uploads) -> None:
    """Leave out the other platforms' files, if the class has any of its own."""
    others = {each.name.lower() for each in SERVICES if each not in found.platforms}
    for file in files:
        if file.stem.removeprefix("term-") not in others:
            say(f"Upload:   {file}")
    for note in found.notes:
        say(f"  {printable(note)}")


def _show_list(title: str, lines: list[str], most: int | None = _LONGEST_LIST) -> None:
    if lines:
        shown = some(list(map(printable, lines)), most or len(lines), between="\n  ")
        say(f"\n{title}: {len(lines)}\n  {shown}")


def _options(session: Session) -> str:
    """Return what a command needs, from here, to work on this term."""
    course, folder, words = session.course, session.term.folder, []
    if not course.term_folder or course.term_folder.resolve() != folder:
        words += ["--term", os.path.relpath(folder)]
    if (
        course.file
        != (settings_file(None) or course.layout.top_file("course.toml")).resolve()
    ):
        words += ["--course", os.path.relpath(course.file)]
    return f" {shlex.join(words)}".rstrip()


def _cell(value: float | str | None) -> str:
    return f"{value:g}" if isinstance(value, float | int) else value or "none"
