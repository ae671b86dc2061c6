"""Later downloads into one folder: which work counts, and what staff's entries mean."""

import shutil
import tempfile
import zipfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import NotGraded
from autograder.grading.grades import Grade
from autograder.platforms.rosters import read_roster
from autograder.platforms.sheets import SheetError
from autograder.work.files import read_files
from autograder.work.submission import read_submission
from tests.engine.downloads import metadata, save, zipped
from tests.engine.term import GRADER, Term, contents, grade_failing, named_in
from tests.engine.toy_course import DOT, NORM, TOY
from tests.support import notebook, write_files

LATE = 'time_zone = "UTC"\nlate.percent_per_day = 10\nlate.export_time_zone = "UTC"'
DUE = "due = 2027-02-05 23:59:00"
ROSTER = "Name,SID,Email\nStudent A,001,a@example.edu\nStudent B,002,b@example.edu"
CANVAS = "Student,ID,SIS User ID\nStudent A,7,001\nStudent B,8,002"
OUTDATED = "Entered for earlier work: 1\n  Student "
IN_DOUBT = "a choice of attempt"
_numbers = count()


def judge(path):
    """A submission fails the parts that it names, and a broken one is not graded."""
    named = named_in(path)
    return Grade(not_graded="Broken.") if "broken" in named else grade_failing(named)


def start(folder, monkeypatch):
    term = Term(folder, monkeypatch)
    term.judge = judge
    term.settings(LATE, DUE)
    return term


@pytest.fixture
def term(tmp_path, monkeypatch):
    return start(tmp_path, monkeypatch)


def run(term, files, roster=ROSTER, as_zip=True, status=0):
    export = save(term.folder / f"download {next(_numbers)}", files, as_zip)
    write_files(term.folder, {"roster.csv": roster})
    return term.run("--class", export, "--roster", "roster.csv", status=status)


def edit_in_place(term, files):
    """Change the files of one unzipped folder, as staff do, and grade it."""
    write_files(term.folder, {"roster.csv": ROSTER})
    return term.run(
        "--class", write_files(term.export, files), "--roster", "roster.csv"
    )


def answers(first, second="No."):
    return f"### why-1 (3 points)\n{first}\n### why-2 (2 points)\n{second}"


def attempt(day, files, user="7", name="Student A"):
    folder = f"{user}-1 - {name} - Feb {day}, 2027 100 PM"
    return {f"{folder}/{file}": content for file, content in files.items()}


def attachment(number, files):
    return {f"studenta_7_{number}_{file}": content for file, content in files.items()}


def moodle(code, day):
    files = {"Student A_7_assignsubmission_file/vectors.py": code}
    header = "Identifier,Full name,ID number,Last modified (submission)"
    return files, f"{header}\nParticipant 7,Student A,001,2027-02-0{day} 13:00"


def first(term, *columns):
    return term.column(*columns)[0]


def test_an_override_for_no_work_does_not_zero_work_that_comes(term):
    others = attempt(5, {"vectors.py": ""}, "8", "Student B")
    run(term, others)
    term.marks("student,override", "001,0")  # No run sees it before the work comes.
    for _ in range(2):
        printed = run(term, attempt(5, {"vectors.py": ""}))
        assert (
            f"{OUTDATED}A (001): override" in printed
            and "confirm hw0_toy 001" in printed
        )
        assert first(term, "score", "code", "final") == ("100", "", "")
    assert "Left out until their grades are final: Student A (001)" in printed
    assert "Entered for earlier work: 1" in (term.out / "report.html").read_text()
    term.marks("student,override", "001,")
    assert OUTDATED not in run(term, others)
    assert first(term, "code") == "100"


@pytest.mark.parametrize(
    ("day", "files", "columns", "scores"),
    [
        (5, {"vectors.py": DOT}, NORM, ("", "5")),
        (5, {"answers.md": answers("Other.")}, "why-1", ("90", "")),
        (6, {"answers.md": answers("Yes.\n")}, "days_late", ("", "")),
    ],
)
def test_only_the_entries_whose_work_changed_are_held(
    term, day, files, columns, scores
):
    work = {"vectors.py": "", "answers.md": answers("Yes.")}
    run(term, attempt(5, work))
    term.marks(f"student,why-1,why-2,days_late,{NORM}", "001,3,2,0,10")
    run(term, attempt(5, work))
    assert first(term, "final") == "95"
    printed = run(term, attempt(day, work | files), as_zip=False)
    assert f"{OUTDATED}A (001): {columns}\n" in printed
    assert first(term, "code", "written", "final") == (*scores, "")


