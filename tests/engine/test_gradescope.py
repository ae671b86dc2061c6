"""The bundle, what a student sees before publication, lateness and the daily limit."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import msgspec
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import AutograderError, NotGraded
from autograder.gradescope import results
from autograder.gradescope.__main__ import grade_submission, grade_with_previews, main
from autograder.gradescope.bundle import write_bundle
from autograder.gradescope.metadata import EXTENSIONS, Metadata, allowance, lateness
from autograder.grading.pool import Job
from tests.engine import whole_term
from tests.engine.toy_course import DOT, NORM, NORMALIZE, TOY, bodies, changed_course
from tests.support import grade, python, write_files

NOW = datetime(2027, 2, 7, 12, tzinfo=UTC)
DUE = "2027-02-05T23:59:00.000000-05:00"  # NOW is 31 hours later.
LATER_TESTS = '''

from gradescope_utils.autograder_utils.decorators import visibility


@part("vectors.norm")
@weight(2)
@visibility("after_published")
def test_long(compare, rng):
    """A long vector works."""
    x = vector(rng, 20)
    compare(lambda hw: hw.vectors.norm(x))


@part("vectors.dot")
@weight(2)
@visibility("after_due_date")
def test_short(compare, rng):
    """A short vector works."""
    x = vector(rng, 2)
    compare(lambda hw: hw.vectors.dot(x, x))
'''
RIGHT_NORM = "return math.sqrt((x * x).sum())"
FORKS = "import os\nos.fork()"
HELD = {
    "held": bodies({DOT: FORKS}),
    # Only the reference's norm lets it get as far as that.
    "held-later": bodies({NORM: "1 / 0", NORMALIZE: f"norm(x)\n{FORKS}"}),
    "not-held": bodies({NORM: "1 / 0", NORMALIZE: "norm(x)"}),
}
SUBMISSIONS = {
    "right": bodies({}),
    # These two give the same answers until the reference's norm stands in.
    "rescued": bodies({NORM: "return 2.0", NORMALIZE: "return x / norm(x)"}),
    "not-rescued": bodies({NORM: "return 2.0", NORMALIZE: "return x / 2.0"}),
    "fails-unseen": bodies({NORM: f"assert len(x) < 20\n{RIGHT_NORM}"}),
    "spoils-unseen": bodies(
        {NORM: f"if len(x) == 20:\n    torch.set_grad_enabled(False)\n{RIGHT_NORM}"}
    ),
    "fails-when-due": bodies({DOT: "return (x * y).sum() + (len(x) == 2)"}),
}


def course(folder, tables="", homework=""):
    top = f'time_zone = "America/New_York"\n{tables}\n[homeworks.hw0_toy]\n{homework}\n'
    return changed_course(
        folder,
        {
            "course.toml": ("[limits]", f"{top}[limits]"),
            "autograder/graders/hw0_toy/test_vectors.py": LATER_TESTS,
        },
    )


def metadata(users=(), earlier=()):
    return {
        "id": 1,
        "created_at": NOW.isoformat(),
        "assignment": {"due_date": DUE, "late_due_date": None, "total_points": "100.0"},
        "users": list(users),
        "previous_submissions": list(earlier),
    }


def parsed(**fields):
    return msgspec.convert(metadata(**fields), Metadata, strict=False)


def hours_ago(hours, score="50.0", **more):
    return {"submission_time": (NOW - timedelta(hours=hours)).isoformat()} | {
        "score": score,
        **more,
    }


def seen(outcome, *visibilities):
    """Return all that Gradescope shows while the entries for publication are held."""
    shown = [test for test in outcome["tests"] if test["visibility"] in visibilities]
    assert len(shown) < len(outcome["tests"])  # Or it would show the total too.
    return outcome["output"], outcome.get("leaderboard"), shown


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    return course(tmp_path_factory.mktemp("course"), "[late]\npercent_per_day = 10")


@pytest.fixture(scope="module")
def grades(homework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    paths = {
        name: write_files(folder / name, f) for name, f in (SUBMISSIONS | HELD).items()
    }
    return dict(grade_with_previews(Job(homework, paths, folder, lanes=1)))


@pytest.fixture(scope="module")
def outcomes(homework, grades):
    return {
        name: msgspec.to_builtins(results.graded(each, homework, None, None))
        for name, each in grades.items()
    }


@pytest.fixture
def home(homework, tmp_path):
    """Gradescope's /autograder, with the bundle unpacked."""
    write_bundle(homework, tmp_path / "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "home/source")
    files = {"submission_metadata.json": json.dumps(metadata()), "results/stdout": ""}
    return write_files(tmp_path / "home", files)


def start(home, files):
    write_files(home / "submission", files)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "autograder.gradescope", "hw0_toy", home],
        env=os.environ | {"PYTHONPATH": f"{home}/source/course:{coursekit_of(home)}"},
    )


