"""Read a study's config, and name what is wrong with it."""

import itertools
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from coursekit.errors import Problem
from study.files import read_text
from study.metrics import METRICS

Split = Literal["train", "dev", "test"]
Task = Literal["classification", "text_to_text"]
Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
Seeds = Annotated[list[Annotated[int, Meta(ge=0, lt=2**32)]], Meta(min_length=1)]
Table = TypeVar("Table", bound=Struct)


class Settings(Struct, frozen=True, kw_only=True):
    """One way to run a method. `kind` names its module in study/methods."""

    kind: str

    @property
    def is_random(self) -> bool:
        """Say whether the seed matters. If not, one run is enough."""
        return True


class Trivial(Settings, frozen=True, kw_only=True):
    guess: Literal["commonest", "input"] = "commonest"
    is_random = False


class Linear(Settings, frozen=True, kw_only=True):
    features: Literal["words", "characters"] = "words"
    c: Positive = 1.0
    is_random = False


class Pretrained(Settings, frozen=True, kw_only=True):
    model: str
    prompt: str = "Input: {input}\nOutput:"
    max_input_tokens: Count = 256
    max_output_tokens: Count = 64
    batch_size: Count = 8
    dtype: Literal["float32", "bfloat16"] = "float32"

    def __post_init__(self) -> None:
        holes = set(re.findall(r"\{(\w+)\}", self.prompt))
        if holes - {"labels"} != {"input"}:
            raise ValueError(
                "`prompt` needs {input}, and has no other {name} but {labels}"
            )


class Prompting(Pretrained, frozen=True, kw_only=True):
    shots: Annotated[int, Meta(ge=0)] = 3

    @property
    def is_random(self) -> bool:
        return self.shots > 0


class Lora(Pretrained, frozen=True, kw_only=True):
    rank: Count = 8
    learning_rate: Positive = 1e-3
    epochs: Positive = 1.0


KINDS: dict[str, type[Settings]] = {
    "trivial": Trivial,
    "linear": Linear,
    "prompting": Prompting,
    "lora": Lora,
}


class Data(Struct, frozen=True):
    source: str
    input: str | Annotated[list[str], Meta(min_length=1)]
    target: str
    credit: str = ""
    subset: str | None = None
    splits: dict[Split, str] = {}
    held_out: Annotated[float, Meta(gt=0, lt=0.5)] = 0.15
    most: dict[Split, Count] = {}
    group: str | None = None
    slices: list[str] = []
    rename: dict[str, str] = {}
    skip_empty: bool = False

    @property
    def inputs(self) -> list[str]:
        return [self.input] if isinstance(self.input, str) else self.input

    def __post_init__(self) -> None:
        if self.target.casefold() in map(str.casefold, self.inputs):
            raise ValueError("`target` is also an `input`, which gives the answer away")


class Cluster(Struct, frozen=True):
    """What each job of a sweep asks for."""

    partition: str | None = None
    account: str | None = None
    minutes: Count = 60
    gpus: Annotated[int, Meta(ge=0, le=1)] = 1
    cpus: Count = 4
    memory_gb: Count = 16
    at_once: Count = 2


class _File(Struct, frozen=True):
    """The top level, as it is written."""

    question: str
    task: Task
    data: dict[str, Any]
    methods: Annotated[dict[str, dict[str, Any]], Meta(min_length=1)]
    metric: str | None = None
    seeds: Seeds = msgspec.field(default_factory=lambda: [1, 2, 3])
    compare: list[tuple[str, str]] = []
    pretrained: dict[str, Any] = {}
    cluster: dict[str, Any] = {}


@dataclass(frozen=True)
class Method:
    name: str
    grid: list[Settings]  # Every combination of the values that are tuned.
    tuned: list[str]  # The keys that take several values.


@dataclass(frozen=True)
class Config:
    name: str
    text: str
    question: str
    task: Task
    metric: str
    seeds: list[int]
    compare: list[tuple[str, str]]
    data: Data
    methods: dict[str, Method]
    cluster: Cluster


def load_config(path: Path) -> Config:
    text = read_text(path)
    try:
        return _config(path.stem, text)
    except (tomllib.TOMLDecodeError, Problem) as error:
        raise Problem(f"{path}: {error}") from error


def check_known(what: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise Problem(f'Unknown {what}: "{name}". Choose from: {", ".join(known)}.')


def _config(name: str, text: str) -> Config:
    file = _convert(tomllib.loads(text), _File, "the top level")
    metric = file.metric or next(iter(METRICS[file.task]))
    check_known(f"metric for {file.task}", [metric], METRICS[file.task])
    shared_keys = [key for key in Pretrained.__struct_fields__ if key != "kind"]
    check_known("key in [pretrained]", file.pretrained, shared_keys)
    for pair in file.compare:
        check_known("method in `compare`", pair, file.methods)
    return Config(
        name=name,
        text=text,
        question=file.question,
        task=file.task,
        metric=metric,
        seeds=file.seeds,
        compare=file.compare,
        data=_convert(file.data, Data, "[data]"),
        methods={method: _method(method, file) for method in file.methods},
        cluster=_convert(file.cluster, Cluster, "[cluster]"),
    )


def _method(name: str, file: _File) -> Method:
    where = f"[methods.{name}]"
    if not re.fullmatch(r"[\w-]+", name):
        raise Problem(f"{where} names a folder, so use only letters, digits, - and _.")
    table = dict(file.methods[name])
    check_known(f"`kind` in {where}", [str(table.get("kind", ""))], KINDS)
    kind = KINDS[table["kind"]]
    if issubclass(kind, Pretrained):
        table = file.pretrained | table
    values = {k: v if isinstance(v, list) else [v] for k, v in table.items()}
    for key, listed in (values | {"seeds": file.seeds}).items():
        if not listed or any(listed.count(value) > 1 for value in listed):
            raise Problem(f"`{key}` for {where} is empty, or repeats a value.")
    grid = [
        _convert(dict(zip(values, combination, strict=True)), kind, where)
        for combination in itertools.product(*values.values())
    ]
    return Method(name, grid, [key for key in values if len(values[key]) > 1])


def _convert(table: dict[str, Any], kind: type[Table], where: str) -> Table:
    check_known(f"key in {where}", table, kind.__struct_fields__)
    for field in msgspec.structs.fields(kind):
        if get_origin(field.type) is Literal and field.name in table:
            value = str(table[field.name])
            check_known(f"`{field.name}` in {where}", [value], get_args(field.type))
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise Problem(f"In {where}: {str(error).replace('$.', '')}.") from error
