"""A program that runs the public tests on edited references, which are our own code.

Its argument is a solved homework's folder. It reads a JSON list of [part, the edited
topic's source], and writes the failures of each.
"""

import importlib
import inspect
import json
import sys
from functools import reduce
from pathlib import Path
from types import CodeType
from typing import Any

from coursekit.examples import Examples, Failures
from coursekit.testing_bans import in_inner_runs

_SECONDS_FOR_A_TEST = 1
_MOST_BYTES = 2 * 2**30


def main(homework: Path) -> None:
    if sys.platform == "linux":  # A mutant may ask for all the memory there is.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    edits = json.load(sys.stdin)
    results: list[Failures] = []
    examples = Examples(homework, _SECONDS_FOR_A_TEST)

    def failures(part: str, source: str) -> Failures:
        topic, _, qualname = part.partition(".")
        module: Any = importlib.import_module(f"{homework.name}.{topic}")
        function = inspect.unwrap(reduce(getattr, qualname.split("."), module))
        edited = _find(compile(source, module.__file__, "exec"), qualname)
        # The tests have imported the function already, so change it in place.
        right, function.__code__ = function.__code__, edited
        try:
            return examples.failures(part)
        finally:
            function.__code__ = right

    with in_inner_runs():
        examples.open(lambda: results.extend(failures(*edit) for edit in edits))
    if len(results) != len(edits):
        sys.exit("pytest stopped early.")
    json.dump(results, sys.stdout)


def _find(code: CodeType, qualname: str) -> CodeType:
    for name in qualname.split("."):
        inner = (each for each in code.co_consts if isinstance(each, CodeType))
        code = next(each for each in inner if each.co_name == name)
    return code


if __name__ == "__main__":
    main(Path(sys.argv[1]))
