import pytest
from PIL import Image

from picturable.systems.auto.tagger import Auto
from picturable.systems.base import Setup
from picturable.systems.documents import document_of
from picturable.text.profiles import Profile
from tests.samples import document

MENDEL = (
    "Gregor Mendel grew pea plants in the garden of his abbey. Mendel crossed the pea plants for "
    "years, and counted their seeds. People read about Mendel only in 1900."
)
AIRLIFT = (
    "In 1948 the Soviet Union closed the roads to West Berlin. The United States answered with an "
    "airlift. Cargo planes flew coal into West Berlin, until the Soviet Union gave way."
)


def explained(given, profile=Profile.NOUNS_AND_PHRASES, **settings):
    return Auto(Setup(profile), settings).explain(given)


def tags(given, profile=Profile.NOUNS_AND_PHRASES, **settings):
    return [tag.text for tag in explained(given, profile, **settings)]


def test_names_are_whole_and_their_parts_are_not_repeated():
    found = tags(document(AIRLIFT))
    assert set(found[:2]) == {"Soviet Union", "West Berlin"}
    assert "United States" in found
    assert not {"Soviet", "Union", "Berlin", "States"} & set(found)


def test_a_surname_counts_for_the_full_name():
    first, *rest = tags(document(MENDEL))
    assert first == "Gregor Mendel"
    assert "pea plant" in rest
    assert "Mendel" not in rest


def test_under_content_words_it_gives_words():
    found = tags(document(AIRLIFT), Profile.CONTENT_WORDS)
    assert {"Soviet", "Union", "Berlin"} <= set(found)
    assert not any(" " in tag for tag in found)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Wolves howl. The wolves hunt under the leaves.", {"wolf", "leaf"}),
        ("en", "The troops read the data about crime solving.", {"troops", "data"}),
        ("en", "DNA is long. T-shirts are soft. Volcanoes are hot.", {"DNA", "T-shirt", "volcano"}),
        ("de", "Die Züge fahren auf der alten Brücke zu den Häusern.", {"Brücke", "Haus"}),
        ("es", "Los átomos de sodio llegan a las ciudades. " * 2, {"átomo de sodio", "ciudad"}),
        ("pl", "Wektory dodajemy metodą graficzną. " * 2, {"wektor", "metoda graficzna"}),
        ("pl", "Ludzie boją się trzęsienia ziemi.", {"trzęsienie ziemi"}),
    ],
)
def test_tags_have_their_base_form_and_their_own_case(language, text, expected):
    assert expected <= set(tags(document_of(Image.new("RGB", (9, 9)), text, language=language)))


def test_the_pictures_position_decides_between_equals():
    text = f"An otter swims.\n{'It is so, and it is not so. ' * 30}\nA heron is there.\n"
    [at_the_top], [at_the_end] = (
        explained(document(text, image_offset=offset), k=1) for offset in (0, len(text))
    )
    assert (at_the_top.text, at_the_end.text) == ("otter", "heron")


def test_units_and_vague_words_come_after_things():
    text = "In 300 BCE people built a temple. By 200 BCE people had left."
    assert tags(document(text))[0] == "temple"


def test_it_stops_at_the_first_poor_tag():
    given = document(f"{MENDEL} {'It is so, and it is not so. ' * 60} A way of a kind.", "Mendel")
    found = explained(given, k=20)
    assert "kind" not in [tag.text for tag in found]
    confidences = [tag.confidence for tag in found]
    assert confidences == sorted(confidences, reverse=True)
    assert tags(given, threshold=confidences[0]) == ["Gregor Mendel"]


@pytest.mark.parametrize("profile", Profile)
def test_a_title_alone_is_enough_and_no_words_give_no_tags(profile):
    assert tags(document("", "The lighthouse"), profile)[0] == "lighthouse"
    assert tags(document("…"), profile) == []


def test_licence_marks_and_clauses_are_no_tags():
    text = "Photo: CC BY-SA. We study the way people farm rice. The way people farm is CC BY-SA."
    tags = Auto(Setup(Profile.NOUNS_AND_PHRASES)).rank(document(text))
    assert "CC BY-SA" not in tags
    assert "way people" not in tags
    assert any("rice" in tag for tag in tags)
