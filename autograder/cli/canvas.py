"""The commands that talk to Canvas."""

import importlib.util
from dataclasses import replace
from typing import Annotated

import typer

from autograder.cli.common import (
    By,
    CourseFile,
    Name,
    TermFolder,
    Unconfined,
    app,
    plain_errors,
)
from autograder.errors import AutograderError

command = app.command(rich_help_panel="Canvas, with a token in CANVAS_TOKEN")


@command
def pull(
    hw: Name,
    term: TermFolder = None,
    course: CourseFile = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="By default, one for each core.")
    ] = None,
    unconfined: Unconfined = False,
    by: By = "",
) -> None:
    """Fetch the roster, teams, due dates and every attempt, and grade."""
    _check_installed()
    from autograder import jobs
    from autograder.canvas import pull as pulling
    from autograder.canvas.api import Api
    from autograder.cli import printing
    from autograder.cli.progress import progress_bar
    from autograder.cli.running import opened

    with opened(term, course, by, may_start=True) as session:
        assignment, given = session.course.assignment(hw), jobs.Given()
        name, before = assignment.name, session.books.students.enrolled
        jobs.check(assignment, given, session.course, session.term.folder)
        with progress_bar(f"Fetching {name}") as on_progress:
            pulling.pull(session, Api(session.course, name), assignment, on_progress)
        printing.show_enrolment(before, session.books.students.enrolled)
        with progress_bar(f"Grading {name}") as on_progress:
            options = jobs.Options(workers, not unconfined, on_progress=on_progress)
            outcome = jobs.grade(session, name, given, options)
        printing.show_grading(session, name, outcome)
    raise typer.Exit(any(each.why_not for each in outcome.submissions))


@command
def push(
    hw: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    overwrite: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STUDENT",
            help='Replace a grade that was changed in Canvas. Repeat it, or say "all".',
        ),
    ] = None,
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Send final grades and feedback. It first shows what would change, and asks."""
    _check_installed()
    from autograder import jobs
    from autograder.canvas import push as pushing
    from autograder.canvas.api import Api
    from autograder.canvas.plan import make_plan
    from autograder.cli.printing import say_lines, show_changes
    from autograder.cli.running import opened

    with opened(term, course, by) as session:
        name = session.course.assignment(hw).name
        api = Api(session.course, name)
        jobs.read_sheets(session)
        outcome = jobs.update(session, jobs.Options())
        if name not in outcome.files:
            raise AutograderError(f"The term has no grades for {name} yet.")
        show_changes(session, replace(outcome, since_upload={}), name)
        files, named = outcome.files[name], overwrite or []
        book = files.book
        forced = set(book.scores if named == ["all"] else map(book.find, named))
        pushing.finish_last_job(session.term, api)
        plan = make_plan(api, files, forced)
        title, points = plan.column.name, plan.column.points_possible
        say_lines([f'"{title}" gets the whole grade of {name}, out of {points:g}.'])
        for heading, lines in {
            "To change": plan.lines,
            "Left out": plan.left_out,
            "Changed in Canvas, so left alone without --overwrite": plan.changed_there,
        }.items():
            if lines:
                say_lines(["", f"{heading}: {len(lines)}", *(f"  {x}" for x in lines)])
        say_lines(["", *(plan.notes if plan.lines else ["Nothing to change."])])
        if plan.lines and not yes:
            typer.confirm("Send these to Canvas?", abort=True)
            if make_plan(api, files, forced) != plan:
                raise AutograderError(
                    "Canvas changed meanwhile, so nothing was sent. Run this again."
                )
        pushing.push(session.term, book, api, plan)
        if plan.lines:
            typer.echo(f"Canvas has the grades of {len(plan.changes)} students.")


def _check_installed() -> None:
    with plain_errors():
        if not importlib.util.find_spec("canvasapi"):
            raise AutograderError(
                "This needs canvasapi: pip install -c constraints.txt -e '.[canvas]'"
            )
