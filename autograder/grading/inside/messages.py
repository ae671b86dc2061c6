"""What the trusted side and a worker say to each other."""

from dataclasses import dataclass, field

from msgspec import Raw, Struct

from coursekit.parts import Ban

READING = -1  # In place of a statement's number, while its file is being compiled.


@dataclass(frozen=True)
class Given:
    """What every worker of a homework starts from. It holds no secret."""

    package: str
    parts: tuple[str, ...]
    skeletons: dict[str, bytes]  # By topic, compiled.
    blocked_functions: tuple[Ban, ...]


@dataclass(frozen=True)
class Program:
    """What else a worker needs in order to load one submission."""

    package: str
    sources: dict[str, str]
    topics: tuple[str, ...]  # Those to load. Each may import others.
    files: dict[str, bytes] = field(default_factory=dict)  # For the worker's folder.
    substitutes: frozenset[str] = frozenset()
    # In place of the skeleton, for each topic with a substitute.
    skeletons: dict[str, bytes] = field(default_factory=dict)
    compiled: dict[str, bytes] = field(default_factory=dict)  # By an earlier worker.
    stepwise: bool = False  # Whether to announce each statement, which is slow.
    # The statements that ended an earlier worker, and what each of them did.
    fatal: dict[tuple[str, int], str] = field(default_factory=dict)


class Progress(Struct, tag=True):
    """The worker is about to run this top-level statement."""

    module: str
    statement: int
    is_needed: bool = False  # Whether it is an import, or makes what a function uses.


class Loaded(Struct, tag=True):
    """The submission is loaded, as far as it can be."""

    notes: dict[str, list[str]]  # For each module, what was skipped.
    unusable: dict[str, str]  # For each part that cannot be tested, the reason.
    compiled: dict[str, bytes]
    cut_short: dict[str, str] = {}  # By part: a syntax error that took its last lines.
    shadows: dict[str, str] = {}  # By `module.name`: the line that reused that name.
    was_refused: bool = False  # As in `Raised`, of any top-level statement.


class Raised(Struct, frozen=True):
    kind: str
    message: str
    frames: str = ""
    was_refused: bool = False  # Whether the sandbox refused what honest code may do.


class Reply(Struct):
    """What came of one probe."""

    value: Raw = Raw(b"\xc0")  # Flattened and encoded. It is None to begin with.
    raised: Raised | None = None
    changed: list[str] = []  # The names of the inputs that were changed.
    printed: str = ""
    reached: list[str] = []  # The functions that ran, as `module.qualname`.
