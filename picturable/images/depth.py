"""Bringing pictures of more than 8 bits a channel to 8, where Pillow would clip or darken them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

# Cameras and scanners store 10, 12 or 14 bits in a file of 16, and nothing in the file says so.
WHOLE_NUMBER_WHITES = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
FLOAT_WHITES = (1, 255)
MAX_OF_14_BITS = 2**6 - 1


def rescaled_grey(picture: Image.Image) -> Image.Image:
    return _in_8_bits(np.asarray(picture))


def rescaled_colour(in_8_bits: Image.Image, data: bytes) -> Image.Image:
    """Pillow keeps only the high byte of each colour, so a dark result is decoded again."""
    if max(high for _, high in ImageStat.Stat(in_8_bits).extrema) > MAX_OF_14_BITS:
        return in_8_bits
    import cv2

    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    values = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return in_8_bits if values is None else _in_8_bits(values)


def _in_8_bits(values: NDArray[Any]) -> Image.Image:
    """Values outside every usual range, such as heights or temperatures, are stretched."""
    known = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 0)
    whites = FLOAT_WHITES if values.dtype.kind == "f" else WHOLE_NUMBER_WHITES
    usual = next((white for white in whites if low >= 0 and high <= white), None)
    is_too_dark = values.dtype.kind == "f" and usual and high < usual / 4
    black, white = (0, usual) if usual and not is_too_dark else (low, high)
    scaled = (values.astype(np.float32) - black) * (255 / ((white - black) or 1))
    return Image.fromarray(np.nan_to_num(scaled).clip(0, 255).astype(np.uint8))
