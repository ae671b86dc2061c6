"""Pack a homework into a zip to hand in: `python -m coursekit.pack hw1_ngrams`."""

import argparse
import zipfile
from pathlib import Path

from coursekit.answers import unanswered
from coursekit.parts import LIST_OF_PARTS, NOT_STARTED, read_topics, undone_parts

KINDS_OF_WORK = {".py", ".md", ".png"}


def pack(homework: Path) -> Path:
    """Zip the homework's folder, with any helper modules that lie beside it."""
    top = homework.parent
    archive = top / f"{homework.name}-submission.zip"
    compression = zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(archive, "w", compression, strict_timestamps=False) as zipped:
        for file in sorted([*homework.rglob("*"), *top.glob("*.py")]):
            name = file.relative_to(top)
            hidden = any(piece.startswith(".") for piece in name.parts)
            if file.suffix in KINDS_OF_WORK and file.is_file() and not hidden:
                zipped.write(file, name)
    return archive


def still_undone(homework: Path) -> list[str]:
    """List undone parts and questions. An untouched optional topic gets one line."""
    lines = []
    for topic in read_topics(homework):
        undone = undone_parts(homework, topic)
        label = "" if topic.status == "required" else f" ({topic.status})"
        if label and list(undone.values()) == [NOT_STARTED] * len(topic.parts):
            lines.append(f"{topic.name}{label}: {NOT_STARTED}")
        else:
            lines += [f"{part}{label}: {reason}" for part, reason in undone.items()]
    return lines + [f"question {name}: not answered" for name in unanswered(homework)]


def main() -> None:
    here = sorted(file.parent for file in Path().glob(f"*/{LIST_OF_PARTS}"))
    parser = argparse.ArgumentParser("python -m coursekit.pack", description=__doc__)
    parser.add_argument("homework", nargs="?", default="", help="such as hw1")
    name = Path(parser.parse_args().homework).name.lower()
    matches = [folder for folder in here if folder.name.startswith(name)]
    if len(matches) != 1:
        advice = "none, so go to your repository's top folder"
        found = ", ".join(map(str, here)) or advice
        parser.error(f"name one homework in this folder. Found: {found}")
    print(f"Packed {pack(matches[0])}. Hand in that file.")
    if undone := still_undone(matches[0]):
        print("Still undone:", *undone, sep="\n  ")
    else:
        print("Nothing is left untouched. Have you run the public tests?")


if __name__ == "__main__":
    main()
