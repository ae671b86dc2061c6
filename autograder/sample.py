"""Generate a sample class from the references, as Gradescope would export one."""

import os
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import yaml
from msgspec import structs

from autograder.atomic import write_whole
from autograder.course.assignments import Course
from autograder.course.homework import Homework
from autograder.course.mistakes import Mistake, load_mistakes
from autograder.course.points import part_points
from autograder.course.questions import load_questions
from autograder.course.settings import Late, Status
from autograder.course.solution_blocks import undo, with_body, without_markers
from autograder.errors import AutograderError
from autograder.platforms.sheets import Cell, as_csv
from autograder.term.mark_sheets import MARKS, STUDENT
from coursekit.answers import PLACEHOLDER, QUESTION

SMALL_CLASS = 10
_DUE = datetime(2027, 2, 5, 23, 59, tzinfo=UTC)
_HOURS_LATE = {12: 3, 17: 30, 23: 9}  # By student. The others are early.
_RECURRING_MISTAKES = 6
_EXPORT, _ROSTER = "assignment_1_export", "roster.csv"
_ACCIDENTS = "return undefined_name", "return (", "import ctypes\nctypes.string_at(0)"


@dataclass(frozen=True)
class Sample:
    folder: Path
    files: dict[str, str]  # The roster and the download, by their paths in `folder`.
    earlier: list[Path]  # The files of a sample that is there already.
    marks: str  # As staff might have saved marks.csv, with a few students still to do.

    @property
    def export(self) -> Path:
        return self.folder / _EXPORT

    @property
    def roster(self) -> Path:
        return self.folder / _ROSTER


def use_sample_deadlines(course: Course) -> None:
    """Replace the course's own deadlines with one that suits the sample's times."""
    homeworks = {
        name: structs.replace(own, due=_DUE, extensions={})
        for name, own in course.settings.homeworks.items()
    }
    course.settings = structs.replace(
        course.settings,
        time_zone="UTC",
        late=Late(percent_per_day=10),
        homeworks=homeworks,
    )


def write_sample(sample: Sample, out: Path) -> None:
    """Write the class in place of any earlier sample, and its marks into `out`."""
    for name, text in sample.files.items():
        write_whole(sample.folder / name, text.encode())
    for file in set(sample.earlier) - {sample.folder / name for name in sample.files}:
        file.unlink()
        with suppress(OSError):
            os.removedirs(file.parent)
    if not os.path.lexists(out / MARKS):
        write_whole(out / MARKS, sample.marks.encode())


def make_sample(homework: Homework, folder: Path, out: Path, size: int) -> Sample:
    """Make up `size` submissions for `folder`, and a roster with one more student.

    This writes nothing, and refuses if another's file is in the way there or in `out`.
    """
    part_points(homework)  # It explains a homework that has no required part.
    rng, files = random.Random(0), {_ROSTER: _roster(size + 1)}
    questions = {each.name: each.points for each in load_questions(homework)}
    marks: list[list[Cell]] = [[STUDENT, *questions]]
    metadata = {}
    for number, changed in enumerate(islice(_code(homework, rng), size), start=1):
        answers, shares = _answers(homework, rng, skill=1 if number == 1 else 0.8)
        code = {
            f"{topic}.py": without_markers(source)
            for topic, source in (homework.references | changed).items()
        }
        home = f"{_EXPORT}/submission_{number}/{homework.name}"
        files |= {f"{home}/{name}": text for name, text in (code | answers).items()}
        metadata[f"submission_{number}"] = _metadata(number)
        given = [round(shares[name] * most) for name, most in questions.items()]
        marks.append([_student(number)[1], *(given if number % 10 else [])])
    marks.append([_student(size + 1)[1]])
    files[f"{_EXPORT}/submission_metadata.yml"] = yaml.safe_dump(metadata)
    earlier = _earlier_sample(homework, folder)
    # A first sample may replace nothing, not even our own grades of a real class.
    names = [folder / name for name in files] + (
        [] if earlier else sorted(out.glob("*"))
    )
    if taken := [x for x in names if os.path.lexists(x) and x not in earlier]:
        raise AutograderError(
            f"{taken[0]} is not from a sample class. Choose another folder for --out."
        )
    return Sample(folder, files, earlier, as_csv(marks))


