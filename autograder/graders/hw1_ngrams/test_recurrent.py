"""The hidden tests of recurrent."""

from types import SimpleNamespace

import pytest
import torch

from autograder.graders.kit import gradients, part, randn, weight

BUILT_IN_NETWORKS = [
    "torch.nn.RNN.forward",
    "torch.nn.LSTM.forward",
    "torch.rnn_tanh",
    "torch.lstm",
]
BUILT_IN_CELLS = [
    *BUILT_IN_NETWORKS,
    "torch.nn.RNNCell.forward",
    "torch.nn.LSTMCell.forward",
    "torch.rnn_tanh_cell",
    "torch.lstm_cell",
]
BLOCKED = {
    "recurrent.RNNCell.forward": BUILT_IN_CELLS,
    "recurrent.LSTMCell.forward": BUILT_IN_CELLS,
    "recurrent.unroll": BUILT_IN_NETWORKS,
    "recurrent.clip_gradients": [
        "torch.nn.utils.clip_grad_norm_",
        "torch.nn.utils.clip_grads_with_norm_",
    ],
}
INPUT_WIDTH, WIDTH, STEPS = 3, 7, 6
RNN = SimpleNamespace(name="RNNCell", blocks=1, state=("h",))
LSTM = SimpleNamespace(name="LSTMCell", blocks=4, state=("h", "c"))
both_cells = pytest.mark.parametrize("kind", [RNN, LSTM], ids=["rnn", "lstm"])


def cell_weights(rng, kind, width=WIDTH):
    scores = kind.blocks * width
    return {
        "from_input.weight": randn(rng, scores, INPUT_WIDTH) / 2,
        "from_input.bias": randn(rng, scores) / 2,
        "from_hidden.weight": randn(rng, scores, width) / 4,
    }


def make_cell(hw, kind, weights):
    width = weights["from_hidden.weight"].shape[1]
    cell = getattr(hw.recurrent, kind.name)(INPUT_WIDTH, width)
    cell.load_state_dict(weights, strict=False)
    return cell


def random_state(rng, kind, batch, width=WIDTH):
    return tuple(randn(rng, batch, width) for _ in kind.state)


def tracked(kind, state):
    """Ask for the gradient of each tensor of a state, and name it."""
    named = zip(kind.state, state, strict=True)
    return {f"old_{name}": tensor.requires_grad_() for name, tensor in named}


def compare_steps(compare, rng, kind):
    """An axis of size 1 is lost by a careless squeeze."""
    for batch, width in ((5, WIDTH), (1, WIDTH), (2, 1)):
        weights = cell_weights(rng, kind, width)
        x = randn(rng, batch, INPUT_WIDTH)
        state = random_state(rng, kind, batch, width)
        compare(lambda hw: make_cell(hw, kind, weights)(x, state))


def compare_step_gradients(compare, rng, kind):
    """Two steps, because a change in place may break only the step before it."""
    weights, state = cell_weights(rng, kind), random_state(rng, kind, 5)
    x, old = randn(rng, 5, INPUT_WIDTH).requires_grad_(), tracked(kind, state)
    direction = randn(rng, len(state), 5, WIDTH)

    def probe(hw):
        cell = make_cell(hw, kind, weights)
        found = gradients(
            torch.stack(list(cell(x, cell(x, tuple(old.values()))))),
            direction,
            x=x,
            **old,
            input_weights=cell.from_input.weight,
            bias=cell.from_input.bias,
            hidden_weights=cell.from_hidden.weight,
        )
        return SimpleNamespace(**found)

    compare(probe, atol=1e-4)


def ragged_lengths(rng, longest=STEPS):
    """Lengths that neither rise nor fall, among them 0, 1 and a tie."""
    middle = int(rng.integers(2, longest))
    return torch.tensor([middle, 0, longest, 1, middle])


def mixing_weights(rng):
    return randn(rng, INPUT_WIDTH, WIDTH) / 2, randn(rng, WIDTH, WIDTH) / 4


def plain_cell(from_input, from_state):
    """In a probe: a cell with no attributes, in which each tensor affects every one."""

    def cell(x, state):
        if x.ndim != 2 or not isinstance(state, tuple | list):
            raise ValueError(
                "A cell takes x, of shape (batch, input_width), and a tuple of tensors."
            )
        mixed = x @ from_input + sum(state) @ from_state
        return tuple((mixed + k).sin() / 2 + old / 2 for k, old in enumerate(state))

    return cell


def compare_unroll(compare, rng, kind, lengths, steps=STEPS):
    weights, state = mixing_weights(rng), random_state(rng, kind, len(lengths))
    inputs = randn(rng, len(lengths), steps, INPUT_WIDTH)
    inputs[0, 1:2] = 0  # Zeros are no sign of padding.

    def probe(hw):
        cell = plain_cell(*weights)
        outputs, final = hw.recurrent.unroll(cell, inputs, lengths, state)
        return SimpleNamespace(tensor_of_outputs=outputs, final_state=final)

    compare(probe, atol=1e-4)


