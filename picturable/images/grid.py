"""46 features of colour, texture and edges for each tile of a 6 x 5 grid (Feng and Lapata 2008).

The paper lists the kinds of feature and their total. That leaves 11 for the cosine transform, and
the lowest frequencies are taken here.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.fft import dctn

COLUMNS, ROWS, TILE_PIXELS = 6, 5, 32
DIRECTIONS = 4
WAVELENGTHS = (4, 8, 16)
LOWEST_FREQUENCIES = sorted(product(range(TILE_PIXELS), repeat=2), key=sum)[1:12]
EDGE_THRESHOLDS = (100, 200)

Plane = NDArray[Any]


def regions(picture: Image) -> NDArray[np.float32]:
    """Returns a row of features for each tile, in reading order."""
    scaled = picture.resize((COLUMNS * TILE_PIXELS, ROWS * TILE_PIXELS))
    rgb, grey = np.asarray(scaled, np.float32) / 255, np.asarray(scaled.convert("L"))
    columns = [*_colour(rgb), *_dct_coefficients(grey), *_gabor(grey), *_edges(grey)]
    return np.stack(columns, axis=1).astype(np.float32)


def _colour(rgb: Plane) -> Iterator[Plane]:
    for space in (rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2Luv), cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)):
        for channel in np.moveaxis(space, 2, 0):
            yield _tile_means(channel)
            yield _tiles(channel).std(axis=(1, 2), dtype=np.float64)


def _dct_coefficients(grey: Plane) -> Iterator[Plane]:
    spectra = np.abs(dctn(_tiles(grey / 255), axes=(1, 2), norm="ortho"))
    for down, across in LOWEST_FREQUENCIES:
        yield spectra[:, down, across]


def _gabor(grey: Plane) -> Iterator[Plane]:
    levels = grey.astype(np.float32) / 255
    for wavelength, direction in product(WAVELENGTHS, range(DIRECTIONS)):
        side, angle = 2 * wavelength + 1, np.pi * direction / DIRECTIONS
        # A kernel with odd phase sums to zero, so a flat area gives no response at any brightness.
        kernel = cv2.getGaborKernel((side, side), 0.4 * wavelength, angle, wavelength, 1, np.pi / 2)
        yield _tile_means(np.abs(cv2.filter2D(levels, -1, kernel)))


def _edges(grey: Plane) -> Iterator[Plane]:
    is_edge = cv2.Canny(grey, *EDGE_THRESHOLDS) > 0
    angles = np.arctan2(cv2.Sobel(grey, cv2.CV_32F, 0, 1), cv2.Sobel(grey, cv2.CV_32F, 1, 0))
    directions = np.round(angles / np.pi * DIRECTIONS) % DIRECTIONS
    for direction in range(DIRECTIONS):
        yield _tile_means(is_edge & (directions == direction))
    share = _tile_means(is_edge)
    yield share / np.maximum(1 - share, 1 / TILE_PIXELS**2)


def _tile_means(plane: Plane) -> Plane:
    return np.asarray(_tiles(plane).mean(axis=(1, 2), dtype=np.float64))


def _tiles(plane: Plane) -> Plane:
    return (
        plane.reshape(ROWS, TILE_PIXELS, COLUMNS, TILE_PIXELS)
        .swapaxes(1, 2)
        .reshape(-1, TILE_PIXELS, TILE_PIXELS)
    )
