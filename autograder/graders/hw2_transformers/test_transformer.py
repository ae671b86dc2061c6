"""The hidden tests of transformer."""

from types import SimpleNamespace

import torch

from autograder.graders.hw2_transformers.dropout import (
    RATE,
    check_dropout,
    dropout_shares,
)
from autograder.graders.kit import gradients, part, randint, randn, weight

BLOCKED = {"transformer.LayerNorm.forward": ["torch.nn.functional.layer_norm"]}
VOCABULARY, CONTEXT, WIDTH, HEADS, LAYERS = 17, 23, 24, 4, 3
DEEP = {"rtol": 1e-3, "atol": 1e-3}  # Rounding errors grow from layer to layer.


def nested(**modules):
    return {
        f"{module}.{name}": tensor
        for module, weights in modules.items()
        for name, tensor in weights.items()
    }


def linear_weights(rng, inputs=WIDTH, outputs=WIDTH):
    return {
        "weight": randn(rng, outputs, inputs) / inputs**0.5,
        "bias": randn(rng, outputs) / 4,
    }


def norm_weights(rng):
    return {"gain": 1 + randn(rng, WIDTH) / 4, "bias": randn(rng, WIDTH) / 4}


def feedforward_weights(rng):
    return nested(
        expand=linear_weights(rng, outputs=4 * WIDTH),
        shrink=linear_weights(rng, inputs=4 * WIDTH),
    )


def attention_weights(rng):
    names = ("to_query", "to_key", "to_value", "to_output")
    return nested(**{name: linear_weights(rng) for name in names})


def block_weights(rng):
    return nested(
        attention_norm=norm_weights(rng),
        attention=attention_weights(rng),
        feedforward_norm=norm_weights(rng),
        feedforward=feedforward_weights(rng),
    )


def model_weights(rng):
    return nested(
        embedding={"weight": randn(rng, VOCABULARY, WIDTH) / 2},
        positions={"table": randn(rng, CONTEXT, WIDTH) / 2},
        blocks=nested(**{str(layer): block_weights(rng) for layer in range(LAYERS)}),
        final_norm=norm_weights(rng),
    )


def loaded(module, weights):
    module.load_state_dict(weights, strict=False)
    return module


def config(hw, dropout=0.0, layers=LAYERS):
    return hw.transformer.Config(VOCABULARY, CONTEXT, WIDTH, HEADS, layers, dropout)


def make_model(hw, weights, dropout=0.0, layers=LAYERS):
    return loaded(hw.transformer.Transformer(config(hw, dropout, layers)), weights)


def all_gradients(module, weights, output, direction, **inputs):
    """In a probe: label the gradients of the inputs and of every given parameter."""
    parameters = {name: module.get_parameter(name) for name in weights}
    return SimpleNamespace(**gradients(output, direction, **inputs, **parameters))


def masks(rng, batch, length):
    """One of each shape. Every query sees the first key, and some miss the last."""
    for shape in ((length, length), (batch, 1, length), (batch, length, length)):
        mask = torch.from_numpy(rng.random(shape) < 0.6)
        mask[..., 0], mask[..., 0, -1] = True, False
        mask[..., 0, 1] = True  # So it is not causal.
        if len(shape) == 3:
            mask[:, 0, 2] = torch.arange(batch) == 0  # So the sequences' masks differ.
        yield mask


def token_batches(rng):
    """The longest has every token, so none can be taken for padding."""
    longest = torch.from_numpy(rng.permutation(CONTEXT) % VOCABULARY).unsqueeze(0)
    return randint(rng, VOCABULARY, 2, 5), longest, randint(rng, VOCABULARY, 1, 1)


def loss_inputs(rng, batch=3, length=7):
    """Every token of the vocabulary is among the targets."""
    tokens = randint(rng, VOCABULARY, batch, length)
    places = torch.from_numpy(rng.permutation(batch * (length - 1)))
    tokens[:, 1:] = places.view(batch, -1) % VOCABULARY
    return 2 * randn(rng, batch, length, VOCABULARY), tokens


