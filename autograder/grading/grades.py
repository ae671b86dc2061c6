"""What grading hands to the term, and to Gradescope."""

from dataclasses import dataclass, field

# From the soonest that a student sees a test to never.
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")


@dataclass(frozen=True)
class CaseGrade:
    name: str
    passed: bool
    score: float
    max_score: float
    feedback: str  # With no headline, since voids and weights change its points.
    visibility: str
    number: str | None = None
    tags: tuple[str, ...] = ()
    second_chance: bool = False
    test: str = ""  # `<topic>.<function>`, by which the settings void or reweight it.


@dataclass(frozen=True)
class PartGrade:
    name: str
    status: str  # Of its topic: "required", "extra" or "practice".
    cases: tuple[CaseGrade, ...]
    mistake: str | None = None
    blocked_by: tuple[str, ...] = ()  # Its prerequisites that failed.


@dataclass(frozen=True)
class Leader:
    """One column of Gradescope's leaderboard."""

    name: str
    value: float
    order: str


@dataclass(frozen=True)
class Grade:
    """With both parts and `not_graded`, it is held: the parts are the score so far."""

    parts: tuple[PartGrade, ...] = ()
    notes: tuple[str, ...] = ()
    leaderboard: tuple[Leader, ...] = ()
    not_graded: str | None = None
    file_notes: tuple[str, ...] = ()  # Those of the notes that staff should see too.
    is_held_in_secret: bool = (
        False  # Its previews were not, so the student cannot be told yet.
    )
    # By visibility, if they were asked for. Their scores mean nothing.
    previews: dict[str, "Grade"] = field(default_factory=dict)
