"""Write into a folder, but never replace or delete what someone else put there."""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from autograder.errors import AutograderError
from autograder.intake.names import some
from autograder.reports.atomic import write_pieces, write_whole
from autograder.reports.layout import OWN_FILES

_HEADING = b"The autograder wrote these files. It replaces or deletes no others."


class OwnFiles:
    """The files that we wrote, by a list that is kept in their folder.

    A file is listed before it is written, so a run may be killed at any point. Each
    name is a path within the folder, such as `ada/results.json`.
    """

    def __init__(
        self,
        folder: Path,
        if_unlisted: Callable[[], Iterable[str]],
        given: Iterable[Path] = (),
    ) -> None:
        """`if_unlisted` names our files in a folder that has no list.

        `given` is what the run reads, which must stay as it is, whoever wrote it.
        """
        self.folder, self._list = folder, folder / OWN_FILES
        self._given = {
            path.relative_to(folder).as_posix()
            for path in given
            if path.is_relative_to(folder)
        }
        self._is_saved = os.path.lexists(self._list)
        names = self._read_list() if self._is_saved else if_unlisted()
        self._names = set(filter(self._is_plain_file, names)) - self._given

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._names))

    def check(self, names: Iterable[str]) -> None:
        """Refuse unless all can be written. A name that ends in / is a folder's."""
        files = set(names)
        folders = {folder for name in files for folder in _folders_of(name)}
        if read := self._given & (files | folders):
            raise AutograderError(
                f"This run reads {self._paths(read)}, and would also write there. "
                "Move that out of the output folder, or choose another for --out."
            )
        taken = {name for name in folders if self._is_no_folder(name)}
        taken |= {n for n in files if not n.endswith("/") and self.is_taken(n)}
        if taken:
            raise in_the_way(self._paths(taken))

    def is_taken(self, name: str) -> bool:
        """Tell if something that is not ours has this name."""
        return name not in self._names and os.path.lexists(f"{self.folder}/{name}")

    def write(self, name: str, data: bytes, durable: bool = False) -> None:
        write_whole(self._claim(name, durable), data, durable)

    def write_pieces(self, name: str, pieces: Iterable[bytes]) -> None:
        write_pieces(self._claim(name), pieces)

    def move_in(self, file: Path, name: str) -> None:
        target = self._claim(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)

    def remove(self, name: str) -> None:
        """Delete a file if it is ours, and the folders that this leaves empty."""
        folders = _folders_of(name)
        if name in self._names and not any(map(self._is_no_folder, folders)):
            (self.folder / name).unlink(missing_ok=True)
            self._names.remove(name)
            with suppress(OSError):
                for folder in folders:
                    (self.folder / folder).rmdir()

    def inside(self, folder: str) -> list[str]:
        """Name our files that lie directly in `folder`."""
        try:
            entries = os.listdir(self.folder / folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
        return [name for each in entries if (name := f"{folder}/{each}") in self]

    def save(self) -> None:
        """Write the list afresh, in order and without the files that are gone."""
        lines = [_HEADING, *(json.dumps(name).encode() for name in self)]
        write_whole(self._list, b"\n".join(lines), durable=True)
        self._is_saved = True

    def _claim(self, name: str, durable: bool = False) -> Path:
        if not self._is_saved:
            self.save()
        if name not in self._names:
            self.check([name])
            with self._list.open("ab") as stream:
                stream.write(b"\n" + json.dumps(name).encode())
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            self._names.add(name)
        return self.folder / name

    def _read_list(self) -> Iterator[str]:
        data = self._list.read_bytes() if self._is_plain_file(OWN_FILES) else b""
        if not data.startswith(_HEADING):
            raise in_the_way(str(self._list))
        for line in data.splitlines()[1:]:
            with suppress(ValueError):  # A full disk may have cut it short.
                yield str(json.loads(line))

    def _is_plain_file(self, name: str) -> bool:
        """We make no links, so one that stands in a file's place is someone else's."""
        try:
            return stat.S_ISREG(os.lstat(f"{self.folder}/{name}").st_mode)
        except OSError:
            return False

    def _is_no_folder(self, name: str) -> bool:
        try:
            return not stat.S_ISDIR(os.lstat(f"{self.folder}/{name}").st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return False

    def _paths(self, names: set[str]) -> str:
        return some([str(self.folder / name) for name in sorted(names)])


def in_the_way(paths: str) -> AutograderError:
    return AutograderError(
        f"This run would replace {paths}, which is not a result of this autograder. "
        "Move or rename it, or choose another folder for --out."
    )


def _folders_of(name: str) -> list[str]:
    """List the folders that lead to a file, the innermost first.

    >>> _folders_of("ada/plots/1-loss.png")
    ['ada/plots', 'ada']
    """
    folder = name.rpartition("/")[0]
    return [folder, *_folders_of(folder)] if folder else []
