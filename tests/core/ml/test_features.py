import colorsys
import math

import numpy as np
import pytest

from losslab.core.data import features
from losslab.core.data.feature_images import feature_image


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


def plain_hog(grey):
    height, width = grey.shape
    sums, pixels = np.zeros((4, 4, 9)), np.zeros((4, 4, 1))
    for row in range(height):
        for column in range(width):
            gx = int(grey[row, column + 1]) - int(grey[row, column - 1]) if 0 < column < width - 1 else 0
            gy = int(grey[row + 1, column]) - int(grey[row - 1, column]) if 0 < row < height - 1 else 0
            cell = row * 4 // height, column * 4 // width
            sums[cell][int(math.degrees(math.atan2(gy, gx)) % 180 // 20)] += math.hypot(gx, gy)
            pixels[cell] += 1
    return np.sqrt(sums / pixels).ravel()


@pytest.mark.parametrize("size", [(32, 32), (28, 28), (8, 8), (13, 22)])
def test_hog_equals_a_plain_loop(size):
    pictures = noise(3, *size, 1)
    assert features.hog(pictures) == pytest.approx(np.array([plain_hog(each[..., 0]) for each in pictures]))


def test_hog_agrees_with_scikit_image():
    reference_hog = pytest.importorskip("skimage.feature").hog
    picture = noise(1, 32, 32, 1)
    cells = features.hog(picture).reshape(16, 9) ** 2
    expected = reference_hog(picture[0, ..., 0].astype(float), 9, (8, 8), (1, 1), "L1").reshape(16, 9)
    assert cells / cells.sum(axis=1, keepdims=True) == pytest.approx(expected, abs=1e-5)


def test_hog_sees_an_edge_from_light_to_dark_too():
    """The course's own HOG drops every gradient with gx < 0."""
    edge = np.zeros((1, 32, 32, 3), np.uint8)
    edge[:, :, :12] = 200
    assert features.hog(edge).any()
    assert features.hog(edge) == pytest.approx(features.hog(200 - edge))


def test_the_hue_histogram_equals_colorsys():
    pictures = noise(2, 16, 16, 3)
    pictures[:, :4] = 77  # greys have no hue
    for picture, histogram in zip(pictures, features.hue_histogram(pictures), strict=True):
        hues = [colorsys.rgb_to_hsv(*pixel)[0] for pixel in picture[4:].reshape(-1, 3).tolist()]
        assert histogram * 256 == pytest.approx(np.bincount([int(10 * hue + 1e-9) for hue in hues], minlength=10))


def test_an_upright_edge_is_drawn_upright():
    edge = np.zeros((1, 32, 32, 1), np.uint8)
    edge[:, :, :4] = 255
    star = feature_image(features.hog(edge)[0], "hog", (32, 32, 1))[:15, :15, 0].astype(int)
    assert star[:, 6:9].sum() > 2 * star[6:9].sum()
