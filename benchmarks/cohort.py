"""Write a class whose students differ in style, and in what they get wrong."""

import random
from pathlib import Path

from autograder.audit.checks import right_answers
from autograder.course.homework import Homework
from autograder.course.mistakes import load_mistakes
from autograder.course.solution_blocks import without_markers
from coursekit.splice import splice, text_of

STUDENTS = 200
FAULTS = [0, 0, 0, 1, 1, 1, 2, 2, 3, 5]  # Each student has one of these numbers.


def write_class(homework: Homework, folder: Path, size: int = STUDENTS) -> list[Path]:
    """Each student starts from one of the audit's right answers, and gains faults.

    Two faults in three are catalogued mistakes, and the rest are undone parts.
    """
    draw, mistakes = random.Random(0), load_mistakes(homework)
    styles = list(right_answers(homework).values())
    students = [folder / f"student-{number}" for number in range(size)]
    for student in students:
        sources = homework.references | draw.choice(styles)
        faults = {m.part: m for m in draw.sample(mistakes, draw.choice(FAULTS))}
        # A mistake is an edit to the reference, and may need its imports and helpers.
        for topic in map(homework.topic_of, faults):
            sources[topic.name] = topic.reference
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
