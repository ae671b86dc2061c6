"""`marks.csv`, in which staff enter written marks and overrides."""

import difflib
import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.points import counted_points, part_points
from autograder.course.questions import load_questions
from autograder.errors import AutograderError, suggest
from autograder.intake.sheets import Line, Sheet, heading, listed, read_sheet
from autograder.reports.gradebook import as_csv
from autograder.reports.seats import FormerStudent, Seat, Seats

STUDENT, DAYS_LATE, OVERRIDE, COMMENT = "student", "days_late", "override", "comment"
CONFIRM = "confirm"
HOW_TO_REVIEW = (
    "In marks.csv, change or clear each. To keep them, write something new, such as "
    f'"yes", in that student\'s cell of a column named "{CONFIRM}".'
)
_MOST_DAYS = 366


@dataclass
class Marks:
    """What staff entered for one student. An empty cell leaves no trace here."""

    numbers: dict[str, float] = field(default_factory=dict)  # By column.
    comment: str = ""
    confirmation: str = ""
    outdated: set[str] = field(default_factory=set)  # Entered for earlier work.


def blank_sheet(seats: Seats, homework: Homework) -> bytes:
    questions = [question.name for question in load_questions(homework)]
    header = [STUDENT, *questions, DAYS_LATE, OVERRIDE, CONFIRM, COMMENT]
    blanks = [None] * (len(header) - 1)
    rows = [[seats.label(seat), *blanks] for seat in seats.all]
    # Without a byte-order mark, Excel garbles names, and then saves them garbled.
    return as_csv([header, *rows]).encode("utf-8-sig")


def read_marks(
    file: Path, seats: Seats, homework: Homework
) -> tuple[dict[Seat, Marks], list[str]]:
    """Return the marks and any warnings, or else name all that is wrong with them."""
    if not file.exists():
        return {}, []
    questions = {each.name: float(each.points) for each in load_questions(homework)}
    columns = [STUDENT, *questions, DAYS_LATE, OVERRIDE, CONFIRM, COMMENT]
    columns += homework.parts
    sheet = read_sheet(file, columns)
    if not sheet.has(STUDENT):
        raise AutograderError(f'{file} needs a column named "{STUDENT}".')
    problems = [f"{file}: {each}" for each in _unknown_columns(sheet, columns)]
    most = questions | {DAYS_LATE: _MOST_DAYS} | _most_for_code(sheet, homework)
    marks: dict[Seat, Marks] = {}
    warnings = []
    for line in sheet.lines:
        wrong, unused = _enter(line, most, seats, marks)
        problems += wrong
        warnings += unused
    if problems:
        raise AutograderError(f"Mend the marks first.\n{listed(problems)}")
    return marks, warnings


def _unknown_columns(sheet: Sheet, columns: list[str]) -> list[str]:
    """Staff may add columns of words, such as who marked. Numbers may be lost marks."""
    known = set(map(heading, columns))
    usual = columns[: columns.index(COMMENT) + 1]

    def matters(name: str) -> bool:
        cells = [line[name] for line in sheet.lines if line[name]]
        if difflib.get_close_matches(name.lower(), usual, cutoff=0.8):
            return bool(cells)
        return any(re.match(r"[-+.,]?\d", cell) for cell in cells)

    return [
        f'there is no question or part "{name}". '
        + suggest(name, columns if "." in name else usual)
        for name in sheet.header
        if heading(name) not in known and matters(name)
    ]


def _most_for_code(sheet: Sheet, homework: Homework) -> dict[str, float]:
    columns = list(filter(sheet.has, [OVERRIDE, *homework.parts]))
    if not any(line[column] for column in columns for line in sheet.lines):
        return {}  # Which saves reading the graders.
    total = round(sum(counted_points(homework).values()), 2)
    most = part_points(homework) | {OVERRIDE: total}
    return {column: most[column] for column in columns}


def _enter(
    line: Line, most: dict[str, float], seats: Seats, marks: dict[Seat, Marks]
) -> tuple[list[str], list[str]]:
    """Add one of a student's lines to `marks`. Return its problems and warnings."""
    problems: list[str] = []
    warnings: list[str] = []
    filled = [column for column in most if line[column]]
    try:
        entered = marks.setdefault(seats.find(line[STUDENT]), Marks())
    except AutograderError as error:
        found = warnings if isinstance(error, FormerStudent) else problems
        found += [f"{line.where}: {error}"] if filled or line[COMMENT] else []
        return problems, warnings
    cells = {*entered.confirmation.splitlines(), line[CONFIRM]}
    entered.confirmation = "\n".join(sorted(filter(None, cells)))
    if line[COMMENT] not in entered.comment:
        entered.comment = f"{entered.comment}\n{line[COMMENT]}".strip()
    for column in filled:
        try:
            number = _number(line, column, most[column])
        except AutograderError as error:
            problems.append(str(error))
            continue
        if entered.numbers.setdefault(column, number) != number:
            problems.append(
                f"{line.where}: an earlier line gives {line[STUDENT]} "
                f"{entered.numbers[column]:g} for {column}. Keep one."
            )
    return problems, warnings


def _number(line: Line, column: str, most: float) -> float:
    number = line.number(column) or 0.0
    if not 0 <= number <= most or (column == DAYS_LATE and number % 1):
        kind = "a whole number " if column == DAYS_LATE else ""
        raise AutograderError(
            f"{line.where}: {column} is {line[column]} for {line[STUDENT]}, "
            f"but must be {kind}from 0 to {most:g}."
        )
    return number
