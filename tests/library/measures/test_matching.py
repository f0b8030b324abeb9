"""Partial and semantic matching, and `picturable.evaluate`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import picturable

WORDS = "dog cat river bridge tower garden horse".split()
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3, unique=True).map(" ".join)
tag_lists = st.lists(phrases, min_size=1, max_size=6, unique=True)


def score(gold, tags, measure="f1@10", match="partial", **options):
    result = picturable.evaluate({1: [gold]}, {1: tags}, measure, match=match, **options)
    return result.scores[measure]


@pytest.mark.parametrize(
    ("gold", "guess", "credit"),
    [
        ("dervish", "whirling dervishes", 50),
        ("Shah Ismail", "Shah Ismail Safavi", 200 / 3),
        ("Bank of England", "University of Texas", 0),
        ("Statue of Liberty", "liberty statues", 100),
        ("the", "the", 100),
    ],
)
def test_shared_words_earn_part_of_the_credit(gold, guess, credit):
    assert score([gold], [guess]) == pytest.approx(credit)


def test_a_language_without_spaces_is_compared_by_characters():
    assert score(["东京大学"], ["大学"], language="zh") == 50


def test_a_gold_tag_is_credited_once_and_so_is_a_guess():
    assert score(["red fox"], ["red", "fox"], "r@10") == 50
    assert score(["red", "fox"], ["red fox"], "p@10") == 50


@given(tag_lists, tag_lists)
def test_partial_matching_never_scores_below_exact(gold, tags):
    for measure in ("f1@3", "oot_r", "best_r"):
        assert score(gold, tags, measure, "exact") <= score(gold, tags, measure) + 1e-9 <= 100.001


@given(tag_lists, phrases)
def test_a_phrase_of_several_guesses_earns_no_more_than_the_best_of_them(gold, phrase):
    """This holds where each gold tag is one word, as in a gold from captions."""
    words = " ".join(gold).split()
    assert score(words, [phrase]) <= max(score(words, [word]) for word in phrase.split()) + 1e-9


@pytest.mark.parametrize("match", ["partial", "semantic"])
def test_padding_and_near_synonyms_do_not_pay(match):
    gold, plain = ["dog", "river", "stone bridge"], ["dog", "bridge"]
    padded = ["dog house garden", "bridge road tower"]
    repeated = [*plain, "puppy", "hound", "pet dog", "old bridge", "footbridge"]
    assert score(gold, padded, match=match) < score(gold, plain, match=match)
    assert score(gold, repeated, match=match) < score(gold, plain, match=match)


def test_a_synonym_earns_credit_by_meaning_and_a_stranger_none():
    assert score(["car"], ["automobile"]) == 0
    assert 50 < score(["car"], ["automobile"], match="semantic") < 100
    assert score(["car"], ["photosynthesis"], match="semantic") == 0
    with pytest.raises(picturable.Refusal, match="only English, and some items are in German"):
        score(["Auto"], ["Wagen"], match="semantic", language="de")


def test_recall_is_split_by_whether_the_text_has_the_tag():
    result = picturable.evaluate(
        {"a": [["steam engine", "river", "locomotive", "travel"]]},
        {"a": ["rivers", "travel", "locomotives"]},
        ["r_in_text@2", "r_not_in_text@2", "r_not_in_text@3"],
        texts={"a": "Steam engines cross the river."},
    )
    assert list(result.scores.values()) == [50, 50, 100]


def test_systems_are_tested_against_each_other_and_become_tables():
    gold = {number: [["dog", "cat"]] for number in range(12)}
    good, poor = (
        picturable.evaluate(gold, dict.fromkeys(gold, tags), ["f1@2", "oot_r"])
        for tags in (["dog", "cat"], ["dog", "cow"])
    )
    assert (good.against(poor).difference, good.against(good).p) == (50, 1)
    comparison = picturable.compare({"poor": poor, "good": good}, "oot_r")
    assert comparison.to_pandas()["ahead_of"].to_dict() == {"good": ["poor"], "poor": []}
    assert comparison.to_pandas(pairs=True).loc["poor", "good"]["significant"]
    assert poor.to_pandas().loc["f1@2"].to_dict() == {"score": 50, "low": 50, "high": 50, "n": 12}
    assert poor.to_pandas(per_item=True).shape == (12, 2)
    with pytest.raises(picturable.Refusal, match="different golds"):
        good.against(picturable.evaluate({0: [["dog"]]}, {0: ["dog"]}, "f1@2"))


@pytest.mark.parametrize(
    ("gold", "answers", "measure", "cause"),
    [
        ({1: ["dog", "cat"]}, {1: ["dog"]}, "f1@10", "for each voter"),
        ({1: [["dog"]]}, {1: "dog"}, "f1@10", "list of strings"),
        ({1: [["dog"]]}, {"1": ["dog"]}, "f1@10", "like '1', not 1"),
        ({1: [["dog"]]}, {1: ["dog"]}, "f1@0", "no measure named"),
        ({1: [["dog"]]}, {1: ["dog"]}, "r_in_text@5", "needs the items' texts"),
        ({1: [[]]}, {1: ["dog"]}, "f1@10", "has no tags"),
    ],
)
def test_a_slip_is_refused_and_not_scored(gold, answers, measure, cause):
    with pytest.raises(picturable.Refusal, match=cause):
        picturable.evaluate(gold, answers, [measure])
