"""The `autograder` command: it parses and prints.

Each command imports only what it uses, so that all of them start quickly.
"""

import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.course.homework import Homework

app = typer.Typer(
    help="Release and grade the homeworks of the course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Name = Annotated[
    str, typer.Argument(metavar="HW", help="Such as hw2 or hw2_transformers.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")]
Course = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The settings. By default ./course.toml, if there is one."
    ),
]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="No sandbox: only for code that you trust.")
]


@app.callback()
def _before_any_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show any name.
        sys.stdout.reconfigure(errors="backslashreplace")


@app.command()
def grade(
    hw: Name,
    out: Out,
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
    course: Course = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="By default, one for each core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions or a class. Exits with 1 if any was not graded."""
    if bool(submissions) == bool(export):
        raise typer.BadParameter("Give either submissions, or --class EXPORT.")
    if roster and not export:
        raise typer.BadParameter("--roster goes with --class.")
    from autograder import jobs, terminal
    from autograder.reports.arrivals import Download

    with _plain_errors():
        job = jobs.plan(
            _homework(hw, course),
            submissions or [],
            out,
            workers,
            not unconfined,
            scheduler,
        )
        download = Download(export, roster) if export else None
        outcome = terminal.grade_with_progress(job, download)
    terminal.show_outcome(job, outcome)
    raise typer.Exit(not outcome.all_graded)


@app.command()
def release(
    hw: Annotated[str, typer.Argument(metavar="HW", help='Such as hw2, or "project".')],
    out: Out,
    course: Course = None,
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
        with _plain_errors():
            write_project(_homework(Layout().homeworks()[0], course), out)
        typer.echo(f"Wrote the final project to {out}. It holds no secret.")
        return
    with _plain_errors():
        homework = _homework(hw, course)
        write_release(homework, out, solved)
    audience = (
        "It holds the SOLUTIONS: for staff only" if solved else "It holds no secret"
    )
    typer.echo(f"Wrote {homework.name} to {out}. {audience}.")


@app.command()
def bundle(
    hw: Name,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The zip to write.")],
    course: Course = None,
) -> None:
    """Write the zip to upload to Gradescope."""
    from autograder.gradescope.bundle import write_bundle

    with _plain_errors():
        homework = _homework(hw, course)
        write_bundle(homework, out)
    typer.echo(
        f"Wrote {out}, with the settings in {homework.settings_file}.\n"
        "It holds the SOLUTIONS: upload it to Gradescope, and nowhere else."
    )


@app.command()
def explain(
    hw: Name,
    submission: Annotated[Path, typer.Argument(help="A folder or zip.")],
    part: Annotated[str, typer.Argument(help="Such as attention.causal_mask.")],
    course: Course = None,
    unconfined: Unconfined = False,
) -> None:
    """For staff: a part's scored inputs, both outputs, and its second chance."""
    from autograder.grading import errands

    with _plain_errors():
        homework = _homework(hw, course)
        typer.echo(errands.explain(homework, submission, part, not unconfined))


@app.command()
def audit(
    hw: Name,
    course: Course = None,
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
    from autograder import terminal
    from autograder.audit import run, table

    with _plain_errors():
        depth = run.QUICK if quick else run.FULL
        depth = replace(depth, seeds=seeds or depth.seeds)
        findings = run.audit(
            _homework(hw, course), topic or (), depth, not unconfined, terminal.track
        )
    typer.echo(table.describe(findings))
    raise typer.Exit(not findings.passed)


@app.command()
def demo(
    out: Out,
    course: Course = None,
    students: Annotated[int, typer.Option(min=1, help="For the first homework.")] = 36,
) -> None:
    """Generate a sample class from the references, and grade every homework."""
    from autograder import jobs, terminal
    from autograder.course.layout import Layout
    from autograder.sample import (
        SMALL_CLASS,
        make_sample,
        with_sample_deadline,
        write_sample,
    )

    planned, outcomes = [], []
    with _plain_errors():
        for name in Layout().homeworks():
            homework = _homework(name, course)
            if not homework.topics:
                continue
            job = jobs.plan(with_sample_deadline(homework), [], out / name)
            folder = out / "submissions" / name
            planned.append((job, make_sample(homework, folder, job.out, students)))
            students = min(students, SMALL_CLASS)  # One large class shows enough.
        for job, sample in planned:
            write_sample(sample, job.out)
            outcomes.append(terminal.grade_our_own_code(job, sample.download))
            terminal.show_outcome(job, outcomes[-1])
            typer.echo("")
    raise typer.Exit(not all(each.all_graded for each in outcomes))


@app.command()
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
    with _plain_errors():
        for name in Layout().homeworks():
            stale += regenerate(load_homework(name), write=not check)
    for path in stale:
        typer.echo(
            f"Out of step, so run `make generate`: {path}" if check else f"Wrote {path}"
        )
    raise typer.Exit(check and bool(stale))


def _homework(name: str, course: Path | None) -> "Homework":
    from autograder.course.homework import load_homework

    here = Path("course.toml")
    return load_homework(name, course or (here if here.exists() else None))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (AutograderError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            typer.echo("Make room, and the same command carries on.", err=True)
        raise typer.Exit(2) from error
    except KeyboardInterrupt:
        typer.echo("Stopped early. The same command carries on.", err=True)
        raise