def random_grads(rng, norm):
    """Gradients of a matrix, a vector and a tensor of three axes, with this norm."""
    grads = [randn(rng, 3, 5), 2 * randn(rng, 7), randn(rng, 2, 4, 6) / 2]
    found = torch.cat([grad.flatten() for grad in grads]).norm()
    return [grad * (norm / found) for grad in grads]


def compare_clipping(compare, grads, max_norm):
    def probe(hw):
        parameters = []
        for grad in grads:
            shape = (2,) if grad is None else grad.shape
            parameters.append(torch.nn.Parameter(torch.ones(shape)))
            parameters[-1].grad = None if grad is None else grad.clone()
        norm = hw.recurrent.clip_gradients(parameters, max_norm)
        return SimpleNamespace(
            returned_norm=norm,
            list_of_gradients=[each.grad for each in parameters],
            list_of_parameters=[each.detach() for each in parameters],
        )

    compare(probe)


@part("recurrent.RNNCell.forward")
@weight(1)
def test_rnn_step(compare, rng):
    """The next state is a tuple that holds tanh(W x + b + U h)."""
    compare_steps(compare, rng, RNN)


@part("recurrent.RNNCell.forward")
@weight(1)
def test_rnn_gradients(compare, rng):
    """Gradients reach the input, the old state and the weights."""
    compare_step_gradients(compare, rng, RNN)


@part("recurrent.LSTMCell.forward")
@weight(3)
def test_lstm_step(compare, rng):
    """The gates i, f, g and o give the next state (h, c)."""
    compare_steps(compare, rng, LSTM)


@part("recurrent.LSTMCell.forward")
@weight(2)
def test_lstm_gradients(compare, rng):
    """Gradients reach the input, both tensors of the old state and the weights."""
    compare_step_gradients(compare, rng, LSTM)


@part("recurrent.unroll")
@weight(2.5)
@both_cells
def test_unroll_without_padding(compare, rng, kind):
    """Each step starts from the state that the last one left, and outputs its h."""
    for batch, steps in ((2, STEPS), (1, 4), (2, 1)):
        compare_unroll(compare, rng, kind, torch.full((batch,), steps), steps)


@part("recurrent.unroll")
@weight(3.5)
@both_cells
def test_unroll_with_padding(compare, rng, kind):
    """At padding the output is zeros, and the whole state stays as it was."""
    for longest in (STEPS, STEPS - 2):
        compare_unroll(compare, rng, kind, ragged_lengths(rng, longest))
    compare_unroll(compare, rng, kind, torch.tensor([0, 0]), steps=1)


@part("recurrent.unroll")
@weight(2)
@both_cells
def test_gradients_through_time(compare, rng, kind):
    """Gradients flow back through every real step, and none reaches the padding."""
    (from_input, from_state), lengths = mixing_weights(rng), ragged_lengths(rng)
    inputs = randn(rng, 5, STEPS, INPUT_WIDTH).requires_grad_()
    from_state.requires_grad_()
    old = tracked(kind, random_state(rng, kind, 5))
    direction = randn(rng, 5, STEPS + len(old), WIDTH)

    def probe(hw):
        cell = plain_cell(from_input, from_state)
        outputs, final = hw.recurrent.unroll(cell, inputs, lengths, tuple(old.values()))
        found = gradients(
            torch.cat([outputs, torch.stack(list(final), dim=1)], dim=1),
            direction,
            inputs=inputs,
            **old,
            weights=from_state,
        )
        return SimpleNamespace(**found)

    compare(probe, atol=1e-4)


@part("recurrent.clip_gradients")
@weight(2)
def test_large_gradients(compare, rng):
    """All the gradients shrink by one factor, and the old norm is returned."""
    for low, high, excess in ((2, 4, 30), (0.3, 0.6, 1.05)):
        max_norm = rng.uniform(low, high)
        compare_clipping(compare, random_grads(rng, excess * max_norm), max_norm)


@part("recurrent.clip_gradients")
@weight(1)
def test_small_gradients(compare, rng):
    """Gradients within the limit stay as they are, even if they are all zeros."""
    max_norm = rng.uniform(2, 4)
    for share in (0.95, 0):
        compare_clipping(compare, random_grads(rng, share * max_norm), max_norm)


@part("recurrent.clip_gradients")
@weight(1)
def test_missing_gradients(compare, rng):
    """A parameter whose grad is None is skipped."""
    first, *others = random_grads(rng, rng.uniform(5, 9))
    for grads in ([None, first, None, *others], [None], []):
        compare_clipping(compare, grads, 2.0)
