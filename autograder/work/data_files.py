"""What a student's parts may need besides the topics: helper modules and data."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import coursekit
from autograder.course.homework import Homework
from autograder.work.choice import Rival
from autograder.work.files import Files
from autograder.work.names import GIVEN_FOLDERS, is_python, original_stem
from autograder.work.scripts import Script

MAX_DATA_FILE_MB = 4
# A worker may get up to three copies of each, and its own folder has limits too.
_MAX_DATA_MB, _MAX_DATA_FILES = 16, 200
_KIT = Path(coursekit.__file__).parent

Home = PurePosixPath  # A folder that has graded work in it.


def helper_modules(
    homes: Iterable[Home], scripts: list[Script], homework: Homework
) -> dict[str, str]:
    """Name each module as it would be imported, from a home or from beside that.

    A student may have put any folder on their path, so shorter names serve too.
    """
    modules: dict[str, str] = {}
    shorter: dict[str, str] = {}
    # Exact names come last, so they win over renamed copies.
    files = sorted(scripts, key=lambda each: each.file.stem.isidentifier())
    for folder in (each for home in homes for each in (home.parent, home)):
        for script in files:
            if is_python(script.file.name) and script.file.is_relative_to(folder):
                words = _dotted(script.file.relative_to(folder))
                for start in range(1 if _is_given(words) else len(words)):
                    if all(map(str.isidentifier, words[start:])):
                        names = shorter if start else modules
                        names[".".join(words[start:])] = script.text
    return {
        name: text
        for name, text in (shorter | modules).items()
        if name not in homework.topics
        and name.partition(".")[0] not in (homework.name, "coursekit")
    }


def rival_helpers(
    modules: dict[str, str], scripts: list[Script], homework: Homework
) -> Iterator[Rival]:
    """Yield each other version of a helper module that the topics name."""
    code = "\n".join(modules.get(topic, "") for topic in homework.topics)
    words = set(
        re.findall(r"\w+", " ".join(x for x in code.split("\n") if "import " in x))
    )
    helpers = modules.keys() - homework.topics.keys()
    for script in scripts:
        stem = original_stem(script.file.name)
        is_used = stem in words and stem in helpers and not _is_given(script.file.parts)
        if is_used and script.text.splitlines() != modules[stem].splitlines():
            names = (name for name in helpers if name.rpartition(".")[2] == stem)
            others = dict.fromkeys(names, script.text)
            yield Rival(script.file, others, frozenset(homework.parts))


def _dotted(file: PurePosixPath) -> list[str]:
    *packages, name = file.parts
    stem = original_stem(name)
    return packages if packages and stem == "__init__" else [*packages, stem]


def data_files(
    homes: Iterable[Home], files: Files, modules: dict[str, str], homework: Homework
) -> dict[str, bytes]:
    """Lay out, as in the student's repository, the small files that their code names.

    Most submissions name none, and then no worker spends time on writing them.
    """
    own = (text for name, text in modules.items() if not _is_given(name.split(".")))
    code = "\n".join(own)

    @cache
    def ends_a_path(piece: str) -> bool:
        return bool(piece) and any(piece + end in code for end in "\"'/\\")

    def is_named(file: PurePosixPath, data: bytes) -> bool:
        if "coursekit" in file.parts:
            return "coursekit" in code and file.stem in code and _is_new(file, data)
        if is_python(file.name):  # It may be found by way of `sys.path`.
            is_a_topic = original_stem(file.name) in homework.topics
            return not (is_a_topic or _is_given(file.parts)) and file.stem in code
        return any(map(ends_a_path, (file.suffix, file.stem, *file.parts)))

    laid_out: dict[str, bytes] = {}
    room, count = _MAX_DATA_MB * 2**20, 0
    every = files.python | files.kept
    for file, data in sorted(every.items(), key=lambda pair: len(pair[1])):
        if 0 < len(data) <= min(room, MAX_DATA_FILE_MB * 2**20) and is_named(
            file, data
        ):
            room, count = room - len(data), count + 1
            laid_out = dict.fromkeys(_places(file, homes, homework), data) | laid_out
        if count == _MAX_DATA_FILES:
            break
    return laid_out


def _places(
    file: PurePosixPath, homes: Iterable[Home], homework: Homework
) -> Iterator[str]:
    """Students run their code from the homework's folder, or from the one above."""
    for home in homes:
        if file.is_relative_to(home):
            yield f"{homework.name}/{file.relative_to(home)}"
            yield str(file.relative_to(home))
        if file.is_relative_to(home.parent):
            yield str(file.relative_to(home.parent))


def _is_given(path: Iterable[str]) -> bool:
    names = {PurePosixPath(each).stem for each in path}
    return not names.isdisjoint({*GIVEN_FOLDERS, "__main__"})


def _is_new(file: PurePosixPath, data: bytes) -> bool:
    """Tell if the student added this file to coursekit, or changed it."""
    ours = _KIT.joinpath(*file.parts[file.parts.index("coursekit") + 1 :])
    return not ours.is_file() or ours.read_bytes().splitlines() != data.splitlines()
