"""Grade one submission: read it, score it, and put the outcome in points and words."""

from dataclasses import replace
from pathlib import Path

from autograder.course.points import counted_points, part_points, share_out
from autograder.grading import wording
from autograder.grading.cases import Case
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.diagnosis import Diagnosis
from autograder.grading.explanation import explanation
from autograder.grading.feedback import Feedback, explain_failure
from autograder.grading.grades import VISIBILITIES, CaseGrade, Grade, Leader, PartGrade
from autograder.grading.holds import Holds
from autograder.grading.part_runner import PartRunner
from autograder.grading.preview import only_tests_shown_by
from autograder.grading.scoring import Scoring
from autograder.work.files import Files
from autograder.work.submission import (
    Submission,
    read_for_grading,
    read_submission,
    submission_in,
)

_MOST_NOTES = 30


class Judge:
    def __init__(self, part_runner: PartRunner, preview: bool = False) -> None:
        """A preview gives no second chances."""
        self.part_runner = part_runner
        self._preview = preview
        self._diagnosis = Diagnosis(part_runner)
        self._points = part_points(part_runner.homework)
        has_voids = part_runner.homework.own_settings.void
        self._counted = (
            counted_points(part_runner.homework) if has_voids else self._points
        )

    def grade(self, path: Path) -> Grade:
        return self.grade_files(read_for_grading(path))

    def grade_with_previews(self, path: Path, visibilities: tuple[str, ...]) -> Grade:
        """Grade a submission, after a preview for each visibility that adds a test."""
        previews, seen = {}, 0
        for visibility in visibilities:
            with only_tests_shown_by(visibility, self.part_runner) as count:
                if count > seen:
                    previews[visibility] = Judge(self.part_runner, preview=True).grade(
                        path
                    )
                seen = count
        # Whether a student is told at once of a hold cannot rest on a second chance.
        first = previews.get(VISIBILITIES[0]) or Judge(
            self.part_runner, preview=True
        ).grade(path)
        grade = self.grade(path)
        if first.not_graded:
            return replace(grade, not_graded=first.not_graded)
        return replace(
            grade, previews=previews, is_held_in_secret=bool(grade.not_graded)
        )

    def grade_files(self, files: Files) -> Grade:
        homework = self.part_runner.homework
        return self.grade_parts(submission_in(files, homework), homework.parts)

    def grade_parts(self, submission: Submission, parts: list[str]) -> Grade:
        scoring = self._score(submission, parts)
        feedback = {part: self._feedback(part, scoring) for part in parts}
        notes = [
            *dict.fromkeys(
                each.cause for each in feedback.values() if each and each.cause
            ),
            *submission.notes,
            *(note for notes in scoring.loaded.notes.values() for note in notes),
        ]

        def score_other(modules: dict[str, str]) -> Scoring:
            return self._score(
                replace(submission, modules=modules), parts, scoring.cpu_budget
            )

        counted = [part for part in parts if self._counted[part]]
        holds = Holds(
            self.part_runner.homework, submission, scoring, counted, score_other
        )
        reason = holds.reason()
        return Grade(
            parts=tuple(self._part(part, scoring, feedback[part]) for part in parts),
            notes=tuple(map(wording.as_text, notes[:_MOST_NOTES])),
            leaderboard=_leaderboard(scoring),
            not_graded=reason and wording.as_text(reason),
            file_notes=tuple(map(wording.as_text, submission.notes[:_MOST_NOTES])),
        )

    def explain(self, path: Path, part: str) -> str:
        homework = self.part_runner.homework
        scoring = self._score(read_submission(path, homework), homework.parts)
        grade = self._part(part, scoring, self._feedback(part, scoring))
        return "\n\n".join(explanation(grade, scoring, self.part_runner))

    def _score(
        self,
        submission: Submission,
        parts: list[str],
        cpu_budget: CpuBudget | None = None,
    ) -> Scoring:
        program = self.part_runner.programs.of_submission(
            submission.modules, submission.data
        )
        scoring = Scoring(self.part_runner, program, parts, self._preview, cpu_budget)
        scoring.score()
        return scoring

    def _feedback(self, part: str, scoring: Scoring) -> Feedback | None:
        if part not in scoring.failed or scoring.why_unusable(part):
            return None
        return explain_failure(part, scoring, self.part_runner, self._diagnosis)

    def _part(
        self, part: str, scoring: Scoring, feedback: Feedback | None
    ) -> PartGrade:
        part_runner, outcome = self.part_runner, scoring.outcomes[part]
        cases, points = part_runner.suite.cases[part], self._points[part]
        worth = share_out(points, {case.name: case.weight for case in cases}, digits=4)
        scores = {
            case: round(outcome.credit(case) * worth[case.name], 4) for case in cases
        }
        unusable = scoring.why_unusable(part)
        called = outcome.substitutes & scoring.needs.known(part)

        def grade_case(case: Case) -> CaseGrade:
            passed = outcome.credit(case) == 1
            by_itself = outcome.own is not None and outcome.own.verdicts[case].passed
            if passed:
                text = "" if by_itself else wording.second_chance(called)
            elif feedback:
                text = wording.failure(case, feedback, part_runner.homework)
            else:
                text = wording.unusable(unusable, scoring.notes_on(part))
            return CaseGrade(
                name=_label(case),
                passed=passed,
                score=scores[case],
                max_score=worth[case.name],
                feedback=text,
                visibility=case.visibility,
                number=case.setting("number"),
                tags=tuple(case.setting("tags") or ()),
                second_chance=passed and not by_itself,
                test=case.test,
            )

        mistake = feedback.mistake.name if feedback and feedback.mistake else None
        status = part_runner.homework.topic_of(part).status.value
        blockers = tuple(sorted(scoring.failed_prerequisites(part)))
        return PartGrade(part, status, tuple(map(grade_case, cases)), mistake, blockers)


def _label(case: Case) -> str:
    _, bracket, parameters = case.name.partition("[")
    return f"{case.part}: {case.title} {bracket}{parameters}".rstrip()


def _leaderboard(scoring: Scoring) -> tuple[Leader, ...]:
    """List the numbers that the tests set. Text could carry the scored inputs out."""
    return tuple(
        Leader(
            case.setting("leaderboard_column"),
            value,
            case.setting("leaderboard_sort_order"),
        )
        for outcome in scoring.outcomes.values()
        if outcome.own
        for case, verdict in outcome.own.verdicts.items()
        if isinstance(value := verdict.leaderboard_value, int | float)
        and abs(value) < 2**63
    )
