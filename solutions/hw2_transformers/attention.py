"""Attention: each position gathers information from the positions that matter to it.

In every mask here, True means "may attend" and False means "hidden".
"""

import math

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn


def causal_mask(length: int) -> Bool[Tensor, "length length"]:
    """Return the mask that lets each position see itself and those before it.

    Entry [i, j] is True if query i may attend to key j.

    >>> causal_mask(3)
    tensor([[ True, False, False],
            [ True,  True, False],
            [ True,  True,  True]])
    """
    # BEGIN SOLUTION: one line
    return torch.ones(length, length, dtype=torch.bool).tril()
    # END SOLUTION


def padding_mask(
    tokens: Int[Tensor, "batch keys"], pad_id: int
) -> Bool[Tensor, "batch 1 keys"]:
    """Return the mask that hides each key whose token is `pad_id`, wherever it stands.

    The middle axis has size 1, so that the mask broadcasts over the queries.

    >>> padding_mask(torch.tensor([[5, 0, 9], [9, 7, 8]]), pad_id=9)
    tensor([[[ True,  True, False]],
    <BLANKLINE>
            [[False,  True,  True]]])
    """
    # BEGIN SOLUTION: one line
    return (tokens != pad_id).unsqueeze(1)
    # END SOLUTION


def scaled_dot_product_attention(
    query: Float[Tensor, "*batch queries width"],
    key: Float[Tensor, "*batch keys width"],
    value: Float[Tensor, "*batch keys value_width"],
    mask: Bool[Tensor, "*#batch #queries keys"] | None = None,
) -> Float[Tensor, "*batch queries value_width"]:
    """Return softmax(Q Kᵀ / √width) V, with the softmax over the keys.

    There may be any number of batch axes, or none. `mask` broadcasts against the
    scores. A key that it hides gets weight 0, and the other weights still sum to 1:
    before the softmax, set its score to −inf or to a large negative number such as
    −1e9. A query that may attend to no key at all gets an output of zeros, not NaN.

    Do not call `torch.nn.functional.scaled_dot_product_attention`,
    `torch.nn.attention.flex_attention.flex_attention`, `torch.nn.MultiheadAttention` or
    its functional form, `torch.nn.functional.multi_head_attention_forward`.

    >>> query, key = torch.zeros(3, 4), torch.ones(2, 4)  # All the scores are equal.
    >>> value = torch.tensor([[10.0], [20.0]])
    >>> mask = torch.tensor([[True, True], [True, False], [False, False]])
    >>> scaled_dot_product_attention(query, key, value, mask).flatten()
    tensor([15., 10.,  0.])
    """
    # BEGIN SOLUTION: about 7 lines
    scores = (query / math.sqrt(query.shape[-1])) @ key.transpose(-2, -1)
    if mask is None:
        return scores.softmax(dim=-1) @ value
    # A row with nothing but −inf has no softmax, so it is left as it is until the end.
    blind = ~mask.any(dim=-1, keepdim=True)
    scores += torch.where(mask | blind, 0.0, -math.inf)  # In place: they are large.
    attended = scores.softmax(dim=-1) @ value
    return attended * ~blind
    # END SOLUTION


class MultiHeadAttention(nn.Module):
    """Several attentions side by side, each on its own slice of the width."""

    def __init__(self, width: int, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise ValueError(f"A width of {width} cannot be split into {heads} heads.")
        self.heads = heads
        self.to_query = nn.Linear(width, width)
        self.to_key = nn.Linear(width, width)
        self.to_value = nn.Linear(width, width)
        self.to_output = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        x: Float[Tensor, "batch queries width"],
        memory: Float[Tensor, "batch keys width"] | None = None,
        mask: Bool[Tensor, "*#batch #queries keys"] | None = None,
    ) -> Float[Tensor, "batch queries width"]:
        """Let each position of `x` attend to `memory`, or to `x` if that is None.

        1. Project `x` to queries, and `memory` to keys and values.
        2. Split each into heads. With d = width / heads, head h takes the features
           from h·d up to (h + 1)·d.
        3. Run `scaled_dot_product_attention` on each head. All heads use the same
           `mask`, of shape (queries, keys), (batch, 1, keys) or (batch, queries, keys).
        4. Join the heads in order, apply `to_output`, and last of all `dropout`.

        Do not call `torch.nn.functional.scaled_dot_product_attention`,
        `torch.nn.attention.flex_attention.flex_attention`,
        `torch.nn.MultiheadAttention` or its functional form,
        `torch.nn.functional.multi_head_attention_forward`.

        >>> layer = MultiHeadAttention(width=6, heads=2)
        >>> layer(torch.ones(1, 4, 6), memory=torch.ones(1, 9, 6)).shape
        torch.Size([1, 4, 6])
        """
        if memory is None:
            memory = x
        # BEGIN SOLUTION: about 10 lines

        def split(features: Tensor) -> Tensor:  # To (batch, heads, positions, d).
            return features.unflatten(-1, (self.heads, -1)).transpose(1, 2)

        query = split(self.to_query(x))
        key = split(self.to_key(memory))
        value = split(self.to_value(memory))
        if mask is not None:
            mask = mask.unsqueeze(-3)  # An axis for the heads.
        attended = scaled_dot_product_attention(query, key, value, mask)
        joined = attended.transpose(1, 2).flatten(start_dim=2)
        return self.dropout(self.to_output(joined))
        # END SOLUTION
