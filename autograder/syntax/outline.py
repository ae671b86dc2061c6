"""List a module's top-level statements, with the names that each one sets and uses."""

import ast
import copy
import re
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from autograder.syntax.recovery import Damage, recover
from coursekit.parts import functions
from coursekit.splice import first_line


@dataclass(frozen=True)
class Function:
    """A function or a method, however it was written."""

    text: str
    parameters: tuple[str, ...] | None = None  # None if they cannot be told.
    required: int = 0  # How many of them have no default.
    # Its body, less its docstring, comments and layout. Empty if it does nothing.
    code: str = ""
    body: str = ""  # The same lines, as they were written.


@dataclass(frozen=True, eq=False)
class Statement:
    line: int
    text: str
    sets: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()  # As `table[key] = 0` changes `table`.
    uses: frozenset[str] = frozenset()
    imports: str = ""  # The dotted name, if the statement is an import.
    functions: dict[str, Function] = field(default_factory=dict)  # By qualified name.
    is_definition: bool = False  # A `def` or a `class`.


@lru_cache(maxsize=256)  # Many of a class's files are the release's own.
def outline(source: str, skeleton: str = "") -> tuple[Statement, ...]:
    """A syntax error spoils only its own statement. `skeleton` is as for `recover`.

    >>> [sorted(each.uses) for each in outline("a = b\\ndef f(x): return x + a")]
    [['b'], ['a']]
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            return tuple(_statements(source, source, []))
        except (SyntaxError, RecursionError, MemoryError):
            return tuple(_statements(source, *recover(source, skeleton)))


def needed_by(
    wanted: Iterable[Statement],
    statements: Sequence[Statement],
    provided: Collection[str] = (),
) -> list[Statement]:
    """Return `wanted`, and all that makes the names they use, in the order written.

    >>> module = outline("a = 1\\nb = 2\\nprint(a)\\nc = a")
    >>> [each.text for each in needed_by(module[-1:], module)]
    ['a = 1', 'c = a']
    """
    libraries = {name for each in statements if each.imports for name in each.sets}
    makers: dict[str, list[Statement]] = {}
    for statement in statements:
        # Calling `torch.save` does not make `torch`.
        for name in statement.sets | (statement.changes - libraries):
            makers.setdefault(name, []).append(statement)
    needed = set(wanted)
    pending = list(needed)
    while pending:
        for name in pending.pop().uses.difference(provided):
            new = [each for each in makers.pop(name, []) if each not in needed]
            needed.update(new)
            pending += new
    return [each for each in statements if each in needed]


def one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Split an import of several names. Any other statement stays whole."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    singles = [copy.copy(node) for _ in node.names]
    for single, alias in zip(singles, node.names, strict=True):
        single.names = [alias]
    return [*singles]


def _statements(
    source: str, repaired: str, damage: list[Damage]
) -> Iterator[Statement]:
    lines, body = source.split("\n"), ast.parse(repaired).body
    stops = [*map(first_line, body[1:]), len(lines)]
    for node, stop in zip(body, stops, strict=False):
        start = first_line(node)
        errors = [each for each in damage if start < each.line <= stop]
        text = "\n".join(lines[start : stop if errors else node.end_lineno])
        for single in one_name_each(node):
            yield _statement(single, text, _functions(single, lines), errors)


def _statement(
    node: ast.stmt, text: str, found: dict[str, Function], errors: list[Damage]
) -> Statement:
    code = ast.unparse(node)
    table = symtable.symtable(code, "<statement>", "exec")
    sets = {each.get_name() for each in table.get_symbols() if each.is_local()}
    uses = set(_globals_used(table))
    if isinstance(node, ast.Import | ast.ImportFrom):
        owner = getattr(node, "module", None) or ""
        name = f"{owner}.{node.names[0].name}".lstrip(".")
        return Statement(node.lineno, code, frozenset(sets), imports=name)
    for qualname in filter(None, (each.qualname for each in errors)):
        found[qualname] = Function(text, code=text)
        sets.add(qualname.partition(".")[0])
        uses.update(re.findall(r"\w+", text))
    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return Statement(
        node.lineno,
        text,
        frozenset(sets),
        frozenset(() if is_definition else _changed(node)),
        frozenset(uses),
        functions=found,
        is_definition=is_definition or bool(errors and found),
    )


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _globals_used(inner)


def _changed(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case (
                ast.Attribute(value, ctx=ast.Store())
                | ast.Subscript(value, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(value)))
            ):
                while isinstance(value, ast.Attribute | ast.Subscript):
                    value = value.value
                if isinstance(value, ast.Name):
                    yield value.id


def _functions(statement: ast.stmt, lines: list[str]) -> dict[str, Function]:
    """Find the definitions, and the usual ways to add a method to a class."""
    match statement:
        case ast.Assign([ast.Name() as target], ast.Lambda()) | ast.Assign(
            [ast.Attribute() as target], ast.Name() | ast.Lambda()
        ):
            return {ast.unparse(target): _assigned(statement)}
        case ast.Expr(ast.Call(ast.Name("setattr"), [owner, ast.Constant(name), _])):
            return {f"{ast.unparse(owner)}.{name!s}": _assigned(statement)}
        case ast.FunctionDef(
            name, decorator_list=[ast.Call(args=[ast.Name(home)])]
        ) if (statement.args.args and statement.args.args[0].arg == "self"):
            return {f"{home}.{name}": _function(statement, lines)}
    found = functions(ast.Module([statement], []))
    return {qualname: _function(node, lines) for qualname, node in found.items()}


def _assigned(statement: ast.stmt) -> Function:
    code = ast.unparse(statement)
    return Function(code, code=code)


def _function(node: ast.FunctionDef, lines: list[str]) -> Function:
    work = list(filter(_does_work, node.body))
    return Function(
        text="\n".join(lines[first_line(node) : node.end_lineno]),
        parameters=tuple(each.arg for each in node.args.args),
        required=len(node.args.args) - len(node.args.defaults),
        code="\n".join(map(ast.unparse, work)),
        body="\n".join(lines[work[0].lineno - 1 : work[-1].end_lineno] if work else []),
    )


def _does_work(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return False
        case ast.Raise():
            return "NotImplementedError" not in ast.unparse(statement)
    return True
