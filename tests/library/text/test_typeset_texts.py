"""Texts as headlines, PDFs and social networks have them give the tags of plain prose."""

import pytest

import picturable
from picturable.text.analyser import analyse
from picturable.text.detection import detect_language
from tests.helpers import picture

BARN = "Firefighters rescue two horses from a flooded barn near the river."
COAST = "The lighthouse stands on a cliff, and cormorants follow the fishing fleet."


def tags(text, language="en"):
    return {
        tag.text for tag in picturable.tag(picture(), text, system="auto", language=language).tags
    }


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        (BARN.upper(), BARN),
        ("Firefighters Rescue Two Horses from a Flooded Barn near the River.", BARN),
        (COAST.replace("thou", "t-\nhou").replace("mor", "mo-\n r"), COAST),
        (COAST.replace("thou", "t\N{SOFT HYPHEN}hou"), COAST),
        (COAST.replace("ff", "ﬀ").replace("fi", "ﬁ").replace("fl", "ﬂ"), COAST),
    ],
)
def test_they_get_the_tags_of_the_plain_text(given, plain):
    assert tags(given) == tags(plain) != set()


def test_offsets_stay_those_of_the_stored_text():
    text = "A ﬂag on the well-\nknown light-\nhouse. #bread#bakery"
    [analysis] = analyse([text])
    written = {analysis.spelling(word): text[word.start : word.end] for word in analysis.words()}
    assert written.items() >= {
        ("flag", "ﬂag"),
        ("well-known", "well-\nknown"),
        ("lighthouse", "light-\nhouse"),
        ("bakery", "bakery"),
    }


def test_names_in_capitals_stay_names():
    assert "Barack Obama" in tags("BARACK OBAMA WAVES FROM THE STEPS OF THE PLANE.")


def test_turkish_letters_are_lowered_as_turkish_does():
    found = tags("İşte ırmak. Irmak kıyısında inek var. İnek köprü boyunca yürür.", "tr")
    assert {"ırmak", "inek"} <= found
    assert not any("\N{COMBINING DOT ABOVE}" in tag or tag in ("irmak", "işte") for tag in found)


def test_traditional_chinese_is_split_as_simplified_is():
    simplified, traditional = analyse(["大熊猫在竹林里吃竹子。", "大熊貓在竹林裡吃竹子。"], "zh")
    assert traditional.words() == simplified.words()


@pytest.mark.parametrize("text", ["cuva", "Cuva vinho, die kat", "HERON ON A JETTY"])
def test_a_few_words_are_given_no_unlikely_language(text):
    assert detect_language(text) == "en"
