"""The models on a corpus with planted structure, and their arithmetic."""

from dataclasses import replace
from itertools import cycle, islice, pairwise

import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.stats import multivariate_normal

from picturable.errors import Refusal
from picturable.images.features import Feature
from picturable.systems.base import Example, Setup, Training
from picturable.systems.catalogue import FENG_AND_LAPATA, catalogue, find_system
from picturable.systems.feng_lapata import corrlda, plsa
from picturable.systems.illustrators.base import NO_CAPTION, PoolImage, Query
from picturable.systems.illustrators.mixlda import IllustrateMixLda
from picturable.systems.illustrators.txtlda import IllustrateTxtLda
from picturable.systems.store import Store
from picturable.systems.topic_models import lda
from picturable.systems.topic_models.sizes import scaled, topic_count
from picturable.text.analyser import analyse
from picturable.text.profiles import Profile
from tests.samples import document, drawing

# A shape and a colour, its caption, and a text that goes with it.
KINDS = [
    ("disc", "red", "The tomato and the salad.", "The farmer waters the garden and the soil."),
    ("cross", "blue", "The anchor and the boat.", "The sailor watches the ocean and the harbour."),
    ("wedge", "green", "The pine and the forest.", "The hiker climbs the mountain and the trail."),
]
ANSWERS = [{"tomato", "salad"}, {"anchor", "boat"}, {"pine", "forest"}]
SILENT = "It is there."


def seen(given):
    return replace(
        given, stored_features={kind: given.features(kind) for kind in (Feature.SIFT, Feature.GRID)}
    )


def corpus(name, text_of=lambda kind: SILENT, picture_of=lambda kind: kind[:2]):
    examples = [
        Example(
            seen(document(text_of(kind), picture=drawing(*picture_of(kind), seed))),
            *analyse([f"{kind[2]} " * 3]),
            [],
        )
        for seed, kind in enumerate(islice(cycle(KINDS), 36))
    ]
    return Training(lambda: examples, name, "")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("models"))
    corpora = {
        "pictures": corpus("pictures"),
        "texts": corpus("texts", lambda kind: kind[3], lambda kind: ("disc", "black")),
        "both": corpus("both", lambda kind: kind[3]),
    }

    def train(kind, told_by, profile=Profile.CONTENT_WORDS, **settings):
        system = catalogue().get(kind, kind)(Setup(profile, store=store), settings)
        system.fit(corpora[told_by])
        return system

    return train


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("mixlda", {}),
        ("mixlda", {"engine": "variational", "topics": 8}),
        ("plsa", {}),
        ("plsa", {"words": "captions+documents"}),
        ("corrlda", {}),
        ("corrlda", {"words": "captions+documents"}),
        ("lavrenko", {}),
        ("extmodel", {}),
        ("extmodel", {"document": "training"}),
    ],
)
def test_where_only_the_picture_tells_the_answer(trained, name, settings):
    system = trained(name, "pictures", k=2, **settings)
    new = [document(SILENT, picture=drawing(*kind[:2], seed=99)) for kind in KINDS]
    assert list(map(set, system.tag(new))) == ANSWERS


@pytest.mark.parametrize("engine", ["gibbs", "variational"])
def test_txtlda_finds_caption_words_that_only_the_text_points_to(trained, engine):
    system = trained("txtlda", "texts", k=2, engine=engine, topics=6)
    assert list(map(set, system.tag([document(kind[3]) for kind in KINDS]))) == ANSWERS


def test_txtlda_cannot_see_what_the_picture_tells(trained):
    new = [document(SILENT, picture=drawing(*kind[:2])) for kind in KINDS]
    first, *others = trained("txtlda", "pictures").tag(new)
    assert others == [first, first]


@pytest.mark.parametrize("kind", [IllustrateMixLda, IllustrateTxtLda])
def test_illustrators_link_a_text_to_a_picture_that_shares_no_word_with_it(trained, kind):
    system = trained(kind, "both", topics=3)
    system.index(
        PoolImage(
            analyse([caption])[0] if kind.reads_captions else NO_CAPTION,
            {feature: feature.extract(drawing(shape, colour, 99)) for feature in kind.looks_at},
        )
        for shape, colour, caption, _ in KINDS
    )
    scores = np.array([system.scores(Query(*analyse(["", row[3]]))) for row in KINDS])
    assert (scores.argmax(axis=1) == [0, 1, 2]).all()
    assert (np.sort(scores)[:, -1] > np.sort(scores)[:, -2]).all()


@pytest.mark.parametrize("system", FENG_AND_LAPATA)
@pytest.mark.parametrize(("size", "shade"), [((64, 48), "white"), ((1, 1), "black")])
def test_a_blank_picture_leaves_it_to_the_text(trained, system, size, shade):
    blank = Image.new("RGB", size, shade)
    new = [document(f"{kind[2]} {kind[2]}", picture=blank) for kind in KINDS]
    assert list(map(set, trained(system, "both", k=2).tag(new))) == ANSWERS


