"""Sum up all that a raw grade depends on, besides the work itself."""

import platform
import sys
from pathlib import Path

import msgspec

import coursekit
from autograder.course.homework import Homework
from autograder.course.layout import PACKAGE
from autograder.course.packages import allowed_packages
from autograder.digest import digest_of, digest_of_files, files_under

# The packages that run when work is graded. No other can change a result.
_ENGINE = "course", "grading", "sandbox", "syntax", "work"
# Their files that a judge does not use.
_UNUSED = {"assignments", "late", "questions", "fingerprint", "weights"}
_UNUSED |= {"copying", "digests", "guard", "tree", "uploads", "written"}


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


def engine_files() -> list[Path]:
    files = (file for package in _ENGINE for file in files_under(PACKAGE / package))
    return [file for file in files if file.stem not in _UNUSED]


def graded_with(homework: Homework, confined: bool) -> GradedWith:
    kit, course = Path(coursekit.__file__).parent, course_digests(homework)
    return GradedWith(
        engine=digest_of([digest_of_files(engine_files(), PACKAGE), confined]),
        coursekit=digest_of_files(files_under(kit), kit),
        python=f"{platform.python_version()} on {sys.platform} {platform.machine()}",
        libraries=_libraries(homework),
        **course,
    )


def course_digests(homework: Homework) -> dict[str, str]:
    """Return those of the digests that staff change by editing the course."""
    layout, settings = homework.layout, homework.settings
    # A grader may borrow the input builders of another homework's.
    graders = [
        file
        for file in files_under(layout.graders)
        if homework.name in file.parts or not file.name.startswith("test_")
    ]
    mistakes = files_under(layout.mistakes / homework.name)
    statuses = [(name, topic.status) for name, topic in homework.topics.items()]
    rules = settings.blocked_packages, settings.limits, homework.full_marks
    return {
        "graders": digest_of_files(graders, layout.graders),
        "references": digest_of(homework.references),
        "mistakes": digest_of_files(mistakes, layout.mistakes),
        "settings": digest_of([settings.seed, statuses, rules]),
    }


def _libraries(homework: Homework) -> tuple[str, ...]:
    """List those that a submission may import. No other can change what it does."""
    versions = allowed_packages(homework.settings, homework.layout).versions
    return tuple(sorted(f"{name}-{version}" for name, version in versions.items()))
