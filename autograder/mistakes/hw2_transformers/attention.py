"""Typical mistakes in attention."""

from autograder.course.mistakes import Mistake

MISTAKES = [
    Mistake(
        "attention.causal_mask",
        "no_diagonal",
        {".tril()": ".tril(-1)"},
        "your mask hides each position from itself. What can the first one see?",
    ),
    Mistake(
        "attention.causal_mask",
        "true_means_hidden",
        {".tril()": ".triu(1)"},
        "your mask is True where a key is hidden. What does True mean in this module?",
    ),
    Mistake(
        "attention.causal_mask",
        "transposed",
        {".tril()": ".triu()"},
        "each of your positions sees itself and the later ones. Which axis holds the "
        "queries, and which the keys?",
    ),
    Mistake(
        "attention.causal_mask",
        "sees_the_next",
        {".tril()": ".tril(1)"},
        "each of your positions sees the one after it too. Which token is it meant to "
        "predict?",
    ),
    Mistake(
        "attention.padding_mask",
        "padding_is_zero",
        {"!= pad_id": "!= 0"},
        "your mask hides the token 0. Which id stands for padding?",
    ),
    Mistake(
        "attention.padding_mask",
        "true_means_hidden",
        {"!= pad_id": "== pad_id"},
        "your mask is True at the padding. What does True mean in this module?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "no_scale",
        {" / math.sqrt(query.shape[-1])": ""},
        "your result is what comes out when the scores are not scaled. "
        "How does a dot product grow with the width?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "softmax_over_queries",
        {
            "return scores.softmax(dim=-1)": "return scores.softmax(dim=-2)",
            "= scores.softmax(dim=-1)": "= scores.softmax(dim=-2)",
        },
        "your result is what comes out when the softmax runs over the queries. "
        "Whose weights should sum to 1?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "mask_after_softmax",
        {
            "-math.inf": "0.0",
            "= scores.softmax(dim=-1)": "= (scores.softmax(dim=-1) * mask)",
        },
        "your result is what comes out when the mask is applied after the softmax. "
        "Do your attention weights still sum to 1?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "nan_when_all_hidden",
        {"mask | blind": "mask"},
        "a query that may attend to no key gets NaN. "
        "What is the softmax of a row in which every score is −inf?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "mean_when_all_hidden",
        {"mask | blind, 0.0, -math.inf": "mask, 0.0, -1e9", " * ~blind": ""},
        "a query that may attend to no key gets the mean of all the values. "
        "What is the softmax of a row of equal scores, however low?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "no_root",
        {"math.sqrt(query.shape[-1])": "query.shape[-1]"},
        "your scores are divided by the width itself. If a dot product's variance "
        "grows with the width, how does its typical size grow?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "scale_by_number_of_keys",
        {"query.shape[-1]": "key.shape[-2]"},
        "your scale depends on how many keys there are. How many terms does each dot "
        "product add up?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "softmax_overflows",
        {
            "return scores.softmax(dim=-1)": (
                "return scores.exp() / scores.exp().sum(-1, True)"
            ),
            "= scores.softmax(dim=-1)": (
                "= (scores.exp() / scores.exp().sum(-1, True)).nan_to_num()"
            ),
        },
        "small scores work, but large ones overflow in your softmax. What can you take "
        "from every score in a row without changing its weights?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "true_means_hidden",
        {"torch.where(mask": "torch.where(~mask", "mask.any(": "(~mask).any("},
        "you hide the keys where the mask is True. What does True mean in this module?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "mask_has_no_effect",
        {
            "scores += torch.where(mask | blind, 0.0, -math.inf)": (
                "scores.masked_fill(~mask, -1e9)"
            ),
            " * ~blind": "",
        },
        "your result is the same with a mask as without. Does your masking step change "
        "the scores, or make a new tensor that nothing uses?",
    ),
    Mistake(
        "attention.scaled_dot_product_attention",
        "hidden_scores_are_zero",
        {
            "+= torch.where": "= scores.masked_fill",
            "mask | blind, 0.0, -math.inf": "~mask, 1e-9",
        },
        "your hidden keys get a score of 0, or very nearly. What weight does the "
        "softmax give to such a score?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "scale_by_model_width",
        {"split(self.to_query(x))": "split(self.to_query(x)) / math.sqrt(self.heads)"},
        "your scores are scaled by the width of the whole model. "
        "How wide are the vectors whose dot product a head takes?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "join_without_transpose",
        {"attended.transpose(1, 2).flatten(start_dim=2)": "attended.reshape(x.shape)"},
        "your heads are joined by a reshape alone, which mixes up positions. "
        "Which two axes must stand side by side before they can be merged?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "dropout_in_evaluation",
        {"self.dropout(": "nn.Dropout(self.dropout.p)("},
        "your dropout stays on in evaluation. What knows which mode the layer is in?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "split_without_transpose",
        {
            "unflatten(-1, (self.heads, -1)).transpose(1, 2)": (
                "reshape(len(x), self.heads, features.shape[1], -1)"
            )
        },
        "your heads are split by a reshape alone, which mixes up positions. Which axis "
        "are the heads cut from, and where must they go after that?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "no_transpose_at_all",
        {
            "unflatten(-1, (self.heads, -1)).transpose(1, 2)": (
                "reshape(len(x), self.heads, features.shape[1], -1)"
            ),
            "attended.transpose(1, 2).flatten(start_dim=2)": (
                "attended.reshape(x.shape)"
            ),
        },
        "your heads are split and joined by reshapes alone, so each gets a run of "
        "positions instead of a slice of the width. Can a reshape change the order of "
        "the numbers?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "values_are_the_keys",
        {"self.to_value(": "self.to_key("},
        "your values come from the same projection as your keys. Should what a "
        "position offers be tied to how it is found?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "no_output_projection",
        {"self.to_output(joined)": "joined"},
        "you return the heads side by side, and nothing mixes them. How many "
        "projections does the layer have?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "mask_dropped",
        {"value, mask)": "value)"},
        "your result is the same with a mask as without. Who needs it?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "batch_lined_up_with_heads",
        {"mask.unsqueeze(-3)": "mask"},
        "your mask's batch axis lines up with the heads. Broadcasting matches axes "
        "from the right: which axis do the scores have that the mask lacks?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "masks_repeated_in_the_wrong_order",
        {
            "mask.unsqueeze(-3)": (
                "mask.expand(len(x), -1, -1).repeat(self.heads, 1, 1)\n"
                "    mask = mask.unflatten(0, (len(x), self.heads))"
            )
        },
        "some of your heads use another sequence's mask. When you copy the masks for "
        "the heads, do the copies come in the same order as the scores?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "no_dropout",
        {"self.dropout(": "("},
        "your output is the same while training as in evaluation. Which step of the "
        "docstring comes last?",
    ),
    Mistake(
        "attention.MultiHeadAttention.forward",
        "dropout_too_early",
        {"dropout(self.to_output(": "to_output(self.dropout("},
        "your dropout acts somewhere inside the layer, and not on its finished output. "
        "Which step is last?",
    ),
]
