"""Apply the rules in turn, from a term's facts to each student's scores."""

from collections import ChainMap, defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from autograder.course import late
from autograder.course.assignments import Assignment, Course
from autograder.digest import digest_of
from autograder.errors import AutograderError
from autograder.platforms import PASSING_IDS
from autograder.term import entries as rules
from autograder.term.attempts import Counted, attempts_of_each, counted
from autograder.term.entries import EMPTY, Column, Entry
from autograder.term.facts import Attempt, Choice, Extension, Facts, Import, Kind, Seen
from autograder.term.lateness import (
    on_course_clocks,
    on_the_platform,
    set_days_late,
    set_penalties,
)
from autograder.term.matching import Matches, match_term
from autograder.term.raw_scores import RawScores
from autograder.term.rosters import with_roster_times
from autograder.term.scores import Score, Submission, enter, finish
from autograder.term.students import (
    Enrolment,
    Student,
    Students,
    UnknownStudent,
    in_order,
)
from autograder.work.digests import Work
from autograder.work.names import unique_names

ReadWork = Callable[[tuple[Attempt, ...], str, Assignment], Work]
# What no submission's folder may be called.
RESERVED = [
    "grades.csv",
    "marks.csv",
    "report.html",
    "class.json",
    "upload",
    "questions",
]
RESERVED += ["term.db", "term-files", "term.csv"]


