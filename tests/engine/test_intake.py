"""Folders and zips, however they are laid out, named or abused."""

import contextlib
import io
import stat
import zipfile
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.homework import load_homework
from autograder.errors import NotGraded
from autograder.work.files import Files
from autograder.work.names import unique_names
from autograder.work.submission import read_submission, submission_in
from autograder.work.text import as_source, as_text
from tests.engine.term import Term, grade_failing
from tests.engine.toy_course import LAYERS, NORM, TOY, VECTORS
from tests.support import notebook, tarball, write_files

OTHER = VECTORS + "# another version\n"
SKELETON = TOY.topics["vectors"].skeleton


def zipped(files, links=None):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        for name, target in (links or {}).items():
            link = zipfile.ZipInfo(name)
            link.external_attr = stat.S_IFLNK << 16
            archive.writestr(link, target)
    return stream.getvalue()


def as_the_term_keeps_it(path, monkeypatch):
    """Return the copy of a submission that `grade` hands to the grader."""
    term = Term(path.parent, monkeypatch)
    term.judge = lambda path: grade_failing([])
    term.run(path, status=None)
    [(copy, problem)] = term.column("path", "not_graded")
    if problem:
        raise NotGraded(problem)
    return term.out / copy


@pytest.fixture(params=["folder", "zip", "folder in a term"])
def read(request, tmp_path, monkeypatch):
    def read(files, links=None):
        path = tmp_path / "student"
        if request.param == "zip":
            path.write_bytes(zipped(files, links))
        else:
            write_files(path, files)
            for name, target in (links or {}).items():
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).symlink_to(target)
        if request.param == "folder in a term":
            path = as_the_term_keeps_it(path, monkeypatch)
        return read_submission(path, TOY)

    return read


@pytest.mark.parametrize(
    "name",
    [
        "Vectors.PY",
        "vectors (1).py",
        "vectors(2) (1).py",
        "vectors[1].py",
        "vectors-1.py",
        "vectors 2.py",
        "vectors.py.txt",
        "vectors.py (1)",
        "vectors - Copy.py",
        "Copy of vectors.py",
        "vectors_final2.py",
        "student_LATE_123_45678_vectors-1.py",
        "student_1_2_vectors-0b1f6a52-0c1d-4e6f-8a9b-0c1d2e3f4a5b.py",
        "Some Name_17_assignsubmission_file_vectors.py",
        "my_homework.py",
        "作业/hw0_toy/vectors.py",
    ],
)
def test_a_changed_name_is_seen_through(read, name):
    assert read({name: VECTORS}).modules["vectors"] == VECTORS


@pytest.mark.parametrize(
    "clutter",
    [
        {"__MACOSX/hw0_toy/._vectors.py": b"\0\5", "__MACOSX/vectors.py": OTHER},
        {"hw0_toy/.ipynb_checkpoints/vectors-checkpoint.py": OTHER},
        {".git/vectors.py": OTHER, ".DS_Store": b"\0"},
        {"env/pyvenv.cfg": "", "env/lib/hw0_toy/vectors.py": OTHER},
        {"hw0_toy/tests/test_vectors.py": "def norm(a, b): return 1"},
        {"hw0_toy/vectors (1).py": VECTORS.replace("\n", "\r\n")},
        {"starter/hw0_toy/vectors.py": SKELETON},
        {"data.txt.gz": b"\0"},
    ],
)
def test_clutter_changes_nothing(read, clutter):
    submission = read({"hw0_toy/vectors.py": VECTORS, **clutter})
    assert submission.modules["vectors"].splitlines() == VECTORS.splitlines()
    assert not submission.notes


@pytest.mark.parametrize(
    "other",
    ["hw0_toy/vectors_old.py", "backup/vectors.py", "build/lib/hw0_toy/vectors.py"],
)
def test_a_backup_is_passed_over_with_a_note(read, other):
    submission = read({"hw0_toy/vectors.py": VECTORS, other: OTHER})
    assert submission.modules["vectors"] == VECTORS
    assert "hw0_toy/vectors.py" in submission.notes[0] and other in submission.notes[0]


def test_work_in_a_hidden_folder_is_not_a_zero(read):
    with pytest.raises(NotGraded, match=r"\.work"):
        read({".work/vectors.py": VECTORS})


def test_work_beside_a_virtualenv_is_found(read):
    files = {"a/pyvenv.cfg": "", "a/lib/vectors.py": OTHER, "a/hw/vectors.py": VECTORS}
    assert read(files).modules["vectors"] == VECTORS


def test_a_skeleton_with_only_a_comment_is_not_work(read):
    files = {"hw0_toy/vectors.py": f"# My name\n{SKELETON}", "vectors.py": VECTORS}
    assert read(files).modules["vectors"] == VECTORS


def test_only_the_helper_that_is_passed_over_gets_a_note(read):
    files = {"vectors.py": f"from . import mine, layers\n{VECTORS}", "mine.py": "a = 1"}
    others = {"layers.py": LAYERS, "old/layers.py": "", "old/mine.py": "a = 2"}
    [note] = read(files | others).notes
    assert note.startswith("old/mine.py was passed over")


