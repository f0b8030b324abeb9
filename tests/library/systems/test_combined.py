import numpy as np
import pytest

from picturable.systems.base import Setup
from picturable.systems.leong.combined_linear import CombinedLinear, information_gain
from picturable.systems.leong.combined_svr import CombinedSvr, undersample
from picturable.text.profiles import Profile


def candidates(random, count):
    """Only the second tagger knows anything: its first four are the gold."""
    ranks = np.stack([random.integers(1, 60, count) for _ in range(3)], axis=1)
    return 1 / ranks, (ranks[:, 1] <= 4).astype(float)


@pytest.mark.parametrize("kind", [CombinedLinear, CombinedSvr])
def test_a_combiner_learns_which_tagger_to_trust(kind):
    random = np.random.default_rng(0)
    system = kind(Setup(Profile.CONTENT_WORDS))
    system.model = system.learn(*candidates(random, 5000))
    assert system.model["weights"] == pytest.approx([0, 1, 0], abs=0.02)
    rows, is_gold = candidates(random, 1000)
    top = np.argsort(-system.predict(rows))[: int(is_gold.sum())]
    assert is_gold[top].mean() > 0.9


def test_information_gain_is_of_ranks_binned_by_powers_of_two():
    ranks = np.array([1, 2, 3, 4, 5, 8, np.inf, np.inf])
    within_bins = np.array([0, 0, 1, 0, 1, 0, 1, 0], bool)
    between_bins = np.array([1, 1, 1, 1, 0, 0, 0, 0], bool)
    assert information_gain(1 / ranks, between_bins) == pytest.approx(np.log(2))
    assert information_gain(1 / ranks[2:], within_bins[2:]) == pytest.approx(0)


def test_undersampling_balances_and_drops_negatives_in_tomek_links():
    positions = [0, 1, 2, 10, 10.1, *np.linspace(3, 4, 50)]
    features, is_gold = np.array(positions)[:, None], np.arange(len(positions)) < 4
    for seed in range(10):
        kept = undersample(features, is_gold, np.random.default_rng(seed))
        assert is_gold[kept].sum() == 4 >= (~is_gold[kept]).sum() > 0
        assert 4 not in kept
