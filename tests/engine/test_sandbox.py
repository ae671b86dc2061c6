"""What a worker can and cannot do, as root and as an ordinary user."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from autograder.course.layout import Layout
from autograder.sandbox.environment import usable_cores
from autograder.sandbox.policy import readable_paths
from tests.engine.toy_course import NORM, ROOT, bodies
from tests.support import Outcome, write_files

GRADE = f"""
import sys
from pathlib import Path
from autograder import cli
from autograder.course import assignments
from autograder.course.layout import Layout
assignments.Layout = lambda: Layout(Path({str(ROOT)!r}))
folder = Path(sys.argv[1])
options = ["--course", {str(ROOT / "course.toml")!r}, "--out", folder / "out"]
cli.app([*map(str, ["grade", "hw0", *sorted(folder.glob("in/*")), *options])])
"""
WITHOUT = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""
WITHOUT_LANDLOCK = [sys.executable, "-c", WITHOUT]
# The one capability lets this user reach a Python under root's home folder.
AS_NOBODY = """
    setpriv --reuid=65534 --regid=65534 --clear-groups
    --inh-caps=+dac_read_search --ambient-caps=+dac_read_search
""".split()  # noqa: SIM905


def forbidden_acts(folder):
    checkout, mine = Layout().root, folder / "in/other/vectors.py"
    return {
        "tcp": "socket.socket()",
        "udp": "socket.socket(type=socket.SOCK_DGRAM)",
        "unix": "socket.socket(socket.AF_UNIX)",
        "fork": "os.fork() or os._exit(0)",
        "spawn": "subprocess.run(['/bin/true'])",
        "exec": "os.execv('/bin/true', ['true'])",
        "signal": "os.kill(os.getppid(), 0)",
        "limits": "resource.prlimit(os.getppid(), resource.RLIMIT_CORE, (0, 0))",
        "session": "os.setsid()",
        **({"memfd": "os.memfd_create('x')"} if hasattr(os, "memfd_create") else {}),
        "proc": "open('/proc/self/environ')",
        "list-proc": "os.listdir('/proc')",
        "passwd": "open('/etc/passwd')",
        "references": f"open('{checkout}/solutions/__init__.py')",
        "engine": f"open('{checkout}/autograder/jobs.py')",
        "our-tests": f"open('{__file__}')",
        "settings": f"open('{checkout}/course.toml')",
        "checkout": f"os.listdir('{checkout}')",
        "submission": f"open('{mine}')",
        "truncate": f"os.open('{mine}', os.O_RDONLY | os.O_TRUNC)",
        "chmod": f"os.chmod('{mine}', 0o777)",
        "touch": f"os.utime('{mine}')",
        "link": f"os.link('{mine}', 'here')",
        "output": f"open('{folder}/out/grades.csv', 'w')",
        "term": f"open('{folder}/out/term.db')",
        "stored-work": f"os.listdir('{folder}/out/term-files')",
        "list-output": f"os.listdir('{folder}/out')",
        "other-workers": "os.listdir('..')",
        "write-library": "open(torch.__file__, 'a')",
        "environment": "os.environ['A_TOKEN']",
    }


@pytest.fixture
def folder():
    """A folder that any user can write in, so that only the sandbox is in the way."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        write_files(Path(name, "in/other"), bodies({}))
        yield Path(name)


@pytest.mark.parametrize("user", ["this", "ordinary"])
def test_a_worker_is_confined(folder, user):
    prefix = AS_NOBODY if user == "ordinary" and os.geteuid() == 0 else []
    if prefix and not shutil.which("setpriv"):
        pytest.skip("setpriv is not installed")
    body = f"""
import os, resource, socket, subprocess, sys
done = []
for name, act in {forbidden_acts(folder)!r}.items():
    try:
        eval(act)
        done.append(name)
    except (PermissionError, KeyError):
        pass
import coursekit.pack, sympy, fractions, statistics
open("mine", "w").close()
secrets = [name for name in sys.modules if "graders" in name or "course." in name]
print("done:", done, "root:", os.getuid() == 0, "loaded:", secrets)
"""
    write_files(folder / "in/curious", bodies({NORM: body}))
    command = [*prefix, sys.executable, "-c", GRADE, folder]
    subprocess.run(command, check=True, env=os.environ | {"A_TOKEN": "secret"})
    curious, other = (
        Outcome(json.loads(file.read_text()))
        for file in sorted(folder.glob("out/*/results.json"))
    )
    assert "done: [] root: False loaded: []" in curious.text
    assert other.score == 100


def test_grading_refuses_to_start_without_confinement(folder):
    run = subprocess.run(
        [*WITHOUT_LANDLOCK, "-c", GRADE, folder], capture_output=True, text=True
    )
    assert "cannot confine" in run.stderr and "--unconfined" in run.stderr
    assert {each.name for each in folder.glob("out/*")} <= {"term.db", "term-files"}


def test_the_sample_class_is_graded_without_confinement(folder):
    command = [*WITHOUT_LANDLOCK, "-m", "autograder", "demo", "--out", folder]
    command += ["--students", "4"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "No sandbox here" in run.stdout
    assert len(list(folder.glob("*/report.html"))) == len(Layout().homeworks())


def test_a_secret_among_the_libraries_is_left_out(tmp_path):
    write_files(
        tmp_path, {"numpy/a.py": "", "six.py": "", "deep/secret/a": "", "deep/b": ""}
    )
    (tmp_path / "alias").symlink_to(tmp_path / "deep")
    secrets = [tmp_path / "deep/secret", tmp_path / "deep/secret/inner"]
    write_files(tmp_path, {"deep/secret/inner": ""})
    paths = readable_paths([tmp_path], secrets)
    inside = {str(p.relative_to(tmp_path)) for p in paths if p.is_relative_to(tmp_path)}
    assert inside == {"numpy", "six.py", "deep/b"}


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000"},
        {"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"},
    ],
)
def test_a_quota_limits_the_cores(tmp_path, files):
    assert usable_cores(write_files(tmp_path, files)) == 1


def test_no_quota_leaves_every_core(tmp_path):
    folder = write_files(tmp_path, {"cpu.max": "max 100000"})
    assert usable_cores(folder) == len(os.sched_getaffinity(0))
