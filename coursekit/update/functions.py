"""Merge a student's changes to one function with staff's correction of it."""

import ast
from itertools import pairwise

from coursekit.splice import lines_of
from coursekit.update.lines import merge_lines


def merge_function(name: str, old: str, mine: str, new: str, notes: list[str]) -> str:
    """Keep both. In a clash a part keeps their lines, and given code takes staff's."""
    if old in (mine, new) or mine == new:
        return new if mine == old else mine
    is_part = f'"{name}"' in new  # A part's `raise` names it.
    clashes = []

    def settle(ours: str, theirs: str) -> str:
        clashes.append(ours)
        return ours if is_part else theirs

    merged = merge_lines(old, mine, new, settle, closely=True)
    if not _holds_together(merged, mine, new):
        merged = settle(mine, new)
    notes.append(f"{name} was corrected. Read it again, and test your code.")
    if clashes and is_part:
        notes.append(f"{name}: you changed lines that were corrected. It has yours.")
    elif clashes:
        kept = {line.strip() for line in lines_of(old) + lines_of(merged)}
        lost = [line.strip() for line in lines_of(mine) if line.strip() not in kept]
        note = (
            f"{name}: the correction clashes with your changes, which are now only "
            "in the backup. Put back any that your code needs."
        )
        notes.append("\n    ".join([note, *filter(None, lost)]))
    return merged


def _holds_together(merged: str, mine: str, new: str) -> bool:
    """Changes to different lines can clash too, as when one renames a variable."""
    if _indentation(mine) != _indentation(new):
        return False  # Mixing the two could change what the code means.
    try:
        return _loose_ends(merged) <= _loose_ends(mine) | _loose_ends(new)
    except SyntaxError:
        return False


def _loose_ends(function: str) -> set[str]:
    """Return the names that it uses and never sets, and any line after its end."""
    tree = _parsed(function)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    unreachable = {
        ast.unparse(statement)
        for above, statement in pairwise(tree.body)
        if isinstance(above, ast.Return)
    }
    return {node.id for node in names} - bound | unreachable


def _indentation(function: str) -> str:
    """Return the white space before the first statement of a function's body."""
    first = _parsed(function).body[0]
    return lines_of(_as_module(function))[first.lineno - 1][: first.col_offset]


def _parsed(function: str) -> ast.FunctionDef:
    for node in ast.walk(ast.parse(_as_module(function))):
        if isinstance(node, ast.FunctionDef):
            return node
    raise SyntaxError("There is no function.")


def _as_module(function: str) -> str:
    return f"if True:\n{function}" if function[:1].isspace() else function
