"""Hands a system what it may see of the database, and takes its answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from corpus.analyses import phrases_of
from corpus.golds import secrecy
from corpus.models import Gold, Item
from corpus.pictures import files as picture_files
from corpus.pictures.features import features_of, text_vectors
from knowledge.models import Knowledge
from knowledge.stored import open_knowledge
from picturable.batches import batched
from picturable.errors import Refusal
from picturable.systems.base import (
    PHRASES,
    Added,
    Document,
    Example,
    Method,
    Setup,
    System,
    Training,
)
from picturable.systems.catalogue import find_system
from picturable.systems.illustrators.base import NO_CAPTION, Illustrator, Offer, Query, best_first
from picturable.systems.store import Store, fingerprint
from picturable.text.analysis import Analysis
from picturable.text.profiles import Profile
from tagging.models import Illustration, Output, Run
from tagging.runs.model_storage import DatasetStore
from tagging.runs.splits import parts_of

ITEMS_PER_BATCH = 50


class Runner:
    def __init__(
        self, run: Run, checkpoint: Callable[[], None] = lambda: None, *, may_train: bool = True
    ) -> None:
        self.run = run
        # A system that needs no training can be asked about a picture of no dataset.
        self._source = run.trained_on or (run.dataset if run.dataset_id else None)
        self.store = (
            DatasetStore(self._source, may_build=may_train)
            if self._source
            else Store(may_build=may_train)
        )
        self._kind = find_system(run.system)
        self._checkpoint, self._may_train = checkpoint, may_train
        wanted = [source["id"] for source in run.knowledge.values() if source["id"]]
        self._knowledge = {each.kind: each for each in Knowledge.objects.filter(pk__in=wanted)}
        if len(self._knowledge) < len(wanted):
            raise Refusal("Some knowledge that this run uses has been deleted. Start a new run.")

    def system(self, train_on: list[int]) -> Method[Any]:
        knowledge = {
            kind: Added(source.pk, partial(open_knowledge, source, self._checkpoint))
            for kind, source in self._knowledge.items()
        }
        vectors = partial(text_vectors, checkpoint=self._checkpoint)
        setup = Setup(Profile(self.run.profile), knowledge, self.store, self._checkpoint, vectors)
        system = self._kind(setup, self.run.parameters)
        if system.learns:
            # Items and golds never change, so their ids say all there is to say of them.
            dataset = self._source or self.run.dataset
            unlabelled = set(secrecy.hidden_items(dataset).values_list("pk", flat=True))
            unlabelled.intersection_update(train_on)
            items = fingerprint(dataset.created_at.isoformat(), train_on, sorted(unlabelled))
            # On request it uses the model that it trained, though items have come or gone since.
            # Not under a hidden gold, which that model may have learnt.
            if not self._may_train and not dataset.hides_test:
                items = self._recorded(items)
            gold = self.run.gold
            is_captions = (
                self.run.illustrates or gold is None or gold.origin == Gold.Origin.CAPTIONS
            )
            examples = partial(self._examples, train_on, unlabelled)
            system.fit(Training(examples, items, str(self.run.gold_id), is_captions))
            if self._may_train and self.run.trained_on is None:
                self._recorded(items)
        return system

    def first_system(self) -> Method[Any]:
        """The run's model, or that of its first fold."""
        return self.system(next(parts_of(self.run))["train_on"] if self.run.pk else [])

    def outputs(self, system: System[Any], item_ids: Sequence[int]) -> Iterator[Output]:
        for items, documents in self.load(item_ids):
            for item, tags in zip(items, system.tag(documents), strict=True):
                yield Output.of(self.run, item.pk, tags)

    def illustrations(
        self, system: Illustrator[Any], item_ids: Sequence[int]
    ) -> Iterator[Illustration]:
        """A text's pool is the pictures of its own split."""
        analysed = self.run.dataset.items.exclude(analysis=None)
        asked = analysed.filter(pk__in=item_ids).select_related("analysis").order_by("split")
        for split, items in groupby(asked, lambda item: item.split):
            # In the order of their digests, which says nothing of the order of the texts.
            pool = analysed.filter(split=split).order_by("picture_id", "pk")
            ids, digests = map(np.array, zip(*pool.values_list("pk", "picture_id"), strict=True))
            system.index(self.offers(system, ids.tolist()))
            for item in items:
                is_right = digests == item.picture_id
                scores = system.scores(Query(item.analysis.title, item.analysis.text))
                order = best_first(scores, is_right)
                yield Illustration(
                    run=self.run,
                    item=item,
                    pictures=ids[order[: system.parameters.k]].tolist(),
                    rank=int(is_right[order].argmax()) + 1,
                    pool=len(ids),
                )

    def offers(
        self, system: Illustrator[Any], item_ids: Sequence[int], *, is_scored: bool = True
    ) -> Iterator[Offer]:
        """Where nothing is scored, an item's text stands in for a missing or hidden caption."""
        # The texts would be nearly all that is read, and few pools need any.
        for items in self._batches(item_ids, without=("text", "analysis__text_tokens")):
            features = features_of((item.picture_id for item in items), system.looks_at)
            captions = self._captions(items, is_scored) if system.reads_captions else {}
            for item in items:
                yield Offer(captions.get(item.pk, NO_CAPTION), features[item.picture_id])

    def load(self, item_ids: Iterable[int]) -> Iterator[tuple[list[Item], list[Document]]]:
        for items in self._batches(item_ids):
            uses_phrases = PHRASES in self.run.knowledge
            phrases = phrases_of(items, self._knowledge.get(PHRASES)) if uses_phrases else {}
            features = features_of((item.picture_id for item in items), self._kind.looks_at)
            documents = [
                Document(
                    title=item.analysis.title,
                    text=item.analysis.text,
                    image_offset=item.image_offset,
                    picture=partial(picture_files.load, item.picture),
                    phrases=phrases.get(item.pk, ()),
                    stored_features=features[item.picture_id],
                )
                for item in items
            ]
            yield items, documents

    def _recorded(self, items: str) -> str:
        """The name of the first items that this run trained on, which it stores if it may."""
        # An id alone may come round again, in a new database over the same folder.
        name = fingerprint(self.run.pk, self.run.dataset.created_at.isoformat())
        folder = self.store.model(f"run-{name}", lambda new: (new / "items").write_text(items))
        return (folder / "items").read_text()

    def _captions(self, items: list[Item], is_scored: bool) -> dict[int, Analysis]:
        captions = {
            item.pk: item.analysis.caption
            for item in items
            if is_scored or (item.caption and not secrecy.is_hidden(item, self.run.dataset))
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

    def _examples(self, item_ids: list[int], unlabelled: set[int]) -> Iterator[Example]:
        """In folds, test items are trained on. A hidden gold would then show in others' tags."""
        for items, documents in self.load(item_ids):
            entries = self.run.gold.entries.filter(item__in=items) if self.run.gold else []
            votes = {entry.item_id: entry.votes for entry in entries}
            for item, document in zip(items, documents, strict=True):
                if item.pk in unlabelled:
                    yield Example(document, NO_CAPTION, [])
                else:
                    yield Example(document, item.analysis.caption, votes.get(item.pk, []))
