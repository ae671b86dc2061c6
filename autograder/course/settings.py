"""Read `course.toml`, and say exactly what is wrong with it."""

import difflib
import fnmatch
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct, structs

from autograder.course.layout import Layout
from autograder.errors import CourseError, suggest

Table = TypeVar("Table", bound=Struct)
Value = TypeVar("Value")
Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
Percent = Annotated[float, Meta(ge=0, le=100)]
Points = Annotated[float, Meta(gt=0, le=10_000)]
MOST_DAYS = 366
Days = Annotated[int, Meta(ge=0, le=MOST_DAYS)]
# In a term's folder, and in term.csv, these stand beside the assignments' names.
_TERM_NAMES = {"upload", "term-files", "student", "id", "total", "letter"}
_TERM_NAMES |= {"free_days_used", "waits_for"}


class Status(StrEnum):
    """How a topic counts, from the most required to the least."""

    REQUIRED = "required"
    EXTRA = "extra"
    PRACTICE = "practice"
    OFF = "off"

    def is_less_required_than(self, other: "Status") -> bool:
        return list(Status).index(self) > list(Status).index(other)


class Limits(Struct, frozen=True):
    cpu_seconds: Annotated[float, Meta(ge=0.5, le=600)] = 8
    memory_mb: Annotated[int, Meta(ge=100, le=65536)] = 250


class Late(Struct, frozen=True):
    grace_minutes: Annotated[int, Meta(ge=0, le=100_000)] = 0
    percent_per_day: Percent = 0
    free_days: Days = 0  # Each student's, for the whole term.
    max_free_days: Days = MOST_DAYS  # On one assignment.
    team_free_days: Literal["each", "fewest"] = "each"
    export_time_zone: str | None = None  # Of the times that an export gives no zone.


class Gradescope(Struct, frozen=True):
    visibility: Visibility = "visible"
    submissions_per_day: Annotated[int, Meta(ge=1)] | None = None
    timeout_minutes: Annotated[int, Meta(ge=2, le=40)] = 10  # As set on Gradescope.


class CanvasSettings(Struct, frozen=True):
    """For `pull` and `push`. Once read, `assignments` has their full names."""

    url: str = ""
    course: Annotated[int, Meta(ge=1)] | None = None
    assignments: dict[str, Annotated[int, Meta(ge=1)]] = {}  # Their ids there.
    wait_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 600  # While it is busy.


class TermSettings(Struct, frozen=True):
    """Once read, `weights` has the assignments' full names."""

    folder: Annotated[str, Meta(min_length=1)] | None = None
    weights: dict[str, Annotated[float, Meta(ge=0, le=10_000)]] = {}
    drop_lowest: dict[str, Annotated[int, Meta(ge=0)]] = {}  # By a pattern: "quiz*".
    letters: dict[str, Annotated[float, Meta(ge=0, le=200)]] = {}
    gradebook: str = "Course grade"  # The title of the column to upload,
    gradebook_points: Points | None = None  # and its maximum, if no roster says.


class AssignmentSettings(Struct, frozen=True):
    """Once read, every time here has a zone."""

    points: Points | None = None
    due: datetime | None = None
    extensions: dict[str, datetime | int] = {}  # By student: a due date, or more days.
    percent_per_day: Percent | None = None  # This and the next: in place of [late]'s.
    max_free_days: Days | None = None
    teams: bool = False  # Whether any member's work counts for the whole team.
    void: tuple[str, ...] = ()
    gradebook: dict[Literal["code", "written", "final"], str] = {}  # Columns' titles.
    gradebook_points: Points | None = None  # Their maximum, if no roster says.


class MarkedSettings(AssignmentSettings, frozen=True):
    """Of an assignment that only people mark."""

    # Each row's points, or the title of one of the project's rubrics.
    rubric: dict[str, Points] | str | None = None


class HomeworkSettings(AssignmentSettings, frozen=True):
    topics: dict[str, Status] = {}
    weights: dict[str, Annotated[float, Meta(gt=0, le=100)]] = {}
    keep_higher_score: bool = False

    def factor(self, part: str, test: str) -> float:
        """Return what multiplies the weight of a test, named `<topic>.<function>`."""
        if part in self.void or test in self.void:
            return 0
        return self.weights.get(part, 1) * self.weights.get(test, 1)


class Settings(Struct, frozen=True):
    seed: int | Annotated[str, Meta(min_length=1)]
    title: str = "Language Models"
    blocked_packages: tuple[str, ...] = ()
    extra_packages: tuple[str, ...] = ()
    limits: Limits = Limits()
    time_zone: str | None = None
    late: Late = Late()
    gradescope: Gradescope = Gradescope()
    canvas: CanvasSettings = CanvasSettings()
    term: TermSettings = TermSettings()
    homeworks: dict[str, HomeworkSettings] = {}
    assignments: dict[str, MarkedSettings] = {}


