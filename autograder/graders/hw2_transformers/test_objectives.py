"""The hidden tests of objectives.

Random parts are judged by how often each outcome occurs. Their probes return these
shares and not the draws, so that a mistake is recognised however the student draws.

A right answer fails one `is_plausible` with probability under 2e-13, and one check of
repeated calls with less. There are under a hundred such checks, so it loses a point
less than once in ten billion gradings.
"""

import math
from types import SimpleNamespace

import torch

from autograder.graders.kit import gradients, part, randint, randn, weight

IGNORE = -100
# No count of 200 draws at 15% or 80% has a chance over 0.08, and 0.08**12 < 1e-13.
CALLS = 13
# Over four deviations of the gap between two samples of one mistake, at our sizes.
ALIKE = {"atol": 0.012, "rtol": 0.1}


def is_plausible(share, probability, trials):
    """Could this share of independent trials come of this probability?

    By Chernoff, n · KL(share ‖ probability) passes 30 with a chance under 2 exp(−30).
    """
    if probability in (0, 1):
        return share == probability
    sides = (share, probability), (1 - share, 1 - probability)
    return trials * sum(a * math.log(a / b) for a, b in sides if a) <= 30


def tally(outcomes):
    """In a probe: turn booleans into shares, and leave out what never happened."""
    return {
        outcome: int(happened.sum()) / happened.numel()
        for outcome, happened in outcomes.items()
        if happened.any()
    }


def check_shares(shares, expected, trials):
    """An outcome that `expected` does not list must never happen."""
    for outcome in shares | expected:
        share, probability = shares.get(outcome, 0), expected.get(outcome, 0)
        assert is_plausible(
            share, probability, trials
        ), f"{outcome} {share:.1%} of the time, and not {probability:.0%}."


def repeat(call):
    """In a probe: return many results, and whether torch's state decides the first."""
    state = torch.get_rng_state()
    results = [call() for _ in range(CALLS)]
    torch.set_rng_state(state)
    return results, torch.equal(call(), results[0])


def check_calls(calls, verb):
    assert calls.differ, "Every call gave the same result. Each should draw afresh."
    assert (
        calls.numbers_differ
    ), f"You {verb} the same number of tokens in every call. It should vary by chance."
    assert (
        calls.repeatable
    ), "With torch's generator in the same state, two calls gave different results."


def describe_calls(results, repeatable, numbers):
    return SimpleNamespace(
        differ=not all(torch.equal(each, results[0]) for each in results),
        numbers_differ=len(set(numbers)) > 1,
        repeatable=repeatable,
    )


def has_form(output, dtype, tokens):
    return (
        isinstance(output, torch.Tensor)
        and output.dtype == dtype
        and output.shape == tokens.shape
    )


def check_form(summary, name, dtype):
    """A probe's summary is None if the output is not of the right form."""
    assert (
        summary is not None
    ), f"The {name} must be a tensor of {dtype}, with the shape of the tokens."


def ordinary_range(rng, size):
    start = int(rng.integers(3, 9))
    return range(start, start + size)


def text(rng, ordinary, *shape):
    return ordinary.start + randint(rng, len(ordinary), *shape)


def random_choice(rng, rate, *shape):
    """Choose this share of the positions, exactly."""
    ranks = torch.from_numpy(rng.permutation(math.prod(shape))).reshape(shape)
    return ranks < rate * ranks.numel()


def observe_chosen(observe, tokens, ordinary, outcomes, **rate):
    """Return the shares of `outcomes(chosen)`."""

    def probe(hw):
        chosen = hw.objectives.choose_positions(tokens, ordinary, **rate)
        return tally(outcomes(chosen)) if has_form(chosen, torch.bool, tokens) else None

    shares = observe(probe, **ALIKE)
    check_form(shares, "result", torch.bool)
    return shares


