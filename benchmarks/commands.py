"""Time the other commands that instructors and students call, and weigh a worker."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from pathlib import Path

from tabulate import tabulate

from autograder.course.homework import Homework, load_homework
from autograder.course.layout import Layout
from autograder.course.solution_blocks import with_body
from benchmarks.cohort import STUDENTS, write_class
from benchmarks.processes import AUTOGRADER, Command, peak_megabytes, run
from benchmarks.turns import in_turns, median_seconds, timed

ROUNDS = 5
MOST_MB = 600
GROW = "hoard = []\nwhile True:\n    hoard.append([0] * 99)"


@dataclass(frozen=True)
class Figure:
    job: str
    value: float
    limit: float | None = None


def seconds(command: Command, folder: Path | None = None, status: int = 0) -> float:
    [runs] = in_turns([partial(run, command, folder, status)], ROUNDS)
    return median_seconds(runs)


def seconds_into(scratch: Path, *arguments: str | Path, suffix: str = "") -> float:
    """Time an `autograder` command, with a new `--out` each time."""

    def job() -> None:
        out = Path(tempfile.mkdtemp(dir=scratch), f"out{suffix}")
        run([AUTOGRADER, *arguments, "--out", out])

    return median_seconds(in_turns([job], ROUNDS)[0])


def lengthen(topics: Path, homework: Homework) -> Path:
    """Make each topic ten times as long, with functions that nothing calls."""
    for name in homework.topics:
        file = topics / f"{name}.py"
        text = file.read_text(encoding="utf-8")
        spare = (f"def spare_{n}(x):\n    return x + {n}\n" for n in range(10**6))
        while len(text) < 10 * file.stat().st_size:
            text += f"\n\n{next(spare)}"
        file.write_text(text, encoding="utf-8")
    return topics


def for_the_course(scratch: Path) -> Iterator[Figure]:
    yield Figure("--help, s", seconds([AUTOGRADER, "--help"]), 1)
    yield Figure("a usage error, s", seconds([AUTOGRADER, "grade"], status=2), 1)
    yield Figure("release project, s", seconds_into(scratch, "release", "project"), 1)
    yield Figure("generate --check, s", seconds([AUTOGRADER, "generate", "--check"]))
    demo = timed(partial(run, [AUTOGRADER, "demo", "--out", scratch / "demo"]))
    yield Figure("demo, s", demo.seconds)


def for_students(homework: Homework, scratch: Path) -> Iterator[Figure]:
    name, release, mine = homework.name, scratch / "release", scratch / "mine"
    yield Figure("release, s", seconds_into(scratch, "release", name), 1)
    yield Figure("bundle, s", seconds_into(scratch, "bundle", name, suffix=".zip"), 1)
    run([AUTOGRADER, "release", name, "--out", release])
    shutil.copytree(release, mine)

    python = sys.executable
    limit = seconds([python, "-c", "import torch"]) + 2
    tests = [python, "-m", "pytest", name]
    yield Figure("public tests, untouched, s", seconds(tests, mine, status=1), limit)
    for topic, source in homework.references.items():
        (mine / name / f"{topic}.py").write_text(source, encoding="utf-8")
    yield Figure("public tests, solved, s", seconds(tests, mine), limit)
    one = [*tests[:-1], f"{name}/tests/test_{next(iter(homework.topics))}.py"]
    yield Figure("public tests, one topic, s", seconds(one, mine), limit)

    for size in ("", ", ten times the code"):
        if size:
            lengthen(mine / name, homework)
        pack = [python, "-m", "coursekit.pack", name]
        yield Figure(f"coursekit.pack{size}, s", seconds(pack, mine))
        yield Figure(f"grade one{size}, s", seconds_into(scratch, "grade", name, mine))
        explain: Command = [AUTOGRADER, "explain", name, mine, homework.parts[-1]]
        yield Figure(f"explain{size}, s", seconds(explain))


def for_a_class(homework: Homework, size: int, scratch: Path) -> Iterator[Figure]:
    students = write_class(homework, scratch / "class", size)
    grade: Command = [AUTOGRADER, "grade", homework.name, "--class", scratch / "class"]
    grade = [*grade, "--out", scratch / "out"]
    yield Figure(f"grade {size:,}, s", timed(partial(run, grade)).seconds)
    yield Figure(f"grade {size:,} again, s", seconds(grade))

    def change_one_and_grade() -> None:
        with min(students[0].iterdir()).open("a", encoding="utf-8") as file:
            file.write("# A change.\n")
        run(grade)

    alone = seconds_into(scratch, "grade", homework.name, students[0])
    again = median_seconds(in_turns([change_one_and_grade], ROUNDS)[0])
    limit = alone + 1 if size == STUDENTS else None
    yield Figure(f"grade {size:,} again, one changed, s", again, limit)


def memory(homework: Homework, scratch: Path) -> Iterator[Figure]:
    def peak(*submissions: Path) -> float:
        options = ["--workers=1", "--out", tempfile.mkdtemp(dir=scratch)]
        grade = [AUTOGRADER, "grade", homework.name]
        return peak_megabytes([*map(str, grade), *submissions, *options])

    students = write_class(homework, scratch / "class", size=30)
    yield Figure("one worker, 30 students, MB", peak(*students), MOST_MB)
    first = next(iter(homework.topics.values()))
    source = reduce(partial(with_body, body=GROW), first.parts, first.reference)
    (students[0] / f"{first.name}.py").write_text(source, encoding="utf-8")
    yield Figure("one worker, endless lists, MB", peak(students[0]), MOST_MB)


def show(title: str, figures: list[Figure]) -> None:
    def cells(each: Figure) -> list[str]:
        met = "met" if each.value < (each.limit or 0) else "MISSED"
        target = f"under {each.limit:.3g}, {met}" if each.limit else ""
        return [each.job, f"{each.value:.3g}", target]

    header = [title, "ours", "target"]
    print(tabulate(map(cells, figures), header, "github", disable_numparse=True))
    print(flush=True)


if __name__ == "__main__":
    homeworks = list(map(load_homework, sys.argv[1:] or Layout().homeworks()))
    with tempfile.TemporaryDirectory() as top:

        def fresh() -> Path:
            return Path(tempfile.mkdtemp(dir=top))

        show("The course", list(for_the_course(fresh())))
        for homework in homeworks:
            figures = [
                *for_students(homework, fresh()),
                *for_a_class(homework, STUDENTS, fresh()),
                *memory(homework, fresh()),
            ]
            show(homework.name, figures)
        large = for_a_class(homeworks[0], 10 * STUDENTS, fresh())
        show(f"{homeworks[0].name}, ten times the class", list(large))
