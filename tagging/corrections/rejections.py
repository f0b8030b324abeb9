"""What people have rejected for a photograph, in any dataset of this installation."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from corpus.models import Item, PhotoMetadata, Picture
from corpus.pictures.files import fill_in_pixels
from picturable.formats.photos.keywords import folded
from picturable.formats.photos.records import Keywords
from tagging.corrections.history import Correctors, corrections_by_item
from tagging.models import CorrectedItem, Correction


def prepare() -> bool:
    """Returns whether any picture could have a rejected tag. A command calls this once."""
    corrected = Picture.objects.filter(items__in=CorrectedItem.objects.values("item"))
    fill_in_pixels(corrected)
    return corrected.exists() or PhotoMetadata.objects.exclude(keywords=[]).exists()


class Verdicts:
    """The corrections of all items that have some pixels. The latest word counts."""

    def __init__(self, pixels: str = "") -> None:
        items = Item.objects.filter(picture__pixels=pixels)
        twins = list(items.select_related("dataset", "metadata").defer("text")) if pixels else []
        corrections, self._items_of = {}, defaultdict[int, set[int]](set)
        self._named = defaultdict[int, set[str]](set)
        for item in twins:
            for correction in corrections_by_item(item.dataset, [item.pk])[item.pk]:
                corrections[correction.pk] = correction, item
                if correction.kind != Correction.Kind.RENAME:
                    self._items_of[correction.pk].add(item.pk)
                    self._named[item.pk].update(map(folded, correction.tags + correction.removed))
        correctors = {item.dataset_id: Correctors(item.dataset) for _, item in corrections.values()}
        self._steps = [
            (correctors[item.dataset_id][item.language], correction)
            for _, (correction, item) in sorted(corrections.items())
        ]
        self._twins = twins

    @property
    def is_reviewed(self) -> bool:
        return any(correction.kind in Correction.REVIEWS for _, correction in self._steps)

    def corrected(self, tags: Sequence[str]) -> list[str]:
        for corrector, correction in self._steps:
            tags = corrector.corrected(tags, [correction])
        return list(tags)

    def allowed(self, tags: Sequence[str], in_files: Keywords | None = None) -> Collection[str]:
        """Returns the tags that nobody has rejected. A check rejects all that it lacks.

        With `in_files`, so does the owner's removal of a keyword that no sync has seen yet.
        """
        if not self._twins:
            return tags
        key = self._twins[0].key
        removed = set(map(key, self._removed_since(in_files) if in_files else []))

        def is_allowed(tag: str) -> bool:
            # The corrections are in the terms of their dataset's vocabulary.
            label = self._steps[-1][0].label_of(tag) if self._steps else tag
            return key(label) in map(key, self.corrected([label])) and key(tag) not in removed

        return list(filter(is_allowed, tags))

    def withdrawn(self, tag: str, since: int) -> bool:
        """Whether a correction after the one of that id has removed a tag that someone had chosen.

        A check of a copy that never had the tag does not count.
        """
        earlier = {item_id for item_id, names in self._named.items() if folded(tag) in names}
        steps = [step for step in self._steps if self._items_of[step[1].pk] & earlier]
        tags = [tag]
        for corrector, correction in steps:
            tags = corrector.corrected(tags, [correction] if correction.pk > since else [])
        return tag not in tags

    def _removed_since(self, in_files: Keywords) -> list[str]:
        present = set(map(folded, [*in_files.chosen, *in_files.unchecked]))
        stored = (item.metadata for item in self._twins if hasattr(item, "metadata"))
        return [name for one in stored for name in one.own_keywords if folded(name) not in present]
