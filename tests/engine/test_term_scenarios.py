"""What an instructor and three TAs do to a term: the score is right, or it waits."""

import json
import shutil
import zipfile

import pytest

from tests.engine.downloads import zipped
from tests.engine.term import fill_in, read_csv
from tests.engine.toy_course import DOT, NORM
from tests.engine.whole_term import WholeTerm, answers, gradescope, work
from tests.support import write_files

FULL = {"why-1": "3", "why-2": "2"}


@pytest.fixture
def term(tmp_path, monkeypatch):
    return WholeTerm(tmp_path, monkeypatch)


@pytest.fixture
def team(term):
    term.grade("hw0", gradescope(("ab", 6, work(NORM))), roster=True)
    return term


def sheet(term, name="marks.csv"):
    return term.of("hw0") / name


@pytest.mark.parametrize("saved_as", ["marks.csv", "marks_ta2.csv"])
def test_a_copy_that_is_saved_after_a_resubmission_is_about_the_old_work(
    term, saved_as
):
    term.grade("hw0", gradescope(("a", 4, work(DOT, first="Old."))))
    copy = shutil.copy(sheet(term), term.folder / "copy.csv")
    term.grade("hw0", gradescope(("a", 5, work(first="New."))))
    fill_in(
        copy,
        {"Student A": {"why-1": "1", "why-2": "2", "override": "50"}},
        sheet(term, saved_as),
    )
    printed = term.grade("hw0")
    assert term.cells("hw0", "code", "why-1", "why-2", "final") == [("", "", "2", "")]
    term.follow(printed, "confirm")
    assert term.cells("hw0", "final") == ["53"]


def test_an_old_copy_does_not_undo_a_mark_for_the_new_work(term):
    term.grade("hw0", gradescope(("a", 4, work(first="Old."))))
    copy = shutil.copy(sheet(term), term.folder / "copy.csv")
    term.grade("hw0", gradescope(("a", 5, work(first="New."))))
    fill_in(sheet(term), {"Student A": FULL})
    term.grade("hw0")
    fill_in(copy, {"Student A": {"why-1": "1"}}, sheet(term))
    term.grade("hw0")
    assert term.cells("hw0", "final") == ["105"]


@pytest.mark.parametrize("name", ["001/a.py", "Student A_7_assignsubmission_file/a.py"])
def test_a_plain_copy_of_an_older_zip_waits_for_one_command(term, name):
    other = name.replace("001", "002").replace("A_7", "B_8")
    older = term.download({name: DOT, other: DOT})
    term.grade("hw0", {name: "", other: ""}, roster=True)
    printed = term.grade(
        "hw0", None, "--class", shutil.copy(older, "copy.zip"), status=1
    )
    assert term.cells("hw0", "score") == ["", "", ""]
    assert "attempt 1: " in printed and "from import 2 " in printed
    term.follow(printed, "choose hw0_toy --all-from", IMPORT=2)
    term.grade("hw0", None, "--class", older)
    assert term.cells("hw0", "score") == ["100", "100", ""]


def test_two_sections_with_a_folder_of_one_name_and_a_roster_each(term):
    for number, code in enumerate(["", DOT]):
        write_files(
            term.folder, {"roster.csv": f"Name,SID\nAda,{number}1\nB,{number}2"}
        )
        term.grade("hw0", {"Ada/a.py": code, "B/a.py": code}, roster=True)
    found = sorted(term.cells("hw0", "id", "submission", "score"))
    assert found[::2] == [("01", "Ada", "100"), ("11", "Ada-2", "80")]


def test_two_sections_with_a_folder_of_one_name_and_no_roster(term):
    term.grade("hw0", {"ada/a.py": "", "b/a.py": ""})
    printed = term.grade("hw0", {"ada/a.py": DOT, "c/a.py": ""}, status=1)
    assert "match hw0_toy ada OTHER_STUDENT --attempt N" in printed
    term.command("match", "hw0", "ada", "ada, section 2", "--attempt", 2, "--new")
    assert term.cells("hw0", "student", "score")[:2] == [
        ("ada", "100"),
        ("ada, section 2", "80"),
    ]


