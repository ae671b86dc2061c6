"""Choose what to hand in: every file, but for those known not to be work."""

import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from coursekit.packing.limits import CLUTTER, NoRoom, Room, is_code, is_document
from coursekit.update.record import RECORD, as_released, digest

VERSIONS = "packed-with.json"
_HOMEWORK = re.compile(r"hw0*(\d+)", re.I)
_EARLIER_ZIP = re.compile(r"hw\d\w*-submission.*\.zip", re.I)
# `python -m venv .` puts these right beside the work.
_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_CLUTTER = "hidden, a cache or a virtual environment"


@dataclass
class Choice:
    """The files to pack, the most important first, and the others by their reason."""

    files: list[Path] = field(default_factory=list)
    left_out: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    borrowed: list[Path] = field(default_factory=list)  # Other homeworks that it uses.


def choose_files(homework: Path) -> Choice:
    walk = _Walk(homework)
    found = list(walk.files_in(homework.parent))
    choice = walk.choice
    for other in walk.other_homeworks:  # It grows, if one of them holds another.
        if _is_used(other.stem, found):
            choice.borrowed.append(other)
            found += walk.files_in(other) if other.is_dir() else [other]
        else:
            choice.left_out["another homework's"].append(other)

    def importance(file: Path) -> tuple[bool, bool, bool, int, int, Path]:
        is_data = not is_document(file)
        elsewhere, size = file.parent != homework, file.stat().st_size
        return not is_code(file), is_data, elsewhere, len(file.parts), size, file

    room = Room(homework.parent)
    for file in sorted(found, key=importance):
        try:
            room.admit(file)
            choice.files.append(file)
        except NoRoom as reason:
            choice.left_out[str(reason)].append(file)
    return choice


class _Walk:
    def __init__(self, homework: Path) -> None:
        self.choice = Choice()
        self.other_homeworks: list[Path] = []
        self._homework, self._top = homework, homework.parent
        self._given = as_released(self._top).digests

    def files_in(self, folder: Path) -> Iterator[Path]:
        """Follow links, since the zip must hold what they lead to."""
        for entry in sorted(folder.iterdir()):
            try:
                if reason := self._why_not(entry):
                    self.choice.left_out[reason].append(entry)
                elif self._is_another_homework(entry):
                    self.other_homeworks.append(entry)
                elif entry.is_dir():
                    yield from self.files_in(entry)
                else:
                    yield entry
            except OSError:
                self.choice.left_out["cannot be read"].append(entry)

    def _why_not(self, entry: Path) -> str | None:
        if CLUTTER.fullmatch(entry.name) or _is_environment(entry):
            return _CLUTTER
        if (self._top / "course.toml").exists() and not self._is_within(entry):
            return "the course's own, in a checkout for staff"
        if entry.is_dir():
            return "a link to a folder above it" if self._is_loop(entry) else None
        if not entry.is_file() or not os.access(entry, os.R_OK):
            return "cannot be read"
        path = entry.relative_to(self._top)
        if path == Path(VERSIONS) or _was_packed(entry):
            return "from an earlier packing"
        if "checkpoints" in path.parts and not (is_code(path) or is_document(path)):
            return "a checkpoint"
        if not self._is_within(entry) and self._is_as_released(entry):
            return "as released"
        return None

    def _is_within(self, entry: Path) -> bool:
        return entry.is_relative_to(self._homework)

    def _is_loop(self, folder: Path) -> bool:
        above = (each for each in folder.parents if each.is_relative_to(self._top))
        return any(each.resolve().is_relative_to(folder.resolve()) for each in above)

    def _is_as_released(self, file: Path) -> bool:
        name = file.relative_to(self._top).as_posix()
        if name in self._given:
            return digest(file.read_bytes()) == self._given[name]
        return name == RECORD

    def _is_another_homework(self, entry: Path) -> bool:
        ours, its = _HOMEWORK.match(self._homework.name), _HOMEWORK.match(entry.name)
        if not ours or not its or self._is_within(entry):
            return False
        return its[1] != ours[1]


def _is_environment(entry: Path) -> bool:
    if (entry.parent / "pyvenv.cfg").exists():
        return entry.name.lower() in {*_ENVIRONMENT, "pyvenv.cfg"}
    return (entry / "conda-meta").is_dir()


def _was_packed(file: Path) -> bool:
    """Know an earlier zip by its name or, if it was renamed, by what it holds."""
    if file.suffix.lower() == ".zip":
        with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(file) as archive:
            if VERSIONS in archive.namelist():
                return True
    return bool(_EARLIER_ZIP.fullmatch(file.name))


def _is_used(name: str, files: list[Path]) -> bool:
    """Tell whether any of the code imports `name`, or has it in a path."""
    imported = rf"""(^|[";])\s*(from|import) ([\w., ]*[ .,])?{re.escape(name)}\b"""
    in_a_path = rf"""["'/]{re.escape(name)}["'/]"""
    code = (file for file in files if is_code(file) or file.suffix == ".ipynb")
    # In a notebook's JSON, line ends and quotes have a backslash.
    texts = (
        file.read_text("utf-8", "replace").replace(r"\n", "\n").replace(r"\"", '"')
        for file in code
    )
    return any(re.search(f"{imported}|{in_a_path}", text, re.M) for text in texts)
