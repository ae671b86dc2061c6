"""Grading into a folder again: reuse, resuming, and what the folder remembers."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from zipfile import is_zipfile

import pytest

from autograder import jobs
from autograder.grading import fingerprint
from autograder.grading.fingerprint import graded_with
from autograder.grading.grades import Grade
from autograder.term import imports
from tests.engine.term import GRADER, Term, contents, grade_failing, named_in
from tests.engine.toy_course import DOT, NORM, ROOT, TOY, bodies
from tests.support import python, run_job, solved, write_files

COMMAND = f"""
from pathlib import Path
from autograder import cli
from autograder.course import assignments
from autograder.course.layout import Layout
assignments.Layout = lambda: Layout(Path({str(ROOT)!r}))
cli.app()
"""


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    term.hand_in("a")
    term.hand_in("b", fails=[NORM])
    term.hand_in("c", fails=[NORM, DOT])
    return term


def test_a_rerun_grades_only_what_changed(term):
    term.run()
    before = contents(term.out)
    assert "Graded now: 0. Unchanged, so reused: 3." in term.run()
    assert len(term.graded) == 1 and contents(term.out) == before
    term.hand_in("b", fails=["nothing"])
    printed = term.run()
    assert term.graded[1] == term.column("submission")[1:2]
    assert "Scores that moved: 1\n  Student b (00b): score from 80 to 100\n" in printed
    assert "moved" not in term.run()


def test_going_back_to_earlier_work_brings_back_its_answers(term):
    steps = [([], "First."), ([DOT], "Second."), ([], "First.")]
    for day, (fails, answer) in enumerate(steps, start=1):
        work = term.hand_in("a", fails=fails, time=f"2027-02-0{day} 12:00:00 Z")
        write_files(work, {"answers.md": f"### why-1 (3 points)\n{answer}"})
        term.run()
        assert answer in (term.out / "questions/why-1.html").read_text()


def test_what_was_not_graded_is_always_tried_again(term):
    judge, term.judge = term.judge, lambda path: Grade(not_graded="Out of memory.")
    term.run(status=1)
    assert term.column("score", "code") == [("", "")] * 3
    term.judge = judge
    term.run()
    assert term.column("score") == ["100", "80", "60"]


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        (GRADER, "graders"),
        ("autograder/graders/hw0_toy/inputs.json", "graders"),
        ("solutions/hw0_toy/vectors.py", "references"),
        ("autograder/mistakes/hw0_toy/vectors.py", "mistakes"),
    ],
)
def test_a_change_to_the_course_regrades_everyone(term, file, changed):
    term.run()
    term.edit(file)
    assert f"Changed since the last run: {changed}." in term.run()
    assert term.graded[1] == term.graded[0]


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("the toy course's seed", "another", True),
        ('"nltk"', '"gensim"', True),
        ("cpu_seconds = 4", "cpu_seconds = 5", True),
        ('layers = "required"', 'layers = "extra"', True),
        ("seed =", 'title = "New"\ntime_zone = "UTC"\nseed =', False),
        ("[limits]", "[late]\npercent_per_day = 5\n[limits]", False),
    ],
)
def test_only_settings_that_affect_a_raw_grade_count(term, old, new, counts):
    before = graded_with(term.homework, confined=True)
    write_files(
        term.course, {"course.toml": TOY.settings_file.read_text().replace(old, new)}
    )
    assert graded_with(term.homework, True).differences(before) == ["settings"] * counts


def test_the_engine_the_kit_and_the_libraries_count(tmp_path, monkeypatch):
    write_files(tmp_path, {"engine/grading/a.py": "", "kit/__init__.py": ""})
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path / "engine")
    monkeypatch.setattr("coursekit.__file__", str(tmp_path / "kit/__init__.py"))
    monkeypatch.syspath_prepend(tmp_path)
    before = graded_with(TOY, confined=True)
    assert any(name.startswith("torch-2.") for name in before.libraries)
    new = dict.fromkeys(["engine/grading/a.py", "kit/__init__.py"], "# New.")
    new["tqdm-99.dist-info/METADATA"] = "Version: 99"
    assert graded_with(TOY, confined=False).differences(before) == ["engine"]
    write_files(tmp_path, new | {"tqdm-99.dist-info/RECORD": "tqdm/__init__.py,,"})
    assert graded_with(TOY, confined=True).differences(before) == [
        "engine",
        "coursekit",
        "libraries",
    ]


def test_the_engine_is_all_that_a_judge_imports(tmp_path):
    listing = (
        "print(*(m.__file__ for n, m in sys.modules.items() if 'autograder.' in n))"
    )
    run = python("-c", f"import sys, autograder.grading.lanes; {listing}", cwd=tmp_path)
    imported = {Path(each) for each in run.stdout.split()}
    others = imported - set(fingerprint.engine_files())
    assert len(imported) > 40 and {each.name for each in others} == {"errors.py"}


def test_a_report_or_an_unrelated_package_regrades_nothing(term, monkeypatch):
    content = shutil.ignore_patterns("__pycache__", "graders", "right_answers")
    engine = shutil.copytree(
        fingerprint.PACKAGE, term.folder / "engine", ignore=content
    )
    monkeypatch.setattr(fingerprint, "PACKAGE", engine)
    monkeypatch.syspath_prepend(term.folder)
    term.run()
    changed = ["exports/page.py", "exports/results.py", "term/scores.py", "jobs.py"]
    write_files(engine, dict.fromkeys(changed, "# A comment."))
    write_files(term.folder, {"unrelated-1.dist-info/METADATA": "Version: 1"})
    assert "Graded now: 0." in term.run()
    write_files(engine, {"grading/judge.py": "# A comment."})
    assert "Graded now: 3." in term.run()


def test_a_submission_is_known_by_its_files_names_and_bytes(term):
    def is_graded(folder, files):
        runs = len(term.graded)
        term.run(write_files(term.folder / "in" / folder, files))
        return len(term.graded) > runs

    assert is_graded("a", {"hw/x.py": "1"})
    assert not is_graded("b", {"hw/x.py": "1", "hw/.DS_Store": "2"})
    assert is_graded("c", {"hw/x.py": "2"}) and is_graded("d", {"hw/y.py": "1"})
    assert is_graded("e", {"hw/x.py": "3", "hw/__pycache__/x.pyc": "1"})
    assert not is_graded("e", {"hw/__pycache__/x.pyc": "2"})
    (term.folder / "in/a/y.py").symlink_to("hw/x.py")
    assert is_graded("a", {})


def test_the_higher_score_is_kept_only_for_the_same_code(term):
    term.run()
    term.edit(GRADER)
    term.judge = lambda path: grade_failing([DOT])
    term.run()
    assert term.column("score") == ["80", "80", "80"]
    term.settings(own="keep_higher_score = true")
    assert "Student a (00a): score from 80 to 100" in term.run()
    assert term.column("score") == ["100", "80", "80"] and len(term.graded) == 2
    assert ["earlier grade" in notes for notes in term.column("notes")] == [1, 0, 0]
    term.edit(GRADER)
    term.judge = lambda path: grade_failing(TOY.parts)
    term.hand_in("c", fails=["new work"])
    term.run()
    term.run("--class", shutil.make_archive("class", "zip", term.export))
    assert term.column("score") == ["100", "80", "0"]


def test_an_earlier_score_does_not_hide_a_hold(term):
    term.settings(own="keep_higher_score = true")
    term.run()
    term.edit(GRADER)
    term.judge = lambda path: Grade(grade_failing([DOT]).parts, not_graded="In doubt.")
    term.run(status=1)
    assert term.column("score") == ["", "", ""]


def test_a_later_download_loses_nobody_and_counts_nobody_twice(term):
    term.hand_in("d", "e")
    term.run()
    term.withdraw("submission_1")
    term.hand_in("c", "d", fails=[DOT])
    term.edit(GRADER)
    printed = term.run()
    assert term.column("score") == ["100", "80", "80", "80", "100"]
    assert "Student d (00d): score from 100 to 80" in printed
    assert "Unchanged, so reused: 0." in printed and "earlier grader" not in printed
    shutil.rmtree(term.out / term.column("submission")[0])
    term.run()
    assert term.column("score") == ["100", "80", "80", "80", "100"]
    term.decide("choose", "00a", "--without", 1)
    assert term.column("score") == ["", "80", "80", "80", "100"]


def test_a_zipped_export_leaves_each_students_work_where_the_gradebook_says(term):
    term.run()
    for _ in range(2):
        term.run("--class", shutil.make_archive("class", "zip", term.export))
        found = [named_in(term.out / path) for path in term.column("path")]
        assert found == [[], [NORM], [NORM, DOT]] and len(term.graded) == 1
    assert not list(term.out.glob(".*"))


def test_a_zip_is_unpacked_again_only_if_something_has_changed(term, monkeypatch):
    term.run()
    write_files(term.folder, {"roster.csv": "SID\n00a\n00b\n00z"})
    export = shutil.make_archive("class", "zip", term.export)
    command = "--class", export, "--roster", "roster.csv"
    term.run(*command)
    before = contents(term.out)
    with monkeypatch.context() as patch:
        patch.delattr(imports, "read_download")
        printed = term.run(*command)
    assert "Handed in nothing: 1" in printed and "Matches nobody: 1" in printed
    assert contents(term.out) == before
    next(term.out.glob("*/work/*")).unlink()
    term.run(*command)
    assert contents(term.out) == before
    write_files(term.folder, {"roster.csv": "SID\n00a\n00b\n00c"})
    assert "Matches nobody" not in term.run(*command)


def test_a_zip_that_staff_have_unzipped_and_fixed_is_the_same_students(term):
    write_files(term.folder, {"class/a.zip": "", "class/b/vectors.py": ""})
    term.judge = lambda path: (
        grade_failing([]) if is_zipfile(path) else Grade(not_graded="It is no zip.")
    )
    term.run("--class", "class", status=1)
    (term.folder / "class/a.zip").unlink()
    write_files(term.folder, {"class/a/vectors.py": ""})
    term.run("--class", "class")
    assert term.column("submission", "score") == [("a", "100"), ("b", "100")]


def test_after_ctrl_c_the_gradebook_is_true_and_the_command_carries_on(term):
    judge, calls = term.judge, count(1)

    def interrupted(path):
        if next(calls) == 2:
            raise KeyboardInterrupt
        return judge(path)

    term.judge = interrupted
    assert "The same command carries on" in term.run(status=130)
    assert term.column("score") == ["100", "", ""]
    term.run()
    assert term.graded[1] == term.graded[0][1:]
    resumed, term.out = contents(term.out), term.folder / "unbroken"
    term.run()
    assert resumed == contents(term.out)


def test_the_disk_may_fill_at_any_write(term, monkeypatch):
    """A regrade is the harder case: there are earlier files to spoil."""
    term.settings(own="keep_higher_score = true")
    term.run()
    start = shutil.copytree(term.out, term.folder / "start")
    term.edit(GRADER)
    term.judge = lambda path: grade_failing([DOT])
    term.run()
    unbroken, rename = contents(term.out), Path.replace
    for writes in count():
        shutil.rmtree(term.out)
        shutil.copytree(start, term.out)
        left = iter(range(writes))

        def replace(path, target):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            if "Make room" not in term.run(status=None):
                break
        assert "score from 60 to 80" in term.run()
        assert contents(term.out) == unbroken
    assert writes > 5


def test_a_killed_run_once_resumed_equals_an_unbroken_one(tmp_path):
    slow = bodies({NORM: "return 1.0"}, bottom="__import__('time').sleep(0.1)")
    for name, files in {"a": solved(TOY), "b": slow, "c": slow}.items():
        write_files(tmp_path / "class" / name, files | {"name.txt": name})
    export = shutil.make_archive(tmp_path / "class", "zip", tmp_path / "class")

    def start(out):
        options = ["--course", TOY.settings_file, "--class", export, "--workers", "1"]
        return subprocess.Popen(
            [
                sys.executable,
                "-c",
                COMMAND,
                "grade",
                "hw0",
                *options,
                "--out",
                tmp_path / out,
            ],
            env=os.environ | {"TMPDIR": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def has_a_result():
        address = f"file:{tmp_path}/out/term.db?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
            return db.execute("SELECT number FROM results").fetchall()

    killed = start("out")
    while not has_a_result():
        assert killed.poll() is None, killed.stdout.read()
        time.sleep(0.005)
    killed.send_signal(signal.SIGSTOP)
    assert "Another command is working in" in start("out").communicate()[0]
    killed.kill()
    killed.wait()
    assert not (tmp_path / "out/grades.csv").exists()
    assert "Graded now: 2. Unchanged, so reused: 1." in start("out").communicate()[0]
    start("unbroken").communicate()
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")


def test_a_worker_can_read_nothing_of_the_class(tmp_path):
    out, export = tmp_path / "out", tmp_path / "class.zip"
    roster = write_files(tmp_path, {"roster.csv": "Name,SID\nStudent,a"}) / "roster.csv"
    write_files(out, {"marks.csv": "student,why-1\na,1"})
    secrets = [roster, export, out / "marks.csv", out / "term.db"]
    reads = [f"open('{secret}')" for secret in secrets]
    reads.append(f"__import__('os').listdir('{out}/term-files')")
    write_files(tmp_path / "class/a", bodies({}, bottom="\n".join(reads)))
    shutil.make_archive(tmp_path / "class", "zip", tmp_path / "class")
    [graded] = run_job(TOY, out, jobs.Given(export=export, roster=roster)).submissions
    feedback = (out / "a/feedback.txt").read_text()
    assert graded.raw == 100 and feedback.count("Permission denied") == len(reads)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("class.json", b'"format_version": 2', b'"format_version": 3', "newer"),
        ("term.db", b"SQLite format 3", b"Something else.", "If the file is damaged"),
    ],
)
def test_a_folder_that_cannot_be_read_whole_is_left_alone(term, file, old, new, words):
    term.run()
    write_files(term.out, {file: (term.out / file).read_bytes().replace(old, new)})
    before = contents(term.out), (term.out / "term.db").read_bytes()
    assert words in term.run(status=2)
    assert (contents(term.out), (term.out / "term.db").read_bytes()) == before


def test_the_folder_of_another_assignment_is_left_alone(term):
    term.run()
    term.edit("course.toml", "\n[assignments.quiz]\npoints = 10\n")
    before = contents(term.out)
    command = "grade", "quiz", "--class", "export", "--out", "out"
    assert "holds the grades of hw0_toy" in term.command(*command, status=2)
    assert contents(term.out) == before