def test_a_confirmation_or_a_change_is_for_one_version_of_the_work(term):
    def code_after(version, override, confirm):
        term.marks("student,override,confirm", f"001,{override},{confirm}")
        run(term, attempt(version, {"vectors.py": f"version_{version}"}))
        return first(term, "code")

    steps = [
        ((1, 50, ""), "50"),
        ((2, 50, ""), ""),
        ((2, 50, "yes"), "50"),
        ((3, 50, "yes"), ""),
        ((4, 50, "yes 2"), ""),
        ((4, 60, "yes 2"), "60"),
    ]
    assert [code_after(*step) for step, _ in steps] == [code for _, code in steps]


def test_a_groups_shared_mark_is_held_and_confirmed_for_all(term):
    for answer, confirm, written in [("A.", "", "5"), ("B.", "", ""), ("B.", "y", "5")]:
        write_files(term.hand_in("a", "b"), {"answers.md": answers(answer)})
        term.marks("student,why-1,why-2,confirm", f"00a,3,2,{confirm}")
        term.run()
        assert term.column("written") == [written] * 2


def test_days_late_for_work_with_no_time_is_held_by_any_new_work(term):
    run(term, {"studenta_LATE_7_1_vectors.py": ""}, CANVAS)
    term.marks("student,days_late", "001,1")
    printed = run(term, {"studenta_LATE_7_2_answers.md": answers("Yes.")}, CANVAS)
    assert f"{OUTDATED}A (001): days_late" in printed


def test_work_that_matches_nobody_outlasts_a_later_download(term):
    run(term, attempt(5, {"vectors.py": DOT}, "9", "Student Z"))
    term.marks("student,why-1,why-2", "Student Z (9),3,2")
    late = attempt(5, {"vectors.py": ""})
    assert "Matches nobody: 1\n  Student Z_9" in run(term, late)
    assert term.column("final") == ["", "", "85"]
    roster = "Name,SID,Submission\nStudent A,001,\nStudent B,002,Student Z_9"
    assert "Matches nobody" not in run(term, late, roster)
    assert term.column("score") == ["100", "80"]


def test_a_renamed_folder_is_not_listed_twice(term):
    edit_in_place(term, {"who/vectors.py": DOT, "002/vectors.py": ""})
    (term.export / "who").rename(term.export / "001")
    edit_in_place(term, {})
    assert term.column("score") == ["80", "100"]


def test_a_folder_that_another_zip_has_renamed_is_listed_until_it_is_matched(term):
    run(term, {"who/vectors.py": DOT, "002/vectors.py": ""})
    printed = run(term, {"001/vectors.py": DOT, "002/vectors.py": ""})
    assert "Matches nobody: 1\n  who" in printed
    term.decide("match", "who", "001")
    assert term.column("score") == ["80", "100"]


UPLOADS = [
    {"h.zip": zipped({"h/vectors.py": NORM, "h/layers.py": ""})},
    {"vectors.py": DOT},
    {"layers.py": ""},
    {"answers.md": answers("Yes.")},
    {"note.txt": ""},
    {"h.tar.gz": ""},
]


@pytest.mark.parametrize("lay_out", [attempt, attachment])
@settings(max_examples=8, deadline=None)
@given(st.lists(st.sampled_from(UPLOADS), min_size=2, max_size=3), st.data())
def test_attempts_in_any_downloads_equal_one_full_download(lay_out, uploads, data):
    def outcome(term):
        row = first(term, "score", "code", "handed_in", "not_graded", "notes")
        path = first(term, "path")
        return row, path and read_files(term.out / path)

    pieces = [lay_out(n, each) for n, each in enumerate(uploads, start=5)]
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        term = start(Path(name), patch)
        for piece in data.draw(st.permutations(pieces)):
            run(term, piece, CANVAS, status=None)
        one_by_one, term.out = outcome(term), term.folder / "full"
        run(term, {k: v for p in pieces for k, v in p.items()}, CANVAS, status=None)
        assert one_by_one == outcome(term)


