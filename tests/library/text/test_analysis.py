import json

from hypothesis import given
from hypothesis import strategies as st

from picturable.text.analyser import PIECE_LENGTH, analyse
from picturable.text.analysis import Analysis
from picturable.text.indexes.frequencies import DocumentCounts, GeneralEnglish
from picturable.text.profiles import Profile


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_tokens_cover_all_but_white_space_and_survive_storage(text):
    [analysis] = analyse([text])
    assert "".join(map(analysis.spelling, analysis.tokens)) == "".join(text.split())
    assert Analysis.from_json(text, json.loads(json.dumps(analysis.to_json()))) == analysis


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
    general = GeneralEnglish()
    assert 0 < general.idf("people") < general.idf("harbour") < general.idf("zzqxv") < 20
    counted = DocumentCounts.of([["Dogs", "dog", "cat"], ["dog"]])
    assert 0 < counted.idf("dog") < counted.idf("cats") < counted.idf("unseen")
