"""Decide a test from the reference's run of it, which costs far less than pytest."""

from dataclasses import replace

from autograder.grading.cases import Case
from autograder.grading.plugin import Verdict
from autograder.grading.trial import Ask, Seed


def replay(case: Case, seed: Seed, reference_run: Verdict, ask: Ask) -> Verdict | None:
    """Return what pytest would, or None if the test itself has something to judge.

    `compare` tells a test nothing, so it makes the same probes as for the reference
    until it observes another answer.
    """
    if reference_run.leaderboard_value is not None:
        return None
    exchanges, fault = [], ""
    for earlier in reference_run.exchanges:
        got = ask(earlier.probe)
        exchange = earlier if got is earlier.got else replace(earlier, got=got)
        if exchange.observed and exchange is not earlier:
            return None
        exchanges.append(exchange)
        fault = fault or exchange.fault
        if fault and (got.lost or not seed.is_thorough):
            break
    if fault and case.sets_its_score:
        return None
    return Verdict(0.0 if fault else 1.0, fault.strip(), tuple(exchanges))
