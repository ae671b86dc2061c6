"""Grades depend on the facts alone, and no decision is lost.

Staff use the command line in any order, beside a model that knows only the rules.
To hunt for bugs, give `slow` more examples and more steps.
"""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, product
from math import ceil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.engine.downloads import zipped
from tests.engine.kills import quick_term, stopped_at
from tests.engine.term import POINTS, contents, fill_in, read_csv
from tests.engine.toy_course import DOT, NORM
from tests.support import write_files

GRADESCOPE, CANVAS, MOODLE = PLATFORMS = "Gradescope", "Canvas", "Moodle"
DUE = {"hw0_toy": datetime(2027, 2, 5, 12), "hw1_toy": datetime(2027, 4, 5, 12)}
FIRST, SECOND = DUE
FREE_DAYS, PERCENT_PER_DAY = 2, 10
IDS = {"ada": 101, "bo": 102, "cy": 103}
TEAM = "bo", "cy"
GROUPS = ("ada",), TEAM
QUESTIONS = "why-1", "why-2"
SHARED = *QUESTIONS, "days_late"
TYPED = {  # What staff may type in each column.
    "why-1": ["1", "2", "3", ""],
    "why-2": ["0", "2", ""],
    "days_late": ["0", "1", "3", ""],
    "override": ["0", "50", ""],
    "total_override": ["70", ""],
}
NO_HAND_IN, IN_DOUBT, OUTDATED, CLASH = "no hand-in", "in doubt", "outdated", "clash"


class Work(NamedTuple):
    fails: str
    answers: tuple[str, str]


class HandIn(NamedTuple):
    time: datetime
    number: int
    work: Work


@dataclass(eq=False)
class Decision:
    value: str  # An empty one clears.
    about: object  # The piece of work that its author saw,
    saw: list["Decision"]  # and the decisions.
    stamp: str = ""  # Of the row that it was typed in.
    sheet: Path | None = None  # If that was a marker's own.
    is_confirmed: bool = False
    kept_from: tuple = ()  # The earlier work that a confirmed one is about too.

    def is_about(self, *pieces):
        return any(each in pieces for each in [self.about, *self.kept_from])

    def is_overtaken_by(self, later):
        pieces = [piece for piece, _ in [self.about, *self.kept_from]]
        return later.about[0] in pieces


# The model


