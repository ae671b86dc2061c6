"""The commands that grade, and that look after a term as a whole."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import (
    By,
    CourseFile,
    TermFolder,
    Unconfined,
    Who,
    app,
    load_course,
    plain_errors,
)
from autograder.errors import AutograderError

command = app.command(rich_help_panel="A term")
File = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV file.")]


@command
def grade(
    hw: Annotated[
        str, typer.Argument(metavar="HW", help="Such as hw2, proposal or quiz1.")
    ],
    submissions: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[SUBMISSION]...", help="Folders or zips."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            "--class", metavar="EXPORT", help="A whole class, as you downloaded it."
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV file of the class's students."),
    ] = None,
    marks: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="A sheet of marks from elsewhere. Repeat it for several.",
        ),
    ] = None,
    term: TermFolder = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A term of this assignment alone."),
    ] = None,
    course: CourseFile = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="By default, one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    unconfined: Unconfined = False,
    by: By = "",
) -> None:
    """Take in work and marks, and grade. Exits with 1 if any work was not graded."""
    if submissions and export:
        raise typer.BadParameter("Give either submissions, or --class EXPORT.")
    if term and out:
        raise typer.BadParameter("Give either --term or --out.")
    from autograder import jobs
    from autograder.cli.running import grade_and_show

    given = jobs.Given(submissions or (), export, roster, marks or ())
    options = jobs.Options(workers, not unconfined, scheduler)
    with plain_errors():
        all_graded = grade_and_show(
            hw, given, load_course(course), options, out, term, by
        )
    raise typer.Exit(not all_graded)


@app.command("term", rich_help_panel="A term")
def totals(term: TermFolder = None, course: CourseFile = None, by: By = "") -> None:
    """Update every file, and write term.csv and the final grades to upload."""
    from autograder import jobs
    from autograder.cli import printing
    from autograder.cli.running import opened

    with opened(term, course, by) as session:
        jobs.read_sheets(session)
        printing.show_term(
            session, jobs.update(session, jobs.Options(), with_totals=True)
        )


@command
def roster(
    file: File, term: TermFolder = None, course: CourseFile = None, by: By = ""
) -> None:
    """Give the term its roster, or a newer one."""
    from autograder.cli import printing
    from autograder.cli.running import changing
    from autograder.term.imports import import_roster

    with changing(term, course, by, may_start=True) as session:
        before = session.books.students.enrolled
        import_roster(session, file)
        printing.show_enrolment(before, session.books.students.enrolled)


@command
def teams(
    file: File,
    assignment: Annotated[
        str,
        typer.Option(
            "--for",
            metavar="HW",
            help="Correct them for this one too, though it has begun.",
        ),
    ] = "",
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Say who is in which team, for each assignment that has not begun."""
    from autograder.cli.running import changing
    from autograder.term.imports import import_teams

    with changing(term, course, by) as session:
        name = assignment and session.course.assignment(assignment).name
        imported = import_teams(session, file, name)
        wanted = {s: row.team for s, row in session.books.students.members(imported)}
        names = [team for team in wanted.values() if team]
        typer.echo(f"{len(names)} students are in {len(set(names))} teams.")
        for book in session.books.books.values():
            rows = book.matches.rows
            if book.matches.teams and any(rows[s].team != wanted[s] for s in wanted):
                typer.echo(
                    f"The earlier teams still hold for {book.name}, which has begun. "
                    f"To change them, add --for {book.name}."
                )


@command
def history(
    student: Annotated[str, typer.Argument(metavar="[STUDENT]")] = "",
    hw: Annotated[str, typer.Argument(metavar="[HW]")] = "",
    term: TermFolder = None,
    course: CourseFile = None,
) -> None:
    """Show who decided what for a student, and when. With none, list the imports."""
    from autograder.cli.printing import say_lines
    from autograder.cli.running import opened
    from autograder.exports import history as words

    with opened(term, course, "") as session:
        if not student:
            say_lines(words.imports(session.books))
            return
        books = [session.book(hw)] if hw else list(session.books.books.values())
        found = books[0].find(student) if hw else session.books.students.find(student)
        for book in books:
            say_lines(words.history(session.books, book, found))


@command
def uploaded(
    hw: Annotated[str, typer.Argument(metavar="HW", help='An assignment, or "term".')],
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Say that you uploaded the files. Each later run lists whose grade differs."""
    from autograder.cli.running import changing
    from autograder.term.shown import as_uploaded

    with changing(term, course, by) as session:
        name = "" if hw.lower() == "term" else session.course.assignment(hw).name
        if not session.term.decide(as_uploaded(session.term, name)):
            raise AutograderError(f"No run has written the files of {hw} yet.")
        typer.echo(f"Recorded the grades of {hw} as uploaded.")


@command
def withdraw(
    number: Annotated[
        int, typer.Argument(metavar="IMPORT", help="As `history` numbers it.")
    ],
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Undo the import of a download, a roster or a sheet."""
    from autograder.cli.running import changing
    from autograder.term import upkeep

    with changing(term, course, by) as session:
        session.term.decide(upkeep.withdraw(session.term, number))
        gone = next(x for x in session.term.facts.all_imports if x.number == number)
        typer.echo(f"Withdrew import {number}: {gone.source} {gone.path}.")


@command
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    term: TermFolder = None,
    course: CourseFile = None,
) -> None:
    """Write the whole term to a zip. To restore it, unzip it into an empty folder."""
    from autograder.cli.running import opened
    from autograder.term import upkeep

    with opened(term, course, "") as session:
        upkeep.back_up(session, file)
    typer.echo(
        f"Wrote {file}. It holds students' work and grades, and the secret seed."
    )


@command
def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...")],
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Bring folders that were graded with --out into one term."""
    from autograder.cli.running import changing
    from autograder.term import opening

    with changing(term, course, by, may_start=True, is_quiet=True) as session:
        for folder in folders:
            opening.merge(session, folder)
    typer.echo(
        f"From now on, work in {session.term.folder}. The old folders are no longer"
        " read."
    )


@command
def erase(
    student: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Delete a student's work, grades and name from the term, for good."""
    from autograder.cli.running import changing, opened
    from autograder.term import upkeep

    with changing(term, course, by, is_quiet=True) as session:
        found = session.books.students.find(student)
        if not yes:
            typer.confirm(
                f"Erase {found.person.label}? It cannot be undone.", abort=True
            )
        upkeep.erase(session, found)
    with opened(term, course, by) as session:
        session.term.compact()
    typer.echo(
        "Erased. They are still in any backup, download, roster or sheet of your own."
    )
