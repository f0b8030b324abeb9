"""One contract for every illustrator in the catalogue."""

import numpy as np
import pytest
from PIL import Image

from picturable.images.features import Feature
from picturable.systems.base import Example, Setup, Training
from picturable.systems.catalogue import catalogue
from picturable.systems.illustrators.base import NO_CAPTION, Illustrator, PoolImage, Query
from picturable.text.analyser import analyse
from picturable.text.profiles import Profile
from tests.samples import document, drawing

ILLUSTRATORS = [
    pytest.param(kind, id=name, marks=[pytest.mark.vision] * (Feature.SIGLIP in kind.looks_at))
    for name, kind in catalogue().items()
    if issubclass(kind, Illustrator)
]
SUBJECTS = [
    ("disc", "red", "Red circles, red circles and more red circles."),
    ("cross", "blue", "Blue crosses, blue crosses and more blue crosses."),
    ("wedge", "green", "Green triangles, green triangles and more green triangles."),
]
AWKWARD_TEXTS = ["", "It is what it is.", "東京の古い寺。", "Quuxes frobnicate xyzzies."]


def query(text):
    return Query(*analyse(["", text]))


def pool_image(kind, picture, caption):
    """The illustrator gets only what it has declared, as in a run."""
    features = {feature: feature.extract(picture) for feature in kind.looks_at}
    return PoolImage(analyse([caption])[0] if kind.reads_captions else NO_CAPTION, features)


def trained(kind):
    illustrator = kind(Setup(Profile.CONTENT_WORDS), {"seed": 5})
    examples = [
        Example(document(text, picture=drawing(shape, colour, seed)), *analyse([text]), [])
        for seed, (shape, colour, text) in enumerate(SUBJECTS * 4)
    ]
    if illustrator.learns:
        illustrator.fit(Training(lambda: examples, "shapes", ""))
    return illustrator


@pytest.fixture(params=ILLUSTRATORS)
def kind(request):
    return request.param


@pytest.fixture
def pool(kind):
    return [pool_image(kind, drawing(*subject[:2], seed=99), subject[2]) for subject in SUBJECTS]


def test_scores_follow_the_pictures_and_are_repeatable(kind, pool):
    first, second = trained(kind), trained(kind)
    first.index(iter(pool))
    second.index(pool[:1])
    second.index(reversed(pool))
    for place, (_, _, text) in enumerate(SUBJECTS):
        scores = first.scores(query(text))
        assert scores.argmax() == place
        assert second.scores(query(text))[::-1] == pytest.approx(scores, abs=1e-4)


def test_any_text_gets_one_score_for_every_picture(kind, pool):
    illustrator = trained(kind)
    blank = pool_image(kind, Image.new("RGB", (1, 1)), "")
    for images in ([*pool, blank], [blank]):
        illustrator.index(images)
        for text in [SUBJECTS[0][2], *AWKWARD_TEXTS]:
            scores = illustrator.scores(query(text))
            assert scores.shape == (len(images),)
            assert not np.isnan(scores).any(), text


def test_neither_a_query_nor_a_picture_tells_whose_it_is():
    assert (Query._fields, PoolImage._fields) == (("title", "text"), ("caption", "features"))