class Gradebook:
    """One assignment's students, their submissions and their scores."""

    def __init__(
        self,
        assignment: Assignment,
        course: Course,
        facts: Facts,
        students: Students,
        matches: Matches,
        read_work: ReadWork,
    ) -> None:
        self.assignment, self.name = assignment, assignment.name
        self.course, self.facts = course, facts
        self.students, self.matches = students, matches
        self.by_key = ChainMap(matches.by_key, students.by_key)
        self.entries = rules.entries_of_each(
            facts.decisions[self.name], dict(self.by_key)
        )
        timed = with_roster_times(matches.owners, self.name, facts, students, course)
        self.owners = {timed[x.key]: whose for x, whose in matches.owners.items()}
        self._senders = {each.key: whose for each, whose in self.owners.items()}
        edits = facts.latest(self.name, Kind.EDIT)
        self.attempts = attempts_of_each(self.owners, edits, course.settings)
        self.raw_scores = RawScores(facts.results, assignment)
        self.teams: dict[Student, tuple[Student, ...]] = dict(matches.teams)
        self._submissions = self._find_submissions(read_work)
        self.unused_extensions: dict[str, str] = {}  # Why, by what staff wrote.
        self.due_dates = self._due_dates()
        self.scores = {student: self._score(student) for student in self._listed()}

    @cached_property
    def submissions(self) -> dict[str, Submission]:
        return {each.name: each for each in self._submissions.values()}

    @cached_property
    def origins(self) -> dict[str, Import]:
        """By attempt, the first import that brought it."""
        downloads = reversed(self.facts.downloads(self.name))
        return {key: each for each in downloads for key in each.attempts}

    @property
    def has_begun(self) -> bool:
        """Tell if it has any files. An extension alone gives it none."""
        return any(each.assignment == self.name for each in self.facts.all_imports)

    def find(self, text: str) -> Student:
        return self.students.find(text, self.folders)

    def score(self, student: Student) -> Score:
        return self.scores.get(student) or self._score(student)

    def team(self, student: Student) -> tuple[Student, ...]:
        return self.teams.get(student, (student,))

    def own_entry(self, student: Student, column: Column, seen: Seen) -> Entry:
        return rules.own_entry(column, self.entries[student].get(column, []), seen)

    @cached_property
    def folders(self) -> dict[str, list[Student]]:
        """Say whom each name or number means that holds only for this assignment."""
        folders = defaultdict(list)
        for student, submission in self._submissions.items():
            folders[submission.name].append(student)
        for student, sender in self.matches.senders.items():
            for number in (value for kind, value in sender.ids if kind in PASSING_IDS):
                folders[number] += [student] * (student not in folders[number])
        return folders

    def _listed(self) -> list[Student]:
        """List those who handed in by folder, and then the rest of the class."""
        found = sorted(
            self._submissions, key=lambda s: self._submissions[s].name.casefold()
        )
        is_open = not self.students.has_roster
        return found + [
            each
            for each in self.students.all
            if each not in self._submissions
            and (
                each.enrolment is Enrolment.ENROLLED
                or (is_open and each.enrolment is Enrolment.UNLISTED and each.folder)
            )
        ]

    def _find_submissions(self, read_work: ReadWork) -> dict[Student, Submission]:
        groups: dict[Counted, list[Student]] = defaultdict(list)
        for student, attempts in self.attempts.items():
            choice = self.own_entry(student, (Kind.CHOICE, ""), rules.NO_HAND_IN).value
            choice = choice if isinstance(choice, Choice) else None
            if found := counted(attempts, choice, self.course.settings):
                groups[found].append(student)
        fixes = self.facts.latest(self.name, Kind.FIX)
        accepted = self.facts.latest(self.name, Kind.ACCEPT)
        submissions: dict[Student, Submission] = {}
        for found, name in self._folder_names(list(groups)).items():
            team, key = in_order(groups[found]), found.key if fixes or accepted else ""
            fix = str(fixes[key].value) if key in fixes else ""
            work = (
                None if found.doubt else read_work(found.attempts, fix, self.assignment)
            )
            submission = Submission(
                name=name,
                counted=found,
                team=tuple(map(self.students.label, team)),
                unmatched=tuple(self.matches.unmatched.get(found.attempts[-1].key, ())),
                work=work,
                is_fixed=bool(fix),
            )
            is_accepted = bool(
                work and key in accepted and work.code in accepted[key].about
            )
            submissions |= dict.fromkeys(
                team, self.raw_scores.graded(submission, is_accepted)
            )
            self.teams |= dict.fromkeys(team, team)
        return submissions

    def _folder_names(self, groups: list[Counted]) -> dict[Counted, str]:
        """Students keep the folder of their first attempt together."""
        owners = self._senders
        standing = {x.key for attempts in self.attempts.values() for x in attempts}
        in_use = {owners[key] for key in standing}
        names: dict[tuple[Student, ...], str] = {}
        for attempt in self.facts.attempts_at(self.name):
            if owners[attempt.key] in in_use:
                names.setdefault(owners[attempt.key], attempt.name)
        rank = {whose: index for index, whose in enumerate(names)}
        whose = {x: owners[x.attempts[0 if x.doubt else -1].key] for x in groups}
        groups.sort(key=lambda each: rank[whose[each]])
        wanted = [names[whose[each]] for each in groups]
        return dict(zip(groups, unique_names(wanted, RESERVED), strict=True))

    def _due_dates(self) -> dict[Student, datetime]:
        """Return those of students with an extension. A decision beats a setting."""
        own = self.assignment.settings
        extensions: dict[Student, list[datetime | int]] = defaultdict(list)
        for student, row in self.matches.rows.items():
            if row.due:
                extensions[student].append(
                    on_the_platform(row.due, self.course.settings)
                )
        for name, extension in own.extensions.items():
            try:
                extensions[self.find(name)].append(extension)
            except UnknownStudent as error:  # They may not have handed in yet.
                self.unused_extensions[name] = str(error)
            except AutograderError as error:
                where = f"{self.course.file}, extensions of {self.name}"
                raise AutograderError(f"{where}: {error}") from error
        for student in list(self.entries):
            decided = self.own_entry(
                student, (Kind.EXTENSION, ""), rules.NO_HAND_IN
            ).value
            if isinstance(decided, Extension):
                extensions[student] = [decided.to]
        dates = {
            student: max(late.extended(own.due, x, self.course.settings) for x in found)
            for student, found in extensions.items()
            if own.due and found
        }
        return {student: due for student, due in dates.items() if due != own.due}

    def _score(self, student: Student) -> Score:
        settings, submission = self.course.settings, self._submissions.get(student)
        due = self.due_dates.get(student, self.assignment.settings.due)
        time, seen = None, rules.IN_DOUBT if submission else rules.NO_HAND_IN
        if submission and submission.work:
            time, seen = time_and_digests(submission.counted.attempts, submission.work)
        seen = replace(seen, due=due.astimezone(UTC).isoformat() if due else "")
        score = Score(
            student=student.key,
            label=self.students.label(student),
            person=self.matches.person(student),
            enrolment=student.enrolment,
            submission=submission,
            seen=seen,
            team=(
                self.matches.rows[student].team if student in self.matches.teams else ""
            ),
            note=(
                self.matches.rows[student].note if student in self.matches.rows else ""
            ),
            time=on_course_clocks(time, settings),
            due=on_course_clocks(due, settings),
        )
        entries = self.entries_in_force(student, seen)
        enter(score, entries, self.assignment)
        days = entries.get((Kind.DAYS_LATE, ""), EMPTY)
        set_days_late(score, days, self.assignment, settings)
        return score

    def entries_in_force(self, student: Student, seen: Seen) -> dict[Column, Entry]:
        """What was entered for the work stays, if a teammate has other work now."""
        due, team, shared = self.due_dates.get, self.team(student), []
        submission = self._submissions.get(student)
        senders = (
            self._senders[submission.counted.attempts[-1].key] if submission else ()
        )
        for mate in (x for x in dict.fromkeys([*team, *senders]) if x is not student):
            found = rules.shared_by(self.entries[mate], due(mate) == due(student))
            shared.append(found if mate in team else rules.only_about(found, seen))
        return rules.in_force(self.entries[student], shared, seen)


class Gradebooks:
    """The whole term. The assignments depend on each other, through the free days."""

    def __init__(
        self, facts: Facts, course: Course, read_work: ReadWork, also: str = ""
    ) -> None:
        self.facts, self.course = facts, course
        self.students, matches = match_term(facts, course, also)
        self.books = {
            name: Gradebook(
                course.assignment(name), course, facts, self.students, each, read_work
            )
            for name, each in matches.items()
        }
        scores = [(x.assignment, list(x.scores.values())) for x in self.books.values()]
        set_penalties(scores, course.settings)
        for book in self.books.values():
            costs = bool(
                late.percent_per_day(book.assignment.settings, course.settings)
            )
            takes_work = bool(book.assignment.homework or book.submissions)
            for score in book.scores.values():
                gain = book.raw_scores.weigh_part_overrides(score)
                finish(score, book.assignment, gain, costs, takes_work)


def time_and_digests(
    attempts: tuple[Attempt, ...], work: Work
) -> tuple[datetime | None, Seen]:
    time = None if work.timed_by is None else attempts[work.timed_by].known_time
    # Where no time is known, any new work may have come later.
    timing = digest_of(
        time or [[x.content for x in attempts], attempts[-1].marked_late]
    )
    return time, Seen(work.content, work.code, timing, answers=work.answers)
