"""Merge two sets of changes to one text, line by line."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from coursekit.splice import lines_of

# Given the student's and the new version of lines that both changed, what to keep.
Settle = Callable[[str, str], str]
_Edit = tuple[int, int, list[str]]  # These lines take the place of old[start:stop].
_ALIKE = 0.6  # As difflib has it for a close match.


def merge_lines(
    old: str, mine: str, new: str, settle: Settle, closely: bool = False
) -> str:
    r"""Make the changes that lead from `old` to `mine`, and those that lead to `new`.

    Neighbouring changes count as one. With `closely`, each line counts by itself, and
    so a line that the student added clashes with nothing.

    >>> merge_lines("a\nb\n", "a\nmine\n", "A\nb\n", settle=max)
    'A\nmine\n'
    """
    base, *sides = (lines_of(_ended(text)) for text in (old, mine, new))
    edits = sorted(
        (start, stop, side, lines)
        for side, text in enumerate(sides)
        for edit in _edits(base, text)
        for start, stop, lines in (_line_by_line(base, *edit) if closely else [edit])
    )
    merged, done = [], 0
    while edits:
        group = [edits.pop(0)]
        start, stop = group[0][:2]
        while edits and (edits[0][0] < stop or edits[0][:2] == (start, stop)):
            group.append(edits.pop(0))
            stop = max(stop, group[-1][1])
        before = "".join(base[start:stop])
        versions = [base[start:stop], base[start:stop]]
        for first, last, side, lines in reversed(group):
            versions[side][first - start : last - start] = lines
        ours, theirs = map("".join, versions)
        own = [(first, last, lines) for first, last, side, lines in group if side == 0]
        if ours == theirs or before in (ours, theirs):
            chosen = theirs if ours == before else ours
        elif not before or (closely and all(first == last for first, last, _ in own)):
            added = "".join(line for *_, lines in own for line in lines)
            # Those that carry on the block above go first.
            chosen = "".join(sorted([theirs, added], key=_depth, reverse=True))
        else:
            chosen = settle(ours, theirs)
        merged += [*base[done:start], chosen]
        done = stop
    return "".join([*merged, *base[done:]])


def _edits(base: list[str], lines: list[str]) -> Iterator[_Edit]:
    matcher = SequenceMatcher(None, base, lines, autojunk=False)
    for kind, start, stop, first, last in matcher.get_opcodes():
        if kind != "equal":
            yield start, stop, lines[first:last]


def _line_by_line(
    base: list[str], start: int, stop: int, lines: list[str]
) -> Iterator[_Edit]:
    """Tell the lines that were reworded from those that were added beside them."""
    pairs = (
        (SequenceMatcher(None, base[i].strip(), line.strip()).ratio(), i, j)
        for i in range(start, stop)
        for j, line in enumerate(lines)
    )
    likeness, i, j = max(pairs, default=(0.0, 0, 0), key=lambda pair: pair[0])
    if likeness >= _ALIKE:
        yield from _line_by_line(base, start, i, lines[:j])
        yield i, i + 1, [lines[j]]
        yield from _line_by_line(base, i + 1, stop, lines[j + 1 :])
    elif lines or start < stop:
        yield start, stop, lines


def _depth(lines: str) -> int:
    first = lines.lstrip("\n")
    return len(first) - len(first.lstrip())


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else text + "\n"
