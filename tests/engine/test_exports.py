"""Reading a class: each platform's layout, resubmissions, identities and limits."""

import re
import tempfile
import tracemalloc
import unicodedata
import zipfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import NotGraded
from autograder.grading.grades import Grade
from autograder.platforms import downloads
from autograder.term import imports
from autograder.work import files, tree
from autograder.work.files import read_files
from autograder.work.submission import read_submission
from tests.engine.downloads import ABSENT, LAYOUTS, NAMES, metadata, save, zipped
from tests.engine.term import Term, grade_failing, named_in, read_csv
from tests.engine.toy_course import TOY
from tests.support import write_files


@dataclass
class HandIn:
    """The rows of grades.csv for one submission. `hand_in[column]` is its first's."""

    rows: list
    out: Path

    def __getitem__(self, column):
        return self.rows[0][column]

    @property
    def path(self):
        return self.out / self["path"].removeprefix("'")  # It keeps = from a formula.

    @property
    def ids(self):
        is_unmatched = "not surely anyone" in self["notes"]
        return None if is_unmatched else [row["id"] for row in self.rows]


@dataclass
class Found:
    hand_ins: list
    missing: list  # The names of those who handed in nothing.
    printed: str

    @property
    def unmatched(self):
        """Return the reason for each folder or file that matches nobody."""
        section = self.printed.partition("Matches nobody: ")[2].partition("\n\n")[0]
        return dict(re.findall(r"^  (\S.*?): (.*)", section, re.M))


def judge(path):
    try:
        read_files(path)
    except NotGraded as error:
        return Grade(not_graded=str(error))
    return grade_failing([])


def start(folder, monkeypatch):
    term = Term(folder, monkeypatch)
    term.judge = judge
    return term


@pytest.fixture
def term(tmp_path, monkeypatch):
    return start(tmp_path, monkeypatch)


def read_class(term, members, as_zip=True, roster=None):
    """Grade a download into a new folder."""
    folder = Path(tempfile.mkdtemp(dir=term.folder))
    term.out = folder / "out"
    write_files(folder, {"r.csv": roster or ""})
    listed = ["--roster", folder / "r.csv"] * bool(roster)
    return grade_export(term, save(folder, members, as_zip), *listed)


def grade_export(term, *arguments):
    printed = term.run("--class", *arguments, status=None)
    assert "Error" not in printed
    rows = read_csv(term.out / "grades.csv")
    teams = groupby(rows, lambda row: row["submission"])
    return Found(
        [HandIn(list(team), term.out) for name, team in teams if name],
        [row["student"] for row in rows if not row["submission"]],
        printed,
    )


@pytest.fixture(params=[False, True], ids=["folder", "zip"])
def as_zip(request):
    return request.param


@pytest.fixture
def read(term, as_zip):
    return lambda members, roster=None: read_class(term, members, as_zip, roster)


def code(hand_in):
    return sorted(each.decode() for each in read_files(hand_in.path).python.values())


def owners(found):
    """Map each hand-in's code to its students' ids, or to None if it is nobody's."""
    return {"+".join(code(each)): each.ids for each in found.hand_ins}


def platforms(found):
    return {each["source"].partition(":")[0] for each in found.hand_ins}


def is_marked_late(term, hand_in):
    history = term.command("history", hand_in["submission"], "hw0", "--term", term.out)
    return "marked late" in history


@pytest.mark.parametrize("platform", LAYOUTS)
def test_each_student_gets_their_own_work(read, platform):
    lay_out, roster = LAYOUTS[platform]
    clutter = {"__MACOSX/._x": "", ".DS_Store": "", "notes.txt": ""}
    found = read(lay_out({n: f"w{n}" for n in NAMES}) | clutter, roster)
    assert platforms(found) == {platform}
    assert owners(found) == {f"w{n}": [f"00{n}"] for n in NAMES}
    assert found.missing == [ABSENT]
    assert list(found.unmatched) == ["notes.txt"]


