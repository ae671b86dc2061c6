"""Short names for values and files, which change whenever those do."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

_ENCODER = msgspec.json.Encoder(order="deterministic")


def digest_of(value: object) -> str:
    return hashlib.sha256(_ENCODER.encode(value)).hexdigest()[:32]


def digest_of_file(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def digest_of_files(files: Iterable[Path], root: Path) -> str:
    return digest_of({str(f.relative_to(root)): digest_of_file(f) for f in files})


def files_under(folder: Path) -> list[Path]:
    """List a folder of our own code, less what Python and editors leave there."""
    return [
        file
        for file in folder.rglob("[!.]*")
        if file.parent.name != "__pycache__" and file.is_file()
    ]
