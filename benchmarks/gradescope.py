"""Try a bundle as Gradescope runs it, and measure it. It needs root and debootstrap.

    python -m benchmarks.gradescope /var/tmp/trial hw2

This builds a clean system in the folder, runs `setup.sh` there, and then runs
`run_autograder` on a few submissions, with Landlock and without. It fails if a score
differs from a local run's, or a run passes Gradescope's default limits.
"""

import argparse
import errno
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce
from pathlib import Path

import psutil
import pyseccomp

from autograder.course.homework import Homework, load_homework
from autograder.course.mistakes import load_mistakes
from autograder.course.solution_blocks import with_body, without_markers
from autograder.gradescope.bundle import write_bundle
from autograder.gradescope.metadata import NO_SCORE
from autograder.grading.pool import Job, grade_all

MOST_MB, MOST_CPU_SECONDS = 768, 300
LOOP = "while True:\n    pass"
GROW = "hoard = []\nwhile True:\n    hoard.append(str(len(hoard)) * 50)"
# A student who forgot where their files are. Each of these must be refused.
LOOK_AROUND = """
import os
for name in ["submission_metadata.json", "source/course/course.toml", "results"]:
    try:
        os.close(os.open("/autograder/" + name, os.O_RDONLY))
    except PermissionError:
        print("refused")
"""
METADATA = {"created_at": "2000-01-01T00:00:00Z", "assignment": {"due_date": None}}
DOCKER_CAPABILITIES = """
    chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
    net_raw sys_chroot mknod audit_write setfcap
""".split()  # noqa: SIM905
# It runs in namespaces of its own, so no mount or process outlives it.
ENTER = """
    mount -t proc proc "$0/proc" && mount -t tmpfs shm "$0/dev/shm" &&
    exec chroot "$0" setpriv --bounding-set "$@"
"""


def submissions(homework: Homework) -> dict[str, dict[str, str]]:
    def with_bodies(parts: Iterable[str], body: str) -> dict[str, str]:
        sources = homework.references
        for part in parts:
            topic = homework.topic_of(part).name
            sources[topic] = with_body(sources[topic], part, body)
        return sources

    first = homework.parts[0]
    one_each = {each.part: each for each in load_mistakes(homework)}
    mistakes = list(one_each.values())[::4]
    return {
        "right": homework.references,
        "untouched": {name: topic.skeleton for name, topic in homework.topics.items()},
        "mistaken": {
            name: reduce(
                lambda source, mistake: mistake.applied_to(source),
                [each for each in mistakes if each.part in topic.parts],
                topic.reference,
            )
            for name, topic in homework.topics.items()
        },
        "looks-around": with_bodies([first], LOOK_AROUND),
        "grows": with_bodies([first], GROW),
        "all-grow": with_bodies(homework.parts, GROW),
        "all-loop": with_bodies(homework.parts, LOOP),
    }


def inside(root: Path, *command: str) -> list[str]:
    capabilities = ",+".join(["-all", *DOCKER_CAPABILITIES])
    enter = ["unshare", "--mount", "--pid", "--kill-child", "sh", "-c", ENTER]
    return [*enter, str(root), capabilities, *command]


def environment(root: Path, torch_wheel: Path | None = None) -> dict[str, str]:
    """Pass on only what it takes to reach packages as this machine does."""
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
    kept = ("PIP_INDEX_URL", "TORCH_INDEX", "http_proxy", "https_proxy")
    variables |= {name: os.environ[name] for name in kept if name in os.environ}
    if certificates := os.environ.get("SSL_CERT_FILE"):
        shutil.copy(certificates, root / "root/certificates.pem")
        names = ("SSL_CERT_FILE", "PIP_CERT")
        variables |= dict.fromkeys(names, "/root/certificates.pem")
    if torch_wheel:
        (root / "root/index/torch").mkdir(parents=True, exist_ok=True)
        shutil.copy(torch_wheel, root / "root/index/torch")
        link = f'<a href="{torch_wheel.name}">torch</a>'
        (root / "root/index/torch/index.html").write_text(link)
        variables["TORCH_INDEX"] = "file:///root/index"
    return variables


def unpack_bundle(homework: Homework, root: Path) -> None:
    source = root / "autograder/source"
    shutil.rmtree(source, ignore_errors=True)
    write_bundle(homework, root / "root/bundle.zip")
    with zipfile.ZipFile(root / "root/bundle.zip") as archive:
        archive.extractall(source)
    Path(shutil.copy(source / "run_autograder", source.parent)).chmod(0o755)


