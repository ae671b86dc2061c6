"""The commands as users run them, on the real course."""

import csv
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from tests.support import python, write_files

IN_USE = [name for name in Layout().homeworks() if load_homework(name).topics]
HOMEWORK = IN_USE[-1]


def autograder(*arguments, cwd):
    return python("-m", "autograder", *arguments, cwd=cwd)


def scores(out):
    with (out / "grades.csv").open(encoding="utf-8") as gradebook:
        return {row["submission"]: row["score"] for row in csv.DictReader(gradebook)}


@pytest.mark.parametrize("name", IN_USE)
def test_public_tests_fail_as_shipped_and_pass_once_solved(tmp_path, name):
    for out, *options in (["shipped"], ["solved", "--solved"]):
        run = autograder("release", name, "--out", out, *options, cwd=tmp_path)
        assert run.returncode == 0, run.stderr
    shipped = python("-m", "pytest", name, cwd=tmp_path / "shipped")
    assert shipped.returncode == 1
    assert not re.search(r"\d+ (passed|error)|Error", shipped.stdout), shipped.stdout
    for part in load_homework(name).parts:
        if load_homework(name).topic_of(part).status == "required":
            assert re.search(rf"^{part}(:| needs)", shipped.stdout, re.M), part
    solved = python("-m", "pytest", name, cwd=tmp_path / "solved")
    assert solved.returncode == 0, solved.stdout


def test_exit_statuses(tmp_path):
    topic = next(iter(load_homework(HOMEWORK).topics))
    write_files(tmp_path, {"bad.zip": "not a zip", f"[empty]/{topic}.py": ""})
    graded = autograder("grade", HOMEWORK, "[empty]", "--out", "out", cwd=tmp_path)
    assert graded.returncode == 0 and "[empty]" in graded.stdout
    assert (
        autograder(
            "grade", HOMEWORK, "bad.zip", "--out", "out", cwd=tmp_path
        ).returncode
        == 1
    )
    assert scores(tmp_path / "out") == {"[empty]": "0", "bad": ""}
    refused = autograder("grade", "hw99", "bad.zip", "--out", "out", cwd=tmp_path)
    assert refused.returncode == 2 and 'no homework "hw99"' in refused.stderr


def test_the_command_itself_does_not_import_torch(tmp_path):
    check = "import sys, autograder.cli; sys.exit('torch' in sys.modules)"
    assert python("-c", check, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, source):
    if source == "git" and not shutil.which("git"):
        pytest.skip("git is not installed")
    ignored = shutil.ignore_patterns(".*", "build", "__pycache__")
    copy = shutil.copytree(Layout().root, tmp_path / "copy", ignore=ignored)
    pip = [sys.executable, "-m", "pip"]
    alone = ["--quiet", "--no-deps", "--no-build-isolation"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", *alone, "-w", tmp_path, copy], check=True)
        [package] = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
            subprocess.run(["git", *command], cwd=copy, check=True, capture_output=True)
        package = f"git+file://{copy}"
    # A new environment, which borrows this one's libraries but not the checkout.
    venv.create(tmp_path / "env")
    library = next(tmp_path.glob("env/lib/*/site-packages"))
    subprocess.run([*pip, "install", *alone, "--target", library, package], check=True)
    (library / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(copy)

    def installed(*arguments):
        executable = tmp_path / "env/bin/python"
        run = python(
            "-m", "autograder", *arguments, cwd=tmp_path, executable=executable
        )
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    installed("release", HOMEWORK, "--solved", "--out", "right")
    topic = next(iter(load_homework(HOMEWORK).topics))
    secrets = [f"solutions/{HOMEWORK}/{topic}.py", "autograder/course.toml"]
    reads = "".join(f"open('{library / secret}')\n" for secret in secrets)
    write_files(tmp_path / "curious", {f"{topic}.py": reads})
    assert str(library) in installed(
        "grade", HOMEWORK, "right", "curious", "--out", "out"
    )
    assert float(scores(tmp_path / "out")["right"]) >= 100
    results = json.loads((tmp_path / "out/curious/results.json").read_text())
    assert results["output"].count("Permission denied") == len(secrets)
