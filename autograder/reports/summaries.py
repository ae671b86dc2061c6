"""Write the files that cover the whole class."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

from autograder.course.homework import Homework
from autograder.reports.feedback import write_feedback
from autograder.reports.gradebook import gradebook
from autograder.reports.layout import GRADEBOOK, QUESTIONS, REPORT
from autograder.reports.own_files import OwnFiles
from autograder.reports.rows import Row
from autograder.reports.stored import Register
from autograder.reports.uploads import write_gradebooks

_HEAD_START = 0.05  # Seconds in which to start the grading process undisturbed.


def write_summaries(
    rows: list[Row], register: Register, homework: Homework, own: OwnFiles
) -> list[Path]:
    """Return those that are there to be uploaded."""
    # Not at the top, so that `prepared_meanwhile` can do it.
    from autograder.reports.page import question_pages, report_page

    own.write(GRADEBOOK, gradebook(rows, homework).encode())
    own.write_pieces(REPORT, report_page(rows, register, homework))
    for name, page in question_pages(rows, register, homework):
        own.write_pieces(f"{QUESTIONS}/{name}", page)
    return [
        *write_gradebooks(rows, register, homework, own),
        *write_feedback(rows, homework, own),
    ]


@contextmanager
def prepared_meanwhile() -> Iterator[None]:
    """Import Jinja and compile the pages while the caller waits for grades.

    That takes a tenth of a second, which one submission would otherwise wait for.
    """
    timer = Timer(_HEAD_START, _prepare)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _prepare() -> None:
    from autograder.reports.page import compile_templates

    compile_templates()
