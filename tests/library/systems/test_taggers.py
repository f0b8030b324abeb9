"""One contract for every system, then what is particular to each baseline."""

from dataclasses import fields
from itertools import pairwise, product

import pytest

from picturable.errors import Refusal
from picturable.images.features import SIGLIP_MODELS
from picturable.systems.base import Document, Setup, System
from picturable.systems.catalogue import FENG_AND_LAPATA, catalogue, find_system
from picturable.text.keys import key
from picturable.text.profiles import Profile
from tests.helpers import TEXT
from tests.samples import document, repeated, training

# Those that need a large model or a server have tests of their own.
TAGGERS = [
    name
    for name, tagger in catalogue().items()
    if issubclass(tagger, System)
    and tagger.looks_at.isdisjoint(SIGLIP_MODELS)
    and name not in ("keybert", "llm")
]
# More distinct words than the graph of `wikipedia` takes.
THREES = list(product("bcdfgklmnpr", repeat=3))
NOUNS = ["apple", "bridge", "castle", "donkey", "engine", "forest", "garden", "harbour", "island"]


def tags(name, given, profile=Profile.CONTENT_WORDS, **settings):
    return find_system(name)(Setup(profile), settings).tag([given])[0]


@pytest.fixture(scope="module")
def training_set():
    texts = [f"The {one} stands by the {other}. {TEXT}" for one, other in pairwise(NOUNS)]
    votes = [["steam engine", "bridge", "river"], ["train", "bridge"]]
    captions = [f"A steam engine by the {noun}." for noun in NOUNS[:3]] + NOUNS[3:]
    return training([(*pair, votes) for pair in zip(texts, captions, strict=False)])


@pytest.fixture(scope="module")
def awkward_documents():
    chapter = document(f"{TEXT} " * 3 + " and ".join(f"the quux{a}{b}{c}" for a, b, c in THREES))
    return [
        document(TEXT, "Railway journeys", 57),
        document("A small dog sleeps on the warm porch of the house."),
        document("It is what it is, and so on.", "Why?", 0),
        document("東京の古い寺。 Der Zug fährt über die Brücke.", "寺"),
        repeated(chapter, words=100_000),
    ]


@pytest.mark.parametrize("profile", Profile)
@pytest.mark.parametrize("name", TAGGERS)
def test_repeatable_and_at_most_k_distinct_tags(name, profile, training_set, awkward_documents):
    def trained():
        system = find_system(name)(Setup(profile), {"k": 4, "seed": 5})
        if system.learns:
            system.fit(training_set)
        return system

    together = trained().tag(awkward_documents)
    again = trained()
    assert together[3::-1] == [again.tag([document])[0] for document in awkward_documents[3::-1]]
    assert together[0]
    for answer, given in zip(together, awkward_documents, strict=True):
        assert len({key(tag) for tag in answer}) == len(answer) <= 4
        # The others also give words that they have learnt, or base forms.
        if find_system(name) not in FENG_AND_LAPATA and name not in ("auto", "ranker"):
            assert all(word in given.title_and_text for tag in answer for word in tag.split())
        if profile is Profile.CONTENT_WORDS:
            assert not any(" " in tag for tag in answer)


def test_a_system_is_told_nothing_that_describes_the_picture():
    told = {field.name for field in fields(Document)}
    assert told == {
        "title",
        "text",
        "image_offset",
        "picture",
        "phrases",
        "stored_features",
        "terms",
    }


def test_tf_counts_all_forms_of_a_word_and_breaks_ties_by_place():
    given = document("A river and a bridge. Trains pass the station, and a train stops.")
    assert tags("tf", given, Profile.NOUNS_AND_PHRASES) == ["Trains", "river", "bridge", "station"]


def test_tfidf_prefers_the_rare_word_that_tf_does_not():
    given = document("People watch the people and an ocelot.")
    assert (tags("tf", given)[0], tags("tfidf", given)[0]) == ("People", "ocelot")


def test_title_reads_only_the_title():
    assert tags("title", document(TEXT, "The life of an ocelot")) == ["ocelot", "life"]


def test_lead_keeps_the_texts_order():
    assert tags("lead", document(TEXT), k=4) == ["steam", "engine", "crossed", "stone"]


@pytest.mark.parametrize(
    ("picture_before", "window"),
    [("garden", NOUNS[4:8]), ("apple", NOUNS[:2]), (None, NOUNS)],
)
def test_random_draws_from_k_words_on_each_side_of_the_picture(picture_before, window):
    text = f"We saw the {' and the '.join(NOUNS)}."
    given = document(text, image_offset=picture_before and text.index(picture_before))
    draws = [tags("random", given, Profile.NOUNS_AND_PHRASES, k=2, seed=seed) for seed in range(60)]
    assert {tag for draw in draws for tag in draw} == set(window)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"topics": 5}, "no parameter “topics”. It has: k, seed"), ({"k": "many"}, "k=many")],
)
def test_a_bad_parameter_is_named(settings, message):
    with pytest.raises(Refusal, match=message):
        find_system("tf")(Setup(Profile.CONTENT_WORDS), settings)
