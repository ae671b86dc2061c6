"""Each student's feedback, as a file and in a zip that their platform hands back."""

import io
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.points import FULL_MARKS
from autograder.course.questions import Question, load_questions
from autograder.course.settings import Status
from autograder.reports.layout import FEEDBACK_ZIP, UPLOAD
from autograder.reports.own_files import OwnFiles
from autograder.reports.rows import Row, printable

_FILE, _ZIP = "feedback.txt", f"{UPLOAD}/{FEEDBACK_ZIP}"


def feedback_files(members: int) -> list[str]:
    """Name a hand-in's file and, for a group, each member's.

    >>> feedback_files(2)
    ['feedback.txt', 'feedback-1.txt', 'feedback-2.txt']
    """
    numbers = range(1, members + 1) if members > 1 else []
    return [_FILE, *(f"feedback-{number}.txt" for number in numbers)]


def write_feedback(rows: list[Row], homework: Homework, own: OwnFiles) -> list[Path]:
    """Write the files into the hand-ins' folders and return the zip, if any."""
    questions = load_questions(homework)
    title = f"{homework.settings.title}: {homework.name}"
    packed, is_class = io.BytesIO(), False
    with zipfile.ZipFile(packed, "w") as archive:
        for home, group in groupby(rows, lambda row: row.folder):
            if home is None:
                continue
            members = list(group)
            files = dict(_files(members, title, questions))
            for old in own.inside(home.name):
                name = old.rpartition("/")[2]
                if name.startswith("feedback-") and name not in files:
                    own.remove(old)
            for name, text in files.items():
                own.write(f"{home.name}/{name}", text.encode())
            # Feedback that matches nobody could reach the wrong person.
            if members[0].student.identifiers and not members[0].unmatched:
                start = members[0].return_as or f"{members[0].name}_"
                info = zipfile.ZipInfo(start + _FILE)
                archive.writestr(info, files[_FILE], zipfile.ZIP_DEFLATED)
                is_class = True
    if not is_class:
        own.remove(_ZIP)
        return []
    own.write(_ZIP, packed.getvalue())
    return [own.folder / _ZIP]


def _files(
    members: list[Row], title: str, questions: list[Question]
) -> Iterator[tuple[str, str]]:
    """A group's file leaves out what differs by member, such as an extension."""
    personal = [list(_scores(row, questions)) for row in members]
    same = all(lines == personal[0] for lines in personal)
    yield _FILE, _letter(title, members, personal[0] if same else [])
    names = feedback_files(len(members))[1:]
    for name, row, lines in zip(names, members, personal, strict=False):
        yield name, _letter(title, [row], lines)


def _letter(title: str, readers: list[Row], scores: list[str]) -> str:
    names = "; ".join(printable(row.student.name or row.name) for row in readers)
    found = f"What the autograder found:\n{readers[0].feedback}"
    blocks = [f"{title}\nFor: {names}", "\n".join(scores), found]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _scores(row: Row, questions: list[Question]) -> Iterator[str]:
    if row.code is not None:
        by_staff = ", set by staff" if row.override is not None else ""
        yield f"Code: {row.code:g} / {FULL_MARKS}{by_staff}"
    for part, points in row.part_overrides.items():
        yield f"  {part}: {round(points, 2):g}, set by staff"
    if questions:
        most = sum(each.points for each in questions if each.status == Status.REQUIRED)
        total = "not final yet" if row.written is None else f"{row.written:g} / {most}"
        yield f"Written questions: {total}"
    for question in questions:
        if question.name in row.marks:
            yield f"  {question.name}: {row.marks[question.name]:g} / {question.points}"
    if row.penalty and row.penalty.percent:
        days = f"{row.penalty.days} day{'s' * (row.penalty.days > 1)}"
        yield f"Late by {days}, so the totals are {row.penalty.percent:g}% lower."
    if questions and row.final is not None:
        yield f"Final score: {row.final:g}"
    if row.comment:
        yield f"From staff: {row.comment}"
