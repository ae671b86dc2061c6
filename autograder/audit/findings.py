"""What an audit has found, and whether that is good enough."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum


class Check(Enum):
    """A column of the table: its heading, what it counts, and the share that must."""

    UNDONE = "undone", "undone or empty parts earn nothing and cost only themselves", 1
    TRIVIAL = "trivial", "answers that take no work earn nothing", 1
    RIGHT = "right", "right answers to a part pass, the reference among them", 1
    CAUGHT = "caught", "catalogued mistakes lose points on their own part alone", 1
    NAMED = "named", "catalogued mistakes are named", 0.9
    PUBLIC = "public", "catalogued mistakes are named by the public tests too", 0.9
    AGREE = "agree", "public hints to mutants are the hidden tests' hints too", 1
    MUTANTS = "mutants", "mutants lose points, not counting the equivalent ones", 0.98
    STEADY = "seeds", "right answers and mistakes get one verdict on every seed", 1
    TESTS = "tests", "hidden tests reject a wrong value from some mutant or mistake", 1

    def __init__(self, heading: str, counts: str, least: float) -> None:
        self.heading, self.counts, self.least = heading, counts, least


@dataclass
class Tally:
    good: int = 0
    tried: int = 0

    def __str__(self) -> str:
        return f"{self.good}/{self.tried}" if self.tried else "-"


@dataclass
class Findings:
    parts: list[str]
    tallies: dict[tuple[Check, str], Tally] = field(
        default_factory=lambda: defaultdict(Tally)
    )
    misses: dict[Check, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)  # Any one of these fails the audit.
    scores: dict[str, float] = field(default_factory=dict)
    equivalents: list[tuple[str, str, str]] = field(default_factory=list)

    def count(self, check: Check, part: str, good: bool, otherwise: str) -> None:
        tally = self.tallies[check, part]
        tally.good += good
        tally.tried += 1
        if not good:
            self.misses[check].append(f"{part}: {otherwise}")

    def total(self, check: Check) -> Tally:
        tallies = [self.tallies[check, part] for part in self.parts]
        return Tally(sum(t.good for t in tallies), sum(t.tried for t in tallies))

    def holds(self, check: Check) -> bool:
        total = self.total(check)
        return total.good >= check.least * total.tried

    @property
    def passed(self) -> bool:
        return not self.faults and all(map(self.holds, Check))
