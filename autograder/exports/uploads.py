"""The gradebook files that an LMS imports as they are, each on its column's scale."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from autograder.platforms import PASSING_IDS, PLATFORMS, SERVICES
from autograder.platforms.base import Platform
from autograder.platforms.people import GradeColumn, Person, id_key
from autograder.platforms.sheets import Cell, as_csv
from autograder.term.facts import Facts
from autograder.term.gradebook import Gradebook, Gradebooks
from autograder.term.students import Enrolment, Students
from autograder.term.totals import Total
from autograder.work.names import some

UPLOAD = "upload"
EXCUSED = "excused"
_NEW_COLUMN = (
    " This is a new column. To fill one that the gradebook has, first give its export "
    "as the roster, or set gradebook_points."
)


@dataclass(frozen=True)
class Wanted:
    """A score to upload, and how to know its column."""

    score: str  # Its name in `Line.scores`.
    out_of: float
    pattern: str  # Of the title that the LMS's gradebook may have for it.
    title: str  # If it has no such column.
    points: float | None = None  # The column's maximum, if the settings give one.


@dataclass(frozen=True)
class Line:
    label: str
    person: Person  # With only those ids that can lead to nobody else.
    scores: dict[str, float | None]
    is_excused: bool = False


@dataclass(frozen=True)
class Target:
    wanted: Wanted
    heading: str
    points: float
    is_new: bool = False  # As far as the roster shows.

    @property
    def summary(self) -> str:
        text = f'"{self.heading}" gets {self.wanted.score}, out of {self.points:g}.'
        return text + _NEW_COLUMN * (self.is_new and not self.wanted.points)

    def scaled(self, score: float) -> float:
        return round(score * self.points / self.wanted.out_of, 2)


@dataclass
class Upload:
    """One platform's file."""

    platform: Platform
    targets: list[Target] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # Whom it leaves out for now.

    def as_csv(self) -> str:
        row = self.platform.upload_row
        rows = [row(line.person, dict(self._cells(line))) for line in self.lines]
        points = {each.heading: each.points for each in self.targets}
        return as_csv(self.platform.upload_table(rows, points))

    def _cells(self, line: Line) -> Iterator[tuple[str, Cell]]:
        for target in self.targets:
            score = target.scaled(line.scores[target.wanted.score] or 0)
            score = min(score, target.points) if self.platform.refuses_bonus else score
            yield target.heading, self.platform.excused if line.is_excused else score


class Uploads:
    """Every platform's file for one assignment, or for the term if `name` is empty."""

    def __init__(
        self, name: str, choices: list[list[Wanted]], lines: list[Line], facts: Facts
    ) -> None:
        """Of `choices`, the first whose columns all exist counts, or else the last."""
        self._name, self._choices, self._facts = name, choices, facts
        self._all = [self._upload(x, lines) for x in SERVICES if x.upload_needs]
        self.files = {
            f"{UPLOAD}/{each.platform.name.lower()}.csv": each
            for each in self._all
            if each.lines
        }

    @cached_property
    def platforms(self) -> list[Platform]:
        """Those that the class's work or its roster came from, or else all."""
        imports = [x for x in self._facts.imports if self._name in ("", x.assignment)]
        attempts = (
            self._facts.attempts[key] for x in imports for key in x.attempts[:1]
        )
        used = {PLATFORMS[each.platform] for each in attempts}
        used |= {PLATFORMS[c.platform] for x in self._facts.imports for c in x.columns}
        ours = [each.platform for each in self._all if each.platform in used]
        return ours or [
            each.platform for each in self._all if each.lines or each.waiting
        ]

    @property
    def warnings(self) -> list[str]:
        ours = (each for each in self._all if each.platform in self.platforms)
        return [warning for each in ours for warning in each.warnings]

    @property
    def notes(self) -> list[str]:
        """Return all that staff should read before they upload."""
        ours = [each for each in self._all if each.platform in self.platforms]
        notes = [
            f"{each.platform.name}: {target.summary}"
            for each in ours
            for target in each.targets * bool(each.lines)
        ]
        if waiting := list(dict.fromkeys(x for each in ours for x in each.waiting)):
            notes.append(f"Left out until their grades are final: {some(waiting)}.")
        advice = (each.platform.upload_advice for each in ours if each.lines)
        return [*notes, *self.warnings, *filter(None, advice)]

    def _upload(self, platform: Platform, lines: list[Line]) -> Upload:
        upload, lost = Upload(platform), []
        upload.targets = list(self._targets(upload))
        ids = [tuple(platform.upload_ids(each.person).values()) for each in lines]
        counts = Counter(ids)
        for line, key in zip(lines, ids, strict=True):
            # Of two rows with one id, neither is known to count.
            if not any(key) or counts[key] > 1:
                lost.append(line.label)
            elif line.is_excused:
                upload.lines += [line] * bool(platform.excused)
            elif any(line.scores[x.wanted.score] is None for x in upload.targets):
                upload.waiting.append(line.label)  # An empty cell can clear a grade.
            else:
                upload.lines.append(line)
        if lost and (len(lost) < len(lines) or self._has_work_from(platform)):
            upload.warnings.append(
                f"Students left out of {platform.name}'s gradebook file: {len(lost)} "
                f"({some(lost)}). It needs each one's {platform.upload_needs}, from a "
                "row of the roster that matches them."
            )
        upload.warnings += _what_it_cannot_say(upload, lines)
        return upload

    def _has_work_from(self, platform: Platform) -> bool:
        return any(
            each.platform == platform.name for each in self._facts.attempts.values()
        )

    def _targets(self, upload: Upload) -> Iterator[Target]:
        for wanted in self._choices:
            found = [self._columns(x, upload.platform, wanted[0] is x) for x in wanted]
            if all(len(each) == 1 and each[0].title for each in found):
                break
        for each, columns in zip(wanted, found, strict=True):
            points = each.points or (columns[0].points if len(columns) == 1 else None)
            if len(columns) == 1 and points:
                yield Target(each, columns[0].heading, points)
                continue
            if columns:
                upload.warnings.append(_unsure(each, columns, upload.platform))
            is_taken = any(
                column.title.lower() == each.title.lower() for column in columns
            )
            title = f"{each.title} (out of {each.out_of:g})" if is_taken else each.title
            yield Target(each, title, each.points or each.out_of, is_new=True)

    def _columns(
        self, wanted: Wanted, platform: Platform, is_first: bool
    ) -> list[GradeColumn]:
        """Return the columns that fit it, in the latest roster that has any."""
        for roster in reversed(self._facts.imports):
            is_own = is_first and self._name and roster.assignment == self._name
            if fitting := [
                column
                for column in roster.columns
                if column.platform == platform.name
                and (
                    re.fullmatch(wanted.pattern, column.title, re.I)
                    if column.title
                    else is_own
                )
            ]:
                return fitting
        return []


