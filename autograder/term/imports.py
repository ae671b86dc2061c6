"""Keep downloads, submissions, rosters and teams in the term."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.course.assignments import Assignment
from autograder.course.settings import Settings
from autograder.digest import digest_of, digest_of_file
from autograder.errors import AutograderError, NotGraded
from autograder.platforms import FOLDERS
from autograder.platforms.base import HandIn, Platform
from autograder.platforms.downloads import read_download
from autograder.platforms.people import Person, Roster, RosterRow
from autograder.platforms.rosters import read_roster
from autograder.platforms.sheets import listed
from autograder.term.attempts import is_before
from autograder.term.database import Term
from autograder.term.facts import Attempt, Decision, Import, Kind, Source
from autograder.term.session import Session
from autograder.work.copying import Upload, copy_as_zip, lone_zip, walk
from autograder.work.digests import content_of
from autograder.work.files import is_whole_submission
from autograder.work.guard import guarded
from autograder.work.names import as_utf8, printable, unique_names
from autograder.work.tree import OnDisk, open_download

MAX_COPIED_GB = 40  # 20 MB for each of 2,000 students.
_YEARS = range(1970, 9000)  # Counting days from a time far outside would overflow.
_LONGEST_NAME = 120  # In bytes. A file system allows 255.


def import_roster(session: Session, file: Path, assignment: str = "") -> Import:
    return add_roster(session, read_roster(file), _place(file), assignment)


def add_roster(session: Session, roster: Roster, place: str, assignment: str) -> Import:
    term, rows, columns = session.term, roster.rows, roster.columns
    session.warnings += roster.passed_over
    new = Import(
        source=Source.ROSTER,
        assignment=assignment,
        path=place,
        digest=digest_of([rows, columns]),
        rows=rows,
        columns=columns,
    )
    rosters = [each for each in term.facts.imports if each.source is Source.ROSTER]
    here = [each.digest for each in rosters if each.path == new.path]
    for old in reversed(rosters) if here[-1:] in ([], [new.digest]) else ():
        if (old.digest, old.assignment) == (new.digest, assignment):
            return old
    return term.add_import(new)


def import_teams(session: Session, file: Path, assignment: str = "") -> Import:
    """Read a list of students with a `Team` column. It changes nobody's enrolment."""
    students, rows, problems = session.books.students, [], []
    if not students.has_roster:
        raise AutograderError("Teams need a roster. Give it to `autograder roster`.")
    for row in read_roster(file).rows:
        try:
            student = students.find(row.person.first_id or row.person.name)
            rows.append(RosterRow(Person.of(key=student.key), team=row.team))
        except AutograderError as error:
            problems.append(f"{file}: {error}")
    if problems or not any(row.team for row in rows):
        raise AutograderError(listed(problems) or f"{file} needs a column named Team.")
    new = Import(source=Source.TEAMS, assignment=assignment, path=_place(file))
    digest = digest_of([rows, len(session.term.facts.all_imports)])
    return session.term.add_import(replace(new, digest=digest, rows=tuple(rows)))


def import_download(
    session: Session, export: Path, assignment: Assignment, roster: Import | None
) -> Import:
    term = session.term
    new = Import(
        source=Source.DOWNLOAD,
        assignment=assignment.name,
        path=_place(export),
        digest=digest_of_file(export) if export.is_file() else "",
        roster=roster.number if roster else None,
    )
    for old in term.facts.downloads(assignment.name) if new.digest else ():
        attempts = [term.facts.attempts[key] for key in old.attempts]
        if old.digest == new.digest and all(is_kept(each, term) for each in attempts):
            return add_download(session, replace(new, strays=old.strays), attempts)
    with open_download(export) as top:
        platform, hand_ins, strays = read_download(top, export, not assignment.homework)
        if sum(map(_size, hand_ins)) > MAX_COPIED_GB * 2**30:
            raise AutograderError(
                f"{export} unpacks to more than {MAX_COPIED_GB} GB of work. Split"
                " it up."
            )
        attempts = [keep(term, each, platform, assignment) for each in hand_ins]
    own = Path(roster.path).name if roster else ""
    strays = [each for each in strays if each.name != own]
    return add_download(session, replace(new, strays=tuple(strays)), attempts)


def import_submissions(
    session: Session, paths: Sequence[Path], assignment: Assignment
) -> list[Import]:
    """Name each after its folder or file. One that is known keeps its name."""
    facts, given = session.term.facts, {_place(path): path for path in paths}
    names = {
        each.path: facts.attempts[each.attempts[0]].name
        for each in facts.downloads(assignment.name)
        if each.source is Source.SUBMISSION and each.path in given
    }
    unknown = [place for place in given if place not in names]
    wanted = [_name_of(given[place], assignment) for place in unknown]
    names |= zip(unknown, unique_names(wanted, names.values()), strict=True)
    imports = []
    for place, path in given.items():
        name, uploads = names[place], uploads_at(path, assignment)
        hand_in = HandIn(name, name, (Person(printable(name)),), uploads)
        new = Import(source=Source.SUBMISSION, assignment=assignment.name, path=place)
        attempt = keep(session.term, hand_in, FOLDERS, assignment)
        imports.append(add_download(session, new, [attempt]))
    return imports


