"""Tell a student which parts and questions of their hand-in are still undone."""

import json
import re
from pathlib import Path

from coursekit.answers import unanswered
from coursekit.packing.limits import is_code
from coursekit.parts import NOT_STARTED, read_topics, undone_parts
from coursekit.update.record import as_released

_WRITTEN = re.compile(r"\.(pdf|docx?|odt|rtf|pages)$|answer.*\.(md|txt)$", re.I)


def progress(homework: Path, files: list[Path]) -> list[str]:
    """Report on the packed `files`."""
    undone, elsewhere = _parts(homework, files)
    given = as_released(homework.parent).texts.get(f"{homework.name}/answers.md")
    blank = unanswered(homework, given)
    documents = [
        file.name
        for file in files
        if _WRITTEN.search(file.name) and file != homework / "answers.md"
    ]
    if blank and documents:
        elsewhere.append(f"questions {', '.join(blank)}: {', '.join(documents[:3])}?")
    else:
        undone += [f"question {name}: not answered" for name in blank]
    titled = {
        "Not in the usual file, but perhaps in another that was packed:": elsewhere,
        "Still undone:": undone,
    }
    report = ["\n  ".join([title, *lines]) for title, lines in titled.items() if lines]
    return report or ["Nothing is left untouched. Have you run the public tests?"]


def _parts(homework: Path, files: list[Path]) -> tuple[list[str], list[str]]:
    """List the undone parts, and apart from them those that another file defines."""
    topics = read_topics(homework)
    usual = {homework / f"{topic.name}.py" for topic in topics}
    pieces = [
        (file, code) for file in files if file not in usual for code in _code(file)
    ]
    lines, elsewhere = [], []
    for topic in topics:
        undone = undone_parts(homework, topic)
        for part in list(undone):
            if holders := [file for file, code in pieces if _defines(code, part)]:
                elsewhere.append(f"{part}: {holders[0].relative_to(homework.parent)}")
                del undone[part]
        label = "" if topic.status == "required" else f" ({topic.status})"
        if label and list(undone.values()) == [NOT_STARTED] * len(topic.parts):
            lines.append(f"{topic.name}{label}: {NOT_STARTED}")
        else:
            lines += [f"{part}{label}: {reason}" for part, reason in undone.items()]
    return lines, elsewhere


def _code(file: Path) -> list[str]:
    """Return a Python file's text, or that of each code cell of a notebook."""
    if is_code(file):
        return [file.read_text(encoding="utf-8", errors="replace")]
    if file.suffix.lower() != ".ipynb":
        return []
    try:
        cells = json.loads(file.read_bytes())["cells"]
        return ["".join(c["source"]) for c in cells if c["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError):
        return []


def _defines(code: str, part: str) -> bool:
    """Go by the text, since a cell with `!pip` or `%%time` in it does not parse."""
    _, *classes, function = part.split(".")
    headers = [*(f"class {name}" for name in classes), f"def {function}"]
    stub = rf"^\s*raise NotImplementedError\(.{re.escape(part)}.\)"
    has_headers = all(re.search(rf"^\s*{each}\b", code, re.M) for each in headers)
    return has_headers and not re.search(stub, code, re.M)
