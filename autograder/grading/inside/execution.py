"""Run a student's modules one top-level statement at a time, skipping any that fail."""

import linecache
import sys
from collections import defaultdict
from types import ModuleType

from autograder.grading.inside.messages import READING, Given, Loaded, Program, Progress
from autograder.grading.inside.output import describe, sendable
from autograder.grading.inside.probing import REACHED, reached
from autograder.grading.inside.stand_ins import StandIns
from autograder.grading.inside.statements import ON_ERROR, Module, compile_module
from autograder.sandbox import runtime
from autograder.sandbox.plain import MAX_BYTES

# After this many fatal statements, only imports, definitions and assignments run.
_PATIENCE = 4
_MOST_NOTES = 10


class Execution:
    def __init__(
        self, program: Program, given: Given, stand_ins: dict[str, StandIns]
    ) -> None:
        self._program = program
        self._skeletons = given.skeletons
        self._stand_ins = stand_ins
        # The statement that each module on the way here is at, if they are announced.
        self._running: list[Progress] | None = [] if program.stepwise else None
        self._result = Loaded(defaultdict(list), {}, {})

    def finish(self) -> Loaded:
        self._running = None  # From here on, an import is part of some probe.
        if sum(map(len, self._result.compiled.values())) > MAX_BYTES // 2:
            self._result.compiled = {}
        return self._result

    def run(self, name: str, module: ModuleType) -> None:
        module.__file__ = f"{self._program.package}/{_file(name)}"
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
        program, given = self._program, self._skeletons.get(name)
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
