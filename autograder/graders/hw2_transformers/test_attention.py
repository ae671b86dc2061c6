"""The hidden tests of attention."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from autograder.graders.hw2_transformers.dropout import (
    RATE,
    check_dropout,
    dropout_shares,
)
from autograder.graders.kit import gradients, part, randint, randn, weight

BUILT_IN_ATTENTION = [
    "torch.nn.functional.scaled_dot_product_attention",
    "torch.nn.attention.flex_attention.flex_attention",
    "torch.nn.MultiheadAttention.forward",
    "torch.nn.functional.multi_head_attention_forward",
]
BLOCKED = {
    "attention.scaled_dot_product_attention": BUILT_IN_ATTENTION,
    "attention.MultiHeadAttention.forward": BUILT_IN_ATTENTION,
}
WIDTH, HEADS = 24, 4


def random_mask(rng, *shape):
    """Each row shows some keys and hides some, and differs from the rows beside it."""
    ranks = torch.from_numpy(rng.random(shape)).argsort(dim=-1)
    place = np.indices((*shape[:-1], 1)).sum(axis=0) + rng.integers(shape[-1] - 1)
    return ranks <= torch.from_numpy(place % (shape[-1] - 1))


def attention_inputs(rng, *batch, queries=3, keys=5, width=8, value_width=7):
    return (
        randn(rng, *batch, queries, width),
        randn(rng, *batch, keys, width),
        randn(rng, *batch, keys, value_width),
    )


def layer_weights(rng):
    weights = {}
    for name in ("to_query", "to_key", "to_value", "to_output"):
        weights[f"{name}.weight"] = randn(rng, WIDTH, WIDTH) / WIDTH**0.5
        weights[f"{name}.bias"] = randn(rng, WIDTH)
    return weights


def make_layer(hw, weights, heads=HEADS, dropout=0.0):
    layer = hw.attention.MultiHeadAttention(WIDTH, heads, dropout)
    layer.load_state_dict(weights, strict=False)
    return layer


@part("attention.causal_mask")
@weight(2)
def test_causal_mask(compare, rng):
    """Each position sees itself and the earlier ones, and no later one."""
    for length in (int(rng.integers(5, 40)), 1):
        compare(lambda hw: hw.attention.causal_mask(length))


@part("attention.padding_mask")
@weight(2)
def test_padding_mask(compare, rng):
    """Padding is hidden wherever it stands, whichever id it has."""
    for pad_id, batch in ((int(rng.integers(1, 4)), 3), (0, 1)):
        tokens = randint(rng, 5, batch, 11)
        tokens[:, [0, 4, -1]] = pad_id
        tokens[:, 1:3] = torch.tensor([0, 4])
        compare(lambda hw: hw.attention.padding_mask(tokens, pad_id))
    tokens = torch.tensor([[7], [4]])  # One row is all padding, and the other has none.
    compare(lambda hw: hw.attention.padding_mask(tokens, 7))


@part("attention.scaled_dot_product_attention")
@weight(2.5)
def test_without_a_mask(compare, rng):
    """The output is softmax(Q Kᵀ / √width) V, with any number of batch axes."""
    for batch in ((2,), (), (2, 4), (2, 1), (1, 2, 4)):
        query, key, value = attention_inputs(rng, *batch)
        compare(lambda hw: hw.attention.scaled_dot_product_attention(query, key, value))
    query, key, value = attention_inputs(rng, 1, 4, queries=1, keys=1, width=6)
    compare(lambda hw: hw.attention.scaled_dot_product_attention(query, key, value))


@part("attention.scaled_dot_product_attention")
@weight(2.5)
def test_masked_keys(compare, rng):
    """A key that the mask hides has no effect on the output."""
    for batch, shape in (
        ((2,), (2, 3, 5)),
        ((2,), (2, 1, 5)),
        ((), (3, 5)),
        ((2, 4), (3, 5)),
        ((2, 4), (1, 3, 5)),
        ((2, 4), (2, 1, 1, 5)),
        ((2, 4), (2, 1, 3, 5)),
        ((2, 4), (2, 4, 3, 5)),
        ((2, 1), (2, 1, 3, 5)),
    ):
        query, key, value = attention_inputs(rng, *batch)
        mask = random_mask(rng, *shape)
        query[..., -1, :] = 0  # A score of exactly 0 is no sign of a hidden key.
        compare(
            lambda hw: hw.attention.scaled_dot_product_attention(
                query, key, value, mask
            )
        )
    for keys in (5, 1):  # As in decoding: one query, and a mask that hides nothing.
        query, key, value = attention_inputs(rng, 1, 4, queries=1, keys=keys)
        mask = torch.ones(1, keys, dtype=torch.bool)
        compare(
            lambda hw: hw.attention.scaled_dot_product_attention(
                query, key, value, mask
            )
        )


@part("attention.scaled_dot_product_attention")
@weight(1)
def test_large_scores(compare, rng):
    """Scores in the hundreds neither overflow nor get past the mask."""
    query, key, value = attention_inputs(rng, 2, queries=9)
    query, key = (each / each.norm(dim=-1, keepdim=True) for each in (query, key))
    mask = random_mask(rng, 2, 9, 5)
    # Key 0 scores -300 as the only visible key, 300 when hidden, and 300 when visible.
    query[0, :3] = torch.tensor([[-1], [1], [1]]) * key[0, 0]
    mask[0, :3] = torch.tensor([[1, 0, 0, 0, 0], [0, 1, 1, 1, 1], [1, 1, 1, 1, 0]])
    key[0, 1] = 299 / 300 * key[0, 0]  # A close second, so the softmax is not one-hot.
    query = 300 * 8**0.5 * query
    for hide in (mask, None):
        compare(
            lambda hw: hw.attention.scaled_dot_product_attention(
                query, key, value, hide
            ),
            atol=1e-3,
        )


@part("attention.scaled_dot_product_attention")
@weight(1)
def test_fully_masked_query(compare, rng):
    """A query that may attend to no key gets zeros, and the others are unaffected."""
    for batch, shape in (((2,), (2, 3, 5)), ((2, 4), (2, 1, 3, 5)), ((2,), (2, 1, 5))):
        query, key, value = attention_inputs(rng, *batch)
        mask = random_mask(rng, *shape)
        query[..., -1, :] = 0  # Equal scores are no sign that all are hidden.
        mask[1, ..., rng.integers(shape[-2]), :] = False
        compare(
            lambda hw: hw.attention.scaled_dot_product_attention(
                query, key, value, mask
            )
        )


@part("attention.scaled_dot_product_attention")
@weight(1)
def test_transposed_inputs(compare, rng):
    """The inputs may be transposed views, with as many queries as keys."""
    query, key, value = (randn(rng, 2, 5, 4, 6) for _ in range(3))
    for mask in (None, random_mask(rng, 1, 5, 5)):

        def probe(hw):  # Transposed here, because a tensor is sent as a copy.
            views = [each.transpose(1, 2) for each in (query, key, value)]
            return hw.attention.scaled_dot_product_attention(*views, mask)

        compare(probe)


@part("attention.scaled_dot_product_attention")
@weight(1)
def test_attention_gradients(compare, rng):
    """Gradients reach the query, the key and the value."""
    query, key, value = (each.requires_grad_() for each in attention_inputs(rng, 2, 4))
    direction = randn(rng, 2, 4, 3, 7)
    for mask in (random_mask(rng, 2, 1, 3, 5), None):

        def probe(hw):
            output = hw.attention.scaled_dot_product_attention(query, key, value, mask)
            found = gradients(output, direction, query=query, key=key, value=value)
            return SimpleNamespace(**found)

        compare(probe)


@part("attention.MultiHeadAttention.forward")
@weight(3.5)
def test_self_attention(compare, rng):
    """Each head attends with its own slice of the width."""
    weights = layer_weights(rng)
    for heads, batch, length in ((HEADS, 2, 5), (1, 2, 5), (WIDTH, 1, 3)):
        x = randn(rng, batch, length, WIDTH)
        compare(lambda hw: make_layer(hw, weights, heads)(x))
    x, mask = randn(rng, 1, 1, WIDTH), torch.ones(1, 1, 1, dtype=torch.bool)

    def probe(hw):
        layer = make_layer(hw, weights)
        return [layer(x), layer(-x, mask=mask), layer(2 * x, mask=mask[0])]

    compare(probe)


@part("attention.MultiHeadAttention.forward")
@weight(1.5)
def test_cross_attention(compare, rng):
    """Queries come from x. Keys and values come from the memory, with gradients."""
    weights = layer_weights(rng)
    x, memory = randn(rng, 2, 3, WIDTH), randn(rng, 2, 5, WIDTH)
    memory, direction = memory.requires_grad_(), randn(rng, 2, 3, WIDTH)
    as_long_as_x = randn(rng, 2, 3, WIDTH)

    def probe(hw):
        layer = make_layer(hw, weights)
        outputs = [layer(x, as_long_as_x), layer(x, memory)]
        found = gradients(outputs[1], direction, memory=memory)
        return SimpleNamespace(output=outputs, **found)

    compare(probe, atol=1e-4)


@part("attention.MultiHeadAttention.forward")
@weight(3.5)
@pytest.mark.parametrize(
    "shape", [(3, 5), (2, 1, 5), (2, 3, 5)], ids=["shared", "padding", "full"]
)
def test_masks_in_every_head(compare, rng, shape):
    """Every head of a sequence uses that sequence's mask."""
    weights, mask = layer_weights(rng), random_mask(rng, *shape)
    x, memory = randn(rng, 2, 3, WIDTH), randn(rng, 2, 5, WIDTH)
    if shape == (2, 3, 5):
        mask[1, 0] = False  # Left padding and a causal mask make such a row.
    if shape == (3, 5):  # Its first axis is the queries, even with as many sequences.
        x, memory = randn(rng, 3, 3, WIDTH), randn(rng, 3, 5, WIDTH)
    for heads in (HEADS, 2):  # With 2, a mask on the wrong axis raises no error.
        compare(lambda hw: make_layer(hw, weights, heads)(x, memory, mask))


