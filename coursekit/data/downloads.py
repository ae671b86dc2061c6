"""Fetch an archive from pip's index into the cache, and check it by its hash."""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from coursekit.data.causes import why_pip_failed
from coursekit.errors import Problem

CACHE_VARIABLE = "LM_COURSE_CACHE"
_PIP = (sys.executable, "-m", "pip", "download")
_PIP_OPTIONS = ("--no-deps", "--retries=1", "--disable-pip-version-check")
# The same file on every machine. Nothing in it is installed or run.
_ONE_WHEEL = (
    "--only-binary=:all:",
    "--python-version=3.12",
    "--platform=manylinux_2_28_x86_64",
)


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or Path.home() / ".cache" / "lm-course")


@dataclass(frozen=True)
class Archive:
    """One file of one release of a package that holds data."""

    package: str
    version: str
    file_name: str
    sha256: str

    def path(self) -> Path:
        """Return the checked file, having downloaded it if need be."""
        path = cache_folder() / self.file_name
        if not self._is_whole(path):
            self._download(path)
        return path

    def open(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.path())

    def read(self, member: str) -> str:
        with self.open() as archive:
            return archive.read(member).decode("utf-8")

    def _is_whole(self, path: Path) -> bool:
        return (
            path.is_file()
            and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256
        )

    def _download(self, path: Path) -> None:
        """Only a whole, checked file ever gets its place in the cache."""
        path.parent.mkdir(parents=True, exist_ok=True)
        print(f"Downloading {self.package}, once, to {path.parent}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            log = self._run_pip(folder)
            for file in Path(folder).iterdir():
                if self._is_whole(file):
                    file.replace(path)
                    return
        raise Problem(
            f"Could not download {self.package}. {why_pip_failed(log)}\n"
            f"Or, in a browser, fetch {self.file_name} from\n"
            f"  https://pypi.org/project/{self.package}/{self.version}/#files\n"
            f"and put it in {path.parent}"
        )

    def _run_pip(self, folder: str) -> str:
        """Have pip download into `folder`, and return its log and its errors."""
        wanted = Path(folder, "wanted.txt")
        pin = f"{self.package}=={self.version} --hash=sha256:{self.sha256}"
        wanted.write_text(pin, encoding="utf-8")
        is_wheel = self.file_name.endswith(".whl")
        kind = _ONE_WHEEL if is_wheel else [f"--no-binary={self.package}"]
        command = [*_PIP, *_PIP_OPTIONS, *kind, "--dest", folder, "-r", str(wanted)]
        # Only in its log does pip say that the index refused it.
        log = Path(folder, "pip.log")
        log.touch()
        # pip draws the progress bar, and its errors can wait for ours.
        run = subprocess.run(
            [*command, "--log", log], stdout=2, stderr=subprocess.PIPE, errors="replace"
        )
        return log.read_text(encoding="utf-8", errors="replace") + run.stderr
