"""The `autograder` command: it parses and prints.

Each command imports only what it uses, so that all of them start quickly.
"""

from autograder.cli import canvas, course, decisions, term
from autograder.cli.common import app

__all__ = ["app", "canvas", "course", "decisions", "term"]
