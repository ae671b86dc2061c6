"""The options that several commands take, and how any of them reports an error."""

import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.errors import AutograderError

if TYPE_CHECKING:
    from autograder.course.assignments import Course

app = typer.Typer(
    help="Release and grade the homeworks of the course, and keep a term's grades.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Name = Annotated[
    str, typer.Argument(metavar="HW", help="Such as hw2 or hw2_transformers.")
]
Who = Annotated[
    str, typer.Argument(metavar="STUDENT", help="An id, email, login, name or folder.")
]
CourseFile = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="FILE",
        help="The settings. By default ./course.toml, if there is one.",
    ),
]
TermFolder = Annotated[
    Path | None,
    typer.Option(
        "--term",
        metavar="DIR",
        help="The term. By default term.folder in the settings.",
    ),
]
By = Annotated[
    str,
    typer.Option(
        "--by",
        metavar="NAME",
        envvar="AUTOGRADER_BY",
        help="Who you are. By default your login.",
    ),
]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="No sandbox: only for code that you trust.")
]


@app.callback()
def _before_any_command() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show any name.
        sys.stdout.reconfigure(errors="backslashreplace")


def settings_file(given: Path | None) -> Path | None:
    here = Path("course.toml")
    return given or (here if here.exists() else None)


def load_course(given: Path | None) -> "Course":
    from autograder.course.assignments import Course

    return Course(settings_file(given))


@contextmanager
def plain_errors() -> Iterator[None]:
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
