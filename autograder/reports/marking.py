"""What a question's page shows of each hand-in, for staff to mark."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import quote

from autograder.intake.written import plot_stem
from autograder.reports.answers import answers_of, plot_name
from autograder.reports.rows import Row, as_points, printable
from autograder.reports.seats import Seats


@dataclass(frozen=True)
class Authors:
    """The students of one hand-in."""

    labels: str  # As in marks.csv.
    address: str  # Of their folder, from a question's page.
    rows: list[Row]


@dataclass(frozen=True)
class Answer:
    authors: str
    marks: str  # Several, if the members of a group have different ones.
    text: str
    notes: list[str]
    # The address and name of each. The first are those that it or its question names.
    plots: list[tuple[str, str]]
    other_plots: list[tuple[str, str]]


def authors(rows: list[Row], seats: Seats) -> list[Authors]:
    """`rows` are in the order of the seats."""
    labels, members = defaultdict(list), defaultdict(list)
    for seat, row in zip(seats.all, rows, strict=True):
        if row.folder:
            labels[row.folder.name].append(printable(seats.label(seat)))
            members[row.folder.name].append(row)
    return [
        Authors("; ".join(labels[name]), f"../{quote(name)}", members[name])
        for name in members
    ]


def answers_to(question: str, prompt: str, groups: list[Authors]) -> Iterator[Answer]:
    for group in groups:
        work = answers_of(group.rows[0])
        text = work.answers.get(question, "")
        marks = (row.marks[question] for row in group.rows if question in row.marks)
        named: list[tuple[str, str]] = []
        others: list[tuple[str, str]] = []
        for plot in work.plots:
            link = f"{group.address}/{plot}", plot_name(plot)
            (named if _is_mentioned(plot, prompt + text) else others).append(link)
        shown = ", ".join(dict.fromkeys(map(as_points, marks)))
        yield Answer(group.labels, shown, text, work.notes, named, others)


def _is_mentioned(plot: str, text: str) -> bool:
    stem = _stem(plot)
    return stem in text and bool(
        re.search(rf"(?<!\w){re.escape(stem)}(\.(png|jpe?g)|`)", text)
    )


@lru_cache
def _stem(plot: str) -> str:
    return plot_stem(PurePosixPath(plot_name(plot)))
