"""Which parts a homework has, what they may not call, and which are still undone."""

import ast
import json
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

LIST_OF_PARTS = "parts.json"
LIST_OF_BANS = "tests/bans.json"
NOT_STARTED = "not started"


@dataclass(frozen=True)
class Topic:
    """One module of a homework. `status` is "required", "extra" or "practice"."""

    name: str
    status: str
    parts: list[str]


@dataclass(frozen=True, order=True)
class Ban:
    """A built-in that a part may not call, except through a part in `allowed_in`."""

    function: str
    allowed_in: tuple[str, ...] = ()


def read_topics(homework: Path) -> list[Topic]:
    text = (homework / LIST_OF_PARTS).read_text(encoding="utf-8")
    return [Topic(**entry) for entry in json.loads(text)]


def read_bans(homework: Path) -> dict[str, list[Ban]]:
    """Map each part that has bans to them."""
    file = homework / LIST_OF_BANS
    table = json.loads(file.read_bytes()) if file.exists() else {}
    return {
        part: [Ban(function, tuple(parts)) for function, parts in bans.items()]
        for part, bans in table.items()
    }


def hints_file(topic: str) -> str:
    """Name the table of a topic's typical mistakes, within the homework's folder."""
    return f"tests/hints/{topic}.json"


def functions(module: ast.Module) -> dict[str, ast.FunctionDef]:
    """Map `name` to each function of a module, and `Class.name` to each method."""
    found = {}
    for node in module.body:
        prefix, members = "", [node]
        if isinstance(node, ast.ClassDef):
            prefix, members = f"{node.name}.", node.body
        for member in members:
            if isinstance(member, ast.FunctionDef):
                found[prefix + member.name] = member
    return found


def find_function(module: ast.Module, part: str) -> ast.FunctionDef | None:
    """Find a part, such as `attention.causal_mask`, in its topic's module."""
    return functions(module).get(part.partition(".")[2])


def undone_parts(homework: Path, topic: Topic) -> dict[str, str]:
    """Map each part of `topic` that cannot work yet to the reason."""
    file = homework / f"{topic.name}.py"
    try:
        module = ast.parse(decode_source(file.read_bytes()))
    except FileNotFoundError:
        return dict.fromkeys(topic.parts, f"{file.name} is missing")
    except (SyntaxError, ValueError) as error:
        return dict.fromkeys(topic.parts, f"{file.name} does not parse: {error}")
    reasons = {}
    for part in topic.parts:
        function = find_function(module, part)
        if function is None:
            reasons[part] = f"not found in {file.name}"
        elif _reaches_stub(function):
            reasons[part] = NOT_STARTED
    return reasons


def _reaches_stub(function: ast.FunctionDef) -> bool:
    """Tell whether the skeleton's `raise` is still there, with no `return` above."""
    for statement in function.body:
        if _always_returns(statement):
            break
        if ast.unparse(statement).startswith("raise NotImplementedError"):
            return True
    return False


def _always_returns(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(body=[*_, then], orelse=[*_, otherwise]):
            return _always_returns(then) and _always_returns(otherwise)
        case ast.With(body=[*_, last]):
            return _always_returns(last)
    return isinstance(statement, ast.Return)
