"""A homework: its topics and parts, as its references and the settings define them."""

import ast
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.course.layout import Layout
from autograder.course.settings import (
    HomeworkSettings,
    Settings,
    Status,
    full_name,
    read_settings,
)
from autograder.course.solution_blocks import find_parts, undo
from autograder.errors import CourseError, suggest


@dataclass(frozen=True)
class Topic:
    name: str
    status: Status
    parts: tuple[str, ...]
    reference: str = field(repr=False)

    @cached_property
    def skeleton(self) -> str:
        return undo(self.reference, *self.parts)

    @cached_property
    def siblings(self) -> list[str]:
        """The modules that its reference imports from its own folder."""
        return sorted({module for _, module in relative_imports(self.reference)})


@dataclass(frozen=True)
class Homework:
    name: str
    all_topics: dict[str, Topic]
    settings: Settings = field(repr=False)
    settings_file: Path
    layout: Layout

    @property
    def folder(self) -> Path:
        """The folder that students get."""
        return self.layout.root / self.name

    @property
    def own_settings(self) -> HomeworkSettings:
        """Its table in `course.toml`: the due date, the voids and so on."""
        return self.settings.homeworks.get(self.name, HomeworkSettings())

    @property
    def full_marks(self) -> float:
        """What the required topics add up to."""
        return self.own_settings.points or 100

    @property
    def topics(self) -> dict[str, Topic]:
        """The topics that are not off, in the order of `course.toml`."""
        topics = self.all_topics.items()
        return {name: topic for name, topic in topics if topic.status != Status.OFF}

    @property
    def parts(self) -> list[str]:
        return [part for topic in self.topics.values() for part in topic.parts]

    @property
    def references(self) -> dict[str, str]:
        return {name: topic.reference for name, topic in self.topics.items()}

    def topic_of(self, part: str) -> Topic:
        return self.all_topics[part.partition(".")[0]]

    def grader_file(self, topic: str) -> Path:
        return self.layout.graders / self.name / f"test_{topic}.py"

    def check_in_use(self) -> None:
        if not self.topics:
            raise CourseError(f'{self.settings_file}: all of {self.name} is "off".')

    def check_need(self, topic: Topic, needed: Topic) -> None:
        """Refuse a setting in which a topic needs one that is less required."""
        if needed.status.is_less_required_than(topic.status):
            raise CourseError(
                f'{self.settings_file}: {topic.name} is "{topic.status}", but it needs '
                f'{needed.name}, which is "{needed.status}". Change one of the two.'
            )


def load_homework(
    name: str, settings_file: Path | None = None, layout: Layout | None = None
) -> Homework:
    """Load `hw2` or `hw2_transformers`, by default with the course's own settings."""
    layout = layout or Layout()
    settings_file = (settings_file or layout.top_file("course.toml")).resolve()
    settings, known = read_settings(settings_file, layout), layout.homeworks()
    if not (full := full_name(name, known)):
        raise CourseError(f'There is no homework "{name}". {suggest(name, known)}')
    return homework_with(settings, full, settings_file, layout)


def homework_with(
    settings: Settings, name: str, settings_file: Path, layout: Layout
) -> Homework:
    listed = settings.homeworks[name].topics if name in settings.homeworks else {}
    references = layout.solutions / name
    topics = {
        topic: _topic(references / f"{topic}.py", listed.get(topic, Status.PRACTICE))
        for topic in dict.fromkeys([*listed, *layout.topics(name)])
    }
    homework = Homework(name, topics, settings, settings_file, layout)
    for topic in topics.values():
        for sibling in topic.siblings:
            homework.check_need(topic, topics.get(sibling, topic))
    return homework


def _topic(path: Path, status: Status) -> Topic:
    try:
        reference = path.read_text(encoding="utf-8-sig")
        parts = find_parts(path.stem, reference)
    except (SyntaxError, UnicodeDecodeError) as error:
        raise CourseError(f"The reference {path} does not parse: {error}") from error
    if not parts:
        raise CourseError(f"The reference {path} has no solution block.")
    return Topic(path.stem, status, tuple(parts), reference)


def relative_imports(source: str | bytes) -> set[tuple[int, str]]:
    """Return the number of dots and the module, for each such top-level import."""
    return {
        (node.level, node.module or alias.name)
        for node in ast.parse(source).body
        if isinstance(node, ast.ImportFrom) and node.level
        for alias in node.names
    }
