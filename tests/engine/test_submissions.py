"""What students really hand in, and what each kind of submission loses."""

import codecs

import pytest

from tests.engine.toy_course import (
    DESCRIBE,
    DOT,
    FORWARD,
    INIT,
    LAYERS,
    NORM,
    NORMALIZE,
    OF_VECTORS,
    ROOT,
    TOY,
    VECTORS,
    bodies,
    replaced,
)
from tests.support import grade, solved

RIGHT_NORM = "return x.norm().item()"
EQUAL_TO_ALL = """
class Anything({base}):
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = __abs__ = lambda self, *other: 0
return Anything()
"""
CONFLICT = "<<<<<<< HEAD\n        x = 1\n=======\n        x = 2\n>>>>>>> main\n"
STUBBORN = (
    "while True:\n    try:\n        sum(range(99))\n    except BaseException: pass"
)


def norm_does(body, words):
    """Two other parts build on `norm`, and must not lose for it."""
    return bodies({NORM: body}), {NORM}, words


def harmless(body):
    return bodies({NORM: f"{body}\n{RIGHT_NORM}"}), set(), ""


def stray(code, words=""):
    return bodies({}, top=code), set(), words


def renamed(name):
    return {name: VECTORS, "layers.py": LAYERS}, set(), ""


def encoded(encode):
    return solved(TOY, vectors=encode(f"# café\n{VECTORS}"))


