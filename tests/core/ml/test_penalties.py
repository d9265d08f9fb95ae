import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from losslab.core.ml.penalties import L1, ElasticNet, MaxNorm


@pytest.mark.parametrize("R", [L1(), ElasticNet(2)])
def test_the_kink_at_zero_has_a_left_a_middle_and_a_right_slope(R):
    assert [R.derivative(np.zeros(1), side)[0] for side in (-1, 0, 1)] == [-1, 0, 1]


def test_max_norm_shrinks_only_the_rows_that_are_too_long():
    W = np.array([[3, -4], [0.3, 0.4], [0, 0], [-3e300, 4e300]])
    assert_allclose(MaxNorm(1).project(W), [[0.6, -0.8], [0.3, 0.4], [0, 0], [-0.6, 0.8]])


def test_max_norm_keeps_the_sign_of_a_lone_weight():
    assert_allclose(MaxNorm(2).project(np.array([[-5.0], [-1.0]])), [[-2], [-1]])


@pytest.mark.parametrize(
    ("others", "room"),
    [([], 5), ([-3], 4), ([1, 2], math.sqrt(20)), ([3, 4], 0), ([6], None), ([1e300], None)],
)
def test_the_room_left_for_one_weight(others, room):
    assert MaxNorm(5).room(np.array(others, float)) == pytest.approx(room)
