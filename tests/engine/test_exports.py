"""Reading a class: each platform's layout, resubmissions, identities and limits."""

import tempfile
import tracemalloc
import unicodedata
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from autograder.work.exports import read_class
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import AutograderError, NotGraded
from autograder.work import download, exports, files
from autograder.work.files import read_files
from tests.engine.downloads import ABSENT, LAYOUTS, NAMES, metadata, save, zipped
from tests.support import write_files


@pytest.fixture(params=[False, True], ids=["folder", "zip"])
def read(request, tmp_path):
    def read(members, roster=None):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        listed = roster and write_files(folder, {"r.csv": roster}) / "r.csv"
        return read_class(save(folder, members, request.param), folder / "new", listed)

    return read


def code(hand_in):
    return sorted(each.decode() for each in read_files(hand_in.path).python.values())


def owners(found):
    """Map each hand-in's code to its students' ids, or to None if it is nobody's."""
    return {
        "+".join(code(each)): None if each.unmatched else [s.sid for s in each.students]
        for each in found.hand_ins
    }


@pytest.mark.parametrize("platform", LAYOUTS)
def test_each_student_gets_their_own_work(read, platform):
    lay_out, roster = LAYOUTS[platform]
    clutter = {"__MACOSX/._x": "", ".DS_Store": "", "notes.txt": ""}
    found = read(lay_out({n: f"w{n}" for n in NAMES}) | clutter, roster)
    assert found.platform == platform
    assert owners(found) == {f"w{n}": [f"00{n}"] for n in NAMES}
    assert [student.name for student in found.missing] == [ABSENT]
    assert [stray.name for stray in found.unmatched] == ["notes.txt"]


@pytest.mark.parametrize("platform", LAYOUTS)
@pytest.mark.parametrize("numbers", [[1], [2, 3]])
def test_no_roster_is_needed_and_a_source_outlasts_new_work(read, platform, numbers):
    lay_out, _ = LAYOUTS[platform]
    before, after = (read(lay_out(dict.fromkeys(numbers, text))) for text in "ab")
    assert [code(each) for each in after.hand_ins] == [["b"]] * len(numbers)
    sources = [each.source for each in before.hand_ins]
    assert sources == [each.source for each in after.hand_ins]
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
def test_canvas_counts_the_newest_version_of_each_file(read, uploads, counted):
    members = {
        f"one_LATE_7_{name}": zipped(each) if isinstance(each, dict) else each
        for name, each in uploads.items()
    }
    (hand_in,) = read(members).hand_ins
    assert code(hand_in) == counted and hand_in.marked_late
    assert len(hand_in.notes) == str(uploads).count("old")


def test_canvas_names_of_every_kind(read):
    names = ["one_student_1_11_a.py", "_2_12_1_2_a.py", "LATE_anon_Ab3dE_13_a.py"]
    found = read(dict.fromkeys([*names, "four_4_text.html"], ""))
    assert {
        each.students[0].canvas_id: (each.marked_late, bool(each.problem))
        for each in found.hand_ins
    } == {
        "1": (False, False),
        "2": (False, False),
        "": (True, False),
        "4": (False, True),
    }


@pytest.mark.parametrize("name", ["{}_2027_10_hw.zip", "hw_2027_10_{}.zip"])
def test_zips_that_only_look_like_canvas_are_not_merged(read, name):
    found = read({name.format(who): zipped({"a.py": who}) for who in "xy"})
    assert found.platform == "folders" and list(owners(found)) == ["x", "y"]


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
    assert hand_in.time == datetime(2027, 10, 1, 13, 1)
    assert hand_in.students[0].name == "Student One-Two"
    assert "b.py comes from an earlier attempt" in hand_in.notes[-1]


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
    assert read(members).hand_ins[0].time.day == 2


def test_brightspace_attempts_in_an_unknown_order_are_not_graded(read):
    names = ["1-7 - A - 2 févr. 2027 1022", "1-7 - A - 9 janv. 2027 1022"]
    names += ["2-7 - B - 2 févr. 2027 1022"]
    twice, once = read({f"{name}/a.py": "" for name in names}).hand_ins
    assert "cannot be put in order" in twice.problem
    assert not once.problem and once.time is None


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
    _, group, _, lost, unknown = found.hand_ins
    assert [each.sid for each in group.students] == ["002", "003"]
    assert group.time == datetime(2027, 2, 2, 20, tzinfo=UTC) and code(group) == ["10"]
    assert "lacks its files" in lost.problem
    assert unknown.students[0].label == "submission_13"


def test_moodle_without_folders_and_with_typed_text(read):
    members = {
        "A_1_assignsubmission_file_a.py": "a",
        "A_1_assignsubmission_file_b.py": "b",
        "A_1_assignsubmission_onlinetext_onlinetext.html": "",
        ". B_2_assignsubmission_onlinetext_/onlinetext.html": "",
    }
    typed, files_ = read(members).hand_ins
    assert code(files_) == ["a", "b"] and "no file" in typed.problem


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
    assert "Student Twin (a) or Student Twin (b)" in found.unmatched[0].reason
    found = read(members, roster.format(found.unmatched[1].name))
    assert owners(found) == {"w1": ["b"], "w2": ["a"], "w": ["c"]}
    assert set(owners(read(members, "Name,SID\nStudent Twin,a")).values()) == {None}