@pytest.mark.parametrize("in_one_term", [True, False])
@pytest.mark.parametrize("name", ["studenta_LATE_7_{}_a.py", "001/a{}.py"])
def test_a_reused_roster_does_not_time_another_homework(term, name, in_one_term):
    roster = "Name,SID,Canvas ID,Submitted\nStudent A,001,7,2027-02-05 12:00"
    write_files(term.folder, {"roster.csv": roster})
    if in_one_term:
        term.grade("hw0", {name.format(1).replace("_LATE", ""): ""}, roster=True)
    term.grade("hw1", {name.format(2): ""}, roster=True)
    assert term.cells("hw1", "score", "handed_in", "code") == [("100", "", "")]
    assert not in_one_term or term.cells("hw0", "code") == ["100"]


def test_a_time_before_the_deadline_does_not_outweigh_a_late_mark(term):
    write_files(term.folder, {"roster.csv": "Canvas ID,Submitted\n7,2027-02-05 12:00"})
    term.grade("hw0", {"a_LATE_7_1_a.py": ""}, roster=True)
    assert term.cells("hw0", "code") == [""]


@pytest.mark.parametrize(("answer", "code"), [("confirm", "70"), ("set", "100")])
def test_days_late_beside_an_extension_wait(term, answer, code):
    term.grade("hw0", {"studenta_LATE_7_1_a.py": ""}, roster=True)
    term.command("extend", "hw0", "001", 3)
    fill_in(sheet(term), {"Student A": {"days_late": "3"}})
    printed = term.grade("hw0")
    assert term.cells("hw0", "code")[0] == ""
    term.follow(printed, answer, N=0)
    assert term.cells("hw0", "code")[0] == code


def test_an_extension_never_goes_to_a_name_in_another_order(term):
    term.configure(hw0='extensions."Li Wei" = 3')
    printed = term.grade("hw0", {"1-7 - Wei Li - Feb 7, 2027 100 PM/a.py": ""})
    assert term.cells("hw0", "code") == ["80"]
    assert 'not used: nobody in this class is "Li Wei"' in printed
    assert "nobody" in term.command("extend", "hw0", "Li Wei", 3, status=2)


@pytest.mark.parametrize("label", ["Student A (a@example.edu)", "Student A (001)"])
def test_an_extension_reaches_gradescope_however_it_names_its_student(term, label):
    term.configure(hw0=f'extensions."{label}" = 3')
    term.command("roster", "roster.csv")
    term.command("extend", "hw0", "Student C", "2027-02-07 09:00")
    term.command("bundle", "hw0", "--out", "bundle.zip")
    assert json.loads(
        zipfile.Path("bundle.zip", "course/extensions.json").read_text()
    ) == {
        "a@example.edu": "2027-02-08T23:59:00Z",
        "c@example.edu": "2027-02-07T09:00:00Z",
    }
    assert "out of date" not in term.grade("hw0", gradescope(("a", 5, work())))
    assert "bundle of hw0_toy is out of date" in term.command("extend", "hw0", "002", 1)


def test_a_parts_points_in_one_members_row_are_the_teams(team):
    fill_in(sheet(team), {"Student B": {NORM: "10"}})
    team.grade("hw0")
    assert team.cells("hw0", "code") == ["81", "81", ""]


def test_a_comment_in_one_members_row_is_in_the_teams_whole_feedback(team):
    fill_in(sheet(team), {"Student A": FULL, "Student B": {"comment": "Well argued."}})
    team.grade("hw0")
    letter = team.feedback("hw0", "Student A")
    for words in ["why-1: 3 / 3", "10% lower", "Final score: 76.5", "Well argued."]:
        assert words in letter


@pytest.mark.parametrize("together", [True, False])
def test_two_markers_comments_both_stay(team, together):
    issued = shutil.copy(sheet(team), team.folder / "issued.csv")
    for name, words in {"marks_1.csv": "incorrect", "marks_2.csv": "correct"}.items():
        fill_in(issued, {"Student A": {"comment": words}}, sheet(team, name))
        if not together:
            team.grade("hw0")
    team.grade("hw0")
    letter = team.feedback("hw0", "Student A")
    assert "From staff: incorrect\nFrom staff: correct\n" in letter


