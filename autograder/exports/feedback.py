"""What a student reads: their scores, staff's words and the grader's."""

from collections.abc import Iterator

from autograder.course.assignments import Assignment
from autograder.exports.rows import as_points, days
from autograder.term.scores import Score
from autograder.work.names import printable

_DIFFERS = (
    "Some of this differs between members, so each of you has your own feedback too."
)


def letter(title: str, assignment: Assignment, readers: list[Score], found: str) -> str:
    """A team's leaves out only what differs by member, such as an extension."""
    each_has = [list(_scores(score, assignment)) for score in readers]
    lines = [line for line in each_has[0] if all(line in other for other in each_has)]
    lines += [_DIFFERS] * any(other != lines for other in each_has)
    names = "; ".join(printable(each.person.name or each.label) for each in readers)
    blocks = [f"{title}: {assignment.name}\nFor: {names}", "\n".join(lines)]
    blocks += [f"What the autograder found:\n{found}"] * bool(found)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _scores(score: Score, assignment: Assignment) -> Iterator[str]:
    if score.is_excused:
        yield "You are excused from this assignment: it does not count for you."
    if assignment.homework and score.code is not None:
        is_set = score.override is not None or score.total_override is not None
        full = assignment.homework.full_marks
        yield f"Code: {score.code:g} / {full:g}" + ", set by staff" * is_set
    for part, points in score.part_overrides.items():
        yield f"  {part}: {as_points(points)}, set by staff"
    if assignment.questions and not score.is_excused:
        heading = "Written questions" if assignment.homework else "Marks"
        so_far = f"{as_points(score.written)} / {assignment.written_points:g}"
        yield f"{heading}: {'not final yet' if score.written is None else so_far}"
    for name, question in assignment.questions.items():
        lines = [f"    {question.items[x]:+g} {x}" for x in score.items.get(name, [])]
        lines += [f"    {comment}" for comment in score.comments.get(name, [])]
        if name in score.marks or lines:
            mark = as_points(score.marks.get(name)) or "–"
            yield "\n".join([f"  {name}: {mark} / {question.points:g}", *lines])
    yield from _lateness(score)
    for reason, points in score.adjustments.items():
        yield f"{points:+g} from staff, which is in the scores above: {reason}"
    if score.final is not None and (
        assignment.questions or score.total_override is not None
    ):
        yield f"Final score: {score.final:g}" + ", set by staff" * (
            score.total_override is not None
        )
    yield from (f"From staff: {comment}" for comment in score.comments.get("", []))


def _lateness(score: Score) -> Iterator[str]:
    penalty, left = score.penalty, score.free_days_left
    if (
        penalty
        and (penalty.percent or penalty.free_days)
        and score.total_override is None
    ):
        cost = (
            f"so the totals are {penalty.percent:g}% lower"
            if penalty.percent
            else "at no cost"
        )
        yield f"Late by {days(penalty.days)}, {cost}."
    if penalty and (penalty.free_days or left is not None):
        rest = "" if left is None else f", {left} left"
        yield f"Free late days: used {penalty.free_days}{rest}."