def test_an_id_that_is_someone_elses_matches_nobody(read):
    members = LAYOUTS["Gradescope"][0]({1: "w1", 2: "w2", 4: "w4"})
    roster = "Name,SID,Email\nOther,1,other@example.edu\nRenamed,2,s2@example.edu\n"
    roster += "X,4,x@example.edu\nY,8,S4@example.edu\n"
    found = read(members, roster)
    assert owners(found) == {"w1": None, "w2": ["002"], "w4": None}
    assert "Other (1)" in found.unmatched[0].reason


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["A B", "B A", "A C", "D"]), st.booleans())))
def test_work_never_goes_to_anyone_but_its_author(people):
    members = {
        f"{name}_{n}_assignsubmission_file/a.py": str(n)
        for n, (name, handed_in) in enumerate([*people, ("E", True)])
        if handed_in
    }
    rows = [f"{name},{n}" for n, (name, _) in enumerate([*people, ("E", True)])]
    with tempfile.TemporaryDirectory() as name:
        folder = write_files(Path(name), {"r.csv": "\n".join(["Name,SID", *rows])})
        found = read_class(save(folder, members, True), folder / "s", folder / "r.csv")
        matched = {work: who for work, who in owners(found).items() if who}
    assert matched and all(who == [work] for work, who in matched.items())
    assert len(matched) + len(found.missing) == len(rows)


def test_names_in_utf8_that_a_zip_does_not_mark(tmp_path):
    data = zipped({"xxxxxx_1_2_a.py": ""}).replace(b"xxxxxx", "学生".encode())
    found = read_class(write_files(tmp_path, {"c.zip": data}) / "c.zip", tmp_path / "s")
    assert found.hand_ins[0].name == "学生_1"


def test_one_bad_hand_in_stops_no_other(tmp_path, monkeypatch):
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
    found = read_class(write_files(tmp_path, {"c.zip": data}) / "c.zip", tmp_path / "s")
    by_name = {each.name[:8]: each for each in found.hand_ins}
    assert code(by_name["good-2"]) == ["good"] and code(by_name["é" * 8]) == ["long"]
    assert read_files(by_name["Good"].path).clutter
    for name, words in {
        "large": "size",
        "deep": "nested",
        "damaged": "damaged",
    }.items():
        assert words in by_name[name].problem
    for name, words in {"outside": "leads outside", "broken": "cannot be read"}.items():
        with pytest.raises(NotGraded, match=words):
            read_files(by_name[name].path)
    assert len(by_name) == 8 and "outside the zip" in found.unmatched[0].reason
    assert {each.name for each in tmp_path.iterdir()} == {"c.zip", "s"}


def test_a_link_in_a_copied_hand_in_is_not_followed(tmp_path):
    write_files(tmp_path, {"secret.py": "secret", "c/one_1_2_a.py": ""})
    (tmp_path / "c/one_1_3_b.py").symlink_to(tmp_path / "secret.py")
    (hand_in,) = read_class(tmp_path / "c", tmp_path / "s").hand_ins
    with pytest.raises(NotGraded, match="leads outside"):
        read_files(hand_in.path)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"notes.txt": ""}, "holds no submission"),
        ({"hw0_toy/a.py": "", "coursekit/b.py": ""}, "one submission"),
        ({f"1-{n} - A - May 5, 2027 100 PM/a.py": "" for n in "78"}, "mixes"),
    ],
)
def test_what_is_not_a_class_is_refused(read, members, words):
    with pytest.raises(AutograderError, match=words):
        read(members)


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [
        (exports, "MAX_HAND_INS", "submissions"),
        (exports, "MAX_COPIED_GB", "unpacks to"),
        (download, "MAX_INDEX_MB", "list of files"),
    ],
)
def test_a_class_past_a_limit_is_refused_before_any_copy(
    tmp_path, monkeypatch, module, limit, words
):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(AutograderError, match=words):
        read_class(save(tmp_path, {"a/a.py": "a"}, True), tmp_path / "s")
    assert not (tmp_path / "s").exists()


def test_a_download_that_was_cut_short(tmp_path):
    write_files(tmp_path, {"c.zip": zipped({"a/a.py": "a"})[:-9]})
    with pytest.raises(AutograderError, match="cut short"):
        read_class(tmp_path / "c.zip", tmp_path / "s")


def test_neither_the_work_nor_gradescopes_results_are_held_in_memory(tmp_path):
    members = LAYOUTS["Gradescope"][0](dict.fromkeys(NAMES, "#" * 2**22))
    members["assignment_9_export/submission_metadata.yml"] += (
        f"    {'x' * 999}\n" * 9999
    )
    export = save(tmp_path, members, True)
    tracemalloc.start()
    found = read_class(export, tmp_path / "s")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found.hand_ins) == len(NAMES) and peak < 2**21
