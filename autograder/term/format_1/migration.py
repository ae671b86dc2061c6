"""Turn what a folder of format 1 concluded into facts that lead to the same grades.

It all happens in one transaction, and no file changes before that is committed.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from autograder.atomic import write_stream
from autograder.course.questions import prompts
from autograder.digest import digest_of, digest_of_file
from autograder.errors import AutograderError
from autograder.grading.grades import Grade
from autograder.platforms import FOLDERS, PLATFORMS, SERVICES
from autograder.platforms.base import HandIn
from autograder.platforms.people import Person, RosterRow
from autograder.platforms.sheets import Sheet
from autograder.term import decisions, entries, upkeep
from autograder.term.attempts import former_work
from autograder.term.columns import Columns
from autograder.term.facts import (
    Attempt,
    Decision,
    Doubt,
    Import,
    Kind,
    Match,
    Result,
    Shown,
    Source,
)
from autograder.term.format_1 import stored
from autograder.term.format_1.stored import (
    REGISTER,
    Listing,
    Register,
    Reported,
    as_person,
    load,
)
from autograder.term.gradebook import Gradebook, time_and_digests
from autograder.term.imports import keep, uploads_at
from autograder.term.mark_sheets import MARKS, as_of_old, import_sheet, sheets_in
from autograder.term.session import Session
from autograder.term.students import Student
from autograder.work.names import as_utf8
from autograder.work.tree import open_download

BACKUP = "format-1-backup.zip"
_AUTHOR = "format 1"  # It did not record who.
_NOT_YET = "The run stopped before its turn. The same command carries on."


def homework_in(folder: Path) -> str:
    return _register(folder).homework


def migrate(session: Session, folder: Path) -> None:
    """Bring the folder in, once. If it is where its files will go, back it up first."""
    term, digest = session.term, digest_of_file(folder / REGISTER)
    if term.note(f"migrated {digest}"):
        return
    migration = _Migration(session, folder)
    if folder == session.folder(migration.name):
        migration.back_up()
    author, term.author = term.author, _AUTHOR
    try:
        migration.run()
    finally:
        term.author = author
    term.set_note(f"migrated {digest}", True)


def _register(folder: Path) -> Register:
    register = load(folder / REGISTER, Register)
    assert register
    # Deleting a hand-in's folder was the way to remove it.
    register.hand_ins = [x for x in register.hand_ins if (folder / x.name).is_dir()]
    return register


class _Migration:
    def __init__(self, session: Session, folder: Path) -> None:
        self._session, self._term, self._folder = session, session.term, folder
        self._old = _register(folder)
        self._assignment = session.course.assignment(self._old.homework)
        self.name = self._assignment.name
        self._time = datetime.fromtimestamp(
            int((folder / REGISTER).stat().st_mtime), UTC
        )
        self._attempts: dict[str, tuple[Attempt, ...]] = {}  # By the listing's source.
        self._roster: Import | None = None

    def back_up(self) -> None:
        """Keep what later runs will replace or delete, and list that as our own."""
        assert self._assignment.homework
        folder, backup = self._folder, self._folder / BACKUP
        names = stored.own_files(
            folder, self._old, list(prompts(self._assignment.homework))
        )
        if backup.exists() and not (
            zipfile.is_zipfile(backup) and zipfile.Path(backup, REGISTER).exists()
        ):
            raise AutograderError(
                f"{backup} is in the way of the folder's backup. Move it."
            )
        with (
            write_stream(backup, durable=True) as stream,
            zipfile.ZipFile(
                stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
            ) as archive,
        ):
            for name in [*names, *(each.name for each in sheets_in(folder))]:
                archive.write(folder / name, name)
        keys = (
            (folder / name).relative_to(self._term.folder).as_posix() for name in names
        )
        self._term.insert(
            "files", ({"key": x, "assignment": self.name, "version": ""} for x in keys)
        )
        self._session.warnings.append(
            f"{folder} is now of format 2. As it was, it is in {backup}."
        )

    def run(self) -> None:
        self._add_rosters()
        self._add_attempts()
        for listing in self._old.hand_ins:
            self._add_results(listing)
        self._term.decide(self._matches(self._session.book(self.name)))
        self._term.decide(self._choices(self._session.book(self.name)))
        self._add_entries(self._session.book(self.name))
        for grader in list(self._old.graded_with.values())[-1:]:
            self._term.set_note(f"grader {self.name}", grader)

    def _import(self, source: Source, path: object, **facts: object) -> Import:
        new = Import(
            source=source,
            assignment=self.name,
            path=as_utf8(str(path)),
            time=self._time,
        )
        return replace(new, **facts)

    def _add_rosters(self) -> None:
        """The first has those who have left too, since their marks may be there."""
        old = self._old
        present = [s for each in old.hand_ins for s in each.students] + old.missing
        former = [each.student for each in old.reported if each.student not in present]
        sheet = Sheet(old.roster_columns, ())
        columns = tuple(x for each in SERVICES for x in each.grade_columns(sheet))
        has_roster = old.has_roster or old.missing
        for students in (
            [present + former] * bool(former) + [present] if has_roster else ()
        ):
            people = [as_person(each) for each in students if not each.get("unmatched")]
            known = dict.fromkeys(x for x in people if x.ids)
            rows = tuple(map(RosterRow, [*known, *(x for x in people if not x.ids)]))
            facts = {
                "rows": rows,
                "columns": columns,
                "digest": digest_of(rows),
            }
            if rows:
                self._roster = self._term.add_import(
                    self._import(Source.ROSTER, self._folder, **facts)
                )

    def _add_attempts(self) -> None:
        """Work that lay in a folder keeps its place, so that an edit there is known."""
        places: dict[tuple[Source, Path], list[Attempt]] = defaultdict(list)
        for listing in self._old.hand_ins:
            kept = (replace(each, key=digest_of(each)) for each in self._read(listing))
            self._attempts[listing.source] = tuple(kept)
            path = Path(listing.path)
            place = Source.DOWNLOAD, path.parent if path.is_absolute() else self._folder
            place = place if listing.platform else (Source.SUBMISSION, path)
            places[place] += self._attempts[listing.source]
        names = {name for x in self._old.hand_ins for name in (x.name, x.claimed_as)}
        strays = tuple(each for each in self._old.unmatched if each.name not in names)
        for (source, path), attempts in places.items():
            new = self._import(
                source, path, attempts=tuple(x.key for x in attempts), strays=strays
            )
            digest = digest_of(new.attempts) if path == self._folder else ""
            roster = self._roster and self._roster.number
            self._term.add_import(replace(new, digest=digest, roster=roster), attempts)
        self._term.decide(
            Decision(
                assignment=self.name,
                kind=Kind.EDIT,
                item=former_work(last, seen.work),
                value=last.key,
            )
            for source, (*_, last) in self._attempts.items()
            for seen in self._old.seen.get(source, [])
            if seen.version
            and seen.work != last.content
            and len(self._attempts[source]) == 1
        )

    def _read(self, listing: Listing) -> list[Attempt]:
        platform = PLATFORMS[listing.platform or FOLDERS.name]
        uploads, attempts = self._folder / listing.name / "uploads.zip", []
        if platform.adds_up and uploads.is_file():
            with open_download(uploads) as top:
                hand_ins = platform.read(top.children())[0]
                hand_ins.sort(key=lambda each: (each.sequence, str(each.time)))
                attempts = [
                    keep(self._term, x, platform, self._assignment) for x in hand_ins
                ]
        *earlier, last = (
            replace(x, name=listing.name) for x in attempts or [self._whole(listing)]
        )
        is_in_doubt = listing.problem and listing.submission and last.file
        doubt = Doubt.UNORDERED if listing.kept_over else Doubt.TIME_MOVED
        roster_time = None if last.time else listing.time
        return [
            *earlier,
            replace(
                last, roster_time=roster_time, doubt=doubt if is_in_doubt else None
            ),
        ]

    def _whole(self, listing: Listing) -> Attempt:
        platform, path = (
            PLATFORMS[listing.platform or FOLDERS.name],
            self._folder / listing.path,
        )
        is_timed = platform.lists_team_members or (
            platform.adds_up and not platform.marks_late_work
        )
        number = re.fullmatch(r"submission_([0-9]{1,18})", listing.claimed_as)
        hand_in = HandIn(
            name=listing.name,
            account=(
                listing.source.partition(":")[2] if listing.platform else listing.name
            ),
            people=tuple(map(as_person, listing.people or listing.students)),
            time=listing.time if is_timed else None,
            sequence=int(number[1]) if number and is_timed else None,
            marked_late=listing.marked_late,
            return_as=listing.return_as,
        )
        if listing.path and path.exists():
            hand_in.uploads = uploads_at(path, self._assignment)
            attempt = keep(self._term, hand_in, platform, self._assignment)
            is_outside = Path(listing.path).is_absolute() and listing.work.whole
            if not is_outside or attempt.content in (listing.work.whole, attempt.file):
                return attempt
        hand_in.problem = listing.problem or "Its files are no longer where they were."
        attempt = keep(self._term, hand_in, platform, self._assignment)
        if listing.problem:
            return attempt
        file = self._term.store(
            lambda stream: stream.write(self._written_work(listing))
        )
        content = listing.work.whole or file
        return replace(
            attempt,
            file=file,
            content=content,
            problem="",
            is_unread=False,
            is_partial=True,
        )

    def _written_work(self, listing: Listing) -> bytes:
        """Zip all that the folder kept of work that is gone or has changed."""
        home, packed = self._folder / listing.name, io.BytesIO()
        kept = load(home / "answers.json", stored.Answers) or stored.Answers()
        text = "\n\n".join(
            f"### {name}\n{answer}" for name, answer in kept.answers.items()
        )
        files = {"answers.md": text.encode()} if text else {}
        files |= {
            f"results/{x.partition('-')[2]}": (home / x).read_bytes()
            for x in kept.plots
            if (home / x).is_file()
        }
        files["README.md"] = (
            f"Of {listing.source}, only the written work was kept.".encode()
        )
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return packed.getvalue()

    def _add_results(self, listing: Listing) -> None:
        attempts = self._attempts[listing.source]
        work = self._session.works.of(attempts, "", self._assignment)
        history = load(self._folder / listing.name / "history.json", stored.History)
        gradings = list(reversed(history.attempts)) if history else []
        wanted = listing.submission, listing.fingerprint
        present = [x for x in gradings if (x.submission, x.fingerprint) == wanted][-1:]
        present = present or [
            stored.Grading("", "", "", Grade(not_graded=listing.problem or _NOT_YET))
        ]
        for each in (
            [x for x in gradings if x not in present] + present if work.file else ()
        ):
            is_same = each.code == present[0].code and not attempts[-1].is_partial
            code = work.code if is_same else each.code
            result = Result(
                assignment=self.name,
                file=work.file,
                code=code,
                grader=each.fingerprint,
                time=self._time,
            )
            self._term.add_result(result, stored.without_headlines(each.grade))

    def _enrolled(self, book: Gradebook) -> dict[Person, Student]:
        members = book.students.members(self._roster) if self._roster else []
        return {row.person: student for student, row in members}

    def _matches(self, book: Gradebook) -> Iterator[Decision]:
        """Of the roster's Group and Submission cells, only the effect was kept."""
        enrolled = self._enrolled(book)
        for listing in self._old.hand_ins if self._roster else ():
            people, attempts = (
                list(map(as_person, listing.students)),
                self._attempts[listing.source],
            )
            if listing.unmatched or not all(each in enrolled for each in people):
                continue
            whose = {enrolled[each] for each in people}
            if any(set(book.matches.owners[each]) != whose for each in attempts):
                match = Match(tuple(sorted(each.key for each in whose)))
                is_one = len(attempts[-1].people) == 1
                found = decisions.match(book, attempts, match, is_whole=is_one)
                yield from (each for each in found if each.assignment)

    def _choices(self, book: Gradebook) -> Iterator[Decision]:
        """A student who is named in several hand-ins keeps the one that counted."""
        for listing in self._old.hand_ins:
            keys = {each.key for each in self._attempts[listing.source]}
            for each in listing.students:
                student = self._student(book, each, listing.source)
                others = (
                    [x for x in book.attempts.get(student, []) if x.key not in keys]
                    if student
                    else []
                )
                if student and any(x.key in self._keys for x in others):
                    yield decisions.choose(
                        book,
                        student,
                        without=[x for x in others if x.key in self._keys],
                    )[0]

    @cached_property
    def _keys(self) -> set[str]:
        return {each.key for attempts in self._attempts.values() for each in attempts}

    def _student(
        self, book: Gradebook, old: stored.Student, source: str
    ) -> Student | None:
        person, attempts = as_person(old), self._attempts.get(source)
        owners = book.matches.owners[attempts[-1]] if attempts else ()
        same = [x for x in owners if len(owners) == 1 or x.person.label == person.label]
        with suppress(AutograderError):
            return same[0] if same else book.find(person.label)
        return None

    def _add_entries(self, book: Gradebook) -> None:
        """Add those of the last finished run, and then what was saved after it."""
        is_here, marks = (
            self._folder == self._session.folder(self.name),
            self._folder / MARKS,
        )
        sheet = self._term.add_import(
            self._import(Source.SHEET, MARKS if is_here else marks.resolve())
        )
        listings = {each.source: each for each in self._old.hand_ins}
        found, shown = list[Decision](), []
        for record in reversed(self._old.reported):  # Those who have left came last.
            if student := self._student(book, record.student, record.source):
                found += self._entries(
                    book, student, record, listings.get(record.source)
                )
                scores = {
                    k: v for k, v in record.scores.items() if k not in record.emptied
                }
                earlier = {
                    k: v for k, v in record.scores.items() if k in record.emptied
                }
                shown.append(
                    Shown(
                        assignment=self.name,
                        student=student.key,
                        scores=dict(scores),
                        earlier=dict(earlier),
                    )
                )
        self._term.decide(
            as_of_old(replace(x, imported=sheet.number, time=self._time)) for x in found
        )
        self._term.insert("shown", shown)
        if marks.is_file():
            import_sheet(self._session, self.name, marks, is_old=True)
        for other in sheets_in(self._folder) if is_here else ():
            if other != marks:  # Format 1 did not read it, so it may be an old copy.
                new = self._import(
                    Source.SHEET, other.name, digest=digest_of_file(other)
                )
                self._term.decide(
                    upkeep.withdraw(self._term, self._term.add_import(new).number)
                )
                self._session.warnings.append(
                    f"{other} was never read, and is not unless you save it again."
                )

    def _entries(
        self,
        book: Gradebook,
        student: Student,
        record: Reported,
        listing: Listing | None,
    ) -> Iterator[Decision]:
        score, columns = book.score(student), Columns(self._assignment)
        seen = replace(entries.NO_HAND_IN, due=score.seen.due)
        if listing:
            attempts = self._attempts[listing.source]
            work = self._session.works.of(attempts, "", self._assignment)
            seen = replace(time_and_digests(attempts, work)[1], due=score.seen.due)
        for name, entry in record.entries.items():
            column = columns.by_name.get(
                name, (Kind.PART if "." in name else Kind.MARK, name)
            )
            new = decisions.decision(book, student, column, entry.value, seen)
            is_current = entry.made_for == _subject(column, listing) and entry.due in (
                None,
                score.due,
            )
            yield new if is_current else replace(new, about=(entry.made_for,))
        for words in record.confirmation.splitlines():
            yield decisions.decision(book, student, (Kind.CONFIRM, ""), words)


def _subject(column: entries.Column, listing: Listing | None) -> str:
    """Return what an entry had to be made for, to count in format 1."""
    kind, item = column
    if listing is None:
        return "no hand-in"
    if kind is Kind.DAYS_LATE:
        return digest_of(listing.time or [listing.work.whole, listing.marked_late])
    return (
        listing.work.answers.get(item, listing.work.whole)
        if kind is Kind.MARK
        else listing.work.code
    )
