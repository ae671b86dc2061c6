"""Make a handout follow the settings: its points, its set-up and its topics."""

import re

from autograder.course.homework import Homework
from autograder.course.points import part_points
from autograder.course.questions import TOPIC_SECTION, section_status
from autograder.course.settings import Status
from autograder.errors import CourseError
from autograder.publish.rendering import render
from coursekit.answers import QUESTION

_GENERATED = re.compile(
    r"(<!-- generated: (\w+) -->\n).*?(<!-- end generated -->)", re.S
)
_PART_HEADING = re.compile(r"^(#+ `(\w+\.[\w.]+)`) \(.*?(\d+) minutes\)$", re.M)


def refreshed(handout: str, homework: Homework) -> str:
    """Rewrite the generated blocks, and the points in each part's heading."""
    points = part_points(homework)
    minutes = {part: int(time) for _, part, time in _PART_HEADING.findall(handout)}
    sections = TOPIC_SECTION.findall(handout)
    for part in homework.parts:
        topic = homework.topic_of(part).name
        if part not in minutes or topic not in sections:
            raise CourseError(
                f"The handout of {homework.name} needs the heading "
                f'"### `{part}` (10 minutes)", between the lines '
                f'"<!-- topic: {topic} -->" and "<!-- end topic -->".'
            )

    def worth(part: str) -> str:
        status = homework.topic_of(part).status
        if status not in (Status.REQUIRED, Status.EXTRA):
            return status.value
        unit = "point" if points[part] == 1 else "points"
        return f"{points[part]:g} {'bonus ' * (status == Status.EXTRA)}{unit}"

    def block(found: re.Match[str]) -> str:
        text = render(f"{found[2]}.md", homework, worth=worth, minutes=minutes)
        return found[1] + text + found[3]

    handout = _GENERATED.sub(block, handout)
    return _PART_HEADING.sub(
        lambda found: f"{found[1]} ({worth(found[2])}, {found[3]} minutes)", handout
    )


def for_release(text: str, homework: Homework) -> str:
    """Drop the sections of topics that are off, and optional questions' points."""

    def section(found: re.Match[str]) -> str:
        status = section_status(found[1], homework)
        if status == Status.OFF:
            return ""
        if status == Status.REQUIRED:
            return found[0]
        worth = r"\2 bonus points" if status == Status.EXTRA else "practice"
        return QUESTION.sub(rf"### \1 ({worth})", found[0])

    return TOPIC_SECTION.sub(section, text)