@pytest.mark.parametrize("platform", LAYOUTS)
@pytest.mark.parametrize("numbers", [[1], [2, 3]])
def test_no_roster_is_needed_and_a_source_outlasts_new_work(read, platform, numbers):
    lay_out, _ = LAYOUTS[platform]
    before, after = (read(lay_out(dict.fromkeys(numbers, text))) for text in "ab")
    assert [code(each) for each in after.hand_ins] == [["b"]] * len(numbers)
    sources = [each["source"] for each in before.hand_ins]
    assert sources == [each["source"] for each in after.hand_ins]
    assert len(set(sources)) == len(numbers) and not after.unmatched


UUID = "0a1b2c3d-0000-4000-8000-0123456789ab"


@pytest.mark.parametrize(
    ("uploads", "counted"),
    [
        ({"9_a.py": "old", "10_b.py": "b", "100_a-1.py": "a"}, ["a", "b"]),
        ({"1_a-2.py": "old", f"2_a-{UUID}.py": "a"}, ["a"]),
        ({"1_h.zip": {"a.py": "old"}, "2_h-1.zip": {"a.py": "a"}}, ["a"]),
        ({"1_h-1.zip": {"a.py": "a"}, "2_h-2.zip": {"b.py": "b"}}, ["a", "b"]),
        ({"1_h.zip": {"a.py": "old"}, "2_g.zip": {"a.py": "a"}}, ["a"]),
        ({"12_a.py": "old", "22_h.zip": {"h/a.py": "a", "h/b.py": "b"}}, ["a", "b"]),
        ({"1_a.py": "a", "2_plots.zip": {"p.png": ""}}, ["a"]),
        ({"1_a.py": "either", "2_a (1).py": "or"}, ["either", "or"]),
    ],
)
def test_canvas_counts_the_newest_version_of_each_file(term, read, uploads, counted):
    members = {
        f"one_LATE_7_{name}": zipped(each) if isinstance(each, dict) else each
        for name, each in uploads.items()
    }
    (hand_in,) = read(members).hand_ins
    assert code(hand_in) == counted and is_marked_late(term, hand_in)
    assert hand_in["notes"].count("gave way") == str(uploads).count("old")


def test_canvas_names_of_every_kind(term, read):
    names = ["one_student_1_11_a.py", "_2_12_1_2_a.py", "LATE_anon_Ab3dE_13_a.py"]
    found = read(dict.fromkeys([*names, "four_4_text.html"], ""))
    assert {
        each["id"]: (is_marked_late(term, each), *zipfile.ZipFile(each.path).namelist())
        for each in found.hand_ins
    } == {
        "1": (False, "a.py"),
        "2": (False, "1_2_a.py"),
        "": (True, "a.py"),
        "4": (False, "text.html"),
    }


@pytest.mark.parametrize("name", ["{}_2027_10_hw.zip", "hw_2027_10_{}.zip"])
def test_zips_that_only_look_like_canvas_are_not_merged(read, name):
    found = read({name.format(who): zipped({"a.py": who}) for who in "xy"})
    assert platforms(found) == {"folders"} and list(owners(found)) == ["x", "y"]


def test_brightspace_orders_attempts_by_time_and_keeps_what_is_not_replaced(read):
    start = "5-77 - Student One-Two - "
    (hand_in,) = read(
        {
            f"{start}Sep 30, 2027 905 AM/a.py": "oldest",
            f"{start}Sep 30, 2027 905 AM/b.py": "b",
            f"{start}Oct 1, 2027 1205 AM/a (1).py": "old",
            f"{start}Oct 1, 2027 101 PM/a_fixed.py": "a",
        }
    ).hand_ins
    assert code(hand_in) == ["a", "b"]
    assert hand_in["handed_in"] == "2027-10-01 13:01"
    assert hand_in["student"] == "Student One-Two"
    assert "b.py comes from an earlier attempt" in hand_in["notes"]


