"""Gradescope's `results.json`: previews for now, and the grade once it is published.

Students always see the top-level `output`. They see the total only when no entry is
kept from them, so every result with a grade has an entry that waits for publication.
"""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from autograder.course.homework import Homework
from autograder.exports.results import DEADLINE_STANDS, make_results
from autograder.gradescope.metadata import (
    HISTORY,
    NO_SCORE,
    Allowance,
    Lateness,
    Tested,
)
from autograder.grading.grades import VISIBILITIES, Grade, PartGrade
from autograder.grading.headlines import under_headline, verdict

Json = dict[str, Any]

# No score either, but its student has not been told. Like NO_SCORE, it is only a sign.
HELD_IN_SECRET = -2
STOPPED = "The grader was stopped. It may have run out of memory."
_PUBLISHED = "after_published"
_PREVIEW_NAMES = {
    "visible": "Preview",
    "after_due_date": "Preview after the last due date",
}
_ABOUT_PREVIEWS = (
    "This preview uses your code alone. In your grade, a part that builds on a failed "
    "one is also tested with our version of that one, so it may still earn its points."
)


def previews_for(homework: Homework) -> tuple[str, ...]:
    """List the visibilities that the settings allow before grades are published."""
    soonest = VISIBILITIES.index(homework.settings.gradescope.visibility)
    return VISIBILITIES[soonest : VISIBILITIES.index(_PUBLISHED)]


def not_graded(reason: str) -> Json:
    text = (
        f"NOT GRADED. {reason}\nThe number that Gradescope shows for it is not a "
        "score. Submit again, and if you see this again, tell staff. " + DEADLINE_STANDS
    )
    return _results(NO_SCORE, text, []) | {"extra_data": {"not_graded": reason}}


def held(grade: Grade, homework: Homework) -> Json:
    """Return "not graded", with the score so far where only staff see it."""
    facts = make_results(grade, homework, source="Gradescope").extra_data
    words = f"Before any late penalty, the score so far is {facts.score_so_far:g}."
    return not_graded(grade.not_graded or "") | {
        "tests": [_entry("For staff", words, "hidden")],
        "extra_data": msgspec.to_builtins(facts),
    }


def over_the_limit(allowance: Allowance, homework: Homework) -> Json:
    is_hidden = _once_published(homework) == "hidden"
    feedback = "" if is_hidden else ", and their feedback is in your Submission History"
    text = (
        f"This submission is over the limit of {allowance.limit} in 24 hours, so it "
        "was not tested. You keep the best score of your earlier ones"
        f"{feedback}. You can submit again after {_when(allowance.renewed, homework)}."
    )
    kept = _entry("The best earlier score", "", _once_published(homework))
    if (score := allowance.best_score) is None:
        kept["output"] = "NOT GRADED. An earlier submission is held for staff."
        results = _results(HELD_IN_SECRET, text, [kept])
    else:
        results = _results(score, text, [kept | {"score": score}])
    return results | {"extra_data": {"over_the_limit": True}}


def with_history(results: Json, tested: list[Tested]) -> Json:
    """Hand on to the next run what the scores alone cannot tell it."""
    history = {HISTORY: msgspec.to_builtins(tested)}
    return results | {"extra_data": results["extra_data"] | history}


def graded(
    grade: Grade, homework: Homework, late: Lateness | None, allowance: Allowance | None
) -> Json:
    """Return the entries of a local run, with the previews and the late penalty."""
    if grade.not_graded and not grade.is_held_in_secret:
        return held(grade, homework)
    local = make_results(grade, homework, source="Gradescope")
    published = _once_published(homework)
    lines = [_when_it_shows(published, {test.visibility for test in local.tests})]
    entries = [*_previews(grade), _entry("Grade", local.output, published)]
    score = HELD_IN_SECRET if local.score is None else local.score
    if late and late.may_be_free:
        lines.append(_how_late(late, homework))
    if late and late.penalty.percent:
        lines.append(_how_late(late, homework))
        if local.score is not None:
            score = late.penalty.applied_to(local.score)
            cost = {"score": round(score - local.score, 2), "max_score": 0}
            entries.append(_entry("Late penalty", lines[-1], published) | cost)
    if local.score is None:
        entries += held(grade, homework)["tests"]
    if allowance:
        used = allowance.used + 1
        lines.append(f"This is submission {used} of {allowance.limit} in 24 hours.")
    for test in local.tests:
        test.visibility = max(test.visibility, published, key=VISIBILITIES.index)
    # The notes are on loading the files, which comes before any test.
    lines += [f"Note: {note}" for note in grade.notes]
    board = grade.previews.get("visible", Grade()).leaderboard
    return _results(score, "\n".join(lines), [*entries, *local.tests]) | {
        "extra_data": msgspec.to_builtins(local.extra_data) | {"raw": local.score},
        "leaderboard": board,
    }


