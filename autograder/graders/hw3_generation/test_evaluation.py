"""The hidden tests of evaluation."""

import string

import torch

from autograder.graders.hw3_generation.made_up import words
from autograder.graders.kit import part, randint, weight


def speller(rng):
    """Return a function that turns each of the letters a to h into a word."""
    word_for = dict(zip("abcdefgh", words(rng, 8), strict=True))
    return lambda letters: [word_for[letter] for letter in letters]


def corpora(rng, *cases):
    """A case is segments parted by commas, each a candidate and then its references."""
    spell = speller(rng)
    return [
        [
            (spell(candidate), [spell(each) for each in references])
            for segment in case.split(",")
            for candidate, *references in [segment.split("/")]
        ]
        for case in cases
    ]


def marked(rng, *cases):
    """A case is a prediction and then its answers, in which 1, 2 and 3 are words."""
    table = str.maketrans(dict(zip("123", words(rng, 3), strict=True)))
    texts = [case.translate(table).split("/") for case in cases]
    return [(prediction, answers) for prediction, *answers in texts]


def scores(rng, examples):
    """Two systems that find the same examples hard. No mean difference is near 0."""
    old = randint(rng, 40, examples).float()
    gains = torch.from_numpy(rng.permutation(examples)).float() - examples // 2
    return old + gains + 0.5 / examples, old


@part("evaluation.answer_words")
@weight(0.75)
def test_case_and_punctuation(compare, rng):
    """Letters become lower-case, punctuation is deleted, and white space splits."""
    a, b, c = words(rng, 3)
    texts = [f"{a.title()}-{b.upper()}, {c}! {c}", f" {b}  {a}\t19\n{c} - "]
    texts += [f"{a}{string.punctuation}{b}", f"É{a}ß «{b}»", "", "?!"]
    compare(lambda hw: [hw.evaluation.answer_words(text) for text in texts])


@part("evaluation.answer_words")
@weight(0.75)
def test_articles(compare, rng):
    """Articles are dropped last, and only where they are whole words."""
    a, b = words(rng, 2)
    texts = [f"the {a} a an {b} the", f"the{a} {b}an a{b}a", f"The {a} (An) a-{b}", "A"]
    compare(lambda hw: [hw.evaluation.answer_words(text) for text in texts])


@part("evaluation.exact_match")
@weight(1)
def test_exact_match(compare, rng):
    """A prediction matches if its words, in order, are those of any one answer."""
    cases = marked(
        rng,
        *("1 2/1 2/3", "1 2/3/1 2/2", "The 1, 2./1 2", "1 2/3/A  1 2!", "a/1/The"),
        *("2 1/1 2", "1 1/1", "1/1 2", "1 2/1/2", "12/1 2", "/1"),
    )
    compare(lambda hw: [hw.evaluation.exact_match(*case) for case in cases])


@part("evaluation.token_f1")
@weight(1.5)
def test_overlap(compare, rng):
    """F1 combines precision and recall, counting a repeated word as often as shared."""
    cases = marked(
        rng,
        *("1 2/2 3 x y z", "1 1 1 2/1 1 3", "1 2/1 1 1", "The 2, 1./A 1 2!", "1/2"),
    )
    compare(lambda hw: [hw.evaluation.token_f1(*case) for case in cases])


@part("evaluation.token_f1")
@weight(1)
def test_best_answer(compare, rng):
    """The result is the highest F1 against any one answer."""
    cases = marked(rng, "1 2 3/1 x/1 2/3 x y z", "1 2/1/2 3/x", "1 2/x/2")
    compare(lambda hw: [hw.evaluation.token_f1(*case) for case in cases])


@part("evaluation.token_f1")
@weight(0.5)
def test_no_words(compare, rng):
    """A text with no words scores 1 against another such text, and otherwise 0."""
    cases = marked(rng, "the/1", "1/a", "An/1/./2", "/")
    compare(lambda hw: [hw.evaluation.token_f1(*case) for case in cases])


@part("evaluation.clipped_matches")
@weight(1.5)
def test_clipping(compare, rng):
    """An n-gram matches no more often than it occurs in the reference."""
    [corpus] = corpora(rng, "aaaaabcdab/caaabcd,abcde/abcdeabcde,abc/cba")
    corpus.append((["The", "a", "b", "c", "."], [["the", "ab", "c", "."]]))
    corpus.append((["a", "bc"], [["ab", "c"]]))
    for n in (1, 2, 3, 4, 5):
        compare(lambda hw: [hw.evaluation.clipped_matches(*x, n) for x in corpus])


@part("evaluation.clipped_matches")
@weight(1.25)
def test_several_references(compare, rng):
    """Each n-gram's limit comes from the one reference that has the most of it."""
    [corpus] = corpora(rng, "abababcdef/abcd/ababg/gdef,abcd/ab/cd")
    for n in (1, 2, 3):
        compare(lambda hw: [hw.evaluation.clipped_matches(*x, n) for x in corpus])


@part("evaluation.clipped_matches")
@weight(0.75)
def test_short_texts(compare, rng):
    """A text of fewer than n words has no n-grams."""
    [corpus] = corpora(rng, "a/ab,/ab,abcd/a,abcd/,ab/ab")
    for n in (4, 2, 1):
        compare(lambda hw: [hw.evaluation.clipped_matches(*x, n) for x in corpus])


