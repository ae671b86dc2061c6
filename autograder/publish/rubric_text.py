"""Find a rubric's text in other files, by its words and not by its layout."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from autograder.course.layout import Layout

Words = tuple[str, ...]

# A handout and a rubric on one subject can share eight words in a row by chance.
_RUN = 10
_LONG_LINE = 60
_FEWEST_WORDS = 4
_FEWEST_DIGITS = 6
# Chinese and Japanese have no spaces: each character is taken alone, as half a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:\.\d+)?|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_HTML_OR_LATEX = re.compile(r'</?\w+(?: \w+="[^"]{0,30}")* ?/?>|\\[a-zA-Z]+')
_JSON_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[\\"nrt])')
# The questions have these too.
_HEADING_OR_MARKER = re.compile(r"^(#{1,3} .*|<!-- (topic: .*|end topic) -->)$", re.M)
_POINTS = re.compile(r"^[\d.]+( points?)?: ")


def quoted_rubrics(texts: dict[str, str], layout: Layout) -> Iterator[str]:
    """Say which of the named texts quote a rubric, with the first quotation in each."""
    by_start: dict[Words, list[tuple[Words, str]]] = defaultdict(list)
    for rubric in sorted(layout.solutions.glob("*/rubric.md")):
        for passage in _passages(rubric.read_text(encoding="utf-8-sig")):
            by_start[passage[:2]].append((passage, rubric.parent.name))
    for name, text in texts.items():
        if name.endswith((".ipynb", ".json")):
            text = _JSON_ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), text)
        words = _words(text)
        quotations = (
            f'{name} holds text of the rubric of {homework}: "{" ".join(passage)}"'
            for start in range(len(words))
            for passage, homework in by_start.get(words[start : start + 2], ())
            if words[start : start + len(passage)] == passage
        )
        if first := next(quotations, None):
            yield first


def _passages(rubric: str) -> Iterator[Words]:
    """Yield each long run of words, and each shorter piece that stands by itself."""
    tokens = MarkdownIt().enable("table").parse(_HEADING_OR_MARKER.sub("", rubric))
    for node in SyntaxTreeNode(tokens).walk(include_self=False):
        if node.type == "tbody":  # An experiment prints the same header.
            pieces = list(_pieces_of_table(node))
        elif node.type == "paragraph":
            pieces = list(_pieces_of_prose(node.children[0].content))
        elif node.type in ("fence", "code_block", "html_block"):
            pieces = [node.content, *node.content.splitlines()]
        else:
            continue
        for words in map(_words, pieces):
            run = _RUN * _characters_to_a_word(words)
            for start in range(max(len(words) - run, 0) + 1):
                if _is_distinctive(passage := words[start : start + run]):
                    yield passage


def _pieces_of_prose(text: str) -> Iterator[str]:
    """Yield a paragraph or a list's item, with and without its points, and in bits."""
    yield text
    yield from (line for line in text.splitlines() if len(line) >= _LONG_LINE)
    yield from re.split(r"(?<=[.?!])\s+", _POINTS.sub("", text))


def _pieces_of_table(body: SyntaxTreeNode) -> Iterator[str]:
    """A copy may have other labels, fewer rows, or its rows as columns."""
    rows = [
        [cell.children[0].content for cell in row.children] for row in body.children
    ]
    yield " ".join(map(" ".join, rows))
    for row in rows:
        yield " ".join(row)
        yield from (cell for cell in row if len(_words(cell)) >= _FEWEST_WORDS)
    for cells in [*rows, *zip(*rows, strict=True)]:
        yield " ".join(filter(_is_number, _words(" ".join(cells))))


def _is_distinctive(words: Words) -> bool:
    """Tell whether these words are unlikely to meet by chance. Numbers make it so."""
    numbers = list(filter(_is_number, words))
    if len(words) < 2:
        return False
    if len(numbers) == len(words):
        # Round numbers, such as 1, 2, 100, are in any text.
        figures = (number.replace(".", "").strip("0") for number in numbers)
        return sum(len(each) for each in figures if len(each) > 1) >= _FEWEST_DIGITS
    weight = len(words) + bool(numbers) + any("." in number for number in numbers)
    return weight >= _FEWEST_WORDS * _characters_to_a_word(words)


def _characters_to_a_word(words: Words) -> int:
    return 2 if re.search(f"[{_UNSPACED}]", "".join(words)) else 1


def _is_number(word: str) -> bool:
    return word[0].isdigit()


def _words(text: str) -> Words:
    plain = _HTML_OR_LATEX.sub(" ", html.unescape(text))
    return tuple(_WORD.findall(plain.casefold()))
