"""Say what each score waits for, and give the command that settles it."""

import shlex
from dataclasses import dataclass, field

from autograder.platforms import FOLDERS
from autograder.term.facts import Doubt
from autograder.term.gradebook import Gradebook
from autograder.term.matching import Unmatched
from autograder.term.scores import Score, Submission, Why
from autograder.term.students import Student
from autograder.work.names import some

# For `waits_for`. Each {} stands for the columns that it concerns.
_WAITS = {
    Why.ATTEMPTS: "a choice of attempt",
    Why.HELD: "a grade",
    Why.NOT_GRADED: "a grade",
    Why.NOT_YET_GRADED: "a grade",
    Why.OTHER_POINTS: "a grade",
    Why.NO_HAND_IN: "a hand-in, or an override",
    Why.OUTDATED: "a review of entries for earlier work",
    Why.CLASH: "one value for {}",
    Why.ZERO_OVERRIDE: "what override 0 means beside written marks",
    Why.DAYS_BESIDE_EXTENSION: "what days_late means beside an extension",
    Why.NO_TIME: "days_late (no time is given)",
    Why.MARKED_LATE: "days_late (marked late, with no time that says so)",
    Why.NO_ZONE: "export_time_zone or days_late (the time could be two moments)",
    Why.FREE_DAYS: "how late an earlier assignment was",
    Why.UNFIT: "a new mark for {}, whose rubric or points have changed",
    Why.NO_MARKS: "marks, or a zero",
    Why.MARKS: "marks for {}",
}
_DOUBTS = {
    Doubt.UNORDERED: "Nothing says which of its attempts is the latest.",
    Doubt.NEW_SINCE_CHOICE: "A new attempt has come since staff chose an earlier one.",
    Doubt.TIME_MOVED: (
        "The roster's time for it has changed, but its files have not, "
        "so a newer download may have other work."
    ),
    Doubt.TEAM_CHANGED: "One download has this student in its team, and one does not.",
}
_DAYS = "set {who} days_late N"
# The heading of each list, and what settles an item of it.
_TO_DO = {
    Why.ATTEMPTS: ("Attempts in doubt", ["choose {who} N"]),
    Why.HELD: ("Held", ["accept {who}", "fix {who} FOLDER"]),
    Why.NOT_GRADED: ("Not graded", ["fix {who} FOLDER", "set {who} total_override N"]),
    Why.NOT_YET_GRADED: ("Not graded yet", ["grade {all}"]),
    Why.OTHER_POINTS: ("Graded with other points", ["grade {all}"]),
    Why.OUTDATED: (
        "Entered for earlier work",
        ["confirm {who}", "set {who} {column} N"],
    ),
    Why.CLASH: ("Markers disagree", ["set {who} {column} N"]),
    Why.ZERO_OVERRIDE: (
        "An override of 0 is for the code alone, and leaves the written marks",
        ["set {who} total_override 0", "confirm {who}"],
    ),
    Why.DAYS_BESIDE_EXTENSION: (
        "days_late counts from the student's own due date, and they have an extension",
        [_DAYS, "confirm {who}"],
    ),
    Why.NO_TIME: ("No time is given", [_DAYS]),
    Why.MARKED_LATE: ("Marked late, with no time that says so", [_DAYS]),
    Why.NO_ZONE: ("The time could be two moments. Set export_time_zone, or", [_DAYS]),
    Why.UNFIT: ("No longer fits its rubric or points", ["set {who} {column} N"]),
    Why.NO_MARKS: ("Has no marks", ["zero {all}", "excuse {who}"]),
    Why.NO_HAND_IN: ("Handed in nothing", ["zero {all}", "excuse {who}"]),
}
_UNMATCHED = "Matches nobody"


@dataclass
class ToDo:
    """One thing that needs a decision."""

    who: str
    detail: str = ""
    lines: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # Any one of them settles it.


def waits_for(score: Score) -> list[str]:
    return [
        (
            "written marks"
            if why is Why.MARKS and not score.marks
            else _WAITS[why].format(", ".join(columns))
        )
        for why, columns in score.waits.items()
    ]


def why_not_graded(submission: Submission) -> str:
    """Return words that the student may read too."""
    if doubt := submission.counted.doubt:
        problems = "".join(
            f" {x.problem}" for x in submission.counted.attempts if x.problem
        )
        return f"{_DOUBTS[doubt]} Staff will choose the one that counts.{problems}"
    if submission.why_not is Why.NOT_YET_GRADED:
        return "The run stopped before its turn. The same command carries on."
    if submission.why_not is Why.OTHER_POINTS:
        return "It was graded before the homework's parts or points changed."
    return submission.reason if submission.why_not else ""