def _when_it_shows(published: str, visibilities: set[str]) -> str:
    if published == "hidden":
        return "Graded. Your score does not show on Gradescope: staff will send it."
    if "hidden" in visibilities:
        return (
            "Graded. Your results show when grades are published. Some tests stay "
            "hidden, so Gradescope will show no total."
        )
    return "Graded. Your score shows when grades are published."


def _previews(grade: Grade) -> list[Json]:
    """Give each preview a summary, and an entry for each part that it has news of."""
    entries = []
    shown: dict[str, int] = {}
    for visibility, preview in grade.previews.items():
        name = _PREVIEW_NAMES[visibility]
        parts = [part for part in preview.parts if part.cases]
        entries.append(_entry(name, _summary(parts), visibility))
        for part in parts:
            if len(part.cases) > shown.get(part.name, 0):
                entry = _entry(f"{name}: {part.name}", _failures(part), visibility)
                status = "passed" if _passed(part) else "failed"
                entries.append(entry | {"status": status})
            shown[part.name] = len(part.cases)
    return entries


def _summary(parts: list[PartGrade]) -> str:
    counted = [part for part in parts if part.status != "practice"]
    failed = [part for part in counted if not _passed(part)]
    lines = [f"{len(counted) - len(failed)} of {len(counted)} parts for points pass."]
    if first := [part.name for part in failed if not part.blocked_by]:
        lines.append(f"Fix first: {', '.join(first)}.")
    if any(part.blocked_by for part in failed):
        lines.append(_ABOUT_PREVIEWS)
    return "\n".join(lines)


def _failures(part: PartGrade) -> str:
    """Give the first failure in full, and the names of those that differ from it."""
    failed = [case for case in part.cases if not case.passed]
    if not failed:
        return ""
    first = failed[0].feedback
    others = [case.name for case in failed if case.feedback != first]
    text = under_headline(verdict(part.name, passed=False), first)
    return "\n".join([text, *(f"Also fails: {name}" for name in others)])


def _passed(part: PartGrade) -> bool:
    return all(case.passed for case in part.cases)


def _how_late(late: Lateness, homework: Homework) -> str:
    days, cost = (
        late.penalty.days,
        f"That costs {late.penalty.percent:g}% of its score.",
    )
    if late.may_be_free:
        cost = (
            "The score here is before any late penalty: staff first spend your free "
            "late days, and their feedback has the score that counts."
        )
    return (
        f"It was due at {_when(late.due, homework)}, so it counts as {days} "
        f"day{'s' * (days > 1)} late. {cost}"
    )


def _when(time: datetime, homework: Homework) -> str:
    zone = homework.settings.time_zone
    shown = time.astimezone(ZoneInfo(zone)) if zone else time
    return f"{shown:%Y-%m-%d %H:%M %Z}"


def _once_published(homework: Homework) -> str:
    wanted = homework.settings.gradescope.visibility
    return max(wanted, _PUBLISHED, key=VISIBILITIES.index)


def _entry(name: str, output: str, visibility: str) -> Json:
    return {"name": name, "output": output, "visibility": visibility}


def _results(score: float, output: str, entries: list[Any]) -> Json:
    return {
        "score": score,
        "output": output,
        # Gradescope would otherwise render what a student's code printed as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": entries,
    }
