"""Read which built-ins each part may not call, from its hidden grader's `BLOCKED`."""

import ast
import json
from typing import Any

from autograder.course.homework import Homework, Topic
from autograder.course.solution_blocks import solution_of
from autograder.errors import CourseError
from coursekit.parts import Ban

_TABLE = "BLOCKED"


def bans_of(homework: Homework) -> dict[str, tuple[Ban, ...]]:
    """Map each part that has bans to them."""
    blocked = {
        part: functions
        for topic in homework.topics.values()
        for part, functions in blocked_in(homework, topic).items()
    }
    bans = {}
    for part, functions in blocked.items():
        called = _parts_called_by(part, homework)
        bans[part] = tuple(
            Ban(name, tuple(x for x in called if name not in blocked.get(x, ())))
            for name in functions
        )
    return bans


def bans_as_json(homework: Homework) -> str:
    """Write the bans as `coursekit.parts.read_bans` reads them."""
    table = {
        part: {ban.function: ban.allowed_in for ban in bans}
        for part, bans in bans_of(homework).items()
    }
    return json.dumps(table, indent=2) + "\n"


def blocked_in(homework: Homework, topic: Topic) -> dict[str, list[str]]:
    """Read a topic's table. Only the statements that make it run, so no torch loads."""
    file = homework.grader_file(topic.name)
    if not file.exists() or _TABLE.encode() not in (source := file.read_bytes()):
        return {}
    found: dict[str, Any] = {"__name__": file.stem, "__file__": str(file)}
    try:
        needed = _statements_for(_TABLE, ast.parse(source).body)
        exec(compile(ast.Module(needed, []), file, "exec"), found)
        table = {part: list(each) for part, each in found.get(_TABLE, {}).items()}
    except Exception as error:
        raise CourseError(f"{_TABLE} in {file.name} cannot be read.") from error
    if unknown := table.keys() - topic.parts:
        raise CourseError(
            f"{_TABLE} names {min(unknown)}, which is not a part of {topic.name}."
        )
    return table


def _statements_for(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Keep those that may set or change `name`, or anything that it is made from."""
    names = {name}
    while True:
        kept = [each for each in statements if _may_set(each) & names]
        used = {name for each in kept for name in _names_in(each)}
        if used <= names:
            return kept
        names |= used


def _may_set(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {each.asname or each.name.partition(".")[0] for each in aliases}
        case ast.Assign(targets):
            return {name for each in targets for name in _names_in(each)}
    return _names_in(statement)


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _parts_called_by(part: str, homework: Homework) -> list[str]:
    """List the other parts that its solution calls by name, in reach of its topic."""
    topic = homework.topic_of(part)
    called = {
        ast.unparse(node.func).rpartition(".")[2]
        for node in ast.walk(ast.parse(solution_of(topic.reference, part)))
        if isinstance(node, ast.Call)
    }
    return [
        other
        for other in homework.parts
        if other != part
        and other.rpartition(".")[2] in called
        and other.partition(".")[0] in (topic.name, *topic.siblings)
    ]
