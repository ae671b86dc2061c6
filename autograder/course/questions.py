"""A homework's written questions, as its `answers.md` and the settings define them."""

import re
from dataclasses import dataclass

from autograder.course.homework import Homework
from autograder.course.settings import Status
from autograder.errors import CourseError
from coursekit.answers import QUESTION

TOPIC_SECTION = re.compile(
    r"^<!-- topic: ([\w ]+) -->\n.*?^<!-- end topic -->\n*", re.S | re.M
)
_HAS_A_WORTH = re.compile(r"^#.*\( *[\d.,]+ *(?:point|pt|mark).*$", re.I | re.M)


@dataclass(frozen=True)
class Question:
    name: str
    points: int
    status: Status  # Required, or extra for bonus points.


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
    questions: dict[str, Question] = {}
    for name, points in QUESTION.findall(text):
        if name in questions:
            raise CourseError(f"{file} has two questions named {name}.")
        status = statuses.get(name, Status.REQUIRED)
        questions[name] = Question(name, int(points), status)
    counted = (Status.REQUIRED, Status.EXTRA)
    return [each for each in questions.values() if each.status in counted]


def section_status(topics: str, homework: Homework) -> Status:
    """A section that names several topics follows the least required of them."""
    if unknown := set(topics.split()) - homework.all_topics.keys():
        raise CourseError(
            f"A section of {homework.name} names no topic: {min(unknown)}."
        )
    statuses = [homework.all_topics[name].status for name in topics.split()]
    return max(statuses, key=list(Status).index)
