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

    def extract(self, picture: Image) -> NDArray[Any]:
        return self.extract_all([picture])[0]

    def extract_all(self, pictures: Sequence[Image]) -> list[NDArray[Any]]:
        if self is Feature.SIGLIP:
            return list(siglip.picture_vectors(pictures))
        # OpenCV is slow to import.
        from picturable.images import grid, sift

        return list(map(sift.descriptors if self is Feature.SIFT else grid.regions, pictures))