def why_unmatched(doubts: tuple[Unmatched, ...]) -> str:
    return " ".join(
        each.why_nameless
        or f"{each.sender} is not surely anyone on the roster"
        + (f": it could be {' or '.join(each.near)}." if each.near else ".")
        for each in doubts
    )


def to_do(book: Gradebook, options: str = "") -> dict[str, list[ToDo]]:
    """List, under their headings, the things that need a decision."""
    found: dict[str, list[ToDo]] = {title: [] for title, _ in _TO_DO.values()}
    found = {_UNMATCHED: []} | found
    told: set[tuple[str, Why | None]] = set()

    def commands(patterns: list[str], who: str, column: str = "") -> list[str]:
        words = {"all": book.name, "who": f"{book.name} {shlex.quote(who)}"}
        return [
            f"autograder {x.format(**words, column=shlex.quote(column))}{options}"
            for x in patterns
        ]

    for student, score in book.scores.items():
        submission = score.submission
        if submission and submission.unmatched and (submission.name, None) not in told:
            told.add((submission.name, None))
            settle = commands(["match {who} STUDENT"], submission.name)
            settle *= not submission.unmatched[0].why_nameless
            found[_UNMATCHED].append(
                ToDo(submission.name, why_unmatched(submission.unmatched), [], settle)
            )
        for why in score.waits.keys() & _TO_DO.keys():
            (title, patterns), columns = _TO_DO[why], score.waits[why]
            item = ToDo(score.label, ", ".join(columns))
            item.commands = commands(
                patterns, _handle(book, student), "".join(columns[:1])
            )
            if submission and why is submission.why_not:
                if (submission.name, why) in told:
                    continue
                told.add((submission.name, why))
                item.who, item.detail = some(submission.team, between="; "), for_staff(
                    submission
                )
            if why is Why.ATTEMPTS:
                item.lines = attempt_lines(book, student)
                if book.attempts[student][-1].platform == FOLDERS.name:
                    item.commands += commands(
                        ["match {who} OTHER_STUDENT --attempt N"],
                        _handle(book, student),
                    )
            found[title].append(item)
    if not any(score.marks for score in book.scores.values()):  # Marking is to come.
        found[_TO_DO[Why.NO_MARKS][0]] = []
    if any(x.why_nameless for s in book.submissions.values() for x in s.unmatched):
        found[_TO_DO[Why.NO_HAND_IN][0]] = []  # Any of them may have sent that work.
    if len(doubts := found[_TO_DO[Why.ATTEMPTS][0]]) > 1:
        doubts[-1].commands += commands(["choose {all} --all-from IMPORT"], "")
    downloads = {each.path: each for each in book.facts.downloads(book.name)}
    strays = dict.fromkeys(x for each in downloads.values() for x in each.strays)
    found[_UNMATCHED] += [ToDo(each.name, each.reason) for each in strays]
    return {title: items for title, items in found.items() if items}


def for_staff(submission: Submission) -> str:
    so_far = submission.raw is not None and submission.why_not
    return why_not_graded(submission) + (
        f" The score so far is {submission.raw:g}." if so_far else ""
    )


def attempt_lines(book: Gradebook, student: Student) -> list[str]:
    submission, lines = book.score(student).submission, []
    counted = (
        submission.counted.attempts
        if submission and not submission.counted.doubt
        else ()
    )
    for number, attempt in enumerate(book.attempts.get(student, []), start=1):
        source, time = book.origins[attempt.key], attempt.known_time
        words = [
            (
                f"{attempt.zip_name or attempt.name}, from import {source.number}"
                f" ({source.path})"
            ),
            f"handed in {time:%Y-%m-%d %H:%M %Z}".strip() if time else "",
            f"number {attempt.sequence}" if attempt.sequence else "",
            "marked late" * attempt.marked_late,
            "counts" * any(attempt.key == each.key for each in counted),
        ]
        lines.append(f"attempt {number}: {', '.join(filter(None, words))}")
    return lines


def _handle(book: Gradebook, student: Student) -> str:
    """Return the shortest words that mean this student in a command."""
    for words in (student.person.first_id, student.person.name):
        if words[:1].isalnum() and book.students.means(words, student):
            return words
    return book.students.label(student)
