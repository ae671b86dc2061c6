"""The reference of attention, against torch's own."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close

from solutions.hw2_transformers import attention

quick = settings(derandomize=True, deadline=None, database=None, max_examples=25)
sizes = st.integers(1, 6)
WIDTH = 12


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def leaf(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def assert_same_with_gradients(ours, theirs, inputs):
    assert_close(ours, theirs)
    direction = torch.randn_like(ours)
    assert_close(
        torch.autograd.grad(ours, inputs, direction),
        torch.autograd.grad(theirs, inputs, direction),
    )


def run_torch_layer(layer, x, memory, **masks):
    """Run nn.MultiheadAttention on `layer`'s parameters, so gradients reach them."""
    projections = (layer.to_query, layer.to_key, layer.to_value)
    parameters = {
        "in_proj_weight": torch.cat([each.weight for each in projections]),
        "in_proj_bias": torch.cat([each.bias for each in projections]),
        "out_proj.weight": layer.to_output.weight,
        "out_proj.bias": layer.to_output.bias,
    }
    peer = nn.MultiheadAttention(WIDTH, layer.heads, batch_first=True)
    return torch.func.functional_call(peer, parameters, (x, memory, memory), masks)[0]


@pytest.mark.parametrize(
    ("batch", "shape"),
    [
        ((), None),
        ((), (3, 5)),
        ((2,), (2, 1, 5)),
        ((2, 4), None),
        ((2, 4), (3, 5)),
        ((2, 4), (2, 1, 3, 5)),
    ],
)
def test_attention_matches_torch(batch, shape):
    inputs = leaf(*batch, 3, 8), leaf(*batch, 5, 8), leaf(*batch, 5, 7)
    mask = None
    if shape:
        mask = torch.rand(shape) < 0.6
        mask.view(-1, 5)[0] = False  # A query that sees nothing.
        mask.view(-1, 5)[1, :2] = True
    assert_same_with_gradients(
        attention.scaled_dot_product_attention(*inputs, mask),
        F.scaled_dot_product_attention(*inputs, mask),
        inputs,
    )


def test_the_causal_mask_is_torchs():
    inputs = leaf(2, 5, 8), leaf(2, 5, 8), leaf(2, 5, 7)
    assert_same_with_gradients(
        attention.scaled_dot_product_attention(*inputs, attention.causal_mask(5)),
        F.scaled_dot_product_attention(*inputs, is_causal=True),
        inputs,
    )


@pytest.mark.parametrize("heads", [1, 2, 4])
def test_causal_self_attention_with_padding_matches_torch(heads):
    layer, x = attention.MultiHeadAttention(WIDTH, heads).double(), leaf(2, 5, WIDTH)
    tokens = torch.tensor([[4, 0, 7, 7, 7], [1, 2, 7, 3, 4]])
    mask = attention.causal_mask(5) & attention.padding_mask(tokens, pad_id=7)
    later = torch.arange(5) > torch.arange(5)[:, None]  # For torch, True is hidden.
    assert_same_with_gradients(
        layer(x, mask=mask),
        run_torch_layer(layer, x, x, attn_mask=later, key_padding_mask=tokens == 7),
        [x, *layer.parameters()],
    )


@pytest.mark.parametrize("heads", [1, 2, 4])
def test_cross_attention_matches_torch(heads):
    layer = attention.MultiHeadAttention(WIDTH, heads).double()
    x, memory = leaf(2, 3, WIDTH), leaf(2, 5, WIDTH)
    assert_same_with_gradients(
        layer(x, memory),
        run_torch_layer(layer, x, memory),
        [x, memory, *layer.parameters()],
    )


@quick
@given(sizes, sizes, st.sampled_from([1, 3, 12]))
def test_a_later_token_never_changes_an_earlier_output(length, more, heads):
    layer = attention.MultiHeadAttention(WIDTH, heads).double()
    x = leaf(2, length + more, WIDTH)
    whole = layer(x, mask=attention.causal_mask(length + more))
    start = layer(x[:, :length], mask=attention.causal_mask(length))
    assert_close(whole[:, :length], start)


@quick
@given(st.lists(st.integers(0, 1), max_size=6))
def test_padding_changes_nothing(ids):
    layer, tokens = attention.MultiHeadAttention(WIDTH, 3), torch.tensor([[*ids, 1]])
    x, memory = torch.randn(1, 4, WIDTH), torch.randn(1, len(ids) + 1, WIDTH)
    padded = layer(x, memory, attention.padding_mask(tokens, pad_id=0))
    assert_close(padded, layer(x, memory[:, tokens[0] == 1]))


@pytest.mark.parametrize("heads", [5, 0, -2])
def test_heads_that_do_not_divide_the_width_get_a_clear_error(heads):
    with pytest.raises(ValueError, match=f"12 cannot be split into {heads} heads"):
        attention.MultiHeadAttention(WIDTH, heads)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_a_query_that_sees_nothing_gets_zeros_in_any_precision(dtype):
    # Every score is far below 0, where adding the lowest finite number would overflow.
    query, key = torch.full((3, 4), -8.0), 8 + torch.rand(2, 4) / 16
    inputs = [x.to(dtype).requires_grad_() for x in (query, key, torch.randn(2, 5))]
    mask = torch.tensor([[True, True], [False, True], [False, False]])
    output = attention.scaled_dot_product_attention(*inputs, mask)
    assert output.dtype == dtype and not output[2].any()
    assert output[1].equal(inputs[2][1])
    gradients = torch.autograd.grad(output.sum(), inputs)
    assert all(each.isfinite().all() for each in (output, *gradients))
