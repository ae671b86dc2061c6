"""Before any grading, a worker proves that it is confined and can still work."""

import os
import pickle
import socket
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from autograder.errors import ConfinementError, SandboxFailure
from autograder.sandbox.server import ForkServer
from autograder.sandbox.worker import Budget, Worker, WorkerLost

# A file left in one of these would outlive its worker and reach another.
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
_ADVICE = (
    "Grading needs Linux with libseccomp (the package libseccomp2) and Landlock "
    "(kernel 5.13 or later).\nUse the Dockerfile, as docs/sandbox.md shows, or pass "
    "--unconfined if you trust all the code that you are grading."
)


def check_confinement(
    server: ForkServer, secrets: Iterable[Path], writable: Iterable[Path]
) -> None:
    """Raise unless a worker is kept from `secrets`, and from writing to `writable`."""
    files = [str(file) for secret in secrets for file in _some_files(secret)]
    folders = [*_SHARED_FOLDERS, *map(str, writable)]
    budget = Budget(30)
    try:
        with Worker(server) as worker:
            worker.send(pickle.dumps(partial(_find_gaps, files, folders)), budget)
            gaps = worker.receive(list[str], budget)
    except (SandboxFailure, WorkerLost) as error:
        gaps = [f"cannot run ({error})"]
    if gaps:
        raise ConfinementError(
            "Nothing was graded, because this machine cannot confine students' code: "
            f"a worker {', '.join(gaps[:4])}.\n{_ADVICE}"
        )


def _some_files(secret: Path) -> list[Path]:
    """Pick a file from each folder at the top of `secret`, and from `secret` itself."""
    if not secret.is_dir():
        return [secret] if secret.is_file() else []
    picked = []
    for folder, subfolders, names in os.walk(secret):
        paths = (Path(folder, name) for name in names)
        # Unlike pathlib's, this never raises, whatever a student's link leads to.
        files = filter(os.path.isfile, paths)
        picked += [file for file in files if not file.is_symlink()][:1]
        if picked and folder != str(secret):
            subfolders.clear()
    return picked


def _find_gaps(files: list[str], folders: list[str]) -> list[str]:
    """Run in the worker: try everything that should fail, and what should not."""
    forbidden: dict[str, Callable[[], object]] = {
        "can create a socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        "can start a process": lambda: os.fork() or os._exit(0),
        "can signal a process": lambda: os.kill(os.getppid(), 0),
        **{f"can read {file}": partial(_read, file) for file in files},
        **{f"can write in {folder}": partial(_write, folder) for folder in folders},
    }
    needed: dict[str, Callable[[], object]] = {
        "cannot read Python's library": partial(_read, os.__file__),
        "cannot write its own folder": partial(_write, tempfile.gettempdir()),
    }
    return [gap for gap, act in forbidden.items() if _succeeds(act)] + [
        gap for gap, act in needed.items() if not _succeeds(act)
    ]


def _read(file: str) -> None:
    os.close(os.open(file, os.O_RDONLY))


def _write(folder: str) -> None:
    tempfile.NamedTemporaryFile(dir=folder).close()


def _succeeds(act: Callable[[], object]) -> bool:
    try:
        act()
    except OSError:
        return False
    return True
