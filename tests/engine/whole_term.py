"""The toy course with a second homework, graded with --term."""

import shlex
import shutil
from itertools import count

from coursekit.answers import PLACEHOLDER
from tests.engine.downloads import save
from tests.engine.term import Term, read_csv
from tests.engine.toy_course import TOY
from tests.support import write_files

ROSTER = """Name,SID,Email,Canvas ID,Team
Student A,001,a@example.edu,7,Owls
Student B,002,b@example.edu,8,Owls
Student C,003,c@example.edu,9,Larks"""
BLANK = (TOY.folder / "answers.md").read_text()
_numbers = count()


def answers(first="Yes.", second="No."):
    text = BLANK.replace(PLACEHOLDER, first or PLACEHOLDER.upper(), 1)
    return text.replace(PLACEHOLDER, second).replace(PLACEHOLDER.upper(), PLACEHOLDER)


def gradescope(*submissions):
    """Each is its students' letters, its day of February, and its files."""
    files, metadata = {}, ""
    for students, day, work in submissions:
        name = f"submission_{day}{ord(students[0])}"
        files |= {f"{name}/{file}": content for file, content in work.items()}
        metadata += f"{name}:\n  :created_at: 2027-02-{day:02} 12:00:00 Z\n"
        metadata += "  :submitters:\n"
        for each in students:
            metadata += f"  - :name: Student {each.upper()}\n"
            metadata += f"    :email: {each}@example.edu\n"
    return files | {"submission_metadata.yml": metadata}


def work(code="", **written):
    return {"vectors.py": code, "answers.md": answers(**written)}


class WholeTerm(Term):
    """hw0 is due on the 5th of February, and hw1 on the 15th."""

    def __init__(self, folder, monkeypatch):
        super().__init__(folder, monkeypatch)
        self.home = folder / "term"
        for place in ("", "solutions/", "autograder/graders/", "autograder/mistakes/"):
            shutil.copytree(
                *(self.course / f"{place}{x}" for x in ("hw0_toy", "hw1_two"))
            )
        write_files(folder, {"roster.csv": ROSTER})
        self.configure()

    def configure(self, top="", hw0="", hw1="", more=""):
        topics = 'topics = { vectors = "required", layers = "required" }'
        lines = [
            'seed = 1\ntime_zone = "UTC"\nterm.folder = "../term"',
            f'late.percent_per_day = 10\nlate.export_time_zone = "UTC"\n{top}',
            f"[homeworks.hw0_toy]\n{topics}\ndue = 2027-02-05 23:59:00\n{hw0}",
            f"[homeworks.hw1_two]\n{topics}\ndue = 2027-02-15 23:59:00\n{hw1}",
            more,
        ]
        write_files(self.course, {"course.toml": "\n".join(lines)})

    def download(self, files, as_zip=True):
        return save(self.folder / f"download {next(_numbers)}", files, as_zip)

    def grade(self, name, files=None, *more, roster=False, status=0):
        given = ["--class", self.download(files)] if files else []
        given += ["--roster", "roster.csv"] * roster
        return self.command("grade", name, *given, *more, status=status)

    def of(self, name):
        return self.home / {"hw0": "hw0_toy", "hw1": "hw1_two"}.get(name, name)

    def cells(self, name, *columns):
        return self.column(*columns, file=self.of(name) / "grades.csv")

    def totals(self, *columns):
        return self.column(*columns, file=self.home / "term.csv")

    def feedback(self, name, student, file="feedback.txt"):
        rows = read_csv(self.of(name) / "grades.csv")
        (row,) = (each for each in rows if each["student"] == student)
        return (self.of(name) / row["submission"] / file).read_text()

    def follow(self, printed, words, **blanks):
        """Run the first command that was printed with these words, as it was."""
        line = next(x for x in printed.splitlines() if f"autograder {words}" in x)
        parts = shlex.split(line.partition("autograder ")[2])
        return self.command(*(blanks.get(each, each) for each in parts))
