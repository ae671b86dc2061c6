"""The hidden tests of sgns."""

from types import SimpleNamespace

import torch

from autograder.graders.kit import gradients, part, randint, randn, weight

AUTOGRAD = [
    "torch.autograd.backward",
    "torch.autograd.grad",
    "torch.autograd.forward_ad.make_dual",
]
BLOCKED = {"sgns.sgns_gradients": AUTOGRAD}
PAD = -1
WORDS, WIDTH = 31, 7


def full_batch(rng, batch=3, slots=4, negatives=5, width=WIDTH):
    """Return the arguments of the loss, with a pair in every slot."""
    return (
        randn(rng, batch, width) / 2,
        randn(rng, batch, slots, width),
        randn(rng, batch, negatives, width),
        torch.ones(batch, slots, dtype=torch.bool),
    )


def full_batches(rng):
    """An axis of size 1 is lost by a careless squeeze."""
    return [
        full_batch(rng),
        full_batch(rng, batch=1),
        full_batch(rng, slots=1),
        full_batch(rng, negatives=1),
        full_batch(rng, width=1),
    ]


def ragged_mask(rng):
    """Three windows of four slots: one with three pairs, one with two, one empty."""
    rows = torch.tensor([[0, 1, 1, 1], [1, 0, 1, 0], [0, 0, 0, 0]], dtype=torch.bool)
    return rows[rng.permutation(3)]


def masked_batch(rng):
    center, context, negative, _ = full_batch(rng)
    return center, context, negative, ragged_mask(rng)


def batch_with_large_scores(rng):
    """Contexts and negatives alike score from 200 to 480, above 0 and below."""
    center, context, negative, mask = masked_batch(rng)
    center[:, 0] = 20
    for vectors in (context, negative):
        vectors[..., 0] = 10 + randint(rng, 15, *vectors.shape[:2])
        vectors[:, :2, 0] = 24
        vectors[:, 1:3, 0] *= -1
    return center, context, negative, mask


def distinct_ids(rng, batch=3, slots=4, negatives=5):
    ids = torch.from_numpy(rng.permutation(WORDS))[: batch * (1 + slots + negatives)]
    centers, contexts, others = ids.view(batch, -1).split([1, slots, negatives], dim=1)
    return centers.flatten().clone(), contexts.clone(), others.clone()


def compare_loss(compare, center, context, negative, mask):
    compare(lambda hw: hw.sgns.sgns_loss(center, context, negative, mask))


def compare_gradients(compare, center, context, negative, mask, atol=1e-4):
    def probe(hw):
        first, second, third = hw.sgns.sgns_gradients(center, context, negative, mask)
        return SimpleNamespace(
            gradient_for_center=first,
            gradient_for_context=second,
            gradient_for_negative=third,
            # A step cannot add float64 gradients to a float32 table.
            list_of_dtypes=[str(each.dtype) for each in (first, second, third)],
        )

    compare(probe, atol=atol)


def compare_step(compare, rng, center_ids, context_ids, negative_ids):
    tables = randn(rng, WORDS, WIDTH) / 2, randn(rng, WORDS, WIDTH) / 2
    learning_rate = rng.uniform(0.2, 0.6)

    def probe(hw):
        centers, contexts = (table.clone() for table in tables)
        hw.sgns.sgns_step(
            centers, contexts, center_ids, context_ids, negative_ids, learning_rate
        )
        return SimpleNamespace(center_table=centers, context_table=contexts)

    compare(probe, atol=1e-4)


@part("sgns.context_windows")
@weight(2)
def test_windows(compare, rng):
    """Each row holds the tokens on both sides of a position, with PAD off the ends."""
    for length, window in ((13, int(rng.integers(2, 6))), (5, 1)):
        tokens = torch.from_numpy(rng.permutation(length))
        compare(lambda hw: hw.sgns.context_windows(tokens, window))


@part("sgns.context_windows")
@weight(1)
def test_short_texts_and_repeats(compare, rng):
    """A text may be shorter than the window, repeat a word, or hold PAD itself."""
    a, b = (1 + rng.permutation(WORDS)[:2]).tolist()
    for ids, window in (([a, b], 3), ([a], 2), ([a, a, b, PAD, 0, a, b], 2)):
        tokens = torch.tensor(ids)
        compare(lambda hw: hw.sgns.context_windows(tokens, window))


