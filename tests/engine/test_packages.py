"""Students' code may import the same packages wherever it is graded, and no others."""

import importlib.metadata
import json
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.course.packages import FOR_SOME_EXPERIMENTS, IN_EVERY_RELEASE
from autograder.errors import CourseError
from autograder.gradescope.bundle import write_bundle
from autograder.grading.fingerprint import graded_with
from autograder.publish.release import write_release
from tests.engine.toy_course import NORM, TOY, bodies, changed_course
from tests.support import grade, python, write_files

BLOCKED = 'blocked_packages = ["nltk"]'
NOT_ALLOWED = "nor a package that this course allows"
AS_IF_ABSENT = """
import importlib.metadata, importlib.util
for name in ("sklearn", "scipy", "dill", "nltk", "pip"):
    assert importlib.util.find_spec(name) is None, name
names = {each.name for each in importlib.metadata.distributions()}
assert "tqdm" in names and names.isdisjoint(["scipy", "nltk"])
assert not list(importlib.metadata.distributions(name="scikit_learn"))
assert importlib.metadata.version("Typing.Extensions")
"""
OWN_FILE = """
import os, sys
open("scipy.py", "w").write("mine = True")
sys.path.append(os.getcwd())
from scipy import mine
"""
# What `norm` does before it returns the right answer.
WORKS = {
    "tqdm": "from tqdm.auto import tqdm\nlist(tqdm(range(3)))",
    "plots": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('a.png')",
    "tables": "import tabulate, safetensors.torch\nfrom huggingface_hub import HfApi",
    "what-those-install": "import sympy, PIL.Image, yaml",
    "not-blocked-here": "import tokenizers",
    "given": "import coursekit.errors",
    "torch-without-dill": "list(torch.utils.data.DataLoader([1, 2]))",
    "as-if-absent": AS_IF_ABSENT,
    "own-file": OWN_FILE,
}
REFUSED = {
    "installed": ("from sklearn.preprocessing import normalize", NOT_ALLOWED),
    "imported-by-torch": ("import dill", NOT_ALLOWED),
    "used-by-the-grader": ("import psutil", NOT_ALLOWED),
    "by-a-call": ("import importlib\nimportlib.import_module('scipy')", NOT_ALLOWED),
    "not-installed": ("import not_installed", NOT_ALLOWED),
    "blocked": ("import nltk.util", "nltk is not allowed in this course"),
}


def norm_does(code):
    return bodies({NORM: f"{code.strip()}\nreturn x.norm().item()"})


def course_with(folder, settings):
    return changed_course(folder, {"course.toml": (BLOCKED, settings)})


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    code = WORKS | {name: code for name, (code, _) in REFUSED.items()}
    submissions = {name: norm_does(each) for name, each in code.items()}
    return grade(TOY, tmp_path_factory.mktemp("class"), submissions)


@pytest.mark.parametrize("name", WORKS)
def test_what_a_release_installs_works(outcomes, name):
    assert outcomes[name].score == 100, outcomes[name].text


@pytest.mark.parametrize("name", REFUSED)
def test_any_other_package_costs_the_part_that_imports_it(outcomes, name):
    assert outcomes[name].failed == {NORM}
    assert REFUSED[name][1] in outcomes[name].text


def test_the_instructor_adds_and_blocks_packages(tmp_path):
    settings = (
        'extra_packages = ["Scikit_Learn"]\nblocked_packages = ["tokenizers", "wave"]'
    )
    names = "sklearn.preprocessing", "scipy", "tokenizers", "wave", "nltk"
    submissions = {name: norm_does(f"import {name}") for name in names}
    outcomes = grade(course_with(tmp_path, settings), tmp_path, submissions)
    assert [each.score == 100 for each in outcomes.values()] == [1, 1, 0, 0, 0]


@pytest.mark.parametrize("package", ["not-installed", "tqdm<1"])
def test_grading_does_not_start_without_an_allowed_package(tmp_path, package):
    homework = course_with(tmp_path, f'extra_packages = ["{package}"]')
    with pytest.raises(CourseError, match=f"-m pip install -c .*{package}"):
        grade(homework, tmp_path, {"ada": bodies({})})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "text", ["two words", "--pre", "a @ https://example.invalid/a", "a; os_name=='nt'"]
)
def test_an_extra_package_is_a_name_and_a_version(tmp_path, text):
    with pytest.raises(CourseError, match="extra_packages has"):
        course_with(tmp_path, f'extra_packages = ["{text}"]')


