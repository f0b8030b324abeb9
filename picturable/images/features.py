"""The kinds of image feature. A feature is computed once for each picture, and systems share it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from numpy.typing import NDArray
from PIL.Image import Image

from picturable.images import siglip


class Feature(StrEnum):
    """A kind of image feature.

    Stored features are keyed by these values, so a changed extraction method needs a new value.
    """

    SIFT = "sift"
    GRID = "grid"
    SIGLIP = "siglip"
    SIGLIP_2 = "siglip2"

    def extract(self, picture: Image) -> NDArray[Any]:
        return self.extract_all([picture])[0]

    def extract_all(self, pictures: Sequence[Image]) -> list[NDArray[Any]]:
        if self in SIGLIP_MODELS:
            return list(siglip.picture_vectors(pictures, SIGLIP_MODELS[self]))
        # OpenCV is slow to import.
        from picturable.images import grid, sift

        return list(map(sift.descriptors if self is Feature.SIFT else grid.regions, pictures))


SIGLIP_MODELS = {Feature.SIGLIP: siglip.MODEL, Feature.SIGLIP_2: siglip.MULTILINGUAL_MODEL}
