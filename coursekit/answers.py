"""The written questions in `answers.md`."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# As staff write the heading of a required question.
QUESTION = re.compile(r"^### +([\w-]+) +\((\d+) (?i:points?)\) *$", re.M)
PLACEHOLDER = "*Your answer here.*"
_ANY_QUESTION = re.compile(r"^### +([\w-]+) +\(", re.M)
# As a student or their editor may have left it.
_HEADING = re.compile(
    r"""[ ]{0,3} (?:(?P<hashes>\#++)[ ]*+)? [*_`]*+
    (?(hashes)(?:\d+[.)][ ]+)?) (?:question:?[ ]+)? [*_`]*+
    (?P<name>[^\W_]++ (?:\\?[-_]++[^\W_]++)*+) [*_`]*+
    (?:[ ]*\((?P<worth>[^)]*)\))? (?P<rest>.*)""",
    re.I | re.X,
)
_UNDERLINED = re.compile(r"[^#\n]+\n(-{3,}|={3,}) *")
_WORTH = re.compile(r"\d+ (bonus )?(points?|pts?)|practice", re.I)
_MARKER = re.compile(r"^ *<!-- (topic: [\w ]+|end topic) -->[ \t]*$", re.M)


@dataclass(frozen=True)
class Section:
    """One question's share of the file, as it was written."""

    heading: str = ""  # With its line's end.
    aside: str = ""  # Any words of an answer on that line.
    body: str = ""

    @property
    def text(self) -> str:
        """What staff read: the question's words, and the answer."""
        text = _MARKER.sub("", f"{self.aside}\n{self.body}")
        return text.replace(PLACEHOLDER, "").strip()

    @property
    def asked(self) -> list[str]:
        """The question's words, if the placeholder is there to show where they end."""
        question, placeholder, _ = self.body.partition(PLACEHOLDER)
        return question.split() if placeholder else []


def question_names(given: str) -> list[str]:
    """Name every question of the file as it was released, the optional ones too."""
    return _ANY_QUESTION.findall(given)


def split_questions(text: str, names: Iterable[str]) -> dict[str, Section]:
    """Split at each question's heading. What comes before them all is under ""."""
    known = {name.lower(): name for name in names}
    headings, name = {"": ("", "")}, ""
    bodies: dict[str, list[str]] = defaultdict(list)
    for line in text.splitlines():
        heading, aside = headings[name]
        if not bodies[name] and _UNDERLINED.fullmatch(heading + line):
            headings[name] = f"{heading}{line}\n", aside
        elif found := _as_heading(line, known):
            name, aside = found
            if name not in headings:
                headings[name] = f"{line}\n", aside
            elif aside:
                bodies[name].append(f"{aside}\n")
        else:
            bodies[name].append(f"{line}\n")
    return {
        name: Section(heading, aside, "".join(bodies[name]))
        for name, (heading, aside) in headings.items()
    }


def sections(text: str, names: list[str]) -> dict[str, str]:
    r"""Return what follows each question's heading, however an editor restyled it.

    >>> sections("### q-1 (2 points)\nYes.\n## Why\nSo.\n**Q-2**\nNo.", ["q-1", "q-2"])
    {'q-1': 'Yes.\n## Why\nSo.', 'q-2': 'No.'}
    """
    found = split_questions(text, names)
    return {name: section.text for name, section in found.items() if name}


def unanswered(homework: Path, given: str | None = None) -> list[str]:
    """Name the required questions with no answer. `given` is the file as released."""
    file = homework / "answers.md"
    data = file.read_bytes() if file.is_file() else b""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    given = given or "\n".join(text.splitlines())
    asked = split_questions(given, question_names(given))
    found = sections(text, question_names(given))
    return [
        name
        for name, _ in QUESTION.findall(given)
        if found.get(name, "").split() in ([], asked[name].asked)
    ]


def _as_heading(line: str, known: dict[str, str]) -> tuple[str, str] | None:
    """Return the question that a line heads, and any other words on the line."""
    found = _HEADING.match(line)
    name = found and known.get(found["name"].replace("\\", "").lower())
    if not found or not name:
        return None
    aside = found["rest"].strip("*_`#: ")
    # A sentence of an answer may begin with a question's name, too.
    is_heading = found["hashes"] or not aside or _WORTH.fullmatch(found["worth"] or "")
    return (name, aside) if is_heading else None
