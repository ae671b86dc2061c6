"""A run that is stopped at any point resumes to the same result."""

import re
import shutil
import signal

import pytest

from tests.engine.kills import COMMIT, FILE, fill_disk, kill, quick_term, stopped_at
from tests.engine.term import GRADER, contents, fill_in, grade_failing, named_in
from tests.engine.toy_course import DOT, NORM, ROOT
from tests.support import python

GRADE = "grade", "hw0", "--class", "export", "--out", "out"


def first_run(term):
    term.run()  # It completes the export.
    shutil.rmtree(term.out)


def regrade(term):
    term.run()
    term.decide("set", "00a", "why-1", 2)
    term.edit(GRADER)
    term.judge = lambda path: grade_failing([DOT, *named_in(path)])


def sheet_import(term):
    term.run()
    sheet = term.out / "marks.csv"
    fill_in(sheet, {"00a": {"why-2": "1"}}, to=term.out / "marks_ta.csv")
    fill_in(sheet, {"00a": {"why-1": "2", "comment": "Good."}})


class Run:
    """One command, which can be started afresh from the same term."""

    def __init__(self, term, prepare):
        term.hand_in("a")
        term.hand_in("b", fails=[NORM])
        prepare(term)
        self.term, self._start = term, term.folder / "start"
        term.out.mkdir(exist_ok=True)
        shutil.copytree(term.out, self._start)
        with stopped_at(None) as self.writes:
            term.command(*GRADE)
        self.unbroken = self._result()

    def rewind(self):
        shutil.rmtree(self.term.out)
        shutil.copytree(self._start, self.term.out)

    def resume(self):
        self.term.command(*GRADE)
        return self._result()

    def _result(self):
        """Return the files, and a history that would show a fact recorded twice."""
        history = self.term.command("history", "00a", "--term", self.term.out)
        lines = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d", "", history).splitlines()
        return contents(self.term.out), sorted(lines)


@pytest.mark.parametrize(
    ("prepare", "stop"), [(first_run, kill), (regrade, fill_disk), (sheet_import, kill)]
)
def test_a_run_stopped_at_any_write_resumes(tmp_path, monkeypatch, prepare, stop):
    run = Run(quick_term(tmp_path, monkeypatch), prepare)
    assert {*run.writes} == {FILE, COMMIT}
    for number, kind in enumerate(run.writes):
        run.rewind()
        with stopped_at(number, stop) as writes:
            printed = run.term.command(*GRADE, status=None)
            assert stop is fill_disk and re.search("space|disk is full", printed)
        assert len(writes) > number
        assert run.resume() == run.unbroken, f"at write {number}, a {kind}"


@pytest.mark.parametrize(
    ("prepare", "kind", "which"),
    [
        (first_run, COMMIT, 0),  # The database has a journal, and no tables.
        (first_run, FILE, 4),  # A draft lies among the results.
        (sheet_import, COMMIT, -2),  # The term does not know that it wrote marks.csv.
    ],
)
def test_a_run_that_could_not_clean_up_resumes(
    tmp_path, monkeypatch, prepare, kind, which
):
    run = Run(quick_term(tmp_path, monkeypatch), prepare)
    number = [n for n, each in enumerate(run.writes) if each == kind][which]
    run.rewind()
    died = python(
        "-m", "tests.engine.kills", tmp_path, number, *GRADE, cwd=ROOT.parents[1]
    )
    assert died.returncode == -signal.SIGKILL, died.stderr
    assert run.resume() == run.unbroken
