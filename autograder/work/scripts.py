"""Find the Python in a submission's files, by what they hold and not by their names."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.work.names import NOTEBOOK, is_python, is_saved_python
from autograder.work.text import as_source

# Rich text, a web page, a PDF, or anything else that is not plain text.
_NOT_PYTHON = re.compile(r"\s*(\{\\rtf|<!doctype|<html|%PDF)|[^\0]*\0", re.I)
_WRITES_A_FILE = re.compile(r"\s*%%(?:write)?file +([^\s-]\S*) *\n")
# A cell under any other magic, such as %%bash or %%timeit, defines nothing.
_IS_NOT_KEPT = re.compile(r"\s*%%(?!(time|capture|prun|writefile|file)\b)")
_NOTEBOOK = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat)"')


@dataclass(frozen=True)
class Script:
    """A file of Python, or the code of a notebook."""

    file: PurePosixPath
    cells: tuple[str, ...]  # A file has one.
    is_notebook: bool = False
    prose: str = ""  # A notebook's other cells.

    @property
    def text(self) -> str:
        return "\n".join(self.cells)


def scripts_in(file: PurePosixPath, data: bytes) -> list[Script]:
    """Return none, if the file is neither Python nor a whole notebook."""
    if is_notebook(file, data):
        cells = notebook_cells(data, "code")
        return [] if cells is None else list(_in_a_notebook(file, cells, data))
    if is_python(file.name) or is_saved_python(file.name):
        text = as_source(data)
        return [] if _NOT_PYTHON.match(text) else [Script(file, (text,))]
    return []


def is_notebook(file: PurePosixPath, data: bytes) -> bool:
    return file.suffix.lower() == NOTEBOOK or bool(_NOTEBOOK.match(data))


def notebook_cells(data: bytes, *kinds: str) -> list[str] | None:
    """Return the source of a notebook's cells of these kinds, or None if it is torn."""
    try:
        cells = json.loads(data)["cells"] if data else []
        sources = ("".join(x["source"]) for x in cells if x["cell_type"] in kinds)
        return [as_source(each.encode(errors="replace")) for each in sources]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _in_a_notebook(
    file: PurePosixPath, cells: list[str], data: bytes
) -> Iterator[Script]:
    """A cell that writes a file counts as that file, inside the notebook."""
    written, others = {}, []
    for cell in cells:
        found = _WRITES_A_FILE.match(cell)
        if found and is_python(found[1]):
            written[file / PurePosixPath(found[1]).name] = cell[found.end() :]
        elif not _IS_NOT_KEPT.match(cell):
            others.append(textwrap.dedent(cell))
    yield from (Script(path, (text,)) for path, text in written.items())
    prose = "\n".join(notebook_cells(data, "markdown", "raw") or [])
    yield Script(file, tuple(others), is_notebook=True, prose=prose)
