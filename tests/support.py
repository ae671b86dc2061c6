"""Build submissions, and grade many of them in one run."""

import io
import json
import subprocess
import sys
import tarfile
from dataclasses import dataclass

from autograder import jobs
from autograder.course.assignments import Course
from autograder.term.opening import open_session


@dataclass
class Outcome:
    """One results.json."""

    results: dict

    @property
    def score(self):
        return self.results.get("score")

    @property
    def failed(self):
        return {test["extra_data"]["part"] for test in self._failures()}

    @property
    def mistakes(self):
        return {test["extra_data"].get("mistake") for test in self._failures()} - {None}

    @property
    def text(self):
        outputs = (test["output"] for test in self.results["tests"])
        return "\n".join([self.results["output"], *outputs])

    def tests(self, part):
        return [t for t in self.results["tests"] if t["extra_data"]["part"] == part]

    def _failures(self):
        return [test for test in self.results["tests"] if test["status"] == "failed"]


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(data)
    return folder


def notebook(*cells):
    cells = [{"cell_type": "code", "source": each.splitlines(True)} for each in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def tarball(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return stream.getvalue()


def solved(homework, **changed):
    """Return the reference's files, with other text for the topics in `changed`."""
    sources = homework.references | changed
    return {f"{topic}.py": text for topic, text in sources.items() if text is not None}


def run_job(homework, out, given, **options):
    """Grade as the command does, and return what it would print from."""
    course = Course(homework.settings_file, homework.layout)
    course.settings = homework.settings
    jobs.check(course.assignment(homework.name), given, course, out)
    with open_session(out, course, may_start=True, alone=homework.name) as session:
        return jobs.grade(session, homework.name, given, jobs.Options(**options))


def grade_paths(homework, paths, out, **options):
    outcome = run_job(homework, out, jobs.Given(paths), **options)
    return {
        each.name: Outcome(json.loads((out / each.name / "results.json").read_bytes()))
        for each in outcome.submissions
    }


def grade(homework, folder, submissions, **options):
    """Grade a mapping from each student's name to their files."""
    paths = [write_files(folder / "in" / name, f) for name, f in submissions.items()]
    return grade_paths(homework, paths, folder / "out", **options)


def python(*arguments, cwd, executable=sys.executable):
    command = [executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)
