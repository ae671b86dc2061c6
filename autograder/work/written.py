"""Read the written answers and the plots out of a submission."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.homework import Homework
from autograder.course.questions import prompts
from autograder.work.files import MAX_KEPT_MB, Files
from autograder.work.names import DOCUMENTS, GIVEN_FOLDERS, OTHER_FORMS
from autograder.work.text import read_text
from coursekit.answers import sections

MAX_ANSWER = 20_000  # Characters.
MAX_ANSWERS_MB = 1
MAX_PLOTS = 40
_PICTURES = {".png": b"\x89PNG", ".jpg": b"\xff\xd8\xff", ".jpeg": b"\xff\xd8\xff"}
_TEXTS = {".md", ".markdown", ".txt"}
_NEVER_ANSWERS = re.compile(
    r"README\.md|requirements.*\.txt|.*\.(json|toml|ini|cfg|ya?ml|npy|pt|pyc)"
)


@dataclass(frozen=True)
class WrittenWork:
    answers: dict[str, str] = field(default_factory=dict)  # Of the answered questions.
    plots: dict[PurePosixPath, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # What staff should look into.
    # Left empty under their headings, in a hand-in that has nowhere else to answer.
    blank: list[str] = field(default_factory=list)


def is_written_work(path: PurePosixPath) -> bool:
    return _is_answers(path) or path.suffix.lower() in _PICTURES


def may_be_work(path: PurePosixPath) -> bool:
    """Tell if staff may need to open a file that is not Python."""
    return is_written_work(path) or path.suffix.lower() in OTHER_FORMS


def is_mentioned(file: PurePosixPath, text: str) -> bool:
    """Tell if a question or an answer names a plot."""
    stem = plot_stem(file)
    return stem in text and bool(
        re.search(rf"(?<!\w){re.escape(stem)}(\.(png|jpe?g)|`)", text, re.I)
    )


def plot_stem(plot: PurePosixPath) -> str:
    """Return what an answer calls a plot, less any number that an LMS added."""
    return re.sub(r"-\d+$", "", plot.stem)


def written_in(files: Files, homework: Homework) -> WrittenWork:
    notes = [
        f"{path} was not read. Open it in the submission."
        for path in files.others
        if path.suffix.lower() in DOCUMENTS
    ][:5]
    if any(is_written_work(path) and path not in files.kept for path in files.others):
        notes.append(f"Answers and plots past {MAX_KEPT_MB} MB were left out.")
    found = _answers(files, prompts(homework), notes)
    plots = _plots(files, homework, notes)
    is_all = not notes and not any(map(_may_hold_answers, files.others))
    blank = [name for name, text in found.items() if is_all and not text]
    answers = {name: text for name, text in found.items() if text}
    return WrittenWork(answers, plots, notes, blank)


def _may_hold_answers(path: PurePosixPath) -> bool:
    """Tell if a file other than the answers' own might have some after all."""
    is_given = not {*GIVEN_FOLDERS, "data", "results"}.isdisjoint(path.parts[:-1])
    is_known = _is_answers(path) or _NEVER_ANSWERS.fullmatch(path.name)
    return not (is_given or is_known)


def _is_answers(path: PurePosixPath) -> bool:
    return "answer" in path.name.lower() and path.suffix.lower() in _TEXTS


def _answers(files: Files, asked: dict[str, str], notes: list[str]) -> dict[str, str]:
    """Where two files answer one question differently, keep both for staff to judge."""
    versions: dict[str, dict[str, PurePosixPath]] = defaultdict(dict)
    room, unread = MAX_ANSWERS_MB * 2**20, []
    for path in filter(_is_answers, files.kept):
        data = files.kept[path]
        room -= len(data)
        reading = read_text(data) if room >= 0 else None
        found = sections(str(reading or ""), list(asked))
        if room >= 0 and not (reading and reading.encoding.startswith("utf")):
            notes.append(
                f"{path} is not saved as UTF-8, so it may be garbled or missing here. "
                "Open it in the submission."
            )
        unread += [] if found else [path]
        for name, text in found.items():
            answers = versions[name]
            if answer := _without_prompt(text, asked[name]):
                answers.setdefault(answer, path)
    if unread and (room < 0 or not any(versions.values())):
        notes.append(
            f"{unread[0]} is too long, or has none of the questions' headings. "
            "Open it in the submission."
        )
    return {name: _joined(each) for name, each in versions.items()}


def _without_prompt(text: str, prompt: str) -> str:
    """Drop the question, even if an editor wrapped it anew. A changed one stays."""
    asked = prompt.split()
    words = text.split(maxsplit=len(asked))
    return "".join(words[len(asked) :]) if words[: len(asked)] == asked else text


def _joined(versions: dict[str, PurePosixPath]) -> str:
    text = "\n\n".join(
        f"[From {path}]\n{answer}" if len(versions) > 1 else answer
        for answer, path in versions.items()
    )
    cut = "\n[Cut here. The rest is in the submission.]" * (len(text) > MAX_ANSWER)
    return text[:MAX_ANSWER] + cut


def _plots(
    files: Files, homework: Homework, notes: list[str]
) -> dict[PurePosixPath, bytes]:
    other_homeworks = set(homework.layout.homeworks()) - {homework.name}
    plots = [
        (path, data)
        for path, data in sorted(files.kept.items())
        if path.suffix.lower() in _PICTURES
        and data.startswith(tuple(_PICTURES.values()))
        and other_homeworks.isdisjoint(path.parts)
    ]
    if len(plots) > MAX_PLOTS:
        notes.append(f"Only the first {MAX_PLOTS} of {len(plots)} plots were kept.")
    return dict(plots[:MAX_PLOTS])
