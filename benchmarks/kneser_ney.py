"""Time trigram Kneser-Ney on the full corpus: the reference beside NLTK, once each."""

from functools import partial

from nltk.lm import KneserNeyInterpolated, Vocabulary
from nltk.lm.preprocessing import padded_everygram_pipeline

from benchmarks.turns import Row, report, timed
from coursekit.data.corpora import speeches
from coursekit.data.text import sentences
from solutions.hw1_ngrams import ngrams, smoothing

ORDER, MIN_COUNT, DISCOUNT = 3, 2, 0.75
PEER_TOKENS = 100  # NLTK would need hours for the whole test set.
FIT_TARGET, SCORE_TARGET = 1 / 8, 1 / 1000
# NLTK also counts n-grams of padding alone, which moves its probabilities a little.
TOLERANCE = 0.001

Text = list[list[str]]


def our_fit(train: Text) -> ngrams.LanguageModel:
    vocabulary = ngrams.build_vocabulary(train, MIN_COUNT)
    counts = ngrams.count_ngrams(train, ORDER, vocabulary)
    return smoothing.kneser_ney(counts, vocabulary, DISCOUNT)


def their_fit(train: Text) -> KneserNeyInterpolated:
    grams, words = padded_everygram_pipeline(ORDER, train)
    known = Vocabulary(words, unk_cutoff=MIN_COUNT, unk_label=ngrams.UNKNOWN)
    peer = KneserNeyInterpolated(ORDER, DISCOUNT, vocabulary=known)
    peer.fit(grams)
    return peer


def our_side(train: Text, test: Text) -> tuple[float, float, dict[ngrams.Ngram, float]]:
    """Return the seconds to fit and to score a token, and a sample of the scores.

    The model is gone afterwards, or Python's collector would slow the peer down.
    """
    fit = timed(partial(our_fit, train))
    model = fit.answer
    scoring = timed(partial(ngrams.perplexity, model, test))
    scored = [
        ngram
        for sentence in test
        for ngram in ngrams.sentence_ngrams(sentence, ORDER, model.vocabulary)
    ]
    sample = scored[:: len(scored) // PEER_TOKENS]
    chances = {ngram: model.probability(ngram[-1], ngram[:-1]) for ngram in sample}
    return fit.seconds, scoring.seconds / len(scored), chances


def main() -> None:
    corpus = speeches()
    train, test = sentences(corpus.train), sentences(corpus.test)
    to_fit, to_score, chances = our_side(train, test)
    fit = timed(partial(their_fit, train))
    scoring = timed(lambda: [fit.answer.score(each[-1], each[:-1]) for each in chances])
    pairs = zip(chances.values(), scoring.answer, strict=True)
    gap = max(abs(theirs / ours - 1) for ours, theirs in pairs)
    agree = gap <= TOLERANCE
    microseconds = 1e6 * to_score, 1e6 * scoring.seconds / len(chances)
    report(
        f"A trigram Kneser-Ney model of {sum(map(len, train)):,} words",
        "NLTK",
        [
            Row("seconds to fit", to_fit, fit.seconds, FIT_TARGET, agree),
            Row("microseconds to score a token", *microseconds, SCORE_TARGET, agree),
        ],
        f"The probabilities of {len(chances)} held-out tokens differ by at most "
        f"{gap:.3%}, and {TOLERANCE:.1%} is allowed.",
    )


if __name__ == "__main__":
    main()
