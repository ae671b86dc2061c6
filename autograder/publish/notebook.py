"""The Colab notebook of a release. It holds commands, and the work stays in files."""

import json
import re
from itertools import count

from autograder.course.homework import Homework
from autograder.publish.rendering import render


def notebook(homework: Homework, experiments: list[str]) -> str:
    """Make a cell of each piece of the template after `%% code` or `%% markdown`."""
    text = render("notebook", homework, experiments=experiments)
    _, *pieces = re.split(r"^%% (code|markdown)\n", text, flags=re.M)
    cells = list(map(_cell, count(), pieces[::2], pieces[1::2]))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    document = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": kernel},
        "cells": cells,
    }
    return json.dumps(document, indent=1) + "\n"


def _cell(number: int, kind: str, source: str) -> dict[str, object]:
    cell: dict[str, object] = {
        "cell_type": kind,
        "id": f"cell-{number}",
        "metadata": {},
        "source": source.strip(),
    }
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell
