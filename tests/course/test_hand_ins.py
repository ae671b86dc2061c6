"""Whole releases of the real homeworks, handed in as students really leave them."""

import json
import re
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from autograder.course.homework import load_homework
from autograder.course.solution_blocks import (
    solution_of,
    undo,
    with_body,
    without_markers,
)
from autograder.publish.folders import read_folder
from autograder.publish.release import write_release
from coursekit.splice import text_of
from tests.support import grade, notebook, tarball

HELD = None
HW1, HW2, HW3 = map(load_homework, ("hw1", "hw2", "hw3"))


@cache
def released(name):
    with tempfile.TemporaryDirectory() as folder:
        write_release(load_homework(name), Path(folder, "release"))
        return read_folder(Path(folder, "release"))


def required(homework):
    topics = homework.topics.items()
    return {
        n: without_markers(t.reference) for n, t in topics if t.status == "required"
    }


def work(homework, others=None, **topics):
    """Return the release, with this text for some topics and these other files."""
    own = {f"{homework.name}/{name}.py": text for name, text in topics.items()}
    return released(homework.name) | own | (others or {})


def done(homework, others=None, **topics):
    return work(homework, others, **required(homework) | topics)


def first_line(homework, part, line, top=""):
    """Return the topic's solution, with one more line in a part."""
    reference = homework.topic_of(part).reference
    text = with_body(reference, part, f"{line}\n{solution_of(reference, part)}")
    return {part.partition(".")[0]: f"{top}\n{text}"}


def cells(texts):
    """Paste each function or class into a cell, less the imports between topics."""
    text = re.sub(
        r"^from \.\w+ import (\([^)]*\)|.*)$", "", "\n".join(texts), flags=re.M
    )
    return text.split("\n\n\n")


def in_the_releases_notebook(homework, texts):
    name = f"{homework.name}.ipynb"
    document = json.loads(released(homework.name)[name])
    document["cells"] += json.loads(notebook(*cells(texts)))["cells"]
    return work(homework, {name: json.dumps(document)})


def with_stubs_as_comments(topic):
    stubs = "".join(
        f'# raise NotImplementedError("{x}")\n' for x in HW1.topics[topic].parts
    )
    return ONE[topic] + stubs


def with_device(text):
    text = text.replace(
        "causal_mask(length: int", "causal_mask(length: int, device=None"
    )
    return re.sub(r"(causal_mask\(.*)\)\.to\((.*)\)", r"\1, device=\2)", text)


def hw1_with(part, line, top="", others=None):
    return done(HW1, others, **first_line(HW1, part, line, top))


def hypothesis_as(header, body=""):
    old = "@dataclass(frozen=True)\nclass Hypothesis:"
    text = THREE["beam_search"].replace(old, f"import typing\n{header}{body}")
    return done(HW3, beam_search=text)


ONE, TWO, THREE = map(required, (HW1, HW2, HW3))
FOUR = [text for name, text in ONE.items() if name != "ngrams"]
PERPLEXITY, LOSS = "ngrams.perplexity", "sgns.sgns_loss"
TOUCHED = "import os\n" + HW1.topics["sgns"].skeleton
NEEDS_3_12 = HELD if sys.version_info < (3, 12) else set()
HERE = "from pathlib import Path\nHERE = Path(__file__).parent"
PRINTS_THE_LOSS = """
vectors = center_table[center_ids], context_table[context_ids]
print(sgns_loss(*vectors, context_table[negative_ids], context_ids != PAD))
"""
UNDONE_BPE = HW2.references | {
    "bpe": undo(HW2.references["bpe"], "bpe.train", "bpe.encode")
}
BATCH = "class Batch(NamedTuple):"

