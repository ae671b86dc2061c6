"""Right work gets its points in any form, or is held. One mistake costs one part."""

import csv
import io
import json
import sys
import textwrap
import zipfile

import pytest
import typst

from autograder.course.solution_blocks import undo, with_body
from tests.engine.toy_course import (
    DESCRIBE,
    DOT,
    FORWARD,
    INIT,
    LAYERS,
    NORM,
    NORMALIZE,
    TOY,
    VECTORS,
    bodies,
    changed_course,
    replaced,
)
from tests.support import grade, notebook, solved, tarball

SKELETONS = {f"{name}.py": topic.skeleton for name, topic in TOY.topics.items()}
RIGHT_NORM = "return x.norm().item()"
WRONG = with_body(VECTORS, NORM, "return 1.0")
UNDONE = solved(TOY, vectors=undo(VECTORS, NORM))
ONE_NAMESPACE = LAYERS.replace("from .vectors import normalize\n", "")
OWN_NORM = "def root(a): return a**0.5\ndef norm(x): return root((x @ x).item())"
OWN_FORWARD = "def forward(self, x): return self.length * normalize(x)"
ADD_TO_CLASS = "def add_to_class(c): return lambda f: setattr(c, f.__name__, f)"
HELD = None


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def docx(text):
    stream = io.BytesIO()
    runs = "".join(f"<w:t>{word} </w:t>" for word in text.split())
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", f"<w:document>{runs}</w:document>")
    return stream.getvalue()


def pdf(text):
    return typst.compile(f"#raw(block: true, {json.dumps(text)})".encode())


def right_but(line, top="", **files):
    return bodies({NORM: f"{line}\n{RIGHT_NORM}"}, top=top) | files


