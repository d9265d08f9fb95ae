import numpy as np
import pytest

from losslab.gui.kit.polygons import polygon_of


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_polygon_holds_its_points_even_when_there_are_none(count):
    xs = np.arange(count, dtype=float)
    assert [(point.x(), point.y()) for point in polygon_of(xs, -xs).toList()] == [(x, -x) for x in xs]
