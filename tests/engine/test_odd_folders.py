"""The public tests give their hints wherever a student keeps the repository."""

import shutil

import pytest

from autograder.course.solution_blocks import with_body
from autograder.publish.release import write_release
from tests.engine.toy_course import NORM, TOY, VECTORS
from tests.support import python, write_files

ODD = '[NLP] hw1 :: it\'s "$HOME" 作业 (*)'
# It finds its file only if hints are sought in the folder where pytest was started.
SQUARE = "open('here.txt').close()\nreturn float((x * x).sum())"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    write_release(TOY, folder, solved=True)
    mistaken = with_body(VECTORS, NORM, SQUARE)
    return write_files(folder, {"hw0_toy/vectors.py": mistaken})


@pytest.mark.parametrize(("start", "argument"), [("", "hw0_toy"), ("hw0_toy", "tests")])
def test_under_a_folder_with_an_odd_name(release, tmp_path, start, argument):
    top = shutil.copytree(release, tmp_path / ODD / "repository")
    here = write_files(top / start, {"here.txt": ""})
    run = python("-m", "pytest", argument, cwd=here)
    assert "This is the square." in run.stdout and not run.stderr


def test_through_a_link_to_such_a_folder(release, tmp_path):
    (tmp_path / "link").symlink_to(shutil.copytree(release, tmp_path / ODD))
    here = write_files(tmp_path, {"here.txt": ""})
    run = python("-m", "pytest", "link/hw0_toy", cwd=here)
    assert "This is the square." in run.stdout and not run.stderr