# The files, the parts that they lose or HELD, and words that the student must be told.
OTHER_FORMS = {
    "the-release's-notebook": (
        inside("hw0_toy", SKELETONS)
        | {"hw0_toy.ipynb": notebook("!pip install .", VECTORS, ONE_NAMESPACE)},
        set(),
        "Graded as written in hw0_toy.ipynb",
    ),
    "only-a-notebook": ({"a.ipynb": notebook(VECTORS, LAYERS)}, set(), "a.ipynb"),
    "a-notebook-and-a-touched-skeleton": (
        SKELETONS
        | {
            "vectors.py": f"import os\n{SKELETONS['vectors.py']}",
            "mine.ipynb": notebook(VECTORS, ONE_NAMESPACE),
        },
        set(),
        "",
    ),
    "a-mistake-in-a-notebook": (
        SKELETONS | {"mine.ipynb": notebook(WRONG, ONE_NAMESPACE)},
        {NORM},
        "not the right value",
    ),
    "a-syntax-error-in-a-notebook": (
        SKELETONS
        | {"a.ipynb": notebook(with_body(VECTORS, NORM, "return ("), ONE_NAMESPACE)},
        {NORM},
        "syntax error",
    ),
    "one-part-among-scratch-cells": (
        UNDONE
        | {
            "mine.ipynb": notebook(
                "from google.colab import drive\ndrive.mount('/content')",
                "from hw0_toy.layers import *\nfrom hw0_toy.vectors import square, dot",
                "%%time\nimport numpy as np, not_installed\nPOWERS = {}",
                "def norm(x):\n    return 0",
                "POWERS['root'] = 0.5\nwhile True: total = 1",
                "def root(a): return np.power(a.item(), POWERS['root'])",
                "def norm(x):\n    total = square(x).sum()\n    return root(total)",
                "norm = norm(torch.ones(2))",
            )
        },
        set(),
        NORM,
    ),
    "stubs-pasted-below-the-work": (
        SKELETONS | {"a.ipynb": notebook(VECTORS, LAYERS, *SKELETONS.values())},
        set(),
        "",
    ),
    **{
        f"a-later-cell-{number}": (
            SKELETONS | {"a.ipynb": notebook(VECTORS, ONE_NAMESPACE, cell)},
            set(),
            "",
        )
        for number, cell in enumerate(
            [
                "from torch import norm",
                "a, math = 1, 2",
                "def norm(model, data): return 1",
                "%%timeit\ndef norm(x): return 1",
            ]
        )
    },
    **{
        f"an-earlier-cell-was-right-{number}": (
            UNDONE | {"a.ipynb": notebook(OWN_NORM, cell)},
            HELD,
            "a.ipynb has more than one version",
        )
        for number, cell in enumerate(
            ["def norm(x): return 1", "def root(a): return a", "norm = lambda s: s"]
        )
    },
    "a-signature-of-their-own": (
        UNDONE | {"a.ipynb": notebook("def norm(v, p=2): return v.norm(p).item()")},
        set(),
        "",
    ),
    "a-star-import-for-plotting": (
        UNDONE | {"a.ipynb": notebook(OWN_NORM, "from cmath import *")},
        set(),
        "",
    ),
    "a-name-in-both-the-file-and-a-cell": (
        solved(
            TOY,
            vectors=undo(with_body(VECTORS, DOT, "return root(x, y)"), NORM)
            + "def root(x, y): return x @ y",
        )
        | {"a.ipynb": notebook(OWN_NORM)},
        HELD,
        "vectors.py and a.ipynb",
    ),
    "a-cell-changes-another-topic": (
        solved(TOY, layers=TOY.topics["layers"].skeleton)
        | {
            "a.ipynb": notebook(
                "def normalize(x, p=2): return x / x.norm(p)",
                ONE_NAMESPACE.replace("normalize(x)", "normalize(x, p=2)"),
            )
        },
        HELD,
        "a.ipynb",
    ),
    "indented-cells": (
        UNDONE | {"a.ipynb": notebook(textwrap.indent(OWN_NORM, "  "))},
        set(),
        "",
    ),
    "a-cell-writes-a-helper": (
        UNDONE
        | {
            "a.ipynb": notebook(
                f"%%writefile mine.py\ndef length(x): {RIGHT_NORM}",
                "import mine\ndef norm(x): return mine.length(x)",
            )
        },
        set(),
        "",
    ),
    **{
        f"a-method-added-{number}": (
            solved(TOY, layers=undo(LAYERS, FORWARD)) | {"a.ipynb": notebook(cell)},
            lost,
            "a.ipynb",
        )
        for number, (cell, lost) in enumerate(
            [
                (f"{OWN_FORWARD}\nsetattr(Scale, 'forward', forward)", set()),
                (f"{ADD_TO_CLASS}\n@add_to_class(Scale)\n{OWN_FORWARD}", set()),
                (f"class Mine(Scale):\n    {OWN_FORWARD}", HELD),
            ]
        )
    },
    "a-method-set-in-a-cell": (
        solved(TOY, layers=undo(LAYERS, FORWARD))
        | {
            "a.ipynb": notebook(
                "from layers import Scale\nfrom vectors import norm",
                "def forward(self, x):\n    return self.length * x / norm(x)",
                "Scale.forward = forward",
            )
        },
        set(),
        FORWARD,
    ),
    "a-method-left-in-a-cell": (
        solved(TOY, layers=undo(LAYERS, FORWARD))
        | {"a.ipynb": notebook("def forward(self, x):\n    return x")},
        HELD,
        "a.ipynb",
    ),
    "a-class-split-over-two-files": (
        solved(TOY, layers=undo(LAYERS, FORWARD))
        | {"a.ipynb": notebook(undo(LAYERS, DESCRIBE))},
        HELD,
        "a.ipynb",
    ),
    "a-name-that-a-call-sets": (
        UNDONE
        | {
            "a.ipynb": notebook(
                "def set_up():\n    global HALF\n    HALF = 0.5\nset_up()",
                "def norm(x):\n    return (x @ x).item() ** HALF",
            )
        },
        HELD,
        "a.ipynb",
    ),
    "cells-that-write-the-files": (
        inside("hw0_toy", SKELETONS)
        | {
            "a.ipynb": notebook(
                *(f"%%writefile hw0_toy/{x}\n{text}" for x, text in solved(TOY).items())
            )
        },
        set(),
        "",
    ),
    "a-notebook-named-as-a-topic": (solved(TOY, vectors=notebook(VECTORS)), set(), ""),
    "a-torn-notebook": (UNDONE | {"a.ipynb": notebook(VECTORS)[:-9]}, HELD, "a.ipynb"),
    "one-exported-file": (
        SKELETONS | {"hw.py": WRONG + ONE_NAMESPACE},
        {NORM},
        "hw.py",
    ),
    "all-in-one-topic's-file": (
        SKELETONS | {"vectors.py": VECTORS + ONE_NAMESPACE},
        set(),
        "",
    ),
    "inside-a-function": (
        UNDONE | {"run.py": f"def main():\n    def norm(x): {RIGHT_NORM}"},
        HELD,
        "run.py",
    ),
    "a-tarball": (SKELETONS | {"final.tar.gz": tarball(solved(TOY))}, set(), ""),
    "a-rar": (UNDONE | {"final.rar": b"Rar!\0"}, HELD, "final.rar"),
    "rich-text": (solved(TOY, vectors=f"{{\\rtf1 {VECTORS}}}"), HELD, "vectors.py"),
    "a-web-page": (solved(TOY, vectors="<!DOCTYPE html>Sign in"), HELD, "vectors.py"),
    "a-text-file": (UNDONE | {"code.txt": VECTORS}, HELD, "code.txt"),
    "pasted-into-the-answers": (UNDONE | {"answers.md": VECTORS}, HELD, "answers.md"),
    "a-docx": (UNDONE | {"answers.docx": docx(VECTORS)}, HELD, "answers.docx"),
    "a-pdf": (UNDONE | {"answers.pdf": pdf(VECTORS)}, HELD, "answers.pdf"),
    "a-link": (UNDONE | {"mine.url": "[InternetShortcut]"}, HELD, "mine.url"),
    "a-scan": (UNDONE | {"hw.pdf": b"%PDF\0"}, HELD, "hw.pdf"),
    "other-names-in-a-notebook": (
        SKELETONS | {"a.ipynb": notebook("def length(x): ...")},
        HELD,
        "a.ipynb",
    ),
}