def uploads_at(path: Path, assignment: Assignment) -> list[Upload]:
    """Take a folder, a zip or a single file as all of someone's work."""
    item = OnDisk(path.resolve())
    if item.is_folder:
        return [Upload("", item)]
    is_zip = assignment.homework and not is_whole_submission(item.path)
    return [Upload("work.zip" if is_zip else item.name, item)]


def keep(
    term: Term, hand_in: HandIn, platform: Platform, assignment: Assignment
) -> Attempt:
    """Store a hand-in's files, or else say why that cannot be done."""
    time = hand_in.time
    attempt = Attempt(
        assignment=assignment.name,
        platform=platform.name,
        account=hand_in.account,
        name=_as_folder_name(hand_in.name),
        people=hand_in.people,
        time=time if time and time.year in _YEARS else None,
        sequence=hand_in.sequence,
        marked_late=hand_in.marked_late,
        return_as=hand_in.return_as,
    )

    def stored() -> Attempt:
        if hand_in.problem:
            raise NotGraded(hand_in.problem)
        file = term.store(partial(copy_as_zip, hand_in.uploads))
        read = partial(content_of, term.file(file), assignment.homework)
        only = lone_zip(hand_in.uploads) if platform.adds_up else None
        content = guarded(hand_in.name, read, lambda reason: file)
        return replace(
            attempt, file=file, zip_name=only.name if only else "", content=content
        )

    def failed(reason: str) -> Attempt:
        return replace(
            attempt, problem=reason, content=digest_of(reason), is_unread=True
        )

    kept = guarded(hand_in.name, stored, failed)
    return replace(kept, key=digest_of(kept))


def add_download(session: Session, new: Import, attempts: list[Attempt]) -> Import:
    """Record it, unless it is just what was there last time."""
    term, keys = session.term, tuple(dict.fromkeys(each.key for each in attempts))
    here = [x for x in term.facts.downloads(new.assignment) if x.path == new.path]
    last = here[-1] if here else None
    if last and last.attempts == keys and new.roster in (None, last.roster):
        return last
    is_editable = not new.digest  # A folder, or a submission that was given alone.
    edits = (
        dict(_edits(term, attempts, last, session.course.settings))
        if is_editable
        else {}
    )
    added = term.add_import(replace(new, attempts=keys), attempts)
    term.decide(
        Decision(
            assignment=new.assignment,
            kind=Kind.EDIT,
            item=old,
            value=value,
            imported=added.number,
        )
        for old, value in edits.items()
    )
    return added


def _edits(
    term: Term, attempts: list[Attempt], last: Import | None, settings: Settings
) -> Iterator[tuple[str, str | None]]:
    """Yield each attempt that staff have changed on disk, and what it has become.

    That is one whose files lay in this very place, or one in a zip of which this is
    the unzipped copy. A copy is known by the platform's time or number, or else by
    having the same senders and replacing work that could not be graded.
    """
    facts, name = term.facts, attempts[0].assignment
    before, now = set(last.attempts if last else ()), {each.key for each in attempts}
    accounts = {each.account for each in attempts}
    is_graded = {each.file: not each.not_graded for each in facts.results}
    gone = {key: facts.attempts[key] for key in before - now}
    for zipped in (each for each in facts.downloads(name) if each.digest):
        inside = [facts.attempts[key] for key in zipped.attempts]
        is_copy = {each.account for each in inside} == accounts
        for each in inside:
            is_broken = not is_graded.get(each.file, bool(each.file))
            if each.key not in now and (
                each.time or each.sequence or (is_copy and is_broken)
            ):
                gone[each.key] = each
    by_account: dict[str, list[Attempt]] = {}
    for each in gone.values():
        by_account.setdefault(each.account, []).append(each)
    renamed = {
        x.content: x
        for x in gone.values()
        if x.key in before and x.account not in accounts
    }
    for new in (each for each in attempts if each.key not in before and each.file):
        olds = [
            old
            for old in by_account.get(new.account, [])
            if old.platform == new.platform
            and not (is_before(old, new, settings) or is_before(new, old, settings))
            # A copy that lacks only the time, as a download may, is no edit.
            and not (old.time and not new.time and old.content == new.content)
            and (old.key in before or new.key not in facts.attempts)
        ]
        if new.platform == FOLDERS.name and new.content in renamed:
            olds.append(renamed[new.content])
        yield from ((old.key, new.key) for old in olds)
        if olds and new.key in facts.attempts:  # An edit was undone.
            yield new.key, None


def is_kept(attempt: Attempt, term: Term) -> bool:
    return bool(attempt.file) and term.file(attempt.file).exists()


def _size(hand_in: HandIn) -> int:
    def size() -> int:
        return sum(item.size for _, item in walk(hand_in.uploads) if item)

    return guarded(hand_in.name, size, lambda reason: 0)


def _place(path: Path) -> str:
    return as_utf8(str(path.resolve()))


def _name_of(path: Path, assignment: Assignment) -> str:
    name = path.name if path.name not in ("", "..") else path.resolve().name
    suffix = r"\.zip$" if assignment.homework or path.is_dir() else r"\.\w+$"
    return _as_folder_name(as_utf8(re.sub(suffix, "", name, flags=re.I)))


def _as_folder_name(name: str) -> str:
    name = re.sub(r"[/\0]", "_", name)
    # The end holds the id, so a long name loses its middle.
    if len(data := name.encode()) > _LONGEST_NAME:
        half = _LONGEST_NAME // 2
        name = (data[:half] + b"~" + data[-half:]).decode(errors="ignore")
    return name.lstrip(".") or "submission"
