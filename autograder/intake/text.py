"""Turn a file's bytes into text."""

import charset_normalizer


def as_text(data: bytes) -> str | None:
    """Decode a file in one of the encodings that Excel and Notepad save."""
    reading = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # Take the first that decodes. By its looks, a √ is three Western letters.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    return None if reading is None else str(reading)
