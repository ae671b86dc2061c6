"""Pack a homework into a zip to hand in: `python -m coursekit.pack hw1_ngrams`."""

import argparse
import io
import json
import platform
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from coursekit.packing.choice import VERSIONS, Choice, choose_files
from coursekit.packing.undone import progress
from coursekit.parts import LIST_OF_PARTS

_MOST_NAMED = 12


def pack(homework: Path, choice: Choice | None = None) -> Path:
    """Zip the work in the repository around `homework`, or else the chosen files."""
    top = homework.parent
    archive = top / f"{homework.name}-submission.zip"
    # Only a whole zip gets the name, so that half of one is never handed in.
    unfinished = top / f".{archive.name}"
    with zipfile.ZipFile(
        unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as zipped:
        zipped.writestr(VERSIONS, json.dumps(_versions()))
        for file in (choice or choose_files(homework)).files:
            zipped.write(file, file.relative_to(top))
    return unfinished.replace(archive)


def _versions() -> dict[str, str | None]:
    try:
        torch = metadata.version("torch")  # Importing it would take seconds.
    except metadata.PackageNotFoundError:
        torch = None
    return {"python": platform.python_version(), "torch": torch}


def _account(homework: Path, choice: Choice) -> list[str]:
    top, lines = homework.parent, []
    if beside := [file for file in choice.files if not file.is_relative_to(homework)]:
        lines.append(f"Besides {homework.name}, it holds {_named(beside, top)}.")
    if choice.borrowed:
        borrowed = _named(choice.borrowed, top)
        lines.append(f"It holds another homework's {borrowed}, which your code uses.")
    if choice.left_out:
        lines.append("Left out:")
    for reason, paths in choice.left_out.items():
        lines.append(f"  {reason}: {_named(paths, top)}")
    return lines


def _named(paths: list[Path], top: Path) -> str:
    """Name each path or, if they are many, the folders that they are in."""
    parts = [path.relative_to(top).parts for path in paths]
    for depth in range(max(map(len, parts)), 0, -1):
        names = {
            "/".join(each[:depth]) + "/..." * (len(each) > depth) for each in parts
        }
        if len(names) <= _MOST_NAMED:
            break
    more = len(names) - _MOST_NAMED
    return ", ".join(sorted(names)[:_MOST_NAMED]) + f" and {more} more" * (more > 0)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show any name.
        sys.stdout.reconfigure(errors="backslashreplace")
    here = sorted(file.parent for file in Path().glob(f"*/{LIST_OF_PARTS}"))
    parser = argparse.ArgumentParser("python -m coursekit.pack", description=__doc__)
    parser.add_argument("homework", nargs="?", default="", help="such as hw1")
    name = Path(parser.parse_args().homework).name.lower()
    exact = [folder for folder in here if folder.name.lower() == name]
    matches = exact or [folder for folder in here if folder.name.startswith(name)]
    if len(matches) != 1:
        advice = "none, so go to your repository's top folder"
        found = ", ".join(map(str, here)) or advice
        parser.error(f"name one homework in this folder. Found: {found}")
    [homework] = matches
    try:
        choice = choose_files(homework)
        archive = pack(homework, choice)
    except OSError as error:
        sys.exit(f"Nothing was packed: {error}")
    print(f"Packed {archive}. Hand in that file.")
    print(*_account(homework, choice), *progress(homework, choice.files), sep="\n")


if __name__ == "__main__":
    main()