def hand_in(root: Path, homework: Homework, sources: dict[str, str]) -> Path:
    home = root / "autograder"
    home.chmod(0o755)  # run_autograder must not count on what setup.sh did to this.
    for folder in (home / "submission", home / "results"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    (home / "submission" / homework.name).mkdir()
    for topic, source in sources.items():
        file = home / "submission" / homework.name / f"{topic}.py"
        file.write_text(without_markers(source), encoding="utf-8")
    (home / "submission_metadata.json").write_text(json.dumps(METADATA))
    return home / "submission"


def hide_landlock() -> None:
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()


def measure(root: Path, before: Callable[[], None] | None) -> tuple[float, float]:
    """Run the autograder. Return its CPU seconds, and the peak MB of all its processes.

    A page that several of them share counts once, and so do the libraries' pages.
    """

    def cpu_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, peak = cpu_seconds(), 0
    command = inside(root, "/autograder/run_autograder")
    run = subprocess.Popen(command, env=environment(root), preexec_fn=before)
    while run.poll() is None:
        with suppress(psutil.Error):
            family = psutil.Process(run.pid).children(recursive=True)
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.05)
    return cpu_seconds() - start, peak / 2**20


def local_score(homework: Homework, submission: Path) -> float:
    job = Job(homework, {"": submission}, submission.with_name("results"), lanes=1)
    [(_, grade)] = grade_all(job)
    return round(sum(case.score for part in grade.parts for case in part.cases), 2)


def try_submission(root: Path, homework: Homework, name: str, kernels: str) -> bool:
    sources, fine = submissions(homework)[name], True
    submission = hand_in(root, homework, sources)
    expected = 0 if name.startswith("all-") else local_score(homework, submission)
    for kernel, before in {"with": None, "without": hide_landlock}.items():
        if kernels in (kernel, "both"):
            hand_in(root, homework, sources)
            seconds, megabytes = measure(root, before)
            results = json.loads((root / "autograder/results/results.json").read_text())
            score = results["score"]
            print(
                f"| {name} | {kernel} | {score:g} | {expected:g} | {seconds:.0f} s "
                f"| {megabytes:.0f} MB |",
                flush=True,
            )
            fine &= score == expected
            fine &= seconds < MOST_CPU_SECONDS and megabytes < MOST_MB
            if name == "looks-around":
                fine &= "  | refused\\n  " * 3 in json.dumps(results)
    return fine


def try_stopping(root: Path, homework: Homework, signal: str) -> bool:
    """Stop a run after 5 s: as our deadline does, or as the kernel does, with KILL."""
    hand_in(root, homework, submissions(homework)["all-loop"])
    script = (root / "autograder/run_autograder").read_text()
    sooner = re.sub(r"--kill-after=\d+ \d+", f"--signal={signal} 5", script)
    subprocess.run(inside(root, "bash", "-c", sooner), env=environment(root))
    results = json.loads((root / "autograder/results/results.json").read_text())
    print(f"After {signal}: {results['score']}, {results['output'].splitlines()[0]}")
    return results["score"] == NO_SCORE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root", type=Path, help="a new folder, or that of a past trial")
    parser.add_argument("homework")
    parser.add_argument("--course", type=Path, help="other settings")
    parser.add_argument("--suite", default="jammy", help="what debootstrap builds")
    parser.add_argument("--mirror", help="for debootstrap")
    parser.add_argument("--torch-wheel", type=Path, help="in place of PyTorch's index")
    parser.add_argument("--no-setup", action="store_true", help="keep the past one")
    parser.add_argument("--only", nargs="*", help="the submissions to try")
    parser.add_argument("--landlock", choices=["with", "without"], default="both")
    options = parser.parse_args()
    root = options.root.resolve()
    homework = load_homework(options.homework, options.course)
    built = root / "built-for-the-trial"
    if not root.exists():
        command = ["debootstrap", "--variant=minbase", "--components=main,universe"]
        command += [options.suite, root, *filter(None, [options.mirror])]
        subprocess.run(command, check=True)
        built.touch()
    if not built.exists():
        parser.error(f"{root} is not from a past trial. Name a new folder.")
    unpack_bundle(homework, root)
    if not options.no_setup:
        command = inside(root, "bash", "/autograder/source/setup.sh")
        subprocess.run(command, env=environment(root, options.torch_wheel), check=True)
    print("| submission | Landlock | score | expected | CPU | peak memory |")
    names = submissions(homework) if options.only is None else options.only
    outcomes = [try_submission(root, homework, n, options.landlock) for n in names]
    outcomes += [try_stopping(root, homework, name) for name in ("TERM", "KILL")]
    sys.exit(None if all(outcomes) else "The trial failed.")


if __name__ == "__main__":
    main()