class Book:
    """What the term has been told of one homework, and what the rules make of it."""

    def __init__(self, name, platform):
        self.name, self.platform = name, platform
        self.hand_ins = defaultdict(set)
        self.decisions = defaultdict(list)  # By student and column.
        self.extensions, self.excused = Counter(), set()
        self.adjustments = defaultdict(dict)
        self.knows_team = platform == GRADESCOPE

    def team(self, student):
        return TEAM if student in TEAM and self.knows_team else (student,)

    def due(self, student):
        return DUE[self.name] + timedelta(days=self.extensions[student])

    def attempts(self, student):
        return sorted(x for each in self.team(student) for x in self.hand_ins[each])

    def counted(self, student):
        if not self.attempts(student):
            return NO_HAND_IN
        *earlier, last = self.attempts(student)
        has_moved = self.platform == MOODLE and last.work in [x.work for x in earlier]
        return IN_DOUBT if has_moved else last

    def piece(self, student, column):
        """Return what an entry in this column is about."""
        last = self.counted(student)
        if isinstance(last, str):
            return last
        if column == "days_late":  # On Canvas, uploads add up and have no times.
            return self.attempts(student) if self.platform == CANVAS else last.time
        if column in QUESTIONS:
            return last.work.answers[QUESTIONS.index(column)]
        return last.work.fails if column == "override" else last.work

    def view(self, student, column):
        """Return what staff see now, from which they may decide now or later."""
        piece, due = self.piece(student, column), self.due(student)
        saw = [*self.decisions[student, column]]

        def decision(value, also_saw=(), **more):
            counts_days = column == "days_late" and value not in ("", "0")
            about = piece, due if counts_days else None
            return Decision(value, about, [*saw, *also_saw], **more)

        return decision

    def decide(self, student, column, value, **more):
        new = self.view(student, column)(value, **more)
        self.decisions[student, column].append(new)

    def own(self, student, column):
        """Return the decisions that nobody has replaced, and if they are current."""
        every, piece = self.decisions[student, column], self.piece(student, column)
        now = (piece, None), (piece, self.due(student))
        current = [each for each in every if each.is_about(*now)]
        rivals = current or [x for x in every if x.about[0] == every[-1].about[0]]
        for later in every[every.index(current[-1]) + 1 :][::-1] if current else ():
            if current[-1].is_overtaken_by(later):
                is_same = later.value == current[-1].value
                rivals = [x for x in every if x.about[0] == later.about[0]]
                current = current if is_same else []
                break
        standing = [x for x in rivals if not any(x in later.saw for later in rivals)]
        return [each for each in standing if each.value], bool(current)

    def sharers(self, student, column):
        team = self.team(student) if column in SHARED else ()
        if column == "days_late":
            team = [each for each in team if self.due(each) == self.due(student)]
        return [student, *(each for each in team if each != student)]

    def entry(self, student, column):
        """Return a value, OUTDATED, CLASH or None, and whether it is confirmed."""
        owns = [self.own(each, column) for each in self.sharers(student, column)]
        for standing, is_current in owns:
            if standing and is_current:
                values = {float(each.value) for each in standing}
                is_confirmed = all(each.is_confirmed for each in standing)
                return CLASH if len(values) > 1 else values.pop(), is_confirmed
        return OUTDATED if any(standing for standing, _ in owns) else None, False

    def set(self, student, column, value):
        for each in self.sharers(student, column):
            if each == student or self.own(each, column)[0]:
                self.decide(each, column, value)

    def confirm(self, student):
        """Keep what waits for a second look. What a teammate's has beaten does not."""
        for column in TYPED:
            members = self.team(student) if column in SHARED else [student]
            waiting = [x for x in members if self._needs_confirming(x, column)]
            for each in waiting:
                last = self.own(each, column)[0][-1]
                source = {"stamp": last.stamp, "sheet": last.sheet}
                source["kept_from"] = (last.about, *last.kept_from)
                self.decide(each, column, last.value, is_confirmed=True, **source)

    def _needs_confirming(self, student, column):
        standing, is_current = self.own(student, column)
        if len({each.value for each in standing}) != 1:
            return False
        if not is_current:
            return self.entry(student, column)[0] == OUTDATED
        last = standing[-1]
        is_odd = column == "days_late" or (column, last.value) == ("override", "0")
        return is_odd and not last.is_confirmed

    def days_late(self, student):
        """Return None if that is not known."""
        days, is_confirmed = self.entry(student, "days_late")
        last = self.counted(student)
        if days in (OUTDATED, CLASH):
            return None
        if days is not None:
            is_unclear = days and self.extensions[student] and not is_confirmed
            return None if is_unclear else days
        if isinstance(last, str):
            return None if last == IN_DOUBT else 0
        if self.platform == CANVAS:
            return None if last.time > DUE[self.name] else 0
        return max(ceil((last.time - self.due(student)) / timedelta(days=1)), 0)

    def settled(self, student):
        """Return what stands in place of the whole score, if anything does."""
        total = self.entry(student, "total_override")[0]
        if student in self.excused:
            return "excused"
        return total if isinstance(total, float) else None

    def final(self, student, free_days):
        """Return None if it waits."""
        if self.settled(student) is not None:
            return self.settled(student)
        last, days = self.counted(student), self.days_late(student)
        entries = {column: self.entry(student, column)[0] for column in TYPED}
        if days is None or last == IN_DOUBT or {OUTDATED, CLASH} & {*entries.values()}:
            return None
        share = 1 - min(max(days - free_days, 0) * PERCENT_PER_DAY / 100, 1)
        answers = ("", "") if last == NO_HAND_IN else last.work.answers
        marks = [
            0 if entries[name] is None and not answer else entries[name]
            for name, answer in zip(QUESTIONS, answers, strict=True)
        ]
        code, is_confirmed = self.entry(student, "override")
        if None in marks or (code == 0 and any(marks) and not is_confirmed):
            return None
        if code is None:
            if last == NO_HAND_IN:
                return None
            code = (100 - POINTS.get(last.work.fails, 0)) * share
        added = sum(self.adjustments[student].values())
        return round(max(code + sum(marks) * share + added, 0), 2)

    def costly_days(self, student):
        """List the numbers of days for which the student may need free ones."""
        days = 0 if self.settled(student) is not None else self.days_late(student)
        return range(FREE_DAYS + 1) if days is None else [days]


