"""Folders of repositories, as Classroom 50 and GitHub Classroom clone them."""

import pytest

from tests.engine.term import read_csv
from tests.engine.whole_term import WholeTerm
from tests.support import write_files

COMMIT = "0000 1111 A <a@example.edu> 1801000000 +0000\tcommit: Well on time\n"


@pytest.fixture
def term(tmp_path, monkeypatch):
    return WholeTerm(tmp_path, monkeypatch)


def enrol(term, *usernames, column="team", cells="   ", github="github_id"):
    lines = [f"username,first_name,last_name,email,section,{github},{column}"]
    for letter, name, cell in zip("ABC", usernames, cells, strict=False):
        lines.append(f"{name},Student,{letter},{letter}@example.edu,1,,{cell}")
    write_files(term.folder, {"roster.csv": "\n".join(lines)})


def clones(*names, code=""):
    files = {"hw0_toy/vectors.py": code, ".git/logs/HEAD": COMMIT}
    return {f"{name}/{path}": text for name in names for path, text in files.items()}


def owners(term, *names):
    """Return the folder that each student of the roster was given."""
    files = {}
    for name in names:
        files |= clones(name, code=f"# {name}")
    term.grade("hw0", files, roster=True)
    found = term.cells("hw0", "student", "submission")
    return [folder for student, folder in found if student.startswith("Student ")]


@pytest.mark.parametrize(
    ("usernames", "folders", "given"),
    [
        ("x-y Z", "nlp-hw0-x-y nlp-hw0-z", "nlp-hw0-x-y nlp-hw0-z"),
        ("x-y y", "nlp-set-a-x-y nlp-set-a-y", "nlp-set-a-x-y nlp-set-a-y"),
        ("x-y y", "nlp-hw0-x-y", "nlp-hw0-x-y -"),
        ("x-y y z", "set-x-y set-z", "set-x-y - set-z"),
        ("x-y x-z y", "set-x-y set-x-z", "set-x-y set-x-z -"),
        ("x y", "am-hw0-x pm-hw0-y", "am-hw0-x pm-hw0-y"),
        ("x y z", "set-x set-y starter", "set-x set-y -"),
        # The end of a username that is not on the roster is nobody's.
        ("y z", "hw0-x-y hw0-z", "- hw0-z"),
        ("y z", "hw0-x-y", "- -"),
        ("x y z", "hw0-w-x hw0-w-y hw0-z", "- - -"),
        ("x-y y", "set-x-y", "- -"),
        ("x y", "hw0-x-1 hw0-y", "- hw0-y"),
    ],
)
def test_a_clone_goes_to_its_username_or_to_nobody(term, usernames, folders, given):
    enrol(term, *usernames.split())
    assert [each or "-" for each in owners(term, *folders.split())] == given.split()


def test_only_a_github_username_ends_a_folders_name(term):
    enrol(term, "x", "y", github="year")
    assert owners(term, "hw0-x", "hw0-y") == ["", ""]


def test_a_folder_that_is_a_students_name_stays_theirs(term):
    enrol(term, "b", "a")
    assert owners(term, "student-a", "student-b") == ["student-a", "student-b"]


def test_a_github_username_is_not_uploaded_as_a_login(term):
    enrol(term, "octo-x")
    term.configure(hw0='gradebook = { code = "HW0" }\npercent_per_day = 0')
    term.grade("hw0", clones("hw0-octo-x"), roster=True)
    files = list(term.of("hw0").glob("upload/*.csv"))
    assert files and not any("octo" in file.read_text() for file in files)


@pytest.mark.parametrize("kind", ["{}@example.edu", "70{}", "Family{} Given", "id{}"])
def test_no_row_of_github_classrooms_roster_is_lost(term, kind):
    a, b, c = map(kind.format, (1, 2, 3))
    rows = f"{a},x,111,Student A\n{b},y,112,\n{c},,,"
    roster = f"identifier,github_username,github_id,name\n{rows}"
    write_files(term.folder, {"roster.csv": roster})
    term.grade("hw0", clones("hw0-x", "hw0-y"), roster=True)
    found = {x["id"]: x["submission"] for x in read_csv(term.of("hw0") / "grades.csv")}
    assert found == {a: "hw0-x", b: "hw0-y", c: ""}
    assert "hw0-y" not in term.cells("hw0", "student")


@pytest.mark.parametrize(
    ("team", "folder", "is_theirs"),
    [
        ("Night Owls", "hw0-night-owls", True),
        ("Group 1", "nlp-hw0-group-1", True),
        ("1", "nlp-hw0-group-1", True),
        ("1", "hw0-1", False),
        ("Owls", "nlp-hw0-x", True),  # It bears the name of the member who made it.
        ("z", "hw0-z", False),  # It may as well be Student C's own.
    ],
)
def test_a_teams_repository_goes_to_each_member(term, team, folder, is_theirs):
    term.configure(hw0="teams = true")
    enrol(term, "x", "y", "z", cells=[team, team, "2"])
    other = "nlp-hw0-group-2" if "group" in folder and team == "1" else "starter"
    assert owners(term, folder, other)[:2] == [folder * is_theirs] * 2


def test_no_date_in_a_repository_is_evidence(term):
    enrol(term, "x")
    said = {"hw0-x/result.json": '{"datetime": "2027-02-01T00:00:00Z"}'}
    assert "No time is given" in term.grade("hw0", clones("hw0-x") | said, roster=True)
    assert term.cells("hw0", "days_late", "code") == [("", "")]


@pytest.mark.parametrize("timed_by", ["roster", "staff"])
def test_a_later_pull_is_graded_but_not_with_the_earlier_time(term, timed_by):
    times = ["2027-02-05 23:59" * (timed_by == "roster")] * 3
    enrol(term, "x", "y", "z", column="Submitted", cells=times)
    first = clones("hw0-x", "hw0-y") | {"hw0-y/result.json": "{}"}
    folder = write_files(term.folder / "clones", first)
    term.grade("hw0", None, "--class", folder, roster=True)
    for who in ("x", "y") if timed_by == "staff" else ():
        term.command("set", "hw0", who, "days_late", 0)
    assert term.cells("hw0", "code") == ["100", "100", ""]
    write_files(folder, clones("hw0-x", "hw0-z", code="vectors.dot"))
    write_files(folder, {"hw0-y/result.json": "[]", "hw0-y/.git/FETCH_HEAD": ""})
    term.grade("hw0", None, "--class", folder, roster=True)
    assert term.cells("hw0", "code")[:2] == ["", "100"]
    term.command("set", "hw0", "x", "days_late", 0)
    assert 0 < float(term.cells("hw0", "code")[0]) < 100
