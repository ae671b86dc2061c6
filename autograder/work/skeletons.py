"""What a topic's skeleton says of its parts, by which they are known elsewhere."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from autograder.course.homework import Homework, Topic
from autograder.syntax.outline import Function, outline


def qualname_of(part: str) -> str:
    return part.partition(".")[2]


def owner_of(part: str) -> str:
    """Name the function that is the part, or the class that has it."""
    return part.split(".")[1]


@cache
def definitions(topic: Topic) -> frozenset[str]:
    """Name the functions and classes of a topic, given ones included."""
    return frozenset(re.findall(r"^(?:def|class) (\w+)", topic.skeleton, re.M))


@cache
def all_names(topic: Topic) -> frozenset[str]:
    """Name those, and its imports and constants too."""
    return frozenset().union(*(each.sets for each in outline(topic.skeleton)))


@cache
def from_siblings(topic: Topic) -> frozenset[str]:
    statements = outline(topic.skeleton)
    imports = (s for s in statements if s.imports.split(".")[0] in topic.siblings)
    return frozenset().union(*(each.sets for each in imports))


def stub(topic: Topic, qualname: str) -> Function:
    found = (each.functions.get(qualname) for each in outline(topic.skeleton))
    return next(filter(None, found), Function(""))


def shares_a_parameter(function: Function, given: Function) -> bool:
    return bool({*(function.parameters or ())} & {*(given.parameters or ())} - {"self"})


def is_called_alike(function: Function, given: Function) -> bool:
    """Tell a part with a changed signature from a function that only has its name."""
    if function.parameters is None or given.parameters is None:
        return True
    if ("self" in function.parameters) != ("self" in given.parameters):
        return False
    fits = function.required <= len(given.parameters) <= len(function.parameters)
    return fits or shares_a_parameter(function, given)


def is_written_in(text: str, topic: Topic, part: str) -> bool:
    """Tell if a text, which need not parse, has a `def` that could be the part's."""
    found = _signatures("".join(text.split()), part.rpartition(".")[2])
    return any(is_called_alike(each, stub(topic, qualname_of(part))) for each in found)


def _signatures(letters: str, name: str) -> Iterator[Function]:
    for found in re.finditer(rf"def{name}\(([^)]{{0,2000}})", letters):
        plain = re.sub(r"\[[^:=]*\]", "", found[1])  # Annotations have commas too.
        names = tuple(re.findall(r"(?:^|,)\d*(\w+)", plain))
        yield Function(found[0], names, required=len(names) - plain.count("="))


def may_hold_parts(text: str, homework: Homework) -> bool:
    """Tell, without parsing it, that a text is worth a closer look."""
    return any(mentions(text, each, ()) for each in homework.topics.values())


def mentions(text: str, topic: Topic, but: Collection[str]) -> bool:
    """Look for a top-level definition of a part, but not of one with these names."""
    for part in topic.parts:
        owner = owner_of(part)
        if owner in text and owner not in but:
            defined = rf"^((def|class) +|@\w+\(|setattr\(){owner}\b"
            if re.search(rf"{defined}|^([\w.]+\.)?{qualname_of(part)} *=", text, re.M):
                return True
    return False