def test_a_questions_comment_and_a_second_sheet_are_read(team):
    fill_in(sheet(team), {"Student A": {"why-2": "1"}}, sheet(team, "marks_ta2.csv"))
    fill_in(sheet(team), {"Student A": {"why-1": "2", "why-1 comment": "Say why."}})
    team.grade("hw0")
    assert "why-1: 2 / 3\n    Say why.\n  why-2: 1 / 2" in team.feedback(
        "hw0", "Student B"
    )


@pytest.mark.parametrize("stamped", [True, False])
def test_three_pasted_sheets_with_a_column_added(term, stamped):
    term.grade("hw0", gradescope(("a", 5, work(NORM))))
    (row,) = read_csv(sheet(term))
    header = "student,why-1,why-2,comment" + ",issued" * stamped
    end = f",{row['issued']}" * stamped
    typed = ["3,,", ",2,", ",,Good."]
    first, second, *rest = (
        x for each in typed for x in (header, f"Student A,{each}{end}")
    )
    lines = [f"{first},{NORM}", f"{second},20", *(f"{each}," for each in rest)]
    write_files(term.of("hw0"), {"marks.csv": "\n".join(lines)})
    term.grade("hw0")
    assert term.cells("hw0", "final") == ["105"]


def test_pasted_sheets_may_each_have_their_own_columns(term):
    term.grade("hw0", gradescope(("a", 5, work())))
    write_files(
        term.of("hw0"),
        {"marks.csv": "student,why-1\nStudent A,3\nstudent,why-2\nStudent A,1"},
    )
    term.grade("hw0")
    assert term.cells("hw0", "why-1", "why-2") == [("3", "1")]


def test_a_question_that_is_added_after_a_run_finds_its_answers(term):
    added = "\n### why-3 (1 point)\n\nAnd then?\n\n"
    files = work() | {"answers.md": f"{answers()}{added}It stops."}
    term.grade("hw0", gradescope(("a", 5, files)))
    fill_in(sheet(term), {"Student A": FULL})
    term.grade("hw0")
    term.edit("hw0_toy/answers.md", f"{added}*Your answer here.*\n")
    term.grade("hw0")
    assert "It stops." in (term.of("hw0") / "questions/why-3.html").read_text()
    assert term.cells("hw0", "waits_for") == ["marks for why-3"]
    assert len(term.graded) == 1


@pytest.mark.parametrize(("answer", "final"), [("set", "0"), ("confirm", "5")])
def test_an_override_of_0_beside_written_marks_waits(term, answer, final):
    term.grade("hw0", gradescope(("a", 5, work())))
    fill_in(sheet(term), {"Student A": FULL | {"override": "0"}})
    printed = term.grade("hw0")
    assert term.cells("hw0", "code", "written", "final") == [("", "", "")]
    term.follow(printed, answer)
    assert term.cells("hw0", "code", "written", "final") == [("0", final, final)]


def test_markers_who_disagree_wait_until_one_gives_way(team):
    for name, mark in {"marks_1.csv": "3", "marks_2.csv": "1"}.items():
        fill_in(sheet(team), {"Student A": {"why-1": mark}}, sheet(team, name))
    assert "Markers disagree" in team.grade("hw0")
    assert read_csv(sheet(team))[0]["why-1"] == "3 or 1"
    assert team.cells("hw0", "why-1") == ["", "", ""]
    fill_in(sheet(team, "marks_2.csv"), {"Student A": {"why-1": ""}})
    team.grade("hw0")
    assert team.cells("hw0", "why-1") == ["3", "3", ""]
    fill_in(sheet(team, "marks_1.csv"), {"Student A": {"why-1": "2"}})
    team.grade("hw0")
    assert team.cells("hw0", "why-1") == ["2", "2", ""]


def test_a_sheet_is_issued_again_with_staffs_own_columns(team):
    fill_in(
        sheet(team), {"Student A": {"why-1": "3", "Marker": "TA 1", "to ask": "yes"}}
    )
    team.grade("hw0")
    row = read_csv(sheet(team))[0]
    assert (row["why-1"], row["Marker"], row["to ask"]) == ("3", "TA 1", "yes")
    assert "TA 1  why-1: 3 (import" in team.command("history", "001")
    fill_in(sheet(team), {"Student A": {"why-1": ""}})
    team.grade("hw0")
    assert team.cells("hw0", "why-1")[0] == ""


