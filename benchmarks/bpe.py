"""8,000 BPE merges on the full corpus: fast_bpe beside two peers, in one run.

Each is timed from the same string to its list of merges. All split at white space. The
peers attach the end-of-word mark to a word's last character and break ties in their own
ways, so their merges are not quite ours. `tokenizers` uses every core; the others, one.
"""

import contextlib
import io
import json
from collections.abc import Callable, Sequence
from functools import partial

from subword_nmt.learn_bpe import learn_bpe
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from benchmarks.turns import Row, in_turns, median_seconds, report
from coursekit.data.corpora import speeches
from solutions.hw2_transformers import fast_bpe
from solutions.hw2_transformers.bpe import END_OF_WORD

MERGES = 8000
ROUNDS = 3
TARGETS = {"subword-nmt": 1 / 4, "tokenizers": 1.5}
LEAST_SHARED = 0.9

Merges = Sequence[Sequence[str]]


def with_subword_nmt(text: str) -> Merges:
    codes = io.StringIO()
    with contextlib.redirect_stderr(io.StringIO()):  # It draws a progress bar.
        learn_bpe(io.StringIO(text), codes, MERGES, min_frequency=1)
    return [line.split() for line in codes.getvalue().splitlines()[1:]]


def with_tokenizers(text: str, alphabet: int) -> Merges:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.BpeTrainer(
        vocab_size=alphabet + MERGES,
        end_of_word_suffix=END_OF_WORD,
        show_progress=False,
    )
    # Given lines, it can count their words in parallel.
    tokenizer.train_from_iterator(text.splitlines(), trainer)
    return json.loads(tokenizer.to_str())["model"]["merges"]


def shared_tokens(ours: Merges, theirs: Merges) -> float:
    """Return the share of the tokens that we learn which the peer learns too."""
    mine, peers = ({"".join(pair) for pair in merges} for merges in (ours, theirs))
    return len(mine & peers) / len(mine)


def main() -> None:
    text = "\n".join(speeches().train)
    words = set(text.split())
    # tokenizers asks for a vocabulary size, which includes the starting symbols.
    alphabet = len(set("".join(words))) + len({word[-1] for word in words})
    jobs: list[Callable[[], Merges]] = [
        partial(fast_bpe.train, text, MERGES),
        partial(with_subword_nmt, text),
        partial(with_tokenizers, text, alphabet),
    ]
    ours, *peers = in_turns(jobs, ROUNDS)
    rows, shares = [], []
    for (name, target), theirs in zip(TARGETS.items(), peers, strict=True):
        merges = ours[0].answer, theirs[0].answer
        share = shared_tokens(*merges)
        agree = share >= LEAST_SHARED and set(map(len, merges)) == {MERGES}
        seconds = median_seconds(ours), median_seconds(theirs)
        rows.append(Row(f"beside {name}", *seconds, target, agree))
        shares.append(f"{name} learns {share:.0%}")
    report(
        f"Median seconds to learn {MERGES:,} BPE merges on {len(text.split()):,} words",
        "the peer",
        rows,
        f"Of our tokens, {' and '.join(shares)}.\nThey treat ties and the ends of "
        f"words in their own ways, so {LEAST_SHARED:.0%} is enough.",
    )


if __name__ == "__main__":
    main()
