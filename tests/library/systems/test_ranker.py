from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from picturable.errors import Refusal
from picturable.systems.auto.tagger import Auto
from picturable.systems.base import Example, Setup, Training
from picturable.systems.ranker import encoder
from picturable.systems.ranker.memory import Records
from picturable.systems.ranker.scorer import Scorer
from picturable.systems.ranker.tables import training_tables
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.store import Store
from picturable.text.analyser import analyse
from picturable.text.keys import key
from picturable.text.profiles import Profile
from tests.samples import document

ANIMALS = ["zebra", "walrus", "badger", "falcon", "salmon", "donkey"]


def story(often, near, far):
    """The gold is the animal beside the picture, which is never the most frequent one."""
    before = (
        f"The {often} met the {often} and the {often}.\nThe {far} slept.\nThen the {near} ran.\n"
    )
    return document(
        f"{before}It rained on the farm.\nThe day ended.", "A steam engine", len(before)
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store, [caption] = Store(tmp_path_factory.mktemp("models")), analyse([""])
    examples = [
        Example(story(*cast), caption, [[cast[1], "photograph"], [cast[1], "engine"]])
        for cast in list(permutations(ANIMALS, 3))[::2]
    ]

    def train(**settings):
        system = Ranker(Setup(Profile.CONTENT_WORDS, store=store), settings)
        system.fit(Training(lambda: examples, "stories", ""))
        return system

    return train


def test_it_learns_what_frequency_cannot_and_says_why(trained):
    first, *rest = trained(k=3).explain(story("beetle", "otter", "heron"))
    assert (first.text, first.reasons[0]) == ("otter", "“Then the otter ran.”")
    reasons = {tag.text: tag.reasons for tag in rest}
    assert "in the title" in reasons["engine"]
    assert (
        "a tag in training" in reasons["photograph"]
        or "a tag of similar texts" in reasons["photograph"]
    )


def test_confidence_is_the_share_of_voters_and_a_threshold_returns_fewer_tags(trained):
    given = story(*ANIMALS[:3])
    confidence = {tag.text: tag.confidence for tag in trained().explain(given)}
    assert [confidence[word] for word in ("walrus", "engine", "zebra")] == pytest.approx(
        [1, 0.5, 0], abs=0.2
    )
    assert trained(threshold=0.7).tag([given]) == [["walrus"]]


def test_it_can_be_held_to_words_of_the_text(trained):
    given = story(*ANIMALS[:3])
    assert "photograph" in trained().tag([given])[0]
    assert "photograph" not in trained(candidates="text").tag([given])[0]


def test_a_document_with_no_position_is_still_tagged(trained):
    assert "engine" in trained(k=3).tag([replace(story(*ANIMALS[:3]), image_offset=None)])[0]


def test_no_training_row_knows_its_own_gold():
    examples = [
        Example(document(f"The {animal} ran to the farm."), None, [[animal]]) for animal in ANIMALS
    ]
    system = Ranker(Setup(Profile.CONTENT_WORDS))
    training_set = system.training_rows(Training(lambda: examples, "", ""))
    for animal, table in zip(
        ANIMALS, training_tables(training_set, Records.of(training_set), lambda: None), strict=True
    ):
        row = dict(zip(table.names, table.rows[table.keys.index(key(animal))], strict=True))
        assert (row["memory:in golds"], row["similar:in 5 golds"]) == (0, 0)
        assert len(table.keys) == 3 + len(ANIMALS) - 1


def test_phrases_are_candidates_under_their_profile():
    texts = [f"The {animal} saw the steam engine and a field." for animal in ANIMALS * 4]
    examples = [Example(document(text), None, [["steam engine"]]) for text in texts]
    system = Ranker(Setup(Profile.NOUNS_AND_PHRASES), {"k": 1, "candidates": "text"})
    system.fit(Training(lambda: examples, "", ""))
    assert system.tag([document("The otter saw the steam engine.")]) == [["steam engine"]]


def test_without_gold_in_training_it_says_so():
    examples = [Example(document("A dog."), None, [])]
    with pytest.raises(Refusal, match="needs training items"):
        Ranker(Setup(Profile.CONTENT_WORDS)).fit(Training(lambda: examples, "", ""))


def test_thinning_the_negatives_keeps_the_chances_true():
    random = np.random.default_rng(0)
    rows = random.normal(size=(100_000, 5)).astype(np.float32)
    chances = 1 / (1 + np.exp(5 - rows[:, 0]))
    priors, targets = np.full(len(rows), -3.0), 1.0 * (random.random(len(rows)) < chances)
    scorer = Scorer.trained(rows, priors, targets, 0, lambda: None)
    assert scorer.predict(rows, priors).mean() == pytest.approx(chances.mean(), rel=0.25)


def test_where_its_examples_teach_nothing_it_ranks_as_auto_does():
    examples = [Example(document(f"The {name} and the farm."), None, [[name]]) for name in ANIMALS]
    system = Ranker(Setup(Profile.CONTENT_WORDS), {"k": 1})
    system.fit(Training(lambda: examples[:2], "", ""))
    given = document("A barn, a pond, a kite, the heron, the heron and the heron.", "The heron")
    assert system.tag([given]) == [["heron"]]


@pytest.mark.vision
def test_the_encoder_corrects_the_trees_towards_words_of_like_meaning(monkeypatch):
    monkeypatch.setattr(encoder, "RIDGE_PENALTY", 10)
    given = [document(f"The {animal} and the table.") for animal in ANIMALS]
    unseen = document("The otter and the chair.")
    *readings, new = (
        encoder.read(one, Ranker(Setup(Profile.CONTENT_WORDS)).describe(one))
        for one in [*given, unseen]
    )
    even = np.array([0.5, 0.5])
    weights = encoder.fitted_weights(readings, [even] * 6, [[1, 0]] * 6)
    otter, chair = encoder.corrected(even, new, weights)
    assert otter > 0.6 > 0.4 > chair


def keyword_ranker(rows):
    system = Ranker(Setup(Profile.NOUNS_AND_PHRASES))
    examples = [Example(document(text), None, [gold]) for text, gold in rows]
    system.fit(Training(lambda: examples, str(rows), ""))
    return system


def test_an_albums_tags_stay_out_of_another_album():
    album = "We walked through the glen with friends and a tent."
    system = keyword_ranker([(f"A {one}. {album}", [one, "bokeh"]) for one in ANIMALS * 5])
    assert "bokeh" in system.rank(document(f"An otter. {album}"))
    other = document("A temple, a market, a monk and a rickshaw in the valley.")
    assert set(system.rank(other)) == set(Auto(Setup(Profile.NOUNS_AND_PHRASES)).rank(other))


def test_a_name_comes_only_from_the_text():
    rows = [(f"A {one} in the glen.", [one, "Scotland", "wildlife"]) for one in ANIMALS * 5]
    found = keyword_ranker(rows).rank(document("A badger in the glen."))
    assert "wildlife" in found
    assert "Scotland" not in found
