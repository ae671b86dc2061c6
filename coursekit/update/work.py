"""Carry a student's code over to the corrected version of their file."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from coursekit.errors import Problem
from coursekit.splice import defined_in, first_line, lines_of, splice_all, text_of
from coursekit.update.functions import merge_function
from coursekit.update.lines import merge_lines


def merge_topic(topic: str, old: str, mine: str, new: str, notes: list[str]) -> str:
    """Merge each function by itself, and then all that lies between them."""
    old, mine, new = (text.rstrip("\n") + "\n" for text in (old, mine, new))
    in_old, in_mine, in_new = (_functions(topic, text) for text in (old, mine, new))
    for name in in_mine.keys() & in_new.keys() - in_old.keys():
        if in_mine[name] != in_new[name]:
            raise Problem(f"The new release defines {name}, as you do. Rename yours.")
    shared = [name for name in in_new if name in in_old and name in in_mine]

    def keep_both(ours: str, theirs: str) -> str:
        if line := ours.strip().partition("\n")[0]:
            notes.append(f"{topic}.py: the correction clashes with your `{line}`.")
        return ours + theirs

    lasting = in_old.keys() & in_new.keys()
    before, theirs = _outline(old, lasting), _outline(new, lasting)
    ours = _outline(mine, shared)
    merged = merge_lines(before, ours, theirs, keep_both)
    expected = {
        **{name: text for name, text in in_new.items() if text != in_old.get(name)},
        **{name: text for name, text in in_mine.items() if text != in_old.get(name)},
    }
    with suppress(SyntaxError, LookupError):
        for name in shared:
            versions = in_old[name], in_mine[name], in_new[name]
            expected[name] = merge_function(name, *versions, notes)
        merged = splice_all(merged, {name: expected[name] for name in shared})
        for name in in_new.keys() & in_old.keys() - in_mine.keys():
            expected.pop(name, None)  # The student deleted it, or moved it elsewhere.
        merged = _with_what_it_still_needs(merged, mine)
        compile(merged, topic, "exec", dont_inherit=True)
        if expected.items() <= _functions(topic, merged).items():
            return merged
    notes.append(f"{topic}.py is NOT updated. Copy the corrections in by hand.")
    return mine


def _functions(topic: str, source: str) -> dict[str, str]:
    return {name: text_of(source, name) for name in defined_in(topic, source)}


def _outline(source: str, names: Iterable[str]) -> str:
    """Shrink each of the named functions to one line."""
    one_liners = {}
    for name in names:
        text = text_of(source, name)
        indent = text.removesuffix(text.lstrip())
        one_liners[name] = f"{indent}def {name.split('.')[-1]}(): '{name}'\n"
    return splice_all(source, one_liners)


def _with_what_it_still_needs(merged: str, mine: str) -> str:
    """Put back any import or helper that the correction drops, but the student uses."""
    while True:
        module = ast.parse(merged)
        used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
        missing = used.difference(*map(_defined_by, module.body))
        lost = [node for node in ast.parse(mine).body if _defined_by(node) & missing]
        if not lost:
            return merged
        # It goes as late as it can: just before the first statement that uses it.
        wanted = _defined_by(lost[0]) & missing
        user = next(
            statement
            for statement in module.body
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and node.id in wanted
        )
        lines = lines_of(merged)
        text = "".join(lines_of(mine)[first_line(lost[0]) : lost[0].end_lineno])
        lines.insert(first_line(user), text.rstrip() + "\n\n\n")
        merged = "".join(lines)


def _defined_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {each.asname or each.name.partition(".")[0] for each in names}
        case (
            ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
            | ast.Assign(targets=[ast.Name(id=name)])
            | ast.AnnAssign(target=ast.Name(id=name))
        ):
            return {name}
    return set()
