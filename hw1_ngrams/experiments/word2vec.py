"""The training loop for word vectors, which the experiment `embeddings` runs."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from tqdm.auto import tqdm

from coursekit.data.text import sentences
from coursekit.errors import Problem

from ..sgns import context_windows, noise_distribution, sgns_step

MOST_TOKENS = 2_000_000
MOST_WORDS = 20_000
LARGEST_BATCH = 2048

# What `sgns_step` takes: two tables, three tensors of ids and a learning rate.
Step = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor, float], None]


@dataclass(frozen=True)
class Settings:
    width: int = 100
    epochs: int = 5  # Passes over the text.
    window: int = 5
    negatives: int = 5
    min_count: int = 5
    subsample: float = 1e-3  # Words well above this share of the text are thinned out.
    learning_rate: float = 0.025  # At the start. It falls in a line to 0.
    batch_scale: float = 1.0  # At 1, a batch of the speeches has about 500 windows.


def running_words(documents: list[str]) -> list[str]:
    """Join the documents into one run of words, less numerals and punctuation."""
    words = (word for sentence in sentences(documents) for word in sentence)
    return [word for word in words if word[0].isalpha()][:MOST_TOKENS]


def encode(text: list[str], min_count: int) -> tuple[dict[str, int], Tensor]:
    """Number the words, commonest first. Return their ids, and the text as ids.

    A rare word is dropped, since a few sightings cannot place its vector.
    """
    common = Counter(text).most_common(MOST_WORDS)
    ids = {word: i for i, (word, count) in enumerate(common) if count >= min_count}
    tokens = [ids[word] for word in text if word in ids]
    return ids, torch.tensor(tokens, dtype=torch.int64)


def batches(tokens: Tensor, settings: Settings) -> Iterator[tuple[float, list[Tensor]]]:
    """Yield the share of the work that is done, and centers, contexts, negatives."""
    counts = tokens.bincount()
    noise = noise_distribution(counts)
    rarity = settings.subsample * len(tokens) / counts
    keep_chance = (rarity.sqrt() + rarity)[tokens]
    keep_chance[0] = 1  # So that no pass is empty.
    # A batch adds up a word's updates, and too many at once would overshoot. So the
    # likelier it is that two negatives are the same word, the smaller the batch.
    size = min(1 + int(settings.batch_scale / noise.square().sum()), LARGEST_BATCH)
    # A uniform draw from this pool is a draw from the noise, and is far quicker.
    pool = torch.multinomial(noise, 1_000_000, replacement=True)
    for epoch in range(settings.epochs):
        kept = tokens[torch.rand(len(tokens)) < keep_chance]
        windows = context_windows(kept, settings.window)
        for i, rows in enumerate(torch.randperm(len(kept)).split(size)):
            # The windows take each size in turn, so near words make more pairs.
            trim = i % settings.window
            contexts = windows[rows, trim : 2 * settings.window - trim]
            negatives = pool[torch.randint(len(pool), (len(rows), settings.negatives))]
            done = (epoch + i * size / len(kept)) / settings.epochs
            yield done, [kept[rows], contexts, negatives]


def random_vectors(words: int, width: int) -> Tensor:
    return torch.empty(words, width).uniform_(-1 / width, 1 / width)


def train(
    tokens: Tensor, settings: Settings, device: torch.device, step: Step = sgns_step
) -> Tensor:
    """Return a vector for each id: the first of the two tables that `step` trains."""
    vectors = random_vectors(int(tokens.max()) + 1, settings.width).to(device)
    outputs = torch.zeros_like(vectors)
    layout = "Training: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:
        for done, batch in batches(tokens, settings):
            centers, contexts, negatives = (each.to(device) for each in batch)
            rate = settings.learning_rate * (1 - done)
            step(vectors, outputs, centers, contexts, negatives, rate)
            bar.update(done - bar.n)
    if not vectors.isfinite().all():
        raise Problem("The vectors have overflowed. Do the public tests pass?")
    return vectors.cpu()


def autograd_step(
    loss_of: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor],
    vectors: Tensor,
    outputs: Tensor,
    centers: Tensor,
    contexts: Tensor,
    negatives: Tensor,
    rate: float,
) -> None:
    """Given a loss of two tables, spans and negatives, such as CBOW's, be a `Step`."""
    before, after = contexts.chunk(2, dim=1)
    spans = torch.column_stack([before, centers, after])
    # These share their memory with the tables, and autograd follows them.
    first, second = (each.detach().requires_grad_() for each in (vectors, outputs))
    loss = loss_of(first, second, spans, negatives)
    slopes = torch.autograd.grad(loss, [first, second])
    vectors.sub_(slopes[0], alpha=rate)
    outputs.sub_(slopes[1], alpha=rate)
