"""Each machine gets a route that works, or one line that says what to do."""

import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from autograder.course.layout import Layout
from autograder.course.pythons import IN_WORDS, PYTHONS, SPECIFIER
from autograder.gradescope.bundle import write_bundle
from autograder.publish.release import write_release
from tests.engine.toy_course import TOY
from tests.support import python, write_files

ROOT = Layout().root
TOO_OLD = """
import sys
sys.version_info, sys.version = (3, 10, 1, "final", 0), "3.10.1 (main)"
import runpy
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    out = tmp_path_factory.mktemp("release")
    write_release(TOY, out)
    return out


def torch_lines(release, python_version, sys_platform, platform_machine):
    """Return the requirements on torch that pip would keep on such a machine."""
    machine = {
        "python_version": python_version,
        "sys_platform": sys_platform,
        "platform_machine": platform_machine,
    }
    lines = re.findall(r"^torch.*", (release / "requirements.txt").read_text(), re.M)
    return [
        each.specifier
        for each in map(Requirement, lines)
        if not each.marker or each.marker.evaluate(machine)
    ]


@pytest.mark.parametrize("version", PYTHONS)
@pytest.mark.parametrize(
    "machine", [("linux", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")]
)
def test_pip_takes_the_newest_tested_torch_that_it_finds(release, version, machine):
    [allowed] = torch_lines(release, version, *machine)
    published = ["2.5.1", "2.11.0", "2.13.0+cpu", "2.14.0"]
    assert list(allowed.filter(published)) == ["2.11.0", "2.13.0+cpu"]


@pytest.mark.parametrize(
    "machine",
    [
        ("3.12", "darwin", "x86_64"),
        ("3.12", "win32", "ARM64"),
        ("3.9", "linux", "x86_64"),
        ("3.15", "darwin", "arm64"),
    ],
)
def test_where_there_is_no_torch_pips_error_names_colab(release, machine):
    assert "Colab" in str(torch_lines(release, *machine)[0])


@pytest.mark.parametrize("module", ["hw0_toy", "coursekit.pack", "coursekit.update"])
def test_an_old_python_gets_one_line(release, module):
    run = python("-c", TOO_OLD, module, cwd=release)
    [line] = run.stderr.splitlines()
    assert f"needs Python {IN_WORDS}, and this is 3.10.1" in line and run.returncode


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_setup_names_the_pythons(tmp_path, monkeypatch):
    newer = "import sysconfig\nsysconfig.get_python_version = lambda: '3.99'"
    write_files(tmp_path, {"sitecustomize.py": newer})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = ["make", "setup", f"PYTHON={sys.executable}", f"VENV={tmp_path}/env"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert f"needs Python {IN_WORDS}, and this is 3.99" in run.stderr
    assert not (tmp_path / "env").exists()


def test_every_file_states_the_same_pythons(release, tmp_path):
    project, newest = ROOT / "project_template", PYTHONS[-1]
    for folder in (ROOT, project, release):
        settings = tomllib.loads((folder / "pyproject.toml").read_text())
        assert settings["project"]["requires-python"] == SPECIFIER
    for file in (release / "README.md", project / "README.md", project / "Makefile"):
        assert f"Python {IN_WORDS}" in file.read_text(encoding="utf-8")
    assert f"FROM python:{newest}-" in (ROOT / "Dockerfile").read_text()
    write_bundle(TOY, tmp_path / "bundle.zip")
    setup = zipfile.Path(tmp_path / "bundle.zip", "setup.sh").read_text()
    assert f'"python={newest}"' in setup