# The files, and the parts worth points that they lose, or HELD.
KINDS = {
    "hw1": {
        "in-the-release's-notebook": (
            in_the_releases_notebook(HW1, ONE.values()),
            set(),
        ),
        "in-another-notebook": (
            work(HW1, {"my_hw1.ipynb": notebook(*cells(ONE.values()))}, sgns=TOUCHED),
            set(),
        ),
        "in-a-tarball": (
            work(
                HW1,
                {"final.tar.gz": tarball({f"{x}.py": ONE[x] for x in ONE})},
                sgns=TOUCHED,
            ),
            set(),
        ),
        "four-topics-in-a-notebook": (
            work(HW1, {"a.ipynb": notebook(*cells(FOUR))}, ngrams=ONE["ngrams"]),
            set(),
        ),
        "only-the-parts-in-a-notebook": (
            done(
                HW1,
                {
                    "a.ipynb": notebook(
                        "from hw1_ngrams.sgns import *",
                        *(text_of(ONE["sgns"], x) for x in HW1.topics["sgns"].parts),
                    )
                },
                sgns=TOUCHED,
            ),
            set(),
        ),
        "one-export": (work(HW1, {"hw1.py": "\n".join(cells(ONE.values()))}), set()),
        "notebook-named-py": (done(HW1, ngrams=notebook(ONE["ngrams"])), set()),
        "rich-text-named-py": (done(HW1, ngrams=r"{\rtf1 " + ONE["ngrams"]), HELD),
        "utf-16": (work(HW1, **{x: ONE[x].encode("utf-16") for x in ONE}), set()),
        "solution-files": (
            work(
                HW1,
                {f"hw1_ngrams/{x}_solution.py": with_stubs_as_comments(x) for x in ONE},
            ),
            set(),
        ),
        "copy-of": (
            done(
                HW1,
                {
                    "hw1_ngrams/Copy of similarity.py": with_stubs_as_comments(
                        "similarity"
                    )
                },
                similarity=HW1.topics["similarity"].skeleton,
            ),
            set(),
        ),
        "stale-in-the-folder": (
            hw1_with(PERPLEXITY, "return 1.0", others={"ngrams.py": ONE["ngrams"]}),
            HELD,
        ),
        "stale-practice": (
            done(
                HW1,
                {"cbow.py": HW1.topics["cbow"].reference},
                **first_line(HW1, "cbow.cbow_loss", "return 1"),
            ),
            set(),
        ),
        "latin-1-byte": (
            done(HW1, ngrams=ONE["ngrams"].encode() + b"# caf\xe9\n"),
            set(),
        ),
        "newer-syntax": (hw1_with(PERPLEXITY, 'f"{" ".join("ab")}"'), NEEDS_3_12),
        "newer-library": (hw1_with(PERPLEXITY, "math.sumprod([], [])"), NEEDS_3_12),
        "newer-in-practice": (hw1_with("cbow.cbow_loss", 'f"{" ".join("ab")}"'), set()),
        "tqdm": (
            hw1_with(PERPLEXITY, "list(tqdm(range(3)))", "from tqdm import tqdm"),
            set(),
        ),
        "compiled": (
            done(
                HW1,
                sgns=ONE["sgns"].replace(
                    "def sgns_loss", "@torch.compile\ndef sgns_loss"
                ),
            ),
            set(),
        ),
        "own-data": (
            hw1_with(
                PERPLEXITY,
                "(HERE / 'debug.txt').write_text((HERE / 'cfg.json').read_text())",
                HERE,
                {"hw1_ngrams/cfg.json": "{}"},
            ),
            set(),
        ),
        "pool": (
            hw1_with(PERPLEXITY, "mp.Pool(2)", "import multiprocessing as mp"),
            HELD,
        ),
        "helper-in-coursekit": (
            hw1_with(
                PERPLEXITY,
                "mine.a",
                "from coursekit import mine",
                {"coursekit/mine.py": "a = 1"},
            ),
            set(),
        ),
        "prints-an-undone-part": (
            done(
                HW1,
                sgns=undo(
                    first_line(HW1, "sgns.sgns_step", PRINTS_THE_LOSS)["sgns"], LOSS
                ),
            ),
            {LOSS},
        ),
        "untouched": (work(HW1), {x for x in HW1.parts if x.partition(".")[0] in ONE}),
    },
    "hw2": {
        "in-the-release's-notebook": (
            in_the_releases_notebook(HW2, HW2.references.values()),
            set(),
        ),
        "undone-beside-a-backup": (
            done(
                HW2,
                {"old.tar.gz": tarball({f"{x}.py": y for x, y in UNDONE_BPE.items()})},
                **UNDONE_BPE,
            ),
            {"bpe.train", "bpe.encode"},
        ),
        "device-and-triu": (
            work(HW2, **{x: with_device(TWO[x]).replace("tril", "triu") for x in TWO}),
            {"attention.causal_mask"},
        ),
        "hands-over-to-fast-bpe": (
            done(
                HW2,
                **first_line(
                    HW2,
                    "bpe.train",
                    "from . import fast_bpe\nreturn fast_bpe.train(text, num_merges)",
                ),
            ),
            {"bpe.train"},
        ),
        "untouched": (work(HW2), {x for x in HW2.parts if x.partition(".")[0] in TWO}),
    },
    "hw3": {
        "in-the-release's-notebook": (
            in_the_releases_notebook(HW3, THREE.values()),
            set(),
        ),
        "named-tuple": (hypothesis_as("class Hypothesis(typing.NamedTuple):"), set()),
        "plain-class": (
            hypothesis_as(
                "class Hypothesis:",
                "\n    def __init__(self, tokens, log_prob):"
                "\n        self.tokens, self.log_prob = tokens, log_prob",
            ),
            set(),
        ),
        "named-tuple-as-a-dataclass": (
            done(
                HW3,
                finetune=THREE["finetune"].replace(BATCH, "@dataclass\nclass Batch:"),
            ),
            set(),
        ),
        "untouched": (
            work(HW3),
            {x for x in HW3.parts if x.partition(".")[0] in THREE},
        ),
    },
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    @cache
    def of(homework):
        submissions = {name: files for name, (files, _) in KINDS[homework].items()}
        return grade(
            load_homework(homework), tmp_path_factory.mktemp(homework), submissions
        )

    return of


@pytest.mark.parametrize(
    ("homework", "name"), [(h, x) for h in KINDS for x in KINDS[h]]
)
def test_outcome(outcomes, homework, name):
    outcome, (_, expected) = outcomes(homework)[name], KINDS[homework][name]
    lost = {x for x in outcome.failed if any(t["max_score"] for t in outcome.tests(x))}
    assert (HELD if outcome.score is None else lost) == expected, outcome.text
    assert "grader failed" not in outcome.text


@pytest.mark.parametrize("homework", KINDS)
def test_no_file_of_a_release_is_taken_for_work(outcomes, homework):
    assert "Note:" not in outcomes(homework)["untouched"].text
