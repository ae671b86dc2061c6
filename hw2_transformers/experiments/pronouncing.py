"""A pronouncing dictionary as tensors: letters are the source, sounds the target."""

import random
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from coursekit.data.words import pronunciations

from ..seq2seq import END, PAD

LONGEST = 16  # The most letters in a word, and the most tokens in its target.
SPELLING = re.compile(f"[a-z]{{3,{LONGEST}}}")

Entry = tuple[str, list[str]]  # Such as ("knee", ["N", "IY"]).


def is_held_out(word: str) -> bool:
    """Choose a tenth of the base words, so bake, bakes and baking stay together."""
    base = re.sub("(s|ed?|ing)+$", "", word)
    return zlib.crc32(base.encode()) % 10 == 0


class Dictionary:
    """The CMU Pronouncing Dictionary, without its marks of stress."""

    def __init__(self, most_words: int | None = None) -> None:
        self.sounds: dict[str, list[str]] = {}
        self.train: list[Entry] = []
        self.test: list[Entry] = []
        for word, ways in list(pronunciations().items())[:most_words]:
            self.sounds[word] = sounds = [sound.rstrip("012") for sound in ways[0]]
            if SPELLING.fullmatch(word) and len(sounds) < LONGEST:
                if not is_held_out(word):
                    self.train.append((word, sounds))
                elif len(ways) == 1:  # With two right answers, an error is unclear.
                    self.test.append((word, sounds))
        random.shuffle(self.test)
        # Words of one length share a batch, so that little time goes on padding.
        self.train.sort(key=lambda entry: (len(entry[0]), random.random()))
        all_sounds = sorted({sound for each in self.sounds.values() for sound in each})
        self.symbols = ["<pad>", "<start>", "<end>", *ascii_lowercase, *all_sounds]
        self.ids = {symbol: i for i, symbol in enumerate(self.symbols)}

    def sources(self, words: Iterable[str]) -> Tensor:
        return _padded([self.ids[letter] for letter in word] for word in words)

    def batch(self, entries: Sequence[Entry]) -> tuple[Tensor, Tensor]:
        targets = ([self.ids[each] for each in sounds] + [END] for _, sounds in entries)
        return self.sources(word for word, _ in entries), _padded(targets)

    def draw_batch(self, size: int) -> tuple[Tensor, Tensor]:
        start = random.randrange(len(self.train) - size)
        return self.batch(self.train[start : start + size])

    def spell_out(self, tokens: Tensor) -> str:
        return " ".join(self.symbols[i] for i in tokens.tolist() if i > END)

    def new_words(self, documents: Iterable[str]) -> list[str]:
        """List a text's words that are not trained on, the commonest first.

        Accents are dropped. A word with any other letter beyond a to z is left out.
        """
        counts: Counter[str] = Counter()
        for document in documents:
            decomposed = unicodedata.normalize("NFKD", document.lower())
            plain = re.sub("[\u0300-\u036f]", "", decomposed)
            counts.update(filter(SPELLING.fullmatch, re.findall(r"[\w'’]+", plain)))
        known = {word for word, _ in self.train}
        return [word for word, _ in counts.most_common() if word not in known]


def _padded(rows: Iterable[list[int]]) -> Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=PAD)
