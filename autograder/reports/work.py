"""Sum up what a hand-in holds, however it is packed, to tell when that changes."""

from pathlib import Path

from msgspec import Struct

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.intake.files import Files, read_files
from autograder.intake.names import DOCUMENTS, NOTEBOOK
from autograder.intake.submission import submission_in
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
    is_known = submission and submission in known
    return submission, known[submission] if is_known else _read_work(path, homework)


def _read_work(path: Path, homework: Homework) -> Work:
    try:
        files = read_files(path, keep=is_written_work, digest=may_be_work)
    except NotGraded as error:
        return unread(submission_digest(path) or str(error))
    contents = dict.fromkeys(files.others, b"")
    contents |= files.digests | files.kept | files.python
    whole = digest_of(sorted((ascii(f.name), data) for f, data in contents.items()))
    is_read = _is_code_read(files, homework)
    code = digest_of(sorted(files.python.values())) if is_read else whole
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


def _is_code_read(files: Files, homework: Homework) -> bool:
    """Tell if the code is in the Python files, and not in a notebook or the like."""
    try:
        if files.digests:
            submission_in(files, homework)
    except NotGraded:
        return False
    return bool(files.python)
