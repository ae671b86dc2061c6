"""The real data sets, and a student's own text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.data import corpora, labelled, languages, text, words
from coursekit.errors import Problem

PROSE = "It was a café. Nobody came!\nThen it rained all day.\n\n" * 300


def test_speeches_are_split_whole_and_have_no_stage_directions():
    corpus = corpora.speeches()
    assert (len(corpus.train), len(corpus.test)) == (225, 24)
    assert not set(corpus.train) & set(corpus.test)
    assert not any("[Applause]" in speech for speech in corpus.documents)


@pytest.mark.parametrize(
    ("load", "size"),
    [
        (lambda: corpora.bible().documents, 1189),
        (corpora.aligned_verses, 31_099),
        (words.wordsim353, 353),
        (words.analogies, 19_544),
        (
            lambda: [way for ways in words.pronunciations().values() for way in ways],
            135_166,
        ),
        (labelled.sentiment, 10_605 + 5_190 + 4_200 + 3_708),
        (labelled.open_questions, 3_569),
        (labelled.stereotype_pairs, 1_018),
    ],
)
def test_a_data_set_is_whole(load, size):
    assert len(load()) == size


@pytest.mark.parametrize("name", labelled.MULTIPLE_CHOICE)
def test_every_question_has_its_answer_among_its_choices(name):
    questions = labelled.multiple_choice(name)
    assert len(questions) >= 500
    assert all(
        each.choices[each.answer] and len(each.choices) > 1 for each in questions
    )


def test_messages_line_up_across_languages():
    messages = languages.parallel_messages(["Swahili", "Finnish"])
    monday = messages["English"].index("Monday")
    assert messages["Swahili"][monday] == "Jumatatu"
    assert messages["Finnish"][monday] == "Maanantai"


@pytest.mark.parametrize(
    "saved",
    [
        PROSE.encode("utf-8-sig"),
        PROSE.replace("\n", "\r\n").encode(),
        PROSE.replace("é", "e\u0301").encode(),
    ],
    ids=["bom", "crlf", "decomposed"],
)
def test_own_text_reads_the_same_however_it_is_saved(tmp_path, saved):
    (tmp_path / "a.txt").write_bytes(saved)
    corpus = corpora.own_corpus(tmp_path / "a.txt")
    assert " ".join(corpus.documents).split() == PROSE.split()
    assert 8 <= len(corpus.test) <= 10


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (None, "No such file"),
        (b"", "at least 10,000"),
        (PROSE.encode("utf-16"), "UTF-8"),
        (PROSE.encode("cp1252"), "UTF-8"),
        (b"a " * 11 * 2**20, "over 20 MB"),
    ],
    ids=["missing", "empty", "utf-16", "cp1252", "huge"],
)
def test_an_unusable_text_is_refused_with_the_cause(tmp_path, saved, words):
    if saved is not None:
        (tmp_path / "a.txt").write_bytes(saved)
    with pytest.raises(Problem, match=words):
        corpora.own_corpus(tmp_path / "a.txt")


def test_other_scripts_are_cut_into_words():
    found = text.sentences(["यह किताब है। Это книга. 本です。"])
    assert found == [["यह", "किताब", "है", "।"], ["это", "книга", "."], [*"本です。"]]


@given(st.text() | st.text(" \n.!?,'’1a<s>/"))
def test_cutting_text_loses_only_white_space(document):
    found = text.sentences([document])
    expected = "".join(document.lower().replace("’", "'").split())
    assert "".join(word for sentence in found for word in sentence) == expected
    assert all(sentence and "<s>" not in sentence for sentence in found)
