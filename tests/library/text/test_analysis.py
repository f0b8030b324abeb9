import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.text.analyser import PIECE_LENGTH, analyse
from picturable.text.analysis import Analysis
from picturable.text.debris import without_debris
from picturable.text.indexes.frequencies import DocumentCounts, general_idf
from picturable.text.profiles import Profile
from picturable.text.typesetting import plainly_set


def tags_of(text, language="en"):
    return Profile.CONTENT_WORDS.spellings(analyse([text], language)[0])


@pytest.mark.parametrize("language", ["en", "ar"])
@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_tokens_cover_all_but_white_space_and_debris_and_survive_storage(language, text):
    [analysis] = analyse([text], language)
    covered = "".join(map(analysis.spelling, analysis.tokens))
    as_written = "".join(
        plainly_set(text[one.start : one.end], language) for one in analysis.tokens
    )
    # The sign between two hashtags is read as a comma.
    prose = "".join(plainly_set(without_debris(text), language).replace("#", ",").split())
    assert as_written.replace("#", ",").split() == prose.split()
    # The spelling of a headline's words has the case of prose.
    assert covered.upper() == as_written.upper()
    stored = json.loads(json.dumps(analysis.to_json()))
    assert Analysis.from_json(text, stored, language) == analysis


def test_a_hyphenated_word_is_one_word_but_a_range_or_a_dash_is_not():
    text = "My mother-in-law, in a T-shirt, had an X-ray for SARS-CoV-2 near a red-tailed hawk."
    assert tags_of(text) == [
        "mother-in-law",
        "T-shirt",
        "X-ray",
        "SARS-CoV-2",
        "red-tailed",
        "hawk",
    ]
    [analysis] = analyse(["War—famine 1914-1918"])
    assert list(map(analysis.spelling, analysis.words())) == ["War", "famine", "1914", "1918"]


@pytest.mark.parametrize(
    ("word", "as_noun", "as_stop_word"),
    [
        ("well", "They dug a well.", "They slept well."),
        ("can", "She opened a can of beans.", "She can swim."),
        ("can", "A tin can lies in the ditch.", "A dog can swim."),
        ("mine", "The coal mine was shut.", "The coat is mine."),
        ("US", "Ships came from the US.", "GIVE US BREAD."),
    ],
)
def test_a_stop_word_is_a_tag_only_as_a_noun_or_a_name(word, as_noun, as_stop_word):
    assert word in tags_of(as_noun)
    assert word not in tags_of(as_stop_word)


@pytest.mark.parametrize(
    "text",
    [
        "The abbey[1] and its garden.[2][citation needed]",
        "<p>The <strong>abbey</strong> &amp; its&nbsp;garden.</p>",
        "The abbey (https://example.org/a?b=c) and its garden (monk@example.org, @monks).",
        "The [abbey](abbey.md) and its garden¹².",
    ],
)
def test_footnote_marks_addresses_and_markup_are_never_tags(text):
    assert tags_of(text) == ["abbey", "garden"]


@pytest.mark.parametrize("symbols", ["=", "-=", ".", "(a", "a/"])
def test_spacy_is_never_given_a_long_row_of_symbols(symbols):
    """Its tokeniser takes quadratic time over one."""
    prose = without_debris(f"An abbey {symbols * 3000} garden")
    assert max(map(len, prose.split())) == len("garden")


def test_a_long_text_keeps_its_offsets_and_sentences_across_pieces():
    sentence = "The 🚂 train crossed the old bridge. "
    repeats = 3 * PIECE_LENGTH // len(sentence)
    [analysis] = analyse([sentence * repeats])
    words = [analysis.spelling(span) for span in analysis.words()]
    assert words == ["The", "train", "crossed", "the", "old", "bridge"] * repeats
    assert analysis.tokens[-1].sentence == repeats - 1


def test_each_profile_admits_its_own_words():
    [analysis] = analyse(["Darwin's two old dogs quickly chased a 😀 cat, and it was 5% fun."])
    assert Profile.NOUNS_AND_PHRASES.spellings(analysis)[:3] == ["Darwin", "dogs", "cat"]
    content = Profile.CONTENT_WORDS.spellings(analysis)
    assert content == ["Darwin", "old", "dogs", "chased", "cat", "fun"]


def test_rarer_words_have_a_higher_idf():
    assert 0 < general_idf("people") < general_idf("harbour") < general_idf("zzqxv") < 20
    assert general_idf("Haus", "de") < general_idf("Leuchtturm", "de") < general_idf("Leuchtturm")
    counted = DocumentCounts.of([["dog", "dog", "cat"], ["dog"]])
    assert 0 < counted.idf("Dogs") < counted.idf("cats") < counted.idf("unseen")