def finals(books, student):
    """A score waits if it depends on how many free days an earlier one has left."""
    first, second = books.values()
    left = {max(FREE_DAYS - days, 0) for days in first.costly_days(student)}
    possible = {second.final(student, each) for each in left}
    costs = {max((second.days_late(student) or 0) - each, 0) for each in left}
    is_known = len(costs) == 1 or second.settled(student) is not None
    return {
        FIRST: first.final(student, FREE_DAYS),
        SECOND: possible.pop() if is_known else None,
    }


# The platforms


def files_of(work):
    answers = zip(QUESTIONS, (3, 2), work.answers, strict=True)
    return {
        "vectors.py": f"pass {work.fails}",
        "answers.md": "".join(f"### {q} ({n} points)\n{a}\n\n" for q, n, a in answers),
    }


def download(platform, name, latest):
    """Lay out each group's latest hand-in. Only Gradescope names a whole team."""
    files = defaultdict(str)
    for group, (time, number, work) in latest.items():
        sender, late = group[0], "_LATE" * (time > DUE[name])
        for index, (file, text) in enumerate(files_of(work).items()):
            start = {
                GRADESCOPE: f"submission_{number}/",
                CANVAS: f"{sender}{late}_{IDS[sender]}_{9000 + 2 * number + index}_",
                MOODLE: f"{sender}_{IDS[sender]}_assignsubmission_file/",
            }
            files[start[platform] + file] = text
        if platform == GRADESCOPE:
            people = (
                f"  - :name: {each}\n    :sid: 's{IDS[each]}'\n" for each in group
            )
            files["submission_metadata.yml"] += (
                f"submission_{number}:\n  :submitters:\n{''.join(people)}"
                f"  :created_at: {time} Z\n"
            )
    return files


def roster(latest=None):
    """With the latest hand-ins, it is Moodle's grading worksheet."""
    times = {s: x.time for group, x in (latest or {}).items() for s in group}
    lines = ["Full name,ID number,Group,Canvas ID"]
    if latest:
        lines = ["Full name,ID number,Group,Identifier,Last modified (submission)"]
    for student, number in IDS.items():
        time = f"{times[student]:%A, %d %B %Y, %I:%M %p}" if student in times else "-"
        last = f'Participant {number},"{time}"' if latest else number
        lines.append(f"{student},s{number},{'pair' * (student in TEAM)},{last}")
    return "\n".join(lines)


