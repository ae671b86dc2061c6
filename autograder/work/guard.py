"""Keep a failure in reading one hand-in from stopping the rest of the class."""

import errno
import sys
import traceback
from collections.abc import Callable
from typing import TypeVar

from autograder.errors import AutograderError, CourseError
from autograder.work.names import as_utf8

Value = TypeVar("Value")
# The next hand-in would fare no better.
_CANNOT_WRITE = errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS


def guarded(
    name: str, read: Callable[[], Value], instead: Callable[[str], Value]
) -> Value:
    """Return `read()` or, if that raises anything, `instead(reason)`.

    All that this process reads of the hand-in `name` belongs inside a `read`. Only
    Ctrl-C, a full disk and a fault in the course itself still stop the run.
    """
    try:
        return read()
    except CourseError:
        raise
    except AutograderError as error:
        reason = str(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            raise
        print(f"Reading {name!r} failed. The run carries on.", file=sys.stderr)
        traceback.print_exception(error, file=sys.stderr)
        reason = (
            f"Reading it failed with {type(error).__name__}. The command printed the "
            "details. Check its files, and grade again."
        )
    return instead(as_utf8(reason))
