"""Conventions that could be turned round with no error raised."""

import numpy as np
import pytest

from losslab.core.ml.layers import BatchNorm
from losslab.core.training.metrics import Metrics


def test_a_confusion_matrix_has_a_row_for_each_true_class():
    y, guesses = np.array([0, 0, 0, 1, 2]), [1, 1, 0, 2, 2]
    assert Metrics(np.arange(5), y, np.eye(3)[guesses]).confusion().tolist() == [[1, 2, 0], [0, 0, 1], [0, 0, 1]]


def test_a_batch_replaces_a_tenth_of_the_running_statistics_and_its_variance_divides_by_n():
    norm = BatchNorm(np.ones(1), np.zeros(1), running_mean=np.array([10.0]), running_variance=np.array([1.0]))
    after = norm.after(norm.forward(np.array([[1.0], [5.0]]), np.random.default_rng(0))[1])
    assert after.running_mean == pytest.approx([0.9 * 10 + 0.1 * 3])
    assert after.running_variance == pytest.approx([0.9 * 1 + 0.1 * 4])