class Course:
    """Two homeworks on one platform, and their term, in a folder of their own."""

    def __init__(self, platform):
        self.platform, self._patch = platform, pytest.MonkeyPatch()
        self.term = quick_term(Path(tempfile.mkdtemp()).resolve(), self._patch)
        self.latest = {name: {} for name in DUE}
        self.downloads = []  # One of each moment: its homework, and `latest` of that.
        self._numbers = count(1)
        for folder in list(self.term.course.rglob(FIRST)):
            shutil.copytree(folder, folder.with_name(SECOND))
        tables = "".join(
            f"[homeworks.{name}]\ndue = {due}\nteams = true\n"
            'topics = {vectors = "required", layers = "required"}\n'
            for name, due in DUE.items()
        )
        settings = (
            'seed = 1\ntime_zone = "UTC"\n[late]\nexport_time_zone = "UTC"\n'
            f"free_days = {FREE_DAYS}\npercent_per_day = {PERCENT_PER_DAY}\n{tables}"
        )
        write_files(self.term.course, {"course.toml": settings})
        write_files(self.term.folder, {"roster.csv": roster()})

    def close(self):
        self._patch.undo()
        shutil.rmtree(self.term.folder)

    def hand_in(self, name, group, work, hours):
        last = self.latest[name].get(group)
        time = last.time if last else DUE[name] - timedelta(hours=12)
        new = HandIn(time + timedelta(hours=hours), next(self._numbers), work)
        self.latest[name] = self.latest[name] | {group: new}
        self.downloads.append((name, self.latest[name]))

    def save(self, name, latest, place, date):
        """Put a download on disk, and return the command that imports it."""
        path, files = self.term.folder / place, download(self.platform, name, latest)
        if path.suffix == ".zip":
            path.write_bytes(zipped(files))
        else:
            shutil.rmtree(path, ignore_errors=True)
            write_files(path, files)
        for each in [path, *path.rglob("*")]:
            os.utime(each, (date, date))
        if self.platform != MOODLE:
            return "grade", name, "--class", place
        write_files(self.term.folder, {f"{place}.csv": roster(latest)})
        return "grade", name, "--class", place, "--roster", f"{place}.csv"

    def run(self, *words, killed_at=None):
        words = *words, "--term", self.term.out
        if killed_at is not None:
            with stopped_at(killed_at):
                self.term.command(*words, status=None)
        printed = self.term.command(*words, status=None)
        assert "Error" not in printed, printed
        return printed

    def grades(self, name, *columns):
        file = self.term.out / name / "grades.csv"
        rows = read_csv(file) if file.exists() else []
        found = {row["student"]: [row[each] for each in columns] for row in rows}
        assert len(found) == len(rows)
        return found


# Staff and students

names, groups = st.sampled_from([*DUE]), st.sampled_from(GROUPS)
answers = st.sampled_from(["Because.", "It is so.", ""])
works = st.builds(Work, st.sampled_from(["", NORM, DOT]), st.tuples(answers, answers))
hours = st.sampled_from([1, 20, 45])
places = st.sampled_from(["class.zip", "class (1).zip", "class", "copy"])
dates = st.integers(10**9, 2 * 10**9)
kills = st.none() | st.none() | st.integers(0, 15)
picks = st.integers(0, 11)  # One of whatever there is to choose from by then.
cells = st.sampled_from([(k, each) for k, values in TYPED.items() for each in values])
markers = st.sampled_from(["marks.csv", "marks_ann.csv", "marks_ben.csv"])


def pick(choices, number):
    return choices[-1 - number % len(choices)]


@dataclass
class Copy:
    """A marker's copy of marks.csv."""

    book: Book
    file: Path
    saved_as: Path
    issued: dict[str, dict[str, str]]  # Each student's row, as it was taken.
    views: dict

    def enter(self, student, column, value):
        """Tell the model what a cell says, now that the copy is saved."""
        stamp, was = self.issued[student]["issued"], self.issued[student][column]
        every = self.book.decisions[student, column]
        sheet = None if self.saved_as.name == "marks.csv" else self.saved_as
        made = [each for each in every if sheet and each.sheet == sheet]
        if made:  # A marker can correct a sheet of their own.
            is_new = value != made[-1].value
        else:  # The same value on the same row may be the same sheet, seen again.
            known = [x.value for x in every if (x.stamp, x.sheet) == (stamp, sheet)]
            is_new = value not in [was, *known]
        if is_new:
            decision = self.views[student, column]
            every.append(decision(value, made, stamp=stamp, sheet=sheet))


