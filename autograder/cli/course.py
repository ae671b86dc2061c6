"""The commands that work on the course itself, and not on a term."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import (
    By,
    CourseFile,
    Name,
    TermFolder,
    Unconfined,
    app,
    load_course,
    plain_errors,
    settings_file,
)
from autograder.errors import ConfinementError

if TYPE_CHECKING:
    from autograder.course.homework import Homework

command = app.command(rich_help_panel="The course")
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")]


@command
def release(
    hw: Annotated[str, typer.Argument(metavar="HW", help='Such as hw2, or "project".')],
    out: Out,
    course: CourseFile = None,
    solved: Annotated[
        bool, typer.Option("--solved", help="Fill in the solutions, for staff only.")
    ] = False,
) -> None:
    """Write the repository that students get."""
    from autograder.course.layout import Layout
    from autograder.publish.project import write_project
    from autograder.publish.release import write_release

    if hw.lower() == "project":
        if solved:
            raise typer.BadParameter("The project has no solutions.")
        with plain_errors():
            write_project(_homework(Layout().homeworks()[0], course), out)
        typer.echo(f"Wrote the final project to {out}. It holds no secret.")
        return
    with plain_errors():
        homework = _homework(hw, course)
        write_release(homework, out, solved)
    audience = (
        "It holds the SOLUTIONS: for staff only" if solved else "It holds no secret"
    )
    typer.echo(f"Wrote {homework.name} to {out}. {audience}.")


@command
def bundle(
    hw: Name,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    term: TermFolder = None,
    course: CourseFile = None,
    by: By = "",
) -> None:
    """Write the zip to upload to Gradescope, with the term's extensions."""
    from autograder.gradescope.bundle import write_bundle

    with plain_errors():
        homework = _homework(hw, course)
        if term or homework.settings.term.folder:
            from autograder.cli.running import opened
            from autograder.term import bundles

            with opened(term, course, by, may_start=True) as session:
                book = session.book(homework.name)
                write_bundle(homework, out, bundles.extensions(book))
                session.term.decide([bundles.bundled(book)])
        else:
            write_bundle(homework, out)
    typer.echo(
        f"Wrote {out}, with the settings in {homework.settings_file}.\n"
        "It holds the SOLUTIONS: upload it to Gradescope, and nowhere else."
    )


@command
def explain(
    hw: Name,
    submission: Annotated[Path, typer.Argument(help="A folder or zip.")],
    part: Annotated[str, typer.Argument(help="Such as attention.causal_mask.")],
    course: CourseFile = None,
    unconfined: Unconfined = False,
) -> None:
    """For staff: a part's scored inputs, both outputs, and its second chance."""
    from autograder.grading import one_off

    with plain_errors():
        homework = _homework(hw, course)
        typer.echo(one_off.explain(homework, submission, part, not unconfined))


@command
def audit(
    hw: Name,
    course: CourseFile = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="Only this topic. Repeat it for several.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Two seeds, and a tenth of the mutants.")
    ] = False,
    seeds: Annotated[
        int | None, typer.Option(min=1, max=100, help="How many to try. Usually 20.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade the graders. Exits with 1 if they fall short."""
    from autograder.audit import run, table
    from autograder.cli.progress import track

    with plain_errors():
        depth = run.QUICK if quick else run.FULL
        depth = replace(depth, seeds=seeds or depth.seeds)
        findings = run.audit(
            _homework(hw, course), topic or (), depth, not unconfined, track
        )
    typer.echo(table.describe(findings))
    raise typer.Exit(not findings.passed)


@command
def demo(
    out: Out,
    course: CourseFile = None,
    students: Annotated[int, typer.Option(min=1, help="For the first homework.")] = 36,
) -> None:
    """Generate a sample class from the references, and grade every homework."""
    from autograder import jobs, sample
    from autograder.cli.running import grade_and_show

    planned, all_graded = {}, True
    with plain_errors():
        settings = load_course(course)
        sample.use_sample_deadlines(settings)
        for name in settings.layout.homeworks():
            homework = settings.assignment(name).homework
            if homework and homework.topics:
                folder = out / "submissions" / name
                planned[name] = sample.make_sample(
                    homework, folder, out / name, students
                )
                students = min(
                    students, sample.SMALL_CLASS
                )  # One large one shows enough.
        for name, made in planned.items():
            sample.write_sample(made, out / name)
            given = jobs.Given(export=made.export, roster=made.roster)
            run = partial(grade_and_show, name, given, settings, out=out / name)
            try:
                all_graded &= run(jobs.Options())
            except ConfinementError:
                typer.echo(
                    "No sandbox here. The sample is our own code, so it runs without"
                    " one."
                )
                all_graded &= run(jobs.Options(confined=False))
            typer.echo("")
    raise typer.Exit(not all_graded)


@command
def generate(
    check: Annotated[
        bool, typer.Option("--check", help="Only list what is out of step.")
    ] = False,
) -> None:
    """Bring the skeletons and the handouts' points into step with the references."""
    from autograder.course.homework import load_homework
    from autograder.course.layout import Layout
    from autograder.publish.generated import regenerate

    stale = []
    with plain_errors():
        for name in Layout().homeworks():
            stale += regenerate(load_homework(name), write=not check)
    for path in stale:
        typer.echo(
            f"Out of step, so run `make generate`: {path}" if check else f"Wrote {path}"
        )
    raise typer.Exit(check and bool(stale))


def _homework(name: str, course: Path | None) -> "Homework":
    from autograder.course.homework import load_homework

    return load_homework(name, settings_file(course))
