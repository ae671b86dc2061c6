"""The output folder: results, the gradebook and the report."""

import csv

import pytest

from autograder import jobs
from autograder.course.assignments import Course
from autograder.errors import AutograderError
from autograder.term.opening import open_session
from tests.engine.term import Term
from tests.engine.toy_course import DOT, NORM, TOY, bodies, changed_course
from tests.support import grade, grade_paths, run_job, solved, write_files

HOSTILE = "<script>alert(1)</script>"


def gradebook(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_whatever_a_student_wrote_stays_text(tmp_path):
    body = f"print({HOSTILE!r})\nraise ValueError('\\x1b[2J' + {HOSTILE!r})"
    names = ["=1+1", "<img src=x>", 'a,"b"\nc', "名前", "bad\udcff"]
    outcomes = grade(TOY, tmp_path, dict.fromkeys(names, bodies({DOT: body})))
    page = (tmp_path / "out/report.html").read_text()
    assert HOSTILE not in page and "<img" not in page and "&lt;script&gt;" in page
    assert {row["submission"] for row in gradebook(tmp_path / "out")} == {
        "'=1+1",
        "<img src=x>",
        'a,"b"\\nc',
        "名前",
        "bad\\udcff",
    }
    results = outcomes["名前"].results
    assert HOSTILE in outcomes["名前"].text and "\x1b" not in outcomes["名前"].text
    assert {each["output_format"] for each in [results, *results["tests"]]} == {"text"}


def test_one_bad_submission_stops_no_other_and_names_never_collide(tmp_path):
    write_files(tmp_path, {"b/work.zip": "not a zip"})
    write_files(tmp_path / "a/work", solved(TOY))
    write_files(tmp_path / "c/Work", bodies({NORM: "pass"}))
    paths = [tmp_path / name for name in ("a/work", "b/work.zip", "c/Work", "a/work")]
    grade_paths(TOY, paths, tmp_path / "out")
    rows = gradebook(tmp_path / "out")
    assert [(row["submission"], row["score"], row[NORM]) for row in rows] == [
        ("work", "100", "20"),
        ("work-2", "", ""),
        ("Work-3", "80", "0"),
    ]
    assert [row["source"] for row in rows] == [str(path) for path in paths[:3]]
    assert "cannot be read" in rows[1]["not_graded"]


def test_a_later_run_loses_no_grade(tmp_path):
    grade(TOY, tmp_path, {"a": solved(TOY), "b": solved(TOY)})
    ambiguous = {"vectors (1).py": "def norm(x): return 0"}
    grade(TOY, tmp_path, {"b": ambiguous, "late": bodies({NORM: "pass"})})
    rows = gradebook(tmp_path / "out")
    assert [row["score"] for row in rows] == ["100", "", "80"]
    (tmp_path / "in/b/vectors (1).py").unlink()
    restored = run_job(TOY, tmp_path / "out", jobs.Given([tmp_path / "in/b"]))
    assert restored.graded == 0
    assert [row["score"] for row in gradebook(tmp_path / "out")] == ["100", "100", "80"]


def test_a_regrade_never_replaces_a_namesakes_grade(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    first, second, third = (
        write_files(tmp_path / student / "work", {"vectors.py": fails})
        for student, fails in {"a": "", "b": DOT, "c": f"{DOT} {NORM}"}.items()
    )
    term.run(first, second)
    term.run(second)
    assert term.column("submission", "score") == [("work", "100"), ("work-2", "80")]
    assert "match hw0_toy work OTHER_STUDENT --attempt N" in term.run(third, status=1)
    assert term.column("score") == ["", "80"]
    term.decide("match", "work", "work-c", "--attempt", 2, "--new")
    assert term.column("score") == ["100", "80", "60"]


def test_two_scales_are_never_mixed(tmp_path):
    grade(TOY, tmp_path, {"a": bodies({NORM: "pass"})})
    edit = 'layers = "required"', 'layers = "extra"'
    homework = changed_course(tmp_path, {"course.toml": edit})
    course = Course(homework.settings_file, homework.layout)
    with open_session(tmp_path / "out", course) as session:
        jobs.update(session, jobs.Options())
    [row] = gradebook(tmp_path / "out")
    assert row["score"] == "" and row["waits_for"].startswith("a grade")
    grade(homework, tmp_path, {"b": bodies({NORM: "return None"})})
    first, second = (row["score"] for row in gradebook(tmp_path / "out"))
    assert first == second and first not in ("", "80")


def test_another_programs_results_are_never_overwritten(tmp_path):
    write_files(tmp_path, {"out/a/results.json": "{}"})
    with pytest.raises(AutograderError, match="not a result of this autograder"):
        grade(TOY, tmp_path, {"a": solved(TOY)})


@pytest.mark.parametrize(
    ("submission", "out", "words"),
    [
        ("nowhere", "out", "no folder or zip"),
        ("in/a", "in", "overlap"),
        ("in", "in", "overlap"),
    ],
)
def test_bad_paths_are_refused_before_anything_runs(tmp_path, submission, out, words):
    write_files(tmp_path / "in/a", solved(TOY))
    with pytest.raises(AutograderError, match=words):
        run_job(TOY, tmp_path / out, jobs.Given([tmp_path / submission]))
    assert not list(tmp_path.rglob("term.db"))


def test_a_students_own_settings_are_never_used(tmp_path):
    with pytest.raises(AutograderError, match="inside a submission"):
        run_job(TOY, tmp_path, jobs.Given([TOY.settings_file.parent]))