def coursekit_of(home):
    """Move coursekit out from among the secrets, as setup.sh does."""
    libraries = write_files(home.with_name("libraries"), {})
    (home / "source/coursekit").rename(libraries / "coursekit")
    return libraries


def outcome_of(run, home):
    assert run.wait() == 0
    return json.loads((home / "results/results.json").read_bytes())


def test_a_hold_is_told_at_once_and_the_score_so_far_only_to_staff(outcomes):
    held = outcomes["held"]
    assert held["score"] == -1 and held["extra_data"]["score_so_far"] == 71.43
    assert "needs a process" in held["output"] and "deadline stands" in held["output"]
    [entry] = held["tests"]
    assert entry["visibility"] == "hidden" and "71.43" in entry["output"]


def test_a_hold_that_a_second_chance_finds_is_not_told(outcomes):
    held, other = outcomes["held-later"], outcomes["not-held"]
    assert seen(held, "visible", "after_due_date") == seen(
        other, "visible", "after_due_date"
    )
    assert "needs a process" in held["extra_data"]["not_graded"] and held["score"] < 0


def test_scores_and_statuses_are_those_of_a_local_run(homework, outcomes, tmp_path):
    for name, local in grade(homework, tmp_path, SUBMISSIONS, workers=1).items():
        scored = [test for test in outcomes[name]["tests"] if "score" in test]
        assert outcomes[name]["score"] == local.score
        assert [(t["name"], t["status"], t["score"]) for t in scored] == [
            (t["name"], t["status"], t["score"]) for t in local.results["tests"]
        ]


def test_a_second_chance_changes_nothing_that_is_seen(outcomes):
    rescued, other = outcomes["rescued"], outcomes["not-rescued"]
    assert rescued["score"] > other["score"]
    before_publication = "visible", "after_due_date"
    assert seen(rescued, *before_publication) == seen(other, *before_publication)
    summary, *parts = seen(rescued, "visible")[2]
    assert f"Fix first: {NORM}.\n" in summary["output"]
    assert f"Fix {NORM} first." in parts[1]["output"]


@pytest.mark.parametrize("name", ["fails-unseen", "spoils-unseen", "fails-when-due"])
def test_a_test_that_is_not_visible_changes_nothing_that_is_seen(outcomes, name):
    assert seen(outcomes[name], "visible") == seen(outcomes["right"], "visible")
    assert outcomes[name]["score"] < 100 or name == "spoils-unseen"


def test_a_test_shows_when_its_time_comes(outcomes):
    _, entry = seen(outcomes["fails-when-due"], "after_due_date")[2]
    assert entry["status"] == "failed" and "A short vector" in entry["output"]
    assert seen(outcomes["fails-unseen"], "after_due_date") == seen(
        outcomes["right"], "after_due_date"
    )


