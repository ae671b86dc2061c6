"""Find out whether code needs a newer Python than the grader's.

The type checker ty knows each version's syntax and standard library. Code needs a
newer Python if ty finds fault with it under this one, and not under a later one.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ty import find_ty_bin

from autograder.course.pythons import PYTHONS
from autograder.errors import NotGraded

THIS_PYTHON = "{}.{}".format(*sys.version_info)
_PATIENCE_SECONDS = 120
_PREAMBLE = "from __future__ import annotations\n"  # A worker evaluates none either.

Fault = tuple[str, str, int]  # The name of the code, ty's rule and the line.


def newer_pythons() -> tuple[str, ...]:
    return PYTHONS[PYTHONS.index(THIS_PYTHON) + 1 :] if THIS_PYTHON in PYTHONS else ()


def pythons_needed(sources: Mapping[str, str]) -> dict[str, str]:
    """Map each of `sources` that needs a newer Python to the oldest that will do."""
    if not (sources and newer_pythons()):
        return {}
    with tempfile.TemporaryDirectory() as temporary:
        folder, names = Path(temporary), list(sources)
        for number, text in enumerate(sources.values()):
            code = f"{_PREAMBLE}{text}\n".encode(errors="replace")
            (folder / f"code_{number}.py").write_bytes(code)
        # With no library in its environment, ty has only the standard one to read.
        for version in PYTHONS:
            (folder / f"nothing/lib/python{version}/site-packages").mkdir(parents=True)
        faults = _faults(folder, THIS_PYTHON, names)
        lasting = faults and _faults(folder, PYTHONS[-1], names)
        # Code that no Python parses is misread by each in its own way.
        broken = {name for name, rule, _ in lasting if rule == "invalid-syntax"}
        repaired = {fault for fault in faults - lasting if fault[0] not in broken}
        needed: dict[str, str] = {}
        for version in newer_pythons():
            if repaired:
                needed |= {name: version for name, *_ in repaired}
                repaired &= _faults(folder, version, names)
        return needed


def _faults(folder: Path, version: str, names: list[str]) -> set[Fault]:
    options = ["--python", "nothing", "--python-version", version, "--exit-zero"]
    options += ["--config", "analysis.respect-type-ignore-comments=false"]
    command = [find_ty_bin(), "check", "--output-format", "gitlab", *options]
    try:
        run = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.SubprocessError as error:
        raise NotGraded("The grader could not tell which Python it needs.") from error
    faults = set()
    for each in json.loads(run.stdout):
        place = each["location"]
        name = names[int(Path(place["path"]).stem.removeprefix("code_"))]
        faults.add((name, each["check_name"], place["positions"]["begin"]["line"]))
    return faults