@part("transformer.LayerNorm.forward")
@weight(2)
def test_layer_norm(compare, rng):
    """Each vector is standardised by itself, then scaled and shifted."""
    weights = norm_weights(rng)
    for batch in ((2, 5), (), (3,), (1, 1), (2, 1, 3)):
        x = 3 * randn(rng, *batch, WIDTH) + randn(rng, *batch, 1)
        compare(lambda hw: loaded(hw.transformer.LayerNorm(WIDTH), weights)(x))


@part("transformer.LayerNorm.forward")
@weight(0.5)
def test_epsilon(compare, rng):
    """The layer's epsilon goes under the root, so a constant vector gives the bias."""
    weights, x = norm_weights(rng), randn(rng, 3, WIDTH)
    x[0], x[1] = 0, x[1] / 300
    for epsilon, rows in ((1e-5, x), (rng.uniform(0.2, 0.6), x), (0, x[1:])):
        compare(
            lambda hw: loaded(hw.transformer.LayerNorm(WIDTH, epsilon), weights)(rows)
        )


@part("transformer.LayerNorm.forward")
@weight(1.5)
def test_layer_norm_gradients(compare, rng):
    """Gradients reach the gain, the bias and the input, through its mean too."""
    weights, x = norm_weights(rng), randn(rng, 2, 5, WIDTH).requires_grad_()
    direction = randn(rng, 2, 5, WIDTH)

    def probe(hw):
        norm = loaded(hw.transformer.LayerNorm(WIDTH), weights)
        return all_gradients(norm, weights, norm(x), direction, x=x)

    compare(probe, atol=1e-4)


@part("transformer.FeedForward.forward")
@weight(1.5)
def test_feedforward(compare, rng):
    """Each vector is expanded, put through the tanh form of GELU, and shrunk."""
    weights = feedforward_weights(rng)
    for batch in ((3, 5), (), (2,)):
        x = 2 * randn(rng, *batch, WIDTH)  # The forms of GELU differ most near ±2.7.
        compare(
            lambda hw: loaded(hw.transformer.FeedForward(WIDTH), weights)(x),
            rtol=1e-5,
            atol=3e-5,
        )


@part("transformer.FeedForward.forward")
@weight(1)
def test_feedforward_dropout(compare, observe, rng):
    """Dropout comes last while training, and does nothing in evaluation."""
    weights, x = feedforward_weights(rng), randn(rng, 3, 20, WIDTH)

    def make(hw, rate):
        return loaded(hw.transformer.FeedForward(WIDTH, rate), weights)

    def probe(hw):
        network, plain = make(hw, RATE), make(hw, 0.0)
        return dropout_shares(network.train()(x), network.eval()(x), plain.eval()(x))

    check_dropout(observe, probe)
    # The form of GELU has a test of its own, so either passes here on every seed.
    compare(lambda hw: make(hw, RATE).eval()(x), atol=5e-3)


@part("transformer.FeedForward.forward")
@weight(0.5)
def test_feedforward_gradients(compare, rng):
    """Gradients reach the input and both linear layers."""
    weights, x = feedforward_weights(rng), randn(rng, 2, WIDTH).requires_grad_()
    direction = randn(rng, 2, WIDTH)

    def probe(hw):
        network = loaded(hw.transformer.FeedForward(WIDTH), weights)
        return all_gradients(network, weights, network(x), direction, x=x)

    compare(probe, atol=1e-4)


@part("transformer.Block.forward")
@weight(1.5)
def test_block(compare, rng):
    """Each sublayer reads a normed copy of x, and its result is added to x itself."""
    weights = block_weights(rng)
    for batch, length, dropout in ((2, 5, 0.0), (1, 1, 0.5)):
        x = 2 * randn(rng, batch, length, WIDTH)

        def probe(hw):
            return loaded(hw.transformer.Block(config(hw, dropout)), weights).eval()(x)

        compare(probe, atol=1e-4)