NO_CAUSE_TO_HOLD = {
    "all-passes": (solved(TOY) | {"final.rar": b"Rar!\0"}, set(), "final.rar was not"),
    "answers-in-a-pdf": (UNDONE | {"hw.pdf": pdf("Because.")}, {NORM}, "not started"),
    "scanned-answers": (UNDONE | {"answers.pdf": b"%PDF\0"}, {NORM}, "not started"),
    "a-scan-beside-a-mistake": (
        solved(TOY, vectors=WRONG) | {"hw.pdf": b"%PDF\0"},
        {NORM},
        "hw.pdf was not",
    ),
    "a-print-of-the-same-code": (
        solved(TOY, vectors=WRONG) | {"code.pdf": pdf(WRONG), "a.docx": docx(WRONG)},
        {NORM},
        "",
    ),
    "a-notebook-that-only-calls": (
        UNDONE | {"a.ipynb": notebook("from vectors import *\nnorm = norm(x)")},
        {NORM},
        "not started",
    ),
    "other-functions-of-that-name": (
        UNDONE
        | {
            "a.py": "def norm(model, data): ...\nclass A:\n    def norm(self): ...",
            "a.txt": "def norm(self, x): ...",
        },
        {NORM},
        "not started",
    ),
    "a-quote-of-the-same-code": (
        solved(TOY, vectors=WRONG) | {"answers.md": "1 def norm(v):\n2   return 1.0"},
        {NORM},
        "",
    ),
    "every-cell-is-wrong": (
        UNDONE
        | {"a.ipynb": notebook(*(f"def norm(x): return {n}" for n in range(30)))},
        {NORM},
        "is 29",
    ),
    "empty-files": (
        UNDONE | {"__init__.py": "", "Untitled.ipynb": notebook(), "vectors.md": ""},
        {NORM},
        "not started",
    ),
    "data-and-plots": (
        UNDONE | {"a.txt.gz": b"\0", "vectors.png": b"\0", "vectors.pt": b"\0"},
        {NORM},
        "not started",
    ),
    "a-draft-that-is-no-better": (
        solved(TOY, vectors=WRONG) | {"a.ipynb": notebook("def norm(x): return 2")},
        {NORM},
        "a.ipynb was passed over",
    ),
}

