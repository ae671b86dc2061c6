"""Run `grade` on the toy course, with a stand-in for the grading process.

A submission's vectors.py only names the parts that it fails, so no run imports torch.
"""

import csv
import shutil

import yaml
from typer.testing import CliRunner

from autograder import cli, jobs
from autograder.course import assignments, homework
from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.course.points import part_points
from autograder.grading.grades import CaseGrade, Grade, PartGrade
from autograder.work.files import read_files
from tests.engine.toy_course import ROOT, TOY
from tests.support import write_files

POINTS = part_points(TOY)
GRADER = "autograder/graders/hw0_toy/test_vectors.py"


def named_in(path):
    return b" ".join(read_files(path).python.values()).decode().split()


def grade_failing(failed):
    def part(name, points):
        passed = name not in failed
        text = "" if passed else "It is wrong."
        test = f"{name.partition('.')[0]}.test_{name.split('.')[-1].strip('_')}"
        case = CaseGrade(
            name, passed, points * passed, points, text, "visible", test=test
        )
        return PartGrade(name, "required", (case,))

    return Grade(tuple(part(*each) for each in POINTS.items()))


def needing_python(judge):
    """Refuse a hand-in with no Python file, as the real grader does."""

    def strict(path):
        if not read_files(path).python:
            return Grade(not_graded="It holds no Python file.")
        return judge(path)

    return strict


class Term:
    def __init__(self, folder, monkeypatch):
        self.folder, self.out, self.export = folder, folder / "out", folder / "export"
        self.course = shutil.copytree(ROOT, folder / "course")
        self.graded = []  # The names that each grading process was given.
        self.judge = lambda path: grade_failing(named_in(path))
        self._metadata = {}
        monkeypatch.chdir(folder)
        monkeypatch.setattr(jobs, "grade_all", self._grade_all)
        for module in (assignments, homework):
            monkeypatch.setattr(module, "Layout", lambda: Layout(self.course))

    @property
    def homework(self):
        return load_homework("hw0", layout=Layout(self.course))

    def settings(self, top="", own=""):
        """Add lines to the top of course.toml, and to the homework's own table."""
        text = TOY.settings_file.read_text()
        table = f"[homeworks.hw0_toy]\n{own}\n[homeworks.hw0_toy.topics]"
        text = text.replace("[homeworks.hw0_toy.topics]", table)
        write_files(self.course, {"course.toml": f"{top}\n{text}"})

    def edit(self, name, more="\n# Changed.\n"):
        with (self.course / name).open("a") as file:
            file.write(more)

    def hand_in(self, *students, fails=(), time="2027-02-05 12:00:00 Z"):
        """Add to a Gradescope export, in place of what these students had there."""
        number = 1 + max((int(key[11:]) for key in self._metadata), default=0)
        for key, old in list(self._metadata.items()):
            if {each[":sid"] for each in old[":submitters"]} & {
                f"00{s}" for s in students
            }:
                self.withdraw(key)
        self._metadata[f"submission_{number}"] = {
            ":submitters": [
                {
                    ":name": f"Student {s}",
                    ":sid": f"00{s}",
                    ":email": f"{s}@example.edu",
                }
                for s in students
            ],
            ":created_at": yaml.safe_load(time),
        }
        files = {"vectors.py": " ".join(fails)}
        return write_files(self.export / f"submission_{number}", files)

    def withdraw(self, key):
        shutil.rmtree(self.export / key)
        del self._metadata[key]

    def marks(self, *lines):
        write_files(self.out, {"marks.csv": "\n".join(lines) + "\n"})

    def run(self, *arguments, status=0):
        """Grade the export, unless told what else. Return what was printed."""
        if self._metadata:
            text = yaml.safe_dump(self._metadata)
            write_files(self.export, {"submission_metadata.yml": text})
        given = [*map(str, arguments)] or ["--class", "export"]
        return self.command("grade", "hw0", *given, "--out", self.out, status=status)

    def command(self, *words, status=0):
        result = CliRunner().invoke(cli.app, [*map(str, words)], catch_exceptions=False)
        assert status in (result.exit_code, None), result.output
        return result.output

    def decide(self, command, *words, status=0):
        """Run a command about the homework in `out`."""
        return self.command(command, "hw0", *words, "--term", self.out, status=status)

    def column(self, *names, file=None):
        """Return these cells of grades.csv, for each student in order of name."""
        rows = read_csv(file or self.out / "grades.csv")
        rows.sort(key=lambda row: row["student"])
        cells = [tuple(row[name] for name in names) for row in rows]
        return cells if len(names) > 1 else [only for (only,) in cells]

    def _grade_all(self, job):
        self.graded.append(list(job.submissions))
        for name, path in job.submissions.items():
            yield name, self.judge(path)


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def fill_in(sheet, cells, to=None):
    """Type into a sheet as a marker would. `cells` has each row's, by its student."""
    rows = read_csv(sheet)
    for who, typed in cells.items():
        (row,) = (each for each in rows if who in each["student"])
        row |= typed
    with (to or sheet).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, dict.fromkeys(k for row in rows for k in row))
        writer.writeheader()
        writer.writerows(rows)


def contents(folder):
    """Return every file but the database, which records when each thing happened."""
    files = (x for x in folder.rglob("*") if x.is_file() and x.name != "term.db")
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}
