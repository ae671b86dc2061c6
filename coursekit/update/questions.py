"""Carry a student's answers over to the corrected `answers.md`."""

import re

from coursekit.answers import PLACEHOLDER, Section, question_names, split_questions
from coursekit.update.lines import merge_lines


def merge_answers(old: str, mine: str, new: str, notes: list[str]) -> str:
    """Merge question by question, so that no answer ends up under another."""
    names = [*question_names(old), *question_names(new)]
    in_old, in_mine, in_new = (split_questions(t, names) for t in (old, mine, new))
    merged = []
    for name, theirs in in_new.items():
        before = in_old.get(name, Section())
        if name in in_old and name not in in_mine:
            # Its answer may be there under another heading, so add no second copy.
            notes.append(
                f"answers.md lacks the heading `{theirs.heading.strip()}`. Put it "
                "above your answer, and read the question in the new release."
            )
            continue
        ours = in_mine.get(name, theirs)
        if name and ours not in (before, theirs) and before.asked != theirs.asked:
            notes.append(f"Question {name} has changed. Check your answer.")
        merged.append(_merge_section(before, ours, theirs))
    for name, ours in in_mine.items():
        if name not in in_new and ours.text.split() != in_old[name].text.split():
            notes.append(f"Question {name} is gone. Your answer is now at the end.")
            merged.append(f"\n{ours.heading}{ours.body}")
    return "".join(merged)


def _merge_section(old: Section, mine: Section, new: Section) -> str:
    body = mine.body
    if old.asked and old.asked != new.asked:
        # If their editor only wrapped the question anew, that is no change of theirs.
        rewrapped = r"\s*" + r"\s+".join(map(re.escape, old.asked)) + r"(?!\S)"
        if found := re.match(rewrapped, body):
            body = old.body.partition(PLACEHOLDER)[0].rstrip() + body[found.end() :]
    body = merge_lines(old.body, body, new.body, lambda ours, theirs: theirs + ours)
    if old.heading == new.heading:
        return mine.heading + body
    return new.heading + (f"{mine.aside}\n" if mine.aside else "") + body
