"""Compile a module as separate statements, so that each can fail by itself."""

import __future__

import ast
import copy
import marshal
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from importlib.util import decode_source
from types import CodeType
from typing import Any, Self

from autograder.syntax.recovery import Damage, recover

ON_ERROR = "__skip_member__"  # The loader puts a function of this name in each module.
_DEFINITIONS = (
    ast.Import,
    ast.ImportFrom,
    ast.FunctionDef,
    ast.ClassDef,
    ast.Assign,
    ast.AnnAssign,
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


def compile_module(data: bytes, filename: str, skeleton: str = "") -> Module:
    try:
        source = decode_source(data)
        if "\0" in source:
            raise ValueError("it holds null bytes")
    except (SyntaxError, ValueError, LookupError) as error:
        advice = "Save it as plain text, with the encoding UTF-8."
        return Module("", [], [], f"Python cannot read it ({error}). {advice}")
    try:
        return Module(source, _statements(source, filename), [])
    except (SyntaxError, RecursionError, MemoryError):
        mended, damage = recover(source, skeleton)
        return Module(source, _statements(mended, filename), damage)


def _statements(source: str, filename: str) -> list[tuple[int, bool, CodeType]]:
    # Annotations are never evaluated, so a slip in one costs nothing.
    flags = __future__.annotations.compiler_flag
    return [
        (
            node.lineno,
            isinstance(node, _DEFINITIONS),
            compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True),
        )
        for statement in ast.parse(source, filename).body
        for node in _independent(statement)
    ]


def _independent(statement: ast.stmt) -> Iterator[ast.stmt]:
    """Keep one bad name in an import, or one bad method, from sinking the others."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            single = copy.copy(statement)
            single.names = [alias]
            yield single
        return
    if isinstance(statement, ast.ClassDef):
        statement.body = [_guarded(member) for member in statement.body]
    yield statement


def _guarded(member: ast.stmt) -> ast.stmt:
    if isinstance(member, ast.Expr) and isinstance(member.value, ast.Constant):
        return member
    place: dict[str, Any] = {"lineno": member.lineno, "col_offset": member.col_offset}
    name = ast.Name(ON_ERROR, ast.Load(), **place)
    skip = ast.Call(name, [ast.Constant(member.lineno, **place)], [], **place)
    handler = ast.ExceptHandler(None, None, [ast.Expr(skip, **place)], **place)
    return ast.Try([member], [handler], [], [], **place)
