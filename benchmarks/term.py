"""Time the commands of a term with 2,000 students and three homeworks, all marked.

Grading so many would take a quarter of an hour, and is timed in `commands`. So 40 of
each class are graded, and every other student gets one of their results.
"""

import csv
import random
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path

from autograder.course.assignments import Assignment, Course
from autograder.grading.fingerprint import graded_with
from autograder.grading.pool import Job, grade_all
from autograder.platforms.sheets import as_csv
from autograder.term.facts import Result
from autograder.term.imports import import_download, import_roster
from autograder.term.opening import open_session
from benchmarks.cohort import write_class
from benchmarks.commands import ROUNDS, Figure, seconds, show
from benchmarks.processes import AUTOGRADER, Command, peak_megabytes, run
from benchmarks.turns import in_turns, median_seconds, timed

STUDENTS, GRADED = 2000, 40
SETTINGS = """time_zone = "UTC"
term.folder = "term"
term.weights = { hw1 = 1, hw2 = 1, hw3 = 1 }
term.letters = { A = 90, F = 0 }
"""


def write_course(scratch: Path) -> Course:
    text = Course().file.read_text(encoding="utf-8")
    text = text.replace("percent_per_day = 0", "free_days = 3\npercent_per_day = 10")
    for month, name in enumerate(Course().layout.homeworks(), start=2):
        text += f"\n[homeworks.{name}]\ndue = 2027-{month:02}-10 23:59:00\n"
    (scratch / "course.toml").write_text(SETTINGS + text, encoding="utf-8")
    rows = ((f"Student {n}", f"S{n}", f"{n}@example.edu") for n in range(STUDENTS))
    (scratch / "roster.csv").write_text(as_csv([("Name", "SID", "Email"), *rows]))
    return Course(scratch / "course.toml")


def write_export(assignment: Assignment, styles: list[Path], file: Path) -> None:
    """Lay the class out as Gradescope does. One student in five is late."""
    draw, metadata, due = random.Random(0), "", assignment.settings.due
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, style in zip(range(STUDENTS), cycle(styles)):
            name, day = f"submission_{number:04}", draw.choice([5, 7, 9, 10, 12])
            for topic in style.iterdir():
                archive.write(topic, f"{name}/{topic.name}")
            words = f"Student {number} gives a reason. " * 12
            answers = (f"### {question}\n{words}" for question in assignment.questions)
            archive.writestr(f"{name}/answers.md", "\n".join(answers))
            metadata += f"{name}:\n  :created_at: {due:%Y-%m}-{day:02} 12:00:00 Z\n"
            metadata += f"  :submitters:\n  - :email: {number}@example.edu\n"
        archive.writestr("submission_metadata.yml", metadata)


def add_homework(course: Course, name: str, scratch: Path) -> None:
    assignment = course.assignment(name)
    homework, export = assignment.homework, scratch / f"{name}.zip"
    assert homework
    styles = write_class(homework, scratch / name, GRADED)
    write_export(assignment, styles, export)
    grades = dict(grade_all(Job(homework, {x.name: x for x in styles}, scratch, 2)))
    grader = graded_with(homework, confined=True).fingerprint
    with open_session(scratch / "term", course, may_start=True) as session:
        roster = import_roster(session, scratch / "roster.csv", name)
        import_download(session, export, assignment, roster)
        for each, style in zip(session.book(name).submissions.values(), cycle(styles)):
            assert each.work
            file, code = each.work.file, each.work.code
            result = Result(assignment=name, file=file, code=code, grader=grader)
            session.term.add_result(result, grades[style.name])


def mark_all(assignment: Assignment, file: Path) -> None:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    draw, questions = random.Random(0), assignment.questions.values()
    for row in rows:
        row |= {each.name: draw.randint(0, int(each.points)) for each in questions}
    text = as_csv([rows[0].keys(), *(row.values() for row in rows)])
    file.write_text(text, encoding="utf-8")


def figures(scratch: Path) -> Iterator[Figure]:
    course = write_course(scratch)
    names = course.layout.homeworks()
    for name in names:
        add_homework(course, name, scratch)
    term: Command = [AUTOGRADER, "term", "--course", course.file]
    yield Figure("term, writing every file, s", timed(partial(run, term)).seconds)
    for name in names:
        mark_all(course.assignment(name), scratch / "term" / name / "marks.csv")
    yield Figure("term, with every mark new, s", timed(partial(run, term)).seconds)
    yield Figure("term, s", seconds(term), 3)
    yield Figure("term, MB", peak_megabytes(list(map(str, term))))
    points = count(50)

    def override_one() -> None:
        run([AUTOGRADER, "set", "hw1", "S7", "override", str(next(points))], scratch)

    [runs] = in_turns([override_one], ROUNDS)
    yield Figure("set one override, s", median_seconds(runs))
    yield Figure("grade hw1 again, s", seconds([AUTOGRADER, "grade", "hw1"], scratch))
    yield Figure("history, s", seconds([AUTOGRADER, "history", "S7"], scratch))
    backup = partial(run, [AUTOGRADER, "backup", "backup.zip"], scratch)
    yield Figure("backup, s", timed(backup).seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        kept = Path(sys.argv[1] if sys.argv[1:] else top).resolve()
        show(f"A term of {STUDENTS:,}", list(figures(kept)))
