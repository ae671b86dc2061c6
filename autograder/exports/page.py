"""The pages for staff: `report.html`, and one for each written question."""

import base64
import hashlib
import statistics
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.course.assignments import Assignment, Course
from autograder.course.questions import Question
from autograder.exports import overview
from autograder.exports.rows import Row, as_points, page_name
from autograder.exports.waits import ToDo, waits_for
from autograder.term.scores import Why
from autograder.work.digests import Answers
from autograder.work.names import printable
from autograder.work.written import is_mentioned

AnswersOf = Callable[[Row], Answers]
_SCRIPT = Path(__file__).with_name("templates") / "report.js"


class Card(NamedTuple):
    """What a question's page shows of one submission."""

    authors: str
    marks: str  # Several, if the members of a team have different ones.
    text: str
    is_blank: bool
    notes: list[str]
    comments: list[str]
    plots: dict[str, str]  # Names by address: those that it or its question mentions.
    links: dict[str, str]


def report_page(
    rows: list[Row],
    answers_of: AnswersOf,
    to_do: dict[str, list[ToDo]],
    assignment: Assignment,
    course: Course,
    warnings: list[str],
) -> Iterator[bytes]:
    homework, script = assignment.homework, _SCRIPT.read_text(encoding="utf-8")
    found = (row.score.raw if homework else row.score.final for row in rows)
    scores = [each for each in found if each is not None]
    full = homework.full_marks if homework else assignment.points
    return _render(
        "report.html",
        assignment=assignment,
        course_title=course.settings.title,
        rows=sorted(rows, key=lambda row: row.score.label.casefold()),
        answers_of=answers_of,
        to_do=to_do,
        Why=Why,
        warnings=warnings,
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bins=overview.distribution(scores, full),
        rates=overview.pass_rates(rows, homework) if homework else [],
        mistakes=overview.common_mistakes(rows, homework) if homework else [],
        script=Markup(script),
        # The browser runs no script but this one, whatever a student manages to write.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def question_page(
    question: Question, rows: list[Row], answers_of: AnswersOf, assignment: Assignment
) -> Iterator[bytes]:
    """`rows` are in the order of marks.csv, in which a team's are together."""
    teams = (list(team) for name, team in groupby(rows, lambda row: row.name) if name)
    cards = (_card(question, team, answers_of(team[0])) for team in teams)
    return _render(
        "question.html", assignment=assignment, question=question, cards=cards
    )


def _card(question: Question, team: list[Row], answers: Answers) -> Card:
    name, score, details = question.name, team[0].score, team[0].details
    assert score.submission
    text, work = answers.texts.get(name, ""), score.submission.work
    marks = (row.score.marks[name] for row in team if name in row.score.marks)
    address = f"../{quote(team[0].name)}"
    files = {f"{address}/{k}": PurePosixPath(v) for k, v in details.attachments.items()}
    named = question.prompt + text
    return Card(
        authors=printable(
            f"{score.team}: " * bool(score.team) + "; ".join(score.submission.team)
        ),
        marks=", ".join(dict.fromkeys(map(as_points, marks))),
        text=text,
        is_blank=bool(work and name in work.blank),
        notes=list(
            map(printable, answers.notes if details.path else [details.not_graded])
        ),
        comments=score.comments.get(name, []),
        plots={k: path.name for k, path in files.items() if is_mentioned(path, named)},
        links={k: path.name for k, path in files.items()}
        | ({f"../{quote(details.path)}": "all the files"} if details.path else {}),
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
        loader=PackageLoader("autograder.exports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    markdown = MarkdownIt("js-default")  # It has tables, and escapes HTML.
    templates.globals.update(page_name=page_name, waits_for=waits_for)
    templates.filters |= {
        "points": as_points,
        "printable": printable,
        "file_name": lambda path: path.rpartition("/")[2],
        # These two are for staff's words only.
        "markdown": lambda text: Markup(markdown.render(text)),
        "inline": lambda text: Markup(markdown.renderInline(text)),
    }
    return templates
