"""Make a submission importable, beside the skeletons that fill its gaps."""

import importlib
import pdb
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.resources.readers import FileReader
from pathlib import Path
from types import ModuleType

from autograder.grading.inside.execution import Execution
from autograder.grading.inside.messages import Given, Loaded, Program
from autograder.grading.inside.output import Output
from autograder.grading.inside.probing import reached
from autograder.grading.inside.stand_ins import GIVEN, StandIns
from autograder.grading.inside.statements import REACHED, Module
from autograder.grading.inside.surroundings import lay_out, make_familiar
from coursekit import bans


def preload(given: Given) -> None:
    """Run in the fork server: do all that is the same for every submission."""
    warnings.simplefilter("ignore")
    pdb.set_trace = lambda *_, **__: None  # Like breakpoint(), it costs nothing.
    make_familiar()
    bans.install(given.blocked_functions)
    sys.meta_path.insert(0, _Importer(given))
    with suppress(Exception):  # A broken skeleton shows when the reference is loaded.
        for topic in given.skeletons:
            importlib.import_module(f"{GIVEN}.{topic}")


def load(program: Program) -> Loaded:
    """Run in the worker: make the submission importable, and import its topics."""
    Output().take_over()
    [importer] = (each for each in sys.meta_path if isinstance(each, _Importer))
    start_thread = threading.Thread.start

    def start_unless_stray(thread: threading.Thread) -> None:
        """A thread that stray code left running would eat into every part's time."""
        if sys._getframe(1).f_code.co_filename.startswith(f"{program.package}/"):
            raise RuntimeError("only a part may start a thread")
        start_thread(thread)

    threading.Thread.start = start_unless_stray  # type: ignore[method-assign, assignment]
    try:
        return importer.load_topics(program)
    finally:
        threading.Thread.start = start_thread  # type: ignore[method-assign]


class _Importer(MetaPathFinder, Loader):
    """Serves `hw.topic`, the bare name `topic` and the student's helper modules."""

    _execution: Execution
    _top: Path

    def __init__(self, given: Given) -> None:
        self._given = given
        self._program = Program(given.package, {}, ())
        self._names = set(given.skeletons)
        self._packages: set[str] = set()
        self._stand_ins: dict[str, StandIns] = {}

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
        top = self._top = lay_out(program.package, program.files)
        self._execution = Execution(program, self._given, self._stand_ins, top)
        for topic in program.topics:
            importlib.import_module(f"{program.package}.{topic}")
        return self._execution.finish()

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        top, _dot, rest = name.partition(".")
        if top in (self._given.package, GIVEN):
            if not rest or rest in self._names:
                return ModuleSpec(
                    name, self, is_package=not rest or rest in self._packages
                )
        elif name in self._names and not self._is_a_library(top):
            return ModuleSpec(name, self)
        return None

    def get_resource_reader(self, name: str) -> FileReader:
        """Let `importlib.resources` find the student's data files."""
        file = self._top.joinpath(*name.split("."), "__init__.py")
        return FileReader(SourceFileLoader(name, str(file)))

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
            if name in self._given.skeletons:
                importlib.import_module(f"{GIVEN}.{name}")
            self._execution.run(name, module)
        elif top != GIVEN:
            self._execution.run("__init__", module)

    def _run_skeleton(self, topic: str, module: ModuleType) -> None:
        compiled = self._program.skeletons.get(topic) or self._given.skeletons[topic]
        skeleton = Module.from_bytes(compiled)
        vars(module)[REACHED] = reached
        for _line, _defines, code in skeleton.statements:
            exec(code, vars(module))
        self._stand_ins[topic] = StandIns(
            module,
            _qualnames(topic, self._given.parts),
            _qualnames(topic, sorted(self._program.substitutes)),
        )


def _qualnames(topic: str, parts: Iterable[str]) -> list[str]:
    pairs = (part.partition(".") for part in parts)
    return [qualname for owner, _, qualname in pairs if owner == topic]
