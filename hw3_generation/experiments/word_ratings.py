"""A judge of sentiment that no training here sees: people's ratings of single words."""

import re
from functools import cache

from coursekit.data.labelled import word_ratings

_ratings = cache(word_ratings)


def rate(text: str) -> float:
    """Add up the ratings, from −4 to 4, of the different English words in `text`."""
    words = sorted(set(re.findall(r"[a-z']+", text.lower())))
    return sum(_ratings().get(word, 0.0) for word in words)
