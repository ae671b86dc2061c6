"""The calls that we make to Canvas, and what we read of each reply."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import requests
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from msgspec import Struct

from autograder.canvas.connection import CARRIES_ON, Connection, Refused, pauses
from autograder.course.assignments import Course
from autograder.errors import AutograderError
from autograder.work.files import MAX_UNPACKED_MB
from autograder.work.names import printable, some

EXCUSED = "excused"
Grade = float | str  # Points, or EXCUSED.
Reply = TypeVar("Reply")


class Named(Struct, frozen=True):
    id: int
    name: str = ""


class Column(Named, frozen=True):
    """An assignment, as Canvas has it."""

    points_possible: float | None = None
    grading_type: str = "points"
    due_at: datetime | None = None
    published: bool = True
    post_manually: bool = False
    anonymize_students: bool = False
    moderated_grading: bool = False
    grades_published: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None


class Enrollment(Struct, frozen=True):
    course_section_id: int | None = None


class User(Named, frozen=True):
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None
    enrollments: tuple[Enrollment, ...] = ()


class Attachment(Struct, frozen=True):
    id: int
    display_name: str
    url: str | None = None
    size: int | None = None


class Comment(Struct, frozen=True):
    id: int
    author_id: int | None = None
    comment: str | None = None


class Version(Struct, frozen=True, kw_only=True):
    """What a student handed in at one time."""

    attempt: int | None = None
    submitted_at: datetime | None = None
    submission_type: str | None = None
    attachments: tuple[Attachment, ...] | None = None
    body: str | None = None
    url: str | None = None

    @property
    def files(self) -> tuple[Attachment, ...]:
        """Leave out the picture that Canvas attaches to a link."""
        is_upload = self.submission_type == "online_upload"
        return self.attachments or () if is_upload else ()


class Record(Version, frozen=True, kw_only=True):
    """One student's latest version, with their grade."""

    user_id: int
    cached_due_date: datetime | None = None
    score: float | None = None
    points_deducted: float | None = None
    excused: bool | None = None
    late: bool = False
    submission_history: tuple[Version, ...] = ()
    submission_comments: tuple[Comment, ...] = ()

    @property
    def grade(self) -> Grade | None:
        """As it was entered, before Canvas's own late policy."""
        if self.excused:
            return EXCUSED
        if self.score is None:
            return None
        return round(self.score + (self.points_deducted or 0), 2)


class Progress(Struct, frozen=True):
    id: int
    workflow_state: str


class _Requester(Requester):  # type: ignore[misc]
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection.url, "")  # The connection has the token.
        self._session = connection
        # It would log whole replies, with students' grades and links to their files.
        logging.getLogger(Requester.__module__).disabled = True


class Api:
    """One assignment of one course."""

    def __init__(self, course: Course, name: str) -> None:
        settings = course.settings.canvas
        if not (settings.url and settings.course):
            raise AutograderError(f"{course.file} needs url and course in [canvas].")
        self._connection = Connection(settings.url, settings.wait_seconds)
        self._requester = _Requester(self._connection)
        self._course = f"courses/{settings.course}"
        self._wait_seconds = settings.wait_seconds
        if name not in settings.assignments:
            listed = self._list(Named, f"{self._course}/assignments")
            choices = [f"{each.id} is {printable(each.name)}" for each in listed]
            raise AutograderError(
                f"Add {name} = ID to [canvas.assignments] in {course.file}. In Canvas, "
                f"{some(choices, 50) or 'the course has no assignments'}."
            )
        self._path = f"{self._course}/assignments/{settings.assignments[name]}"
        self.place = f"{self._connection.url}/{self._path}"

    def column(self) -> Column:
        return self._call(Column, "GET", self._path, override_assignment_dates=False)

    def students(self) -> list[User]:
        wanted = {"enrollment_type": ["student"], "include": ["email", "enrollments"]}
        return self._list(User, f"{self._course}/users", **wanted)

    def sections(self) -> list[Named]:
        return self._list(Named, f"{self._course}/sections")

    def groups(self, category: int) -> dict[Named, list[Named]]:
        groups = self._list(Named, f"group_categories/{category}/groups")
        return {each: self._list(Named, f"groups/{each.id}/users") for each in groups}

    def records(self, include: str) -> dict[int, Record]:
        found = self._list(Record, f"{self._path}/submissions", include=[include])
        return {each.user_id: each for each in found}

    def download(self, file: Attachment, to: Path) -> None:
        if not file.url:
            raise Refused("Canvas gave no link to it.")
        with (
            _plain_errors(),
            self._connection.get(file.url, stream=True) as response,
            to.open("wb") as stream,
        ):
            for block in response.iter_content(2**20):
                stream.write(block)
                if stream.tell() > MAX_UNPACKED_MB * 2**20:
                    raise Refused(f"It is larger than {MAX_UNPACKED_MB} MB.")
        if file.size not in (None, to.stat().st_size):  # Such as a page to log in at.
            raise Refused("What came is not of the size that Canvas lists.")

    def grade_members_apart(self) -> None:
        change = {"grade_group_students_individually": True}
        column = self._call(Column, "PUT", self._path, assignment=change)
        if not column.grade_group_students_individually:
            raise AutograderError(
                'Tick "Assign grades to each student individually" for this assignment '
                f"in Canvas. {CARRIES_ON}"
            )

    def clear_late_status(self, user: int) -> None:
        self._edit(user, submission={"late_policy_status": "none"})

    def comment(self, record: Record, text: str) -> None:
        """SpeedGrader shows a comment beside the attempt that it names."""
        attempt = {"attempt": record.attempt} if record.attempt else {}
        self._edit(record.user_id, comment={"text_comment": text, **attempt})

    def start_grading(self, grades: dict[int, Grade]) -> int:
        """Return the number of the job, which Canvas does in its own time."""
        data = {
            str(user): {"excuse": True} if x == EXCUSED else {"posted_grade": x}
            for user, x in grades.items()
        }
        path = f"{self._path}/submissions/update_grades"
        return self._call(Progress, "POST", path, grade_data=data).id

    def wait_for(self, job: int) -> None:
        """A job that fails may have done a part, so its callers read the grades."""
        for _ in pauses(self._wait_seconds):
            state = self._call(Progress, "GET", f"progress/{job}").workflow_state
            if state in ("completed", "failed"):
                return
        raise AutograderError(f"Canvas is still entering the grades. {CARRIES_ON}")

    def _edit(self, user: int, **fields: Any) -> None:
        self._call(Record, "PUT", f"{self._path}/submissions/{user}", **fields)

    def _call(self, kind: type[Reply], method: str, path: str, **fields: Any) -> Reply:
        with _plain_errors():
            data = combine_kwargs(**fields)
            response = self._requester.request(method, path, _kwargs=data)
            return msgspec.json.decode(response.content, type=kind)

    def _list(self, kind: type[Reply], path: str, **fields: Any) -> list[Reply]:
        def read(_: object, found: object) -> Reply:
            return msgspec.convert(found, kind)

        data = combine_kwargs(**fields)
        with _plain_errors():
            return list(PaginatedList(read, self._requester, "GET", path, _kwargs=data))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    # canvasapi raises AttributeError if the next page is at another address.
    except (msgspec.MsgspecError, requests.JSONDecodeError, AttributeError):
        raise AutograderError(
            "A reply is not as Canvas's API describes it. Check that url in [canvas] "
            "is the address at which you see the course."
        ) from None
    except requests.RequestException as error:
        raise AutograderError(
            f"The connection to Canvas failed ({type(error).__name__}). {CARRIES_ON}"
        ) from None