@pytest.mark.parametrize("lay_out", [attempt, attachment])
def test_a_download_of_one_new_file_keeps_the_earlier_ones(term, lay_out):
    run(term, lay_out(4, {"vectors.py": DOT}), CANVAS, as_zip=False)
    shutil.rmtree(next(term.folder.glob("download *")))
    late = lay_out(5, {"layers.py": NORM})
    run(term, late, CANVAS)
    before = contents(term.out)
    run(term, late, CANVAS)
    assert first(term, "score") == "60" and contents(term.out) == before
    shutil.rmtree(term.out / first(term, "submission"))
    run(term, late, CANVAS)
    assert contents(term.out) == before
    term.decide("choose", "001", "--without", 1)
    run(term, late, CANVAS)
    assert first(term, "score") == "80"


def test_a_namesake_in_a_later_download_takes_nobodys_row(term):
    run(term, attempt(4, {"vectors.py": ""}))
    later = attempt(5, {"vectors.py": DOT}, user="9")
    assert "Matches nobody: 2" in run(term, later)
    assert ("001", "") in term.column("id", "code")
    run(term, later, "Name,SID,Submission\nStudent A,001,Student A_7")
    assert term.column("id", "code") == [("001", "100"), ("9", "80")]


@pytest.mark.parametrize("newer", [(1,), (1, 2)])
def test_an_older_download_replaces_nothing(term, newer):
    def export(day, code, students):
        time = f"2027-02-0{day} 12:00:00.000000000 Z"
        described = metadata({f"submission_{day}": (time, *students)})
        return {f"submission_{day}/a.py": code, "submission_metadata.yml": described}

    roster = "Name,SID\nStudent One,001\nStudent Twin,002"
    run(term, export(5, "", newer), roster)
    term.edit(GRADER)
    printed = run(term, export(4, DOT, (1,)), roster)
    assert "Unchanged, so reused: 0." in printed and "earlier grader" not in printed
    assert term.column("score") == ["100", "100" if 2 in newer else ""]


@pytest.mark.parametrize(
    "name",
    [
        "studenta_7_1_vectors.py",
        "7-1 - Student A - Feb 5, 2027 100 PM/vectors.py",
        "Student A_7_assignsubmission_file/vectors.py",
        "001/vectors.py",
    ],
)
@pytest.mark.parametrize("how", ["with the command", "in a copy", "by email"])
def test_the_same_download_does_not_undo_a_fix(term, name, how):
    run(term, {name: "broken"}, CANVAS, status=1)
    if how == "with the command":
        term.decide("fix", "001", write_files(term.folder / "x", {"vectors.py": DOT}))
    elif how == "in a copy" or name.startswith("001"):
        run(term, {name: DOT}, CANVAS, as_zip=False)
    else:
        run(term, {"001/vectors.py": DOT}, CANVAS, as_zip=False, status=1)
        assert first(term, "score", "waits_for") == ("", IN_DOUBT)
        term.decide("choose", "001", 2)
    for as_zip in (True, False):
        run(term, {name: "broken"}, CANVAS, as_zip)
        assert term.column("score") == ["80", ""]


@pytest.mark.parametrize("lay_out", [attempt, attachment])
def test_a_fix_outlasts_a_download_with_a_further_attempt(term, lay_out):
    broken = lay_out(4, {"vectors.py": "broken"})
    run(term, broken, CANVAS, status=1)
    run(term, lay_out(4, {"vectors.py": DOT}), CANVAS, as_zip=False)
    run(term, broken | lay_out(5, {"layers.py": NORM}), CANVAS)
    assert first(term, "score") == "60"


def test_an_attempt_before_a_mere_note_is_not_taken_for_older_work(term):
    run(term, attempt(7, {"note.txt": ""}))
    run(term, attempt(5, {"vectors.py": DOT}))
    assert first(term, "code") == "80"