@part("attention.MultiHeadAttention.forward")
@weight(1.5)
def test_dropout(compare, observe, rng):
    """Dropout comes last while training, and does nothing in evaluation."""
    weights, x = layer_weights(rng), randn(rng, 3, 20, WIDTH)

    def probe(hw):
        layer, plain = make_layer(hw, weights, dropout=RATE), make_layer(hw, weights)
        return dropout_shares(layer.train()(x), layer.eval()(x), plain.eval()(x))

    check_dropout(observe, probe)
    compare(lambda hw: make_layer(hw, weights, dropout=RATE).eval()(x))


@part("attention.MultiHeadAttention.forward")
@weight(1)
def test_layer_gradients(compare, rng):
    """Gradients reach the input and all four projections."""
    weights, x = layer_weights(rng), randn(rng, 2, 5, WIDTH).requires_grad_()
    mask, direction = random_mask(rng, 5, 5), randn(rng, 2, 5, WIDTH)

    def probe(hw):
        layer = make_layer(hw, weights)
        found = gradients(
            layer(x, mask=mask),
            direction,
            x=x,
            queries=layer.to_query.weight,
            keys=layer.to_key.weight,
            values=layer.to_value.weight,
            output=layer.to_output.weight,
        )
        return SimpleNamespace(**found)

    compare(probe, atol=1e-4)
