import pytest

import picturable
from picturable.errors import Refusal
from picturable.formats.knowledge.vocabularies import read_vocabulary_file
from picturable.systems.base import Tag
from picturable.systems.tag_filter import TagFilter
from picturable.text.indexes.vocabulary import Vocabulary
from tests.helpers import SHARED, TEXT, needs_shared, picture
from tests.photos import LIGHTROOM_LIST

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
<scheme> a skos:ConceptScheme; skos:prefLabel "Things"@en .
<transport> skos:prefLabel "Transport"@en, "Verkehr"@de; skos:narrower <port>; skos:broader <port> .
<port> skos:prefLabel "Ports"@en-GB, "Häfen"@de; skos:altLabel "harbour"@en .
<old> skos:prefLabel "Harbours"@en; owl:deprecated true .
"""
SKOS_XL = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
<early> xl:literalForm "harbour"@en .
<port> xl:prefLabel <late>; xl:altLabel <early>; skos:broader [skos:prefLabel "Transport"@en] .
<late> xl:literalForm "Ports"@en .
"""
RDF_XML = """<!DOCTYPE rdf:RDF [<!ENTITY skos "http://www.w3.org/2004/02/skos/core#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="&skos;">
<skos:Concept rdf:about="#port"><skos:prefLabel xml:lang="en">Ports</skos:prefLabel>
<skos:altLabel>harbour</skos:altLabel>
<skos:broader><skos:Concept><skos:prefLabel>Transport</skos:prefLabel></skos:Concept></skos:broader>
</skos:Concept></rdf:RDF>"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, language=""):
        (tmp_path / name).write_bytes(content.encode())
        return Vocabulary(read_vocabulary_file(tmp_path / name), language)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ttl", TURTLE),
        ("bom.ttl", f"\ufeff{TURTLE}"),
        ("a.rdf", RDF_XML),
        ("xl.ttl", SKOS_XL),
        ("a.txt", LIGHTROOM_LIST),
        ("windows.txt", "\ufeff" + LIGHTROOM_LIST.replace("\n", " \r\n\r\n")),
        ("spaces.txt", LIGHTROOM_LIST.replace("\t", "  ")),
    ],
    ids=lambda value: value[:12],
)
def test_a_synonym_in_any_form_leads_to_the_label_and_its_broader_terms(read, name, content):
    terms = read(name, content).for_texts_in("en")
    assert [terms.label_for(tag) for tag in ("Harbours", "port", "Things")] == ["Ports"] * 2 + [
        None
    ]
    assert terms.path_of("Ports") == ("Transport", "Ports")
    assert terms.matching("harb", 5) == [("Ports", "harbour")]


@pytest.mark.parametrize(
    "content",
    [
        "Subjects\n<http://e.org/1> \tPorts\t12\n<http://e.org/2>\tGlass\n",
        'Ports\n"Glass"\nGlasses',
    ],
)
def test_annifs_list_and_a_plain_list(read, content):
    terms = read("a.tsv", content).for_texts_in("en")
    assert [terms.label_for(tag) for tag in ("port", "glass", "subject")] == [
        "Ports",
        "Glass",
        None,
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
def test_annifs_table_has_a_column_for_each_language(read, separator):
    rows = [
        '\ufeffURI,notation,Label_en ,"label_fi"',
        'http://e.org/1,,"Ports",satamat',
        "",
        "u,,,",
    ]
    table = "\r\n".join(rows).replace(",", separator)
    assert read("a.csv", table).for_texts_in("en").labels == {0: "Ports"}
    assert read("a.csv", table, "fi").for_texts_in("en").label_for("port") == "satamat"


def test_a_line_may_be_a_whole_path(read):
    terms = read("a.txt", "Animals|Birds|puffin\nAnimals | Fish\nAnimals").for_texts_in("en")
    assert list(terms.labels.values()) == ["Animals", "Birds", "puffin", "Fish"]
    assert terms.path_of("puffin") == ("Animals", "Birds", "puffin")


def test_a_qualifier_matches_only_where_there_is_one_sense(read):
    terms = read("a.txt", "buoys (aids)\nseals (animals)\nseals (devices)").for_texts_in("en")
    assert [terms.label_for(word) for word in ("buoy", "seal")] == ["buoys (aids)", None]


def test_labels_come_in_the_chosen_language(read):
    assert read("a.ttl", TURTLE).for_texts_in("de").label_for("Hafen") == "Häfen"
    assert read("a.ttl", TURTLE, "de").for_texts_in("en").label_for("harbour") == "Häfen"
    with pytest.raises(Refusal, match=r"no labels in French\. It has: de, en"):
        read("a.ttl", TURTLE).for_texts_in("fr")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", TURTLE[:-10], "not valid RDF"),
        ("a.rdf", RDF_XML[:-10], "not valid RDF"),
        ("a.txt", TURTLE, "line 1 is RDF"),
        ("a.csv", "id,label\n1,Ports", "line 1 has several columns"),
        ("a.txt", "\n", "has no terms"),
        ("a.txt", "word " * 100, "over 300 characters"),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_refused(read, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(name, content)


def test_strict_mode_and_the_block_list(read):
    vocabulary, tags = read("a.txt", LIGHTROOM_LIST), ["harbour", "stone bridge", "Tower Bridge"]

    def passed(texts, *options):
        return [tag.text for tag in TagFilter(vocabulary, *options).apply(map(Tag, texts), "en", 9)]

    assert passed([*tags, "ports"]) == ["Ports", *tags[1:]]
    assert passed(tags, True) == ["Ports", "Bridges"]
    assert passed(tags[2:], True) == []
    assert passed(tags, True, frozenset({"port"})) == ["Bridges"]


def test_python_takes_a_vocabulary(tmp_path):
    (path := tmp_path / "a.txt").write_text(LIGHTROOM_LIST)
    tagged = picturable.tag(picture(), TEXT, vocabulary=path, strict=True, block=["bridge"])
    assert {tag.text for tag in tagged.tags} == {"Locomotives", "Ports"}


@needs_shared
@pytest.mark.parametrize(
    ("name", "language", "spelling", "path"),
    [
        ("annif-subjects.tsv", "fi", "arkeologi", ("arkeologit",)),
        ("yso-archaeology.rdf", "en", "archaeologist", ("archaeologists",)),
        ("yso-archaeology.ttl", "sv", "arkeolog", ("arkeologer",)),
        ("lightroom-tgm-en.txt", "en", "abbey", ("Abbeys",)),
        ("lightroom-iptc-fr.txt", "fr", "jewelry", ("Mode", "Joaillerie")),
        ("iptc-mediatopic.ttl", "en", "Earthquakes", ("natural disaster", "earthquake")),
    ],
)
def test_real_vocabularies(name, language, spelling, path):
    terms = Vocabulary(read_vocabulary_file(SHARED / "vocabularies" / name)).for_texts_in(language)
    assert terms.path_of(terms.label_for(spelling))[-len(path) :] == path