def test_a_sheet_of_another_homework_is_refused(team):
    team.grade("hw1", gradescope(("a", 6, work())))
    fill_in(
        team.of("hw1") / "marks.csv", {"Student A": FULL}, sheet(team, "marks_2.csv")
    )
    assert "not issued for hw0_toy" in team.grade("hw0", status=2)


def test_a_mark_outlasts_all_but_a_change_to_its_own_answer_or_plot(term):
    def hand_in(day, **more):
        files = work(first="See a.png.") | {"a.png": b"\x89PNG 1", "r.pdf": "1"}
        term.grade("hw0", gradescope(("a", day, files | more)))
        return term.cells("hw0", "why-1", "why-2")[0]

    hand_in(1)
    fill_in(sheet(term), {"Student A": FULL})
    assert hand_in(2, **{"vectors.py": DOT, "r.pdf": "2"}) == ("3", "2")
    assert hand_in(3, **{"a.png": b"\x89PNG 2"}) == ("", "2")


def test_no_download_has_to_stay_where_it_was(term):
    export = term.download(
        {"001/vectors.py": DOT, "002.zip": zipped({"a.py": ""})}, False
    )
    term.grade("hw0", None, "--class", export, roster=True)
    shutil.rmtree(export)
    (term.folder / "roster.csv").unlink()
    term.edit("solutions/hw0_toy/vectors.py")
    assert "Graded now: 2." in term.grade("hw0")
    assert term.cells("hw0", "score") == ["80", "100", ""]


def test_a_marker_is_heard_who_gives_a_mark_that_another_has_moved_from(team):
    issued = shutil.copy(sheet(team), team.folder / "issued.csv")
    for name, mark in [
        ("marks_1.csv", "2"),
        ("marks_1.csv", "3"),
        ("marks_2.csv", "2"),
    ]:
        fill_in(issued, {"Student A": {"why-1": mark}}, sheet(team, name))
        printed = team.grade("hw0")
    assert "Markers disagree" in printed


def test_a_mark_may_be_typed_again_after_its_sheet_was_withdrawn(team):
    for _ in range(2):
        fill_in(sheet(team), {"Student A": FULL})
        team.grade("hw0")
        assert team.cells("hw0", "why-1")[0] == "3"
        team.command("withdraw", team.command("history").splitlines()[-1].split()[0])
        assert team.cells("hw0", "why-1")[0] == ""


def test_saving_an_older_copy_over_the_sheet_is_pointed_out(team):
    issued = shutil.copy(sheet(team), team.folder / "issued.csv")
    for column, is_older in [("why-1", False), ("why-2", True)]:
        fill_in(issued, {"Student A": {column: "1"}}, sheet(team))
        assert ("older copy" in team.grade("hw0")) == is_older
    assert team.cells("hw0", "why-1", "why-2")[0] == ("1", "1")


def test_a_comment_that_was_one_members_own_stays_so(team):
    team.command("set", "hw0", "001", "comment", "For the team.")
    team.command("excuse", "hw0", "002")
    team.command("set", "hw0", "002", "comment", "Get well.")
    team.command("excuse", "hw0", "002", "--undo")
    team.command("set", "hw0", "001", "total_override", 0)
    assert "Get well." not in team.feedback("hw0", "Student A", "feedback-1.txt")
    own = team.feedback("hw0", "Student B", "feedback-2.txt")
    assert "For the team." in own and "Get well." in own


def test_a_correction_of_a_mark_that_was_kept_for_new_work_waits(term):
    term.grade("hw0", gradescope(("a", 4, work(first="Old."))))
    fill_in(sheet(term), {"Student A": FULL}, sheet(term, "marks_1.csv"))
    term.follow(term.grade("hw0", gradescope(("a", 5, work(first="New.")))), "confirm")
    fill_in(sheet(term, "marks_1.csv"), {"Student A": {"why-1": "0"}})
    printed = term.grade("hw0")
    assert term.cells("hw0", "final") == [""]
    term.follow(printed, "confirm")
    assert term.cells("hw0", "final") == ["102"]


def test_a_new_due_date_does_not_bring_back_a_waiver_that_was_replaced(term):
    term.grade("hw0", {"studenta_LATE_7_1_a.py": ""}, roster=True)
    for days in (0, 3):
        term.command("set", "hw0", "001", "days_late", days)
    term.command("extend", "hw0", "001", 1)
    assert term.cells("hw0", "code")[0] == ""
