"""Items that must stay on one side of a split, because one would give another's tags away."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from corpus.models import Item
from picturable.formats.csv_files import loose_name
from picturable.images import near_duplicates


def groups_of(items: QuerySet[Item]) -> dict[int, str]:
    """Names each item's group, by item id.

    Items share a group if they share a page, a text, a near-duplicate picture or the field `group`,
    directly or through other items.
    """
    from scipy.cluster.hierarchy import DisjointSet

    picture_of = dict(items.values_list("pk", "picture_id"))
    sharers = defaultdict(list)
    for pk, trait in _traits(items):
        # An item may be added between two queries.
        if pk in picture_of:
            sharers[trait].append(pk)
    groups = DisjointSet(picture_of)
    for (kind, _), members in sharers.items():
        # What every item has, such as a site's front page as its source, tells none apart.
        if kind == "picture" or len(members) < len(picture_of):
            for member in members[1:]:
                groups.merge(members[0], member)
    # A picture's digest is the same on any installation, so the same seed gives the same folds.
    named = ((min(map(picture_of.__getitem__, group)), group) for group in groups.subsets())
    return {pk: name for name, group in named for pk in group}


def group_field(item_extra: dict[str, object]) -> str:
    values = (value for name, value in item_extra.items() if loose_name(name) == "group")
    return next((str(value).strip() for value in values if value is not None), "")


def _traits(items: QuerySet[Item]) -> Iterator[tuple[int, tuple[str, object]]]:
    pictures = list(items.values_list("pk", "picture__likeness", "picture_id"))
    # A picture that has no perceptual hash yet matches only its exact copies.
    alike = near_duplicates.groups_of([likeness or digest for _, likeness, digest in pictures])
    for (pk, _, _), group in zip(pictures, alike, strict=True):
        yield pk, ("picture", group)
    for pk, text, source_url, extra in items.values_list(
        "pk", "text", "source_url", "extra"
    ).iterator(200):
        yield pk, ("text", hashlib.sha256(" ".join(text.split()).encode()).digest())
        if page := source_url.partition("#")[0]:
            yield pk, ("page", page)
        if named := group_field(extra):
            yield pk, ("group", named)