def observe_inputs(observe, tokens, chosen, ordinary, mask_id, outcomes):
    """Return the shares of `outcomes(inputs)`."""

    def probe(hw):
        inputs = hw.objectives.mask_tokens(tokens, chosen, ordinary, mask_id)[0]
        right_form = has_form(inputs, torch.int64, tokens)
        return tally(outcomes(inputs)) if right_form else None

    shares = observe(probe, **ALIKE)
    check_form(shares, "inputs", torch.int64)
    return shares


def fates(inputs, original, chosen, mask_id):
    masked, kept = chosen & (inputs == mask_id), chosen & (inputs == original)
    return {"masked": masked, "replaced": chosen & ~masked & ~kept, "kept": kept}


def label_faults(inputs, labels, original, chosen, mask_id):
    """In a probe: list the kinds of wrong label, which do not depend on the draws."""
    places = fates(inputs, original, chosen, mask_id) | {"not chosen": ~chosen}
    wrong, faults = labels != original.masked_fill(~chosen, IGNORE), []
    for kind, holds in {
        "IGNORE": labels == IGNORE,
        "the original token": labels == original,
        "the damaged token": labels == inputs,
        "some other number": wrong,
    }.items():
        faults += [
            (fate, kind) for fate, at in places.items() if (wrong & holds)[at].any()
        ]
        wrong = wrong & ~holds
    return faults


def loss_inputs(rng):
    """The rows have 3, 0, 1 and 4 labels, among them the first id and the last."""
    labels = randint(rng, 11, 4, 7)
    labels[0, 0], labels[0, -1], labels[0, 3] = 0, 10, 1
    labels[0, [1, 2, 4, 5]] = labels[1] = labels[2, 1:] = labels[3, :3] = IGNORE
    return 3 * randn(rng, 4, 7, 11), labels


@part("objectives.choose_positions")
@weight(0.5)
def test_rate(observe, rng):
    """Ordinary tokens are chosen at the given rate, which is 15% by default."""
    ordinary = ordinary_range(rng, 1000)
    tokens, outcome = text(rng, ordinary, 100, 400), "You chose an ordinary token"
    for options in ({}, {"rate": float(rng.uniform(0.6, 0.8))}):
        shares = observe_chosen(
            observe, tokens, ordinary, lambda chosen: {outcome: chosen}, **options
        )
        check_shares(shares, {outcome: options.get("rate", 0.15)}, tokens.numel())


@part("objectives.choose_positions")
@weight(1)
def test_special_tokens(observe, rng):
    """No special token is chosen, and every ordinary one has the same chance."""
    usual, times = ordinary_range(rng, 3), 300
    # At a rate of 1 nothing is left to chance, so most mistakes show there, and alike.
    for ordinary, rate in ((usual, 1.0), (range(3), 1.0), (usual, 0.5), (usual, 0.0)):
        ids = ordinary.stop + 2
        tokens = torch.from_numpy(rng.permutation(ids * times) % ids).reshape(30, -1)
        names = [f"With {ordinary=} and {rate=}, you chose id {i}" for i in range(ids)]
        places = {name: tokens == token for token, name in enumerate(names)}

        def outcomes(chosen):
            return {name: chosen[at] for name, at in places.items()}

        shares = observe_chosen(observe, tokens, ordinary, outcomes, rate=rate)
        check_shares(shares, {names[token]: rate for token in ordinary}, times)


@part("objectives.choose_positions")
@weight(0.5)
def test_independent_choices(observe, rng):
    """Each token is a draw of its own, and each call draws afresh from torch."""
    ordinary = ordinary_range(rng, 3)
    pairs, tokens = torch.full((2000, 2), ordinary[1]), torch.full(
        (1, 200), ordinary[1]
    )
    names = [f"At a rate of 50%, you chose {n} in a row of 2 tokens" for n in range(3)]

    def outcomes(chosen):
        return {name: chosen.sum(dim=1) == n for n, name in enumerate(names)}

    shares = observe_chosen(observe, pairs, ordinary, outcomes, rate=0.5)
    check_shares(shares, dict(zip(names, (0.25, 0.5, 0.25), strict=True)), len(pairs))

    def many_tokens(hw):
        results, same = repeat(lambda: hw.objectives.choose_positions(tokens, ordinary))
        return describe_calls(results, same, [int(each.sum()) for each in results])

    check_calls(observe(many_tokens), "chose")

    def one_token(hw):
        choose, token = hw.objectives.choose_positions, tokens[:, :1]
        return all(
            choose(token, ordinary, 0.5).any() for _ in range(44)
        )  # 2**-44 < 1e-13

    assert not observe(
        one_token
    ), "At a rate of 50%, you chose a lone token every time."


