"""Run a student's modules one top-level statement at a time, skipping any that fail."""

import builtins
import linecache
import sys
from collections import defaultdict
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograder.grading.inside.messages import READING, Given, Loaded, Program, Progress
from autograder.grading.inside.output import describe, sendable
from autograder.grading.inside.probing import reached
from autograder.grading.inside.refusals import is_a_refusal
from autograder.grading.inside.stand_ins import StandIns
from autograder.grading.inside.statements import (
    ON_ERROR,
    REACHED,
    Module,
    compile_module,
)
from autograder.sandbox import runtime
from autograder.sandbox.plain import MAX_BYTES
from autograder.syntax.outline import needed_by, outline

# After this many fatal statements, only those run that may make what a part uses.
_PATIENCE = 4
_MOST_NOTES = 10


class Execution:
    def __init__(
        self, program: Program, given: Given, stand_ins: dict[str, StandIns], top: Path
    ) -> None:
        """`top` is the folder that stands for the student's repository."""
        self._top = top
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
        filename = f"{self._program.package}/{_file(name)}"
        module.__file__ = str(self._top / filename)
        stand_ins = self._stand_ins.get(name)
        if self._running is not None:
            self._running.append(Progress(name, READING))
        compiled = self._compile(name, filename)
        lines = [line + "\n" for line in compiled.source.split("\n")]
        for each in (filename, module.__file__):
            linecache.cache[each] = (0, None, lines, each)

        def quoted(line: int) -> str:
            return f"line {line} (`{lines[line - 1].strip()[:60]}`)"

        def skip(line: int, why: str = "") -> None:
            self._result.was_refused |= is_a_refusal(sys.exception())
            why = why or _why_skipped(sys.exception())
            self._note(name, f"{quoted(line)} was skipped: it {why}")

        vars(module).update({ON_ERROR: skip, REACHED: reached})
        if stand_ins:
            vars(module)["__builtins__"] = stand_ins.fallback
        fatal = self._program.fatal
        needed = self._needed_lines(name, compiled) if self._program.stepwise else set()
        for number, (line, defines, code) in enumerate(compiled.statements):
            may_wait = defines or line in needed or len(fatal) < _PATIENCE
            if (name, number) in fatal or not may_wait:
                skip(line, fatal.get((name, number), "is not a definition"))
                continue
            self._announce(name, number, line in needed)
            before = stand_ins.definitions(module) if stand_ins else {}
            tools = _tools_named_in(code, module)
            try:
                exec(code, vars(module))
            except BaseException:
                skip(line)
            if stand_ins:
                stand_ins.settle(module, before)
            for each in tools:
                if each in vars(module) and not _is_a_tool(vars(module)[each]):
                    self._result.shadows[f"{name}.{each}"] = sendable(
                        f"{_file(name)}, {quoted(line)} reuses the name `{each}`, so "
                        "the whole file loses what it stood for. Rename it there."
                    )
        if stand_ins:
            stand_ins.complete(module, self._stand_ins.values(), compiled.damage)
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
        compiled = compile_module(program.sources[name], filename, self._skeleton(name))
        self._result.compiled[name] = compiled.to_bytes()
        return compiled

    def _skeleton(self, name: str) -> str:
        given = self._skeletons.get(name)
        return Module.from_bytes(given).source if given else ""

    def _needed_lines(self, name: str, compiled: Module) -> set[int]:
        """Find the imports, and the statements that make what a function uses."""
        statements = outline(compiled.source, self._skeleton(name))
        wanted = (each for each in statements if each.is_definition or each.imports)
        return {each.line for each in needed_by(wanted, statements)}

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
                self._result.cut_short.setdefault(
                    f"{name}.{damage.cuts_short}", sendable(f"{_file(name)}, {where}")
                )
        if compiled.unreadable:
            problem = f"{_file(name)}: {compiled.unreadable}"
            self._result.notes[name].append(sendable(problem))
            reasons = dict.fromkeys(reasons, problem)
        for qualname, reason in reasons.items():
            self._result.unusable[f"{name}.{qualname}"] = sendable(reason)

    def _announce(self, name: str, statement: int, is_needed: bool = False) -> None:
        if self._running:
            self._running[-1] = Progress(name, statement, is_needed)
            runtime.send(self._running[-1])

    def _note(self, name: str, text: str) -> None:
        if len(self._result.notes[name]) < _MOST_NOTES:
            self._result.notes[name].append(sendable(f"{_file(name)}, {text}."))


def _file(name: str) -> str:
    return name.replace(".", "/") + ".py"


def _tools_named_in(code: CodeType, module: ModuleType) -> list[str]:
    """List the functions and modules, built-in ones too, that a statement mentions."""
    own, built_in = vars(module), vars(module).get("__builtins__", vars(builtins))
    return [x for x in code.co_names if _is_a_tool(own.get(x, built_in.get(x)))]


def _is_a_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _why_skipped(error: BaseException | None) -> str:
    assert error
    if isinstance(error, MemoryError):
        raise error  # Only a new worker is sure to have its memory back.
    if isinstance(error, SystemExit):
        return "exits"
    if isinstance(error, EOFError):
        return "waits for input"
    return f"raised {type(error).__name__}: {describe(error)[:200].rstrip('.')}"
