"""Format 2: the first with a database. `facts.py` says what each column means."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, LargeBinary, Text

revision = "2"
down_revision = None

_TYPES: dict[str, Any] = {"text": Text, "integer": Integer, "boolean": Boolean}
_TYPES |= {"binary": LargeBinary, "json": JSON}


def upgrade() -> None:
    _table(
        "imports",
        "number",
        text="source assignment path digest author time",
        integer="roster",
        json="attempts strays rows columns",
    )
    _table(
        "attempts",
        "key",
        text="assignment platform account name time return_as file zip_name content "
        "problem roster_time doubt",
        integer="sequence",
        boolean="marked_late is_unread is_partial",
        json="people",
    )
    _table(
        "results",
        "number",
        text="assignment file code grader time not_graded",
        binary="tests credit grade",
    )
    _table(
        "decisions",
        "number",
        text="assignment student kind item author time reason issued",
        integer="imported",
        boolean="is_confirmed is_personal",
        json="value about unseen",
    )
    _table(
        "shown",
        "number",
        text="assignment student stamp",
        integer="last_decision",
        json="seen cells scores earlier",
    )
    op.create_index("shown_by_stamp", "shown", ["stamp"])

    # These hold no facts: what was read from the attempts, and what was written out.
    _table("works", "key", json="work answers")
    _table("files", "key", text="assignment version")
    _table("notes", "key", json="value")


def _table(name: str, key: str, **columns: str) -> None:
    op.create_table(
        name,
        Column(key, _TYPES["integer" if key == "number" else "text"], primary_key=True),
        *(Column(n, _TYPES[kind]) for kind in columns for n in columns[kind].split()),
    )