def uploads_of(book: Gradebook) -> Uploads:
    taken = _ids_on_the_roster(book.students)
    lines = [
        Line(
            score.label,
            _findable(score.person, score.enrolment, taken),
            {"code": score.code, "written": score.written, "final": score.final},
            score.is_excused,
        )
        for score in book.scores.values()
    ]
    return Uploads(book.name, _choices(book), lines, book.facts)


def term_uploads(books: Gradebooks, totals: list[Total]) -> Uploads:
    taken, settings = _ids_on_the_roster(books.students), books.course.settings.term
    lines = [
        Line(
            books.students.label(each.student),
            _findable(each.student.person, each.student.enrolment, taken),
            {"total": each.total},
        )
        for each in totals
    ]
    title = settings.gradebook
    wanted = Wanted("total", 100, re.escape(title), title, settings.gradebook_points)
    return Uploads("", [[wanted]], lines, books.facts)


def _choices(book: Gradebook) -> list[list[Wanted]]:
    """The whole grade goes into one column, unless the gradebook has two for it."""
    name, assignment = book.name, book.assignment
    homework, settings = assignment.homework, assignment.settings
    out_of = {"final": assignment.points, "written": assignment.written_points or 1}
    out_of["code"] = homework.full_marks if homework else 1

    def wanted(score: str, pattern: str, title: str = name) -> Wanted:
        return Wanted(score, out_of[score], pattern, title, settings.gradebook_points)

    if chosen := settings.gradebook:
        return [[wanted(score, re.escape(x), x) for score, x in chosen.items()]]
    if not homework:
        return [[wanted("final", re.sub(r"(?<=\D)(?=\d)|[_-]", " ?", name))]]
    number = name.partition("_")[0].removeprefix("hw")
    ours = rf"({re.escape(name)}|(hw|homework|assignment) ?#?0*{number})"
    titled = rf"{ours}((:| -) (?!.*\b(written|code|quiz|survey)\b).*)?"
    code = wanted("code", rf"{titled}|{ours}\W+code\)?")
    written = wanted("written", rf"{ours}\W+written\)?", f"{name} written")
    return [[code, written], [wanted("final", titled)]]


def _unsure(wanted: Wanted, columns: list[GradeColumn], platform: Platform) -> str:
    if len(columns) > 1:
        return (
            f"Several of {platform.name}'s columns could be {wanted.title}'s, so none "
            f"gets anything: {some([x.heading for x in columns])}. Name one with the "
            "setting gradebook."
        )
    return (
        f'The roster does not say what "{columns[0].heading}" on {platform.name} is out'
        " of, so that column gets nothing. Give a roster that does, or set"
        " gradebook_points."
    )


def _what_it_cannot_say(upload: Upload, lines: list[Line]) -> Iterator[str]:
    platform = upload.platform
    excused = [each.label for each in lines if each.is_excused]
    if excused and not platform.excused:
        yield f"Excuse these in {platform.name} yourself: {some(excused)}."
    capped = [
        line.label
        for line in (upload.lines if platform.refuses_bonus else ())
        if any(
            (line.scores[x.wanted.score] or 0) > x.wanted.out_of for x in upload.targets
        )
    ]
    if capped:
        yield (
            f"{platform.name} takes no bonus, so these get full marks there:"
            f" {some(capped)}."
        )


def _findable(person: Person, enrolment: Enrolment, taken: set[str]) -> Person:
    if enrolment is not Enrolment.UNLISTED:
        return person
    if any(id_key(value) in taken for _, value in person.ids):
        return Person()
    # A number that no roster confirms may be a team's, and so someone else's.
    return person.without(PASSING_IDS)


def _ids_on_the_roster(students: Students) -> set[str]:
    listed = (x for x in students.all if x.enrolment is Enrolment.ENROLLED)
    return {key for student in listed for _, key in student.person.id_keys}
