"""What a release gave, so that an update can tell it from the student's own work."""

import hashlib
import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from coursekit.parts import LIST_OF_PARTS

RECORD = "coursekit/update/release.json"


@dataclass(frozen=True)
class Record:
    homework: str
    texts: dict[str, str]  # Of the files that an update merges.
    digests: dict[str, str]  # Of all but the files that a student is to write in.

    @classmethod
    def of(cls, files: dict[str, bytes]) -> Self:
        """Describe a release, given the content of each of its files."""
        [listing] = [name for name in files if name.partition("/")[2] == LIST_OF_PARTS]
        homework = PurePosixPath(listing).parent.name
        topics = [f"{topic['name']}.py" for topic in json.loads(files[listing])]
        written_in = {f"{homework}/{name}" for name in [*topics, "answers.md"]}
        texts, digests = {}, {}
        for name, data in sorted(files.items()):
            if name in written_in or _is_given_code(name):
                texts[name] = as_text(data)
            if name not in (*written_in, RECORD):
                digests[name] = digest(data)
        return cls(homework, texts, digests)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**json.loads(data))

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode() + b"\n"


def as_released(top: Path) -> Record:
    """Read a repository's record. If it is lost, no file is known to be given."""
    try:
        return Record.from_bytes((top / RECORD).read_bytes())
    except (OSError, ValueError, TypeError):
        return Record("", {}, {})


def _is_given_code(name: str) -> bool:
    """The tests must be as staff wrote them, and so must this command."""
    path = PurePosixPath(name)
    return path.suffix == ".py" and {"tests", "update"}.isdisjoint(path.parts)


def as_text(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()


def digest(data: bytes) -> str:
    """Ignore line ends, which git changes on Windows."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