COMMENTED = VECTORS + "".join(
    f'# raise NotImplementedError("{x}")\n' for x in TOY.parts
)
CHOOSING = {
    **{
        name: (SKELETONS | {name: COMMENTED, "layers.py": LAYERS}, set(), "")
        for name in ("vectors_solution.py", "Copy of vectors.py", "vectors.py.bak")
    },
    "stale-in-the-folder": (
        inside("hw0_toy", solved(TOY, vectors=WRONG)) | {"vectors.py": VECTORS},
        HELD,
        "hw0_toy/vectors.py and vectors.py",
    ),
    "stale-at-the-top": (
        inside("hw0_toy", solved(TOY)) | {"vectors.py": WRONG},
        set(),
        "and vectors.py was not",
    ),
    "more-in-a-copy": (
        UNDONE | {"vectors_final.py": VECTORS},
        HELD,
        "vectors_final.py",
    ),
    "fixed-in-a-notebook": (
        solved(TOY, vectors=WRONG) | {"a.ipynb": notebook(VECTORS)},
        HELD,
        "vectors.py and a.ipynb",
    ),
    **{
        f"two-alike-{number}": (
            solved(TOY, vectors=first) | {"vectors (1).py": second},
            HELD,
            "vectors (1).py",
        )
        for number, (first, second) in enumerate([(VECTORS, WRONG), (WRONG, VECTORS)])
    },
    "a-fixed-copy-of-a-helper": (
        bodies({NORM: "return length(x)"}, top="from mine import length")
        | {"mine.py": "length = len", "mine (1).py": f"def length(x): {RIGHT_NORM}"},
        HELD,
        "mine (1).py",
    ),
    "two-alike-that-both-pass": (
        solved(TOY) | {"vectors (1).py": COMMENTED},
        set(),
        "vectors (1).py",
    ),
    "a-stub-hides-a-helper's-work": (
        solved(TOY, vectors=f"from .mine import *\n{undo(VECTORS, NORM)}")
        | {"mine.py": f"def norm(x): {RIGHT_NORM}"},
        set(),
        "",
    ),
}

HERE = "from pathlib import Path\nHERE = Path(__file__).parent"
SLOW_CELLS = "while True: pass\n" * 4
THEIR_OWN_MACHINE = {
    "compiled": (
        replaced("vectors", "def norm(", "@torch.compile\ndef norm("),
        set(),
        "",
    ),
    "compiled-with-options": (
        replaced(
            "layers", "    def forw", "    @torch.compile(dynamic=True)\n    def forw"
        ),
        set(),
        "",
    ),
    "scripted": (
        replaced("vectors", "def dot(", "@torch.jit.script\ndef dot("),
        set(),
        "",
    ),
    "data-beside-the-file": (
        right_but("(HERE / 'cfg.json').read_text()", HERE, **{"cfg.json": "{}"}),
        set(),
        "",
    ),
    "data-from-the-top-folder": (
        inside(
            "hw0_toy",
            right_but("open('data/a'), open('hw0_toy/b.csv')", **{"b.csv": "b"}),
        )
        | {"data/a": "a"},
        set(),
        "",
    ),
    "data-too-large": (
        right_but("open('a.csv')", **{"a.csv": bytes(5 * 2**20)}),
        HELD,
        "needs a.csv",
    ),
    "data-too-large-at-the-top": (
        right_but("A", "A = open('a.csv').read()", **{"a.csv": bytes(5 * 2**20)}),
        HELD,
        "needs a.csv",
    ),
    "data-not-handed-in": (right_but("open('a.csv')"), {NORM}, "FileNotFoundError"),
    "writes-beside-the-file": (
        right_but("(HERE / 'log').write_text('a')", HERE),
        set(),
        "",
    ),
    "writes-in-folders-of-their-own": (
        right_but("open('logs/a', 'w'), Path('/Users/ada/b').write_text('b')", HERE),
        set(),
        "",
    ),
    "data-by-its-full-path": (
        right_but("open('/Users/ada/cfg.json')", **{"cfg.json": "{}"}),
        HELD,
        "needs cfg.json",
    ),
    "writes-in-tmp": (right_but("open('/tmp/debug.txt', 'w')"), HELD, "a file"),
    "a-hidden-file": (right_but("open('.env')", **{".env": "a"}), HELD, "a file"),
    "a-database": (
        right_but(
            "sqlite3.connect('a').execute('create table a(b)')", "import sqlite3"
        ),
        HELD,
        "a file",
    ),
    **{gpu: (right_but(f"x.to('{gpu}')"), HELD, "a GPU") for gpu in ("cuda", "mps")},
    "copies-a-file": (
        right_but("open('a', 'w').close(), shutil.copy('a', 'b')", "import shutil"),
        HELD,
        "a file",
    ),
    "a-notebook's-progress-bar": (
        right_but("list(tqdm(x))", "from tqdm.notebook import tqdm"),
        set(),
        "",
    ),
    "plots": (right_but("plt.figure()", "import matplotlib.pyplot as plt"), set(), ""),
    "data-as-a-resource": (
        right_but(
            "(files(__package__) / 'a.txt').read_text()",
            "from importlib.resources import files",
            **{"a.txt": "a"},
        ),
        set(),
        "",
    ),
    "a-helper-on-pytest's-path": (
        right_but("tools.one", "import tools", **{"src/tools.py": "one = 1"}),
        set(),
        "",
    ),
    "a-function-hides-a-topic": (
        solved(TOY) | {"__init__.py": "from .vectors import norm as vectors"},
        set(),
        "",
    ),
    "a-helper-on-the-path": (
        right_but(
            "tools.one",
            f"{HERE}\nimport sys\nsys.path.append(str(HERE / 'my lib'))\nimport tools",
            **{"my lib/tools.py": "one = 1"},
        ),
        set(),
        "",
    ),
    "added-to-coursekit": (
        inside(
            "hw0_toy",
            right_but(
                "one + two",
                "from coursekit.mine import one\nfrom coursekit.parts import two",
            ),
        )
        | {"coursekit/mine.py": "one = 1", "coursekit/parts.py": "two = 2"},
        set(),
        "",
    ),
    **{
        f"process-{number}": (right_but(line), HELD, "needs a process")
        for number, line in enumerate(
            [
                "import multiprocessing; multiprocessing.Pool(2)",
                "import concurrent.futures as f; f.ProcessPoolExecutor().submit(int)",
                "import subprocess; subprocess.run(['true'])",
                "import os; os.fork()",
            ]
        )
    },
    "process-at-the-top": (
        right_but("POOL", "import multiprocessing\nPOOL = multiprocessing.Pool(2)"),
        HELD,
        "needs a process",
    ),
    "process-beside-a-mistake": (
        bodies({NORM: "return 1.0"}, top="import subprocess\nsubprocess.run(['true'])"),
        {NORM},
        "",
    ),
    "process-behind-a-mistake": (
        bodies({NORM: "1 / 0", NORMALIZE: "import os\nreturn x / norm(x) + os.fork()"}),
        HELD,
        "needs a process",
    ),
    "set-after-slow-cells": (
        right_but(
            "device, TABLE[2]",
            f"{SLOW_CELLS}if 0: device = 'cuda'\nelse: device = 'cpu'\n"
            "TABLE = {}\nfor n in range(3): TABLE[n] = n",
        ),
        set(),
        "",
    ),
    "slow-to-set": (right_but("A", "import time\nA = time.sleep(1.2)"), set(), ""),
}

