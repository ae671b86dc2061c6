"""The gradebook files that an LMS imports as they are."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autograder.platforms import PASSING_IDS, PLATFORMS, SERVICES
from autograder.platforms.base import Platform
from autograder.platforms.people import Person, id_key
from autograder.platforms.sheets import Cell, as_csv
from autograder.term.facts import Facts, Source
from autograder.term.gradebook import Gradebook
from autograder.term.students import Enrolment, Students

UPLOAD = "upload"
EXCUSED = "excused"


@dataclass(frozen=True)
class Column:
    score: str  # Its name in `Line.scores`.
    pattern: str  # Of the title that the LMS's gradebook may have for it.
    title: str  # If it has no such column.


@dataclass(frozen=True)
class Line:
    person: Person
    scores: dict[str, Cell]


def findable(person: Person, enrolment: Enrolment, taken: set[str]) -> Person:
    """Leave only those of a student's ids that can lead to nobody else."""
    if enrolment is not Enrolment.UNLISTED:
        return person
    if any(id_key(value) in taken for _, value in person.ids):
        return Person()
    # A number that no roster confirms may be a team's, and so someone else's.
    return person.without(PASSING_IDS)


def ids_on_the_roster(students: Students) -> set[str]:
    listed = (x for x in students.all if x.enrolment is Enrolment.ENROLLED)
    return {key for student in listed for _, key in student.person.id_keys}


def lines_of(book: Gradebook) -> list[Line]:
    """An empty cell would clear what staff gave someone who handed in nothing here."""
    taken, lines = ids_on_the_roster(book.students), []
    for score in book.scores.values():
        scores: dict[str, Cell] = {
            "code": score.code,
            "written": score.written,
            "final": score.final,
        }
        if score.is_excused:
            scores = dict.fromkeys(scores, EXCUSED)
        if (
            score.submission
            or scores["final"] is not None
            or score.override is not None
        ):
            lines.append(Line(findable(score.person, score.enrolment, taken), scores))
    return lines


def columns_of(book: Gradebook) -> list[Column]:
    name, assignment = book.name, book.assignment
    if chosen := assignment.settings.gradebook:
        return [
            Column(score, re.escape(title), title) for score, title in chosen.items()
        ]
    if not assignment.homework:
        return [Column("final", re.sub(r"(?<=\D)(?=\d)|[_-]", " ?", name), name)]
    number = name.partition("_")[0].removeprefix("hw")
    ours = rf"({re.escape(name)}|(hw|homework|assignment) ?0*{number})"
    columns = [Column("code", rf"{ours}((:| -) (?!.*written).*| code)?", name)]
    if any(each.marks for each in book.scores.values()):
        columns.append(Column("written", rf"{ours}\W+written\)?", f"{name} written"))
    return columns


def platforms_for(lines: Sequence[Line]) -> dict[str, Platform]:
    """Name a file for each platform that could find someone."""
    return {
        f"{UPLOAD}/{each.name.lower()}.csv": each
        for each in SERVICES
        if any(_is_found(line.person, each) for line in lines)
    }


def upload_csv(
    platform: Platform, lines: Iterable[Line], columns: list[Column], facts: Facts
) -> str:
    titles = {each.score: _title(each, platform, facts) for each in columns}
    rows: dict[tuple[str, ...], dict[str, Cell]] = {}
    for line in (each for each in lines if _is_found(each.person, platform)):
        key = tuple(platform.upload_ids(line.person).values())
        scores = {title: line.scores[score] for score, title in titles.items()}
        if (
            key in rows or EXCUSED in scores.values()
        ):  # Of two rows, neither is known to count.
            scores = dict.fromkeys(scores, None if key in rows else platform.excused)
        rows[key] = platform.upload_row(line.person, scores)
    return as_csv(
        [next(iter(rows.values())).keys(), *(x.values() for x in rows.values())]
    )


def platform_of(facts: Facts, assignment: str = "") -> Platform | None:
    """Return the LMS that the class's work came from, if it came from one."""
    downloads = [
        x for x in facts.imports if x.attempts and assignment in ("", x.assignment)
    ]
    used = (
        PLATFORMS[facts.attempts[each.attempts[0]].platform]
        for each in reversed(downloads)
    )
    return next((each for each in used if each.upload_needs), None)


def left_out(book: Gradebook) -> list[str]:
    """Warn of students whom the class's own platform could not find."""
    platform = platform_of(book.facts, book.name)
    if not platform or not (
        count := sum(not _is_found(x.person, platform) for x in lines_of(book))
    ):
        return []
    return [
        f"Students left out of {platform.name}'s gradebook file: {count}. It needs each"
        f" one's {platform.upload_needs}, from a row of the roster that matches them."
    ]


def _is_found(person: Person, platform: Platform) -> bool:
    return any(platform.upload_ids(person).values())


def _title(column: Column, platform: Platform, facts: Facts) -> str:
    """Head a column as the latest roster that has it does."""
    pattern = platform.gradebook_column
    for roster in (
        each for each in reversed(facts.imports) if each.source is Source.ROSTER
    ):
        matches = (pattern and pattern.fullmatch(each) for each in roster.columns)
        fitting = [x for x in matches if x and re.fullmatch(column.pattern, x[1], re.I)]
        if len(fitting) == 1:
            return fitting[0][0 if platform.keeps_heading else 1]
    return column.title