def test_equation_9_weighs_three_inferences(trained):
    system = trained("mixlda", "both", mixed_weight=0.2, text_weight=0.2, image_weight=0.1)
    given = document(KINDS[0][3], picture=drawing(*KINDS[1][:2]))
    no_picture = replace(given, picture=lambda: Image.new("RGB", (9, 9)))
    no_text = replace(given, text=NO_CAPTION)
    mixed, text, image = map(system.topics_of, (given, no_picture, no_text))
    assert text.argmax() != image.argmax()
    assert system.smoothed_topics(given) == pytest.approx(0.4 * mixed + 0.4 * text + 0.2 * image)


def test_weights_that_are_all_zero_are_refused(trained):
    with pytest.raises(Refusal, match="the three weights are all 0"):
        trained("mixlda", "both", mixed_weight=0, text_weight=0, image_weight=0)


def test_relevance_is_the_product_of_kernel_densities(trained):
    system = trained("lavrenko", "pictures", kernel_width=500)
    given = document(SILENT, picture=drawing("disc", "blue", 99))
    kernel = multivariate_normal(np.zeros(46), 500)
    regions = system.regions.scaled(given)
    logs = np.array(
        [
            np.log(kernel.pdf(regions[:, None] - known).mean(axis=1)).sum()
            for known in system.regions.pictures
        ]
    )
    expected = np.exp(logs - logs.max())
    assert system.relevance(given) == pytest.approx(expected / expected.sum(), rel=1e-3)


def test_extmodel_moves_a_word_of_no_topic_behind_topical_ones(trained):
    given = document(f"The zebra sees the zebra and the zebra. {KINDS[0][3]}")
    assert trained("extmodel", "both", topical_words=0).tag([given])[0][0] == "zebra"
    reranked = trained("extmodel", "both", topical_words=5, topics=3).tag([given])[0]
    assert 5 <= reranked.index("zebra") <= 15


def test_the_profile_of_nouns_keeps_verbs_out(trained):
    given = [document(KINDS[2][3])]
    assert "climbs" in trained("txtlda", "texts").tag(given)[0]
    assert "climbs" not in trained("txtlda", "texts", Profile.NOUNS_AND_PHRASES).tag(given)[0]


def test_rare_words_are_not_in_the_vocabulary(trained):
    """Each word of a text is seen 12 times, and each of a caption 36 times."""
    assert "farmer" in trained("txtlda", "texts", min_count=12).vocabulary.spellings
    assert {*trained("txtlda", "texts", min_count=13).vocabulary.spellings} == set().union(*ANSWERS)


def test_peoples_tags_take_the_captions_place():
    examples = [Example(document(SILENT), *analyse(["A dog."]), [["steam engine"], ["coal"]])] * 2
    for is_captions, expected in [(True, {"dog"}), (False, {"steam engine", "coal"})]:
        system = find_system("lavrenko")(Setup(Profile.NOUNS_AND_PHRASES))
        system.fit(Training(lambda: examples, "", "", is_captions))
        assert set(system.tag([document(SILENT)])[0]) == expected


def test_sizes_are_the_papers_for_a_large_dataset_and_shrink_for_a_small_one():
    assert [topic_count("auto", 1000, items) for items in (2881, 1741, 270, 1)] == [
        1000,
        1000,
        270,
        2,
    ]
    assert (scaled("auto", 750, 270), topic_count(40, 1000, 3)) == (319, 40)


@pytest.fixture
def counts():
    random = np.random.default_rng(1)
    topics = random.dirichlet(np.full(40, 0.1), 4)
    return sparse.csr_array(
        random.poisson(30 * random.dirichlet(np.full(4, 0.3), 50) @ topics) * 1.0
    )


def assert_never_falls(objective):
    assert all(later >= earlier - 1e-6 for earlier, later in pairwise(objective))
    assert objective[-1] > objective[0] + 1


@pytest.mark.parametrize("topics_are_fixed", [False, True])
def test_the_likelihood_of_plsa_never_falls(counts, topics_are_fixed):
    random, cells = np.random.default_rng(0), counts.tocoo()
    start = plsa.Aspects(random.dirichlet(np.ones(4), 50), random.dirichlet(np.ones(40), 4).T)
    models = list(islice(plsa.em(cells, start, topics_are_fixed=topics_are_fixed), 40))
    assert_never_falls([model.log_likelihood(cells) for model in models])
    assert (models[-1].topic_given_item == start.topic_given_item).all() == topics_are_fixed


def test_the_bound_of_corrlda_never_falls(counts):
    pictures = np.random.default_rng(0).normal(size=(50, 6, 3))
    pictures[:20, :, 0] = 2  # These meet the floor of the variances.
    assert_never_falls([bound for _, bound in islice(corrlda.em(pictures, counts, 5, 0.1, 0), 30)])


def test_the_bound_of_variational_lda_never_falls(counts):
    bags = list(lda.GensimCorpus(counts, lambda: None))
    models = [lda.gensim_model(counts, 4, passes, 0, lambda: None) for passes in range(1, 9)]
    assert_never_falls([model.bound(bags) for model in models])


def test_inference_agrees_with_gensims(counts):
    peer = lda.gensim_model(counts, 4, 20, 0, lambda: None)
    gamma, _ = peer.inference(list(lda.GensimCorpus(counts, lambda: None)))
    ours = [lda.Lda(peer.expElogbeta.T, peer.alpha).topics_of(row) for row in counts.toarray()]
    assert np.abs(ours - gamma / gamma.sum(axis=1, keepdims=True)).mean() < 0.005
