"""Start the `autograder` command, which `python -m autograder` also stands for."""

import gc
import sys
from contextlib import nullcontext

from autograder.grading.launch import head_start


def main() -> None:
    gc.set_threshold(200_000)  # A term is many small objects, and nearly no garbage.
    grades_here = sys.argv[1:2] == ["grade"] and "--scheduler" not in sys.argv
    with head_start() if grades_here else nullcontext():
        from autograder.cli import app

        try:
            app(prog_name="autograder")
        finally:
            gc.freeze()  # Python would otherwise go through them all before it exits.


if __name__ == "__main__":
    main()
