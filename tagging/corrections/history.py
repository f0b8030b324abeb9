"""A picture's tags are its suggestions with all its corrections applied in order.

So the corrections outlast any new suggestions, and any one of them can be undone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from django.db.models import Q

from corpus.models import Dataset
from picturable.formats.photos.keywords import folded
from picturable.systems.tag_filter import NO_FILTER, TagFilter
from picturable.text.keys import Key
from tagging.models import CorrectedItem, Correction, Suggester

Kind = Correction.Kind


def corrections_by_item(dataset: Dataset, item_ids: Collection[int]) -> dict[int, list[Correction]]:
    targets = CorrectedItem.objects.filter(item__in=item_ids)
    relevant = Q(pk__in=targets.values("correction")) | Q(kind=Kind.RENAME)
    corrections = dataset.corrections.filter(relevant).in_bulk()
    renamings = [pk for pk, correction in corrections.items() if correction.kind == Kind.RENAME]
    ids = defaultdict(list)
    for item_id, pk in targets.values_list("item", "correction"):
        ids[item_id].append(pk)
    return {
        item_id: [corrections[pk] for pk in sorted(ids[item_id] + renamings) if pk in corrections]
        for item_id in item_ids
    }


def tag_filter_for(dataset: Dataset) -> TagFilter:
    suggester = Suggester.objects.filter(dataset=dataset).first()
    return suggester.tag_filter if suggester else NO_FILTER


class Corrector:
    """Applies corrections to tags of one language.

    A correction keeps its author's spellings, so a vocabulary that is chosen later applies to it.
    """

    def __init__(self, language: str, tag_filter: TagFilter = NO_FILTER) -> None:
        self._key, terms = Key(language), tag_filter.terms(language)
        self.label_of = cache(lambda tag: (terms and terms.label_for(tag)) or tag)
        self._folded = cache(folded)

    def corrected(self, tags: Sequence[str], corrections: Iterable[Correction]) -> list[str]:
        present = {self._folded(tag): tag for tag in tags}
        chosen, rejected = set[str](), set[str]()
        for correction in corrections:
            added = list(map(self.label_of, correction.tags))
            removed = list(map(self.label_of, correction.removed))
            if correction.kind == Kind.RENAME:
                present = self._renamed(present, removed[0], added[0], rejected, chosen)
                continue
            if correction.kind == Kind.CHECK:
                present, rejected = {}, set()
            elif correction.kind == Kind.REMOVE:
                added, removed = [], added
            for tag in removed:
                # The owner's "glasses" are not among the tags, and a typed "glass" is not they.
                spared = chosen - {self._folded(tag)} if correction.kind == Kind.IN_FILE else set()
                for name in set(self._meant_by(tag, present)) - spared:
                    del present[name]
                rejected.add(self._key(tag))
            for tag in added:
                present.setdefault(self._folded(tag), tag)
                chosen.add(self._folded(tag))
                rejected.discard(self._key(tag))
        return list(present.values())

    def _renamed(
        self, present: dict[str, str], old: str, new: str, rejected: set[str], chosen: set[str]
    ) -> dict[str, str]:
        """The two names now mean the same, so a rejection of either stops a mere suggestion."""
        names = set(self._meant_by(old, present))
        if not rejected.isdisjoint([self._key(old), self._key(new)]):
            rejected.add(self._key(new))
            unwanted = {*names, *self._meant_by(new, present)} - chosen
            present = {name: tag for name, tag in present.items() if name not in unwanted}
        if names & chosen:
            chosen.add(self._folded(new))
        renamed = (new if name in names else tag for name, tag in present.items())
        return {self._folded(tag): tag for tag in renamed}

    def chosen(self, corrections: Iterable[Correction]) -> list[str]:
        """Returns the tags that a person has checked or added."""
        return self.corrected([], corrections)

    def _meant_by(self, tag: str, present: Collection[str]) -> list[str]:
        """ "Rivers" means "river" too, but "glasses" does not mean the "glass" beside it."""
        if self._folded(tag) in present:
            return [self._folded(tag)]
        return [name for name in present if self._key(name) == self._key(tag)]


class Correctors(dict[str, Corrector]):
    """The corrector for each language of a dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self.tag_filter = tag_filter_for(dataset)

    def __missing__(self, language: str) -> Corrector:
        return self.setdefault(language, Corrector(language, self.tag_filter))
