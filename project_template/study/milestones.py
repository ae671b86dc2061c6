"""List what a milestone lacks. Whether what is there is good, people must judge."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from study.config import Config
from study.results import Json

FEWEST_SEEDS = 3
TALK_MINUTES = (15, 20)


def lacks(
    milestone: str, config: Config, results: Json, facts: list[dict[str, Any]]
) -> Iterator[str]:
    yield from _in_the_design(config, results)
    yield from _in_the_runs(milestone, config, results)
    yield from _in_the_writing(facts)
    if milestone == "slides":
        minutes = sum(fact.get("minutes", 0) for fact in facts)
        low, high = TALK_MINUTES
        if not low <= minutes <= high:
            talk = f"The talk takes {low} to {high}."
            yield f"The slides add up to {minutes:g} minutes. {talk}"


def _in_the_design(config: Config, results: Json) -> Iterator[str]:
    if config.question.startswith("Example:") or not config.question.strip():
        yield "Put a `question` of your own in the config."
    if not results["data"]["credit"]:
        yield "Say who made the data, and under what licence, with `credit` in [data]."
    if not config.compare:
        yield "List in `compare` the pairs of methods that answer your question."


def _in_the_runs(milestone: str, config: Config, results: Json) -> Iterator[str]:
    kinds = {method["settings"]["kind"] for method in results["methods"]}
    if "trivial" not in kinds:
        yield 'Run a baseline of kind "trivial".'
    if milestone == "proposal":
        return
    if kinds <= {"trivial", "linear"}:
        yield "Run a method beyond the baselines."
    if milestone == "progress":
        return
    if results["unfinished"]:
        yield f"Finish the runs of: {', '.join(results['unfinished'])}."
    if results["split"] != "test":
        yield "Once the design is final, score test: python -m study run --test"
    if len(config.seeds) < FEWEST_SEEDS:
        yield f"Use at least {FEWEST_SEEDS} `seeds`."


def _in_the_writing(facts: list[dict[str, Any]]) -> Iterator[str]:
    open_questions = Counter(fact["todo"] for fact in facts if "todo" in fact)
    for section, count in open_questions.items():
        yield f'Answer and remove {count} todo{"s" * (count > 1)} in "{section}".'
    yield from dict.fromkeys(fact["lacks"] for fact in facts if "lacks" in fact)