NEEDS_3_12 = (HELD, "needs Python 3.12") if sys.version_info < (3, 12) else (set(), "")
NEWER_PYTHON = {
    "syntax": (right_but('f"{" ".join("ab")}"'), *NEEDS_3_12),
    "library": (right_but("math.sumprod([1], [2])"), *NEEDS_3_12),
    "import": (
        right_but("batched([], 1)", "from itertools import batched"),
        *NEEDS_3_12,
    ),
    "in-a-helper": (
        right_but(
            "same(1)", "from mine import same", **{"mine.py": "def same[T](a): 1"}
        ),
        *NEEDS_3_12,
    ),
    "unused": (
        bodies({NORM: "return 1 / 0"}, bottom="def f(): math.sumprod([1], [2])"),
        {NORM},
        "ZeroDivisionError",
    ),
    "on-no-python": (right_but("math.sum_of_products([1])"), {NORM}, "AttributeError"),
}


def with_norm(signature, body, call):
    text = bodies({NORMALIZE: f"return x / {call}", NORM: body})["vectors.py"]
    return solved(TOY, vectors=text.replace("def norm(x)", f"def norm({signature})"))


ONE_MISTAKE = {
    "added-parameter": (with_norm("x, p=2", "return 1", "norm(x, p=2)"), {NORM}, ""),
    "renamed-parameter": (with_norm("v", "return 1", "norm(v=x)"), {NORM}, ""),
    "parameter-put-first": (with_norm("p, x", "return 1", "norm(2, x)"), {NORM}, ""),
    "added-to-a-broken-part": (
        with_norm("x, p=2", "return (", "norm(x, p=2)"),
        {NORM},
        "syntax error",
    ),
    "a-parameter-that-nobody-has": (
        with_norm("x", "return 1", "norm(x, p=2)"),
        {NORM, NORMALIZE},
        "",
    ),
    "calls-an-undone-part": (
        solved(
            TOY,
            vectors=undo(with_body(VECTORS, DOT, "print(norm(x))\nreturn x @ y"), NORM),
        ),
        {NORM},
        f"reference's version of {NORM}, so",
    ),
    "calls-a-part-that-loops": (
        bodies({NORM: "while True: pass", DOT: "norm(x)\nreturn x @ y"}),
        {NORM},
        "",
    ),
    "builds-on-one-that-calls-an-undone-part": (
        bodies(
            {
                DESCRIBE: "1 / 0",
                FORWARD: "self.describe()\nreturn self.length * normalize(x)",
                NORM: "return 1",
            }
        ),
        {NORM, DESCRIBE},
        "",
    ),
    "hands-its-work-to-a-later-part": (
        solved(
            TOY,
            vectors=undo(
                with_body(VECTORS, NORM, "return dot(x, x).item() ** 0.5"), DOT
            ),
        ),
        {NORM, DOT},
        "",
    ),
    "hands-its-work-to-another-topic": (
        bodies(
            {
                DOT: "1 / 0",
                INIT: "from .vectors import dot\ndot(torch.ones(1), torch.ones(1))\n"
                "self.length = nn.Parameter(torch.tensor(length))",
            }
        ),
        {DOT, INIT},
        "",
    ),
    **{
        f"cut-short-{number}": (
            replaced(topic, old, new),
            {part},
            f"0 / {points}\n  {topic}.py, line {line} has a syntax error",
        )
        for number, (topic, old, new, part, points, line) in enumerate(
            [
                (
                    "vectors",
                    "    return math",
                    "```python\n    return math",
                    NORM,
                    20,
                    16,
                ),
                (
                    "vectors",
                    "    return math",
                    "<<<<<<< a\n=======\n    return math",
                    NORM,
                    20,
                    17,
                ),
                (
                    "layers",
                    '        return f"',
                    '```\n        return f"',
                    DESCRIBE,
                    10,
                    21,
                ),
            ]
        )
    },
    "a-fence-after-a-part": (
        replaced("vectors", "def normalize", "```\ndef normalize"),
        set(),
        "",
    ),
    "reuses-a-built-in": (
        bodies({NORM: "return math.sqrt(sum(x * x))"}, top="sum = 0"),
        {NORM},
        "parts pass.\nNote: vectors.py, line 1 (`sum = 0`) reuses the name `sum`",
    ),
}

