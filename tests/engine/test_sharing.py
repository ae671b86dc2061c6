"""Sharing a worker, or a message, saves time and changes no grade."""

import errno
import pickle
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from autograder.grading import launch
from autograder.grading.comparison import Tolerance, difference
from autograder.grading.cpu_budget import CpuBudget
from autograder.grading.inside.snapshots import snapshot
from autograder.grading.probes import by_value
from tests.engine.test_plain_data import VALUES
from tests.engine.toy_course import (
    DOT,
    FORWARD,
    LAYERS,
    NORM,
    NORMALIZE,
    TOY,
    bodies,
    changed_course,
)
from tests.support import grade

MORE_TESTS = '''

@part("vectors.dot")
@weight(1)
def test_two_numbers(compare):
    """Two numbers."""
    compare(lambda hw: hw.vectors.dot(torch.ones(2), torch.ones(2)))


@part("vectors.dot")
@weight(1)
def test_another_topic(compare):
    """It uses a topic in which it reaches no part."""
    compare(lambda hw: (hw.layers.Scale.__name__, hw.vectors.dot(*torch.ones(2, 3))))


@part("vectors.norm")
@weight(1)
def test_adaptive(compare, observe):
    """The second probe is made from the first answer."""
    length = observe(lambda hw: hw.vectors.norm(torch.ones(9)))
    compare(lambda hw: hw.vectors.norm(length * torch.ones(1)))


@part("vectors.normalize")
@weight(1)
def test_gradient(compare):
    """It keeps track of gradients."""
    x = torch.ones(2, requires_grad=True)
    compare(lambda hw: hw.vectors.normalize(x).requires_grad)
'''
SUBMISSIONS = {
    # `norm` spoils one test of `dot`, whose own mistake fails another.
    "spoilt-and-wrong": bodies(
        {
            NORM: "SPOILT.append(1)\nreturn x.norm().item()",
            DOT: "return x @ y + (len(x) == 2) + (len(x) == 5 and bool(SPOILT))",
        },
        top="SPOILT = []",
    ),
    # `norm` spoils a test that `dot` passes alone, if only on the scored inputs.
    "spoilt-and-lucky": bodies(
        {
            NORM: "SPOILT.append(1)\nreturn x.norm().item()",
            DOT: "return x @ y + (len(x) == 5 and (bool(SPOILT) or x[2] < 0))",
        },
        top="SPOILT = []",
    ),
    "imports-late": bodies(
        {NORM: "return 1.0", NORMALIZE: "from . import layers\nreturn x / norm(x)"}
    )
    | {"layers.py": f"{LAYERS}\ntorch.set_grad_enabled(False)"},
    # Its `dot` is right only if it was ever sent the reference's answer, 3.
    "listens": bodies(
        {
            NORM: "SEEN.append(x.tolist())\nreturn 7.0 if len(x) == 9 else x.norm()",
            DOT: "return x @ y + ([3.0] not in SEEN)",
        },
        top="SEEN = []",
    ),
    # With the reference's `norm`, `normalize` passes and then spoils `forward`.
    "spoils-a-second-chance": bodies(
        {
            NORM: "return 1.0",
            NORMALIZE: "torch.spoilt = hasattr(torch, 'spoilt') or len(x) == 5\n"
            "return x / norm(x)",
            FORWARD: "y = self.length * normalize(x)\nreturn y + torch.spoilt",
        }
    ),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharing")
    edits = {"autograder/graders/hw0_toy/test_vectors.py": MORE_TESTS}
    return grade(changed_course(folder, edits), folder, SUBMISSIONS)


def test_a_failure_counts_only_if_it_recurs_in_a_new_worker(outcomes):
    statuses = [test["status"] for test in outcomes["spoilt-and-wrong"].tests(DOT)]
    assert statuses == ["passed", "failed", "passed"]


def test_a_failure_on_the_unscored_seed_confirms_nothing(outcomes):
    assert outcomes["spoilt-and-lucky"].failed == set()


def test_a_topic_that_a_part_imports_is_loaded_before_its_tests(outcomes):
    assert outcomes["imports-late"].failed == {NORM}


def test_slow_tries_that_do_not_count_leave_a_part_its_whole_budget():
    cpu_budget = CpuBudget(8)
    for _ in range(4):
        cpu_budget.for_quick_try().spend(3)
        cpu_budget.for_part().spend(8.1)
    assert cpu_budget.for_part().seconds == 8
    cpu_budget.for_part().spend(8.1)
    assert cpu_budget.for_part().seconds == 1.6


def test_running_out_of_descriptors_is_an_error_and_no_hang(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(launch, "send_handle", refuse)
    with pytest.raises(OSError, match="Too many"):
        grade(TOY, tmp_path, {"a": bodies({}), "b": bodies({DOT: "pass"})}, workers=2)


def test_no_probe_brings_the_references_answer(outcomes):
    assert outcomes["listens"].failed == {DOT}


def test_a_shared_second_chance_that_fails_is_given_again_alone(outcomes):
    assert outcomes["spoils-a-second-chance"].failed == {NORM}


def test_a_host_that_gets_no_work_is_stopped():
    before = set(psutil.Process().children())
    with launch.head_start():
        [host] = set(psutil.Process().children()) - before
    assert not host.is_running()


def test_a_probe_names_the_submodules_that_it_needs():
    import xml.dom.minidom

    pickled = by_value(lambda: xml.dom.minidom.parseString("<a/>").firstChild.tagName)
    assert b"xml.dom.minidom" in pickled
    assert pickle.loads(pickled)() == "a"


@given(st.lists(VALUES, max_size=3), VALUES)
def test_a_snapshot_shows_any_addition(items, more):
    before = snapshot(items)
    assert snapshot(items) == before
    items.append(more)
    assert snapshot(items) != before


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.weights["a"].data.add_(1),
        lambda x: x.weights["a"].unsqueeze_(0),
        lambda x: x.weights.setdefault("b"),
        lambda x: x.array.fill(1),
    ],
)
def test_a_snapshot_shows_a_change_deep_inside(change):
    value = SimpleNamespace(weights={"a": torch.zeros(2)}, array=np.zeros(2), f=print)
    before = snapshot(value)
    change(value)
    assert snapshot(value) != before


NUMBERS = arrays("float32", 2, elements=st.floats(width=32))


@given(NUMBERS, NUMBERS, st.sampled_from([0, 1e-6, 1e-4, 1e-3, 1]))
def test_arrays_match_as_they_do_for_numpy(expected, noise, share):
    with np.errstate(all="ignore"):
        got = expected + share * np.where(share < 1, expected, noise)
        close = np.allclose(got, expected, 1e-4, 1e-5, equal_nan=True)
        assert (difference(got, expected, Tolerance()) is None) == close