@pytest.mark.parametrize(
    ("first", "second", "counted"),
    [
        (("h.zip", {"a.py": "old"}), ("final.zip", {"h/a.py": "a"}), ["a"]),
        (("a.py", "old"), ("h.zip", {"a.py": "a"}), ["a"]),
        (("h.zip", {"a.py": "a"}), ("h.zip", {"answers.md": ""}), ["a"]),
        (
            ("h.zip", {"a.py": "a", "b.py": "b", "c.py": "c"}),
            ("fix.zip", {"a.py": "new"}),
            ["a", "b", "c", "new"],
        ),
        (("h.zip", {"a.py": "a"}), ("report.pdf", ""), ["a"]),
    ],
)
def test_a_later_attempt_replaces_only_the_same_work(read, first, second, counted):
    members = {
        f"5-7 - A - May {day}, 2027 100 PM/{name}": (
            zipped(each) if isinstance(each, dict) else each
        )
        for day, (name, each) in enumerate([first, second], start=1)
    }
    assert code(read(members).hand_ins[0]) == counted


@pytest.mark.parametrize("name", ["work.ipynb", "work.tar.gz"])
def test_code_in_any_form_that_comes_after_the_answers_sets_the_time(read, name):
    folders = [f"5-7 - A - May {day}, 2027 100 PM" for day in (1, 2)]
    members = {f"{folders[0]}/answers.md": "", f"{folders[1]}/{name}": ""}
    assert read(members).hand_ins[0]["handed_in"] == "2027-05-02 13:00"


def test_brightspace_attempts_in_an_unknown_order_wait_for_a_choice(term, read):
    names = ["1-7 - A - 2 févr. 2027 1022", "1-7 - A - 9 janv. 2027 1022"]
    names += ["2-7 - B - 2 févr. 2027 1022"]
    members = {f"{name}/a.py": str(n) for n, name in enumerate(names, start=1)}
    twice, once = read(members).hand_ins
    assert (twice["score"], twice["waits_for"]) == ("", "a choice of attempt")
    assert (once["score"], once["handed_in"]) == ("100", "")
    term.decide("choose", "A", 1)
    assert term.column("score") == ["100", "100"]
    assert named_in(term.out / term.column("path")[0]) == ["1"]


def test_gradescope_groups_and_entries_without_files(read):
    described = metadata(
        {
            "submission_9": ("2027-02-01 12:00:00.000000000 Z", 1, 2),
            "submission_10": ("2027-02-02 12:00:00.000000000 -08:00", 2, 3),
            "submission_11": ("2027-01-01 12:00:00.000000000 Z", 3),
            "submission_12": ("2027-01-01 12:00:00.000000000 Z", 4),
        }
    )
    members = {f"submission_{n}/a.py": str(n) for n in (9, 10, 11, 13)}
    found = read(members | {"submission_metadata.yml": described})
    group, lost, unknown, first = found.hand_ins
    assert group.ids == ["002", "003"] and code(group) == ["10"]
    assert group["handed_in"] == "2027-02-02 12:00-08:00"
    assert first.ids == ["001"] and code(first) == ["9"]
    assert "lacks its files" in lost["not_graded"]
    assert unknown["student"] == "submission_13"


def test_moodle_without_folders_and_with_typed_text(read):
    members = {
        "A_1_assignsubmission_file_a.py": "a",
        "A_1_assignsubmission_file_b.py": "b",
        "A_1_assignsubmission_onlinetext_onlinetext.html": "",
        ". B_2_assignsubmission_onlinetext_/onlinetext.html": "",
    }
    typed, files_ = read(members).hand_ins
    assert zipfile.ZipFile(files_.path).namelist() == ["a.py", "b.py"]
    with pytest.raises(NotGraded, match="no Python file"):
        read_submission(typed.path, TOY)