def test_gpu_libraries_and_unrelated_ones_change_nothing(tmp_path, monkeypatch):
    before = graded_with(TOY, confined=True)
    torch = importlib.metadata.distribution("torch")
    for_gpus = 'Requires-Dist: for-gpus; platform_system == "Linux"\n'
    files = {
        "torch-2.dist-info/METADATA": for_gpus + torch.read_text("METADATA"),
        "torch-2.dist-info/RECORD": "torch/__init__.py,,",
        "for_gpus-1.dist-info/METADATA": "Name: for-gpus\nVersion: 1",
        "for_gpus-1.dist-info/RECORD": "for_gpus.py,,",
    }
    monkeypatch.syspath_prepend(write_files(tmp_path, files))
    assert graded_with(TOY, confined=True) == before


def test_make_setup_and_docker_install_all_that_a_release_does():
    project = tomllib.loads((Layout().root / "pyproject.toml").read_text())["project"]
    names = {Requirement(each).name for each in project["dependencies"]}
    assert names >= {*IN_EVERY_RELEASE, *FOR_SOME_EXPERIMENTS}
    listed = python("-m", "autograder.course.packages", cwd=Layout().root)
    extras = load_homework(Layout().homeworks()[0]).settings.extra_packages
    assert listed.stdout.strip() == "\n".join(extras) and listed.returncode == 0


def test_extra_packages_are_in_the_release_and_the_bundle(tmp_path):
    edits = {
        "course.toml": (BLOCKED, f'{BLOCKED}\nextra_packages = ["scipy", "dill>=0.3"]'),
        "hw0_toy/README.md": "\n<!-- generated: setup -->\n<!-- end generated -->\n",
    }
    homework, out = changed_course(tmp_path, edits), tmp_path / "out"
    write_release(homework, out)
    requirements = (out / "requirements.txt").read_text()
    assert "\nscipy==" in requirements and "\ndill>=0.3\n" in requirements
    assert '"scipy"' in (out / "pyproject.toml").read_text()
    rules = json.loads((out / "coursekit/packages.json").read_text())
    assert {"scipy", "dill"} <= set(rules["allowed"])
    handout = " ".join((out / "hw0_toy/README.md").read_text().split())
    assert "scipy, dill, and" in handout and "but **not** nltk." in handout
    assert "4 seconds of CPU time" in handout
    write_bundle(homework, tmp_path / "bundle.zip")
    bundled = zipfile.Path(tmp_path / "bundle.zip", "requirements.txt").read_text()
    assert {"scipy", "dill>=0.3", "tqdm>=4.66"} <= set(bundled.split())


def test_the_public_tests_refuse_the_same_imports(tmp_path):
    write_release(TOY, tmp_path, solved=True)
    quick = "tqdm", "what-those-install", "given"
    code = {name: WORKS[name] for name in quick} | {
        "own-module": "import helper\nfrom . import layers",
        "given-code": "from .experiments import free",
        "asks-first": "import importlib.util as u\nassert not u.find_spec('dill')",
        **{name: each for name, (each, _) in REFUSED.items()},
    }
    test = (
        "import importlib, dill, pytest\n"
        f"@pytest.mark.parametrize('name', {list(code)})\n"
        "def test(name):\n"
        "    importlib.import_module(f'hw0_toy.{name}')\n"
    )
    files = {f"hw0_toy/{name}.py": each for name, each in code.items()}
    files |= {"hw0_toy/tests/test_mine.py": test, "helper.py": "import numpy"}
    write_files(tmp_path, files | {"hw0_toy/experiments/free.py": "import dill"})
    run = python("-m", "pytest", "hw0_toy", "--tb=line", "-vv", cwd=tmp_path)
    failed = [line for line in run.stdout.splitlines() if line.startswith("FAILED")]
    assert len(failed) == len(REFUSED), run.stdout
    for line, (name, (_, words)) in zip(failed, REFUSED.items(), strict=True):
        assert f"[{name}]" in line and words in line
