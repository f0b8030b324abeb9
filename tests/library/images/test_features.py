import numpy as np
import pytest
from PIL import Image

from picturable.images import sift
from picturable.images.features import Feature
from tests.samples import drawing

RGB, COSINES, GABOR, EDGES = slice(0, 6), slice(18, 29), slice(29, 41), slice(41, 45)


def test_sift_keeps_the_strongest_150_points_of_a_busy_picture():
    noise = np.random.default_rng(0).integers(256, size=(60, 80), dtype=np.uint8)
    busy = Image.fromarray(noise).resize((1600, 1200)).convert("RGB")
    assert Feature.SIFT.extract(busy).shape == (sift.POINTS, 128)
    assert (Feature.SIFT.extract(busy) == Feature.SIFT.extract(busy)).all()


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 1), (64, 48)])
def test_a_flat_picture_has_no_points_and_only_colour(size):
    flat = Image.new("RGB", size, (255, 0, 51))
    assert Feature.SIFT.extract(flat).shape == (0, 128)
    regions = Feature.GRID.extract(flat)
    assert regions.shape == (30, 46)
    assert regions[0, RGB] == pytest.approx([1, 0, 0, 0, 0.2, 0])
    assert np.abs(regions[:, 18:]).max() < 1e-4


def test_the_grid_is_in_reading_order_and_tells_directions_apart():
    pixels = np.full((160, 192), 255, np.uint8)
    pixels[2:30, 34:62] = np.tile([0, 0, 0, 0, 255, 255, 255, 255], 4)[:28]
    pixels[66:94, 2:30] = pixels[2:30, 34:62].T
    regions = Feature.GRID.extract(Image.fromarray(pixels).convert("RGB"))
    upright, lying = regions[1], regions[12]
    assert np.flatnonzero(regions[:, -1]).tolist() == [1, 12]
    assert (upright[EDGES].argmax(), lying[EDGES].argmax()) == (0, 2)
    assert (upright[GABOR].argmax() % 4, lying[GABOR].argmax() % 4) == (0, 2)
    assert upright[COSINES].any()


def test_shapes_have_key_points():
    assert len(Feature.SIFT.extract(drawing("cross"))) > 10
