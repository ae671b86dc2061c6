"""Code that every homework shares. You need not read or change it."""

import sys

# Every command imports this file first, so it must parse on any Python.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "This course needs Python 3.11 to 3.14, and this is "
        + sys.version.split()[0]
        + ". Make your .venv again with one of those, or use Google Colab."
    )
