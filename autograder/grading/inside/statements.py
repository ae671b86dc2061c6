"""Compile a module as separate statements, so that each can fail by itself."""

import __future__

import ast
import marshal
from dataclasses import astuple, dataclass
from pathlib import PurePosixPath
from types import CodeType
from typing import Any, Self

from autograder.syntax.outline import one_name_each
from autograder.syntax.recovery import Damage, recover
from coursekit.parts import functions

# The loader puts a function and a set in each module, by these names.
ON_ERROR, REACHED = "__skip_member__", "__reached__"
_DEFINITIONS = (
    ast.Import,
    ast.ImportFrom,
    ast.FunctionDef,
    ast.ClassDef,
    ast.Assign,
    ast.AnnAssign,
    ast.If,
    ast.Try,
)


@dataclass(frozen=True)
class Module:
    source: str
    statements: list[tuple[int, bool, CodeType]]  # Line, whether it defines, code.
    damage: list[Damage]
    unreadable: str = ""

    def to_bytes(self) -> bytes:
        damage = [astuple(each) for each in self.damage]
        return marshal.dumps((self.source, self.statements, damage, self.unreadable))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        source, statements, damage, unreadable = marshal.loads(data)
        return cls(source, statements, [Damage(*each) for each in damage], unreadable)


def compile_module(source: str, filename: str, skeleton: str = "") -> Module:
    try:
        return Module(source, _statements(source, filename), [])
    except (SyntaxError, RecursionError, MemoryError):
        repaired, damage = recover(source, skeleton)
        return Module(source, _statements(repaired, filename), damage)


def _statements(source: str, filename: str) -> list[tuple[int, bool, CodeType]]:
    # Annotations are never evaluated, so a slip in one costs nothing.
    flags = __future__.annotations.compiler_flag
    tree = ast.parse(source, filename)
    for qualname, function in functions(tree).items():
        _record_calls(function, f"{PurePosixPath(filename).stem}.{qualname}")
    return [
        (
            node.lineno,
            isinstance(node, _DEFINITIONS),
            compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True),
        )
        for statement in tree.body
        for node in _independent(statement)
    ]


def _record_calls(function: ast.FunctionDef, name: str) -> None:
    """Have a function record that it ran. A trace function would double its time."""
    place: dict[str, Any] = {"lineno": function.lineno, "col_offset": 0}
    add = ast.Attribute(
        ast.Name(REACHED, ast.Load(), **place), "add", ast.Load(), **place
    )
    call = ast.Call(add, [ast.Constant(name, **place)], [], **place)
    has_docstring = ast.get_docstring(function, clean=False) is not None
    function.body.insert(has_docstring, ast.Expr(call, **place))


def _independent(statement: ast.stmt) -> list[ast.stmt]:
    """Keep one bad name in an import, or one bad method, from sinking the others."""
    if isinstance(statement, ast.ClassDef):
        statement.body = [_guarded(member) for member in statement.body]
    return one_name_each(statement)


def _guarded(member: ast.stmt) -> ast.stmt:
    if isinstance(member, ast.Expr) and isinstance(member.value, ast.Constant):
        return member
    place: dict[str, Any] = {"lineno": member.lineno, "col_offset": member.col_offset}
    name = ast.Name(ON_ERROR, ast.Load(), **place)
    skip = ast.Call(name, [ast.Constant(member.lineno, **place)], [], **place)
    handler = ast.ExceptHandler(None, None, [ast.Expr(skip, **place)], **place)
    return ast.Try([member], [handler], [], [], **place)