def test_an_imported_helper_is_no_rival(read):
    files = {"vectors.py": "from .vectors_impl import *", "vectors_impl.py": VECTORS}
    submission = read(files)
    assert set(submission.modules) == {"vectors", "vectors_impl"}
    assert not submission.notes


@pytest.mark.parametrize("name", ["work.tar.gz", "work.zip", "vectors.doc", "a.pdf"])
def test_a_file_that_cannot_be_read_may_hold_work(read, name):
    submission = read({"vectors.py": SKELETON, "hw0_toy.ipynb": "", name: "something"})
    assert str(submission.unread_work(NORM, TOY)) == name
    assert name in submission.notes[0]


@pytest.mark.parametrize("name", ["fast_bpe (1).py", "Copy of fast_bpe.py", "a.py"])
def test_a_function_is_not_taken_for_another_topics_of_the_same_name(tmp_path, name):
    homework = load_homework("hw2")
    skeleton = homework.topics["bpe"].skeleton
    write_files(tmp_path, {"bpe.py": skeleton, name: homework.references["fast_bpe"]})
    assert read_submission(tmp_path, homework).modules["bpe"] == skeleton


def test_an_old_zip_loses_to_the_files_but_beats_a_skeleton(read):
    old = zipped({"hw0_toy/vectors.py": OTHER, "hw0_toy/layers.py": LAYERS})
    files = {"vectors.py": VECTORS, "layers.py": TOY.topics["layers"].skeleton}
    modules = read(files | {"old.zip": old}).modules
    assert (modules["vectors"], modules["layers"]) == (
        VECTORS,
        LAYERS,
    )


@pytest.mark.parametrize(
    "names", [("vectors.py", "vectors (1).py"), ("a/vectors.py", "b/vectors.py")]
)
def test_of_two_candidates_neither_is_preferred(read, names):
    submission = read(dict(zip(names, [VECTORS, OTHER], strict=True)))
    [rival] = submission.rivals
    assert rival.is_as_likely and all(name in submission.notes[0] for name in names)


@pytest.mark.parametrize(
    "name", ["work.ipynb", "work.tar.gz", "attention.py", "bad.zip"]
)
def test_work_in_another_form_is_not_a_zero(read, name):
    with pytest.raises(NotGraded, match=name):
        read({name: "something", "README.md": ""})


@pytest.mark.parametrize("target", ["/etc/passwd", "../../solutions/vectors.py"])
def test_a_link_that_leads_outside_is_refused(read, target):
    with pytest.raises(NotGraded, match="leads outside"):
        read({"layers.py": LAYERS}, links={"vectors.py": target})


def test_links_inside_and_in_a_virtualenv_are_fine(read):
    links = {
        "vectors.py": "work.txt",
        ".venv/bin/python": "/usr/bin/python3",
        "loop": ".",
    }
    assert read({"work.txt": VECTORS}, links).modules["vectors"] == VECTORS


def test_a_damaged_zip_that_is_all_of_the_work_is_not_a_zero(read):
    with pytest.raises(NotGraded, match="zip"):
        read({"work.zip": "something"})


WORK = {"hw/vectors.py": VECTORS}
# Each has files, and links. In a link's target, {} stands for the folder itself.
ODD_FOLDERS = {
    "link to a folder": (WORK, {"latest": "hw"}),
    "absolute link to a folder": (WORK, {"latest": "{}/hw"}),
    "absolute link to a file": ({"a.txt": VECTORS}, {"vectors.py": "{}/a.txt"}),
    "broken link": (WORK, {"data": "gone"}),
    "absolute broken link": (WORK, {"data": "{}/gone"}),
    "link into clutter": ({".a/b.txt": VECTORS}, {"vectors.py": ".a/b.txt"}),
    "linked virtualenv": (WORK, {".venv": "/usr", "venv": "/usr"}),
    "zips three deep": (
        {"a.txt": "", "a.zip": zipped({"b.zip": zipped({"c.zip": zipped(WORK)})})},
        {},
    ),
    "backslash": ({**WORK, "old\\notes.txt": ""}, {}),
    "name that is not UTF-8": ({"caf\udce9/vectors.py": VECTORS}, {}),
}


@pytest.mark.parametrize("name", ODD_FOLDERS)
def test_a_folder_and_the_terms_copy_read_the_same(tmp_path, monkeypatch, name):
    files, links = ODD_FOLDERS[name]
    folder = write_files(tmp_path / "student", files)
    for link, target in links.items():
        (folder / link).symlink_to(target.format(folder))
    for path in (folder, as_the_term_keeps_it(folder, monkeypatch)):
        assert read_submission(path, TOY).modules["vectors"] == VECTORS


