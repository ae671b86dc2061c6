"""Sum up all that a raw grade depends on: the submission, and what grades it."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

import coursekit
from autograder.course.homework import Homework
from autograder.course.layout import PACKAGE
from autograder.course.packages import allowed_packages
from autograder.intake.files import CLUTTER, MAX_FILES, MAX_UNPACKED_MB


class GradedWith(msgspec.Struct, frozen=True):
    """The first six are digests."""

    engine: str
    coursekit: str
    graders: str
    references: str
    mistakes: str
    settings: str
    python: str
    libraries: tuple[str, ...]

    @property
    def fingerprint(self) -> str:
        return digest_of(self)

    def differences(self, other: "GradedWith") -> list[str]:
        fields = self.__struct_fields__
        return [name for name in fields if getattr(self, name) != getattr(other, name)]


def graded_with(homework: Homework, confined: bool) -> GradedWith:
    layout, settings = homework.layout, homework.settings
    engine = [
        file
        for file in PACKAGE.rglob("*.py")
        if file.parent.parent.name not in ("graders", "mistakes")
    ]
    # A grader may borrow the input builders of another homework's.
    graders = [
        file
        for file in _files(layout.graders)
        if homework.name in file.parts or not file.name.startswith("test_")
    ]
    kit = Path(coursekit.__file__).parent
    statuses = [(name, topic.status) for name, topic in homework.topics.items()]
    rules = settings.blocked_packages, settings.limits, confined
    return GradedWith(
        engine=_digest_of_files(engine, PACKAGE),
        coursekit=_digest_of_files(_files(kit), kit),
        graders=_digest_of_files(graders, layout.graders),
        references=digest_of(homework.references),
        mistakes=_digest_of_files(
            _files(layout.mistakes / homework.name), layout.mistakes
        ),
        settings=digest_of([settings.seed, statuses, rules]),
        python=f"{platform.python_version()} on {sys.platform} {platform.machine()}",
        libraries=_libraries(homework),
    )


def submission_digest(path: Path) -> str:
    """Digest a folder or file. One that is unreadable or too large gets ""."""
    digests: list[tuple[bytes, str]] = []
    room = MAX_UNPACKED_MB * 2**20
    try:
        for name, file in _members(str(path)):
            room -= os.path.getsize(file)
            if room < 0 or len(digests) > MAX_FILES:
                return ""
            digests.append((os.fsencode(name), _digest_of_file(file)))
    except OSError:
        return ""
    return digest_of(sorted(digests))


def download_digest(files: list[Path], fingerprint: str) -> str:
    digests = [(os.fsencode(file.name), _digest_of_file(file)) for file in files]
    return digest_of([digests, fingerprint])


def _members(submission: str) -> Iterator[tuple[str, str]]:
    """Yield the name and path of each file. pathlib would take four times as long."""
    if os.path.isfile(submission):
        # A browser may rename a zip, but the name of a lone module says what it is.
        is_zip = submission.lower().endswith(".zip")
        yield "" if is_zip else os.path.basename(submission), submission
        return
    root, pending = os.path.realpath(submission) + os.sep, [submission]
    while pending:
        for entry in list(os.scandir(pending.pop())):
            if CLUTTER.fullmatch(entry.name):
                continue
            if entry.is_symlink() and not os.path.realpath(entry).startswith(root):
                raise OSError("A link leads outside the submission.")
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            elif entry.is_file():
                yield entry.path.removeprefix(submission), entry.path


def _libraries(homework: Homework) -> tuple[str, ...]:
    """List those that a submission may import. No other can change what it does."""
    versions = allowed_packages(homework.settings, homework.layout).versions
    return tuple(sorted(f"{name}-{version}" for name, version in versions.items()))


def _files(folder: Path) -> list[Path]:
    return [
        file
        for file in folder.rglob("[!.]*")
        if file.parent.name != "__pycache__" and file.is_file()
    ]


def _digest_of_files(files: Iterable[Path], root: Path) -> str:
    named = {str(file.relative_to(root)): _digest_of_file(file) for file in files}
    return digest_of(named)


def _digest_of_file(file: Path | str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(value: object) -> str:
    data = msgspec.json.encode(value, order="deterministic")
    return hashlib.sha256(data).hexdigest()[:32]