@part("transformer.Block.forward")
@weight(1.5)
def test_block_masks(compare, rng):
    """Attention uses the mask as it is, whichever shape it has."""
    weights, x = block_weights(rng), randn(rng, 2, 5, WIDTH)
    shapes = list(masks(rng, batch=2, length=5))

    def probe(hw):
        block = loaded(hw.transformer.Block(config(hw)), weights)
        return [block(x.clone(), mask) for mask in shapes]

    compare(probe, atol=1e-4)


@part("transformer.Block.forward")
@weight(0.5)
def test_block_adds_no_dropout(compare, observe, rng):
    """While training, each sublayer's result meets only that sublayer's own dropout."""
    x = randn(rng, 3, 9, WIDTH)
    for silent in ("attention.to_output", "feedforward.shrink"):
        weights = block_weights(rng)
        weights[f"{silent}.weight"].zero_()
        weights[f"{silent}.bias"].zero_()

        def block(hw):
            return loaded(hw.transformer.Block(config(hw, dropout=0.5)), weights)

        def probe(hw):
            training, evaluation = (
                block(hw).train(mode)(x.clone()) - x for mode in (True, False)
            )
            dropped = training.abs() < 1e-3
            return bool((dropped | ((training - 2 * evaluation).abs() < 1e-3)).all())

        compare(lambda hw: block(hw).eval()(x), atol=1e-4)
        assert observe(probe), "The sublayers apply dropout already. Add none."


@part("transformer.Block.forward")
@weight(0.5)
def test_block_gradients(compare, rng):
    """Gradients reach the input and every parameter."""
    weights, x = block_weights(rng), randn(rng, 2, 5, WIDTH).requires_grad_()
    direction = randn(rng, 2, 5, WIDTH)

    def probe(hw):
        block = loaded(hw.transformer.Block(config(hw)), weights)
        return all_gradients(block, weights, block(x), direction, x=x)

    compare(probe, **DEEP)


@part("transformer.Transformer.encode")
@weight(2)
def test_encode(compare, rng):
    """Embeddings and positions go through each block in turn, and the final norm."""
    weights, batches = model_weights(rng), token_batches(rng)

    def probe(hw):
        model = make_model(hw, weights, dropout=0.5)
        model.blocks.eval()  # So any dropout that is left is outside them.
        return [model.encode(tokens) for tokens in batches]

    compare(probe, **DEEP)


@part("transformer.Transformer.encode")
@weight(1.5)
def test_encode_masks(compare, observe, rng):
    """Every block uses the mask, so padding that it hides changes nothing."""
    weights, tokens = model_weights(rng), randint(rng, VOCABULARY, 2, 7)
    shapes = list(masks(rng, batch=2, length=7))
    real = (torch.arange(7) < 5).expand(2, 1, 7).clone()

    def padding_changes_nothing(hw):
        model = make_model(hw, weights)
        padded, alone = model.encode(tokens, real), model.encode(tokens[:, :5])
        return torch.allclose(padded[:, :5], alone, **DEEP)

    def probe(hw):
        model = make_model(hw, weights)
        return [model.encode(tokens, mask) for mask in shapes]

    assert observe(padding_changes_nothing), "Hidden padding changed a real token."
    compare(probe, **DEEP)


@part("transformer.Transformer.encode")
@weight(0.5)
def test_encode_gradients(compare, rng):
    """Gradients reach every parameter."""
    weights, tokens = model_weights(rng), randint(rng, VOCABULARY, 2, 5)
    direction = randn(rng, 2, 5, WIDTH) / 4

    def probe(hw):
        model = make_model(hw, weights)
        return all_gradients(model, weights, model.encode(tokens), direction)

    compare(probe, **DEEP)


@part("transformer.Transformer.forward")
@weight(2)
def test_logits(compare, rng):
    """A logit is the dot product of an encoded vector with a token's embedding."""
    weights, batches = model_weights(rng), token_batches(rng)

    def probe(hw):
        model = make_model(hw, weights, dropout=0.5)
        model.blocks.eval()  # So any dropout that is left is outside them.
        return [model(tokens) for tokens in batches]

    compare(probe, **DEEP)


