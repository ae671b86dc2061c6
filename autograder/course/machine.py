"""Stop `make setup` with one line on a machine where pip would fail with many.

This runs before anything is installed, and on Pythons that are too old for the rest.
"""

import sys
import sysconfig
from platform import machine

from autograder.course.pythons import IN_WORDS, PYTHONS


def problem(python: str, system: str, processor: str) -> str:
    """Say why the course cannot be installed, or return "" if it can.

    >>> problem("3.12", "macosx-10.13-universal2", "arm64")
    ''
    >>> problem("3.12", "macosx-10.13-universal2", "x86_64")
    'torch has no recent build for Intel Macs. Use the Dockerfile: see docs/sandbox.md.'
    """
    if python not in PYTHONS:
        return (
            f"The course needs Python {IN_WORDS}, and this is {python}. "
            f"Name another: make setup PYTHON=python{PYTHONS[-1]}"
        )
    advice = "Use the Dockerfile: see docs/sandbox.md."
    if system.startswith("macosx") and processor == "x86_64":
        return f"torch has no recent build for Intel Macs. {advice}"
    if system == "win-arm64":
        return f"PyPI has no torch for Windows on ARM. {advice}"
    return ""


if __name__ == "__main__":
    version = sysconfig.get_python_version()
    sys.exit(problem(version, sysconfig.get_platform(), machine()) or None)
