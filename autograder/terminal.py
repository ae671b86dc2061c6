"""Show a job's progress and its scores in the terminal."""

import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rich import progress
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from autograder import jobs
from autograder.errors import ConfinementError
from autograder.grading.pool import Job
from autograder.jobs import Outcome
from autograder.reports.arrivals import Download
from autograder.reports.layout import GRADEBOOK, MARKS, REPORT
from autograder.reports.marks import HOW_TO_REVIEW
from autograder.reports.moves import Move
from autograder.reports.rows import Row, printable

_LONGEST_TABLE = 20

# Students choose their files' names, so nothing printed is read as markup.
console = Console(markup=False, highlight=False, emoji=False)


def grade_with_progress(job: Job, download: Download | None = None) -> Outcome:
    errors = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    ) as bar:
        task = bar.add_task(f"Grading {job.homework.name}", total=None)
        return jobs.run(
            job,
            lambda done, total: bar.update(task, completed=done, total=total),
            download,
        )


def grade_our_own_code(job: Job, download: Download) -> Outcome:
    """Use the sandbox where there is one, and do without it elsewhere."""
    try:
        return grade_with_progress(job, download)
    except ConfinementError:
        say("No sandbox here. The sample is our own code, so it runs without one.")
        return grade_with_progress(replace(job, confined=False), download)


def show_outcome(job: Job, outcome: Outcome) -> None:
    rows = [row for row in outcome.rows if row.handed_in]
    if len(rows) <= _LONGEST_TABLE:
        _show_scores(job, rows)
    else:
        _show_spread(job, rows)
    changed = f" Changed since the last run: {', '.join(outcome.changed)}."
    say(
        f"\nGraded now: {outcome.graded}. Unchanged, so reused: {outcome.reused}."
        + changed * bool(outcome.changed)
    )
    missing = [row.student.label for row in outcome.rows if not row.handed_in]
    _show_list("Scores that moved", list(map(_move, outcome.moves)))
    _show_list("Handed in nothing", missing)
    strays = [f"{each.name}: {each.reason}" for each in outcome.unmatched]
    _show_list("Matches nobody", strays)
    outdated = [row for row in outcome.rows if row.outdated]
    entries = [f"{row.student.label}: {', '.join(row.outdated)}" for row in outdated]
    _show_list("Entered for earlier work", entries)
    if outdated:
        say(HOW_TO_REVIEW)
    _show_waits(rows)
    _show_list("Warnings", outcome.warnings)
    say(f"\nSettings: {job.homework.settings_file}")
    say(f"Marks:    {job.out / MARKS}")
    say(f"Grades:   {job.out / GRADEBOOK}")
    for file in outcome.uploads:
        say(f"Upload:   {file}")
    say(f"Report:   {job.out / REPORT}")


def _show_scores(job: Job, rows: list[Row]) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column(job.homework.name, overflow="fold")
    table.add_column("score", justify="right", no_wrap=True)
    table.add_column("failed parts", overflow="fold")
    for row in sorted(rows, key=lambda row: row.student.label.casefold()):
        label = printable(row.student.label)
        if row.score is None:
            table.add_row(label, "not graded", printable(row.not_graded), style="red")
        else:
            table.add_row(label, f"{row.score:g}", _failed_parts(row))
    console.print(table)
    if len(rows) == 1 and rows[0].score is not None:
        say(f"\n{rows[0].feedback}")


def _failed_parts(row: Row) -> str:
    counted = {name: part for name, part in row.parts.items() if part.max_score}
    failed = [name for name, part in counted.items() if not part.passed]
    return ", ".join(failed) if len(failed) < 3 else f"{len(failed)} of {len(counted)}"


def _show_spread(job: Job, rows: list[Row]) -> None:
    scores = [row.score for row in rows if row.score is not None]
    say(f"{job.homework.name}: {len(scores)} of {len(rows)} students have a score.")
    if scores:
        median = round(statistics.median(scores), 2)
        say(f"Lowest {min(scores):g}, median {median:g}, highest {max(scores):g}.")
    failed = (row for row in rows if row.score is None)
    _show_list("Not graded", [f"{r.student.label}: {r.not_graded}" for r in failed])


def _move(move: Move) -> str:
    changes = (
        f"{column} from {was:g} to {'none' if now is None else f'{now:g}'}"
        for column, (was, now) in move.changes.items()
    )
    return f"{move.student.label}: {', '.join(changes)}"


def _show_waits(rows: list[Row]) -> None:
    waits = Counter(
        "written marks" if reason.startswith("marks for") else reason
        for row in rows
        for reason in row.waits_for
    )
    if waits:
        say(f"\nNo final score yet: {sum(row.final is None for row in rows)}")
        for reason, count in waits.most_common():
            say(f"  {count} waiting for {reason}")


def _show_list(title: str, lines: list[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}: {len(lines)}", *map(printable, lines)]))


def track(steps: Iterable[Any], total: int) -> Iterable[Any]:
    errors = Console(stderr=True)
    return progress.track(
        steps,
        total=total,
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )


def say(text: str) -> None:
    console.print(text, soft_wrap=True)
