"""Read the work that counts. The term remembers each reading, to make it only once."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

import msgspec
from msgspec.structs import replace

from autograder.course.assignments import Assignment
from autograder.course.questions import prompts
from autograder.digest import digest_of
from autograder.platforms import PLATFORMS
from autograder.term.database import Term
from autograder.term.facts import Attempt
from autograder.work.copying import Upload, copy_as_zip
from autograder.work.digests import Answers, Work, read_work, unreadable
from autograder.work.guard import guarded
from autograder.work.names import as_utf8
from autograder.work.tree import OnDisk, contents, open_download


class Works:
    def __init__(self, term: Term) -> None:
        self._term = term
        self._known = msgspec.convert(
            dict(term.rows("works", "key", "work")), dict[str, Work]
        )
        self._failed: dict[str, Answers] = {}  # These are tried again by the next run.
        self._questions: dict[str, str] = {}

    def of(
        self, attempts: tuple[Attempt, ...], fix: str, assignment: Assignment
    ) -> Work:
        """Return what the attempts add up to, or else staff's fix of that."""
        if assignment.name not in self._questions:
            asked = prompts(assignment.homework) if assignment.homework else {}
            self._questions[assignment.name] = digest_of([assignment.name, asked])
        keys = [each.key for each in attempts]
        key = digest_of([keys, fix, self._questions[assignment.name]])
        if key not in self._known:
            work, answers = self._read(attempts, fix, assignment, key)
            self._known[key] = work = replace(work, key=key)
            if key not in self._failed:
                self._term.insert(
                    "works", [{"key": key, "work": work, "answers": answers}]
                )
        return self._known[key]

    def answers(self, works: Iterable[Work]) -> dict[str, Answers]:
        """Return them by each work's key."""
        rows = self._term.rows("works", "key", "answers", key=[x.key for x in works])
        return msgspec.convert(dict(rows), dict[str, Answers]) | self._failed

    def _read(
        self, attempts: tuple[Attempt, ...], fix: str, assignment: Assignment, key: str
    ) -> tuple[Work, Answers]:
        last = attempts[-1]

        def not_added_up(reason: str) -> Work:
            self._failed[key] = Answers()
            return Work(content=last.content, code=last.content, problem=reason)

        def not_read(reason: str) -> tuple[Work, Answers]:
            """If the code can be read, a fault in the written work costs it nothing."""
            work, self._failed[key] = unreadable(file, reason)
            return work, self._failed[key]

        whole = guarded(last.name, partial(self._added_up, attempts), not_added_up)
        if fix:
            whole = replace(whole, file=fix, problem="", notes=())
        if not whole.file:
            return whole, Answers()
        file = self._term.file(whole.file)
        read = partial(read_work, file, assignment.homework)
        work, answers = guarded(last.name, read, not_read)
        if last.is_partial and not fix:
            work = replace(work, content=last.content, code=last.content)
        kept = {
            "problem": whole.problem,
            "notes": whole.notes,
            "timed_by": whole.timed_by,
        }
        return replace(work, **kept), answers

    def _added_up(self, attempts: tuple[Attempt, ...]) -> Work:
        last = attempts[-1]
        work = Work(file=last.file, content=last.content, code=last.content)
        if problems := [each.problem for each in attempts if not each.file]:
            return replace(work, file="", problem=problems[-1])
        if len(attempts) == 1:
            return work
        with ExitStack() as opened:
            uploads = [self._uploads(each, opened) for each in attempts]
            added = PLATFORMS[last.platform].add_up(uploads)
            file = self._term.store(partial(copy_as_zip, added.uploads))
        return replace(
            work,
            file=file,
            problem=as_utf8(added.problem),
            notes=tuple(map(as_utf8, added.notes)),
            timed_by=added.timed_by,
        )

    def _uploads(self, attempt: Attempt, opened: ExitStack) -> list[Upload]:
        file = self._term.file(attempt.file)
        if attempt.zip_name:
            return [Upload(attempt.zip_name, OnDisk(file))]
        top = opened.enter_context(open_download(file))
        return [Upload(each.name, each) for each in contents(top)]
