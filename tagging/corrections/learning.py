"""The tagger behind a dataset's suggestions: `auto-vision` at first, and then a ranker."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet

from corpus.golds import secrecy
from corpus.models import Dataset
from picturable.errors import Refusal
from picturable.systems.auto.keywords.extraction import keywords_in
from picturable.systems.base import Document, Example, System, Training
from picturable.systems.catalogue import find_tagger
from picturable.systems.illustrators.base import NO_CAPTION
from picturable.systems.ranker.tagger import Ranker
from picturable.systems.ranker.vision import RankerVision
from picturable.systems.store import Store
from picturable.systems.tag_filter import TagFilter
from picturable.systems.tagging import Settings, Source, Tagger, default_systems
from picturable.text.profiles import Profile
from tagging.models import ItemTags
from tagging.runs.loading import ItemLoader
from tagging.runs.training import server_setup

MIN_CHECKED_TO_LEARN = 10
PROFILE = Profile.NOUNS_AND_PHRASES


def checked_to_learn_from(dataset: Dataset) -> QuerySet[ItemTags]:
    """A hidden item's tags would show in the suggestions for other items."""
    checked = ItemTags.objects.filter(item__in=dataset.items.all(), is_checked=True)
    return checked.exclude(item__in=secrecy.hidden_items(dataset))


def system_names(checked_count: int) -> list[str]:
    """Returns the tagger, after the learner that it stands in for if there is enough to learn."""
    learner: type[System[Any]] = Ranker if RankerVision.missing_extra() else RankerVision
    learners = [learner] if checked_count >= MIN_CHECKED_TO_LEARN else []
    return [system.name for system in (*learners, default_systems()[0])]


class Learner:
    """Trains on the corrections as they are now, unless the store has a model of `model_name`."""

    def __init__(
        self,
        dataset: Dataset,
        names: list[str],
        tag_filter: TagFilter,
        store: Store,
        model_name: str,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self._dataset, self._tag_filter = dataset, tag_filter
        setup = server_setup(PROFILE, {}, store, checkpoint)
        self.loader = ItemLoader(find_tagger(names[-1]), {}, checkpoint, has_stand_in=True)
        system_class, source = find_tagger(names[0]), None
        training = Training(self._examples, model_name, "", gold_is_captions=False)

        def load(settings: Settings, language: str) -> System[Any]:
            # The encoder is one more download, and learns nothing from so few pictures.
            system = system_class(setup, {**settings, "encoder": "none"})
            system.fit(training)
            return system

        # A ranker refuses corrections in which it finds nothing to learn.
        with suppress(Refusal):
            if issubclass(system_class, Ranker):
                load({}, "")
                source = Source(system_class, load)
        self.tagger = Tagger(source, {}, tag_filter, setup_for=lambda *_: setup)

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
        spellings = (candidate.spelling for candidate in keywords_in(document))
        return tags + [spelling for spelling in spellings if terms.label_for(spelling) in tags]