def test_an_attempt_after_work_that_came_by_email_waits_for_a_choice(term):
    email, later = {"001/vectors.py": DOT}, attachment(2, {"layers.py": ""})
    run(term, email, CANVAS)
    for files in (later, later, email):
        assert "autograder choose hw0_toy 001 N" in run(term, files, CANVAS, status=1)
        assert first(term, "score", "waits_for") == ("", IN_DOUBT)
    term.decide("choose", "001", 1)
    run(term, later, CANVAS)
    assert term.column("score") == ["80", ""]


@pytest.mark.parametrize(
    ("file", "scores", "words"),
    [
        ("h.tar.gz", ("", ""), "may be in h.tar.gz"),
        ("h.ipynb", ("", ""), "may be in h.ipynb"),
        ("vectors.txt", ("", ""), "may be in vectors.txt"),
        ("note.txt", ("100", "100"), ""),
        ("report.pdf", ("100", ""), "report.pdf came last"),
        ("answers.md", ("100", "80"), ""),
    ],
)
def test_a_later_attempt_with_no_code(term, file, scores, words):
    run(term, attempt(5, {"vectors.py": ""}) | attempt(7, {file: ""}), status=None)
    assert first(term, "score", "code") == scores
    assert words in " ".join(first(term, "not_graded", "notes"))


def test_new_work_does_not_get_an_old_worksheets_time(term):
    run(term, *moodle(DOT, day=5))
    for as_zip in (True, False):
        run(term, *moodle("", 5), as_zip, status=1)
        assert first(term, "code", "waits_for") == ("", IN_DOUBT)
    run(term, *moodle("", day=6))
    assert first(term, "code") == "90"
    run(term, *moodle(DOT, day=6))
    assert first(term, "code") == "90"
    run(term, *moodle(DOT, day=7), status=1)


def test_new_work_that_staff_choose_does_not_get_an_old_worksheets_time(term):
    run(term, *moodle(DOT, day=5))
    run(term, *moodle("", day=5), status=1)
    term.decide("choose", "001", 2)
    assert first(term, "score", "code") == ("100", "")
    run(term, *moodle("", day=6))
    assert first(term, "code") == "90"


@pytest.mark.parametrize("files", [{"answers.md": answers("Yes.")}, {"a.txt": ""}])
def test_a_hand_in_with_no_python_is_not_graded(tmp_path, files):
    with pytest.raises(NotGraded, match="no Python file"):
        read_submission(write_files(tmp_path, files), TOY)


def test_a_move_is_listed_across_a_run_that_graded_nobody(term):
    term.hand_in("a")
    term.run()
    term.edit(GRADER)
    term.judge = lambda path: Grade(not_graded="The grader failed.")
    assert "score from 100 to none" in term.run(status=1)
    assert "moved" not in term.run(status=1)
    term.judge = lambda path: grade_failing([DOT])
    assert "Student a (00a): score from 100 to 80\n" in term.run()


@pytest.mark.parametrize(
    ("own", "points", "code"),
    [
        (f'weights."{NORM}" = 6', 10, "70"),
        (f'weights."{NORM}" = 0.5', 20, "100"),
        (f'void = ["{NORM}"]', 10, "100"),
    ],
)
def test_a_parts_override_is_on_the_handouts_scale(term, own, points, code):
    term.hand_in("a", fails=[NORM])
    term.settings(own=own)
    term.marks(f"student,{NORM}", f"00a,{points}")
    term.run()
    assert term.column("code") == [code]


def test_an_extension_for_a_shared_name_names_both(term):
    term.settings(LATE, f'{DUE}\nextensions."Student Twin" = 1')
    roster = 'Name,SID\n"Twin, Student",001\n"Twin, Student",002'
    printed = run(term, {"001/vectors.py": ""}, roster, status=2)
    assert 'could be "Twin, Student (001)" or "Twin, Student (002)"' in printed


