"""Keep the start of what a student's code prints, and throw the rest away."""

import io
import os
import sys
import tempfile
from functools import cached_property

MAX_CHARACTERS = 1000


class Output(io.TextIOBase):
    """Stands for both standard streams."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._kept = ""
        self._room = MAX_CHARACTERS + 1

    @cached_property
    def buffer(self) -> io.FileIO:
        return io.FileIO(os.devnull, "w")

    def take_over(self) -> None:
        sys.stdout = sys.stderr = self

    def text(self) -> str:
        cut = "" if self._room else "\n[the rest is cut]"
        return self._kept[:MAX_CHARACTERS] + cut

    def write(self, text: str) -> int:
        if self._room:
            self._kept += text[: self._room]
            self._room = MAX_CHARACTERS + 1 - len(self._kept)
        return len(text)

    def fileno(self) -> int:
        return self.buffer.fileno()

    def reconfigure(self, **_: object) -> None:
        """Accept the call that Windows users make to print UTF-8."""


def describe(error: BaseException) -> str:
    """Return an exception's message as text that is short and safe to send."""
    try:
        text = str(error)[:MAX_CHARACTERS]
        return sendable(text.replace(f"{tempfile.gettempdir()}/", ""))
    except Exception:
        return ""


def sendable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
