"""`python -m coursekit.pack`: the zip holds all the work, and names what it lacks."""

import io
import json
import os
import platform
import shutil
import zipfile
from importlib import metadata

import pytest

from autograder.publish.release import write_release
from autograder.work import files as intake
from autograder.work.names import OTHER_FORMS
from coursekit.answers import PLACEHOLDER
from coursekit.packing import limits
from coursekit.packing.limits import MB
from tests.engine.toy_course import DOT, FORWARD, NORM, NORMALIZE, TOY, bodies
from tests.support import grade_paths, python, write_files

ZIP = "hw0_toy-submission.zip"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    write_release(TOY, folder := tmp_path_factory.mktemp("release"))
    return folder


@pytest.fixture
def mine(release, tmp_path):
    return shutil.copytree(release, tmp_path / "[NLP] my $work")


def packed(top, files=None, options=()):
    """Return the zip's files, and what the student is told."""
    write_files(top, files or {})
    run = python(*options, "-m", "coursekit.pack", "hw0", cwd=top)
    assert run.returncode == 0, run.stderr
    intake.read_files(top / ZIP)  # It raises if the zip is past a limit.
    with zipfile.ZipFile(top / ZIP) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, run.stdout


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": code})


def test_all_that_may_be_work_is_packed_and_no_untouched_given_file(mine):
    work = {
        "helpers/deep/tools.py": "",
        "helpers/cfg.json": "{}",
        "checkpoints/saving.py": "",
        "coursekit/mine.py": "",
        "coursekit/plots.py": "# Changed.",
        "hw0_toy.ipynb": notebook("x = 1"),
        "hw0_toy/results/a.jpg": "",
        "hw0_toy/results/图.PNG": "",
        "hw0_toy/weights.pt": bytes(4 * MB),
        "answers.pdf": bytes(5 * MB),
        "final-submission.zip": zipped({"vectors.py": ""}),
    }
    crlf = (mine / "README.md").read_bytes().replace(b"\n", b"\r\n")
    files, said = packed(mine, work | {"README.md": crlf})
    assert work.keys() <= files.keys() and "hw0_toy/vectors.py" in files
    extra = {name for name in files.keys() - work if not name.startswith("hw0_toy/")}
    assert extra == {"packed-with.json"}
    assert "it holds answers.pdf, " in said


def test_what_is_not_work_is_left_out_by_name(mine):
    others = {
        ".env": "",
        "hw0_toy/results/checkpoints/lstm.pt": "",
        "corpus.txt": bytes(4 * MB + 1),
        "hw0_toy-submission (1).zip": "",
        "renamed.zip": zipped({"packed-with.json": "{}"}),
        "hw1_other.ipynb": "",
        "bomb.zip": zipped({f"{n}.txt": "" for n in range(intake.MAX_FILES)}),
        "odd.zip": zipped({"a.txt": ""}, zipfile.ZIP_BZIP2),
        "outside.zip": zipped({"../a.txt": ""}),
        "deep.zip": zipped({"a.zip": zipped({"b.zip": zipped({})})}),
        "generated.py": bytes(intake.MAX_PYTHON_MB * MB),
    }
    folders = {
        "env/pyvenv.cfg": "env/",
        "env/lib/a.py": "env/",
        "conda/conda-meta/history": "conda",
        "hw0_toy/__pycache__/a.pyc": "__pycache__",
        "old/hw1_other/solved.py": "another homework's: hw1_other.ipynb, old/hw1_other",
    }
    before, _ = packed(mine)
    files, said = packed(mine, others | dict.fromkeys(folders, ""))
    assert files == before
    for name in [*others, *folders.values(), ZIP]:
        assert name in said.partition("Left out:")[2]


def test_the_zip_grades_as_the_folder_does(mine, tmp_path):
    body = "from helpers.lengths import length\nreturn length(x)"
    write_files(mine / "hw0_toy", bodies({NORM: body}))
    helpers = {"__init__.py": "", "lengths.py": "def length(x): return float(x.norm())"}
    write_files(mine / "helpers", helpers)
    packed(mine)
    paths = [mine, (mine / ZIP).rename(tmp_path / ZIP)]
    outcomes = grade_paths(TOY, paths, tmp_path / "out", workers=1)
    assert [each.score for each in outcomes.values()] == [100, 100]


