"""Running text, split into a part to train on and a part to test on."""

import ast
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from coursekit.data import sources
from coursekit.data.downloads import Archive
from coursekit.data.text import read_text
from coursekit.errors import Problem

FEWEST_CHARACTERS = 10_000
_PIECES = 100


@dataclass(frozen=True)
class Corpus:
    """Documents. Every tenth is held out whole, so none is on both sides."""

    name: str
    documents: list[str]

    @property
    def train(self) -> list[str]:
        return [text for i, text in enumerate(self.documents) if i % 10 != 9]

    @property
    def test(self) -> list[str]:
        return self.documents[9::10]

    def shortened(self, characters: int) -> "Corpus":
        """Keep at most this many characters in all: the start of each document."""
        share = min(characters / sum(map(len, self.documents)), 1)
        starts = [text[: int(share * len(text))] for text in self.documents]
        return Corpus(self.name, starts)


@dataclass(frozen=True)
class Speech:
    year: int
    president: str
    party: str
    text: str


def labelled_speeches() -> list[Speech]:
    """Return 249 State of the Union speeches, less remarks such as [Applause]."""
    speeches = []
    with sources.SPEECHES.open() as archive:
        index = archive.read("sotu/data/metadata.csv").decode("utf-8")
        for row in csv.DictReader(io.StringIO(index)):
            data = archive.read(f"sotu/data/speeches/{row['fileid']}.txt")
            text = re.sub(r" ?\[[^\]\n]*\]", "", data.decode("utf-8"))
            speech = Speech(int(row["year"]), row["president_full"], row["party"], text)
            speeches.append(speech)
    return speeches


def speeches() -> Corpus:
    """The main corpus: two million words."""
    return Corpus("speeches", [speech.text for speech in labelled_speeches()])


def bible() -> Corpus:
    """A second domain: the World English Bible, a chapter to a document."""
    chapters: dict[int, list[str]] = {}
    for number, verse in _verses(sources.MODERN_BIBLE).items():
        chapters.setdefault(number // 1000, []).append(verse)
    return Corpus("Bible", [" ".join(verses) for verses in chapters.values()])


def aligned_verses() -> list[tuple[str, str]]:
    """Pair each verse of the King James Version with its modern wording."""
    old, modern = _verses(sources.OLD_BIBLE), _verses(sources.MODERN_BIBLE)
    return [
        (verse, modern[number]) for number, verse in old.items() if number in modern
    ]


def own_corpus(path: Path) -> Corpus:
    """Cut a text file into a hundred documents, at white space where there is any."""
    text = read_text(path)
    if len(text.strip()) < FEWEST_CHARACTERS:
        raise Problem(
            f"{path} has {len(text.strip()):,} characters, and an experiment needs at "
            f"least {FEWEST_CHARACTERS:,}: about five pages."
        )
    pieces = re.findall(rf".{{1,{len(text) // _PIECES}}}\S{{0,40}}", text, re.S)
    return Corpus(path.name, [piece.strip() for piece in pieces if piece.strip()])


def _verses(archive: Archive) -> dict[int, str]:
    """Read the text and its offsets out of a module, without running it."""
    package = archive.package.replace("-", "_")
    module = ast.parse(archive.read(f"{package}/plain_text_readers_bible.py"))
    call = next(node for node in ast.walk(module) if isinstance(node, ast.Call))
    text, starts, stops = map(ast.literal_eval, call.args[1:4])
    verses = {number: text[start : stops[number]] for number, start in starts.items()}
    plain = str.maketrans("`", "'", "[]")
    return {
        number: " ".join(verse.translate(plain).split())
        for number, verse in verses.items()
        if verse.strip()
    }
