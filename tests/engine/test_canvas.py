"""Canvas, with files and through a stand-in for its API."""

import logging
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from autograder import cli
from autograder.grading.launch import Host
from tests.engine.canvas_server import TOKEN, StandIn
from tests.engine.downloads import zipped
from tests.engine.term import contents, read_csv
from tests.engine.whole_term import WholeTerm, work
from tests.support import write_files

BLANK = work(first="", second="")  # So no score waits for a mark.
EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section,Homework 0 (55)
    Points Possible,,,,,10.00
Student A,7,001,a,Morning,
Student B,8,002,b,Morning,"""


@pytest.fixture
def term(tmp_path, monkeypatch):
    return WholeTerm(tmp_path, monkeypatch)


@pytest.fixture
def canvas(term, monkeypatch):
    server = StandIn()
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    connect(term, server.url)
    yield server
    server.close()


@pytest.fixture
def pulled(term, canvas):
    """A is on time, B is a day late, and C handed in nothing."""
    canvas.submit([7], 5, BLANK)
    canvas.submit([8], 6, BLANK)
    term.command("pull", "hw0")


def connect(term, url, more="assignments.hw0 = 55", **settings):
    term.configure(more=f'[canvas]\nurl = "{url}"\ncourse = 1\n{more}', **settings)


def upload(term):
    rows = read_csv(term.of("hw0") / "upload/canvas.csv")
    return [(row["Student"], [*row.values()][-1]) for row in rows]


def push(term, *more, status=0):
    return term.command("push", "hw0", "--yes", *more, status=status)


def test_only_a_new_column_has_points_possible(term):
    term.grade("hw0", {"studenta_7_901_hw.zip": zipped(BLANK)}, roster=True)
    printed = term.command("excuse", "hw0", "002") + term.grade("hw0")
    assert "late policy" in printed
    assert upload(term)[0] == ("Points Possible", "105")
    term.command("set", "hw0", "001", "total_override", 105)
    write_files(term.folder, {"roster.csv": EXPORT})
    term.grade("hw0", roster=True)
    assert upload(term) == [("Student A", "10"), ("Student B", "EX")]


@pytest.mark.parametrize("route", ["download", "pull"])
def test_marks_on_anonymous_work_follow_it_once_it_has_a_name(term, canvas, route):
    data = zipped(work())
    printed = term.grade("hw0", {"anon_aB3dE_901_hw.zip": data}, roster=True)
    assert "post the assignment's grades" in printed
    assert "autograder match" not in printed and "autograder zero" not in printed
    term.command("set", "hw0", "anon_aB3dE", "total_override", 7)
    canvas.submit([8], 5, {"hw.zip": data})
    canvas.column["anonymize_students"] = True
    assert "anonymously" in term.command("pull", "hw0", status=2)
    canvas.column["anonymize_students"] = False
    if route == "pull":
        term.command("pull", "hw0")
    else:
        term.grade("hw0", {"studentb_8_901_hw.zip": data})
    assert term.cells("hw0", "final") == ["", "7", ""]
    assert upload(term)[1:] == [("Student B", "7")]


def test_a_pull_has_times_and_own_due_dates_and_repeats_as_nothing(term, canvas):
    connect(term, canvas.url, top="late.grace_minutes = 15")
    canvas.submit([7], 4, BLANK | {"vectors.py": "vectors.dot"})
    canvas.submit([7], 6, {"vectors-1.py": ""}, hour=0)
    canvas.submit([8, 9], 8, BLANK)
    canvas.dues[9] = "2027-02-07T23:59:59Z"
    term.command("pull", "hw0")
    assert term.cells("hw0", "days_late") == ["0", "3", "1"]
    assert len(set(term.cells("hw0", "score"))) == 1
    before = contents(term.home), term.command("history"), len(canvas.tokens_elsewhere)
    term.command("pull", "hw0")
    after = contents(term.home), term.command("history"), len(canvas.tokens_elsewhere)
    assert before == after and not canvas.writes


def test_a_pull_says_where_canvas_differs(term, canvas):
    canvas.submit([7, 9], 8, BLANK)
    canvas.column["due_at"] = canvas.dues[7] = "2027-02-07T23:59:59Z"
    canvas.dues[9] = None
    assert "The later one counts" in term.command("pull", "hw0")
    assert term.cells("hw0", "days_late")[::2] == ["1", "0"]


@pytest.mark.parametrize("pull_first, as_zip", [(True, False), (False, True)])
def test_a_pull_and_a_download_agree(term, canvas, pull_first, as_zip):
    canvas.submit([7], 4, BLANK | {"vectors.py": "vectors.dot"})
    canvas.submit([7], 7, {"vectors-1.py": "", "answers-1.md": BLANK["answers.md"]})
    files = {
        "studenta_LATE_7_903_vectors-1.py": "",
        "studenta_LATE_7_904_answers-1.md": BLANK["answers.md"],
    }
    download = term.download(files, as_zip)
    steps = [["pull", "hw0"], ["grade", "hw0", "--class", download]]
    for step in steps if pull_first else reversed(steps):
        term.command(*step)
    days, final, folder = term.cells("hw0", "days_late", "final", "submission")[0]
    assert (days, folder) == ("2", "studenta_7") and final
    assert len(term.cells("hw0", "final")) == 3


def test_what_staff_did_to_downloaded_work_outlasts_a_pull(term, canvas):
    data = zipped(BLANK | {"vectors.py": "vectors.dot"})
    canvas.submit([7], 4, {"old.zip": zipped(BLANK | {"vectors.py": "# old"})})
    canvas.submit([7], 8, {"hw.zip": data})
    term.grade("hw0", {"studenta_LATE_7_902_hw.zip": data}, roster=True)
    term.command("fix", "hw0", "001", write_files(term.folder / "fixed", BLANK))
    term.command("set", "hw0", "001", "days_late", 1)
    before = term.cells("hw0", "score", "days_late", "final")
    term.command("pull", "hw0")
    assert term.cells("hw0", "score", "days_late", "final") == before and before[0][2]


def test_an_edit_of_an_unzipped_download_outlasts_a_pull(term, canvas):
    canvas.submit([7], 4, {"vectors.py": "vectors.dot"})
    folder = term.download({"studenta_7_901_vectors.py": "vectors.dot"}, as_zip=False)
    term.command("grade", "hw0", "--class", folder, "--roster", "roster.csv")
    write_files(folder, {"studenta_7_901_vectors.py": ""})
    term.command("grade", "hw0", "--class", folder)
    before = term.cells("hw0", "score")
    term.command("pull", "hw0")
    assert term.cells("hw0", "score") == before


def test_a_group_is_one_submission_and_each_member_has_their_own_grade(term, canvas):
    canvas.column["group_category_id"], canvas.groups = 4, {"Owls": [7, 8], "L": [9]}
    canvas.submit([7, 8], 7, BLANK)
    canvas.dues[8] = "2027-02-09T23:59:59Z"
    term.command("pull", "hw0")
    files = {f"owls_LATE_8_{901 + n}_{x}": BLANK[x] for n, x in enumerate(BLANK)}
    term.grade("hw0", files)
    assert term.cells("hw0", "submission") == ["owls_7", "owls_7", ""]
    assert "individually" in push(term)
    finals = [float(each) for each in term.cells("hw0", "final")[:2]]
    assert finals[0] < finals[1]
    assert canvas.scores() == [*(x / 5 for x in finals), None]


def test_a_lost_file_holds_one_student_and_a_failure_keeps_nothing(term, canvas):
    canvas.submit([7], 5, BLANK)
    canvas.submit([8], 5, BLANK)
    canvas.faults = [("files/903", (500, {}, b""))]
    assert "carries on" in term.command("pull", "hw0", status=2)
    assert not list(term.home.rglob("*.*"))
    canvas.faults = [("files/903", (404, {}, b""))]
    assert "could not be fetched" in term.command("pull", "hw0", status=1)
    assert [bool(each) for each in term.cells("hw0", "final")] == [True, False, False]
    term.command("pull", "hw0")
    assert all(term.cells("hw0", "final")[:2])


def test_a_push_shows_asks_sends_and_repeats_as_nothing(term, canvas, pulled):
    result = CliRunner().invoke(cli.app, ["push", "hw0"], input="n\n")
    assert "Student A (001): from none to 20, feedback" in result.output
    assert "Student C (003): waits for a hand-in" in result.output
    assert result.exit_code == 1 and not canvas.writes
    assert CliRunner().invoke(cli.app, ["push", "hw0"], input="y\n").exit_code == 0
    assert canvas.scores() == [20, 18, None]  # Canvas took no point from B.
    assert "20 / 21" in canvas.comments[7][0]["comment"] and not canvas.comments[9]
    before = canvas.writes, term.command("history", "001")
    assert "Nothing to change" in push(term)
    assert (canvas.writes, term.command("history", "001")) == before
    assert "Not as uploaded" in term.command("excuse", "hw0", "002")
    push(term)
    assert canvas.grades[8] == "EX" and "Not as uploaded" not in term.grade("hw0")


def test_nothing_is_sent_if_canvas_changed_meanwhile(term, canvas, pulled, monkeypatch):
    monkeypatch.setattr(typer, "confirm", lambda *a, **k: canvas.grades.update({7: 3}))
    assert "changed meanwhile" in term.command("push", "hw0", status=2)
    assert not canvas.writes


def test_work_that_is_no_longer_excused_has_one_penalty(term, canvas, pulled):
    canvas.grades[8] = "EX"
    push(term, "--overwrite", "all")
    assert canvas.scores() == [20, 18, None]


def test_canvas_keeps_its_late_policy_if_it_is_the_only_one(term, canvas, pulled):
    connect(term, canvas.url, hw0="percent_per_day = 0")
    assert "Canvas's own still applies" in push(term)
    assert canvas.scores() == [20, 19, None] and "Nothing to change" in push(term)


@pytest.mark.parametrize("theirs", [9.5, None])
def test_a_grade_that_was_changed_in_canvas_is_left_alone(term, canvas, pulled, theirs):
    push(term)
    canvas.grades[7] = theirs
    term.command("set", "hw0", "002", "total_override", 0)
    assert "there, 20 here" in push(term)
    assert canvas.grades == {7: theirs, 8: 0}
    push(term, "--overwrite", "001")
    assert canvas.scores() == [20, 0, None]


def test_a_grade_from_our_own_file_is_not_taken_for_anothers(term, canvas, pulled):
    canvas.grades[7] = 20
    term.command("uploaded", "hw0")
    term.command("set", "hw0", "001", "total_override", 105)
    push(term)
    assert canvas.grades[7] == 21


def test_a_push_leaves_out_work_that_came_since_the_pull(term, canvas, pulled):
    term.command("zero", "hw0")
    canvas.submit([7], 9, BLANK)
    canvas.submit([9], 9, BLANK)
    assert push(term).count("has newer work") == 2
    assert canvas.scores() == [None, 18, None]


@pytest.mark.parametrize("step", ["update_grades", "progress", "PUT .*/7$"])
def test_a_push_that_failed_halfway_carries_on(term, canvas, pulled, step):
    canvas.faults = [(step, (500, {}, b""))]
    assert "carries on" in push(term, status=2)
    term.command("set", "hw0", "001", "total_override", 105)
    push(term)
    assert canvas.scores() == [21, 18, None]
    assert [len(canvas.comments[each]) for each in (7, 8)] == [1, 1]


def test_a_job_that_fails_halfway_is_checked(term, canvas, pulled):
    canvas.locked = {8}
    assert "for Student B (002)." in push(term, status=2)
    assert canvas.comments[7] and not canvas.comments[8]
    canvas.locked = set()
    push(term)
    assert canvas.scores() == [20, 18, None] and len(canvas.comments[7]) == 1


def test_a_slow_job_is_waited_for_and_never_sent_twice(term, canvas, pulled):
    connect(term, canvas.url, "assignments.hw0 = 55\nwait_seconds = 0.05")
    canvas.polls_needed = 4
    assert "still entering" in push(term, status=2)
    connect(term, canvas.url)
    push(term)
    assert canvas.scores() == [20, 18, None]
    assert sum("update_grades" in each for each in canvas.writes) == 1


def test_throttled_requests_are_sent_again(term, canvas, pulled):
    words = b"403 Forbidden (Rate Limit Exceeded)"
    canvas.faults = [("submissions$", (403, {}, words)), ("POST", (429, {}, words))]
    push(term)
    assert canvas.scores() == [20, 18, None] and not canvas.faults
    connect(term, canvas.url, "assignments.hw0 = 55\nwait_seconds = 0.05")
    canvas.faults = [("", (429, {}, words))] * 9
    assert "too busy" in push(term, status=2)


def test_a_column_that_cannot_take_the_grade_is_refused(term, canvas, pulled):
    usual = canvas.column
    for change, words in [
        ({"points_possible": 0}, "no scale"),
        ({"grading_type": "pass_fail"}, "no scale"),
        ({"published": False}, "publish"),
        ({"moderated_grading": True}, "moderated"),
    ]:
        canvas.column = usual | change
        assert words in push(term, status=2)
    connect(term, canvas.url, hw0='gradebook = { code = "Code" }')
    assert "whole grade" in push(term, status=2) and not canvas.writes


def test_what_is_missing_is_named(term, canvas, monkeypatch):
    def refusal():
        return term.command("pull", "hw0", status=2)

    connect(term, canvas.url, "")
    assert "55 is Problem set" in refusal()
    for url in ["ftp://127.0.0.1", f"{canvas.url}/api/v1", "http://127.0.0.2:1"]:
        connect(term, url)
        assert "must be an https address" in refusal()
    connect(term, canvas.url)
    for token, words in [("old~Zq9x", "expired"), ("a\nZq9x", "Put"), ("", "Put")]:
        monkeypatch.setenv("CANVAS_TOKEN", token)
        assert words in (printed := refusal()) and "Zq9x" not in printed
    monkeypatch.setitem(sys.modules, "canvasapi", None)
    assert "'.[canvas]'" in refusal()


def test_the_token_goes_to_canvas_alone(term, canvas, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("http_proxy", canvas.store_url)
    monkeypatch.setenv("no_proxy", "")
    canvas.submit([7], 5, BLANK)
    canvas.history[7][0]["attachments"][0]["url"] = f"{canvas.store_url}/901"
    elsewhere = f"{canvas.store_url}/901"
    printed = ""
    for reply in [
        (302, {"Location": elsewhere}, b""),
        (200, {"Link": f'<{elsewhere}>; rel="next"'}, []),
        (200, {}, TOKEN.encode()),
        (400, {}, TOKEN.encode()),
    ]:
        canvas.faults = [("users", reply)]
        printed += term.command("pull", "hw0", status=2)
    printed += term.command("pull", "hw0") + push(term)
    assert canvas.tokens_elsewhere == [None, None]
    files = (each for each in term.folder.rglob("*") if each.is_file())
    assert not any(TOKEN.encode() in each.read_bytes() for each in files)
    assert TOKEN[-4:] not in printed + caplog.text


def test_the_grading_process_does_not_get_the_token(monkeypatch):
    started = []
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append((a, k)))
    Host().lines[0].close()
    assert started[0][1]["env"] and TOKEN not in str(started)


def test_other_commands_do_not_load_canvasapi():
    modules = "autograder.cli, autograder.publish.release, autograder.gradescope.bundle"
    code = f"import sys, {modules}; sys.exit('canvasapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