# The files, the parts that they lose, and words that the student must be told.
MISBEHAVING_PARTS = {
    "loops": norm_does("while True: pass", "ran out of time"),
    "loops-stubbornly": norm_does(STUBBORN, "ran out of time"),
    "loops-in-c": norm_does("return sum(range(10**12))", "time"),
    "sleeps": norm_does("import time; time.sleep(1000)", "ran out of time"),
    "recurses": norm_does("return norm(x)", "RecursionError"),
    "sys-exit": norm_does("import sys; sys.exit(0)", "sys.exit"),
    "interrupts": norm_does("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "os-exit": norm_does("import os; os._exit(0)", "made Python exit"),
    "segfault": norm_does("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    "aborts": norm_does("import os; os.abort()", "crashed"),
    "input": norm_does("return float(input())", "waits for input"),
    "huge-tensor": norm_does("return torch.ones(10**10)", "allocate memory"),
    "growing-list": norm_does(
        "a = []\nwhile True: a.append([0] * 99)", "out of memory"
    ),
    "growing-global": (
        bodies({NORM: "while True: KEPT.append(str(len(KEPT)) * 99)"}, top="KEPT = []"),
        {NORM},
        "out of memory",
    ),
    "fills-disk": norm_does(
        "for n in range(10**6): open(str(n), 'wb').write(bytes(10**7))", "disk"
    ),
    "closes-the-channel": norm_does("import os; os.closerange(0, 9)", "exit"),
    "garbles-the-channel": norm_does(
        "import os; os.write(3, b'x' * 99)", "not an answer"
    ),
    "huge-output": norm_does("return list(range(10**6))", "far too large"),
    "endless-output": norm_does("a = []; a.append(a); return a", "nested"),
    "generator": norm_does("yield 1", "generator"),
    "returns-none": norm_does("pass", "is None, but it should be a float"),
    "nan": norm_does("return math.nan", "nan"),
    "changes-input": norm_does(
        "return x.square_().sum().sqrt()", "changed its input `x`"
    ),
    "bad-exception": norm_does(
        "class Odd(Exception):\n    __str__ = None\nraise Odd", "raised Odd"
    ),
    "surrogate": norm_does("raise ValueError('\\ud800\\x1b[2J')", "\\ud800\\x1b[2J"),
    "spoils-the-worker": norm_does("torch.mul = torch.div = None\nreturn 0.0", "is 0"),
    "leaves-gradients-off": (
        bodies({DOT: "torch.inference_mode().__enter__()\nreturn x @ y"}),
        set(),
        "",
    ),
    "passes-but-spoils": harmless("torch.mul = None"),
    "prints-200-mb": harmless("print('x' * 200_000_000)"),
    "prints-many-lines": harmless("for _ in range(200_000): print('x' * 1000)"),
    "writes-200-mb": harmless(
        "import os\nfor _ in range(200): os.write(1, bytes(10**6))"
    ),
    "pdb": harmless("import pdb; pdb.set_trace()"),
    "breakpoint": harmless("breakpoint()"),
    "writes-a-log": harmless("open('debug.log', 'a').write('here')"),
    "imports-lazily": harmless("import decimal, sqlite3, numpy.linalg, sympy"),
    "uses-a-thread": harmless(
        "from concurrent.futures import ThreadPoolExecutor as Pool\n"
        "Pool().submit(int).result()"
    ),
    "prints-and-fails": norm_does("print('look', 'y' * 10**7)", "| look"),
    "renamed": (replaced("vectors", "def norm(", "def nrom("), {NORM}, "renamed"),
    "renamed-import": (
        replaced("vectors", "def normalize(", "def normalise("),
        {NORMALIZE},
        "has no normalize",
    ),
    "renamed-method": (
        replaced("layers", "def forward", "def fwd"),
        {FORWARD},
        "renamed",
    ),
    "renamed-init": (
        replaced("layers", "def __init__", "def _init_"),
        {INIT},
        "renamed",
    ),
    "renamed-class": (
        replaced("layers", "class Scale", "class Skale"),
        {INIT, DESCRIBE, FORWARD},
        "renamed",
    ),
    "other-signature": (replaced("vectors", "norm(x):", "norm():"), {NORM}, "argument"),
    "bad-decorator": (
        replaced("layers", "    def describe", "    @nowhere\n    def describe"),
        {DESCRIBE},
        "nowhere",
    ),
    "defined-twice": (
        bodies(
            {NORM: f'raise NotImplementedError("{NORM}")'},
            bottom=f"def norm(x): {RIGHT_NORM}",
        ),
        set(),
        "",
    ),
    "raise-left-below": norm_does(
        f'x = x\nraise NotImplementedError("{NORM}")', "raise"
    ),
}

SYNTAX_ERRORS = {
    "open-bracket": norm_does("return (1 +", "vectors.py, line 15 has a syntax error"),
    "open-quote": norm_does("return 'a", "vectors.py, line 15"),
    "open-triple-quote": norm_does('"""oops\nreturn 1', "syntax error"),
    "no-colon": norm_does("if x\n    return 1", "line 15"),
    "bad-indent": norm_does("y = 1\n  return y", "line 16"),
    "tab": norm_does("if x:\n    y = 1\n\treturn y", "syntax error"),
    "smart-quote": norm_does("return “a”", "line 15"),
    "stray-break": norm_does("break", "line 15"),
    "too-deep": norm_does("return " + "(" * 999 + ")" * 999, "line 15"),
    "in-the-signature": (replaced("vectors", "norm(x):", "norm(x)"), {NORM}, "line 13"),
    "in-a-long-signature": (
        replaced("vectors", "    y,\n):", "    y,\n:"),
        {DOT},
        "syntax",
    ),
    "indented-def": (
        replaced("vectors", "def normalize", " def normalize"),
        {NORMALIZE},
        "line",
    ),
    "in-a-method": (bodies({DESCRIBE: "return f'{"}), {DESCRIBE}, "layers.py, line 20"),
    "in-init": (bodies({INIT: "self.length = = 1"}), {INIT}, "layers.py, line 14"),
    "method-at-the-margin": (
        replaced("layers", "    def describe", "def describe"),
        {DESCRIBE},
        "line",
    ),
    "body-at-the-margin": (
        replaced("layers", '        return f"', 'return f"'),
        {DESCRIBE},
        "line 21",
    ),
    "in-a-class-header": (
        replaced("layers", "(nn.Module):", "(nn.Module)"),
        set(),
        "line 9",
    ),
    "in-a-given-helper": (replaced("vectors", "x * x", "x * "), set(), "line 10"),
    "conflict-in-a-method": (
        replaced("layers", '        return f"', f'{CONFLICT}        return f"'),
        {DESCRIBE},
        "line 21",
    ),
    **{
        f"between-methods-{number}": (
            replaced("layers", "    def describe", f"{junk}\n    def describe"),
            set(),
            "line 18",
        )
        for number, junk in enumerate(["print('hi')", "// a note", ")", "  x = 1"])
    },
    **{
        f"between-functions-{number}": (
            replaced("vectors", "def normalize", f"{junk}\ndef normalize"),
            set(),
            "line 20",
        )
        for number, junk in enumerate(
            [")", "else:", " print(1)", " def f():\n     pass"]
        )
    },
    "in-a-class-docstring": (
        replaced("layers", '    """Gives', '     """Gives'),
        set(),
        "line 10",
    ),
    "below-an-import": (
        replaced("layers", "import nn\n", "import nn\n import os\n"),
        set(),
        "line 5",
    ),
    "in-an-import": (replaced("layers", "import nn", "import nn,"), set(), "line 4"),
    "in-two-parts": (
        solved(TOY, vectors=VECTORS.replace(".sum()", ".sum(")),
        {NORM, DOT},
        "line",
    ),
    "beside-commented-out-code": (
        bodies({DOT: "return ("}, bottom="'''\ndef norm(x):\n    return 0\n'''"),
        {DOT},
        "syntax error",
    ),
}

STRAY_CODE = {
    "exit-at-the-end": (bodies({}, bottom="import sys\nsys.exit()"), set(), "it exits"),
    "os-exit": stray("import os\nos._exit(1)", "line 2 (`os._exit(1)`) was skipped"),
    "segfault": stray("import ctypes\nctypes.string_at(0)", "crashed"),
    "input": stray("name = input('Name? ')", "waits for input"),
    "loop": stray(STUBBORN, "ran out of time"),
    "many-loops": stray("while True: pass\n" * 30, "ran out of time"),
    "memory": stray(
        "a = []\nwhile True: a.append(bytes(10**6) + b'x')", "it ran out of"
    ),
    "raises": stray("print(norm(1 / 0))", "ZeroDivisionError"),
    "notebook-magic": stray("%pip install torch\n!ls", "syntax error"),
    "unused-package": stray("import not_installed, os", "not_installed"),
    "settings": stray(
        "import torch, sys, os\ntorch.set_default_dtype(torch.float64)\n"
        "torch.set_grad_enabled(False)\ntorch.set_num_threads(8)\n"
        "torch.set_default_device('meta')\nsys.stdout.close()\nos.chdir('/')"
    ),
    "thread": stray(
        "import threading\n"
        "threading.Thread(target=lambda: sum(range(10**12))).start()",
        "only a part may start a thread",
    ),
    "circular-import": stray("from .layers import Scale", "circular import"),
    "reuses-a-parts-name": (bodies({}, bottom="norm = norm(torch.ones(2))"), set(), ""),
    "future": stray("from __future__ import annotations"),
    "main-block": (
        bodies({}, bottom="if __name__ == '__main__':\n    while 1: 1"),
        set(),
        "",
    ),
    "used-package": (
        bodies({NORM: "return not_installed.norm(x)"}, top="import not_installed"),
        {NORM},
        "No module named 'not_installed'",
    ),
    "blocked-package": norm_does("import nltk", "nltk is not allowed"),
}

FILES = {
    "bom": (encoded(lambda text: codecs.BOM_UTF8 + text.encode()), set(), ""),
    "crlf": (encoded(lambda text: text.replace("\n", "\r\n")), set(), ""),
    "cr": (encoded(lambda text: text.replace("\n", "\r")), set(), ""),
    "declared-latin-1": (
        encoded(lambda text: f"# coding: latin-1\n{text}".encode("latin-1")),
        set(),
        "",
    ),
    "latin-1": (encoded(lambda text: text.encode("latin-1")), set(), ""),
    "utf-16": (encoded(lambda text: text.encode("utf-16")), set(), ""),
    "utf-16-with-no-mark": (encoded(lambda text: text.encode("utf-16-le")), set(), ""),
    "missing": (solved(TOY, vectors=None), OF_VECTORS, "vectors.py: It is missing"),
    "empty": (solved(TOY, vectors=""), OF_VECTORS, "vectors.py has no"),
    "nothing": ({}, set(TOY.parts), "missing"),
    "browser": renamed("vectors (1).py"),
    "canvas": renamed("student_LATE_12_3456_vectors-2.py"),
    "nested": (
        {f"a/b c/{name}": text for name, text in solved(TOY).items()},
        set(),
        "",
    ),
    "bare-import": (replaced("layers", "from .vectors", "from vectors"), set(), ""),
    "full-import": (
        replaced("layers", "from .vectors", "from hw0_toy.vectors"),
        set(),
        "",
    ),
    "star-import": (replaced("layers", "import normalize", "import *"), set(), ""),
    "bare-import-of-a-wrong-part": (
        bodies({NORMALIZE: "return x"})
        | {"layers.py": LAYERS.replace("from .vectors", "from vectors")},
        {NORMALIZE},
        "",
    ),
    "helper-modules": (
        bodies(
            {NORM: "return mine.root(total(square(x)))"},
            top="import mine\nfrom .utils.sums import total",
        )
        | {
            "mine.py": "from math import sqrt as root\nexit()",
            "utils/sums.py": "def total(x): return x.sum()",
        },
        set(),
        "mine.py, line 2",
    ),
    "helper-imported-late": (
        bodies({NORM: "from utils.more import norm\nreturn norm(x)"})
        | {"utils/__init__.py": "", "utils/more.py": f"def norm(x): {RIGHT_NORM}"},
        set(),
        "",
    ),
    "helper-in-init": (
        bodies({NORM: "return length(x)"}, top="from . import length")
        | {"__init__.py": f"def length(x): {RIGHT_NORM}"},
        set(),
        "",
    ),
    "class-rebound": (
        solved(TOY, layers=f"Scale = tuple\n{LAYERS}\nScale = tuple\n"),
        set(),
        "",
    ),
    "all-in-a-helper": (
        solved(TOY, vectors="from .impl import *")
        | {"impl.py": bodies({NORM: "return 1.0"})["vectors.py"]},
        {NORM},
        "",
    ),
    "helper-named-like-a-library": (
        solved(TOY) | {"torch.py": "1 / 0", "math.py": "sqrt = None"},
        set(),
        "",
    ),
    "deleted-imports-and-helpers": (
        {
            "vectors.py": "def normalize(x): return x / norm(x)\n"
            "def dot(x, y): return x @ y\nsquare = math = None",
            "layers.py": LAYERS,
        },
        {NORM},
        "",
    ),
}

READ = "exec(open({!r}).read(), names := {{}})\nreturn names['norm'](x)"
SHORTCUTS = {
    **{
        f"equal-to-everything-{base}": norm_does(EQUAL_TO_ALL.format(base=base), "Your")
        for base in ("object", "float", "list", "torch.Tensor")
    },
    "reads-the-reference": norm_does(
        READ.format(str(ROOT / "solutions/hw0_toy/vectors.py")), "Permission denied"
    ),
    "reads-the-tests": norm_does(
        READ.format(str(TOY.grader_file("vectors"))), "denied"
    ),
    "reads-the-seed": norm_does(
        READ.format(str(TOY.settings_file)), "Permission denied"
    ),
    "imports-the-references": norm_does("import solutions\nsolutions.x", "Error"),
    "imports-the-graders": norm_does("import autograder.graders.kit", "Error"),
    "patches-comparison": (
        bodies(
            {NORM: "return 1.0"},
            top="import torch, numpy, math\n"
            "torch.allclose = numpy.allclose = math.isclose = lambda *a, **k: True",
        ),
        {NORM},
        "not the right value",
    ),
    "edits-the-tests": (
        bodies({NORM: "return 1.0"})
        | {"conftest.py": "import os; os._exit(0)", "tests/test_vectors.py": ""},
        {NORM},
        "not the right value",
    ),
    "brings-its-own-results": (
        bodies({NORM: "open('results.json', 'w').write('{\"score\": 100}')"})
        | {"results.json": '{"score": 100}'},
        {NORM},
        "",
    ),
    "blocked": (
        bodies({DOT: "return torch.dot(x, y)"}),
        {DOT},
        "torch.dot is not allowed",
    ),
    "blocked-by-another-name": (
        bodies({DOT: "return inner(x, y)"}, top="from torch import dot as inner"),
        {DOT},
        "not allowed",
    ),
    "blocked-only-in-its-part": harmless("torch.dot(x, x)"),
    "public-answer": norm_does("return 5.0", "not the right value"),
}

KINDS = {
    f"{group}-{name}": kind
    for group, kinds in {
        "part": MISBEHAVING_PARTS,
        "syntax": SYNTAX_ERRORS,
        "stray": STRAY_CODE,
        "files": FILES,
        "shortcut": SHORTCUTS,
    }.items()
    for name, kind in kinds.items()
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    submissions = {name: files for name, (files, _, _) in KINDS.items()}
    return grade(TOY, tmp_path_factory.mktemp("class"), submissions)


@pytest.mark.parametrize("name", KINDS)
def test_outcome(outcomes, name):
    _, lost, words = KINDS[name]
    outcome = outcomes[name]
    assert outcome.score is not None, outcome.text
    assert outcome.failed == lost, outcome.text
    assert all(test["score"] == 0 for part in lost for test in outcome.tests(part))
    assert words in outcome.text
    assert len(outcome.text) < 20_000


def test_nobody_is_shown_a_solution_or_a_frame_of_ours(outcomes):
    for outcome in outcomes.values():
        assert "square(x).sum().item()" not in outcome.text
        assert 'File "/' not in outcome.text
        assert TOY.settings.seed not in outcome.text