@part("sgns.noise_distribution")
@weight(2)
def test_noise_distribution(compare, rng):
    """Probabilities follow the counts raised to the power, and sum to 1."""
    counts = 2 + randint(rng, 500, 9)
    counts[rng.permutation(9)[:3]] = torch.tensor([0, 1, 10_000])
    compare(lambda hw: hw.sgns.noise_distribution(counts), atol=1e-8)
    for power in (rng.uniform(0.05, 0.15), 1.0, rng.uniform(1.2, 2)):
        compare(lambda hw: hw.sgns.noise_distribution(counts, power), atol=1e-8)


@part("sgns.sgns_loss")
@weight(2)
def test_loss(compare, rng):
    """The loss sums over the pairs, and each pair counts all its window's negatives."""
    for batch in full_batches(rng):
        compare_loss(compare, *batch)


@part("sgns.sgns_loss")
@weight(1)
def test_loss_with_masked_slots(compare, rng):
    """A masked slot makes no pair, so it adds nothing, not even for the negatives."""
    center, context, negative, mask = masked_batch(rng)
    for each in (mask, ~mask, torch.zeros_like(mask)):
        compare_loss(compare, center, context, negative, each)


@part("sgns.sgns_loss")
@weight(1)
def test_loss_with_large_scores(compare, rng):
    """The loss is finite and right when dot products are in the hundreds."""
    compare_loss(compare, *batch_with_large_scores(rng))


@part("sgns.sgns_loss")
@weight(1)
def test_autograd_can_differentiate_the_loss(compare, rng):
    """Autograd's gradients are right for all the vectors, even at a score of 0."""
    *vectors, mask = masked_batch(rng)
    for others in vectors[1:]:
        others[:, 2] = 0  # As when training begins. Two windows have a pair there.
    center, context, negative = (each.requires_grad_() for each in vectors)

    def probe(hw):
        loss = hw.sgns.sgns_loss(center, context, negative, mask)
        found = gradients(loss, 1, center=center, context=context, negative=negative)
        return SimpleNamespace(**found)

    compare(probe, atol=1e-4)


@part("sgns.sgns_gradients")
@weight(3)
def test_gradients(compare, rng):
    """The three gradients are those of the summed loss."""
    for batch in full_batches(rng):
        compare_gradients(compare, *batch)


@part("sgns.sgns_gradients")
@weight(0.5)
def test_gradients_in_float64(compare, rng):
    """Each gradient has the dtype of its argument."""
    *vectors, mask = full_batch(rng)
    compare_gradients(compare, *(each.double() for each in vectors), mask)


@part("sgns.sgns_gradients")
@weight(2.5)
def test_gradients_with_masked_slots(compare, rng):
    """A masked slot gets zeros, and adds nothing to the other gradients."""
    center, context, negative, mask = masked_batch(rng)
    for each in (mask, ~mask, torch.zeros_like(mask)):
        compare_gradients(compare, center, context, negative, each)


@part("sgns.sgns_gradients")
@weight(1)
def test_gradients_with_large_scores(compare, rng):
    """The gradients are finite and right when dot products are in the hundreds."""
    compare_gradients(compare, *batch_with_large_scores(rng), atol=1e-3)


@part("sgns.sgns_step")
@weight(2)
def test_step(compare, rng):
    """Each row that the batch uses moves against its gradient, in its own table."""
    compare_step(compare, rng, *distinct_ids(rng))
    compare_step(compare, rng, *distinct_ids(rng, batch=1, slots=1, negatives=1))


@part("sgns.sgns_step")
@weight(2)
def test_step_with_repeated_words(compare, rng):
    """A word that occurs several times, in any roles, gets the sum of its updates."""
    centers, contexts, negatives = distinct_ids(rng)
    centers[2] = centers[0]
    contexts[0, 1] = contexts[2, 3] = contexts[0, 0]
    negatives[1, 1] = negatives[2, 0] = negatives[1, 0]
    negatives[0, 2], negatives[0, 3] = contexts[0, 2], centers[0]
    contexts[1, 0] = centers[1]
    compare_step(compare, rng, centers, contexts, negatives)


@part("sgns.sgns_step")
@weight(1)
def test_step_with_padding(compare, rng):
    """A slot that holds PAD changes no row, while the word 0 is a word like any."""
    centers, contexts, negatives = distinct_ids(rng)
    centers[:2] = contexts[:, 2] = negatives[:, 0] = 0
    contexts[~ragged_mask(rng)] = PAD
    compare_step(compare, rng, centers, contexts, negatives)
