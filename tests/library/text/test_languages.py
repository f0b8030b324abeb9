import re
from pathlib import Path

import pytest

from picturable.text.analyser import analyse
from picturable.text.detection import detect_language
from picturable.text.languages import LANGUAGES
from picturable.text.phrases import noun_phrases
from picturable.text.profiles import Profile

# Each row has a text, all of its nouns and names, and one of its phrases.
SAMPLES = {
    "de": (
        "Die alte Brücke führt über den Fluss in die Stadt.",
        "Brücke Fluss Stadt",
        "alte Brücke",
    ),
    "es": (
        "El puente de piedra cruza el río hacia la ciudad.",
        "puente piedra río ciudad",
        "puente de piedra",
    ),
    "fr": (
        "Le pont de pierre traverse la rivière vers la ville.",
        "pont pierre rivière ville",
        "pont de pierre",
    ),
    "pl": ("Stary most prowadzi przez rzekę do miasta.", "most rzekę miasta", "Stary most"),
    "zh": ("这座古老的大桥通往城市中心。", "大桥 城市 中心", "城市中心"),
    "ja": ("古い橋は東京タワーの近くにあります。", "橋 東京 タワー 近く", "東京タワー"),
}


@pytest.mark.parametrize("language", SAMPLES)
def test_a_language_is_detected_and_gives_its_nouns_and_phrases(language):
    text, nouns, phrase = SAMPLES[language]
    assert detect_language(text) == language
    [analysis] = analyse([text], language)
    assert Profile.NOUNS_AND_PHRASES.spellings(analysis) == nouns.split()
    assert phrase in map(analysis.spelling, noun_phrases(analysis))


@pytest.mark.parametrize(
    "text", ["A dog.", "Gregor Mendel", "Pizza in Napoli", "Table 3", "Los Angeles at night"]
)
def test_a_few_words_do_not_make_a_text_foreign(text):
    assert detect_language(text) == "en"


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("ar", "الجسر في المدينة.", ["الجسر", "المدينة"]),
        ("th", "สะพานและแม่น้ำ", ["สะพาน", "แม่น้ำ"]),
        ("tr", "Köprü ve e-posta 😀 nehir", ["Köprü", "e-posta", "nehir"]),
    ],
)
def test_a_language_with_no_model_has_words_and_stop_words(language, text, words):
    assert Profile.CONTENT_WORDS.spellings(analyse([text], language)[0]) == words


def test_the_manual_states_every_models_licence():
    page = (Path(__file__).parents[3] / "docs/languages.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w\w)` \| (.+) \| `(\w+)` \| (.+) \|$", page, re.MULTILINE)
    assert sorted(rows) == [(code, *row[:3]) for code, row in sorted(LANGUAGES.items())]
