"""Sum up what a hand-in holds, however it is packed, to tell when that changes."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.intake.files import Files, read_files
from autograder.intake.names import DOCUMENTS, NOTEBOOK, may_be_code
from autograder.intake.scripts import notebook_cells
from autograder.intake.skeletons import may_hold_parts
from autograder.intake.written import (
    is_written_work,
    may_be_work,
    plot_stem,
    prompts,
    written_in,
)
from autograder.reports.fingerprint import digest_of, submission_digest


class Work(Struct, frozen=True):
    """Digests. Where a share of the work cannot be read, `whole` stands for it."""

    whole: str = ""
    code: str = ""
    answers: dict[str, str] = {}  # By question, each with the plots that it names.


def unread(*facts: object) -> Work:
    whole = digest_of(ascii(facts))
    return Work(whole, whole)


def digests(path: Path, known: dict[str, Work], homework: Homework) -> tuple[str, Work]:
    """Digest a submission, and its work unless `known` has that by the first digest."""
    submission = submission_digest(path)
    if submission and submission in known:
        return submission, known[submission]
    work = _read_work(path, homework)
    # Staff's entries name the digest that this work had when they made them.
    same = (each.code for each in known.values() if each.whole == work.whole)
    return submission, replace(work, code=next(same, work.code))


def _read_work(path: Path, homework: Homework) -> Work:
    try:
        files = read_files(path, lambda file, _: is_written_work(file), may_be_work)
    except NotGraded as error:
        return unread(submission_digest(path) or str(error))
    contents = dict.fromkeys(files.others, b"")
    contents |= files.digests | files.kept | files.python | files.tarballs
    outer = (f for f in contents if files.tarballs.keys().isdisjoint(f.parents))
    whole = digest_of(sorted((ascii(file.name), contents[file]) for file in outer))
    pieces = [*files.python.values(), *_other_code(path, files, homework)]
    code = digest_of(sorted(pieces)) if pieces else whole
    # Any answer may go on in one of these, or have its plot there.
    documents = [
        digest
        for file, digest in files.digests.items()
        if file.suffix.lower() in {NOTEBOOK, *DOCUMENTS}
    ]
    written, answers = written_in(files, homework), {}
    for name, prompt in prompts(homework).items():
        text = written.answers.get(name, "")
        plots = [
            data
            for plot, data in written.plots.items()
            if plot_stem(plot) in f"{prompt} {text}"
        ]
        if text or not written.notes:  # Or else it may be in a PDF.
            shown = sorted([*plots, *documents])
            answers[name] = digest_of([ascii(text.split()), shown])[:12]
    return Work(whole, code, answers)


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
