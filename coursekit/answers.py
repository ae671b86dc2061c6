"""The written questions in `answers.md`."""

import re
from collections import defaultdict
from pathlib import Path

QUESTION = re.compile(r"^### +([\w-]+) +\((\d+) (?i:points?)\) *$", re.M)
PLACEHOLDER = "*Your answer here.*"
_HEADING = re.compile(r" {0,3}(?:(#+) *+\**|\**)([\w-]++)\**( ?\([^)]*\))?")
_MARKER = re.compile(r"^<!-- (topic: [\w ]+|end topic) -->$", re.M)


def sections(text: str, names: list[str]) -> dict[str, str]:
    r"""Return what follows each question's heading, however an editor restyled it.

    >>> sections("### q-1 (2 points)\nYes.\n## Why\nSo.\n**Q-2**\nNo.", ["q-1", "q-2"])
    {'q-1': 'Yes.\n## Why\nSo.', 'q-2': 'No.'}
    """
    known = {name.lower(): name for name in names}
    found: dict[str, list[str]] = defaultdict(list)
    lines: list[str] = []
    for line in _MARKER.sub("", "\n".join(text.splitlines())).split("\n"):
        heading = _HEADING.match(line)
        name = heading and known.get(heading[2].lower())
        rest = line[heading.end() :].strip("*#: ") if heading and name else ""
        if heading and name and (heading[1] or not rest):
            lines = found[name]
            lines += [rest] if rest else []
        else:
            lines.append(line)
    return {
        name: "\n".join(lines).replace(PLACEHOLDER, "").strip()
        for name, lines in found.items()
    }


def unanswered(homework: Path) -> list[str]:
    """Name the required questions that still end with the placeholder."""
    file = homework / "answers.md"
    if not file.exists():
        return []
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    names = []
    for question in QUESTION.finditer(text):
        body = re.split(r"^(?:#{1,3} |<!--)", text[question.end() :], flags=re.M)[0]
        if body.rstrip().endswith(PLACEHOLDER):
            names.append(question[1])
    return names
