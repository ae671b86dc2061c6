"""Lay out what a student reads about one test."""

import re
import textwrap

from autograder.course.homework import Homework
from autograder.grading.cases import Case
from autograder.grading.feedback import Feedback
from coursekit.parts import NOT_STARTED

_MOST_CHARACTERS = 3000
# Control characters, those that reorder text, and halves of a surrogate pair.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def as_text(text: str, most: int = _MOST_CHARACTERS) -> str:
    """Make words that a student's code produced short, and harmless in a terminal."""
    cut = text[:most] + (" [cut]" if len(text) > most else "")
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], cut)


def unusable(reason: str, notes: list[str]) -> str:
    if reason == NOT_STARTED:
        return reason
    return "\n".join(map(as_text, dict.fromkeys([reason, *notes])))


def second_chance(substitutes: frozenset[str]) -> str:
    names = ", ".join(sorted(substitutes))
    return (
        f"Passed with the reference's version of {names}, so that costs nothing here."
    )


def failure(case: Case, feedback: Feedback, homework: Homework) -> str:
    if message := case.setting("hide_errors"):
        return f"{case.title}\n{message}"
    lines = [
        *([as_text(feedback.cause)] if feedback.cause else []),
        case.title,
        as_text(feedback.reasons[case]),
        *map(as_text, feedback.remarks),
    ]
    if printed := feedback.printed.get(case, "").rstrip():
        lines += ["Your code printed:", textwrap.indent(as_text(printed), "  | ")]
    if feedback.mistake:
        lines.append(
            textwrap.fill(
                feedback.mistake.hint,
                86,
                initial_indent="Hint: ",
                subsequent_indent=" " * 6,
            )
        )
    keyword = _keyword(case.part, homework)
    lines.append(f"Try:  python -m pytest {homework.name} -k {keyword}")
    return "\n".join(lines)


def _keyword(part: str, homework: Homework) -> str:
    """Leave the topic out of a part's name, unless `-k` would then find others too."""
    name = part.partition(".")[2]
    return name if " ".join(homework.parts).count(name) == 1 else part