@part("evaluation.brevity_penalty")
@weight(1)
def test_total_lengths(compare, rng):
    """The penalty compares the whole corpus's lengths, and is never above 1."""
    cases = corpora(
        rng,
        *("ab/abcdefg,abcde/abc,/a", "abcde/ab,a/ab", "abc/def", "a/abc"),
        *("/ab,/a", "/"),
    )
    compare(lambda hw: [hw.evaluation.brevity_penalty(corpus) for corpus in cases])


@part("evaluation.brevity_penalty")
@weight(1)
def test_closest_reference(compare, rng):
    """Each candidate's closest reference counts; of two as close, the shorter."""
    cases = corpora(
        rng,
        "abcd/a/abcde/abcdefgh,ab/abcdef/abcd",
        "abcd/abcde/abc,a/abcdef",
        "abcd/abc/abcde,a/abcdef",
    )
    compare(lambda hw: [hw.evaluation.brevity_penalty(corpus) for corpus in cases])


@part("evaluation.bleu")
@weight(1.5)
def test_pooled_precisions(compare, rng):
    """BLEU is the geometric mean of precisions that are pooled over the corpus."""
    [corpus] = corpora(rng, "abcdefaab/abcdeg/gfab,hgab/hgb,ab/c")
    compare(lambda hw: [hw.evaluation.bleu(corpus, n) for n in (4, 1, 2, 5)])


@part("evaluation.bleu")
@weight(0.75)
def test_short_candidates(compare, rng):
    """The mean of the precisions is multiplied by the brevity penalty."""
    [corpus] = corpora(rng, "abcdeh/abcdefgh,gab/gabc/gabcde,/ab")
    compare(lambda hw: [hw.evaluation.bleu(corpus), hw.evaluation.bleu(corpus, 2)])


@part("evaluation.bleu")
@weight(0.75)
def test_zero(compare, observe, rng):
    """If some n has no match, or no n-gram at all, BLEU is 0."""
    cases = corpora(rng, "abcde/abcfe", "abc/abc,de/de", "abcd/efgh", "/ab")
    compare(lambda hw: [hw.evaluation.bleu(corpus) for corpus in cases])
    [copied] = corpora(rng, "abcde/abcde")
    is_zero = observe(lambda hw: bool(hw.evaluation.bleu(copied) == 0))
    assert not is_zero, "Your BLEU is 0 even when every n has a match."


@part("evaluation.calibration_error")
@weight(2.25)
def test_weighted_bins(compare, rng):
    """Each bin's distance counts by its number of answers, whichever way it errs."""
    # Twentieths: the bins differ in size, some are empty, and none errs like the next.
    cells = [1, 2, 2, 5, 9, 10, 10, 13, 14, 15, 17, 18, 19, 19]
    right = [1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 0]
    answers = [
        ((cells[i] + rng.uniform(0.1, 0.9)) / 20, bool(right[i]))
        for i in rng.permutation(len(cells))
    ]
    compare(
        lambda hw: [hw.evaluation.calibration_error(answers, n) for n in (10, 5, 1)]
    )


@part("evaluation.calibration_error")
@weight(1.25)
def test_edges(compare, rng):
    """A bin holds its upper edge and not its lower one, but the first holds 0."""
    low, middle, high = rng.uniform([0.05, 0.55, 0.8], [0.2, 0.7, 0.95]).tolist()
    cases = [
        [(0.5, True), (middle, False), (middle - 0.25, True)],
        [(0.0, True), (low, False), (high, True)],
        [(1.0, False), (high, True), (high, True), (low, True)],
    ]
    compare(lambda hw: [hw.evaluation.calibration_error(case, 4) for case in cases])


@part("evaluation.paired_bootstrap")
@weight(2.5)
def test_interval(compare, rng):
    """Both systems are scored on each resample, and the interval holds the middle."""
    (new, old), resamples = scores(rng, 11), randint(rng, 11, 38, 11)
    resamples[0] = (new - old).argmax()  # An outlier, so the quantiles are not even.
    level = rng.uniform(0.6, 0.8)
    compare(
        lambda hw: [
            hw.evaluation.paired_bootstrap(new, old, resamples),
            hw.evaluation.paired_bootstrap(old + 0.25 / 11, new, resamples[:5], level),
        ],
        atol=1e-4,
    )


@part("evaluation.paired_bootstrap")
@weight(1)
def test_ties(compare, rng):
    """A resample in which the systems tie counts as not better."""
    # Whole numbers, and 8 of them, so that a tie is exact however it is computed.
    old = torch.full((8,), float(rng.integers(1, 9)))
    new = old + torch.tensor([0.0, 0, 1, 1, 1, 0, -1, 0])
    rows = [[0, 1, 2, 6] * 2, [2, 3] * 4, [5, 6] * 4, [0, 7] * 4, [4, 1] * 4]
    resamples = torch.tensor(rng.permutation(rows).tolist())
    compare(
        lambda hw: [
            hw.evaluation.paired_bootstrap(each, old, resamples) for each in (new, old)
        ],
        atol=1e-4,
    )
