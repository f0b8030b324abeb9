"""What a dataset's corrections amount to: the share of suggestions kept, a gold, and exports."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import QuerySet

from accounts.models import User
from corpus.golds import secrecy
from corpus.golds.versions import ASSISTED, make_gold
from corpus.models import Dataset, Gold
from corpus.pictures import files as picture_files
from jobs.models import Job
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.text.profiles import Profile
from tagging.corrections import suggestions
from tagging.corrections.history import corrections_by_item, tag_filter_for
from tagging.corrections.rounds import SUGGEST
from tagging.corrections.rows import with_items
from tagging.models import ItemTags, Suggester
from tagging.sidecars import Suggested, zip_of_sidecars

MAX_PERIODS, MIN_PERIOD = 10, 5
RECENT_CHECKS = 20


class Period(NamedTuple):
    """A stretch of consecutive checks."""

    label: str
    percent_kept: int


class Progress(NamedTuple):
    all: int
    checked: int

    @property
    def left(self) -> int:
        return self.all - self.checked


def progress_of(dataset: Dataset, rows: QuerySet[ItemTags]) -> Progress:
    """Only a round of suggestions adds rows, so they stay as they are after a finished one."""
    made_from = Suggester.objects.filter(dataset=dataset).values_list("made_from").first()
    is_changing = dataset.jobs.filter(kind=SUGGEST.name).exclude(state=Job.State.DONE).exists()
    total = rows.count() if is_changing else dataset.count(rows, made_from)
    return Progress(total, rows.filter(is_checked=True).count())


def tagged_items(dataset: Dataset) -> QuerySet[ItemTags]:
    return dataset.in_order(ItemTags.objects.filter(item__is_retired=False))


def rows_shown_to(user: User, dataset: Dataset) -> QuerySet[ItemTags]:
    suggester = Suggester.objects.filter(dataset=dataset).first()
    if suggester is None or suggestions.may_show_hidden_tags(suggester, user):
        return ItemTags.objects.none()
    return tagged_items(dataset).filter(secrecy.shown(dataset, user))


def share_kept_over_time(dataset: Dataset) -> list[Period]:
    """The last period takes in any checks that are too few for one of their own."""
    first_checks = dataset.corrections.filter(suggested_count__gt=0)
    counts = list(first_checks.values_list("kept_count", "suggested_count"))
    size = MIN_PERIOD * math.ceil(max(len(counts), 1) / MAX_PERIODS / MIN_PERIOD)
    ends = [*range(size, len(counts) - size + 1, size), len(counts)] if counts else []
    periods = []
    for start, end in pairwise([0, *ends]):
        kept, suggested = map(sum, zip(*counts[start:end], strict=True))
        periods.append(Period(f"{end:,}", round(100 * kept / suggested)))
    return periods


def lately_kept(dataset: Dataset) -> tuple[int, int] | None:
    """Returns the number of recent first checks, and the percentage of suggestions they kept."""
    first_checks = dataset.corrections.filter(suggested_count__gt=0).reverse()
    counts = list(first_checks.values_list("kept_count", "suggested_count")[:RECENT_CHECKS])
    if len(counts) < MIN_PERIOD:
        return None
    kept, suggested = map(sum, zip(*counts, strict=True))
    return len(counts), round(100 * kept / suggested)


def freeze(dataset: Dataset) -> Gold:
    checked = with_items(tagged_items(dataset).filter(is_checked=True))
    tags_of = {row.pk: [*row.tags_beside_own, *row.own_keywords] for row in checked.iterator()}
    votes = {item_id: [tags] for item_id, tags in tags_of.items() if tags}
    if not votes:
        raise Refusal(f"No picture of {dataset} has checked tags yet.")
    return make_gold(dataset, ASSISTED, votes, Gold.Origin.ASSISTED, Profile.NOUNS_AND_PHRASES)


def exported_tags(dataset: Dataset) -> Iterator[dict[str, Any]]:
    rows = _to_export(dataset).values_list("item__external_id", "tags", "is_checked")
    return (dict(zip(("id", "tags", "checked"), row, strict=True)) for row in rows.iterator())


def exported_sidecars(dataset: Dataset) -> Iterator[bytes]:
    rows = _to_export(dataset).select_related("item__picture", "item__metadata")
    picture_files.check_stored(dataset.all_items.filter(pk__in=rows.values("item")), "original")

    def suggested() -> Iterator[Suggested]:
        for batch in batched(rows.iterator(200), 200):
            corrections = corrections_by_item(dataset, [row.pk for row in batch])
            for row in batch:
                yield Suggested(row.item, row.system, row.suggested, corrections[row.pk])

    return zip_of_sidecars(dataset, suggested(), tag_filter_for(dataset), with_pictures=False)


def _to_export(dataset: Dataset) -> QuerySet[ItemTags]:
    if not tagged_items(dataset).exists():
        raise Refusal(f"{dataset} has no tags yet. Open its gallery, and let it suggest some.")
    return tagged_items(dataset)
