"""SIFT descriptors at difference-of-Gaussians key points (Feng and Lapata 2010, section 4).

The paper weighs picture and text equally because its small pictures have about 150 points, and its
texts about as many words. So pictures are shrunk here, and only the strongest points are kept.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

POINTS = 150
LONGEST_SIDE = 320
LENGTH = 128


def descriptors(picture: Image) -> NDArray[np.uint8]:
    """One row for each key point. A blank or tiny picture has none."""
    grey = picture.convert("L")
    grey.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    points, rows = cv2.SIFT.create(nfeatures=POINTS).detectAndCompute(np.asarray(grey), None)
    if not points:
        return np.empty((0, LENGTH), np.uint8)
    # OpenCV keeps every point that ties with the last, which in a pattern may be thousands.
    strongest = np.lexsort([*rows.T, [-point.response for point in points]])[:POINTS]
    return rows[strongest].astype(np.uint8)