@part("objectives.mask_tokens")
@weight(1)
def test_labels(observe, rng):
    """The labels hold the original token at every chosen position, and only there."""
    ordinary, mask_id = range(1000), int(rng.integers(1000, 1010))
    for rate, shape in ((0.5, (7, 90)), (0, (3, 1)), (1, (1, 4))):
        tokens, chosen = text(rng, ordinary, *shape), random_choice(rng, rate, *shape)
        tokens[0, 0], chosen[0, 0] = 0, rate > 0  # 0 is a token like any other.

        def probe(hw):
            given = tokens.clone(), chosen.clone(), mask_id
            outputs = hw.objectives.mask_tokens(tokens, chosen, ordinary, mask_id)
            if all(has_form(each, torch.int64, tokens) for each in outputs):
                return label_faults(*outputs, *given)
            return None

        faults = observe(probe)
        check_form(faults, "inputs, like the labels,", torch.int64)
        assert not faults, "Where a token is {}, your label is {}.".format(*faults[0])


@part("objectives.mask_tokens")
@weight(1.5)
def test_fates(observe, rng):
    """Of the chosen tokens 80% are masked, 10% replaced and 10% kept. The rest stay."""
    ordinary, mask_id = ordinary_range(rng, 1000), int(rng.integers(1, 3))
    tokens, chosen = text(rng, ordinary, 100, 160), random_choice(rng, 0.75, 100, 160)
    tokens[:, -1], chosen[:, -1] = 0, False
    original, asked = tokens.clone(), chosen.clone()  # The student may change those.

    def outcomes(inputs):
        return {
            "You changed a token that was not chosen": (inputs != original)[~asked]
        } | {
            f"You {fate} a chosen token": at[asked]
            for fate, at in fates(inputs, original, asked, mask_id).items()
        }

    shares = observe_inputs(observe, tokens, chosen, ordinary, mask_id, outcomes)
    same_again = 0.1 / len(ordinary)
    chances = {"masked": 0.8, "replaced": 0.1 - same_again, "kept": 0.1 + same_again}
    expected = {f"You {fate} a chosen token": p for fate, p in chances.items()}
    check_shares(shares, expected, int(chosen.sum()))


