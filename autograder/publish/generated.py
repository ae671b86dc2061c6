"""The files of a homework's folder that are generated, never edited."""

import json
from dataclasses import asdict
from pathlib import Path

from autograder.course.bans import bans_as_json
from autograder.course.homework import Homework
from autograder.publish.handout import refreshed
from autograder.publish.hint_tables import hint_tables
from coursekit import parts


def generated_files(homework: Homework) -> dict[str, str]:
    """Map each file's name within the homework's folder to its text."""
    listed = [
        asdict(parts.Topic(name, topic.status.value, list(topic.parts)))
        for name, topic in homework.topics.items()
    ]
    handout = (homework.folder / "README.md").read_text(encoding="utf-8-sig")
    return {
        **{f"{name}.py": topic.skeleton for name, topic in homework.all_topics.items()},
        **hint_tables(homework),
        parts.LIST_OF_PARTS: json.dumps(listed, indent=2) + "\n",
        parts.LIST_OF_BANS: bans_as_json(homework),
        "README.md": refreshed(handout, homework),
    }


def regenerate(homework: Homework, write: bool) -> list[Path]:
    """Return the files that were out of step, having rewritten them if asked to."""
    stale = []
    for name, text in generated_files(homework).items():
        path = homework.folder / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(path)
            if write:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text, encoding="utf-8")
    return stale
