"""Visual features in the database: computed once for each picture, and then shared."""

import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray
from PIL.Image import Image

from corpus.models import Item, Picture, PictureFeatures
from corpus.pictures import files as picture_files
from picturable.batches import batched
from picturable.images.features import Feature

PICTURES_PER_STEP = 50
MAX_SIDE_PIXELS = 1600


def pictures_lacking(items: QuerySet[Item], kinds: Collection[Feature]) -> Iterator[list[str]]:
    """Returns digests of the pictures that lack any of `kinds`, a few seconds' work per chunk."""
    digests: set[str] = set()
    for kind in kinds:
        lacking = items.exclude(picture__features__kind=kind)
        digests.update(lacking.values_list("picture_id", flat=True))
    return batched(sorted(digests), PICTURES_PER_STEP)


def features_of(
    digests: Iterable[str], kinds: Collection[Feature]
) -> dict[str, dict[Feature, NDArray[Any]]]:
    """Returns features by picture digest and kind. Missing features are computed and stored."""
    digests = set(digests)
    features: dict[str, dict[Feature, NDArray[Any]]] = defaultdict(dict)
    for row in PictureFeatures.objects.filter(picture__in=digests, kind__in=kinds):
        features[row.picture_id][Feature(row.kind)] = np.load(io.BytesIO(row.array))
    incomplete = [digest for digest in digests if len(features[digest]) < len(kinds)]
    for picture in Picture.objects.filter(pk__in=incomplete):
        pixels, stored = _shrunk(picture_files.load(picture)), features[picture.pk]
        computed = {kind: kind.extract(pixels) for kind in kinds if kind not in stored}
        rows = (
            PictureFeatures(picture=picture, kind=kind, array=_npy_bytes(array))
            for kind, array in computed.items()
        )
        PictureFeatures.objects.bulk_create(rows, ignore_conflicts=True)
        stored.update(computed)
    return features


def _shrunk(picture: Image) -> Image:
    """Shrinks a picture in place. No feature uses more detail than is left."""
    picture.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    return picture


def _npy_bytes(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
