"""Sum up each piece of a hand-in, however it is packed, to tell when that changes.

Staff's decisions name these digests, so a change to how one is made outdates them.
"""

import re
from pathlib import Path, PurePosixPath

from msgspec import Struct

from autograder.course.homework import Homework
from autograder.course.questions import prompts
from autograder.digest import digest_of
from autograder.errors import NotGraded
from autograder.work.files import Files, read_files
from autograder.work.names import DOCUMENTS, NOTEBOOK, as_utf8, may_be_code
from autograder.work.scripts import notebook_cells
from autograder.work.skeletons import may_hold_parts
from autograder.work.written import (
    MAX_PLOTS,
    WrittenWork,
    is_written_work,
    may_be_work,
    plot_stem,
    written_in,
)

_POINTS_TO_A_DOCUMENT = re.compile(r"\b(pdf|docx?|notebook|ipynb|attached)\b", re.I)


class Work(Struct, frozen=True, kw_only=True):
    key: str = ""  # By which the term remembers this reading.
    file: str = ""  # The zip in the term that holds it, if there is one.
    content: str  # Of all of it. This stands for any piece that cannot be read.
    code: str
    answers: dict[str, str] = {}  # By question, each with the plots that it names.
    unanswered: tuple[str, ...] = ()  # No answer was found, and no file was unread.
    blank: tuple[str, ...] = ()  # Those of them that are surely not answered.
    attachments: tuple[str, ...] = ()  # The paths of the plots or PDFs to show staff.
    problem: str = ""  # Why it must be held.
    notes: tuple[str, ...] = ()
    timed_by: int | None = -1  # Which of its attempts has its time, if that is known.


class Answers(Struct, frozen=True):
    """What staff read. It is kept apart, because no score depends on it."""

    texts: dict[str, str] = {}
    notes: tuple[str, ...] = ()


def content_of(file: Path, homework: Homework | None) -> str:
    try:
        return _content(_read(file, homework))
    except NotGraded:
        return file.stem


def read_work(file: Path, homework: Homework | None) -> tuple[Work, Answers]:
    """Read a zip that is named after its digest."""
    try:
        files = _read(file, homework)
    except NotGraded as error:
        return unreadable(file, str(error))
    content = _content(files)
    if homework is None:
        pdfs = [path for path in files.others if path.suffix.lower() == ".pdf"]
        shown = tuple(as_utf8(str(path)) for path in pdfs[:MAX_PLOTS])
        work = Work(file=file.stem, content=content, code=content, attachments=shown)
        return work, Answers()
    pieces = [*files.python.values(), *_other_code(file, files, homework)]
    written, asked = written_in(files, homework), prompts(homework)
    work = Work(
        file=file.stem,
        content=content,
        code=digest_of(sorted(pieces)) if pieces else content,
        answers={
            name: _answer(name, prompt, written, files)
            for name, prompt in asked.items()
            if name in written.answers or not written.notes  # Or it may be in a PDF.
        },
        unanswered=tuple(
            x for x in asked if not (x in written.answers or written.notes)
        ),
        blank=tuple(written.blank),
        attachments=tuple(as_utf8(str(path)) for path in written.plots),
    )
    texts = {name: as_utf8(text) for name, text in written.answers.items()}
    return work, Answers(texts, tuple(map(as_utf8, written.notes)))


def unreadable(file: Path, reason: str) -> tuple[Work, Answers]:
    note = f"Its written work was not read, so open it in the submission. {reason}"
    work = Work(file=file.stem, content=file.stem, code=file.stem)
    return work, Answers(notes=(as_utf8(note),))


def _read(file: Path, homework: Homework | None) -> Files:
    if homework is None:
        return read_files(file, digest=lambda path: True)
    return read_files(file, lambda path, _: is_written_work(path), may_be_work)


def _content(files: Files) -> str:
    contents = dict.fromkeys(files.others, b"")
    contents |= files.digests | files.kept | files.python | files.tarballs
    outer = (f for f in contents if files.tarballs.keys().isdisjoint(f.parents))
    return digest_of(sorted((ascii(file.name), contents[file]) for file in outer))


def _answer(name: str, prompt: str, written: WrittenWork, files: Files) -> str:
    text = written.answers.get(name, "")
    words = f"{prompt} {text}"
    shown = [
        data for plot, data in written.plots.items() if _names(words, plot_stem(plot))
    ]
    shown += [data for file, data in files.digests.items() if _goes_on_in(file, text)]
    return digest_of([name, ascii(text.split()), sorted(shown)])[:16]


def _names(text: str, stem: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(stem)}(?![^\W_])", text, re.I))


def _goes_on_in(file: PurePosixPath, answer: str) -> bool:
    """Tell if an answer leaves its reader to look in a document."""
    return file.suffix.lower() in {NOTEBOOK, *DOCUMENTS} and (
        not answer
        or _names(answer, file.stem)
        or bool(_POINTS_TO_A_DOCUMENT.search(answer))
    )


def _other_code(path: Path, files: Files, homework: Homework) -> list[bytes]:
    """Return what else than the Python files the work on the parts may be in."""
    found = {
        file: digest for file, digest in files.digests.items() if may_be_code(file)
    }
    if any(file.suffix.lower() == NOTEBOOK for file in found):
        # Running a notebook changes its file, so only its code counts.
        notebooks = read_files(path, lambda file, _: file.suffix.lower() == NOTEBOOK)
        for file, data in notebooks.kept.items():
            if (cells := notebook_cells(data, "code")) is not None:
                code = "\n".join(cells)
                found[file] = code.encode() if may_hold_parts(code, homework) else b""
    return list(filter(None, found.values()))
