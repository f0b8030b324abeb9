import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance

from picturable.measures import agreement

answers = st.frozensets(st.sampled_from("abcdef"), min_size=1)


@given(st.lists(st.lists(answers, min_size=1, max_size=5), min_size=2, max_size=8))
def test_alpha_is_nltks(items):
    alpha = agreement.krippendorff_alpha(items)
    assume(alpha is not None)
    labels = [(n, item, label) for item, given in enumerate(items) for n, label in enumerate(given)]
    assert alpha == pytest.approx(AnnotationTask(labels, masi_distance).alpha(), abs=1e-9)


def test_alpha_is_undefined_without_two_answers_to_compare():
    assert agreement.krippendorff_alpha([[frozenset("a")], [frozenset("b")]]) is None
    assert agreement.krippendorff_alpha([[frozenset("a"), frozenset("a")]]) is None


def test_a_sample_estimates_chance_closely(monkeypatch):
    draw = random.Random(1)
    items = [
        [frozenset(str(draw.randrange(12) + item % 200) for _ in range(5)) for _ in range(5)]
        for item in range(1200)
    ]
    estimate = agreement.krippendorff_alpha(items)
    monkeypatch.setattr(agreement, "MAX_ANSWERS_FOR_CHANCE", 10**6)
    assert estimate == pytest.approx(agreement.krippendorff_alpha(items), abs=0.001)


def test_empty_answers_do_not_agree():
    empty, one, other = frozenset(), frozenset("ab"), frozenset("ac")
    assert agreement.pairwise([empty, empty]) is agreement.with_others(empty, [empty]) is None
    assert agreement.pairwise([empty, empty, one, other]) == pytest.approx(1 / 3)
    items = [[one, other], [one, frozenset("x")]]
    assert agreement.krippendorff_alpha([*items, [empty, empty]]) == agreement.krippendorff_alpha(
        items
    )


def test_alphas_interval_holds_the_true_value_in_most_samples():
    def alpha_of(size, draw):
        alpha = agreement.Alpha()
        for item in range(size):
            alpha.add([frozenset((item, draw.randrange(6)) for _ in range(3)) for _ in range(3)])
        return alpha

    true = alpha_of(1200, random.Random(0)).value()
    intervals = [alpha_of(40, random.Random(seed)).interval() for seed in range(1, 21)]
    assert sum(low < true < high for low, high in intervals) >= 17
    assert max(high - low for low, high in intervals) < 0.2
