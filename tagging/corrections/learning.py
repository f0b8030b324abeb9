"""What a collection's tagger learns from: its pictures' own keywords, and their corrections."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from django.db.models import Q, QuerySet

from corpus.golds import secrecy
from corpus.models import Dataset, Item, PhotoMetadata
from picturable.systems.auto.keywords.extraction import keywords_in
from picturable.systems.base import Document
from picturable.systems.ranker import owners
from picturable.systems.ranker.owners import Lesson
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.tag_filter import TagFilter
from tagging.corrections.history import Correctors, corrections_by_item
from tagging.models import CorrectedItem, Correction, ItemTags
from tagging.runs.loading import ItemLoader


def corrected_items(dataset: Dataset) -> QuerySet[CorrectedItem]:
    targets = CorrectedItem.objects.filter(correction__in=dataset.corrections.all())
    return targets.filter(item__in=_open_items(dataset))


def lesson_items(dataset: Dataset) -> QuerySet[Item]:
    """The pictures that have keywords, or whose suggestions someone has looked over."""
    reviewed = CorrectedItem.objects.filter(
        correction__in=dataset.corrections.filter(kind__in=Correction.REVIEWS)
    )
    with_keywords = PhotoMetadata.objects.filter(item__dataset=dataset).exclude(keywords=[])
    return _open_items(dataset).filter(
        Q(pk__in=reviewed.values("item")) | Q(pk__in=with_keywords.values("item"))
    )


def _open_items(dataset: Dataset) -> QuerySet[Item]:
    """A hidden item's tags would show in the suggestions for other items."""
    items = dataset.items.all()
    return items.filter(split__in=secrecy.OPEN_SPLITS) if dataset.hides_test else items


def learn(
    dataset: Dataset, ranker: type[Ranker], folder: Path, checkpoint: Callable[[], None]
) -> None:
    """Fills the folder as `owners.learn` does. Without the model that sees, it raises `NoModel`."""
    items = lesson_items(dataset).exclude(analysis=None)
    ids = owners.sample_of(list(items.values_list("pk", flat=True)))
    # A change to many pictures says nothing of their other tags.
    changed = corrected_items(dataset).exclude(item__in=items).exclude(item__tagging=None)
    hint_ids = sorted(set(changed.values_list("item", flat=True)))
    hint_ids = random.Random(0).sample(hint_ids, min(len(hint_ids), len(ids)))
    loader = ItemLoader(ranker, {}, checkpoint)
    lessons, hints = (list(_lessons(dataset, loader, one)) for one in (ids, hint_ids))
    owners.learn(ranker, lessons, folder, hints, checkpoint)


def _lessons(dataset: Dataset, loader: ItemLoader, item_ids: Sequence[int]) -> Iterator[Lesson]:
    correctors = Correctors(dataset)
    for items, documents in loader.documents(item_ids):
        ids = [item.pk for item in items]
        corrections = corrections_by_item(dataset, ids)
        metadata = PhotoMetadata.objects.defer("sidecars").in_bulk(ids)
        tags_of = dict(ItemTags.objects.filter(item__in=ids).values_list("item", "tags"))
        for item, document in zip(items, documents, strict=True):
            own = corrections[item.pk]
            keywords = metadata[item.pk].own_keywords if item.pk in metadata else []
            kinds = {one.kind for one in own if one.kind != Correction.Kind.IN_FILE or one.removed}
            # Whoever has checked a picture or deleted a tag in it has let its other tags pass.
            is_reviewed = item.pk in tags_of and not kinds.isdisjoint(Correction.REVIEWS)
            chosen = correctors[item.language].chosen(own)
            is_hint = not (keywords or any(one.kind in Correction.REVIEWS for one in own))
            tags = tags_of[item.pk] if is_reviewed or is_hint else chosen
            votes = with_synonyms([*keywords, *tags], document, correctors.tag_filter)
            yield Lesson(document, votes, is_reviewed or is_hint)


def with_synonyms(tags: list[str], document: Document, tag_filter: TagFilter) -> list[str]:
    """Whoever kept the term "Automobiles" has also kept the text's word "car"."""
    terms = tag_filter.terms(document.language)
    if terms is None:
        return tags
    spellings = (candidate.spelling for candidate in keywords_in(document))
    return tags + [spelling for spelling in spellings if terms.label_for(spelling) in tags]
