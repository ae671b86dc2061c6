"""Format 2: the first with a database.

A `fact` column holds one of the values in `facts.py`, as JSON. The columns beside it
repeat the fields by which it is looked up.
"""

from alembic import op
from sqlalchemy import JSON, Column, Integer, LargeBinary, Text

revision = "2"
down_revision = None


def upgrade() -> None:
    for name, columns in {
        "imports": "assignment source fact",
        "decisions": "assignment student kind fact",
        "shown": "assignment student stamp fact",
    }.items():
        op.create_table(name, _number(), *_texts(columns))
    op.create_index("shown_by_stamp", "shown", ["stamp"])
    op.create_table("attempts", _key(), *_texts("assignment fact"))
    op.create_table(
        "results",
        _number(),
        *_texts("assignment file code grader time not_graded"),
        *(Column(name, LargeBinary) for name in ("tests", "credit", "grade")),
    )

    # These hold no facts: what was read from the attempts, and what was written out.
    op.create_table("works", _key(), Column("work", JSON), Column("answers", JSON))
    op.create_table("files", _key(), *_texts("assignment version"))
    op.create_table("notes", _key(), Column("value", JSON))


def _number() -> Column[int]:
    return Column("number", Integer, primary_key=True)


def _key() -> Column[str]:
    return Column("key", Text, primary_key=True)


def _texts(names: str) -> list[Column[str]]:
    return [Column(name, Text) for name in names.split()]