class Staff(RuleBasedStateMachine):
    def __init__(self, platform):
        super().__init__()
        self.course, self.copies, self.has_roster = Course(platform), [], False
        self.books = {name: Book(name, platform) for name in DUE}
        self.acts = defaultdict(list)  # As `history` words those that have no column.

    def teardown(self):
        with closing(self.course):
            if self.begun and not sys.exc_info()[0]:  # Too slow for every step.
                self.rerun_and_rebuild()
                self.check_history()

    @property
    def students(self):
        books = self.books.values()
        return [
            each
            for each in IDS
            if self.has_roster or any(book.attempts(each) for book in books)
        ]

    @property
    def begun(self):
        return [book for book in self.books.values() if any(book.hand_ins.values())]

    def row(self, number):
        return pick([(x, s) for x in self.begun for s in self.students], number)

    def know_roster(self):
        self.has_roster = True
        for book in self.books.values():
            book.knows_team = True

    @initialize(
        roster_first=st.booleans(),
        first=st.lists(st.tuples(names, groups, works, hours), min_size=2, max_size=5),
        killed_at=kills,
    )
    def begin(self, roster_first, first, killed_at):
        if roster_first:
            self.give_roster(killed_at)
        for each in first:
            self.course.hand_in(*each)
        self.import_download(0, "class.zip", 10**9, killed_at)
        self.mark_everyone(0, "marks.csv", "1")

    @precondition(lambda self: not self.has_roster)
    @rule(killed_at=kills)
    def give_roster(self, killed_at):
        self.course.run("roster", "roster.csv", killed_at=killed_at)
        self.know_roster()

    @rule(name=names, group=groups, work=works, hours=hours, place=places, date=dates)
    def resubmit(self, name, group, work, hours, place, date):
        self.course.hand_in(name, group, work, hours)
        self.import_download(0, place, date, None)

    @rule(which=picks, place=places, date=dates, killed_at=kills)
    def import_download(self, which, place, date, killed_at):
        name, latest = pick(self.course.downloads, which)
        words = self.course.save(name, latest, place, date)
        self.course.run(*words, killed_at=killed_at)
        for group, hand_in in latest.items():
            self.books[name].hand_ins[group[0]].add(hand_in)
        if self.course.platform == MOODLE:
            self.know_roster()

    @rule(which=picks, marker=markers)
    def take_copy(self, which, marker):
        book, folder = pick(self.begun, which), self.course.term.folder
        sheet = self.course.term.out / book.name / "marks.csv"
        file = Path(shutil.copy(sheet, folder / f"copy {len(self.copies)}.csv"))
        issued = {row["student"].split()[0]: row for row in read_csv(sheet)}
        views = {(s, k): book.view(s, k) for s in issued for k in TYPED}
        if marker != sheet.name:
            marker = marker.replace(".", f"_{len(self.copies)}.")
        self.copies.append(Copy(book, file, sheet.with_name(marker), issued, views))

    @precondition(lambda self: self.copies)
    @rule(which=picks, typed=st.lists(st.tuples(picks, cells)), killed_at=kills)
    def save_copy(self, which, typed, killed_at):
        copy = pick(self.copies, which)
        for number, (column, value) in typed:
            fill_in(copy.file, {pick([*copy.issued], number): {column: value}})
        shutil.copy(copy.file, copy.saved_as)
        self.course.run("term", killed_at=killed_at)
        for student, row in zip(copy.issued, read_csv(copy.file), strict=True):
            for column in TYPED:
                copy.enter(student, column, row[column])

    @rule(which=picks, marker=markers, mark=st.sampled_from(["1", "2"]))
    def mark_everyone(self, which, marker, mark):
        """Without this, nearly every score would wait."""
        self.take_copy(which, marker)
        rows = [n for n, s in enumerate(reversed(self.copies[-1].issued)) if s != "cy"]
        typed = [(n, cell) for n in rows for cell in [("why-1", mark), ("why-2", "2")]]
        self.save_copy(0, typed, None)

    @rule(which=picks, cell=cells, killed_at=kills)
    def set_cell(self, which, cell, killed_at):
        book, student = self.row(which)
        if book.counted(student) != IN_DOUBT:
            self.course.run("set", book.name, student, *cell, killed_at=killed_at)
            book.set(student, *cell)

    @rule(which=picks, killed_at=kills)
    def confirm(self, which, killed_at):
        book, student = self.row(which)
        if book.counted(student) != IN_DOUBT:
            self.course.run("confirm", book.name, student, killed_at=killed_at)
            book.confirm(student)

    @rule(which=picks, days=st.integers(0, 2), team=st.booleans(), killed_at=kills)
    def extend(self, which, days, team, killed_at):
        book, student = self.row(which)
        words = "extend", book.name, student, days, *["--team"] * team
        self.course.run(*words, killed_at=killed_at)
        for each in book.team(student) if team else [student]:
            book.extensions[each] = days
            self.acts[book, each].append(f"extension: {days} day")

    @rule(which=picks, undo=st.booleans(), killed_at=kills)
    def excuse(self, which, undo, killed_at):
        book, student = self.row(which)
        words = "excuse", book.name, student, *["--undo"] * undo
        self.course.run(*words, killed_at=killed_at)
        (book.excused.discard if undo else book.excused.add)(student)
        self.acts[book, student].append("excuse: cleared" if undo else "excused")

    @rule(
        which=picks,
        points=st.sampled_from([2, -90, 0]),
        reason=st.sampled_from(["style", "copying"]),
        killed_at=kills,
    )
    def adjust(self, which, points, reason, killed_at):
        book, student = self.row(which)
        words = "adjust", book.name, student, "--points", points, "--reason", reason
        self.course.run(*words, killed_at=killed_at)
        book.adjustments[student][reason] = points
        said = f"{points:+} for {reason}" if points else "cleared"
        self.acts[book, student].append(f"adjustment: {said}")

    def rerun_and_rebuild(self):
        out = self.course.term.out
        self.course.run("term")
        before = contents(out)
        self.course.run("grade", self.begun[0].name)
        assert contents(out) == before
        for name in before:
            if not re.match(r"term-files/|\w+/marks_", name):
                (out / name).unlink()
        self.course.run("term")
        assert contents(out) == before

    def check_history(self):
        for book, student in product(self.begun, self.students):
            made = self.acts[book, student] + [
                f"{column}: {each.value or 'cleared'}"
                for column in TYPED
                for each in book.decisions[student, column]
            ]
            printed = self.course.run("history", student, book.name) if made else ""
            own = "\n".join(x for x in printed.splitlines()[1:] if ", for " not in x)
            for words, times in Counter(made).items():
                assert own.count(f"  {words}") >= times, f"{words} is lost:\n{printed}"

    @invariant()
    def each_score_is_the_models(self):
        for book in self.begun:
            grades = self.course.grades(book.name, "final", "waits_for")
            assert sorted(grades) == self.students
            for student, (final, waits_for) in grades.items():
                expected = finals(self.books, student)[book.name]
                found = final if final == "excused" else float(final) if final else None
                assert found == expected, f"{book.name}, {student}: {waits_for}"
                assert bool(waits_for) == (expected is None)


