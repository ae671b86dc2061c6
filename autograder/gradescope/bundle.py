"""Write the zip that Gradescope builds its image from."""

import json
import re
import tempfile
import tomllib
import zipfile
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.course.homework import Homework
from autograder.course.late import extended
from autograder.course.layout import PACKAGE, Layout
from autograder.course.mistakes import load_mistakes
from autograder.course.points import part_points
from autograder.errors import AutograderError, CourseError
from autograder.gradescope.metadata import EXTENSIONS
from autograder.gradescope.results import STOPPED, not_graded
from autograder.publish.folders import Files, coursekit_files, read_folder, under
from autograder.publish.rendering import render

_SCRIPTS = ("setup.sh", "run_autograder")
_LEFT_OUT = (
    "graders/hw",
    "mistakes/hw",
    "equivalents/",
    "right_answers/",
    "course.toml",
)
# Gradescope's clock also covers fetching the submission, and ours must win.
_SPARE_SECONDS = 45
_EMAIL = re.compile(r"[^\s()<>\[\],]+@[^\s()<>\[\],]+")

Extensions = Mapping[str, datetime | int]


def write_bundle(
    homework: Homework, out: Path, extensions: Extensions | None = None
) -> None:
    """`extensions` take the place of those in the settings."""
    homework.check_in_use()
    part_points(homework)  # These two find faults now, not in each student's run.
    load_mistakes(homework)
    if extensions is None:
        extensions = homework.own_settings.extensions
    by_email = msgspec.json.encode(_by_email(extensions, homework))
    if out.suffix.lower() != ".zip" or out.is_dir():
        raise AutograderError(f"--out must name a zip, such as {homework.name}.zip.")
    if out.is_symlink() or (out.exists() and not _is_a_bundle(out)):
        raise AutograderError(f"{out} exists, and is no bundle. Choose another name.")
    _write_zip(_bundle_files(homework) | {f"course/{EXTENSIONS}": by_email}, out)


def _write_zip(files: Files, out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        draft = Path(folder, out.name)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, data in sorted(files.items()):
                entry = zipfile.ZipInfo(name)
                entry.create_system = 3  # Unix, so that the mode below is read.
                entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
                archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
        draft.replace(out)


def _by_email(extensions: Extensions, homework: Homework) -> dict[str, datetime]:
    due, dates = homework.own_settings.due, dict[str, datetime]()
    for student, extension in extensions.items():
        if not (email := _EMAIL.search(student)):
            raise CourseError(
                f'Gradescope knows students by their email, so "{student}" would lose '
                f"their extension for {homework.name}. Name them by their email, or "
                "give --term a term whose roster has it."
            )
        assert due
        key, date = email[0].casefold(), extended(due, extension, homework.settings)
        dates[key] = max(date, dates.get(key, due))
    return dates


def _is_a_bundle(file: Path) -> bool:
    """Any autograder for Gradescope has its scripts, so look for our own package."""
    ours = "course/autograder/gradescope/__main__.py"
    return zipfile.is_zipfile(file) and zipfile.Path(file, ours).exists()


def _bundle_files(homework: Homework) -> Files:
    seconds = 60 * homework.settings.gradescope.timeout_minutes - _SPARE_SECONDS
    project = tomllib.loads(Layout().top_file("pyproject.toml").read_text("utf-8"))
    needed = [*project["project"]["dependencies"], *homework.settings.extra_packages]
    texts = {name: render(name, homework, seconds=seconds) for name in _SCRIPTS} | {
        "requirements.txt": "\n".join([*needed, ""]),
        "unfinished.json": json.dumps(not_graded(STOPPED)),
    }
    return {
        **{name: text.encode() for name, text in texts.items()},
        **coursekit_files(),
        **under("course", _course_files(homework)),
        "constraints.txt": homework.layout.top_file("constraints.txt").read_bytes(),
    }


def _course_files(homework: Homework) -> Files:
    """Return the engine, the graders and the settings, and no other's solutions."""
    layout = homework.layout
    files = {
        f"autograder/{name}": data
        for name, data in read_folder(PACKAGE).items()
        if not name.startswith(_LEFT_OUT)
    }
    # A grader may borrow the input builders of another homework's.
    own = layout.mistakes / homework.name, layout.solutions / homework.name
    for folder in (layout.graders, *own):
        files |= under(folder.relative_to(layout.root).as_posix(), read_folder(folder))
    # The settings are checked against the names of every homework's topics.
    for other in set(layout.homeworks()) - {homework.name}:
        for topic in ["__init__", *layout.topics(other)]:
            files[f"solutions/{other}/{topic}.py"] = b""
    return files | {"course.toml": homework.settings_file.read_bytes()}