KINDS = {
    f"{group}-{name}": kind
    for group, kinds in {
        "form": OTHER_FORMS,
        "unheld": NO_CAUSE_TO_HOLD,
        "choice": CHOOSING,
        "machine": THEIR_OWN_MACHINE,
        "python": NEWER_PYTHON,
        "mistake": ONE_MISTAKE,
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
    assert (HELD if outcome.score is None else outcome.failed) == lost, outcome.text
    assert words in outcome.text
    assert "grader failed" not in outcome.text
    assert ("The deadline stands" in outcome.text) == (lost is HELD)


def test_staff_see_the_score_so_far_and_each_file_passed_over(tmp_path):
    grade(TOY, tmp_path, {"ada": CHOOSING["stale-in-the-folder"][0]})
    with (tmp_path / "out/grades.csv").open() as file:
        [row] = csv.DictReader(file)
    assert row["score"] == row["final"] == ""
    assert row["not_graded"].endswith("The score so far is 80.")
    assert "and vectors.py was not" in row["notes"]
    assert "The score so far is 80." in (tmp_path / "out/report.html").read_text()
    assert "80" not in (tmp_path / "out/ada/feedback.txt").read_text()


def test_a_second_chance_leaves_nothing_behind(tmp_path):
    """Were the file still there, the run that the student is shown would print it."""
    body = (
        "print(open('cfg.json').read())\nn = norm(x)\n"
        "open('cfg.json', 'w').write(str(norm.__code__.co_names))"
    )
    files = bodies({NORM: "1 / 0", NORMALIZE: body}) | {"cfg.json": "as handed in"}
    [outcome] = grade(TOY, tmp_path, {"ada": files}).values()
    assert "as handed in" in outcome.text and "sqrt" not in outcome.text
    assert (tmp_path / "in/ada/cfg.json").read_text() == "as handed in"


def test_the_course_may_lie_in_a_folder_of_any_name(tmp_path):
    homework = changed_course(tmp_path / "[NLP] a", {})
    assert grade(homework, tmp_path, {"ada": solved(TOY)})["ada"].score == 100