TEAMS = """Name,SID,Canvas ID,Moodle ID,Group
Student A,a,1,1,Team 1
Student B,b,2,2,Team 1
Student C,c,3,7,Team 2
"""


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("team1_2_99_a.py", ["a", "b"]),
        ("studentb_2_99_a.py", ["b"]),
        ("team1_3_99_a.py", None),  # Its sender is in another group.
        ("Team 1_7_assignsubmission_file/a.py", ["a", "b"]),
        ("Team 9_7_assignsubmission_file/a.py", None),  # 7 is also a participant.
        ("Team 1-Student B_2_assignsubmission_file_/a.py", ["b"]),
        ("Participant_7_assignsubmission_file/a.py", ["c"]),
        ("8-7 - Team 1 - Feb 5, 2027 1022 AM/a.py", ["a", "b"]),
        ("8-7 - Team 1 - Student B - Feb 5, 2027 1022 AM/a.py", ["a", "b"]),
        ("team_1/a.py", ["a", "b"]),
        ("studenta_4_99_a.py", None),  # The name fits, and the id does not.
        ("A, Student/a.py", ["a"]),
        ("student_c_7/a.py", ["c"]),
        ("Student/a.py", None),
    ],
)
def test_whose_a_hand_in_is(read, name, owner):
    assert owners(read({name: "w"}, TEAMS)) == {"w": owner}


def test_namesakes_stay_unmatched_until_the_roster_settles_it(read):
    members = {
        f"{n}-7 - Student Twin - Feb 5, 2027 1022 AM/a.py": f"w{n}" for n in "12"
    }
    members[
        unicodedata.normalize("NFD", "3-7 - Ö Student - May 5, 2027 100 PM/a.py")
    ] = "w"
    roster = "First name,Surname,ID number,Submission\n"
    roster += "Student,Twin,a,{}\nStudent,Twin,b,\nStudent,Ö,c,\nStudent,O,d,\n"
    found = read(members, roster.format(""))
    assert owners(found) == {"w1": None, "w2": None, "w": ["c"]}
    first, second = found.unmatched
    assert "Student Twin (a) or Student Twin (b)" in found.unmatched[first]
    found = read(members, roster.format(second))
    assert owners(found) == {"w1": ["b"], "w2": ["a"], "w": ["c"]}
    assert set(owners(read(members, "Name,SID\nStudent Twin,a")).values()) == {None}


def test_an_id_that_is_someone_elses_matches_nobody(read):
    members = LAYOUTS["Gradescope"][0]({1: "w1", 2: "w2", 4: "w4"})
    roster = "Name,SID,Email\nOther,1,other@example.edu\nRenamed,2,s2@example.edu\n"
    roster += "X,4,x@example.edu\nY,8,S4@example.edu\n"
    found = read(members, roster)
    assert owners(found) == {"w1": None, "w2": ["002"], "w4": None}
    assert "Other (1)" in found.unmatched["submission_1"]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["A B", "B A", "A C", "D"]), st.booleans())))
def test_work_never_goes_to_anyone_but_its_author(people):
    members = {
        f"{name}_{n}_assignsubmission_file/a.py": str(n)
        for n, (name, handed_in) in enumerate([*people, ("E", True)])
        if handed_in
    }
    rows = [f"{name},{n}" for n, (name, _) in enumerate([*people, ("E", True)])]
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        roster = "\n".join(["Name,SID", *rows])
        found = read_class(start(Path(name), patch), members, roster=roster)
        matched = {work: who for work, who in owners(found).items() if who}
    assert matched and all(who == [work] for work, who in matched.items())
    assert len(matched) + len(found.missing) == len(rows)


def test_names_in_utf8_that_a_zip_does_not_mark(term):
    data = zipped({"xxxxxx_1_2_a.py": ""}).replace(b"xxxxxx", "学生".encode())
    write_files(term.folder, {"c.zip": data})
    found = grade_export(term, "c.zip")
    assert found.hand_ins[0]["submission"] == "学生_1"


