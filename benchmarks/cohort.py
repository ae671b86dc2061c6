"""Write a class whose students differ in style, and in what they get wrong."""

import ast
import random
from pathlib import Path

from autograder.audit.checks import right_answers
from autograder.course.homework import Homework
from autograder.course.mistakes import load_mistakes
from autograder.course.solution_blocks import without_markers
from coursekit.splice import splice, text_of

STUDENTS = 200
FAULTS = [0, 0, 0, 1, 1, 1, 2, 2, 3, 5]  # Each student has one of these numbers.
_IMPORT = ast.Import | ast.ImportFrom


def write_class(homework: Homework, folder: Path, size: int = STUDENTS) -> list[Path]:
    """Each student starts from one of the audit's right answers, and gains faults.

    Two faults in three are catalogued mistakes, and the rest are undone parts.
    """
    draw, mistakes = random.Random(0), load_mistakes(homework)
    styles = [
        {
            name: _with_given_names(answer.get(name, topic.reference), topic.skeleton)
            for name, topic in homework.topics.items()
        }
        for answer in right_answers(homework).values()
    ]
    students = [folder / f"student-{number}" for number in range(size)]
    for student in students:
        sources = dict(draw.choice(styles))
        faults = {m.part: m for m in draw.sample(mistakes, draw.choice(FAULTS))}
        for part, mistake in faults.items():
            topic, undone = homework.topic_of(part), draw.random() < 1 / 3
            faulty = topic.skeleton if undone else mistake.applied_to(topic.reference)
            sources[topic.name] = splice(
                sources[topic.name], part, text_of(faulty, part)
            )
        student.mkdir(parents=True)
        for name, source in sources.items():
            text = f"# The work of {student.name}.\n{without_markers(source)}"
            (student / f"{name}.py").write_text(text, encoding="utf-8")
    return students


def _with_given_names(source: str, skeleton: str) -> str:
    """Put back any given names that an answer dropped, for other code may use them."""
    own = {name for node in ast.parse(source).body for name in _names(node)}
    given = [node for node in ast.parse(skeleton).body if _names(node) - own]
    if not given:
        return source
    imports = [node for node in ast.parse(skeleton).body if isinstance(node, _IMPORT)]
    others = [node for node in given if not isinstance(node, _IMPORT)]
    lazily = "from __future__ import annotations"  # They may name what comes below.
    return "\n".join([lazily, *map(ast.unparse, imports + others), source])


def _names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {alias.asname or alias.name for alias in aliases}
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=targets):
            return set(map(ast.unparse, targets))
    return set()
