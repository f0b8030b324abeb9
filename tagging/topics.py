"""A run's topics, for people to browse."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, F, Sum, Window
from django.db.models.functions import Coalesce, RowNumber

from corpus.models import Item
from picturable.text.keys import Key
from tagging.models import Run, Topic, TopicShare

PICTURES_PER_CARD = 6


def largest_first(run: Run, word: str = "") -> list[Topic]:
    """Returns the run's topics by their total share of all items, largest first.

    If `word` is given, only the topics that have it among their likeliest words are returned.
    """
    topics = run.topics.annotate(
        weight=Coalesce(Sum("shares__share"), 0.0), size=Count("shares")
    ).order_by("-weight", "number")
    key = Key(run.dataset.main_language)
    wanted = key(word)
    return [topic for topic in topics if not wanted or wanted in map(key, topic.spellings)]


def with_pictures(topics: Iterable[Topic]) -> list[tuple[Topic, list[Item]]]:
    """Returns each topic with the items in which its share is largest."""
    topics = list(topics)
    shares = (
        TopicShare.objects.filter(topic__in=topics)
        .annotate(place=Window(RowNumber(), partition_by=F("topic"), order_by=["-share", "item"]))
        .filter(place__lte=PICTURES_PER_CARD)
        .select_related("item__picture")
        .order_by("place")
    )
    items = defaultdict(list)
    for share in shares:
        items[share.topic_id].append(share.item)
    return [(topic, items[topic.pk]) for topic in topics]


def topics_of_item(item: Item) -> list[tuple[Run, list[TopicShare]]]:
    """Returns the item's main topics under the run of each row."""
    shares = item.topic_shares.exclude(topic__run__finished_at=None).select_related("topic__run")
    by_run = defaultdict(list)
    for share in shares.order_by("topic__run_id", "-share"):
        by_run[share.topic.run].append(share)
    return list({run.label: (run, run_shares) for run, run_shares in by_run.items()}.values())
