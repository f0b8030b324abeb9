from dataclasses import replace

import pytest

from picturable.systems.base import Setup
from picturable.systems.leong.flickr import Flickr
from picturable.text.analysis import Span
from picturable.text.indexes.related_tags import TagAssociations
from picturable.text.keys import key
from picturable.text.profiles import Profile
from tests.samples import added, document, training

DARWIN = (
    "On the Origin of Species, published by Charles Darwin in 1859, is considered to be the "
    "foundation of evolutionary biology."
)
# The paper names darwin's three voters. Its table also needs one each for charles and biology.
RELATED = {
    "species": ["animal"],
    "charles": ["darwin"],
    "darwin": ["charles"],
    "evolutionary": ["darwin", "biology"],
    "biology": ["darwin"],
}


def flickr(related, profile=Profile.CONTENT_WORDS, **settings):
    tags = TagAssociations({key(tag): map(key, others) for tag, others in related.items()})
    return Flickr(Setup(profile, {"related-tags": added(tags)}), settings)


def test_the_darwin_example_gives_the_papers_table_2():
    assert flickr(RELATED, multiword="runs").scores(document(DARWIN)) == [
        ("Darwin", 3.5),
        ("Charles Darwin", 2.5),
        ("Charles", 1.5),
        ("biology", 1.5),
        ("evolutionary biology", 1.0),
        ("Species", 0.5),
        ("evolutionary", 0.5),
    ]


def test_a_word_votes_once_and_its_reward_grows_with_its_frequency():
    related = {"dog": ["cat", "dog", "ox"], "cat": ["mouse"], "ox": ["cat"]}
    text = document("A dog, a dog and a dog met a cat, a mouse, an ox and two cats.")
    assert flickr(related).scores(text) == [("cat", 3.0), ("dog", 1.5)]


def test_multiword_labels_can_be_held_to_the_lexicon():
    given = document(DARWIN)
    start = DARWIN.index("Charles")
    system = flickr(RELATED, Profile.NOUNS_AND_PHRASES, multiword="lexicon")
    assert "Charles Darwin" not in system.rank(replace(given, phrases=[]))
    assert "Charles Darwin" in system.rank(replace(given, phrases=[Span(start, start + 14)]))


@pytest.mark.parametrize(("has_captions", "expected"), [(True, "cat"), (False, "dog")])
def test_the_starter_learns_from_captions_or_else_sentences(has_captions, expected):
    things = ["A {} with a ball and a hat.", "A {} with a ball.", "A lamp.", "A fence.", "A boat."]
    rows = [
        (template.format("dog"), template.format("cat") * has_captions, []) for template in things
    ]
    system = Flickr(Setup(Profile.CONTENT_WORDS))
    system.fit(training(rows))
    assert system.rank(document("The cat and the dog saw a lamp.")) == [expected]
