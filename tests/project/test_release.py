"""The released project stands alone, gives nothing away, and passes its own tests."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from autograder.errors import CourseError
from autograder.publish.project import write_project

ROOT = Layout().root


def release(out, *options):
    return CliRunner().invoke(app, ["release", "project", "--out", str(out), *options])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    out = tmp_path_factory.mktemp("project")
    (out / ".git").mkdir()
    run = release(out)
    assert run.exit_code == 0, run.output
    return out


@pytest.fixture
def copied(tmp_path):
    """A homework of a copy of the course, whose template a test may spoil."""
    root = tmp_path / "course"
    for folder in ("project_template", "solutions"):
        shutil.copytree(ROOT / folder, root / folder)
    for file in ("constraints.txt", "course.toml"):
        shutil.copy(ROOT / file, root)
    return load_homework(Layout().homeworks()[0], layout=Layout(root))


def test_its_own_tests_pass_and_its_documents_build(released, tmp_path):
    team = shutil.copytree(released, tmp_path / "team")
    # One process runs both, since importing torch is much of the cost.
    shutil.copy(
        Path(__file__).with_name("as_shipped.py"), team / "tests/test_shipped.py"
    )
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'scratch'}"],
        cwd=team,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr


def test_it_has_the_courses_pins_and_its_links_work(released):
    tested = (released / "requirements.txt").read_text().partition("\n\n")[2]
    _, *pins, itself = tested.splitlines()
    assert set(pins) <= set((ROOT / "constraints.txt").read_text().splitlines())
    assert itself == "-e ." and any(pin.startswith("torch") for pin in pins)
    assert (released / ".github/workflows/tests.yml").is_file()
    assert (released / "coursekit/data/labelled.py").is_file()
    for page in released.rglob("*.md"):
        for link in re.findall(r"\]\(([^:)]+)\)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).is_file(), (page, link)


def test_each_rubric_adds_up(released):
    rubrics = (released / "docs/rubrics.md").read_text(encoding="utf-8")
    totals = []
    for total, rows in re.findall(r"## .*: (\d+) points([^#]*)", rubrics):
        totals.append(int(total))
        assert sum(map(int, re.findall(r"\| (\d+) \|", rows))) == int(total)
    assert sum(totals) == 100


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("Ours")
    run = release(tmp_path)
    assert run.exit_code == 2 and "is not empty" in run.output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Ours"]
    assert release(tmp_path / "new", "--solved").exit_code == 2


def test_what_a_trial_left_behind_is_not_released(copied, tmp_path):
    for name in ("runs/study/dev.json", "data/mine.csv", ".venv/lib/site.py"):
        path = copied.layout.root / "project_template" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("left behind")
    write_project(copied, tmp_path / "out")
    assert not any(
        (tmp_path / "out" / name).exists() for name in ("runs", "data", ".venv")
    )


def test_a_solution_stops_the_release(copied, tmp_path):
    root = copied.layout.root
    lora = (root / "solutions/hw3_generation/lora.py").read_text(encoding="utf-8")
    unmarked = re.sub(r"# (BEGIN|END) SOLUTION.*", "", lora)
    (root / "project_template/study/mine.py").write_text(unmarked, encoding="utf-8")
    with pytest.raises(CourseError, match="a line of the solution of lora"):
        write_project(copied, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_missing_pin_is_named(copied, tmp_path):
    (copied.layout.root / "constraints.txt").write_text("torch==2.13.0\n")
    with pytest.raises(CourseError, match="needs 'accelerate'"):
        write_project(copied, tmp_path / "out")