def slow(examples, **more):
    """Shrinking a failure would take many minutes."""
    more |= {"phases": [Phase.generate], "suppress_health_check": [*HealthCheck]}
    return settings(max_examples=examples, **more)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_score_is_what_the_rules_say(platform):
    run_state_machine_as_test(
        lambda: Staff(platform), settings=slow(3, stateful_step_count=12)
    )


@pytest.mark.parametrize("platform", PLATFORMS)
@slow(2)
@given(
    hand_ins=st.lists(st.tuples(names, groups, works, hours), min_size=3, max_size=4),
    data=st.data(),
)
def test_the_order_of_imports_changes_no_grade(platform, hand_ins, data):
    def grades_after(imports):
        shutil.rmtree(course.term.out, ignore_errors=True)
        for each in imports:
            words = "roster", "roster.csv"
            if each:
                words = course.save(*each, data.draw(places), data.draw(dates))
            course.run(*words)
        columns = "score", "code", "final", "waits_for", "handed_in", "free_days"
        return [course.grades(name, *columns) for name in DUE]

    with closing(Course(platform)) as course:
        for each in hand_ins:
            course.hand_in(*each)
        imports = [None, *course.downloads]
        again = data.draw(st.sampled_from(imports))
        shuffled = data.draw(st.permutations([*imports, again]))
        assert grades_after(shuffled) == grades_after(imports)


