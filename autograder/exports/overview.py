"""How the class did: its scores, each part's pass rate, and its commonest mistakes."""

import re
from collections import Counter
from dataclasses import dataclass

from autograder.course.homework import Homework
from autograder.course.mistakes import load_mistakes
from autograder.exports.rows import Row, part_names

_BINS = 20


@dataclass(frozen=True)
class Bin:
    label: str  # The lowest score in it.
    students: int


@dataclass(frozen=True)
class PassRate:
    part: str
    section: str
    points: float
    passed: int
    students: int


@dataclass(frozen=True)
class CommonMistake:
    part: str
    name: str
    hint: str
    section: str
    students: int


def distribution(scores: list[float], full: float) -> list[Bin]:
    """Count the scores in twentieths. Full marks and more have their own bin."""
    counts = Counter(min(score, full) * _BINS // full for score in scores)
    top = f"{full:g}{'+' * any(score > full for score in scores)}"
    labels = [*(f"{round(n * full / _BINS, 1):g}" for n in range(_BINS)), top]
    return [Bin(label, counts[index]) for index, label in enumerate(labels)]


def pass_rates(rows: list[Row], homework: Homework) -> list[PassRate]:
    sections, rates = handout_sections(homework), []
    for part in part_names(rows):
        results = [row.parts[part] for row in rows if part in row.parts]
        passed = sum(result.passed for result in results)
        points = results[0].max_score
        section = sections.get(part, part.partition(".")[0])
        rates.append(PassRate(part, section, points, passed, len(results)))
    return rates


def common_mistakes(rows: list[Row], homework: Homework) -> list[CommonMistake]:
    counts = Counter(
        (part, result.mistake)
        for row in rows
        for part, result in row.parts.items()
        if result.mistake
    )
    hints = {(each.part, each.name): each.hint for each in load_mistakes(homework)}
    sections = handout_sections(homework)
    mistakes = (
        CommonMistake(
            part, name, hints.get((part, name), ""), sections.get(part, ""), n
        )
        for (part, name), n in sorted(counts.items())
    )
    return sorted(mistakes, key=lambda each: -each.students)


def handout_sections(homework: Homework) -> dict[str, str]:
    """Name, for each part, the section of the handout that teaches it."""
    handout = homework.folder / "README.md"
    text = handout.read_text(encoding="utf-8-sig") if handout.exists() else ""
    sections, title = {}, ""
    for section, part in re.findall(r"^(?:## (.+)|###+ `([\w.]+)`)", text, re.M):
        title = section or title
        if part:
            sections[part] = title
    return sections
