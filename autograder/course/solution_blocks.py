"""Find the parts of a reference by their marked blocks, and make its skeleton."""

import re
import textwrap

from autograder.errors import CourseError
from coursekit.splice import defined_in, splice, splice_all, text_of

MARKER = re.compile(r"^[ \t]*#[ \t]*(?:BEGIN|END)[ _]SOLUTION.*\n?", re.I | re.M)
BLOCK = re.compile(
    r"^(?P<indent> +)# BEGIN SOLUTION: (?P<size>.+)\n"
    r"(?P<body>(?:.*\n)+?)"
    r"(?P=indent)# END SOLUTION *(?:\n|\Z)",
    re.M,
)


def find_parts(topic: str, reference: str) -> list[str]:
    """Name the functions and methods that hold a solution block, in file order."""
    names = defined_in(topic, reference)
    parts = [name for name in names if BLOCK.search(text_of(reference, name))]
    # A marker that is not understood would ship its solution to the students.
    if len(MARKER.findall(reference)) != 2 * len(parts):
        raise CourseError(
            f"The reference {topic}.py has a stray or misspelt solution marker. A part "
            'is a function or method with one "# BEGIN SOLUTION: <size>" and one '
            '"# END SOLUTION", indented alike.'
        )
    return parts


def with_body(source: str, part: str, body: str) -> str:
    """Return `source` with `body` in place of the solution block of `part`."""
    return splice(source, part, _filled(text_of(source, part), body))


def solution_of(reference: str, part: str) -> str:
    """Return the lines that a student writes, without their indentation."""
    return textwrap.dedent(_block(reference, part)["body"])


def undo(reference: str, *parts: str) -> str:
    """Return `reference` with these parts as the student first sees them."""
    return splice_all(reference, {part: _stub(reference, part) for part in parts})


def without_markers(source: str) -> str:
    return MARKER.sub("", source)


def _filled(definition: str, body: str) -> str:
    def fill(block: re.Match[str]) -> str:
        return textwrap.indent(body.rstrip("\n") + "\n", block["indent"])

    return BLOCK.sub(fill, definition)


def _stub(reference: str, part: str) -> str:
    block = _block(reference, part)
    raises = f'raise NotImplementedError("{part}")'
    if len(block["indent"] + raises) > 88:  # As black would write it.
        raises = f'raise NotImplementedError(\n    "{part}"\n)'
    return _filled(text_of(reference, part), f"# TODO: {block['size']}\n{raises}")


def _block(reference: str, part: str) -> re.Match[str]:
    block = BLOCK.search(text_of(reference, part))
    if block is None:
        raise CourseError(f"{part} has no solution block.")
    return block
