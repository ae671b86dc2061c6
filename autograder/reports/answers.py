"""Keep a hand-in's written answers and plots in its folder, for the pages to show."""

import re
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.intake.written import WrittenWork
from autograder.reports.layout import ANSWERS, PLOTS
from autograder.reports.own_files import OwnFiles
from autograder.reports.rows import Row, printable


class Answers(Struct):
    answers: dict[str, str] = {}
    plots: list[str] = []
    notes: list[str] = []


def keep_answers(work: WrittenWork, folder: str, own: OwnFiles) -> None:
    for old in own.inside(f"{folder}/{PLOTS}"):
        own.remove(old)
    plots, numbers = [], count(1)
    for path, data in work.plots.items():
        stem = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)[-60:]
        names = (f"{PLOTS}/{n}-{stem}{path.suffix.lower()}" for n in numbers)
        plots.append(next(n for n in names if not own.is_taken(f"{folder}/{n}")))
        own.write(f"{folder}/{plots[-1]}", data)
    answers = {name: _encodable(text) for name, text in work.answers.items()}
    kept = Answers(answers, plots, list(map(printable, work.notes)))
    own.write(f"{folder}/{ANSWERS}", msgspec.json.encode(kept))


def answers_of(row: Row) -> Answers:
    """Read one student's when they are needed, so that no class is held in memory."""
    if row.folder is None or not row.path:  # Any on disk are of earlier work.
        return Answers()
    return read_answers(row.folder)


def read_answers(folder: Path) -> Answers:
    try:
        return msgspec.json.decode((folder / ANSWERS).read_bytes(), type=Answers)
    except (FileNotFoundError, msgspec.DecodeError):
        return Answers(notes=["Its answers have not been read. Open the submission."])


def plot_name(plot: str) -> str:
    """Return what the student called a plot that is kept as `plots/<number>-<name>`."""
    return plot.partition("-")[2]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
