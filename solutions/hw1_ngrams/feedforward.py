"""A feedforward language model: predict each token from the vectors of the last few.

Tokens are ids here, from 0 up. A window is the `size` tokens before the one predicted.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Float, Int
from torch import Tensor, nn


def windows(
    tokens: Int[Tensor, "batch length"], size: int, start_id: int
) -> Int[Tensor, "batch length size"]:
    """For each token, return the `size` tokens before it in its row, oldest first.

    A token is not in its own window. Where a window reaches back past the beginning of
    the row, it holds `start_id`. A row has at least one token, and may have fewer than
    `size`. The result is int64, like `tokens`.

    >>> windows(torch.tensor([[5, 6, 7, 8]]), size=2, start_id=9).tolist()
    [[[9, 9], [9, 5], [5, 6], [6, 7]]]
    """
    if size < 1:
        raise ValueError(f"A window must hold at least 1 token, not {size}.")
    # BEGIN SOLUTION: about 2 lines
    history = F.pad(tokens, (size, 0), value=start_id)[:, :-1]
    return history.unfold(dimension=1, size=size, step=1)
    # END SOLUTION


def logit_gradients(
    logits: Float[Tensor, "batch words"], targets: Int[Tensor, " batch"]
) -> Float[Tensor, "batch words"]:
    """Return the gradient, for `logits`, of the mean cross-entropy loss.

    The loss of row b is −ln softmax(logits[b])[targets[b]], and the mean is over the
    rows. The result must stay right for logits from −500 to 500. Leave `logits`
    unchanged.

    Derive it by hand, with no automatic differentiation. Do not call
    `torch.autograd.backward`, `torch.autograd.grad` or
    `torch.autograd.forward_ad.make_dual`, nor what is built on them, such as a tensor's
    `backward` method, `torch.func.grad` and `torch.func.jacfwd`.

    >>> logit_gradients(torch.zeros(2, 4), torch.tensor([0, 2])).tolist()
    [[-0.375, 0.125, 0.125, 0.125], [0.125, 0.125, -0.375, 0.125]]
    """
    # BEGIN SOLUTION: about 2 lines
    wanted = F.one_hot(targets, num_classes=logits.shape[1])
    return (logits.softmax(dim=1) - wanted) / len(targets)
    # END SOLUTION


class FeedforwardModel(nn.Module):
    """An embedding table, one hidden layer, and a score for each word."""

    def __init__(self, words: int, size: int, width: int, hidden_width: int) -> None:
        super().__init__()
        self.size = size
        self.width = width
        self.embedding = nn.Embedding(words, width)
        self.to_hidden = nn.Linear(size * width, hidden_width)
        self.to_logits = nn.Linear(hidden_width, words)

    def forward(
        self, contexts: Int[Tensor, "batch size"]
    ) -> Float[Tensor, "batch words"]:
        """Return the logits of the token that follows each window, with no softmax.

        1. Look up each token in `embedding`.
        2. Join a window's vectors end to end, oldest first: the vectors (1, 2) and
           (3, 4) become (1, 2, 3, 4).
        3. Apply `to_hidden`, then tanh, then `to_logits`.

        >>> model = FeedforwardModel(words=7, size=2, width=3, hidden_width=4)
        >>> model(torch.tensor([[0, 6]])).shape
        torch.Size([1, 7])
        """
        # BEGIN SOLUTION: about 2 lines
        side_by_side = self.embedding(contexts).flatten(start_dim=1)
        return self.to_logits(self.to_hidden(side_by_side).tanh())
        # END SOLUTION

    @torch.no_grad()
    def parameter_gradients(
        self,
        contexts: Int[Tensor, "batch size"],
        d_logits: Float[Tensor, "batch words"],
    ) -> dict[str, Tensor]:
        """Carry `d_logits`, the gradient of a loss for the logits, backwards.

        Return the gradient of that loss for each of the five parameters, in the shape
        of the parameter and under the name shown below. `d_logits` may come from any
        loss, and already holds any division by the size of the batch. A word that
        occurs several times gets the sum of its gradients, and an absent one gets
        zeros. Work out again whatever you need from the forward pass.

        Derive them by hand, with no automatic differentiation. Do not call
        `torch.autograd.backward`, `torch.autograd.grad` or
        `torch.autograd.forward_ad.make_dual`, nor what is built on them, such as a
        tensor's `backward` method, `torch.func.grad` and `torch.func.jacfwd`.

        >>> model = FeedforwardModel(words=7, size=2, width=3, hidden_width=4)
        >>> found = model.parameter_gradients(torch.tensor([[0, 6]]), torch.ones(1, 7))
        >>> for name in sorted(found):
        ...     print(name, tuple(found[name].shape))
        embedding.weight (7, 3)
        to_hidden.bias (4,)
        to_hidden.weight (4, 6)
        to_logits.bias (7,)
        to_logits.weight (7, 4)
        """
        # BEGIN SOLUTION: about 13 lines
        side_by_side = self.embedding(contexts).flatten(start_dim=1)
        activations = self.to_hidden(side_by_side).tanh()
        d_scores = (d_logits @ self.to_logits.weight) * (1 - activations**2)
        d_vectors = (d_scores @ self.to_hidden.weight).reshape(-1, self.width)
        d_table = torch.zeros_like(self.embedding.weight)
        d_table.index_add_(0, contexts.flatten(), d_vectors)
        return {
            "embedding.weight": d_table,
            "to_hidden.weight": d_scores.T @ side_by_side,
            "to_hidden.bias": d_scores.sum(dim=0),
            "to_logits.weight": d_logits.T @ activations,
            "to_logits.bias": d_logits.sum(dim=0),
        }
        # END SOLUTION
