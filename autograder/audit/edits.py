"""The one-edit changes that can be made to a node of Python's syntax tree."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Break: [ast.Continue],
    ast.Continue: [ast.Break],
}
_LOOK_ALIKES = """
    min/max minimum/maximum argmin/argmax amin/amax sum/mean any/all floor/ceil
    sigmoid/tanh sigmoid/logsigmoid sin/cos log/exp log/log2 softmax/log_softmax
    tril/triu zeros/ones zeros_like/ones_like cat/stack cumsum/cumprod gelu/relu
    append/extend startswith/endswith rand/randn index_add_/index_copy_
""".split()  # noqa: SIM905
# Without one of these calls, the code may well still run.
_OPTIONAL_CALLS = """
    abs clamp clamp_min clip clone copy deepcopy detach dropout exp flip log log_softmax
    lower masked_fill relu reversed set sigmoid softmax sorted sqrt strip tanh transpose
    tril triu
""".split()  # noqa: SIM905
_MODULES = {"torch", "F", "math", "np", "copy", "self"}
_ORDER_IS_FREE = {"min", "max", "minimum", "maximum"}
# The grader runs on the CPU, and gives lists of matching lengths.
_UNSEEN_KEYWORDS = {"device", "strict"}


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield each node that could stand in the place of `node`."""
    for kind in _OPERATORS.get(type(node), []):
        yield kind()
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (_number(value + 1), _number(value - 1))
        case ast.Constant(value=float(value)):
            yield _number(value + 1 if abs(value) <= 1 else 1 / value)
        case ast.Constant(value=str(value)):
            yield ast.Constant("" if value else " ")
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T" | "mT"):
            yield inner
        case ast.BinOp(left=left, op=op, right=right):
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div | ast.FloorDiv | ast.MatMult | ast.Pow):
                yield _changed(node, left=right, right=left)
        case ast.BoolOp(values=values):
            yield from values
        case ast.If() | ast.IfExp():
            for always in (True, False):
                yield _changed(node, test=ast.Constant(always))
        case ast.comprehension(ifs=[_, *others]):
            yield _changed(node, ifs=others)
        case ast.Slice(lower=lower, upper=upper):
            if lower:
                yield _changed(node, lower=None)
            if upper:
                yield _changed(node, upper=None)
        case ast.Call():
            yield from _other_calls(node)
        case ast.AugAssign(target=target, value=value):
            yield ast.copy_location(ast.Assign([target], value), node)
    if isinstance(node, ast.stmt) and not isinstance(node, ast.If | ast.FunctionDef):
        yield ast.Pass()


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    function, arguments = call.func, call.args
    field = "attr" if isinstance(function, ast.Attribute) else "id"
    name = getattr(function, field, None)
    for pair in (each.split("/") for each in _LOOK_ALIKES):
        if name in pair:
            other = pair[1 - pair.index(name)]
            yield _changed(call, func=_changed(function, **{field: other}))
    if name in _OPTIONAL_CALLS:
        owner = getattr(function, "value", None)
        is_method = owner and ast.unparse(owner) not in _MODULES
        yield from [owner] if owner and is_method else arguments[:1]
    if len(arguments) > 1 and name not in {*_ORDER_IS_FREE, "transpose"}:
        yield _changed(call, args=[arguments[1], arguments[0], *arguments[2:]])
    for keyword in call.keywords:
        if keyword.arg not in _UNSEEN_KEYWORDS:
            others = [each for each in call.keywords if each is not keyword]
            yield _changed(call, keywords=others)


def _number(value: float) -> ast.AST:
    return ast.parse(repr(value), mode="eval").body  # −1 is an operator and a constant.


def _changed(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
