"""Carry out a plan, in steps that are each safe to repeat, and check what arrived."""

from contextlib import suppress

from autograder.canvas.api import EXCUSED, Api, Record
from autograder.canvas.connection import CARRIES_ON, Refused
from autograder.canvas.plan import SENT, Change, Plan
from autograder.errors import AutograderError
from autograder.term.database import Term
from autograder.term.facts import Decision, Kind, Uploaded
from autograder.term.gradebook import Gradebook
from autograder.term.shown import numbers_of
from autograder.work.names import printable, some


def finish_last_job(term: Term, api: Api) -> None:
    """Until Canvas has done an earlier push's job, its grades may yet change."""
    if job := term.note(api.place):
        with suppress(Refused):  # It is forgotten by now, or was another user's.
            api.wait_for(job)
        term.set_note(api.place, None)
        term.commit()


def push(term: Term, book: Gradebook, api: Api, plan: Plan) -> None:
    if plan.splits_groups:
        api.grade_members_apart()
    for each in plan.changes:  # First, so that no student sees two penalties.
        if each.clears_late:
            with suppress(Refused):
                api.clear_late_status(each.user)
    _send_grades(term, book, api, [x for x in plan.changes if x.was != x.grade])
    records = api.records("submission_comments")
    # Work that is no longer excused may be late now.
    users = {x.user for x in plan.changes if x.was == EXCUSED and plan.has_own_penalty}
    for user in (k for k, record in records.items() if k in users and record.late):
        api.clear_late_status(user)
    records = api.records("submission_comments") if users else records
    arrived = [x for x in plan.changes if _has_arrived(x, records.get(x.user), plan)]
    _record(term, book, arrived)
    failed = [each.label for each in plan.changes if each not in arrived]
    for each in arrived:  # A bulk job could not be repeated without doubling these.
        try:
            if each.comment:
                api.comment(records[each.user], each.comment)
        except Refused:
            failed.append(each.label)
    if failed:
        raise AutograderError(
            f"Canvas did not take all that was sent for {printable(some(failed))}. "
            f"Check that their grading period is open. {CARRIES_ON}"
        )


def _send_grades(term: Term, book: Gradebook, api: Api, changes: list[Change]) -> None:
    """Note them first, or a push that stops here would take them for someone else's."""
    if not changes:
        return
    term.decide(
        Decision(
            assignment=book.name,
            student=each.student.key,
            kind=Kind.UPLOAD,
            item=SENT,
            value=each.grade,
        )
        for each in changes
    )
    term.commit()
    job = api.start_grading({each.user: each.grade for each in changes})
    term.set_note(api.place, job)
    term.commit()
    finish_last_job(term, api)


def _has_arrived(change: Change, record: Record | None, plan: Plan) -> bool:
    if record is None or record.grade != change.grade:
        return False
    return bool(record.excused) or not (plan.has_own_penalty and record.points_deducted)


def _record(term: Term, book: Gradebook, arrived: list[Change]) -> None:
    last = {
        student: each.value
        for each in term.facts.decisions[book.name]
        if each.kind is Kind.UPLOAD
        for student in book.by_key.get(each.student, ())
    }
    now = {x.student: Uploaded(numbers_of(book.score(x.student))) for x in arrived}
    term.decide(
        Decision(assignment=book.name, student=student.key, kind=Kind.UPLOAD, value=x)
        for student, x in now.items()
        if last.get(student) != x
    )
    term.commit()
