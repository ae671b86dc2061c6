"""Look for solutions, hidden tests, rubrics and the seed in a release's files."""

import re
from collections.abc import Iterator
from itertools import islice

from autograder.course.homework import Homework, load_homework
from autograder.course.solution_blocks import BLOCK
from autograder.errors import CourseError
from autograder.publish.folders import Files
from autograder.publish.rubric_text import quoted_rubrics

# Counted without spaces. Shorter lines turn up in any code, and give nothing away.
_SHORTEST_SOLUTION_LINE = 16
_SHORTEST_LOOP_OR_TEST = 40
_SHORTEST_SEED = 6
_TELLTALES = {
    r"(BEGIN|END)[ _]SOLUTION": "a solution marker",
    r"^\s*(from|import) +(autograder|solutions)\b": "an import of secret code",
    r"^\s*@(part|weight)\(": "a hidden test",
}
_HIDDEN_TEST_LINE = re.compile(
    r"def test\w+\(.*(?:compare|observe).*|\bhw\.\w+\..{20,}"
)
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff")
_MOST_SHOWN = 20


def refuse_leaks(files: Files, homework: Homework) -> None:
    """Raise if a file holds a secret. Every homework's count, not just this one's."""
    if leaks := list(islice(_leaks(files, homework), _MOST_SHOWN)):
        raise CourseError("\n  ".join(["Nothing was released:", *leaks]))


def _leaks(files: Files, homework: Homework) -> Iterator[str]:
    texts = {
        name: data.decode(errors="replace")
        for name, data in files.items()
        if not data.startswith(_PICTURES)
    }
    squeezed = {name: _squeeze(text) for name, text in texts.items()}
    # One search of everything for each secret is quicker than one of each file.
    everything = b"\n".join(squeezed.values())
    for secret, what in _secret_lines(homework).items():
        if secret in everything:
            holders = (name for name, text in squeezed.items() if secret in text)
            yield from (f"{name} holds {what}" for name in holders)
    yield from quoted_rubrics(texts, homework.layout)
    for name, text in texts.items():
        if "\0" in text or "\ufffd" in text:
            yield f"{name} is neither UTF-8 text nor a picture, so it cannot be checked"
        for pattern, what in _TELLTALES.items():
            if re.search(pattern, text, re.M):
                yield f"{name} holds {what}"


def _secret_lines(homework: Homework) -> dict[bytes, str]:
    """Map each secret, with its spaces squeezed out, to what it is."""
    secrets = {
        _squeeze(line): f"{what}: {line}"
        for line, what in [*_solution_lines(homework), *_hidden_test_lines(homework)]
    }
    # A whole line that the skeletons give anyway is no secret.
    for topic in homework.all_topics.values():
        for line in topic.skeleton.splitlines():
            secrets.pop(_squeeze(_code(line)), None)
    if len(seed := _squeeze(str(homework.settings.seed))) >= _SHORTEST_SEED:
        secrets[seed] = "the course's seed"
    return secrets


def _solution_lines(released: Homework) -> Iterator[tuple[str, str]]:
    for name in released.layout.homeworks():
        homework = load_homework(name, released.settings_file, released.layout)
        for topic in homework.all_topics.values():
            for block in BLOCK.finditer(topic.reference):
                for line in _distinctive_lines(block["body"]):
                    yield line, f"a line of the solution of {topic.name}"


def _hidden_test_lines(homework: Homework) -> Iterator[tuple[str, str]]:
    for grader in homework.layout.graders.glob("*/test_*.py"):
        for line in _HIDDEN_TEST_LINE.findall(grader.read_text(encoding="utf-8")):
            yield line, f"a line of the hidden {grader.name}"


def _distinctive_lines(solution: str) -> Iterator[str]:
    for line in solution.splitlines():
        code = _code(line)
        is_header = code.startswith(("for ", "if ", "while ", "with "))
        shortest = _SHORTEST_LOOP_OR_TEST if is_header else _SHORTEST_SOLUTION_LINE
        if len(_squeeze(code)) >= shortest:
            yield code


def _code(line: str) -> str:
    return line.partition("  # ")[0].strip()


def _squeeze(text: str) -> bytes:
    return "".join(text.split()).encode()
