"""See through the names that browsers, an LMS and file managers give to a file."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import PurePosixPath

ARCHIVES = {".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".rar", ".7z"}
DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"}
LINKS = {".gdoc", ".url", ".webloc"}
NOTEBOOK = ".ipynb"
OTHER_FORMS = {".txt", NOTEBOOK, *DOCUMENTS, *ARCHIVES}  # Work may be in any of them.
GIVEN_FOLDERS = {"coursekit", "tests", "experiments"}
COPY_NUMBER = r"-[0-9]+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_EXTENSION = re.compile(r"\.py(\.txt|\.py| ?\(\d+\)|\.\d+)?$", re.I)
_SAVED_PYTHON = re.compile(r"\.py[w3~_]?(\.(bak|old|orig|save|tmp))?$", re.I)
_COMPRESSED_DATA = re.compile(r"\.(txt|csv|tsv|jsonl?|pkl|bin|vec)\.\w+$", re.I)
_WRITTEN_ANSWERS = re.compile(r"answer|written|write.?up|report", re.I)
_LMS_PREFIX = re.compile(r"^.*?_\d+_\d+_")
_COPY_SUFFIX = re.compile(rf"([ _]?\(\d+\)|\[\d+\]| \d+|{COPY_NUMBER})+$", re.I)


def is_python(file_name: str) -> bool:
    return bool(_EXTENSION.search(file_name))


def is_saved_python(file_name: str) -> bool:
    """Tell an editor's backup, which is looked into but never imported."""
    return bool(_SAVED_PYTHON.search(file_name))


def may_be_code(file: PurePosixPath) -> bool:
    """Tell, by its name alone, whether a file may be a way to hand in code."""
    suffix = file.suffix.lower()
    if suffix in DOCUMENTS | ARCHIVES and file.parent.name in ("data", "results"):
        return False
    if suffix in DOCUMENTS | LINKS:
        return not _WRITTEN_ANSWERS.search(file.name)
    if suffix in ARCHIVES:
        return not _COMPRESSED_DATA.search(file.name)
    return suffix == NOTEBOOK or is_python(file.name)


def original_stem(file_name: str) -> str:
    """Undo what software does to a file's name.

    >>> original_stem("student_LATE_17_2048_topic-1.py")
    'topic'
    >>> original_stem("topic (2).py.txt")
    'topic'
    """
    stem = _LMS_PREFIX.sub("", _EXTENSION.sub("", file_name))
    return _COPY_SUFFIX.sub("", stem)


@cache
def resemblance(file_name: str, topic: str) -> int:
    """Rate a file's name: 2 if it is the topic's, 1 if it mentions the topic, or 0.

    >>> [resemblance(name, "topic") for name in ("Topic (1).py", "Copy of topic.py")]
    [2, 1]
    """
    words = re.sub(r"[\W_]+", "_", original_stem(file_name).lower())
    if words.replace("_", "") == topic.replace("_", ""):
        return 2
    mentions = re.search(rf"(^|_){re.escape(topic)}(_|\d|$)", words)
    return int(bool(mentions) and not words.startswith("test_"))


def unique_names(wanted: list[str], taken: Iterable[str] = ()) -> list[str]:
    """Number each name that is taken, even ignoring case.

    >>> unique_names(["a", "A", "a-2"])
    ['a', 'A-3', 'a-2']
    """
    used = {name.casefold() for name in taken}
    natural = {name.casefold() for name in wanted}
    names = []
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in used or (number > 1 and name.casefold() in natural):
            number += 1
            name = f"{stem}-{number}"
        used.add(name.casefold())
        names.append(name)
    return names


def some(names: Sequence[str], most: int = 10, between: str = ", ") -> str:
    """List the first few.

    >>> some(["a", "b", "c"], most=2)
    'a, b, and 1 more'
    """
    more = [f"and {len(names) - most} more"] if len(names) > most else []
    return between.join([*names[:most], *more])


def as_utf8(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8."""
    return name.encode(errors="backslashreplace").decode()


def printable(file_name: str) -> str:
    """Spell out what a file's name may hold, but a terminal or UTF-8 cannot."""
    if file_name.isprintable():
        return file_name
    return "".join(
        each if each.isprintable() else ascii(each)[1:-1] for each in file_name
    )
