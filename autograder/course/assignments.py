"""All that a term can hold: the homeworks, and what only people mark."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.homework import Homework, homework_with
from autograder.course.layout import Layout
from autograder.course.points import part_points
from autograder.course.questions import Question, load_questions
from autograder.course.settings import (
    AssignmentSettings,
    MarkedSettings,
    Status,
    full_name,
    read_settings,
)
from autograder.errors import CourseError, suggest

_PROJECT_RUBRICS = "project_template/docs/rubrics.md"
_RUBRIC = re.compile(r"^## ([^:\n]+).*\n((?:(?!## ).*\n)*)", re.M)
_ROW = re.compile(r"^\|([^|]+)\| *(\d+(?:\.\d+)?) *\|([^|]*)\|([^|]*)\|", re.M)


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    settings: AssignmentSettings
    all_questions: tuple[Question, ...]
    homework: Homework | None = None  # None if it has no code to grade.

    @cached_property
    def questions(self) -> dict[str, Question]:
        """Those that are not void."""
        void = self.settings.void
        return {each.name: each for each in self.all_questions if each.name not in void}

    @cached_property
    def parts(self) -> dict[str, float]:
        """Each part's points, as the handout gives them."""
        return part_points(self.homework) if self.homework else {}

    @property
    def written_points(self) -> float:
        questions = self.questions.values()
        return sum(each.points for each in questions if each.status == Status.REQUIRED)

    @property
    def points(self) -> float:
        """Full marks, without any bonus."""
        return self.written_points + (self.homework.full_marks if self.homework else 0)


class Course:
    """The settings, and each assignment as it is first needed."""

    def __init__(self, file: Path | None = None, layout: Layout | None = None) -> None:
        self.layout = layout or Layout()
        self.file = (file or self.layout.top_file("course.toml")).resolve()
        self.settings = read_settings(self.file, self.layout)
        self.names = [*self.layout.homeworks(), *self.settings.assignments]
        self._loaded: dict[str, Assignment] = {}

    @property
    def term_folder(self) -> Path | None:
        folder = self.settings.term.folder
        return self.file.parent / Path(folder).expanduser() if folder else None

    def assignment(self, name: str) -> Assignment:
        if not (full := full_name(name, self.names)):
            raise CourseError(
                f'There is no homework "{name}", and {self.file} has no '
                f"[assignments.{name}]. {suggest(name, self.names)}"
            )
        if full not in self._loaded:
            self._loaded[full] = self._checked(self._load(full))
        return self._loaded[full]

    def _load(self, name: str) -> Assignment:
        if marked := self.settings.assignments.get(name):
            return Assignment(name, marked, self._rows(marked))
        homework = homework_with(self.settings, name, self.file, self.layout)
        questions = tuple(load_questions(homework))
        return Assignment(name, homework.own_settings, questions, homework)

    def _checked(self, assignment: Assignment) -> Assignment:
        names = [each.name for each in assignment.all_questions]
        for name in assignment.settings.void:
            if name not in names and not (assignment.homework and "." in name):
                raise CourseError(
                    f'{self.file}: void of {assignment.name} has "{name}", which is no '
                    f"question in use. {suggest(name, [*names, *assignment.parts])}"
                )
        if not assignment.points:
            raise CourseError(f"{self.file}: all of {assignment.name} is void.")
        return assignment

    def _rows(self, settings: MarkedSettings) -> tuple[Question, ...]:
        if not isinstance(settings.rubric, str):
            rows = settings.rubric or {"score": settings.points or 0}
            return tuple(Question(name, points) for name, points in rows.items())
        file = self.layout.root / _PROJECT_RUBRICS
        text = file.read_text(encoding="utf-8-sig") if file.exists() else ""
        tables = {k.strip().lower(): table for k, table in _RUBRIC.findall(f"{text}\n")}
        if not (found := _ROW.findall(tables.get(settings.rubric.lower(), ""))):
            raise CourseError(
                f'{self.file}: {file} has no rubric "{settings.rubric}". '
                + suggest(settings.rubric, tables)
            )
        return tuple(_project_row(*map(str.strip, row)) for row in found)


def _project_row(name: str, points: str, full: str, half: str) -> Question:
    rubric = f"- {points}: {full}\n- {float(points) / 2:g}: {half}"
    return Question(name, float(points), rubric=rubric)
