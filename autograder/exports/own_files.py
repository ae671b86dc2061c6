"""Write a term's files, but never replace or delete what someone else put there."""

import os
import stat
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autograder.atomic import write_stream
from autograder.errors import AutograderError
from autograder.term.database import Term
from autograder.work.names import some


class Output(NamedTuple):
    version: str  # It changes whenever the content may.
    make: Callable[[], Iterable[bytes]]


class OwnFiles:
    """The files of one assignment, by their paths within the term.

    The term lists a file before it is written, so a run may be killed at any point.
    """

    def __init__(self, term: Term, assignment: str, outputs: dict[str, Output]) -> None:
        self._term, self._assignment, self._outputs = term, assignment, outputs
        self._top = str(term.folder)  # pathlib would take several times as long.
        self._listed = dict(
            term.rows("files", "key", "version", assignment=[assignment])
        )

    def check(self, given: Collection[Path] = ()) -> None:
        """Refuse unless all can be written. `given` is what the command reads."""
        top = self._term.folder
        read = {x.relative_to(top).as_posix() for x in given if x.is_relative_to(top)}
        every = (each for name in self._outputs for each in [name, *_folders_of(name)])
        if clash := read and read.intersection(every):
            raise AutograderError(
                f"This run reads {self._paths(clash)}, and would also write there. "
                "Move that out of the output folder, or choose another folder."
            )
        folders = {folder for name in self._stale for folder in _folders_of(name)}
        taken = {name for name in folders if self._is_no(stat.S_ISDIR, name)}
        for name in self._stale:
            if self._status(name) and (
                name not in self._listed or self._is_no(stat.S_ISREG, name)
            ):
                taken.add(name)
        if taken:
            raise AutograderError(
                f"This run would replace {self._paths(taken)}, which is not a result of"
                " this autograder. Move or rename it, or choose another folder."
            )

    def write(self) -> None:
        """Make again each file whose content may differ, or that someone has edited."""
        self._remove([name for name in self._listed if name not in self._outputs])
        if stale := self._stale:
            self._list(dict.fromkeys(stale, ""))
            for name in stale:
                with write_stream(self._term.folder / name) as stream:
                    stream.writelines(self._outputs[name].make())
            self._list({name: self._state(name, self._outputs[name]) for name in stale})

    @cached_property
    def _stale(self) -> list[str]:
        outputs = self._outputs.items()
        return [k for k, each in outputs if self._listed.get(k) != self._state(k, each)]

    def _list(self, versions: dict[str, str]) -> None:
        rows = (
            {"key": k, "assignment": self._assignment, "version": v}
            for k, v in versions.items()
        )
        self._term.insert("files", rows)
        self._term.commit()

    def _remove(self, names: list[str]) -> None:
        """Delete files, and the folders that this leaves empty."""
        for name in names:
            folders = _folders_of(name)
            # We make no links, so one that stands in a file's place is someone else's.
            if not any(
                self._is_no(stat.S_ISDIR, each) for each in folders
            ) and not self._is_no(stat.S_ISREG, name):
                (self._term.folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in folders:
                        (self._term.folder / folder).rmdir()
        self._term.delete("files", "key", names)

    def _state(self, name: str, output: Output) -> str:
        found = self._status(name)
        return f"{output.version} {found and (found.st_size, found.st_mtime_ns)}"

    def _status(self, name: str) -> os.stat_result | None:
        try:
            return os.lstat(f"{self._top}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _is_no(self, kind: Callable[[int], bool], name: str) -> bool:
        """Tell if something has this name, and is not of this kind."""
        found = self._status(name)
        return found is not None and not kind(found.st_mode)

    def _paths(self, names: set[str]) -> str:
        return some([f"{self._top}/{name}" for name in sorted(names)])


def _folders_of(name: str) -> list[str]:
    """List the folders that lead to a file, the innermost first.

    >>> _folders_of("ada/plots/1-loss.png")
    ['ada/plots', 'ada']
    """
    folder = name.rpartition("/")[0]
    return [folder, *_folders_of(folder)] if folder else []
