"""What systems are measured against: people, and the most that a text could give."""

from statistics import fmean

from picturable.measures import tagging as tagging_measures
from picturable.measures.fractions import Counts
from picturable.measures.votes import Tally, Votes
from picturable.text.analysis import Analysis
from picturable.text.keys import key

UPPER_BOUND, MEAN_ANNOTATOR, TEXT_CEILING = "upper bound", "mean annotator", "text ceiling"


def best_annotator(votes: Votes) -> Counts:
    """The upper bound of Leong et al., section 6, for an item with two voters or more.

    The best voter counts, separately for each measure. That is an oracle's choice, and it faces one
    voter fewer than a system does.
    """
    each = _against_the_others(votes)
    return {name: max(counts[name] for counts in each) for name in each[0]}


def mean_annotator(votes: Votes) -> Counts:
    each = _against_the_others(votes)
    return {name: fmean(counts[name] for counts in each) for name in each[0]}


def text_ceiling(gold: Tally, *texts: Analysis) -> list[str]:
    """The best ranking of a title's and a text's own words and phrases: gold first, by votes."""
    words = [text.spelling(word) for text in texts for word in text.words()]
    keyed = f" {' '.join(filter(None, map(key, words)))} "
    found = [spelling for spelling, _ in gold.ranked() if f" {key(spelling)} " in keyed]
    return found + words


def _against_the_others(votes: Votes) -> list[Counts]:
    """Each voter's tags stand in the order that they gave them."""
    return [
        tagging_measures.count(Tally([*votes[:index], *votes[index + 1 :]]), tags)
        for index, tags in enumerate(votes)
    ]
