"""The tagger behind a dataset's suggestions: `auto` at first, and then `ranker`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from django.db.models import QuerySet

from corpus.golds import secrecy
from corpus.models import Dataset
from corpus.pictures.features import text_vectors
from picturable.errors import Refusal
from picturable.systems.auto.candidates import candidates_of
from picturable.systems.auto.spelling import spelling_of
from picturable.systems.auto.tagger import Auto, without_poor
from picturable.systems.auto.vision import AutoVision
from picturable.systems.base import PHRASES, Document, Example, Setup, System, Tag, Training
from picturable.systems.catalogue import find_system
from picturable.systems.illustrators.base import NO_CAPTION
from picturable.systems.near_repeats import without_near_repeats
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.store import Store
from picturable.systems.tag_filter import TagFilter
from picturable.tagger import DEFAULT_TAG_COUNT
from picturable.text.languages import ENGLISH
from picturable.text.profiles import Profile
from tagging.models import ItemTags, Run
from tagging.runs.loading import ItemLoader

MIN_CHECKED_TO_LEARN = 10
PROFILE = Profile.NOUNS_AND_PHRASES
# Near-repeats are dropped from a ranker's tags, so it is asked for this many times as many.
DEPTH = 3


def checked_to_learn_from(dataset: Dataset) -> QuerySet[ItemTags]:
    """A hidden item's tags would show in the suggestions for other items."""
    checked = ItemTags.objects.filter(item__in=dataset.items.all(), is_checked=True)
    return checked.exclude(item__in=secrecy.hidden_items(dataset))


def system_names(dataset: Dataset, checked_count: int) -> list[str]:
    """Returns the systems to use. Each stands in for texts that the one before it cannot read."""
    sees = not AutoVision.missing_extra()
    learner = RankerVision if sees and dataset.languages == [ENGLISH] else Ranker
    untrained = AutoVision.name if sees else Auto.name
    return [learner.name, untrained] if checked_count >= MIN_CHECKED_TO_LEARN else [untrained]


class Learner:
    def __init__(
        self,
        dataset: Dataset,
        names: list[str],
        tag_filter: TagFilter,
        store: Store,
        checkpoint: Callable[[], None],
    ) -> None:
        self._dataset, self._tag_filter = dataset, tag_filter
        vectors = partial(text_vectors, checkpoint=checkpoint)
        self._setup = Setup(PROFILE, store=store, checkpoint=checkpoint, text_vectors=vectors)
        unsaved = Run(system=names[-1], knowledge={PHRASES: {"id": None}})
        self.loader = ItemLoader(unsaved, checkpoint)
        self._names = names
        self._systems: list[System[Any]] = []

    def fit(self, model_name: str) -> None:
        """Trains on the corrections as they are now, unless the store has a model of this name."""
        for name in self._names:
            k = self._tag_filter.depth(DEFAULT_TAG_COUNT)
            system_class = find_system(name)
            is_ranker = issubclass(system_class, Ranker)
            system = system_class(self._setup, {"k": DEPTH * k if is_ranker else k})
            assert isinstance(system, System)
            # A ranker refuses corrections in which it finds nothing to learn.
            with suppress(Refusal):
                if system.learns:
                    system.fit(Training(self._examples, model_name, "", gold_is_captions=False))
                self._systems.append(system)

    def suggest(self, document: Document) -> tuple[str, list[Tag]]:
        language = document.language
        system = next(system for system in self._systems if system.reads(language))
        tags = without_near_repeats(
            system.explain(document), lambda tag: document.key(tag.text), language
        )
        return system.name, without_poor(self._tag_filter.apply(tags, language, DEFAULT_TAG_COUNT))

    def _examples(self) -> Iterator[Example]:
        checked = checked_to_learn_from(self._dataset).order_by("item__position")
        tags_of = dict(checked.values_list("item", "tags"))
        for items, documents in self.loader.documents(tags_of):
            for item, document in zip(items, documents, strict=True):
                yield Example(document, NO_CAPTION, [self._votes(tags_of[item.pk], document)])

    def _votes(self, tags: list[str], document: Document) -> list[str]:
        """Whoever kept the term "Automobiles" has also kept the text's word "car"."""
        terms = self._tag_filter.terms(document.language)
        if terms is None:
            return tags
        spellings = map(spelling_of, candidates_of(document, PROFILE))
        return tags + [spelling for spelling in spellings if terms.label_for(spelling) in tags]