def _earlier_sample(homework: Homework, folder: Path) -> list[Path]:
    """Know a sample by its roster, which is written first."""
    roster = folder / _ROSTER
    if not (roster.is_file() and roster.read_bytes().startswith(_roster(2).encode())):
        return []
    names = ["answers.md", *(f"{topic}.py" for topic in homework.all_topics)]
    homes = folder.glob(f"{_EXPORT}/submission_*/{homework.name}")
    files = [home / name for home in homes for name in names]
    files += [roster, folder / _EXPORT / "submission_metadata.yml"]
    return [file for file in files if file.is_file()]


def _roster(size: int) -> str:
    return as_csv([("Name", "SID", "Email"), *map(_student, range(1, size + 1))])


def _student(number: int) -> tuple[str, str, str]:
    return f"Student {number:02}", f"S{number:04}", f"student{number}@example.edu"


def _metadata(number: int) -> dict[str, object]:
    fields = zip((":name", ":sid", ":email"), _student(number), strict=True)
    time = _DUE + timedelta(hours=_HOURS_LATE.get(number, -number))
    return {":submitters": [dict(fields)], ":created_at": time}


def _code(homework: Homework, rng: random.Random) -> Iterator[dict[str, str]]:
    """Yield, without end, the topics in which a student differs from the reference."""
    topics = homework.topics
    parts = [
        part
        for part in homework.parts
        if homework.topic_of(part).status == Status.REQUIRED
    ]
    yield {}
    yield {name: topic.skeleton for name, topic in topics.items()}
    yield {
        name: undo(topic.reference, *topic.parts[len(topic.parts) // 2 :])
        for name, topic in topics.items()
    }
    first = homework.topic_of(parts[0])
    yield {first.name: undo(first.reference, parts[0])}
    for index, body in enumerate(_ACCIDENTS):
        part = parts[(2 * index + 1) % len(parts)]
        topic = homework.topic_of(part)
        yield {topic.name: with_body(topic.reference, part, body)}
    by_part = {each.part: each for each in load_mistakes(homework)}
    mistakes = [by_part[part] for part in parts if part in by_part]
    common = rng.sample(mistakes, min(len(mistakes), _RECURRING_MISTAKES))
    while True:
        ranked = enumerate(common, start=2)
        made = [each for n, each in ranked if rng.random() < 1 / n]
        undone = parts[round(len(parts) * rng.uniform(0.6, 1.4)) :]
        yield _sources([m for m in made if m.part not in undone], undone, homework)


def _sources(
    mistakes: list[Mistake], undone: list[str], homework: Homework
) -> dict[str, str]:
    sources: dict[str, str] = {}
    for mistake in mistakes:
        topic = homework.topic_of(mistake.part)
        so_far = sources.get(topic.name, topic.reference)
        sources[topic.name] = mistake.applied_to(so_far)
    for part in undone:
        topic = homework.topic_of(part)
        sources[topic.name] = undo(sources.get(topic.name, topic.reference), part)
    return sources


def _answers(
    homework: Homework, rng: random.Random, skill: float
) -> tuple[dict[str, str], dict[str, float]]:
    """Answer with the start of each model answer, and say what share of it that is."""
    asked = homework.folder / "answers.md"
    rubric = homework.layout.solutions / homework.name / "rubric.md"
    if not asked.exists():
        return {}, {}
    models = _sections(rubric.read_text("utf-8-sig")) if rubric.exists() else {}
    text, shares = "", {}
    for name, section in _sections(asked.read_text("utf-8-sig")).items():
        paragraph = [*models.get(name, "").split("\n\n")[1:2], "A sample answer."][0]
        sentences = re.split(r"(?<=\.)\s+", paragraph)
        kept = sum(rng.random() < skill for _ in sentences)
        text += section.replace(PLACEHOLDER, " ".join(sentences[:kept]) or PLACEHOLDER)
        shares[name] = kept / len(sentences)
    return {"answers.md": text}, shares


def _sections(text: str) -> dict[str, str]:
    """Split a text at its questions' headings."""
    starts = {found[1]: found.start() for found in QUESTION.finditer(text)}
    ends = [*list(starts.values())[1:], len(text)]
    return {
        name: text[start:end]
        for (name, start), end in zip(starts.items(), ends, strict=False)
    }
