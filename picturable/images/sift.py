"""SIFT descriptors at difference-of-Gaussians key points (Feng and Lapata 2010, section 4).

The paper weighs picture and text equally because its small pictures have about 150 points, and its
texts about as many words. So pictures are shrunk here, and only the strongest points are kept.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

POINTS = 150
MAX_SIDE_PIXELS = 320
DESCRIPTOR_LENGTH = 128


def descriptors(picture: Image) -> NDArray[np.uint8]:
    """Returns a descriptor for each key point. A blank or tiny picture has no key points."""
    grey = picture.convert("L")
    grey.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
    points, rows = cv2.SIFT.create(nfeatures=POINTS).detectAndCompute(np.asarray(grey), None)
    if not points:
        return np.empty((0, DESCRIPTOR_LENGTH), np.uint8)
    # OpenCV keeps every point that ties with the weakest, and a regular pattern may have thousands.
    strongest = np.lexsort([*rows.T, [-point.response for point in points]])[:POINTS]
    return rows[strongest].astype(np.uint8)
