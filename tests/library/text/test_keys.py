import pytest
from hypothesis import given
from hypothesis import strategies as st

from picturable.text.keys import KEY_VERSION, distinct, key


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
    ],
)
def test_spellings_of_one_tag_share_a_key(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(("one", "other"), [("New York", "York"), ("C++", "C"), ("cat", "car")])
def test_other_tags_do_not(one, other):
    assert key(one) != key(other)


def test_keys_change_only_with_their_version():
    spellings = ["Trains", "women", "evolutionary biology", "better", "species", "U.S.", "1859"]
    keys = ["train", "woman", "evolutionari biolog", "good", "speci", "u.", "1859"]
    assert (KEY_VERSION, list(map(key, spellings))) == (1, keys)


@given(st.text())
def test_any_text_has_a_key_that_padding_does_not_change(spelling):
    assert key(f"  {spelling}\n") == key(spelling)


def test_distinct_keeps_first_spellings_and_drops_punctuation():
    assert list(distinct(["Dogs", "...", "cat", "dog", "-"]).values()) == ["Dogs", "cat"]
