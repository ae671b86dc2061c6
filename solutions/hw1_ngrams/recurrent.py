"""Recurrent networks: read one token at a time, and carry a state along.

A state is a tuple of tensors, each with a row for every sequence in the batch. It is
(h,) for the RNN and (h, c) for the LSTM, so the hidden vector h always comes first.
"""

import math
from collections.abc import Callable

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

State = tuple[Float[Tensor, "batch width"], ...]
Cell = Callable[[Tensor, State], State]  # From an input and a state to the next state.


class RNNCell(nn.Module):
    """One step of a plain recurrent network."""

    state_tensors = 1

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.from_input = nn.Linear(input_width, width)
        self.from_hidden = nn.Linear(width, width, bias=False)  # One bias is enough.

    def forward(self, x: Float[Tensor, "batch input_width"], state: State) -> State:
        """Return the next state, a tuple of one tensor: (tanh(W x + b + U h),).

        `from_input` holds W and b, and `from_hidden` holds U.

        Do not call `torch.nn.RNN`, `torch.nn.RNNCell`, `torch.nn.LSTM`,
        `torch.nn.LSTMCell` or what they are built on: `torch.rnn_tanh`,
        `torch.rnn_tanh_cell`, `torch.lstm` and `torch.lstm_cell`.

        >>> cell = RNNCell(input_width=3, width=4)
        >>> state = cell(torch.ones(2, 3), (torch.zeros(2, 4),))
        >>> len(state), state[0].shape
        (1, torch.Size([2, 4]))
        """
        (h,) = state
        # BEGIN SOLUTION: one line
        return (torch.tanh(self.from_input(x) + self.from_hidden(h)),)
        # END SOLUTION


class LSTMCell(nn.Module):
    """One step of a long short-term memory."""

    state_tensors = 2

    def __init__(self, input_width: int, width: int, forget_bias: float = 1.0) -> None:
        super().__init__()
        self.width = width
        self.from_input = nn.Linear(input_width, 4 * width)
        self.from_hidden = nn.Linear(width, 4 * width, bias=False)
        nn.init.constant_(self.from_input.bias[width : 2 * width], forget_bias)

    def forward(self, x: Float[Tensor, "batch input_width"], state: State) -> State:
        """Return the next state, the tuple (h′, c′).

        `from_input` of x plus `from_hidden` of h gives 4 · width scores for each row.
        They are four blocks of `width`, in the order i, f, g, o: input gate, forget
        gate, candidate, output gate. `forget_bias` is already in `from_input`. With σ
        for the sigmoid, and products taken entry by entry:

            c′ = σ(f) · c + σ(i) · tanh(g)
            h′ = σ(o) · tanh(c′)

        Do not call `torch.nn.RNN`, `torch.nn.RNNCell`, `torch.nn.LSTM`,
        `torch.nn.LSTMCell` or what they are built on: `torch.rnn_tanh`,
        `torch.rnn_tanh_cell`, `torch.lstm` and `torch.lstm_cell`.

        >>> cell = LSTMCell(input_width=1, width=1)
        >>> cell.from_input.bias.data = torch.tensor([-99.0, 99, 1, 0])  # i, f, g, o
        >>> h, c = cell(torch.zeros(1, 1), (torch.zeros(1, 1), torch.tensor([[20.0]])))
        >>> h.item(), c.item()  # It writes nothing, keeps all, and shows half.
        (0.5, 20.0)
        """
        h, c = state
        # BEGIN SOLUTION: about 4 lines
        i, f, g, o = (self.from_input(x) + self.from_hidden(h)).chunk(4, dim=1)
        new_c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        new_h = o.sigmoid() * new_c.tanh()
        return new_h, new_c
        # END SOLUTION


def zero_state(cell: RNNCell | LSTMCell, batch: int) -> State:
    """Return the state of a cell that has read nothing yet."""
    like = cell.from_hidden.weight
    return tuple(like.new_zeros(batch, cell.width) for _ in range(cell.state_tensors))


def unroll(
    cell: Cell,
    inputs: Float[Tensor, "batch steps input_width"],
    lengths: Int[Tensor, " batch"],
    state: State,
) -> tuple[Float[Tensor, "batch steps width"], State]:
    """Run `cell` along each sequence from `state`. Return (outputs, final state).

    Take each step by calling `cell(x, state)`, with x of shape (batch, input_width).
    `cell` may be a plain function, so use none of its attributes.

    Sequence b has `lengths[b]` real steps, from 0 up to `steps`, and the lengths are in
    no order. The rest is padding, which may hold any finite numbers.

    `outputs[b, t]` is h just after step t, or zeros if that step is padding. Padding
    changes no tensor of the state, so the final state of a sequence is the one after
    its last real step, or the one that it began with if it has none. Gradients must
    flow back through every real step. Leave the tensors that you are given unchanged.

    Do not call `torch.nn.RNN` or `torch.nn.LSTM`, nor `torch.rnn_tanh` or `torch.lstm`.

    >>> def running_sum(x, state):
    ...     return (state[0] + x,)
    >>> inputs = torch.tensor([[[1.0], [2], [9]], [[3], [4], [5]]])
    >>> lengths, start = torch.tensor([2, 3]), (torch.zeros(2, 1),)
    >>> outputs, (h,) = unroll(running_sum, inputs, lengths, start)
    >>> outputs.squeeze(-1).tolist(), h.tolist()
    ([[1.0, 3.0, 0.0], [3.0, 7.0, 12.0]], [[3.0], [12.0]])
    """
    if inputs.shape[1] < 1:
        raise ValueError("The inputs must have at least one step, even if of padding.")
    # BEGIN SOLUTION: about 8 lines
    hiddens = []
    for t, x in enumerate(inputs.unbind(dim=1)):
        real = (t < lengths).unsqueeze(1)
        pairs = zip(cell(x, state), state, strict=True)
        state = tuple(torch.where(real, new, old) for new, old in pairs)
        hiddens.append(state[0] * real)
    return torch.stack(hiddens, dim=1), state
    # END SOLUTION


def clip_gradients(parameters: list[nn.Parameter], max_norm: float) -> float:
    """Shrink the gradients, if need be, to a norm of `max_norm`. Return the old norm.

    The norm is one number for all the parameters: the square root of the sum of the
    squares of every entry of every `grad`. If it is above `max_norm`, each parameter's
    `grad` must end up multiplied by max_norm / norm. Otherwise change nothing. Skip a
    parameter whose `grad` is None. If there is no gradient at all, the norm is 0.

    Do not call `torch.nn.utils.clip_grad_norm_` or
    `torch.nn.utils.clip_grads_with_norm_`.

    >>> a, b = nn.Parameter(torch.zeros(1)), nn.Parameter(torch.zeros(1))
    >>> a.grad, b.grad = torch.tensor([6.0]), torch.tensor([-8.0])
    >>> clip_gradients([a, b], max_norm=5.0), a.grad, b.grad
    (10.0, tensor([3.]), tensor([-4.]))
    """
    if not max_norm > 0:
        raise ValueError(f"max_norm must be above 0, not {max_norm}.")
    # BEGIN SOLUTION: about 6 lines
    grads = [each.grad for each in parameters if each.grad is not None]
    norm = math.sqrt(sum(grad.square().sum().item() for grad in grads))
    if norm > max_norm:
        for grad in grads:
            grad.mul_(max_norm / norm)
    return norm
    # END SOLUTION
