"""Classroom 50 and GitHub Classroom: clones named `<prefix>-<username or team>`.

Only the roster can say where the prefix ends, so clones are read as plain folders.
They have no time: a commit's date, and so any that is copied from it, is the student's
to set.
"""

import re
from collections import defaultdict
from collections.abc import Collection

from autograder.platforms.base import Platform
from autograder.platforms.people import (
    EMAIL,
    SID,
    Person,
    RosterRow,
    id_key,
    squashed,
)
from autograder.platforms.sheets import Line, Sheet, heading

_USERNAME = ["GitHub username", "GitHub login", "GitHub"]


class Classroom(Platform):
    name = "Classroom"
    id_kind = "github"

    def roster_columns(self, sheet: Sheet | None) -> dict[str, list[str]]:
        """Classroom 50's `username` is GitHub's, and may be another student's login."""
        if not sheet or any(map(sheet.has, _USERNAME)):
            return {self.id_kind: _USERNAME}
        if any(re.search("[A-Za-z]", line["github_id"]) for line in sheet.lines):
            return {self.id_kind: ["GitHub ID"]}  # Staff's word for a username.
        is_own = sheet.has("github_id") or sheet.has("submission_tag")
        return {self.id_kind: ["Username"] if is_own else []}

    def roster_ids(self, line: Line) -> dict[str, str]:
        """GitHub Classroom's `identifier` is whatever staff chose to list."""
        text = line["identifier"]
        if not text or heading("github_username") not in line.cells:
            return {}
        if re.fullmatch(r"\S+@\S+", text) and not line["Email"]:
            return {EMAIL: text}
        if text.isdigit() and not (line["SID"] or line["Student ID"]):
            return {SID: text}
        return {"classroom_identifier": text}

    def folder_owners(
        self, names: Collection[str], rows: Collection[RosterRow], assignment: str
    ) -> dict[str, Person]:
        rows = [row for row in rows if row.person.id(self.id_kind)]
        users = {row.person.id(self.id_kind).casefold() for row in rows}
        teams = {_team_key(row.team) for row in rows if row.team}
        owners: dict[str, dict[str, Person]] = defaultdict(dict)  # By prefix and name.
        for name in names:
            for prefix, rest in _splits(name):
                user = rest if rest in users else ""
                # `student-1` is not team 1's.
                may_be_team = not rest.isdigit() or prefix.endswith(("group-", "team-"))
                team = rest if may_be_team and _team_key(rest) in teams else ""
                if user or team:
                    owners[prefix][name] = Person.of(team, github=user)
        sure = _sure_prefixes(owners, assignment)
        return {name: each for prefix in sure for name, each in owners[prefix].items()}


def _splits(name: str) -> list[tuple[str, str]]:
    """List each way to part a name at a hyphen.

    >>> _splits("HW1-a-b")
    [('hw1-', 'a-b'), ('hw1-a-', 'b')]
    """
    name = name.casefold()
    return [(name[: x.end()], name[x.end() :]) for x in re.finditer("-", name)]


def _team_key(name: str) -> str:
    return id_key(squashed(name))


def _sure_prefixes(owners: dict[str, dict[str, Person]], assignment: str) -> list[str]:
    """Keep those that are the class's, and not part of someone's username.

    `hw1-a-b` is not b's if `hw1-c` is c's. Nor does one folder prove its own prefix,
    unless that ends in the assignment's name.
    """
    endings = squashed(assignment), squashed(assignment.partition("_")[0])

    def evidence(prefix: str) -> tuple[int, bool]:
        return len(owners[prefix]), squashed(prefix).endswith(endings)

    def beats(prefix: str, other: str) -> bool:
        explained = (name.casefold() for name in owners[other])
        covers = all(name.startswith(prefix) for name in explained)
        return covers and evidence(prefix) > evidence(other)

    def is_sure(prefix: str) -> bool:
        rivals = (x for x in owners if x.startswith(prefix) or prefix.startswith(x))
        return all(beats(prefix, other) for other in rivals if other != prefix)

    return [x for x in owners if evidence(x) > (1, False) and is_sure(x)]