@pytest.mark.parametrize(
    ("roster", "others"),
    [
        (CANVAS.replace(",00", ","), [("002", "0")]),
        ("Student,ID,SIS User ID\nC,9,003", [("002", "0"), ("003", "")]),
        ("Student,ID,SIS User ID\nStudent B,8,002", [("002", "0")]),
        ("Student,ID,SIS User ID\nStudent A,7,001", []),
    ],
)
def test_marks_outlast_a_change_of_roster(term, roster, others):
    work = attachment(1, {"vectors.py": ""})
    run(term, work, CANVAS)
    term.marks("student,why-1,why-2,override", "Student A (001),3,2,", "002,,,0")
    for _ in range(2):
        run(term, work, roster)
        assert sorted(term.column("id", "final")) == [("001", "105"), *others]
    run(term, work, CANVAS)
    assert {("001", "105"), ("002", "0")} <= set(term.column("id", "final"))


def test_every_time_that_cannot_be_read_is_named(tmp_path):
    times = ["2/13/27 1:00 PM", "13/02/2027 13:00:00", "2/5/27 1:00 PM", "soon"]
    lines = ["SID,Submitted", *(f"{n},{time}" for n, time in enumerate(times))]
    write_files(tmp_path, {"a.csv": "\n".join(lines[:3]), "b.csv": "\n".join(lines)})
    rows = read_roster(tmp_path / "a.csv").rows
    assert {str(row.time) for row in rows} == {"2027-02-13 13:00:00"}
    with pytest.raises(SheetError, match=r"line 4: .*\n.*line 5: "):
        read_roster(tmp_path / "b.csv")


def test_a_single_submission_joins_a_class(term):
    run(term, attempt(5, {"vectors.py": ""}))
    term.run(write_files(term.folder / "emails/002", {"vectors.py": DOT}))
    assert term.column("id", "score") == [("001", "100"), ("002", "80")]
    term.run(write_files(term.folder / "emails/001", {"vectors.py": DOT}), status=1)
    assert term.column("score") == ["", "80"]
    term.decide("choose", "001", 2)
    assert term.column("score") == ["80", "80"]


@pytest.mark.parametrize("file", ["report.pdf", "report.docx", "mine.ipynb"])
def test_a_changed_document_is_changed_work(term, file):
    def hand_in(text):
        files = {
            "vectors.py": "x",
            "answers.md": answers(f"See {file}."),
            file: notebook(text),
        }
        return edit_in_place(
            term, {f"001/{name}": each for name, each in files.items()}
        )

    hand_in("first")
    term.marks("student,why-1,why-2,override", "001,3,2,50")
    assert f"{OUTDATED}A (001): why-1\n" in hand_in("second")
    with zipfile.ZipFile(term.out / first(term, "path")) as kept:
        assert kept.read(file) == notebook("second").encode()


def test_an_override_for_code_in_a_notebook_is_held_when_that_changes(term):
    edit_in_place(term, {"001/vectors.py": "", "001/mine.ipynb": "first"})
    term.marks("student,override", "001,50")
    printed = edit_in_place(term, {"001/vectors.py": "", "001/mine.ipynb": "second"})
    assert f"{OUTDATED}A (001): override" in printed


@pytest.mark.parametrize("suffix", ["docx", "odt", "pages"])
def test_code_in_any_document_is_not_a_zero(tmp_path, suffix):
    write_files(tmp_path, {"layers.py": "x", f"vectors.{suffix}": ""})
    unread = read_submission(tmp_path, TOY).unread_work(DOT, TOY)
    assert str(unread) == f"vectors.{suffix}"


def on_gradescope(code, day, students=(1,)):
    time = f"2027-02-0{day} 12:00:00.000000000 Z"
    described = metadata({f"submission_{day}": (time, *students)})
    files = {f"submission_{day}/a.py": code, "submission_metadata.yml": described}
    return files, "Name,SID\nStudent One,001\nStudent Twin,002"


@pytest.mark.parametrize("lay_out", [on_gradescope, moodle])
def test_staff_choose_between_an_email_and_an_unseen_version(term, lay_out):
    email, (files, roster) = {"001/vectors.py": DOT}, lay_out("", 4)
    run(term, email, roster)
    run(term, files, roster, status=1)
    assert first(term, "score", "waits_for") == ("", IN_DOUBT)
    for number, score in [(1, "80"), (2, "100")] * 2:
        term.decide("choose", "001", number)
        for again in (email, files):
            run(term, again, roster)
            assert first(term, "score") == score


