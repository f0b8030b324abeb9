"""Which tags go together on photographs: the `related-tags` kind of knowledge."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import numpy as np

from picturable.sparse import sparse_rows
from picturable.text.keys import Key

# These limits were chosen on the dev split of the textbook corpus.
MIN_SHARED_PHOTOS = 2
MIN_ASSOCIATION = 0.2
MAX_RELATED = 30
MAX_TAGS_ON_A_PHOTO = 200


class RelatedTags(ABC):
    @abstractmethod
    def related(self, spelling: str, key: Key = Key()) -> frozenset[str]:
        """Returns the entries of the tags related to a word, or none if the word is no tag."""

    def entry_for(self, spelling: str, key: Key) -> str:
        """Returns the form in which the source lists a word."""
        return key(spelling)


class TagAssociations(RelatedTags):
    FILE_NAME = "related-tags.json"

    def __init__(self, related: Mapping[str, Iterable[str]]) -> None:
        self._related = {tag: frozenset(others) for tag, others in related.items()}

    def __len__(self) -> int:
        return len(self._related)

    @classmethod
    def of(cls, photos: Iterable[Iterable[str]]) -> Self:
        """Relates each photo's keys by normalised pointwise mutual information (NPMI).

        Counting shared photos would relate every tag to the commonest tags. NPMI is 0 for tags that
        co-occur by chance, however often, and 1 for tags that always occur together.
        """
        # People paste one set of tags onto a whole album, so identical sets count once.
        tag_sets = {tuple(sorted(list(keys)[:MAX_TAGS_ON_A_PHOTO])) for keys in photos}
        tag_sets.discard(())
        tags = sorted({tag for tag_set in tag_sets for tag in tag_set})
        if not tags:
            return cls({})
        has_tag = sparse_rows((dict.fromkeys(photo, 1) for photo in tag_sets), tags, np.int32)
        together = (has_tag.T @ has_tag).tocsr()
        together.sort_indices()
        # Adding 1 keeps every joint share below 1, so that NPMI never divides by log(1) = 0.
        total = len(tag_sets) + 1
        share = together.diagonal() / total

        related = {}
        for number, tag in enumerate(tags):
            row = slice(together.indptr[number], together.indptr[number + 1])
            others, counts = together.indices[row], together.data[row]
            joint = counts / total
            npmi = np.log(joint / (share[number] * share[others])) / -np.log(joint)
            keep = (others != number) & (counts >= MIN_SHARED_PHOTOS) & (npmi > MIN_ASSOCIATION)
            if keep.any():
                strongest = np.argsort(-npmi[keep], kind="stable")[:MAX_RELATED]
                related[tag] = [tags[other] for other in others[keep][strongest]]
        return cls(related)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / cls.FILE_NAME).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / self.FILE_NAME).write_text(json.dumps(self._related, default=sorted))

    def related(self, spelling: str, key: Key = Key()) -> frozenset[str]:
        return self._related.get(key(spelling), frozenset())
