"""The hidden tests of feedforward."""

from types import SimpleNamespace

import torch

from autograder.graders.kit import gradients, part, randint, randn, weight

AUTOGRAD = [
    "torch.autograd.backward",
    "torch.autograd.grad",
    "torch.autograd.forward_ad.make_dual",
]
BLOCKED = {
    "feedforward.logit_gradients": AUTOGRAD,
    "feedforward.FeedforwardModel.parameter_gradients": AUTOGRAD,
}
WORDS, SIZE, WIDTH, HIDDEN_WIDTH, BATCH = 17, 3, 4, 7, 5
# An axis of size 1 is lost by a careless squeeze.
BATCHES_AND_SIZES = [(BATCH, SIZE), (1, SIZE), (2, 1)]


def distinct_ids(rng, rows, columns, words=WORDS):
    """The last word never occurs, so the ids do not tell how many words there are."""
    ids = rng.permutation(words - 1)[: rows * columns]
    return torch.from_numpy(ids).view(rows, columns)


def model_weights(rng, size=SIZE):
    return {
        "embedding.weight": randn(rng, WORDS, WIDTH),
        "to_hidden.weight": randn(rng, HIDDEN_WIDTH, size * WIDTH) / 4,
        "to_hidden.bias": randn(rng, HIDDEN_WIDTH) / 2,
        "to_logits.weight": randn(rng, WORDS, HIDDEN_WIDTH) / 2,
        "to_logits.bias": randn(rng, WORDS),
    }


def make_model(hw, weights):
    size = weights["to_hidden.weight"].shape[1] // WIDTH
    model = hw.feedforward.FeedforwardModel(WORDS, size, WIDTH, HIDDEN_WIDTH)
    model.load_state_dict(weights, strict=False)
    return model


def compare_windows(compare, tokens, size, start_id):
    def probe(hw):
        found = hw.feedforward.windows(tokens, size, start_id)
        return SimpleNamespace(output=found, dtype=str(getattr(found, "dtype", None)))

    compare(probe)


def compare_backward(compare, rng, *batches):
    """One model takes the batches in turn, so that anything it keeps will show."""
    weights = model_weights(rng, size=batches[0].shape[1])
    d_logits = randn(rng, len(batches[0]), WORDS)

    def probe(hw):
        model = make_model(hw, weights)
        return [model.parameter_gradients(each, d_logits) for each in batches][-1]

    compare(probe, atol=1e-4)


@part("feedforward.windows")
@weight(2)
def test_windows_before_each_token(compare, rng):
    """A window holds the tokens before a position in its own row, oldest first."""
    for batch, size in ((2, int(rng.integers(3, 6))), (3, 1)):
        tokens = 1 + distinct_ids(rng, batch, 7, words=39)
        start_id = int(rng.integers(40, 90))
        tokens[0, 1], tokens[1, 2], tokens[1, 4] = 0, start_id, tokens[1, 3]
        compare_windows(compare, tokens, size, start_id)


@part("feedforward.windows")
@weight(1)
def test_short_rows(compare, rng):
    """A row may be shorter than the window."""
    for batch, length in ((3, 2), (1, 1), (2, 4)):
        compare_windows(compare, 1 + distinct_ids(rng, batch, length), 4, 0)


@part("feedforward.FeedforwardModel.forward")
@weight(2)
def test_logits(compare, rng):
    """The window's vectors, joined in order, go through both layers."""
    for batch, size in BATCHES_AND_SIZES:
        weights, contexts = model_weights(rng, size), distinct_ids(rng, batch, size)
        compare(lambda hw: make_model(hw, weights)(contexts))


@part("feedforward.FeedforwardModel.forward")
@weight(1)
def test_autograd_reaches_every_layer(compare, rng):
    """Autograd's gradients reach the embeddings and both layers."""
    weights, contexts = model_weights(rng), randint(rng, 6, BATCH, SIZE)
    contexts[0, 0] = 0
    direction = randn(rng, BATCH, WORDS)

    def probe(hw):
        model = make_model(hw, weights)
        found = gradients(
            model(contexts),
            direction,
            embeddings=model.embedding.weight,
            hidden_weights=model.to_hidden.weight,
            hidden_bias=model.to_hidden.bias,
            output_weights=model.to_logits.weight,
            output_bias=model.to_logits.bias,
        )
        return SimpleNamespace(**found)

    compare(probe, atol=1e-4)


@part("feedforward.logit_gradients")
@weight(2)
def test_logit_gradients(compare, rng):
    """The gradient is that of the mean loss over the rows."""
    for batch in (BATCH, 1):
        logits, targets = randn(rng, batch, WORDS), distinct_ids(rng, batch, 1)[:, 0]
        targets[-1] = targets[0]
        compare(lambda hw: hw.feedforward.logit_gradients(logits, targets))


@part("feedforward.logit_gradients")
@weight(1)
def test_large_logits(compare, rng):
    """The gradient is finite and right when logits are in the hundreds."""
    logits = randn(rng, 3, WORDS) + torch.tensor([[480], [0], [-480]])
    logits[1, 0] = -300
    targets = torch.tensor([WORDS - 1, 0, rng.integers(WORDS)])
    compare(lambda hw: hw.feedforward.logit_gradients(logits, targets), atol=1e-4)


@part("feedforward.FeedforwardModel.parameter_gradients")
@weight(5)
def test_backward_pass(compare, rng):
    """Each of the five parameters gets its gradient, summed over the batch."""
    for batch, size in BATCHES_AND_SIZES:
        compare_backward(compare, rng, distinct_ids(rng, batch, size))


@part("feedforward.FeedforwardModel.parameter_gradients")
@weight(2)
def test_backward_pass_with_repeated_words(compare, rng):
    """A word that occurs several times, in one window or many, gets the sum."""
    contexts = distinct_ids(rng, BATCH, SIZE)
    contexts[0, 2] = contexts[3, 0] = contexts[0, 0]
    contexts[1, 1], contexts[2, 1] = 0, WORDS - 1
    compare_backward(compare, rng, distinct_ids(rng, BATCH, SIZE), contexts)
