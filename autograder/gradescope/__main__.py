"""Grade the submission on Gradescope: `python -m autograder.gradescope HW HOME`."""

import signal
import sys
import traceback
from collections.abc import Iterator
from operator import methodcaller
from pathlib import Path

import msgspec

from autograder.course.homework import Homework, load_homework
from autograder.errors import NotGraded
from autograder.gradescope import results
from autograder.gradescope.metadata import (
    Tested,
    allowance,
    history,
    lateness,
    read_metadata,
    with_bundled_extensions,
)
from autograder.grading.grades import Grade
from autograder.grading.pool import Job, ask_judges

_METADATA = "submission_metadata.json"


class _OutOfTime(BaseException):
    """Like Ctrl-C, this gets past every handler and stops the workers."""


def grade_with_previews(job: Job) -> Iterator[tuple[str, Grade | NotGraded]]:
    previews = results.previews_for(job.homework)
    requests = {
        name: methodcaller("grade_with_previews", path, previews)
        for name, path in job.submissions.items()
    }
    return ask_judges(job, requests)


def grade_submission(homework: Homework, home: Path) -> results.Json:
    metadata_file = home / _METADATA
    metadata = read_metadata(metadata_file)
    tested = history(metadata)
    limit = homework.settings.gradescope.submissions_per_day
    left = allowance(metadata, limit) if limit else None
    if left and left.is_spent:
        return results.with_history(results.over_the_limit(left, homework), tested)
    job = Job(
        homework,
        {"submission": home / "submission"},
        out=home / "results",
        lanes=1,
        secrets=(metadata_file, home),
    )
    [(_, grade)] = grade_with_previews(job)
    if isinstance(grade, NotGraded):
        raise grade
    if not grade.not_graded or grade.is_held_in_secret:
        tested.append(Tested(metadata.created_at, is_held=bool(grade.not_graded)))
    outcome = results.graded(grade, homework, lateness(metadata, homework), left)
    return results.with_history(outcome, tested)


def main(name: str, home: Path) -> None:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends it twice.
        raise _OutOfTime

    def not_graded(reason: str) -> results.Json:
        return results.with_history(results.not_graded(reason), tested)

    tested: list[Tested] = []
    signal.signal(signal.SIGTERM, stop)
    try:
        tested = history(read_metadata(home / _METADATA))
        _write(not_graded(results.STOPPED), home)  # So the history outlives a kill.
        outcome = grade_submission(with_bundled_extensions(load_homework(name)), home)
    except _OutOfTime:
        outcome = not_graded(
            "Grading did not finish in time. Look for code that loops, or is very slow."
        )
    except NotGraded as error:
        outcome = not_graded(str(error))
    except Exception as error:
        traceback.print_exc()  # Only staff see what is printed.
        outcome = not_graded(f"The grader failed with {type(error).__name__}.")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _write(outcome, home)


def _write(outcome: results.Json, home: Path) -> None:
    draft = home / "results" / "results.draft"
    draft.write_bytes(msgspec.json.encode(outcome))
    draft.replace(draft.with_suffix(".json"))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
