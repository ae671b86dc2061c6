"""`results.json`: Gradescope's format, with our own facts under `extra_data`."""

from collections import defaultdict
from dataclasses import dataclass

from msgspec import Struct

from autograder.course.homework import Homework
from autograder.grading.grades import CaseGrade, Grade, Leader, PartGrade
from autograder.grading.headlines import headline, under_headline
from autograder.grading.weights import credit_of, earned, per_part, tests_of, worth_of

FORMAT_VERSION = 1
DEADLINE_STANDS = (
    "The deadline stands: staff will look at what you handed in, and anything that you "
    "hand in after the deadline is late."
)
_VOID = "This test is void: it counts for nobody."


class CaseFacts(Struct, omit_defaults=True):
    part: str
    test: str
    topic_status: str
    mistake: str | None = None
    second_chance: bool = False
    void: bool = False


class CaseResult(Struct, omit_defaults=True):
    """One test."""

    name: str
    status: str
    score: float
    max_score: float
    output: str
    output_format: str
    visibility: str
    extra_data: CaseFacts
    number: str | None = None
    tags: tuple[str, ...] = ()


class Facts(Struct, omit_defaults=True):
    format_version: int
    homework: str
    source: str
    notes: tuple[str, ...] = ()
    not_graded: str | None = None
    score_so_far: float | None = None  # Of a held submission, for staff.
    file_notes: tuple[str, ...] = ()


class Results(Struct, omit_defaults=True, kw_only=True):
    score: float | None = None
    output: str
    # Gradescope would otherwise render what a student's code printed as HTML.
    output_format: str
    test_output_format: str
    test_name_format: str
    stdout_visibility: str
    extra_data: Facts
    tests: list[CaseResult]
    leaderboard: tuple[Leader, ...] = ()


@dataclass(slots=True)
class PartResult:
    """The tests of one part, added up."""

    score: float = 0
    max_score: float = 0
    passed: bool = True
    mistake: str | None = None  # Its name in the catalogue, if one was recognised.


def make_results(grade: Grade, homework: Homework, source: str) -> Results:
    """Put a grade into Gradescope's format, with the settings' voids and weights."""
    factor, listed = homework.own_settings.factor, tests_of(grade)
    worth = worth_of(listed, homework)
    points = earned(credit_of(grade), worth)
    had, most = per_part(listed, points), per_part(listed, worth)
    cases = [(part, case) for part in grade.parts for case in part.cases]
    tests = []
    for (part, case), each, out_of in zip(cases, points, worth, strict=True):
        is_void, output = not factor(part.name, case.test), case.feedback
        if not case.passed:
            head = headline(part.name, False, had[part.name], most[part.name])
            output = under_headline(head, output)
        tests.append(
            _case(part, case, each, out_of, _VOID if is_void else output, is_void)
        )
    score, so_far = round(sum(test.score for test in tests), 2), None
    if grade.not_graded:
        so_far, tests = score if grade.parts else None, []
        summary = (
            f"Not graded, which is not a zero. {grade.not_graded}\n{DEADLINE_STANDS}"
        )
    else:
        parts = {test.extra_data.part for test in tests if not test.extra_data.void}
        failed = {test.extra_data.part for test in tests if _counts_as_failed(test)}
        passed = len(parts - failed)
        summary = (
            f"{score:g} / {homework.full_marks:g}: {passed} of {len(parts)} parts pass."
        )
    return Results(
        score=None if grade.not_graded else score,
        output="\n".join([summary, *(f"Note: {note}" for note in grade.notes)]),
        output_format="text",
        test_output_format="text",
        test_name_format="text",
        stdout_visibility="hidden",
        extra_data=Facts(
            FORMAT_VERSION,
            homework.name,
            source,
            grade.notes,
            grade.not_graded,
            so_far,
            grade.file_notes,
        ),
        tests=tests,
        leaderboard=grade.leaderboard,
    )


def by_part(results: Results) -> dict[str, PartResult]:
    """Add up the tests that are not void. A part with no other is left out."""
    parts: dict[str, PartResult] = defaultdict(PartResult)
    for test in results.tests:
        if test.extra_data.void:
            continue
        part = parts[test.extra_data.part]
        part.score += test.score
        part.max_score += test.max_score
        part.passed &= test.status == "passed"
        part.mistake = part.mistake or test.extra_data.mistake
    for part in parts.values():
        part.score, part.max_score = round(part.score, 4), round(part.max_score, 4)
    return dict(parts)


def feedback(results: Results) -> str:
    """Return the summary, then the first failure of each part that has one."""
    first: dict[str, str] = {}
    for test in results.tests:
        if _counts_as_failed(test):
            first.setdefault(test.extra_data.part, test.output)
    return "\n\n".join([results.output, *first.values()])


def _counts_as_failed(test: CaseResult) -> bool:
    return test.status == "failed" and not test.extra_data.void


def _case(
    part: PartGrade,
    case: CaseGrade,
    score: float,
    worth: float,
    output: str,
    void: bool,
) -> CaseResult:
    mistake = None if case.passed else part.mistake
    return CaseResult(
        name=case.name,
        status="passed" if case.passed else "failed",
        score=score,
        max_score=worth,
        output=output,
        output_format="text",
        visibility=case.visibility,
        extra_data=CaseFacts(
            part.name, case.test, part.status, mistake, case.second_chance, void
        ),
        number=case.number,
        tags=case.tags,
    )
