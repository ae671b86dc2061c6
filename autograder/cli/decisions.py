"""The commands by which staff decide something about a student's grade."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, CourseFile, Name, TermFolder, Who, app

if TYPE_CHECKING:
    from autograder.term.staff import Staff

_PANEL = "Decisions"
command = app.command(rich_help_panel=_PANEL)
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the record.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]


@contextmanager
def _deciding(
    hw: str, term: Path | None, course: Path | None, by: str, reason: str
) -> Iterator["Staff"]:
    from autograder.cli.running import changing
    from autograder.term.staff import Staff

    with changing(term, course, by) as session:
        first = session.term.next_decision
        yield Staff(session.term, session.book(hw), reason)
        if first == session.term.next_decision:
            typer.echo("There was nothing to decide.")


@app.command("set", rich_help_panel=_PANEL)
def set_cell(
    hw: Name,
    student: Who,
    column: Annotated[
        str, typer.Argument(help="One of marks.csv, such as total_override.")
    ],
    value: Annotated[str, typer.Argument(help='Give "" to clear it.')],
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Enter a mark, days_late, an override or a comment, as in marks.csv."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.set(student, column, value)


@command
def mark(
    hw: Name,
    student: Who,
    question: str,
    items: Annotated[
        list[int] | None,
        typer.Argument(metavar="[ITEM]...", help="Positions in its rubric."),
    ] = None,
    adjust: Annotated[
        float, typer.Option(metavar="POINTS", help="Besides the items'.")
    ] = 0,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="For the student.")] = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Mark an answer by the items of its rubric that it earns."""
    with _deciding(hw, term, course, by, "") as staff:
        staff.mark(student, question, items or [], adjust, comment)


@command
def adjust(
    hw: Name,
    student: Who,
    points: Annotated[
        float, typer.Option(metavar="N", help="Such as 2 or -5. 0 takes it back.")
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="The student reads it.")],
    team: Annotated[bool, typer.Option("--team", help="For each member.")] = False,
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Add or take points, after any late penalty."""
    with _deciding(hw, term, course, by, "") as staff:
        staff.adjust(student, points, reason, team)


@command
def extend(
    hw: Name,
    student: Who,
    to: Annotated[
        str,
        typer.Argument(metavar="DAYS|TIME", help='Such as 3, or "2027-02-08 12:00".'),
    ],
    team: Annotated[bool, typer.Option("--team", help="For each member.")] = False,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Give a student a later due date. 0 takes it back."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.extend(student, to, team)


@command
def excuse(
    hw: Name,
    student: Who,
    undo: Undo = False,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Leave an assignment out of a student's total."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.excuse(student, not undo)


@command
def zero(
    hw: Name,
    unanswered: Annotated[
        bool,
        typer.Option(
            "--unanswered", help="For each answer that was not found, instead."
        ),
    ] = False,
    undo: Undo = False,
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Give 0 to everyone who has no work and no marks."""
    if undo and unanswered:
        raise typer.BadParameter("Those zeros are marks. Clear them in marks.csv.")
    with _deciding(hw, term, course, by, "") as staff:
        if unanswered:
            staff.zero_unanswered()
        else:
            staff.zero(not undo)


@command
def confirm(
    hw: Name,
    student: Who,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Keep a student's entries as they are, for the work that counts now."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.confirm(student)


@command
def choose(
    hw: Name,
    student: Annotated[str, typer.Argument(metavar="[STUDENT]")] = "",
    attempt: Annotated[
        int | None, typer.Argument(metavar="[ATTEMPT]", help="Its number.")
    ] = None,
    without: Annotated[
        list[int] | None,
        typer.Option(
            metavar="ATTEMPT", help="Leave this one out. Repeat it for several."
        ),
    ] = None,
    all_from: Annotated[
        int | None,
        typer.Option(
            metavar="IMPORT",
            help="For everyone in doubt, count what this import brought.",
        ),
    ] = None,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Say which attempt counts."""
    is_for_one = student and (attempt is not None or without)
    if (all_from is None) != bool(is_for_one) or (student and all_from):
        raise typer.BadParameter(
            "Give a student and an attempt, or else --all-from. `autograder history"
            " STUDENT` numbers the attempts."
        )
    with _deciding(hw, term, course, by, reason) as staff:
        if all_from is None:
            staff.choose(student, attempt, without or [])
        else:
            staff.choose_from(all_from)


@command
def match(
    hw: Name,
    submission: Annotated[str, typer.Argument(help="Its folder, or whose it is now.")],
    students: Annotated[
        list[str], typer.Argument(metavar="STUDENT...", help="Whose it should be.")
    ],
    attempt: Annotated[
        int | None, typer.Option(metavar="N", help="Only this attempt of it.")
    ] = None,
    new: Annotated[
        bool,
        typer.Option(
            "--new", help="The term has no roster, and does not know this student."
        ),
    ] = False,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Say whose a submission is."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.match(submission, students, attempt, new)


@command
def accept(
    hw: Name,
    student: Who,
    undo: Undo = False,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Grade held work as it is: its score so far becomes its score."""
    with _deciding(hw, term, course, by, reason) as staff:
        staff.accept(student, not undo)


@command
def fix(
    hw: Name,
    student: Who,
    files: Annotated[
        Path | None,
        typer.Argument(metavar="FOLDER", help="Or a zip, with all of the work."),
    ] = None,
    undo: Undo = False,
    reason: Reason = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Grade your repair of a student's files in their place. It keeps their time."""
    if undo == bool(files):
        raise typer.BadParameter("Give either the fixed files, or --undo.")
    with _deciding(hw, term, course, by, reason) as staff:
        staff.fix(student, files)
