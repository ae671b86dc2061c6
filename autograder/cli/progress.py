"""Show how far a command has got."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], object]]:
    errors = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def track(steps: Iterable[Any], total: int) -> Iterable[Any]:
    errors = Console(stderr=True)
    return progress.track(
        steps,
        total=total,
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )
