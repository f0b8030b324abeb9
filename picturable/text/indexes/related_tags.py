"""Which tags go together on photographs: the `related-tags` kind of knowledge."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from picturable.sparse import sparse_rows
from picturable.text.keys import distinct, key

# Chosen on the dev split of the textbook corpus.
MIN_SHARED_PHOTOS = 2
MIN_ASSOCIATION = 0.2
MAX_RELATED = 30
MAX_TAGS_ON_A_PHOTO = 200


class RelatedTags(Protocol):
    def related(self, spelling: str) -> frozenset[str]:
        """The keys of the tags that go with this one. None do, for a word that is no tag."""


class TagAssociations:
    FILE_NAME = "related-tags.json"

    def __init__(self, related: Mapping[str, Iterable[str]]) -> None:
        self._related = {tag: frozenset(others) for tag, others in related.items()}

    def __len__(self) -> int:
        return len(self._related)

    @classmethod
    def of(cls, photos: Iterable[Iterable[str]]) -> Self:
        """By normalised pointwise mutual information.

        Counting shared photos would relate everything to the commonest tags. NPMI is 0 for tags
        that meet by chance, however often that is, and 1 for those that are never apart.
        """
        # People paste one set of tags onto a whole album. It is one opinion, and counts once.
        tag_sets = {tuple(sorted(list(distinct(tags))[:MAX_TAGS_ON_A_PHOTO])) for tags in photos}
        tag_sets.discard(())
        tags = sorted({tag for each in tag_sets for tag in each})
        if not tags:
            return cls({})
        has_tag = sparse_rows((dict.fromkeys(photo, 1) for photo in tag_sets), tags, np.int32)
        together = (has_tag.T @ has_tag).tocsr()
        together.sort_indices()
        # One photo more than there are keeps the logarithm of a joint share from being zero.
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

    def related(self, spelling: str) -> frozenset[str]:
        return self._related.get(key(spelling), frozenset())
