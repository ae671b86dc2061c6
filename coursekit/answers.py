"""The written questions in `answers.md`."""

import re
from pathlib import Path

QUESTION = re.compile(r"^### +([\w-]+) +\((\d+) (?i:points?)\) *$", re.M)
PLACEHOLDER = "*Your answer here.*"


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
