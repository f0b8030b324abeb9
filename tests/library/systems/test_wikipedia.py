import networkx
import numpy as np
import pytest

from picturable.systems.base import Setup
from picturable.systems.leong.wikipedia import Wikipedia, pagerank, text_to_text
from picturable.text.indexes.concepts import Concepts
from picturable.text.profiles import Profile
from tests.samples import added, build_concepts, document

ARTICLES = [
    "Obama was president and won an election",
    "Obama is a president",
    *(f"{name} was president" for name in ("Lincoln", "Ford", "Grant", "Adams")),
    *(f"an election in {place}" for place in ("Peru", "Chad")),
]


@pytest.mark.parametrize(("denominator", "obama_leads"), [("target", True), ("source", False)])
def test_only_the_targets_count_favours_the_specific_word(tmp_path, denominator, obama_leads):
    """With all cosines equal, Obama and president differ only in how many articles they are in."""
    build_concepts(["Obama president election", "Obama president senate", "president"], tmp_path)
    concepts = Concepts(tmp_path)
    concepts.compare = lambda keys: (Concepts.compare(concepts, keys)[0], np.ones((5, 5)))
    setup = Setup(Profile.NOUNS_AND_PHRASES, {"concepts": added(concepts)})
    text = document("After the election, the president and the senate thanked Obama for the zebra.")
    scores = dict(Wikipedia(setup, {"denominator": denominator}).scores(text))
    assert (scores["Obama"] > scores["president"]) == obama_leads
    assert min(scores, key=scores.get) == "zebra"


def test_a_collocation_is_a_vertex_only_where_the_profile_has_phrases(tmp_path):
    build_concepts(ARTICLES, tmp_path)
    text = document("They met President Obama after the election.")
    for profile in Profile:
        ranking = Wikipedia(Setup(profile, {"concepts": added(Concepts(tmp_path))})).rank(text)
        assert ("President Obama" in ranking) == (profile is Profile.NOUNS_AND_PHRASES)


def test_pagerank_is_that_of_networkx():
    edges = np.random.default_rng(0).random((6, 6))
    edges[2] = 0
    graph = networkx.from_numpy_array(edges * (1 - np.eye(6)), create_using=networkx.DiGraph)
    expected = networkx.pagerank(graph, tol=1e-12)
    assert pagerank(edges) / 6 == pytest.approx(list(expected.values()))


def test_text_to_text_similarity_keeps_its_direction():
    similarity = np.array([[1, 0.2, 0.4], [0.1, 1, 0.8], [0.5, 0.3, 1]])
    edges = text_to_text(similarity, np.array([1.0, 3.0, 2.0]), [[0, 1], [2], [0]])
    assert edges[0, 1] == pytest.approx((1 * 0.4 + 3 * 0.8) / 4)
    assert edges[1, 0] == pytest.approx(max(0.5, 0.3))
    assert edges[2, 1] == pytest.approx(similarity[0, 2])
