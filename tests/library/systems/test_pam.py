from itertools import product
from math import lgamma

import numpy as np
import pytest

from picturable.systems.base import Setup
from picturable.systems.leong.pam import Pam
from picturable.systems.topic_models import pachinko
from picturable.text.profiles import Profile
from tests.samples import document, training


def planted(random):
    """Six sub-topics of ten words. A document mixes either the first three, or the last three."""
    group = random.integers(2)
    subs = 3 * group + random.choice(3, 60, p=random.dirichlet([0.5] * 3))
    return group, (10 * subs + random.integers(10, size=60)).tolist()


def test_it_recovers_planted_sub_topics_and_the_super_topics_above_them():
    random = np.random.default_rng(0)
    model = pachinko.train([planted(random)[1] for _ in range(300)], (2, 8), sweeps=400, seed=0)

    mass = model.word_given_sub.reshape(6, 10, 8).sum(axis=1)
    found_as = mass.argmax(axis=1)
    assert len(set(found_as)) == 6
    assert mass.max(axis=1).min() > 0.9
    under = model.sub_prior[:, found_as].reshape(2, 2, 3).sum(axis=2)
    assert sorted(under.argmax(axis=1)) == [0, 1]
    assert (under.max(axis=1) / under.sum(axis=1)).min() > 0.9

    for group, words in (planted(random) for _ in range(10)):
        assert under[model.pairs_of(words, seed=0).sum(axis=1).argmax()].argmax() == group


def test_the_sampler_draws_from_the_exact_posterior(monkeypatch):
    word_given_sub = np.array([[0.7, 0.1], [0.3, 0.9]])
    super_prior, sub_prior = np.array([0.4, 1.0]), np.array([[0.2, 0.5], [1.5, 0.3]])
    words = [0, 1, 1]

    def log_dirichlet_multinomial(prior, counts):
        gained = sum(lgamma(a + n) - lgamma(a) for a, n in zip(prior, counts, strict=True))
        return gained - lgamma(prior.sum() + counts.sum()) + lgamma(prior.sum())

    expected, total = np.zeros((2, 2)), 0
    for paths in product(product(range(2), repeat=2), repeat=len(words)):
        pairs = np.zeros((2, 2))
        np.add.at(pairs, tuple(zip(*paths, strict=True)), 1)
        log_prior = log_dirichlet_multinomial(super_prior, pairs.sum(axis=1))
        log_prior += sum(map(log_dirichlet_multinomial, sub_prior, pairs))
        weight = np.exp(log_prior) * word_given_sub[words, [sub for _, sub in paths]].prod()
        expected, total = expected + weight * pairs, total + weight

    monkeypatch.setattr(pachinko, "INFERENCE_SWEEPS", 30_000)
    sampled = pachinko.Pachinko(word_given_sub, super_prior, sub_prior).pairs_of(words, seed=0)
    assert sampled == pytest.approx(expected / total, abs=0.04)


def test_a_text_is_tagged_from_its_dominant_topic():
    sea = "The ship, the ship and the ship left the harbour with a sailor and a sailor. "
    farm = "The cow, the cow and the cow saw a barn, a barn and a tractor. "
    system = Pam(Setup(Profile.NOUNS_AND_PHRASES), {"super_topics": 2, "sub_topics": 2})
    system.fit(training([(text * 3, "", []) for text in [sea, farm] * 5]))
    text = document("A cow and a zebra met a harbour, a sailor, a ship and a harbour.")
    assert system.rank(text) == ["ship", "sailor", "harbour", "cow", "zebra"]
