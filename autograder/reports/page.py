"""The pages for staff: `report.html`, and one for each written question."""

import base64
import hashlib
import statistics
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.course.homework import Homework
from autograder.course.questions import load_questions
from autograder.intake.written import prompts, questions_in
from autograder.reports import overview
from autograder.reports.answers import answers_of, plot_name
from autograder.reports.layout import QUESTIONS
from autograder.reports.marking import answers_to, authors
from autograder.reports.marks import HOW_TO_REVIEW
from autograder.reports.rows import Row, as_points, printable
from autograder.reports.seats import Seats
from autograder.reports.stored import Register
from autograder.reports.uploads import left_out

_SCRIPT = Path(__file__).with_name("templates") / "report.js"


def report_page(
    rows: list[Row], register: Register, homework: Homework
) -> Iterator[bytes]:
    scores = [row.score for row in rows if row.score is not None]
    script = _SCRIPT.read_text(encoding="utf-8")
    return _render(
        "report.html",
        homework=homework,
        rows=sorted(rows, key=lambda row: row.student.label.casefold()),
        not_graded=[row for row in rows if row.handed_in and row.score is None],
        missing=[row for row in rows if not row.handed_in],
        outdated=[row for row in rows if row.outdated],
        how_to_review=HOW_TO_REVIEW,
        unmatched=register.unmatched,
        warnings=left_out(rows, register),
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bins=overview.distribution(scores),
        rates=overview.pass_rates(rows, homework),
        mistakes=overview.common_mistakes(rows, homework),
        questions=load_questions(homework),
        script=Markup(script),
        # The browser runs no script but this one, whatever a student manages to write.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def question_pages(
    rows: list[Row], register: Register, homework: Homework
) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yield each page's name and content. `rows` are in the order of the marks."""
    groups, asked = authors(rows, Seats(register)), prompts(homework)
    rubric = questions_in(homework.layout.solutions / homework.name / "rubric.md")
    questions = load_questions(homework)
    for question in questions:
        yield f"{question.name}.html", _render(
            "question.html",
            homework=homework,
            questions=questions,
            question=question,
            prompt=asked[question.name],
            rubric=rubric.get(
                question.name, "`rubric.md` has nothing on this question."
            ),
            answers=answers_to(question.name, asked[question.name], groups),
        )


def compile_templates() -> None:
    for name in _templates().list_templates(["html", "css"]):
        _templates().get_template(name)


def _render(template: str, **values: object) -> Iterator[bytes]:
    pieces = _templates().get_template(template).generate(**values)
    while batch := list(islice(pieces, 1000)):
        yield "".join(batch).encode(errors="replace")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("autograder.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    markdown = MarkdownIt("js-default")  # It has tables, and escapes HTML.
    templates.globals |= {"answers_of": answers_of, "QUESTIONS": QUESTIONS}
    templates.filters |= {
        "points": as_points,
        "printable": printable,
        "plot_name": plot_name,
        # These two are for staff's words only.
        "markdown": lambda text: Markup(markdown.render(text)),
        "inline": lambda text: Markup(markdown.renderInline(text)),
    }
    return templates