def test_a_corrupt_upload_is_the_same_work_zipped_or_not(term):
    files = {"Student A_7_assignsubmission_file/h.zip": "not a zip"}
    term.judge = lambda path: Grade(not_graded="It is no zip.")
    run(term, files, status=1)
    term.marks("student,override", "001,50")
    run(term, files, as_zip=False, status=1)
    assert first(term, "code") == "50"


@pytest.mark.parametrize("gap", ["\u3000", "\xa0", "\u200c"])
def test_a_name_that_does_not_print_keeps_its_path(term, gap):
    folder = f"Student{gap}A_7_assignsubmission_file"
    run(term, {f"{folder}/vectors.py": DOT})
    assert named_in(term.out / first(term, "path")) == [DOT]
    with zipfile.ZipFile(term.out / "upload/feedback.zip") as archive:
        assert archive.namelist() == [f"{folder}_feedback.txt"]


def test_a_canvas_zip_that_is_fixed_in_place_gives_way(term):
    files = {"h.zip": zipped({"vectors.py": "broken"}), "h/vectors.py": DOT}
    run(term, attachment(2, files), CANVAS, as_zip=False)
    assert first(term, "score") == "80"


@pytest.mark.parametrize("as_zip", [True, False])
def test_a_fixed_grader_regrades_work_that_came_by_email(term, as_zip):
    download = attachment(1, {"vectors.py": ""})
    run(term, download, CANVAS)
    run(term, {"002/vectors.py": DOT}, CANVAS, as_zip)
    term.edit(GRADER)
    term.judge = lambda path: grade_failing([])
    assert "earlier grader" not in run(term, download, CANVAS)
    assert term.column("score") == ["100", "100"]


def test_old_code_is_not_scored_beside_a_renamed_fix(term):
    run(term, attachment(1, {"vectors.py": DOT}), CANVAS)
    later = {"studenta_LATE_7_2_vectors_fixed.py": ""}
    assert "whether vectors_fixed.py replaces" in run(term, later, CANVAS, status=1)
    assert first(term, "score", "code") == ("", "")
    term.decide("choose", "001", "--without", 1)
    run(term, later, CANVAS)
    assert first(term, "score") == "100"


@pytest.mark.parametrize("platform", ["Gradescope", "Canvas"])
def test_one_members_email_does_not_hold_up_the_group(term, platform):
    roster = "Name,SID,Canvas ID,Group\nStudent One,001,7,T\nStudent Twin,002,8,T"

    def download(code, number, status=0):
        files = {f"t_7_{number}_vectors.py": code}
        if platform == "Gradescope":
            files, _ = on_gradescope(code, number, (1, 2))
        run(term, files, roster, status=status)
        return term.column("score")

    email = {"001/vectors.py": DOT}
    download(f"{DOT} {NORM}", 1)
    run(term, email, roster, status=1)
    assert term.column("score") == ["", "60"]
    term.decide("choose", "001", 2)
    assert term.column("score") == ["80", "60"]
    assert [download("", 2, status=1) for _ in range(2)] == [["", "100"]] * 2
    term.decide("choose", "001", 2)
    assert term.column("score") == download("", 2) == ["80", "100"]
    with zipfile.ZipFile(term.out / "upload/feedback.zip") as archive:
        assert len(set(archive.namelist())) == 2


def test_marks_for_a_numbered_folder_outlast_a_first_roster(term):
    files = {"001/vectors.py": "", "002/vectors.py": ""}
    term.run("--class", save(term.folder, files, as_zip=True))
    assert "001 [001]" in (term.out / "marks.csv").read_text()
    term.marks("student,why-1,why-2", "001 [001],3,2")
    run(term, files)
    assert term.column("why-1") == ["3", ""]


def test_a_mark_that_is_changed_to_a_groupmates_old_one_counts(term):
    write_files(term.hand_in("a", "b"), {"answers.md": answers("A.")})
    term.marks("student,why-1", "00a,3", "00b,2")
    term.run()
    write_files(term.hand_in("a", "b"), {"answers.md": answers("B.")})
    term.run()
    term.marks("student,why-1", "00a,2", "00b,2")
    term.run()
    assert term.column("why-1") == ["2", "2"]
