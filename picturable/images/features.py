"""What is computed from a picture's pixels, once, for the systems that look at it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from numpy.typing import NDArray
from PIL.Image import Image

from picturable.images import siglip


class Feature(StrEnum):
    """Stored features go by these values, so a changed method takes a new one."""

    SIFT = "sift"
    GRID = "grid"
    SIGLIP = "siglip"

    def extract(self, picture: Image) -> NDArray[Any]:
        return self.extract_all([picture])[0]

    def extract_all(self, pictures: Sequence[Image]) -> list[NDArray[Any]]:
        if self is Feature.SIGLIP:
            return list(siglip.picture_vectors(pictures))
        from picturable.images import (
            grid,
            sift,  # OpenCV is slow to import.
        )

        return list(map(sift.descriptors if self is Feature.SIFT else grid.regions, pictures))
