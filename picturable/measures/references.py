"""Reference scores to compare systems with: the annotators, and the best that a text allows."""

from statistics import fmean

from picturable.measures import tagging as tagging_measures
from picturable.measures.fractions import Counts
from picturable.measures.tagging import Scoring
from picturable.measures.votes import Tally, Votes
from picturable.text.analysis import Analysis
from picturable.text.keys import Key
from picturable.text.languages import UNSPACED_LANGUAGES

UPPER_BOUND, MEAN_ANNOTATOR, TEXT_CEILING = "upper bound", "mean annotator", "text ceiling"


def best_annotator(votes: Votes, key: Key, scoring: Scoring = Scoring()) -> Counts:
    """The upper bound of Leong et al., section 6, for an item with at least two voters.

    Each measure takes its own best voter. That is an oracle's choice, and the voter is scored
    against one voter fewer than a system is.
    """
    by_voter = _against_the_others(votes, key, scoring)
    return {name: max(counts[name] for counts in by_voter) for name in by_voter[0]}


def mean_annotator(votes: Votes, key: Key, scoring: Scoring = Scoring()) -> Counts:
    by_voter = _against_the_others(votes, key, scoring)
    return {name: fmean(counts[name] for counts in by_voter) for name in by_voter[0]}


def text_ceiling(gold: Tally, *texts: Analysis) -> list[str]:
    """The best possible ranking of the texts' own words and phrases: their gold tags, by votes."""
    words = [text.spelling(word) for text in texts for word in text.words()]
    gap = "" if gold.key.language in UNSPACED_LANGUAGES else " "
    keyed = gap.join(["", *filter(None, map(gold.key, words)), ""])
    return [tag for tag, _ in gold.ranked() if f"{gap}{gold.key(tag)}{gap}" in keyed]


def _against_the_others(votes: Votes, key: Key, scoring: Scoring) -> list[Counts]:
    """Scores each voter's tags, in the order given, against the votes of the other voters."""
    return [
        tagging_measures.count(Tally([*votes[:index], *votes[index + 1 :]], key), tags, scoring)
        for index, tags in enumerate(votes)
    ]
