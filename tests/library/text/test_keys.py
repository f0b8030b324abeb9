import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.errors import Refusal
from picturable.text.keys import KEY_VERSION, Key, key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Trains", "train"),
        ("women", "woman"),
        ("mice", "Mouse"),
        ("Darwin’s", "darwin"),
        ("red-tailed  Monkeys", "red tailed monkey"),
        ("cafe\N{COMBINING ACUTE ACCENT}", "CAFÉ"),
        (" “ﬁeld”, ", "fields"),
        *zip(
            ["skies", "leaves", "calves", "shelves", "wives", "lenses", "fungi", "harbours"],
            ["sky", "leaf", "calf", "shelf", "wife", "lens", "fungus", "harbor"],
            strict=True,
        ),
        ("U.K.", "UK"),
        ("café", "cafe"),
        ("e-mail", "emails"),
        ("X-rays", "x ray"),
    ],
)
def test_spellings_of_one_tag_share_a_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("New York", "York"),
        ("C++", "C"),
        ("cat", "car"),
        ("skies", "ski"),
        ("leaves", "leave"),
        ("US", "we"),
        ("person", "personality"),
        ("position", "positive"),
        ("universe", "university"),
        ("news", "new"),
    ],
)
def test_other_tags_do_not(one, other):
    assert key(one) != key(other)


@pytest.mark.parametrize(
    ("language", "inflected", "base"),
    [
        ("de", "Häuser", "Haus"),
        ("fr", "chevaux", "cheval"),
        ("es", "ciudades", "ciudad"),
        ("pl", "komórkami", "komórka"),
        ("German", "Straßen", "STRAẞE"),
    ],
)
def test_a_key_follows_the_language(language, inflected, base):
    assert key(inflected, language) == key(base, language)
    assert key(inflected) != key(base)


def test_accents_tell_words_apart_outside_english():
    assert key("año", "es") != key("ano", "es")


def test_keys_change_only_with_their_version():
    spellings = ["Trains", "women", "evolutionary biology", "better", "species", "U.S.", "1859"]
    keys = ["train", "woman", "evolutionary biology", "better", "species", "us", "1859"]
    assert (KEY_VERSION, list(map(key, spellings))) == (3, keys)


def test_an_unknown_language_is_refused():
    with pytest.raises(Refusal, match="Klingonese"):
        key("dog", "Klingonese")


@given(st.text())
def test_any_text_has_a_key_that_padding_does_not_change(spelling):
    assert key(f"  {spelling}\n") == key(spelling)


def test_distinct_keeps_first_spellings_and_drops_punctuation():
    assert list(Key().distinct(["Dogs", "...", "cat", "dog", "-"]).values()) == ["Dogs", "cat"]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        *(("en", *pair.split()) for pair in ["Germans German", "Americans American", "jeans jean"]),
        *(
            ("en", *pair.split())
            for pair in ["oxen ox", "mitochondria mitochondrion", "#bread bread"]
        ),
        ("en", "light-\nhouse", "light\N{SOFT HYPHEN}house"),
        ("de", "STRASSE", "Straße"),
        ("de", "FÜSSE", "Fuß"),
        ("de", "Busse", "Bus"),
        ("tr", "IRMAK", "ırmak"),
        ("tr", "İnek", "inek"),
        ("tr", "Instagram", "instagram"),
        ("de", "İzmir", "Izmir"),
    ],
)
def test_forms_of_one_word_have_one_key(language, one, other):
    assert key(one, language) == key(other, language)
