"""Answers that take no work, such as an argument handed back. They earn nothing."""

import ast

from autograder.course.homework import Homework
from autograder.course.solution_blocks import with_body
from coursekit.parts import find_function

_CONSTANTS = """
    None 0 0.0 1.0 True False float('inf') -float('inf') '' [] () {} set() [[]]
    ([],[]) (0.0,0.0) torch.tensor(0.0) torch.tensor([])
""".split()  # noqa: SIM905
_OF_ANY_ARGUMENT = ["{}", "copy.deepcopy({})"]
_OF_A_TENSOR = ["torch.zeros_like({})", "torch.ones_like({})", "{} * 0"]
_OF_A_COLLECTION = ["list({})", "len({})"]


def trivial_answers(homework: Homework, part: str) -> dict[str, str]:
    """Map each kind of answer, named alike for every part, to what `part` returns."""
    reference = homework.topic_of(part).reference
    function = find_function(ast.parse(reference), part)
    assert function
    signature = function.args
    arguments = [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]
    arguments = [each for each in arguments if each.arg != "self"]
    answers = {constant: constant for constant in _CONSTANTS}
    for number, argument in enumerate(arguments, start=1):
        for form in _forms(argument):
            answers[form.format(f"argument {number}")] = form.format(argument.arg)
    for count in range(2, len(arguments) + 1):
        names = ", ".join(each.arg for each in arguments[:count])
        answers[f"arguments 1 to {count}"] = names
    return answers


def returning(homework: Homework, results: dict[str, str]) -> dict[str, str]:
    """Return the topics of some parts, each part edited to return its expression."""
    edited: dict[str, str] = {}
    for part, result in results.items():
        topic = homework.topic_of(part)
        source = edited.get(topic.name, topic.reference)
        # Under another name, or given code above the block would lose its own import.
        imports = "import copy as _copy, torch as _torch"
        result = result.replace("copy.", "_copy.").replace("torch.", "_torch.")
        edited[topic.name] = with_body(source, part, f"{imports}\nreturn {result}")
    return edited


def _forms(argument: ast.arg) -> list[str]:
    """Leave out the forms that its annotation shows could only raise."""
    kind = ast.unparse(argument.annotation) if argument.annotation else "Tensor"
    if kind in ("int", "float", "bool", "int | None", "float | None"):
        return ["{}"]
    return _OF_ANY_ARGUMENT + (_OF_A_TENSOR if "Tensor" in kind else _OF_A_COLLECTION)
