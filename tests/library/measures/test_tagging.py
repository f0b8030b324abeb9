import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import picturable
from picturable.measures.fractions import add_up, as_columns
from picturable.measures.tagging import Scoring, count, scores
from picturable.measures.top_k import Averaging
from picturable.measures.votes import Tally

CHIHUAHUA = [["dog", "pet"], ["chihuahua"], ["animal", "dog"], ["dog", "chihuahua"], ["dog"]]

tags = st.lists(st.sampled_from([f"w{number}" for number in range(30)]), max_size=25)
items = st.lists(st.tuples(st.lists(tags, min_size=1, max_size=4), tags), min_size=1, max_size=5)


def score(pairs):
    return scores(add_up(count(Tally(votes), guesses) for votes, guesses in pairs))


def test_the_papers_chihuahua_example():
    assert picturable.best(CHIHUAHUA, ["dog", "animal"]) == 0.5
    assert picturable.oot(CHIHUAHUA, ["dog", "animal"]) == 0.625


def test_a_ranked_list_is_judged_for_best_by_its_top_tag():
    found = score([(CHIHUAHUA, ["Dogs", "animal"])])
    assert (found["best_p"], found["oot_p"], found["best_mode_p"]) == (50, 62.5, 100)


def test_repeats_are_dropped_before_the_cut():
    assert picturable.oot(CHIHUAHUA, ["dog", "Dogs"] * 10 + ["pet"]) == 5 / 8
    assert picturable.oot(CHIHUAHUA, [f"miss{n}" for n in range(10)] + ["dog"]) == 0


def test_a_voter_counts_once_and_a_tie_has_no_mode():
    assert Tally([["dog", "dogs"], ["cat"]]).mode is None
    assert "best_mode_p" not in score([([["dog"], ["cat"]], ["dog"])])


def test_an_unanswered_item_costs_recall_but_not_precision():
    found = score([(CHIHUAHUA, ["dog"]), (CHIHUAHUA, [])])
    assert (found["best_p"], found["best_r"]) == (50, 25)
    assert (found["oot_mode_p"], found["oot_mode_r"]) == (100, 50)


def test_top_k_is_pooled_over_the_tags_returned():
    eleventh_is_right = [f"miss{n}" for n in range(10)] + ["sun"]
    found = score([([["dog", "cat", "pet"]], ["dog", "cow"]), ([["sun"]], eleventh_is_right)])
    assert [found[name] for name in ("p@10", "r@10", "f1@10", "p@15", "r@15")] == pytest.approx(
        [100 / 12, 25, 12.5, 200 / 13, 50]
    )


@given(items)
def test_scores_are_percentages_whatever_the_order_of_items(pairs):
    found = score(pairs)
    assert all(0 <= value <= 100 for value in found.values())
    assert found["best_r"] <= found["oot_r"] <= found["oot_p"]
    assert score(reversed(pairs)) == pytest.approx(found)


answered = st.lists(
    st.tuples(st.lists(tags.filter(bool), min_size=1, max_size=4), tags.filter(bool)),
    min_size=1,
    max_size=5,
)


@given(answered)
def test_precision_equals_recall_when_all_items_are_attempted(pairs):
    found = score(pairs)
    for name in found.keys() & {"best_p", "oot_p", "best_mode_p", "oot_mode_p"}:
        assert found[name] == found[name.removesuffix("p") + "r"]


@given(answered)
def test_averaging_by_picture_and_by_word_agrees_with_scikit_learn(pairs):
    given_tags = [(Tally(votes), guesses) for votes, guesses in pairs]
    columns = as_columns([count(*gold_and_guesses) for gold_and_guesses in given_tags])
    binariser = MultiLabelBinarizer(classes=[f"w{number}" for number in range(30)])
    gold = binariser.fit_transform([tally.counts for tally, _ in given_tags])
    first_ten = binariser.transform([list(dict.fromkeys(guesses))[:10] for _, guesses in pairs])
    for averaging, options in [
        (Averaging.POOLED, {"average": "micro"}),
        (Averaging.PICTURE, {"average": "samples"}),
        (Averaging.WORD, {"average": "macro", "labels": gold.any(0).nonzero()[0]}),
    ]:
        scoring = Scoring(averaging=averaging)
        words = scoring.count_words(scoring.guesses(*pair) for pair in given_tags)
        found = scoring.fractions(columns, words)
        expected = precision_recall_fscore_support(gold, first_ten, zero_division=0, **options)[:3]
        assert [found[f"{name}@10"].score / 100 for name in ("p", "r", "f1")] == pytest.approx(
            expected
        )
