"""Name the files that a run will write, and those that earlier runs wrote."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.course.homework import Homework
from autograder.course.questions import load_questions
from autograder.errors import AutograderError
from autograder.reports.answers import read_answers
from autograder.reports.feedback import feedback_files
from autograder.reports.layout import (
    ANSWERS,
    ATTEMPTS,
    FEEDBACK_ZIP,
    GRADEBOOK,
    HISTORY,
    PLOTS,
    QUESTIONS,
    REGISTER,
    REPORT,
    RESULTS,
    UPLOAD,
    WORK,
)
from autograder.reports.stored import History, Register, load
from autograder.reports.uploads import gradebook_files


def files_to_write(register: Register, homework: Homework) -> Iterator[str]:
    """Name what a run writes for this class. Plots take whichever names are free."""
    yield from _at_the_top(homework)
    students = [student for each in register.hand_ins for student in each.students]
    if any(student.identifiers for student in students):
        yield f"{UPLOAD}/{FEEDBACK_ZIP}"
    yield from gradebook_files([*students, *register.missing])
    for each in register.hand_ins:
        files = [RESULTS, HISTORY, ANSWERS, f"{PLOTS}/"]
        files += feedback_files(len(each.students))
        yield from (f"{each.name}/{file}" for file in files)
        if each.path.startswith(f"{each.name}/{WORK}/"):
            yield each.path


def files_written(out: Path, register: Register, homework: Homework) -> Iterator[str]:
    """Tell from its records what we wrote in a folder that has no list of that."""
    graded = list(_graded_folders(out))
    if (out / REGISTER).exists():
        yield from files_to_write(register, homework)
    elif graded:  # Staff are told to delete a class.json that is damaged.
        yield from _at_the_top(homework)
        yield from [f"{UPLOAD}/{FEEDBACK_ZIP}", *gradebook_files()]
    # A hand-in that a later one has replaced keeps its folder, but not its record.
    listed = {each.name: each for each in register.hand_ins}
    for name in {*graded, *listed}:
        files = [RESULTS, HISTORY, ANSWERS, ATTEMPTS, *feedback_files(1)]
        files += read_answers(out / name).plots
        if name in listed:
            files.append(f"{WORK}/{listed[name].claimed_as}.zip")
        else:
            files.append(f"{WORK}/{name}.zip")
            files += (file.name for file in (out / name).glob("feedback-[0-9].txt"))
        yield from (f"{name}/{file}" for file in files)


def _at_the_top(homework: Homework) -> list[str]:
    pages = (f"{QUESTIONS}/{each.name}.html" for each in load_questions(homework))
    return [REGISTER, GRADEBOOK, REPORT, *pages]


def _graded_folders(out: Path) -> Iterator[str]:
    for file in out.glob(f"*/{HISTORY}"):
        with suppress(AutograderError, OSError):  # It is someone else's file.
            if (history := load(file, History)) and history.attempts:
                yield file.parent.name