# Ways to a wrong grade that a few short walks are unlikely to find.

WORK, OTHER_WORK = Work("", ("Because.", "So.")), Work(NORM, ("It is so.", "Thus."))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_work_that_is_put_back_on_moodle_is_not_passed_over(order):
    with closing(Course(MOODLE)) as course:
        for work in (WORK, OTHER_WORK, WORK):
            course.hand_in(FIRST, ("ada",), work, hours=1)
        for each in order:
            course.run(*course.save(*course.downloads[each], f"{each}.zip", 10**9))
        assert course.grades(FIRST, "waits_for")["ada"] == ["a choice of attempt"]


@pytest.fixture
def pair(tmp_path, monkeypatch):
    """A team that is two days late."""
    term = quick_term(tmp_path, monkeypatch)
    late = 'time_zone = "UTC"\nlate.percent_per_day = 10'
    term.settings(late, "due = 2027-02-04 00:00:00")
    write_files(term.hand_in("a", "b"), files_of(WORK))
    term.run()
    return term


def answer_anew(term):
    folder = term.hand_in("a", "b", time="2027-02-05 13:00:00 Z")
    write_files(folder, files_of(OTHER_WORK))
    term.run()


def test_an_extension_that_is_taken_back_leaves_a_teams_waiver(pair):
    pair.decide("set", "00a", "days_late", 0)
    pair.decide("extend", "00a", 1)
    pair.decide("extend", "00a", 0)
    assert pair.column("code") == ["100", "100"]


def test_a_student_keeps_what_was_entered_for_a_teammate_who_leaves(pair):
    pair.decide("set", "00a", "days_late", 0)
    pair.decide("set", "00a", "why-1", 2)
    pair.hand_in("a", time="2027-02-06 12:00:00 Z")
    pair.run()
    assert pair.column("code", "why-1")[1] == ("100", "2")


def test_confirming_does_not_bring_back_a_mark_that_was_replaced(pair):
    fill_in(pair.out / "marks.csv", {"00a": {"why-1": "1", "why-2": "1"}})
    answer_anew(pair)
    fill_in(pair.out / "marks.csv", {"00b": {"why-1": "3"}})
    pair.decide("confirm", "00b")
    assert pair.column("why-1", "why-2") == [("3", "1"), ("3", "1")]


def test_renaming_a_sheet_does_not_give_its_marks_to_new_work(pair):
    write_files(pair.out, {"marks_ta.csv": "student,why-1\n00a,1\n"})
    answer_anew(pair)
    (pair.out / "marks_ta.csv").rename(pair.out / "marks_ta_old.csv")
    pair.run()
    assert pair.column("why-1") == ["", ""]


def test_an_old_sheet_that_is_saved_twice_is_issued_afresh(pair):
    sheet, copy = pair.out / "marks.csv", pair.folder / "copy.csv"
    fill_in(sheet, {"00a": {"why-1": "1"}}, to=copy)
    shutil.copy(copy, sheet)
    pair.decide("set", "00a", "why-1", 3)
    issued = sheet.read_bytes()
    shutil.copy(copy, sheet)
    pair.run()
    assert sheet.read_bytes() == issued


def test_a_late_sheet_does_not_replace_a_mark_that_its_marker_never_saw(pair):
    copy = Path(shutil.copy(pair.out / "marks.csv", pair.folder))
    pair.decide("set", "00a", "why-1", 3)
    fill_in(copy, {"00a": {"why-1": "1"}}, to=pair.out / "marks.csv")
    pair.run()
    assert all("one value for why-1" in each for each in pair.column("waits_for"))
