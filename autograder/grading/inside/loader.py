"""Import a submission one top-level statement at a time, skipping those that fail."""

import importlib
import linecache
import pdb
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from autograder.grading.inside import blocks
from autograder.grading.inside.messages import READING, Given, Loaded, Program, Progress
from autograder.grading.inside.output import Output, describe, sendable
from autograder.grading.inside.probing import REACHED, reached
from autograder.grading.inside.stand_ins import StandIns
from autograder.grading.inside.statements import ON_ERROR, Module, compile_module
from autograder.sandbox import runtime
from autograder.sandbox.plain import MAX_BYTES

GIVEN = "_given"  # The package that the skeletons are loaded as.
# After this many fatal statements, only imports, definitions and assignments run.
_PATIENCE = 4
_MOST_NOTES = 10


def preload(given: Given) -> None:
    """Run in the fork server: do all that is the same for every submission."""
    warnings.simplefilter("ignore")
    pdb.set_trace = lambda *_, **__: None  # Like breakpoint(), it costs nothing.
    blocks.install(given.blocked_functions)
    sys.meta_path.insert(0, _Importer(given))
    with suppress(Exception):  # A broken skeleton shows when the reference is loaded.
        for topic in given.skeletons:
            importlib.import_module(f"{GIVEN}.{topic}")


def load(program: Program) -> Loaded:
    """Run in the worker: make the submission importable, and import its topics."""
    Output().take_over()
    [importer] = (each for each in sys.meta_path if isinstance(each, _Importer))
    # A thread that stray code left running would eat into the time of every part.
    start_thread = threading.Thread.start
    threading.Thread.start = _no_threads_yet  # type: ignore[method-assign]
    try:
        return importer.load_topics(program)
    finally:
        threading.Thread.start = start_thread  # type: ignore[method-assign]


def _no_threads_yet(self: threading.Thread) -> None:
    raise RuntimeError("only a part may start a thread")


