"""The gradebook files that Canvas, Moodle and Brightspace import as they are."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.homework import Homework
from autograder.intake.classes import Platform, Student
from autograder.intake.matching import id_key
from autograder.reports.gradebook import Cell, as_csv
from autograder.reports.layout import UPLOAD
from autograder.reports.own_files import OwnFiles
from autograder.reports.rows import Row
from autograder.reports.stored import Register

_CANVAS_COLUMN = re.compile(r"(.+) \(\d+\)")
_BRIGHTSPACE_COLUMN = re.compile(r"(.+?) Points Grade( <.*>)?")


@dataclass(frozen=True)
class _Format:
    needs: str
    # The platform finds a student by any of these.
    identify: Callable[[Student], dict[str, str]]
    lay_out: Callable[[Student, dict[str, str], dict[str, Cell]], dict[str, Cell]]
    # How its gradebook heads a homework's column.
    column: re.Pattern[str] | None = None
    keeps_heading: bool = False


def _for_canvas(
    student: Student, ids: dict[str, str], scores: dict[str, Cell]
) -> dict[str, Cell]:
    # If no id fits, Canvas takes the first student of that name. No name fits a label.
    name = student.name if student.canvas_id else student.label
    return {"Student": name, **ids, "Section": student.section, **scores}


def _for_moodle(
    student: Student, ids: dict[str, str], scores: dict[str, Cell]
) -> dict[str, Cell]:
    """Suit both the gradebook's import and an assignment's grading worksheet."""
    (_, grade), *others = scores.items()
    worksheet = {"Grade": grade, "Last modified (grade)": None}
    return {**ids, "Full name": student.name, **worksheet, **dict(others)}


def _for_brightspace(
    student: Student, ids: dict[str, str], scores: dict[str, Cell]
) -> dict[str, Cell]:
    points = {f"{title} Points Grade": score for title, score in scores.items()}
    return {**ids, **points, "End-of-Line Indicator": "#"}


_FORMATS = {
    Platform.CANVAS: _Format(
        "Canvas ID, SIS User ID or SIS Login ID",
        lambda student: {
            "ID": student.canvas_id,
            "SIS User ID": student.sid,
            "SIS Login ID": student.login or student.email,
        },
        _for_canvas,
        _CANVAS_COLUMN,
        keeps_heading=True,
    ),
    Platform.MOODLE: _Format(
        "participant number, ID number, email or username",
        lambda student: {
            "Identifier": student.moodle_id and f"Participant {student.moodle_id}",
            "ID number": student.sid,
            "Email address": student.email,
            "Username": student.login,
        },
        _for_moodle,
    ),
    Platform.BRIGHTSPACE: _Format(
        "OrgDefinedId or Username",
        lambda student: {"OrgDefinedId": student.sid, "Username": student.login},
        _for_brightspace,
        _BRIGHTSPACE_COLUMN,
    ),
}


def gradebook_files(students: Sequence[Student] | None = None) -> list[str]:
    """Name each platform's file, or only those that could find one of `students`."""
    return [
        _file(platform)
        for platform, format_ in _FORMATS.items()
        if students is None or any(any(format_.identify(s).values()) for s in students)
    ]


def _file(platform: Platform) -> str:
    return f"{UPLOAD}/{platform.lower()}.csv"


def write_gradebooks(
    rows: list[Row], register: Register, homework: Homework, own: OwnFiles
) -> list[Path]:
    """Write each file whose platform could find someone. Return those worth naming."""
    written = {}
    for platform, format_ in _FORMATS.items():
        titles = _titles(rows, homework, register.roster_columns, format_)
        if lines := _lines(rows, register, titles, format_):
            table = as_csv([lines[0].keys(), *(line.values() for line in lines)])
            own.write(_file(platform), table.encode())
            written[platform] = own.folder / _file(platform)
        else:
            own.remove(_file(platform))
    ours = [file for platform, file in written.items() if platform == register.platform]
    return ours if register.platform in _FORMATS else list(written.values())


def left_out(rows: list[Row], register: Register) -> list[str]:
    """Warn of students whom the class's own platform could not find."""
    if register.platform not in _FORMATS:
        return []
    format_ = _FORMATS[register.platform]
    found = _with_ids(rows, register, format_)
    count = sum(row.handed_in and not any(ids.values()) for row, ids in found)
    warning = (
        f"Students left out of {register.platform}'s gradebook file: {count}. It needs "
        f"each one's {format_.needs}, from a row of --roster that matches them."
    )
    return [warning] if count else []


def _with_ids(
    rows: list[Row], register: Register, format_: _Format
) -> Iterator[tuple[Row, dict[str, str]]]:
    """Yield each row with those of its ids that can lead to nobody else."""
    enrolled = (row.student for row in rows if not row.student.unmatched)
    taken = {id_key(each) for student in enrolled for each in student.identifiers}
    for row in rows:
        student = row.student
        # A number that no roster confirms may be a group's, and so someone else's.
        if row.unmatched or not register.has_roster:
            student = replace(student, moodle_id="")
        if student.unmatched and taken.intersection(map(id_key, student.identifiers)):
            student = Student()
        yield row, format_.identify(student)


def _lines(
    rows: list[Row], register: Register, titles: dict[str, str], format_: _Format
) -> list[dict[str, Cell]]:
    lines: dict[tuple[str, ...], dict[str, Cell]] = {}
    for row, ids in _with_ids(rows, register, format_):
        key = tuple(ids.values())
        # An empty cell would clear what staff gave someone who handed in nothing here.
        if any(key) and (row.handed_in or row.code is not None):
            scores: dict[str, Cell] = {
                # Of two hand-ins of one student, neither is known to count.
                title: None if key in lines else getattr(row, score)
                for score, title in titles.items()
            }
            lines[key] = format_.lay_out(row.student, ids, scores)
    return list(lines.values())


def _titles(
    rows: list[Row], homework: Homework, columns: Sequence[str], format_: _Format
) -> dict[str, str]:
    """Head a column for each score to upload, as the roster does if it has one."""
    matches = (format_.column and format_.column.fullmatch(each) for each in columns)
    existing = {
        found[0] if format_.keeps_heading else found[1]: found[1]
        for found in matches
        if found
    }

    def heading(pattern: str, otherwise: str) -> str:
        fitting = [k for k, title in existing.items() if re.fullmatch(pattern, title)]
        return fitting[0] if len(fitting) == 1 else otherwise

    if chosen := homework.own_settings.gradebook:
        return {
            score: heading(f"(?i){re.escape(title)}", title)
            for score, title in chosen.items()
        }
    number = homework.name.partition("_")[0].removeprefix("hw")
    ours = rf"(?i)({re.escape(homework.name)}|(hw|homework|assignment) ?0*{number})"
    titles = {"code": heading(rf"{ours}((:| -) (?!.*written).*| code)?", homework.name)}
    if any(row.marks for row in rows):
        written = rf"{ours}\W+written\)?"
        titles["written"] = heading(written, f"{homework.name} written")
    return titles
