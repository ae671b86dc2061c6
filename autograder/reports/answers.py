"""Keep a hand-in's written answers and plots in its folder, for the pages to show."""

import re
import shutil
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.intake.written import WrittenWork
from autograder.reports.atomic import write_whole
from autograder.reports.layout import ANSWERS, PLOTS
from autograder.reports.rows import Row, printable


class Answers(Struct):
    answers: dict[str, str] = {}
    plots: list[str] = []
    notes: list[str] = []


def keep_answers(work: WrittenWork, folder: Path) -> None:
    shutil.rmtree(folder / PLOTS, ignore_errors=True)
    plots = []
    for number, (path, data) in enumerate(work.plots.items(), start=1):
        stem = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)[-60:]
        plots.append(f"{PLOTS}/{number}-{stem}{path.suffix.lower()}")
        write_whole(folder / plots[-1], data)
    answers = {name: _encodable(text) for name, text in work.answers.items()}
    kept = Answers(answers, plots, list(map(printable, work.notes)))
    write_whole(folder / ANSWERS, msgspec.json.encode(kept))


def answers_of(row: Row) -> Answers:
    """Read one student's when they are needed, so that no class is held in memory."""
    if row.folder is None or not row.path:  # Any on disk are of earlier work.
        return Answers()
    try:
        return msgspec.json.decode((row.folder / ANSWERS).read_bytes(), type=Answers)
    except (FileNotFoundError, msgspec.DecodeError):
        return Answers(notes=["Its answers have not been read. Open the submission."])


def plot_name(plot: str) -> str:
    """Return what the student called a plot that is kept as `plots/<number>-<name>`."""
    return plot.partition("-")[2]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