@pytest.mark.parametrize(
    ("setting", "previews", "grade_shows"),
    [
        ("after_due_date", ("after_due_date",), "after_published"),
        ("after_published", (), "after_published"),
        ("hidden", (), "hidden"),
    ],
)
def test_the_settings_hold_feedback_back(
    grades, tmp_path, setting, previews, grade_shows
):
    homework = course(tmp_path, f'[gradescope]\nvisibility = "{setting}"')
    assert results.previews_for(homework) == previews
    outcome = msgspec.to_builtins(results.graded(grades["right"], homework, None, None))
    scored = [test for test in outcome["tests"] if "score" in test]
    assert {test["visibility"] for test in scored} == {grade_shows}
    assert ("score shows when" in outcome["output"]) == (setting != "hidden")


def test_no_total_is_promised_while_any_test_is_hidden(homework, grades):
    right = grades["right"]
    first, *others = right.parts
    cases = tuple(replace(each, visibility="hidden") for each in first.cases)
    hiding = replace(right, parts=(replace(first, cases=cases), *others))
    assert (
        "will show no total" in results.graded(hiding, homework, None, None)["output"]
    )


def test_the_bundle_grades_by_itself_and_keeps_the_metadata_from_students(home):
    body = f"open({str(home / 'submission_metadata.json')!r})"
    outcome = outcome_of(start(home, bodies({DOT: body})), home)
    assert "PermissionError" in json.dumps(seen(outcome, "visible"))
    assert (outcome["extra_data"]["raw"], outcome["score"]) == (71.43, 57.14)
    assert "2 days late. That costs 20%" in outcome["output"]
    total = sum(test.get("score", 0) for test in outcome["tests"])
    assert total == pytest.approx(57.14, abs=0.01)


def test_our_deadline_is_no_zero_and_leaves_nothing_running(home):
    run = start(home, bodies({}))
    while not (hosts := psutil.Process(run.pid).children()):
        time.sleep(0.02)
    time.sleep(0.2)
    run.terminate()
    outcome = outcome_of(run, home)
    assert outcome["score"] == -1
    assert outcome["output"].startswith("NOT GRADED. Grading did not finish in time")
    assert not hosts[0].is_running()


def test_a_broken_bundle_is_no_zero(home):
    (home / "source/course/course.toml").write_text("seed =")
    outcome = outcome_of(start(home, {}), home)
    assert outcome["score"] == -1 and "not_graded" in outcome["extra_data"]


@pytest.mark.parametrize("text", ["", "{}", '{"created_at": "2027-02-07T12:00:00"}'])
def test_unreadable_metadata_is_not_guessed_at(homework, tmp_path, text):
    write_files(tmp_path, {"submission_metadata.json": text})
    with pytest.raises(NotGraded, match="cannot read submission_metadata"):
        grade_submission(homework, tmp_path)


def test_the_command_writes_one_homeworks_bundle(tmp_path):
    run = python(
        "-m", "autograder", "bundle", "hw2", "--out", tmp_path / "a.zip", cwd="."
    )
    assert "SOLUTIONS" in run.stdout
    archive = zipfile.ZipFile(tmp_path / "a.zip")
    for script in ("setup.sh", "run_autograder"):
        assert archive.getinfo(script).external_attr >> 16 & 0o100
        subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
    assert b" 555 " in archive.read("run_autograder")
    assert json.loads(archive.read("unfinished.json"))["score"] == -1
    assert archive.read("course/solutions/hw2_transformers/bpe.py")
    assert not archive.read("course/solutions/hw1_ngrams/ngrams.py")
    assert not [name for name in archive.namelist() if "right_answers" in name]


