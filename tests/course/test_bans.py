"""A built-in that a docstring rules out costs that part, by whichever route."""

import pytest

from autograder.audit.run import with_every_topic_required
from autograder.course.homework import load_homework
from autograder.course.solution_blocks import solution_of, with_body
from tests.support import grade, solved

X = "torch.ones(1, 2)"
Q = "torch.ones(1, 1, 2, 2)"
LSTM_CELL = f"({X}, ({X}, {X}), torch.ones(8, 2), torch.ones(8, 2))"
RNN_CELL = f"({X}, {X}, torch.ones(2, 2), torch.ones(2, 2))"
BAG = "torch.ones(2, 2), torch.tensor([0]), torch.tensor([0])"
COSINE = f"torch.nn.functional.cosine_similarity({X}, {X})"
DUAL = "torch.autograd.forward_ad"

# Each call is added to a part that is otherwise right.
RULED_OUT = {
    "hw1": {
        "recurrent.LSTMCell.forward": [
            f"torch.ops.aten.lstm_cell{LSTM_CELL}",
            f"torch.ops.aten.lstm_cell.default{LSTM_CELL}",
            f"torch._VF.lstm_cell{LSTM_CELL}",
            f"torch._C._VariableFunctions.lstm_cell{LSTM_CELL}",
            f"torch.nn.LSTMCell(2, 2)({X})",
        ],
        "recurrent.RNNCell.forward": [f"torch.ops.aten.rnn_tanh_cell{RNN_CELL}"],
        "recurrent.unroll": [
            "torch.ops.aten.lstm.input()",
            "torch._VF.rnn_tanh()",
            "torch.mkldnn_rnn_layer()",
        ],
        "recurrent.clip_gradients": [
            "torch.nn.utils.clip_grad.clip_grad_norm_([], 1)",
            "torch.nn.utils.clip_grad._clip_grads_with_norm_([], 1, 1)",
            "torch.nn.utils.clip_grad_norm([], 1)",
        ],
        "sgns.sgns_gradients": [
            f"torch.func.jacfwd(torch.sum)({X})",
            f"torch.func.jacrev(torch.sum)({X})",
            f"torch.func.jvp(torch.sum, ({X},), ({X},))",
            f"torch.autograd.functional.jacobian(torch.sum, {X})",
            f"with {DUAL}.dual_level(): {DUAL}.make_dual({X}, {X})",
            f"with {DUAL}.dual_level(): torch._make_dual({X}, {X}, 0)",
        ],
        "feedforward.logit_gradients": [f"torch.autograd.grad({X}.sum(), {X})"],
        "feedforward.FeedforwardModel.parameter_gradients": [f"{X}.sum().backward()"],
        "similarity.unit_vectors": [f"torch.vmap(torch.nn.functional.normalize)({Q})"],
        "similarity.cosine_similarities": [
            f"torch.ops.aten.cosine_similarity({X}, {X})",
            f"torch.nn.CosineSimilarity()({X}, {X})",
        ],
        "cbow.context_mean": [
            f"torch.ops.aten.embedding_bag({BAG})",
            f"torch._embedding_bag_forward_only({BAG})",
        ],
    },
    "hw2": {
        "attention.scaled_dot_product_attention": [
            f"torch._C._nn.scaled_dot_product_attention({Q}, {Q}, {Q})",
            f"torch.ops.aten.scaled_dot_product_attention.default({Q}, {Q}, {Q})",
            f"torch._scaled_dot_product_flash_attention_for_cpu({Q}, {Q}, {Q})",
            "from torch.nn.attention.flex_attention import flex_attention as f; f()",
        ],
        "attention.MultiHeadAttention.forward": [
            "torch.ops.aten._native_multi_head_attention()",
            f"torch.nn.TransformerEncoderLayer(2, 1, 2)({X})",
        ],
        "transformer.LayerNorm.forward": [
            f"torch.layer_norm({X}, [2])",
            f"torch.ops.aten.native_layer_norm({X}, [2], None, None, 0.1)",
            f"torch.nn.LayerNorm(2)({X})",
        ],
        "seq2seq.DecoderBlock.forward": [
            f"torch.nn.TransformerDecoderLayer(2, 1, 2)({X}, {X})"
        ],
    },
    "hw3": {
        "harms.longest_copy": [
            "import difflib; difflib.SequenceMatcher(None, 'a', 'a').ratio()"
        ]
    },
}
ALLOWED = {
    "hw1": {
        "similarity.unit_vectors": [COSINE],  # The part that calls it may not do this.
        "similarity.cosine_similarities": [f"torch.nn.functional.normalize({X})"],
        "sgns.sgns_gradients": [f"torch.vmap(torch.sum)({X})"],
        "sgns.sgns_step": [f"torch.func.jacfwd(torch.sum)({X})"],
        "recurrent.clip_gradients": [f"torch.optim.SGD([{X}])"],  # It imports a lot.
        "recurrent.unroll": [f"torch.ops.aten.lstm_cell{LSTM_CELL}"],
    },
    "hw2": {
        "transformer.LayerNorm.forward": [f"torch.var_mean({X}), torch.norm({X})"],
        "positions.LearnedPositions.forward": [
            f"with torch.device('cpu'): torch.layer_norm({X}, [2])"
        ],
        "transformer.Block.forward": [f"torch.nn.LayerNorm(2)({X})"],
    },
    "hw3": {},
}


def calling(homework, part, call):
    topic = homework.topic_of(part)
    body = f"import torch\n{call}\n{solution_of(topic.reference, part)}"
    return solved(homework, **{topic.name: with_body(topic.reference, part, body)})


@pytest.mark.parametrize("name", RULED_OUT)
def test_a_call_costs_its_own_part_if_it_is_ruled_out(name, tmp_path):
    homework = with_every_topic_required(load_homework(name))
    cases = [
        (part, call, lost)
        for table, lost in ((RULED_OUT, True), (ALLOWED, False))
        for part, calls in table[name].items()
        for call in calls
    ]
    submissions = {
        f"s{number}": calling(homework, part, call)
        for number, (part, call, _) in enumerate(cases)
    }
    outcomes = grade(homework, tmp_path, submissions)
    for number, (part, call, lost) in enumerate(cases):
        outcome = outcomes[f"s{number}"]
        assert outcome.failed == ({part} if lost else set()), (call, outcome.text)
        assert ("is not allowed in this part" in outcome.text) == lost, outcome.text
        assert any(test["score"] for test in outcome.tests(part)) != lost, call