def observe_ids(observe, rng, size, shape):
    """Return what many copies of a token became, what they should, and how many."""
    ordinary = ordinary_range(rng, size)
    original, mask_id = ordinary[size // 2], ordinary.stop + 2
    tokens, chosen = torch.full(shape, original), torch.full(shape, True)

    def name(token):
        return f"With {ordinary=} and {mask_id=}, a chosen {original} ended as {token}"

    def outcomes(inputs):
        return {name(token): inputs == token for token in inputs.unique()[:30].tolist()}

    expected = {
        name(token): 0.1 / size + 0.1 * (token == original) for token in ordinary
    }
    shares = observe_inputs(observe, tokens, chosen, ordinary, mask_id, outcomes)
    return shares, expected | {name(mask_id): 0.8}, tokens.numel()


@part("objectives.mask_tokens")
@weight(1)
def test_random_tokens(observe, rng):
    """A random token is uniform over the ordinary ids, the original among them."""
    # In a wide batch and a tall one, a draw that a whole row or column shares shows up.
    cases = (2, (60, 100)), (5, (2, 2000)), (5, (2000, 2))
    # Observe all before judging any: some mistakes look alike with only two ids.
    for observed in [observe_ids(observe, rng, *case) for case in cases]:
        check_shares(*observed)


@part("objectives.mask_tokens")
@weight(0.5)
def test_fresh_fates(observe, rng):
    """Each token is a draw of its own, and each call draws afresh from torch."""
    ordinary = ordinary_range(rng, 1000)
    tokens, chosen = text(rng, ordinary, 1, 200), torch.full((1, 200), True)

    def probe(hw):
        original, mask = tokens.clone(), hw.objectives.mask_tokens
        results, same = repeat(lambda: mask(tokens, chosen, ordinary, 0)[0].clone())
        strangers = [each[(each != 0) & (each != original)] for each in results]
        return (
            describe_calls(results, same, [int((each == 0).sum()) for each in results]),
            max(len(each.unique()) for each in strangers) == 1,
        )

    calls, one_stranger = observe(probe)
    check_calls(calls, "masked")
    assert not one_stranger, "In each call, all your random tokens were the same one."


@part("objectives.masked_lm_loss")
@weight(1)
def test_loss(compare, rng):
    """The loss is the mean over all the labelled positions of the batch together."""
    logits, labels = loss_inputs(rng)
    compare(lambda hw: hw.objectives.masked_lm_loss(logits, labels))
    # A bare exponential overflows here, but no probability is too small for a float.
    offsets = torch.tensor([[-150.0], [0.0], [150.0]]).repeat(10, 1)
    logits = offsets + (15 * randn(rng, 1, 30, 11)).clamp(-30, 30)
    labels = randint(rng, 11, 1, 30)
    compare(lambda hw: hw.objectives.masked_lm_loss(logits, labels))
    logits, labels = randn(rng, 1, 2, 11), torch.tensor([[IGNORE, 4]])
    compare(lambda hw: hw.objectives.masked_lm_loss(logits, labels))


@part("objectives.masked_lm_loss")
@weight(0.5)
def test_loss_gradients(compare, rng):
    """Gradients reach the logits of the labelled positions, and no others."""
    logits, labels = loss_inputs(rng)
    logits.requires_grad_()

    def probe(hw):
        loss = hw.objectives.masked_lm_loss(logits, labels)
        return SimpleNamespace(**gradients(loss, 1, logits=logits))

    compare(probe)


@part("objectives.masked_lm_loss")
@weight(0.5)
def test_nothing_to_predict(compare, observe, rng):
    """With no labelled position, the loss is a tensor that holds 0."""
    logits, labels = randn(rng, 2, 3, 5), torch.full((2, 3), IGNORE)

    def probe(hw):
        loss = hw.objectives.masked_lm_loss(logits, labels)
        return loss.float() if torch.is_tensor(loss) else loss

    compare(probe)
    some = randint(rng, 5, 2, 3)
    is_zero = observe(lambda hw: bool(hw.objectives.masked_lm_loss(logits, some) == 0))
    assert not is_zero, "Your loss is 0 even when there are labelled positions."


@part("objectives.corrupt_spans")
@weight(2)
def test_spans(compare, rng):
    """Each span has one sentinel, they count down, and one more closes the targets."""
    tokens, sentinel = rng.integers(9, size=30).tolist(), int(rng.integers(50, 999))
    start = int(rng.integers(1, 6))
    spans = [(start, start + 3), (start + 4, start + 5), (15, 17), (21, 26)]
    compare(lambda hw: hw.objectives.corrupt_spans(tokens, spans, sentinel))


@part("objectives.corrupt_spans")
@weight(1)
def test_spans_at_the_edges(compare, rng):
    """A span may start the text, end it or be all of it, and there may be none."""
    nine, sentinel = rng.permutation(9).tolist(), int(rng.integers(50, 999))
    for tokens, spans in (
        (nine, [(0, 2), (6, 9)]),
        (nine, [(0, 9)]),
        (nine, [(1, 2), (7, 8)]),
        (nine, []),
        ([], []),
    ):
        compare(lambda hw: hw.objectives.corrupt_spans(tokens, spans, sentinel))
