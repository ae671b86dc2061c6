"""Read a folder as a mapping from names to bytes, and write such a mapping out."""

import re
from pathlib import Path

import coursekit
from autograder.errors import AutograderError

Files = dict[str, bytes]

_CLUTTER = re.compile(r"(^|/)(\.|__pycache__/)|^results/|~$")


def read_folder(folder: Path) -> Files:
    """Read every file but results, caches and what editors leave behind."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if not _CLUTTER.search(name) and path.is_file()
    }


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}


def coursekit_files() -> Files:
    return under("coursekit", read_folder(Path(coursekit.__file__).parent))


def write_folder(files: Files, out: Path) -> None:
    """Refuse to write over anything. A clone that has only `.git` is empty enough."""
    if out.exists() and any(entry.name != ".git" for entry in out.iterdir()):
        raise AutograderError(
            f"{out} is not empty, and what it holds could be lost or leak. "
            "Empty it (.git may stay), or choose another folder."
        )
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
