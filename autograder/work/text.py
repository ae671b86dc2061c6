"""Turn a file's bytes into text."""

import json
from importlib.util import decode_source

import charset_normalizer
from charset_normalizer import CharsetMatch


def read_text(data: bytes) -> CharsetMatch | None:
    """Decode a file in one of the encodings that Excel and Notepad save."""
    return charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # Take the first that decodes. By its looks, a √ is three Western letters.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()


def as_text(data: bytes) -> str | None:
    reading = read_text(data)
    return None if reading is None else str(reading)


def as_source(data: bytes) -> str:
    r"""Read code as Python does. A byte that it would refuse spoils only its letter.

    >>> as_source("# ½\r\n".encode("utf-16")), as_source(b"# caf\xe9 \xc2\xbd")
    ('# ½\n', '# caf� ½')
    """
    try:
        if b"\0" not in data:
            return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        pass
    text = data.decode(json.detect_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
