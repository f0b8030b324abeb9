"""The kinds of image feature. A feature is computed once for each picture, and systems share it."""

from enum import StrEnum
from typing import Any

from numpy.typing import NDArray
from PIL.Image import Image

from picturable.images import siglip
from picturable.images.siglip import models


class Feature(StrEnum):
    """A kind of image feature.

    Stored features are keyed by these values, so a changed extraction method needs a new value.
    """

    SIFT = "sift"
    GRID = "grid"
    SIGLIP = "siglip"
    SIGLIP_2 = "siglip2"
    SIGLIP_2_SMALL = "siglip2-192"

    def extract(self, picture: Image) -> NDArray[Any]:
        if self in SIGLIP_MODELS:
            return siglip.picture_vector(picture, *SIGLIP_MODELS[self])
        # OpenCV is slow to import.
        from picturable.images import grid, sift

        return sift.descriptors(picture) if self is Feature.SIFT else grid.regions(picture)


SIGLIP_MODELS = {
    Feature.SIGLIP: (models.SIGLIP, 224),
    Feature.SIGLIP_2: (models.SIGLIP_2, 224),
    Feature.SIGLIP_2_SMALL: (models.SIGLIP_2, 192),
}
"""The model of each feature, and the side in pixels at which it sees a picture."""
