"""What `auto` takes for a keyword: its form, its kind and the plain words that it brings."""

import pytest
from PIL import Image

import picturable
from picturable.systems.auto.keywords import general
from picturable.systems.base import Kind

BLANK = Image.new("RGB", (8, 8))


def kinds(text, **options):
    tagged = picturable.tag(BLANK, text, system="auto", k=20, **{"language": "en"} | options)
    return {tag.text: tag.kind for tag in tagged.tags}


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        (
            "A famous Moai statue on Easter Island, with the surrounding Pacific Ocean behind it.",
            {"statue", "Moai", "Easter Island", "Pacific Ocean"},
            {"famous Moai statue", "surrounding Pacific Ocean", "Easter", "Island"},
        ),
        (
            "Towering sand dunes in the Rub' al Khali desert.",
            {"sand dune", "Rub' al Khali", "desert"},
            {"Rub", "Khali", "al Khali"},
        ),
        (
            "An Atlantic puffin, also called the sea parrot, stands on a cliff.",
            {"Atlantic puffin", "puffin", "bird"},
            {"parrot", "sea"},
        ),
        (
            "The Vasco da Gama Bridge crosses the river in Lisbon.",
            {"Vasco da Gama Bridge", "bridge", "Lisbon"},
            {"Gama", "Vasco"},
        ),
        ("Two sea otters eat a hot dog.", {"sea otter", "hot dog"}, {"dog", "sea otters"}),
        ("Sliced Limes on a Plate", {"lime", "plate"}, {"sliced", "sliced lime", "Plate"}),
        (
            "Martin Luther King Jr. and President-elect Franklin D. Roosevelt at Arthur's Seat.",
            {"Martin Luther King Jr.", "Franklin D. Roosevelt", "Arthur's Seat"},
            {"king", "Jr.", "Seat"},
        ),
        ("The night ended early. Donald Trump thanked them.", {"Donald Trump"}, set()),
        (
            "Tacos with:\n- sour cream\nIMG_2041.JPG",
            {"sour cream"},
            {"- sour cream", "IMG_2041.JPG"},
        ),
    ],
    ids=range(9),
)
def test_tags_are_plain_nouns_settled_compounds_and_whole_names(text, wanted, unwanted):
    found = kinds(text).keys()
    assert wanted <= found
    assert not unwanted & found


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Das heutige Bild zeigt einen Leuchtturm an der Küste des Indischen Ozeans.",
            {"Leuchtturm", "Küste", "Indischer Ozean", "Ozean"},
        ),
        ("Am Ufer des Schwarzen Meeres stehen Häuser.", {"Schwarzes Meer", "Haus"}),
        ("Die Hängebrücken führen über den Rhein.", {"Hängebrücke", "Brücke", "Rhein"}),
        ("Blick auf den Kölner Dom bei Nacht.", {"Kölner Dom", "Dom"}),
        ("Studenten vor der Technischen Universität Berlin.", {"Technische Universität Berlin"}),
        ("Sie fahren im Auto durch Frankfurt am Main.", {"Frankfurt am Main"}),
    ],
    ids=range(6),
)
def test_german_tags_have_their_dictionary_form(text, wanted):
    found = kinds(text, language="de").keys()
    assert wanted <= found
    assert not {"heutige Bild", "Bild"} & found


@pytest.mark.parametrize(
    "credit",
    [
        "(AP Photo/Jane Miller)",
        "REUTERS/Jane Miller",
        "© 2019 Jane Miller / Alamy",
        "Photo by Jane Miller",
        "Jane Miller/Getty Images",
        "(credit: modification of work by Jane Miller, CC BY 2.0)",
    ],
)
def test_a_credit_gives_no_tags(credit):
    assert kinds(f"A fox in the snow. {credit}").keys() == {"fox", "snow", "mammal", "animal"}


def test_each_tag_has_a_kind():
    found = kinds("Angela Merkel visits Berlin Cathedral with UNESCO in winter, on a bicycle.")
    assert {
        "Angela Merkel": "person",
        "Berlin Cathedral": "place",
        "UNESCO": "organisation",
        "bicycle": "thing",
        "winter": "topic",
    }.items() <= found.items()


def test_a_reason_quotes_the_text_or_names_the_narrower_tag():
    tagged = picturable.tag(BLANK, "It rained. A heron stood in the pond.", system="auto")
    reasons = {tag.text: tag.reasons for tag in tagged.tags}
    assert reasons["heron"] == ["“A heron stood in the pond…”"]
    assert reasons["bird"] == ["broader than heron"]


def test_the_general_list_is_whole_and_has_a_vector_for_each_keyword():
    keywords = general.keywords()
    assert len({keyword.names["en"] for keyword in keywords}) == len(keywords) >= 1500
    assert len(general.vectors()) == len(keywords)
    for keyword in keywords:
        assert all(keyword.names[language] for language in ("de", "es", "fr", "pl"))
        assert keyword.kind in (Kind.THING, Kind.TOPIC)
        assert keyword not in keyword.ancestors


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (
            "tulip\nwindmill\nlighthouse\nsalmon\nglacier",
            "Tulip fields stretch to the windmill. The lighthouse keeper mends his salmon nets.",
            {"tulip", "windmill", "lighthouse", "salmon"},
        ),
        ("Bridge\nBridges", "The Vasco da Gama Bridge crosses the Tagus.", {"Bridges"}),
        ("Cathedrals\nParrots", "Berlin Cathedral.", {"Cathedrals"}),
        ("Birds\nParrots", "An Atlantic puffin, also called the sea parrot.", {"Birds"}),
        ("seals (animals)\nbuoys", "Two seals rest on a buoy.", {"seals (animals)", "buoys"}),
        (
            "Castles & palaces\nWedding clothing & dress",
            "A castle, a dress.",
            {"Castles & palaces"},
        ),
    ],
    ids=range(6),
)
def test_a_vocabularys_terms_are_found_anywhere_in_the_text(tmp_path, terms, text, expected):
    (tmp_path / "terms.txt").write_text(terms)
    assert kinds(text, vocabulary=tmp_path / "terms.txt", strict=True).keys() == expected
