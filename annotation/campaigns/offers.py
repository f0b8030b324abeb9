"""What each task offers: the words and phrases of its text, or the tags to judge."""

from collections.abc import Sequence

from annotation.campaigns import pools
from annotation.models import Campaign, Offer
from annotation.models.fields import CandidatesField
from annotation.work.spans import group_spans
from corpus.analyses import phrases_of
from corpus.models import Item
from corpus.tag_sources import RUNS, TAG_SOURCES


def candidates(campaign: Campaign, items: Sequence[Item]) -> dict[Item, Offer]:
    phrases = phrases_of(items, campaign.phrases)
    grouped = {item: group_spans(item.analysis.text, phrases[item.pk]) for item in items}
    return {
        item: Offer(words=CandidatesField.pack(words), phrases=CandidatesField.pack(spans))
        for item, (words, spans) in grouped.items()
    }


def tags_to_judge(campaign: Campaign, items: Sequence[Item], runs: list[int]) -> dict[Item, Offer]:
    rankings = TAG_SOURCES[RUNS].rankings(runs, [item.pk for item in items])
    return {
        item: Offer(words=[], phrases=[], pool=pool)
        for item in items
        if (pool := pools.pooled(rankings[item.pk], campaign.pool_depth, item.key))
    }
