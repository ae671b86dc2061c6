"""Put an audit's findings in a table by part, and in words."""

import textwrap
from collections.abc import Iterator

from autograder.audit.findings import Check, Findings


def describe(findings: Findings) -> str:
    sections = [_table(findings), _misses(findings), _totals(findings)]
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in sections)))


def _table(findings: Findings) -> Iterator[str]:
    width = max(map(len, findings.parts))
    yield " " * width + "".join(f"{check.heading:>9}" for check in Check)
    for part in findings.parts:
        cells = (f"{findings.tallies[check, part]!s:>9}" for check in Check)
        yield f"{part:{width}}{''.join(cells)}"


def _misses(findings: Findings) -> Iterator[str]:
    lists = {
        "Mutants that are ruled equivalent": [
            f"{part}: {name}\n  {reason}" for part, name, reason in findings.equivalents
        ],
        **{f'Missed in "{check.heading}"': findings.misses[check] for check in Check},
        "Faults": findings.faults,
    }
    for heading, lines in lists.items():
        if lines:
            yield f"{heading}:"
            yield from (textwrap.indent(line, "  ") for line in sorted(lines))


def _totals(findings: Findings) -> Iterator[str]:
    reference, skeleton = findings.scores["reference"], findings.scores["skeleton"]
    yield f"The reference scores {reference:g}, and the skeleton {skeleton:g}."
    for check in Check:
        if (total := findings.total(check)).tried:
            verdict = "ok" if findings.holds(check) else "SHORT"
            need = f" ({check.least:.0%} must)" if check.least < 1 else ""
            yield f"{verdict:6}{check.heading:8}{total!s:>10}  {check.counts}{need}"
    yield f"Mutants that are ruled equivalent: {len(findings.equivalents)}."
    yield "The audit passes." if findings.passed else "The audit FAILS."