_TABLES: dict[str, type[Struct]] = {
    "limits": Limits,
    "late": Late,
    "gradescope": Gradescope,
    "canvas": CanvasSettings,
    "term": TermSettings,
}


def read_settings(path: Path, layout: Layout) -> Settings:
    """Parse the file, and check its names against the course's own files."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _settings(table, layout)
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CourseError(f"{path} is not valid TOML: {error}.") from error
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from error


def _settings(table: dict[str, Any], layout: Layout) -> Settings:
    homeworks = _keys(table.get("homeworks", {}), layout.homeworks(), "[homeworks]")
    assignments = _table(table.get("assignments", {}), "[assignments]")
    table["homeworks"], table["assignments"] = {}, {}
    for key, kind in _TABLES.items():
        table[key] = _convert(table.get(key, {}), kind, f"[{key}]")
    settings = _convert(table, Settings, "the top level")
    for requirement in settings.extra_packages:
        _check_requirement(requirement)
    _zone(settings.late.export_time_zone, "export_time_zone")
    zone = _zone(settings.time_zone, "time_zone")
    for name, section in homeworks.items():
        settings.homeworks[name] = _homework(name, section, layout, zone)
    for name, section in assignments.items():
        settings.assignments[name] = _marked(name, section, layout, zone)
    names = [*layout.homeworks(), *assignments]
    term, canvas = _term(settings.term, names), _canvas(settings.canvas, names)
    return structs.replace(settings, term=term, canvas=canvas)


def full_name(name: str, known: list[str]) -> str | None:
    """Return the assignment that `name` stands for.

    >>> full_name("HW1", ["hw1_ngrams"]), full_name("quiz", ["quiz_1"])
    ('hw1_ngrams', None)
    """
    spellings = {each.lower(): each for each in known}
    short = {re.sub(r"^(hw\d+)_.*", r"\1", key): v for key, v in spellings.items()}
    return (short | spellings).get(name.lower().rstrip("/"))


def _by_full_name(
    table: dict[str, Value], names: list[str], where: str
) -> dict[str, Value]:
    found = {}
    for name, value in table.items():
        if not (full := full_name(name, names)):
            raise CourseError(f'{where} has "{name}". {suggest(name, names)}')
        if full in found:
            raise CourseError(f"{where} has {full} twice.")
        found[full] = value
    return found


def _canvas(canvas: CanvasSettings, names: list[str]) -> CanvasSettings:
    ids = _by_full_name(canvas.assignments, names, "[canvas.assignments]")
    if len(set(ids.values())) < len(ids):
        raise CourseError("in [canvas.assignments], each needs an id of its own.")
    return structs.replace(canvas, assignments=ids)


def _term(term: TermSettings, names: list[str]) -> TermSettings:
    weights = _by_full_name(term.weights, names, "[term.weights]")
    free = [name for name in weights if weights[name]]
    for pattern, count in term.drop_lowest.items():
        group = fnmatch.filter([name for name in weights if weights[name]], pattern)
        if len(group) <= count or not set(group) <= set(free):
            raise CourseError(
                f'"{pattern}" in [term.drop_lowest] must fit more than {count} of the '
                "assignments in [term.weights], and none that another pattern fits. "
                f"It fits: {', '.join(group) or 'none'}."
            )
        free = [name for name in free if name not in group]
    lowest = list(term.letters.values())
    if lowest and (0 not in lowest or len(set(lowest)) < len(lowest)):
        raise CourseError(
            "in [term.letters], each letter needs a lowest total of its own, and the "
            "last needs 0."
        )
    if 0 < max(lowest, default=0) <= 1:
        raise CourseError("[term.letters] takes percentages, such as A = 93.")
    return structs.replace(term, weights=weights)


def _homework(
    name: str, section: object, layout: Layout, zone: ZoneInfo | None
) -> HomeworkSettings:
    where = f"[homeworks.{name}]"
    table = _keys(section, HomeworkSettings.__struct_fields__, where)
    table["topics"] = _topics(name, table.get("topics", {}), layout)
    if "weights" in table:
        table["weights"] = _flat(table["weights"], f"[homeworks.{name}.weights]")
    return _convert(_with_dates(table, where, zone), HomeworkSettings, where)


def _marked(
    name: str, section: object, layout: Layout, zone: ZoneInfo | None
) -> MarkedSettings:
    where = f"[assignments.{name}]"
    is_taken = name in _TERM_NAMES or full_name(name, layout.homeworks())
    if is_taken or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise CourseError(
            f"{where} needs another name: one in small letters and digits, such as "
            "quiz1, that is no homework's and no column of term.csv."
        )
    table = _keys(section, MarkedSettings.__struct_fields__, where)
    settings = _convert(_with_dates(table, where, zone), MarkedSettings, where)
    if bool(settings.points) == bool(settings.rubric):
        raise CourseError(f"{where} needs either points or a rubric.")
    return settings


def _with_dates(
    table: dict[str, Any], where: str, zone: ZoneInfo | None
) -> dict[str, Any]:
    if "due" in table:
        table["due"] = _moment(table["due"], zone, f"due in {where}")
    if table.get("extensions"):
        if "due" not in table:
            raise CourseError(f"{where} has extensions, so it needs a due date.")
        inner = f"{where[:-1]}.extensions]"
        table["extensions"] = {
            student: read_extension(value, zone, f"{student} in {inner}")
            for student, value in _flat(table["extensions"], inner).items()
        }
    return table


def _topics(name: str, table: object, layout: Layout) -> dict[str, Status]:
    where = f"[homeworks.{name}.topics]"
    topics = {}
    for topic, word in _keys(table, layout.topics(name), where).items():
        try:
            topics[topic] = Status(str(word).strip().lower())
        except ValueError:
            advice = suggest(str(word), Status)
            raise CourseError(f'{topic} in {where} is "{word}". {advice}') from None
    return topics


def _check_requirement(text: str) -> None:
    from packaging.requirements import InvalidRequirement, Requirement  # Slow to load.

    with suppress(InvalidRequirement):
        requirement = Requirement(text)
        # Students are shown it, and it must mean the same on every machine.
        if not requirement.url and not requirement.marker:
            return
    raise CourseError(
        f'extra_packages has "{text}". Give the name that pip knows, with or without '
        'a version: "scikit-learn" or "einops==0.8.1".'
    )


def _zone(name: str | None, key: str) -> ZoneInfo | None:
    try:
        # "EST" and its like are valid names, but they never change to summer time.
        if name is None or name == "UTC" or "/" in name:
            return None if name is None else ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        pass
    places = [zone for zone in available_timezones() if "/" in zone]
    close = difflib.get_close_matches(str(name).title(), places, n=1)
    example = close[0] if close else "America/New_York"
    raise CourseError(f'{key} is "{name}". Give "UTC" or a place, such as "{example}".')


def _moment(value: object, zone: ZoneInfo | None, what: str) -> datetime:
    """Give a date and time the course's zone, unless it has an offset of its own."""
    if not isinstance(value, datetime) or not 2000 <= value.year < 3000:
        day = value if type(value) is date else "2027-02-05"
        raise CourseError(
            f"{what} must be a date and a time, with no quotes: {day} 23:59:00."
        )
    if zone is None:
        raise CourseError(
            f'{what} needs a time_zone at the top of the file, such as "Europe/Paris".'
        )
    if value.tzinfo:
        return value
    first, second = (value.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise CourseError(
            f"{what} falls in the hour when the clocks of {zone} change. "
            f"Add its offset, as in {first.isoformat(' ')}."
        )
    return first


def read_extension(value: object, zone: ZoneInfo | None, what: str) -> datetime | int:
    if not isinstance(value, int | float):
        return _moment(value, zone, what)
    if type(value) is not int or not 0 <= value <= MOST_DAYS:
        raise CourseError(
            f"{what} must be a date and a time, or from 0 to {MOST_DAYS} " "whole days."
        )
    return value


def _flat(table: object, where: str) -> dict[str, object]:
    """Undo the nesting that TOML gives to a key with dots and no quotes."""
    flat: dict[str, object] = {}
    for key, value in _table(table, where).items():
        if isinstance(value, dict):
            for rest, each in _flat(value, where).items():
                flat[f"{key}.{rest}"] = each
        else:
            flat[key] = value
    return flat


def _keys(table: object, known: Collection[str], where: str) -> dict[str, Any]:
    """Return `table`, once it is known to be a table that has no unknown key."""
    table = _table(table, where)
    for key in table:
        if key not in known:
            raise CourseError(f'unknown key "{key}" in {where}. {suggest(key, known)}')
    return table


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise CourseError(f"{where} must be a table, not {value!r}.")
    return value


def _convert(table: object, kind: type[Table], where: str) -> Table:
    try:
        return msgspec.convert(_keys(table, kind.__struct_fields__, where), kind)
    except msgspec.ValidationError as error:
        reason = str(error).replace(" - at `$.", " for `")
        reason = reason.replace("Object missing", "No")
        raise CourseError(f"in {where}: {reason}.") from error
