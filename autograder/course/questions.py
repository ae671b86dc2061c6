"""A homework's written questions, as its `answers.md` and the settings define them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.settings import Status
from autograder.errors import CourseError
from coursekit.answers import QUESTION, question_names, sections

TOPIC_SECTION = re.compile(
    r"^<!-- topic: ([\w ]+) -->\n.*?^<!-- end topic -->\n*", re.S | re.M
)
_HAS_A_WORTH = re.compile(r"^#.*\( *[\d.,]+ *(?:point|pt|mark).*$", re.I | re.M)
_RUBRIC_ITEM = re.compile(r"^- ([-+]?\d+(?:\.\d+)?): (.+(?:\n  +\S.*)*)", re.M)


@dataclass(frozen=True)
class Question:
    """A written question, or a row of a rubric: something that a person marks."""

    name: str
    points: float
    status: Status = Status.REQUIRED  # Or extra, for bonus points.
    prompt: str = ""
    rubric: str = ""  # In Markdown.

    @cached_property
    def items(self) -> dict[str, float]:
        """The rubric's lines such as `- 2: says why`, as points by their words."""
        return {
            " ".join(words.split()): float(points)
            for points, words in _RUBRIC_ITEM.findall(self.rubric)
        }


def load_questions(homework: Homework) -> list[Question]:
    """List the questions that are worth points, in the order asked."""
    file = homework.folder / "answers.md"
    text = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    for heading in _HAS_A_WORTH.findall(text):
        if not QUESTION.match(heading):
            raise CourseError(
                f'{file}: "{heading}" would not be marked. Head a question like '
                '"### name-1 (2 points)", with a whole number.'
            )
    statuses = {
        name: section_status(section[1], homework)
        for section in TOPIC_SECTION.finditer(text)
        for name, _ in QUESTION.findall(section[0])
    }
    asked = prompts(homework)
    rubric = _sections_of(homework.layout.solutions / homework.name / "rubric.md")
    questions: dict[str, Question] = {}
    for name, points in QUESTION.findall(text):
        if name in questions:
            raise CourseError(f"{file} has two questions named {name}.")
        status = statuses.get(name, Status.REQUIRED)
        questions[name] = Question(
            name, int(points), status, asked.get(name, ""), rubric.get(name, "")
        )
    counted = (Status.REQUIRED, Status.EXTRA)
    return [each for each in questions.values() if each.status in counted]


def prompts(homework: Homework) -> dict[str, str]:
    """Return the words of every question, whether or not it is worth points."""
    return _sections_of(homework.folder / "answers.md")


def _sections_of(file: Path) -> dict[str, str]:
    return _split(file.read_text(encoding="utf-8-sig") if file.exists() else "")


@lru_cache  # Each hand-in is read beside the same questions.
def _split(text: str) -> dict[str, str]:
    return sections(text, question_names(text))


def section_status(topics: str, homework: Homework) -> Status:
    """A section that names several topics follows the least required of them."""
    if unknown := set(topics.split()) - homework.all_topics.keys():
        raise CourseError(
            f"A section of {homework.name} names no topic: {min(unknown)}."
        )
    statuses = [homework.all_topics[name].status for name in topics.split()]
    return max(statuses, key=list(Status).index)
