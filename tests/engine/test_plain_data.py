"""Plain data: what goes in comes out, and nothing else can."""

import contextlib
from collections import Counter, namedtuple
from dataclasses import make_dataclass
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from autograder.grading.comparison import Tolerance, difference
from autograder.sandbox.plain import NotPlain, Opaque, flatten, restore

GRID = torch.arange(12.0).reshape(3, 4) ** 2
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(st.characters())
    | st.binary()
)
VALUES = st.recursive(
    SCALARS | st.frozensets(SCALARS),
    lambda inner: st.lists(inner)
    | st.tuples(inner, inner)
    | st.dictionaries(SCALARS | st.tuples(SCALARS), inner),
    max_leaves=12,
)
TAGS = st.sampled_from(
    [
        "int",
        "str",
        "opaque",
        "array",
        "tensor",
        "list",
        "set",
        "dict",
        "record",
        "bool",
        "int8",
    ]
)


def sent(value):
    return restore(msgspec.msgpack.decode(msgspec.msgpack.encode(flatten(value))))


@given(VALUES)
def test_a_value_comes_out_as_it_went_in(value):
    assert sent(value) == value
    assert difference(sent(value), value, Tolerance(exact_types=True)) is None


@given(VALUES, VALUES)
def test_values_that_match_exactly_are_equal(got, expected):
    if difference(got, expected, Tolerance(0, 0, exact_types=True)) is None:
        assert (
            got == pytest.approx(expected)
            if isinstance(expected, float)
            else got == expected
        )


@given(
    st.recursive(
        SCALARS,
        lambda inner: st.builds(
            lambda a, b: [a, *b], TAGS, st.lists(inner | TAGS | st.lists(st.integers()))
        ),
    )
)
def test_any_message_is_restored_or_refused(message):
    with contextlib.suppress(NotPlain):
        value = restore(message)
        assert type(sent(value)) is type(value) or isinstance(value, Opaque)


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.int64, torch.float16, torch.float64]
)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_a_tensor_keeps_its_type_and_shape(dtype, shape):
    tensor = (3 * torch.rand(shape)).to(dtype).t()
    torch.testing.assert_close(sent(tensor), tensor, rtol=0, atol=0)


def test_subclasses_and_records_become_plain():
    pair, record = namedtuple("Pair", "a b"), make_dataclass("Record", ["a"])
    value = sent([Counter("aa"), pair(np.longdouble(1), np.int8(2)), record(1), print])
    opaque = Opaque("builtin_function_or_method")
    assert value == [{"a": 2}, (1.0, 2), SimpleNamespace(a=1), opaque]
    assert [type(each) for each in value[:2]] == [dict, tuple]


@pytest.mark.parametrize(
    "message",
    [
        ["array", "object", [1], bytes(8)],
        ["tensor", "float32", [0, 2**40], b""],
        ["list", *[None] * 200_000],
        ["dict", ["list"], 1],
    ],
)
def test_a_harmful_message_is_refused(message):
    with pytest.raises(NotPlain):
        restore(message)


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (torch.zeros(2, 3), torch.zeros(3, 2), "should have shape (3, 2)"),
        (torch.zeros(1), torch.zeros(3), "should have shape (3,)"),
        (torch.rand(2), torch.ones(2), "right shape (2,), but its values differ"),
        (torch.zeros(2), torch.ones(2), "all zeros"),
        (GRID / 4, GRID, "0.25 times what it should be"),
        (GRID + 1, GRID, "off by +1"),
        (-GRID, GRID, "wrong sign"),
        (GRID.T, GRID, "transposed: axes 0 and 1"),
        (GRID[:, :3].T, GRID[:, :3], "transposed: axes 0 and 1"),
        (GRID.roll(1, 1), GRID, "shifted one place towards the end of axis 1"),
        (GRID.log(), GRID, "an infinity"),
        (torch.tensor([[4, 7]]), torch.tensor([[4, 5]]), "one is 7, at [0, 1]"),
        (["a", "x"], ["a", "b", "c"], "differs is 'x', at index 1"),
        (["a"], ["a", "b"], "The two begin alike"),
        (["1"], [1], "output[0] is a string"),
        ([0.5, 1, 2], [1.0, 2.0, 4.0], "0.5 times"),
        ("a cat", "a dog", "at character 2"),
        (-2.5, 2.5, "wrong sign"),
        (
            SimpleNamespace(gradient_for_x=None),
            SimpleNamespace(gradient_for_x=GRID),
            "gradient for x is missing",
        ),
        (torch.ones(2), torch.ones(2).bool(), "should hold booleans"),
        (torch.ones(2) * torch.nan, torch.ones(2), "NaN"),
        ([1.0], torch.ones(1), "a list, but it should be a tensor"),
        (0.0, -np.inf, "not the right value"),
        (np.inf, 1.0, "not the right value"),
        (10**400, 1.0, "not the right value"),
        (100_001, 100_000, "off by one"),
        ({"a": 1, "b": 0}, {"a": 1}, "the key 'b'"),
        ({}, {"a": 1}, "0 keys, but should have 1"),
        (
            SimpleNamespace(mean_loss=1),
            SimpleNamespace(mean_loss=2),
            "Your mean loss is 1",
        ),
    ],
)
def test_a_difference_is_put_in_words(got, expected, words):
    assert words in difference(got, expected, Tolerance())


@pytest.mark.parametrize(
    ("got", "expected"),
    [(torch.tensor(2.0), 2.0), (2, 2.00001), ((1, 2), [1, 2]), (-np.inf, -np.inf)],
)
def test_harmless_differences_are_none(got, expected):
    assert difference(got, expected, Tolerance()) is None