class _Importer(MetaPathFinder, Loader):
    """Serves `hw.topic`, the bare name `topic` and the student's helper modules."""

    def __init__(self, given: Given) -> None:
        self._given = given
        self._program = Program(given.package, {}, ())
        self._names = set(given.skeletons)
        self._packages: set[str] = set()
        self._stand_ins: dict[str, StandIns] = {}
        self._running: list[Progress] | None = None
        self._result = Loaded(defaultdict(list), {}, {})

    def load_topics(self, program: Program) -> Loaded:
        self._program = program
        self._packages = {
            name.rsplit(".", cut)[0]
            for name in program.sources
            for cut in range(1, name.count(".") + 1)
        }
        self._names |= {*program.sources, *self._packages}
        if program.substitutes:  # The skeletons that are loaded already lack them.
            self._stand_ins.clear()
            for name in [GIVEN, *(f"{GIVEN}.{x}" for x in self._given.skeletons)]:
                del sys.modules[name]
        for topic in program.topics:
            importlib.import_module(f"{GIVEN}.{topic}")
        self._running = [] if program.stepwise else None
        for topic in program.topics:
            importlib.import_module(f"{program.package}.{topic}")
        self._running = None  # From here on, an import is part of some probe.
        if sum(map(len, self._result.compiled.values())) > MAX_BYTES // 2:
            self._result.compiled = {}
        return self._result

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        top, _dot, rest = name.partition(".")
        if top in (self._given.package, GIVEN):
            if not rest or rest in self._names:
                return ModuleSpec(
                    name, self, is_package=not rest or rest in self._packages
                )
        elif name in self._names and not self._is_a_library(top):
            return ModuleSpec(name, self)
        elif top in self._given.blocked_packages:
            raise ModuleNotFoundError(f"{top} is not allowed in this course", name=top)
        return None

    def _is_a_library(self, name: str) -> bool:
        loaded = sys.modules.get(name)
        return name in sys.stdlib_module_names or bool(
            loaded and getattr(loaded, "__loader__", None) is not self
        )

    def exec_module(self, module: ModuleType) -> None:
        top, _, name = module.__name__.partition(".")
        if top not in (self._given.package, GIVEN):  # A bare name is only an alias.
            full_name = f"{self._given.package}.{module.__name__}"
            sys.modules[module.__name__] = importlib.import_module(full_name)
        elif name and top == GIVEN:
            self._run_skeleton(name, module)
        elif name:
            self._run(name, module)
        elif top != GIVEN:
            vars(module)["__getattr__"] = self._load_late
            self._run("__init__", module)

    def _load_late(self, name: str) -> ModuleType:
        if name not in self._given.skeletons:
            raise AttributeError(f"{self._given.package} has no attribute {name!r}")
        return importlib.import_module(f"{self._given.package}.{name}")

    def _run_skeleton(self, topic: str, module: ModuleType) -> None:
        compiled = self._program.skeletons.get(topic) or self._given.skeletons[topic]
        skeleton = Module.from_bytes(compiled)
        for _line, _defines, code in skeleton.statements:
            exec(code, vars(module))
        self._stand_ins[topic] = StandIns(
            module,
            _qualnames(topic, self._given.parts),
            _qualnames(topic, sorted(self._program.substitutes)),
        )

    def _run(self, name: str, module: ModuleType) -> None:
        module.__file__ = f"{self._program.package}/{_file(name)}"
        if name in self._given.skeletons:
            importlib.import_module(f"{GIVEN}.{name}")
        stand_ins = self._stand_ins.get(name)
        if self._running is not None:
            self._running.append(Progress(name, READING))
        compiled = self._compile(name, module.__file__)
        lines = [line + "\n" for line in compiled.source.split("\n")]
        linecache.cache[module.__file__] = (0, None, lines, module.__file__)

        def skip(line: int, why: str = "") -> None:
            text = lines[line - 1].strip()[:60]
            why = why or _why_skipped(sys.exception())
            self._note(name, f"line {line} (`{text}`) was skipped: it {why}")

        vars(module).update({ON_ERROR: skip, REACHED: reached})
        if stand_ins:
            vars(module)["__builtins__"] = stand_ins.fallback
        fatal = self._program.fatal
        for number, (line, defines, code) in enumerate(compiled.statements):
            if (name, number) in fatal or (len(fatal) >= _PATIENCE and not defines):
                skip(line, fatal.get((name, number), "is not a definition"))
                continue
            self._announce(name, number)
            before = stand_ins.definitions(module) if stand_ins else {}
            try:
                exec(code, vars(module))
            except BaseException:
                skip(line)
            if stand_ins:
                stand_ins.settle(module, before)
        if stand_ins:
            stand_ins.complete(module, self._stand_ins.values())
        self._report(name, module, compiled)
        if self._running:
            self._running.pop()
        if self._running:  # The statement that imported this module goes on.
            runtime.send(self._running[-1])

    def _compile(self, name: str, filename: str) -> Module:
        program, given = self._program, self._given.skeletons.get(name)
        if name in program.compiled:
            return Module.from_bytes(program.compiled[name])
        if name not in program.sources:
            return Module("", [], [], "It is missing." if given else "")
        if why := program.fatal.get((name, READING)):
            return Module("", [], [], f"Python cannot compile it: that {why}.")
        self._announce(name, READING)
        skeleton = Module.from_bytes(given).source if given else ""
        compiled = compile_module(program.sources[name], filename, skeleton)
        self._result.compiled[name] = compiled.to_bytes()
        return compiled

    def _report(self, name: str, module: ModuleType, compiled: Module) -> None:
        """Record which of a module's parts cannot be tested, and why."""
        stand_ins = self._stand_ins.get(name)
        reasons = stand_ins.untouched(module, _file(name)) if stand_ins else {}
        for damage in compiled.damage:
            where = f"line {damage.line} has a syntax error: {damage.message}"
            if damage.qualname in reasons:
                reasons[damage.qualname] = f"{_file(name)}, {where}"
            else:
                self._note(name, f"{where}. That statement was skipped")
        if compiled.unreadable:
            problem = f"{_file(name)}: {compiled.unreadable}"
            self._result.notes[name].append(sendable(problem))
            reasons = dict.fromkeys(reasons, problem)
        for qualname, reason in reasons.items():
            self._result.unusable[f"{name}.{qualname}"] = sendable(reason)

    def _announce(self, name: str, statement: int) -> None:
        if self._running:
            self._running[-1] = Progress(name, statement)
            runtime.send(self._running[-1])

    def _note(self, name: str, text: str) -> None:
        if len(self._result.notes[name]) < _MOST_NOTES:
            self._result.notes[name].append(sendable(f"{_file(name)}, {text}."))


def _qualnames(topic: str, parts: Iterable[str]) -> list[str]:
    pairs = (part.partition(".") for part in parts)
    return [qualname for owner, _, qualname in pairs if owner == topic]


def _file(name: str) -> str:
    return name.replace(".", "/") + ".py"


def _why_skipped(error: BaseException | None) -> str:
    assert error
    if isinstance(error, MemoryError):
        raise error  # Only a new worker is sure to have its memory back.
    if isinstance(error, SystemExit):
        return "exits"
    if isinstance(error, EOFError):
        return "waits for input"
    return f"raised {type(error).__name__}: {describe(error)[:200].rstrip('.')}"
