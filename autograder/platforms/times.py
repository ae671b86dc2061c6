"""Read the times that platforms write. One that could be two times is none."""

import re
from contextlib import suppress
from datetime import datetime

_DAYS = ["%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y/%m/%d"]
_DAYS += ["%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%y/%m/%d"]
_DOTTED = re.compile(r"^(\d\d?)\. ?(\d\d?)\. ?(?:20)?(\d\d)\b")  # The day is first.
_NUMBERED = re.compile(r"^(\d+)[-.] ?(\d\d?)[-.] ?(\d+)\b")
_FIRST_YEAR = 2020  # So 13/2/27 is not in 2013.


def read_time(text: str) -> datetime | None:
    """Return the time, with a zone only if the text has one.

    >>> print(read_time("Oct 10, 2025 112 AM"), read_time("10/11/2025 9:00"))
    2025-10-10 01:12:00 None
    >>> print(read_time("Friday, 10 October 2025, 10:22 PM"))
    2025-10-10 22:22:00
    >>> print(read_time("2/13/27 1:00 PM"))
    2027-02-13 13:00:00
    >>> print(read_time("05.02.2027 23:10"), read_time("05-02-2027 23:10"))
    2027-02-05 23:10:00 None
    """
    if ":" in text:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    text = _NUMBERED.sub(r"\1/\2/\3", _DOTTED.sub(r"20\3/\2/\1", text))
    text = " ".join(re.sub(r"^[A-Za-z]+day,|[,.]", "", text).split())
    # A folder's name cannot hold the colon.
    text = re.sub(r" (\d\d?)[_h]?(\d\d)( [AaPp][Mm])?$", r" \1:\2\3", text)
    text = text.replace("Sept ", "Sep ")
    minutes = "%M:%S" if text.count(":") == 2 else "%M"
    clock = f"%I:{minutes} %p" if text.upper().endswith("M") else f"%H:{minutes}"
    readings = set()
    for day in (each for each in _DAYS if ("/" in each) == ("/" in text)):
        with suppress(ValueError):
            readings.add(datetime.strptime(text, f"{day} {clock}"))
    readings = {time for time in readings if time.year >= _FIRST_YEAR}
    return readings.pop() if len(readings) == 1 else None
