"""Loading items from the database, with only what a system may see."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from corpus.analyses import phrases_of
from corpus.golds import secrecy
from corpus.models import Gold, Item
from corpus.pictures import files as picture_files
from corpus.pictures.features import features_of
from knowledge.models import Knowledge
from picturable.batches import batched
from picturable.errors import NoModel
from picturable.systems.base import (
    PHRASES,
    Document,
    Example,
)
from picturable.systems.catalogue import SystemClass
from picturable.systems.illustrators.base import (
    NO_CAPTION,
    Illustrator,
    PoolImage,
)
from picturable.text.analysis import Analysis

ITEMS_PER_BATCH = 50


class ItemLoader:
    """`knowledge` has the added sources that the system uses."""

    def __init__(
        self,
        system_class: SystemClass,
        knowledge: Mapping[str, Knowledge],
        checkpoint: Callable[[], None] = lambda: None,
        *,
        uses_phrases: bool = False,
        has_stand_in: bool = False,
    ) -> None:
        """With `has_stand_in`, a model that cannot be had is left for the tagger to miss."""
        self._tolerated = (NoModel,) if has_stand_in else ()
        self._system_class, self.knowledge = system_class, knowledge
        self._checkpoint, self._uses_phrases = checkpoint, uses_phrases

    def documents(self, item_ids: Iterable[int]) -> Iterator[tuple[list[Item], list[Document]]]:
        """Yields the items in batches, each with its documents."""
        for items in self._batches(item_ids):
            phrases = phrases_of(items, self.knowledge.get(PHRASES)) if self._uses_phrases else {}
            kinds = self._system_class.features_for({item.language for item in items})
            features = {}
            with suppress(*self._tolerated):
                features = features_of((item.picture_id for item in items), kinds)
            documents = [
                Document(
                    title=item.analysis.title,
                    text=item.analysis.text,
                    image_offset=item.image_offset,
                    picture=partial(picture_files.load, item.picture),
                    phrases=phrases.get(item.pk, ()),
                    stored_features=features.get(item.picture_id, {}),
                )
                for item in items
            ]
            yield items, documents

    def examples(
        self, item_ids: list[int], unlabelled: Iterable[int], gold: Gold | None
    ) -> Iterator[Example]:
        """Yields training examples. The `unlabelled` items have no captions and no votes."""
        unlabelled = set(unlabelled)
        for items, documents in self.documents(item_ids):
            entries = gold.entries.filter(item__in=items) if gold else []
            votes = {entry.item_id: entry.votes for entry in entries}
            for item, document in zip(items, documents, strict=True):
                if item.pk in unlabelled:
                    yield Example(document, NO_CAPTION, [])
                else:
                    yield Example(document, item.analysis.caption, votes.get(item.pk, []))

    def pool(
        self, system: Illustrator[Any], item_ids: Sequence[int], *, is_scored: bool = True
    ) -> Iterator[PoolImage]:
        """Yields the images that an illustrator ranks.

        If the result is not scored, an item's text stands in for a missing or hidden caption.
        """
        # The texts are deferred, because they are most of the data and few pools need them.
        for items in self._batches(item_ids, without=("text", "analysis__text_tokens")):
            features = features_of((item.picture_id for item in items), system.looks_at)
            captions = self._captions(items, is_scored) if system.reads_captions else {}
            for item in items:
                yield PoolImage(captions.get(item.pk, NO_CAPTION), features[item.picture_id])

    def _captions(self, items: list[Item], is_scored: bool) -> dict[int, Analysis]:
        dataset = items[0].dataset
        captions = {
            item.pk: item.analysis.caption
            for item in items
            if is_scored or (item.caption and not secrecy.is_hidden(item, dataset))
        }
        others = self._batches(item.pk for item in items if item.pk not in captions)
        return captions | {item.pk: item.analysis.text for batch in others for item in batch}

    def _batches(
        self, item_ids: Iterable[int], without: Sequence[str] = ()
    ) -> Iterator[list[Item]]:
        for batch in batched(item_ids, ITEMS_PER_BATCH):
            self._checkpoint()
            items = (
                Item.objects.select_related("analysis", "picture").defer(*without).in_bulk(batch)
            )
            yield [items[pk] for pk in batch]
