"""Skip-gram with negative sampling: learn a word's vector from the words around it.

A word is an id from 0 up. A batch is a stack of windows. Each window has one center
word, a row of slots for its context words, and the negatives that those all share.
"""

import torch
import torch.nn.functional as F
from jaxtyping import Bool, Float, Int
from torch import Tensor

PAD = -1  # Fills a slot that holds no word.


def context_windows(
    tokens: Int[Tensor, "length"], window: int
) -> Int[Tensor, "length 2*window"]:
    """Return the context of each position: `window` tokens on either side of it.

    Row i holds the tokens at positions i − window to i + window in that order, without
    position i itself. So `tokens[i]` makes a pair with each word in row i. A position
    that is off either end gives PAD. Every token is copied as it is, even if it is PAD
    or equals `tokens[i]`. `tokens` is never empty.

    >>> context_windows(torch.tensor([7, 0, 7, 9]), window=2)
    tensor([[-1, -1,  0,  7],
            [-1,  7,  7,  9],
            [ 7,  0,  9, -1],
            [ 0,  7, -1, -1]])
    """
    if window < 1:
        raise ValueError(f"The window must be at least 1, not {window}.")
    # TODO: about 3 lines
    raise NotImplementedError("sgns.context_windows")


def noise_distribution(
    counts: Int[Tensor, "words"], power: float = 0.75
) -> Float[Tensor, "words"]:
    """Return each word's probability of being drawn as a negative.

    It is in proportion to the word's count raised to `power`, which is above 0. The
    probabilities sum to 1, and a word whose count is 0 gets 0.

    >>> noise_distribution(torch.tensor([16, 0, 1]))  # 8 : 0 : 1
    tensor([0.8889, 0.0000, 0.1111])
    """
    # TODO: about 2 lines
    raise NotImplementedError("sgns.noise_distribution")


def sgns_loss(
    center: Float[Tensor, "batch width"],
    context: Float[Tensor, "batch slots width"],
    negative: Float[Tensor, "batch negatives width"],
    mask: Bool[Tensor, "batch slots"],
) -> Float[Tensor, ""]:
    """Return the sum, not the mean, of the losses of all the pairs in the batch.

    The first three arguments hold vectors, already looked up. Each slot where `mask`
    is True makes one pair, of its window's center v and its own vector u. With the
    window's negatives n₁, n₂, ... and the natural logarithm, that pair's loss is

        −log σ(u · v) − log σ(−n₁ · v) − log σ(−n₂ · v) − ...

    So a window's negatives count once for each of its pairs, and not at all if it has
    none. A slot where `mask` is False has no effect, whatever finite vector it holds.

    The loss must stay right for dot products from −500 to 500. Use torch
    operations throughout, so that autograd can differentiate it. Its gradients must be
    right even where a dot product is exactly 0.

    >>> center, negative = torch.zeros(1, 5), torch.ones(1, 1, 5)
    >>> context, mask = torch.ones(1, 3, 5), torch.tensor([[True, False, True]])
    >>> sgns_loss(center, context, negative, mask)  # 2 pairs · 2 terms · ln 2
    tensor(2.7726)
    """
    # TODO: about 5 lines
    raise NotImplementedError("sgns.sgns_loss")


def sgns_gradients(
    center: Float[Tensor, "batch width"],
    context: Float[Tensor, "batch slots width"],
    negative: Float[Tensor, "batch negatives width"],
    mask: Bool[Tensor, "batch slots"],
) -> tuple[
    Float[Tensor, "batch width"],
    Float[Tensor, "batch slots width"],
    Float[Tensor, "batch negatives width"],
]:
    """Return the gradients of `sgns_loss` for `center`, `context` and `negative`.

    Each has the shape and dtype of its argument, and points the way in which the loss
    grows. A slot where `mask` is False gets zeros. The gradients must stay right for
    dot products from −500 to 500.

    Derive them by hand, with no automatic differentiation. Do not call
    `torch.autograd.backward`, `torch.autograd.grad` or
    `torch.autograd.forward_ad.make_dual`, nor what is built on them, such as a tensor's
    `backward` method, `torch.func.grad` and `torch.func.jacfwd`.

    >>> center, negative = torch.tensor([[2.0, -2]]), torch.tensor([[[4.0, 4]]])
    >>> context, mask = torch.ones(1, 2, 2), torch.tensor([[True, True]])
    >>> for gradient in sgns_gradients(center, context, negative, mask):
    ...     print(gradient.tolist())
    [[3.0, 3.0]]
    [[[-1.0, 1.0], [-1.0, 1.0]]]
    [[[2.0, -2.0]]]
    """
    # TODO: about 8 lines
    raise NotImplementedError("sgns.sgns_gradients")


def sgns_step(
    center_table: Float[Tensor, "words width"],
    context_table: Float[Tensor, "words width"],
    center_ids: Int[Tensor, "batch"],
    context_ids: Int[Tensor, "batch slots"],
    negative_ids: Int[Tensor, "batch negatives"],
    learning_rate: float,
) -> None:
    """Take one step of gradient descent on a batch, changing both tables in place.

    1. Look up the centers in `center_table`, and both the contexts and the negatives in
       `context_table`. Only `context_ids` may hold PAD, and such a slot makes no pair.
    2. Get the gradients from `sgns_gradients`, all of them before any row changes.
    3. Subtract `learning_rate` times each gradient from the row that it belongs to.

    A word that occurs several times, in one role or in several, gets the sum of all
    its updates. A negative counts even if it is the center or one of the contexts.

    >>> centers, contexts = torch.tensor([[1.0], [0.0]]), torch.zeros(2, 1)
    >>> ids = torch.tensor([0]), torch.tensor([[0, PAD]]), torch.tensor([[1, 1, 1]])
    >>> sgns_step(centers, contexts, *ids, learning_rate=1.0)
    >>> contexts.flatten()
    tensor([ 0.5000, -1.5000])
    """
    mask = context_ids != PAD
    context_ids = context_ids.clamp(min=0)  # Any real row will do for a masked slot.
    # TODO: about 10 lines
    raise NotImplementedError("sgns.sgns_step")