def test_one_bad_hand_in_stops_no_other(term, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_MB", 1)
    members = {
        "good/a.py": "good",
        "Good/venv/data": "0" * 2**21,
        "large/data": "0" * 2**21,
        "deep/" + "d/" * 500 + "a.py": "",
        "damaged/a.py": "spoil me",
        "outside/../../a.py": "",
        "broken.zip": "not a zip",
        "é" * 300 + "/a.py": "long",
        "../a.py": "",
        "/absolute/a.py": "",
    }
    data = zipped(members, zipfile.ZIP_STORED).replace(b"spoil me", b"spoiled!")
    write_files(term.folder, {"c.zip": data})
    found = grade_export(term, "c.zip")
    by_name = {each["submission"][:8]: each for each in found.hand_ins}
    assert code(by_name["good-2"]) == ["good"] and code(by_name["é" * 8]) == ["long"]
    assert read_files(by_name["Good"].path).clutter
    for name, words in {
        "large": "size",
        "deep": "nested",
        "damaged": "damaged",
        "outside": "leads outside",
        "broken": "cannot be read",
    }.items():
        assert words in by_name[name]["not_graded"] and not by_name[name]["score"]
    assert len(by_name) == 8 and "outside the zip" in found.unmatched[".."]
    assert {each.name for each in term.folder.iterdir()} == {"c.zip", "course", "out"}


def test_a_link_in_a_copied_hand_in_is_not_followed(term, tmp_path):
    write_files(tmp_path, {"secret.py": "secret", "c/one_1_2_a.py": ""})
    (tmp_path / "c/one_1_3_b.py").symlink_to(tmp_path / "secret.py")
    (hand_in,) = grade_export(term, "c").hand_ins
    assert "leads outside" in hand_in["not_graded"]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"notes.txt": ""}, "holds no submission"),
        ({"hw0_toy/a.py": "", "coursekit/b.py": ""}, "one submission"),
        ({f"1-{n} - A - May 5, 2027 100 PM/a.py": "" for n in "78"}, "mixes"),
    ],
)
def test_what_is_not_a_class_is_refused(term, as_zip, members, words):
    assert words in term.run("--class", save(term.folder, members, as_zip), status=2)


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [
        (downloads, "MAX_SENDERS", "submissions"),
        (imports, "MAX_COPIED_GB", "unpacks to"),
        (tree, "MAX_INDEX_MB", "list of files"),
    ],
)
def test_a_class_past_a_limit_is_refused_before_any_copy(
    term, monkeypatch, module, limit, words
):
    monkeypatch.setattr(module, limit, 0)
    monkeypatch.delattr(imports, "copy_as_zip")
    export = save(term.folder, {"a/a.py": "a"}, as_zip=True)
    printed = term.run("--class", export, status=2)
    assert words in printed and "Traceback" not in printed
    assert not list(term.out.glob("*"))


def test_a_download_that_was_cut_short(term):
    write_files(term.folder, {"c.zip": zipped({"a/a.py": "a"})[:-9]})
    assert "cut short" in term.run("--class", "c.zip", status=2)


def test_neither_the_work_nor_gradescopes_results_are_held_in_memory(term):
    members = LAYOUTS["Gradescope"][0](dict.fromkeys(NAMES, ""))
    read_class(term, members)  # It loads the libraries.
    for n in NAMES:
        members[f"assignment_9_export/submission_{n}/model.pt"] = str(n) * 2**24
    members["assignment_9_export/submission_metadata.yml"] += (
        f"    {'x' * 999}\n" * 9999
    )
    export, term.out = save(term.folder, members, True), term.folder / "large"
    tracemalloc.start()
    found = grade_export(term, export)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found.hand_ins) == len(NAMES) and peak < 2**23