def test_links_are_packed_by_content(mine, tmp_path):
    drive = write_files(tmp_path / "drive", {"tools/a.py": "# A.", "v.py": "# V."})
    (mine / "hw0_toy").symlink_to((mine / "hw0_toy").rename(tmp_path / "moved"))
    (mine / "hw0_toy/vectors.py").unlink()
    links = {
        "hw0_toy/vectors.py": drive / "v.py",
        "tools": drive / "tools",
        "tools/back": mine,
        "up": tmp_path,
        "broken.py": "nowhere.py",
        "itself": "itself",
    }
    for name, target in links.items():
        (mine / name).symlink_to(target)
    os.mkfifo(mine / "pipe")
    files, said = packed(mine)
    assert (files["hw0_toy/vectors.py"], files["tools/a.py"]) == (b"# V.", b"# A.")
    assert "cannot be read: broken.py, itself, pipe\n" in said
    assert "a link to a folder above it: tools/back, up\n" in said


def test_another_homework_is_packed_only_if_imported_and_then_named(mine):
    others = {"hw1_other/tools.py": "", "hw2_more/tools.py": ""}
    files, said = packed(
        mine, others | {"a.py": "from hw1_other.tools import x  # As from hw2_more."}
    )
    assert "hw1_other/tools.py" in files and "hw2_more/tools.py" not in files
    assert "another homework's hw1_other, which your code uses" in said


def test_in_the_staffs_checkout_no_secret_is_packed(mine):
    files, _ = packed(mine, {"course.toml": "", "solutions/hw0_toy/vectors.py": ""})
    assert {name.split("/")[0] for name in files} == {"hw0_toy", "packed-with.json"}


def test_too_many_files_cost_the_data_and_not_the_work(mine):
    data = {f"data/{n}.txt": "" for n in range(intake.MAX_FILES)}
    files, said = packed(mine, data | {"z/z/z/answers.pdf": "", "z/z/z/a.py": ""})
    assert {"z/z/z/answers.pdf", "z/z/z/a.py"} <= files.keys()
    assert "past the limit on files: data/" in said


def test_the_limits_are_within_the_graders():
    assert limits.MOST["files"] < intake.MAX_FILES
    assert limits.MOST["Python"] <= intake.MAX_PYTHON_MB * MB
    assert limits.MOST["unpacked bytes"] < intake.MAX_UNPACKED_MB * MB
    assert limits.DEEPEST <= intake.MAX_DEPTH
    assert limits.MOST_ZIPS_WITHIN_ZIPS <= intake.MAX_ZIPS_WITHIN_ZIPS
    assert limits.CLUTTER == intake.CLUTTER
    for suffix in OTHER_FORMS - {".txt"}:
        assert limits.is_document(TOY.folder / f"work{suffix}")


def test_the_versions_are_recorded_without_importing_torch(mine):
    files, _ = packed(mine, {"torch.py": "raise SystemExit(1)"})
    versions = {"python": platform.python_version(), "torch": metadata.version("torch")}
    assert json.loads(files["packed-with.json"]) == versions
    files, _ = packed(mine, options=["-S", "-E"])  # No package is installed.
    assert json.loads(files["packed-with.json"])["torch"] is None


def test_work_in_a_notebook_or_a_document_is_not_called_undone(mine):
    cells = notebook(
        "%%time\ndef norm(x):\n    return 1",
        f'def dot(x, y):\n    raise NotImplementedError("{DOT}")',
        "class Other:\n    def forward(self): ...",
    )
    _, said = packed(mine, {"hw0_toy.ipynb": cells, "answers.pdf": "", "a.ipynb": "{"})
    elsewhere, _, undone = said.partition("Still undone:")
    assert f"{NORM}: hw0_toy.ipynb" in elsewhere and f"{NORM}:" not in undone
    assert "why-1, why-2: answers.pdf" in elsewhere and "why" not in undone
    assert all(f"{part}: not started" in undone for part in (DOT, NORMALIZE, FORWARD))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_question_is_unanswered_if_staff_would_find_no_answer(mine, encoding):
    text = (mine / "hw0_toy/answers.md").read_text()
    text = text.replace(PLACEHOLDER, f"A root.\n\n{PLACEHOLDER}", 1)
    text = text.replace(f"learn?\n\n{PLACEHOLDER}", "learn?")
    text = text.replace("### why-2 (2 points)", "**Why-2**")
    _, said = packed(mine, {"hw0_toy/answers.md": text.encode(encoding)})
    assert "why-1" not in said and "question why-2: not answered" in said