@part("transformer.Transformer.forward")
@weight(1.5)
def test_no_peeking(observe, rng):
    """A later token never changes an earlier output, nor does padding at the end."""
    weights, tokens = model_weights(rng), randint(rng, VOCABULARY, 2, 7)
    place, altered = int(rng.integers(2, 6)), tokens.clone()
    altered[:, place:] = (tokens[:, place:] + 1) % VOCABULARY

    def probe(hw):
        model = make_model(hw, weights)
        before, after, short = model(tokens), model(altered), model(tokens[:, :place])
        return (
            torch.allclose(before[:, :place], after[:, :place], **DEEP),
            torch.allclose(before[:, :place], short, **DEEP),
            torch.allclose(before[:, place], after[:, place], **DEEP),
        )

    same_past, same_unpadded, same_present = observe(probe)
    assert same_past, "Changing later tokens changed the logits before them."
    assert same_unpadded, "Adding tokens at the end changed the logits before them."
    assert not same_present, "Changing a token left its own position's logits alone."
    other_start = tokens.clone()
    other_start[:, 0] = (tokens[:, 0] + 1) % VOCABULARY

    def ignores_the_past(hw):
        model = make_model(hw, weights)
        return torch.equal(model(tokens)[:, 1:], model(other_start)[:, 1:])

    ignores = observe(ignores_the_past)
    assert not ignores, "Changing the first token left all the later logits alone."


@part("transformer.Transformer.forward")
@weight(0.5)
def test_model_gradients(compare, rng):
    """Gradients reach every parameter, and the embeddings in both of their roles."""
    weights, tokens = model_weights(rng), randint(rng, VOCABULARY, 2, 5)
    direction = randn(rng, 2, 5, VOCABULARY) / 8

    def probe(hw):
        model = make_model(hw, weights)
        return all_gradients(model, weights, model(tokens), direction)

    compare(probe, **DEEP)


@part("transformer.next_token_loss")
@weight(2)
def test_loss(compare, rng):
    """Position i is scored on token i + 1, and with no `pad_id` every token counts."""
    logits, tokens = loss_inputs(rng)
    for scores, batch in ((logits, tokens), (logits[:1, :2], tokens[:1, :2])):
        compare(lambda hw: hw.transformer.next_token_loss(scores, batch))


@part("transformer.next_token_loss")
@weight(2)
def test_loss_with_padding(compare, rng):
    """Padded targets count for nothing, and all the others count equally."""
    for pad_id in (int(rng.integers(1, VOCABULARY - 1)), 0):
        logits, tokens = loss_inputs(rng, batch=4, length=9)
        tokens[0, 3:] = tokens[1, [0, 4]] = tokens[2, 1:] = pad_id
        tokens[1, 5] = VOCABULARY - 1  # A real target that follows padding.
        tokens[3, 1] = 0
        logits[..., pad_id] -= 10  # So scoring any padding makes a large difference.
        compare(lambda hw: hw.transformer.next_token_loss(logits, tokens, pad_id))


@part("transformer.next_token_loss")
@weight(0.5)
def test_large_logits(compare, rng):
    """Logits in the hundreds give a finite loss."""
    logits, tokens = loss_inputs(rng)
    for scores in (100 * logits, -100 * logits):  # One loss might be right by luck.
        compare(lambda hw: hw.transformer.next_token_loss(scores, tokens))


@part("transformer.next_token_loss")
@weight(0.5)
def test_loss_gradients(compare, rng):
    """Gradients reach the logits of the predictions that count, and no others."""
    logits, tokens = loss_inputs(rng)
    logits.requires_grad_()
    for pad_id in (None, 0):

        def probe(hw):
            loss = hw.transformer.next_token_loss(logits, tokens, pad_id)
            return SimpleNamespace(**gradients(loss, 1, logits=logits))

        compare(probe)
