"""Tell whether a file that cannot be graded may hold work on a part."""

import html
import io
import logging
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from autograder.course.homework import Topic
from autograder.syntax.outline import Function
from autograder.work.names import (
    DOCUMENTS,
    LINKS,
    OTHER_FORMS,
    is_python,
    may_be_code,
    resemblance,
)
from autograder.work.skeletons import is_written_in
from autograder.work.text import as_source

_MOST_BYTES = 20 * 2**20  # Of a word processor's text, once unpacked.
_MOST_PAGES = 300
_NEVER_CODE = {".png", ".jpg", ".jpeg", ".svg", ".pt", ".pth", ".npy", ".npz", ".pkl"}


@dataclass(frozen=True)
class Document:
    file: PurePosixPath
    data: bytes | None  # None if it was not read.

    def may_hold(self, topic: Topic, part: str) -> bool:
        if self._text is None:
            return may_be_code(self.file) or self._is_named_for(topic.name)
        is_named = part.rpartition(".")[2] in self._text
        return is_named and is_written_in(self._text, topic, part)

    def differs(self, topic: Topic, graded: Function | None, is_started: bool) -> bool:
        """Tell if any work that it has on a part may be other than `graded`."""
        if self._text is not None:
            same = graded and (graded.body if is_started else graded.text)
            return not same or _squeezed(same) not in _squeezed(self._text)
        is_a_scan = self.file.suffix.lower() in DOCUMENTS | LINKS
        # Beside code that is started, a scan is most likely of the written answers.
        return not (is_a_scan and is_started) or self._is_named_for(topic.name)

    def _is_named_for(self, topic: str) -> bool:
        is_data = self.file.suffix.lower() in _NEVER_CODE
        return not is_data and resemblance(f"{self.file.stem}.py", topic) == 2

    @cached_property
    def _text(self) -> str | None:
        try:
            return None if self.data is None else _text_in(self.file, self.data)
        except Exception:  # Each library has errors of its own for a damaged file.
            return None


def _squeezed(text: str) -> str:
    """Drop white space, and what a printout or a traceback puts before each line."""
    return "".join(re.sub(r"^[ \t]*(\d+\b|>)", "", text, flags=re.M).split())


def _text_in(file: PurePosixPath, data: bytes) -> str | None:
    if is_python(file.name):  # It was meant as code, so what it says is no matter.
        return None
    if data.startswith(b"%PDF"):
        return _pdf_text(data).strip() or None
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            [name] = {"word/document.xml", "content.xml"} & set(archive.namelist())
            with archive.open(name) as stream:
                data = stream.read(_MOST_BYTES)
    text = as_source(data).lstrip()
    if text.startswith("{\\rtf"):
        return re.sub(r"\\[a-z]+-?\d*|[{}\\]", "", text)
    if text.startswith("<") and file.suffix.lower() not in LINKS | {".md"}:
        return html.unescape(re.sub(r"<[^<>]*>", "", text))
    is_plain = file.suffix.lower() not in (OTHER_FORMS | LINKS) - {".txt"}
    return text if is_plain and "\0" not in text else None


def _pdf_text(data: bytes) -> str:
    import pypdf  # It is slow to import, and seldom needed.

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return "" if len(pages) > _MOST_PAGES else "".join(p.extract_text() for p in pages)
