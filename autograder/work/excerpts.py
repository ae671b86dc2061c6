"""Take a topic's parts out of a notebook or a script that has much else in it."""

import builtins
from collections.abc import Collection

from autograder.syntax.outline import Statement, needed_by
from autograder.work.drafts import Draft
from autograder.work.skeletons import all_names, definitions, from_siblings, owner_of

_MOST_READINGS, _MOST_STOPS = 4, 50


def excerpt(draft: Draft, parts: Collection[str]) -> str:
    """Return code that, at the end of the topic's module, defines `parts`.

    It has what they use and nothing else, so no experiment in a notebook is run.
    """
    return _excerpt(draft, parts, _usable(draft))


def other_excerpts(draft: Draft, parts: Collection[str]) -> list[str]:
    """Return the other ways to read the script that give other code.

    Its own versions of other topics' code may be the ones meant. And cells run in any
    order, so the last definition of a name may not be.
    """
    statements = _usable(draft)
    readings = [_excerpt(draft, parts, statements, stands_alone=True)]
    stops = [n for n, each in enumerate(statements, 1) if _defines(draft, each, parts)]
    for stop in reversed(stops[-_MOST_STOPS:]):
        before = statements[:stop]
        known = all_names(draft.topic).difference(definitions(draft.topic))
        known = known.union(vars(builtins), *(_made(each) for each in before))
        after = [each for each in statements[stop:] if known.isdisjoint(_made(each))]
        readings.append(_excerpt(draft, parts, before + after))
    chosen = _excerpt(draft, parts, statements)
    return [each for each in dict.fromkeys(readings) if each != chosen][:_MOST_READINGS]


def _made(statement: Statement) -> set[str]:
    return {*statement.functions} or {*statement.sets}


def _defines(draft: Draft, statement: Statement, parts: Collection[str]) -> bool:
    return any(part in parts for part, _ in draft.parts_in(statement))


def _excerpt(
    draft: Draft,
    parts: Collection[str],
    statements: list[Statement],
    stands_alone: bool = False,
) -> str:
    own, owners = definitions(draft.topic), set(map(owner_of, parts))
    helpers = own.difference(map(owner_of, draft.topic.parts))
    wanted = [
        each
        for each in statements
        if each.sets & (owners | helpers) or _defines(draft, each, parts)
    ]
    provided = own - owners - helpers
    provided |= frozenset() if stands_alone else from_siblings(draft.topic)
    needed = needed_by(wanted, statements, provided)
    used = {name for each in needed for name in each.uses}
    given = all_names(draft.topic).union(vars(builtins))
    lacking = used.difference(given, *(each.sets for each in needed))
    if lacking.difference(_homes(draft)):
        needed = [x for x in statements if x in needed or x.imports.endswith("*")]
    homes = _homes(draft)
    # These come last, in case that other topic imports this one.
    imports = [f"from .{homes[x]} import {x}" for x in sorted(lacking & homes.keys())]
    heading = f"# From {str(draft.script.file)!r}:"
    return "\n".join(["", heading, *(each.text for each in needed), *imports, ""])


def _homes(draft: Draft) -> dict[str, str]:
    """Map each function and class of the homework to its topic."""
    topics = draft.homework.topics.values()
    return {name: each.name for each in topics for name in definitions(each)}


def _usable(draft: Draft) -> list[Statement]:
    """Leave out what would undo the skeleton, such as `loss = loss(x)` or `sum = 0`."""
    own, homes = definitions(draft.topic), _homes(draft)
    given = all_names(draft.topic).union(vars(builtins))

    def is_usable(statement: Statement) -> bool:
        if statement.imports:
            *_, module, _ = ["", *statement.imports.split(".")]
            is_ours = module in draft.homework.topics and statement.sets <= homes.keys()
            return not is_ours and own.isdisjoint(statement.sets)
        if parts := list(draft.parts_in(statement)):
            return any(draft.is_started(*pair) for pair in parts)
        if statement.is_definition:
            functions = statement.functions.items()
            return all(draft.is_meant(*pair) for pair in functions if pair[0] in own)
        return given.isdisjoint(statement.sets)

    return list(filter(is_usable, draft.statements))