def test_a_large_zip_in_a_folder_is_read_in_the_terms_copy(tmp_path, monkeypatch):
    folder = write_files(tmp_path / "student", {"answers.md": ""})
    with zipfile.ZipFile(folder / "work.zip", "w") as archive:
        archive.writestr("vectors.py", VECTORS)
        archive.writestr("model.pt", bytes(101 * 2**20))
    for path in (folder, as_the_term_keeps_it(folder, monkeypatch)):
        assert read_submission(path, TOY).modules["vectors"] == VECTORS


def test_a_virtualenv_counts_towards_no_limit(read):
    files = {f"env/lib/{number}.py": "" for number in range(10_001)}
    files |= {"env/pyvenv.cfg": "", "vectors.py": VECTORS}
    links = {"env/bin/python": "/usr/bin/python3"}
    assert read(files, links).modules == {"vectors": VECTORS}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a/" * 40 + "vectors.py": ""}, "nested more than 32"),
        (dict.fromkeys(map(str, range(10_001)), ""), "more than 10,000 files"),
        ({"a.py": VECTORS + "#" * 2**20}, "1 MB of code"),
        ({"vectors.py": "#" * 9 * 2**20}, "8 MB of Python"),
        (
            {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": ""})})})},
            "zips",
        ),
    ],
    ids=["depth", "count", "script", "python", "zips"],
)
def test_input_past_a_limit_is_refused(read, files, reason):
    with pytest.raises(NotGraded, match=reason):
        read(files)


def test_a_zip_bomb_is_refused_without_being_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("zeros", "")
        archive.getinfo("zeros").file_size = 10**12
    with pytest.raises(NotGraded, match="unpacked size"):
        read_submission(tmp_path / "bomb.zip", TOY)


@pytest.mark.parametrize(
    "name", ["../x.py", "a/../../x.py", "/x.py", "..\\x.py", "C:\\x.py"]
)
def test_a_path_that_leads_outside_a_zip_is_refused(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(zipped({"vectors.py": VECTORS, name: ""}))
    with pytest.raises(NotGraded, match="leads outside"):
        read_submission(tmp_path / "a.zip", TOY)


def test_a_zip_with_backslashes_is_read(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"hw\\": "", "hw\\vectors.py": VECTORS}))
    assert read_submission(tmp_path / "a.zip", TOY).modules["vectors"] == VECTORS


@given(position=st.integers(0, 10**4), byte=st.integers(0, 255))
def test_a_damaged_tarball_is_refused_or_gives_no_wrong_text(
    tmp_path_factory, position, byte
):
    data = bytearray(tarball({"vectors.py": VECTORS}))
    data[position % len(data)] = byte
    path = tmp_path_factory.getbasetemp() / "damaged.tar.gz"
    path.write_bytes(data)
    with contextlib.suppress(NotGraded):
        assert read_submission(path, TOY).modules == {"vectors": VECTORS}


@given(st.binary(max_size=6))
def test_any_few_bytes_can_be_read(data):
    assert isinstance(as_source(data), str)
    assert isinstance(as_text(data), str | None)


@given(st.text(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_code_reads_the_same_in_any_unicode(text, encoding):
    code = f"x = {text!r}\n"
    assert as_source(code.encode(encoding)) == code


@given(st.lists(st.sampled_from([*VECTORS.split("\n"), "```", "%time", "(", '"""'])))
def test_a_notebook_of_any_scraps_gives_only_its_own_lines(lines):
    files = Files(kept={PurePosixPath("a.ipynb"): notebook("\n".join(lines)).encode()})
    files.python[PurePosixPath("vectors.py")] = SKELETON.encode()
    module = submission_in(files, TOY).modules["vectors"]
    assert module.startswith(SKELETON)
    added = module.removeprefix(SKELETON).split("\n")[2:]
    assert {line for line in added if not line.startswith("import")} <= {*lines, ""}


@given(position=st.integers(0, 10**4), byte=st.integers(0, 255), cut=st.booleans())
def test_a_damaged_zip_is_refused_or_gives_no_wrong_text(
    tmp_path_factory, position, byte, cut
):
    data = bytearray(zipped({"vectors.py": VECTORS}))
    position %= len(data)
    data[position : None if cut else position + 1] = [byte]
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    path.write_bytes(data)
    with contextlib.suppress(NotGraded):
        assert read_submission(path, TOY).modules in ({}, {"vectors": VECTORS})


@given(st.lists(st.sampled_from(["a", "A", "a-2", "A-2", "grades.csv"])))
def test_two_submissions_never_share_a_folder(names):
    named = unique_names(names, ["grades.csv"])
    assert len({name.casefold() for name in named} - {"grades.csv"}) == len(names)


def test_a_submissions_folder_is_none_of_the_terms_own(tmp_path, monkeypatch):
    names = ["a.zip", "A.ZIP", "..zip", "...zip", "grades.csv.zip", "term-files.zip"]
    write_files(tmp_path / "in", dict.fromkeys(names, zipped({"a.py": ""})))
    term = Term(tmp_path, monkeypatch)
    term.run(*(f"in/{name}" for name in names))
    assert len(list(term.out.glob("*/results.json"))) == len(names)
    assert not (term.out / "term-files/results.json").exists()