def test_only_a_bundle_is_overwritten(tmp_path):
    write_bundle(TOY, tmp_path / "a.zip")
    first = (tmp_path / "a.zip").read_bytes()
    write_bundle(TOY, tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == first
    write_files(tmp_path, {"class.zip": "The only copy."})
    for name, words in {"class.zip": "no bundle", "folder": "must name a zip"}.items():
        with pytest.raises(AutograderError, match=words):
            write_bundle(TOY, tmp_path / name)


def user(due=DUE, email="student1@example.edu"):
    return {"email": email, "id": 7, "assignment": {"due_date": due}}


EXTENDED = user("2027-02-06T23:59:00-05:00", "student2@example.edu")
OWN_DUE = "due = 2027-02-03 23:59:00\n"


@pytest.mark.parametrize(
    ("settings", "users", "days"),
    [
        ("", [], 2),
        ("", [{"email": "student1@example.edu"}], 2),
        ("", [EXTENDED], 1),
        ("", [user(), EXTENDED], 1),
        (OWN_DUE, [user()], 4),
        (OWN_DUE, [EXTENDED], 1),
        (OWN_DUE + 'extensions = {"Student1@example.edu" = 3}', [user()], 1),
        (OWN_DUE + 'extensions = {"student2@example.edu" = 9}', [user(), EXTENDED], 0),
        (OWN_DUE + 'extensions = {"student3@example.edu" = 9}', [user()], 4),
    ],
)
def test_each_user_has_their_own_due_date(tmp_path, settings, users, days):
    late = lateness(parsed(users=users), course(tmp_path, homework=settings))
    assert late.penalty.days == days


def test_where_free_days_may_apply_the_score_has_no_penalty(tmp_path, grades):
    homework = course(tmp_path, "[late]\npercent_per_day = 10\nfree_days = 1", OWN_DUE)
    late = lateness(parsed(users=[user()]), homework)
    outcome = results.graded(grades["fails-when-due"], homework, late, None)
    assert "4 days late. The score here is before any late penalty" in outcome["output"]
    assert outcome["score"] == outcome["extra_data"]["raw"] > 0


def test_an_extension_that_gradescope_cannot_match_is_refused(tmp_path):
    homework = course(tmp_path, homework=OWN_DUE + "extensions = {s1234 = 3}")
    with pytest.raises(AutograderError, match="Name them by their email"):
        write_bundle(homework, tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("earlier", "used"),
    [
        ([hours_ago(24), hours_ago(1)], 1),
        ([hours_ago(2), hours_ago(1)], 2),
        ([hours_ago(3, "-1.0"), hours_ago(2, 0, autograder_error=True)], 0),
        ([hours_ago(3, None), hours_ago(-1), hours_ago(0)], 0),
        ([hours_ago(26), hours_ago(25), hours_ago(5), hours_ago(4)], 0),
    ],
)
def test_only_submissions_that_were_graded_count_towards_the_limit(earlier, used):
    assert allowance(parsed(earlier=earlier), limit=2).used == used


def test_a_submission_over_the_limit_keeps_the_best_score_unseen(tmp_path):
    homework = course(tmp_path, "[gradescope]\nsubmissions_per_day = 2")

    def outcome(*scores):
        earlier = [hours_ago(hours, score) for hours, score in enumerate(scores, 1)]
        file = {"submission_metadata.json": json.dumps(metadata(earlier=earlier))}
        return grade_submission(homework, write_files(tmp_path, file))

    assert outcome("40.0", "90.5")["score"] == 90.5
    assert seen(outcome(1, 1), "visible") == seen(outcome(100, 3), "visible")
    assert "again after 2027-02-08 05:00 EST" in outcome(1, 1)["output"]


class Uploads:
    """One student's, an hour apart, where Gradescope keeps scores as `kept` says."""

    def __init__(self, folder, monkeypatch, grades, kept):
        self.home, self.kept, self.earlier = folder / "home", kept, []
        homework = course(folder, "[gradescope]\nsubmissions_per_day = 2")
        homework.settings_file.with_name(EXTENSIONS).write_text("{}")
        right = grades["right"]
        nothing = [replace(x, cases=tuple(map(failed, x.cases))) for x in right.parts]
        self.grades = grades | {"zero": replace(right, parts=tuple(nothing))}
        module = "autograder.gradescope.__main__"
        monkeypatch.setattr(f"{module}.load_homework", lambda name: homework)
        monkeypatch.setattr(f"{module}.grade_with_previews", self.judge)
        monkeypatch.setattr(signal, "signal", lambda *_: None)

    def judge(self, job):
        if self.name == "killed":
            raise KeyboardInterrupt
        return [("submission", self.grades.get(self.name, NotGraded("It broke.")))]

    def send(self, name):
        self.name, now = name, NOW + timedelta(hours=len(self.earlier))
        facts = metadata(earlier=self.earlier) | {"created_at": now.isoformat()}
        files = {"submission_metadata.json": json.dumps(facts), "results/stdout": ""}
        with suppress(KeyboardInterrupt):
            main("hw0", write_files(self.home, files))
        outcome = json.loads((self.home / "results/results.json").read_bytes())
        self.earlier = [each | {"results": {}} for each in self.earlier]
        written = now.astimezone(timezone(timedelta(hours=-8))).isoformat()
        score = self.kept(outcome["score"])
        self.earlier += [
            {"submission_time": written, "score": score, "results": outcome}
        ]
        return outcome


def failed(case):
    return replace(case, passed=False, score=0)


@pytest.fixture(
    params=[str, lambda x: max(x, 0), lambda x: x if x >= 0 else None],
    ids=["negatives-kept", "negatives-as-0", "negatives-dropped"],
)
def uploads(request, tmp_path, monkeypatch, grades):
    return Uploads(tmp_path, monkeypatch, grades, request.param)


def test_an_upload_that_was_not_graded_costs_no_try_and_a_true_zero_does(uploads):
    assert "submission 1 of 2" in uploads.send("zero")["output"]
    for name in ("broken", "held", "killed"):
        assert uploads.send(name)["output"].startswith("NOT GRADED")
    assert "submission 2 of 2" in uploads.send("right")["output"]
    for _ in range(2):
        over = uploads.send("zero")
        assert "over the limit" in over["output"] and over["score"] == 100


def test_a_secret_hold_buys_no_try_and_is_not_carried_over_as_a_score(uploads):
    uploads.send("held-later")
    assert "submission 2 of 2" in uploads.send("zero")["output"]
    over = uploads.send("right")
    assert "over the limit" in over["output"] and "held" not in over["output"]
    assert over["score"] < 0 and "NOT GRADED" in over["tests"][0]["output"]
    uploads.earlier[0]["score"] = 90  # Staff have regraded it.
    assert uploads.send("right")["score"] == 90


@pytest.mark.parametrize("lost", [None, {}, [], {"extra_data": {"tested": [3]}}])
def test_a_lost_history_costs_the_student_nothing(lost):
    earlier = [hours_ago(3, 40), hours_ago(2, 0), hours_ago(1, 0, results=lost)]
    left = allowance(parsed(earlier=earlier), limit=2)
    assert (left.used, left.best_score) == (1, 40)


@pytest.mark.parametrize("score", [-1, -2, 0])
def test_an_export_is_graded_afresh_whatever_its_scores(tmp_path, monkeypatch, score):
    term = whole_term.WholeTerm(tmp_path, monkeypatch)
    files = whole_term.gradescope(("a", 4, whole_term.work()))
    files["submission_metadata.yml"] += f"  :score: {score}.0\n"
    term.grade("hw0", files)
    assert term.cells("hw0", "code") == ["100"]


@given(st.lists(st.integers(1, 100), unique=True), st.integers(1, 4))
def test_no_24_hours_hold_more_graded_submissions_than_the_limit(hours, limit):
    everything = parsed(earlier=map(hours_ago, hours))
    tested = []
    for time_ in sorted(
        each.submission_time for each in everything.previous_submissions
    ):
        everything.created_at = time_
        recent = [each for each in tested if time_ - each < timedelta(hours=24)]
        assert allowance(everything, limit).is_spent == (len(recent) == limit)
        tested += [time_] * (len(recent) < limit)
