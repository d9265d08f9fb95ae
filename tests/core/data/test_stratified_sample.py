import numpy as np
import pytest

from losslab.core.data.splits import stratified_sample


def test_classes_that_take_turns_are_all_sampled():
    y = np.arange(3000) % 3
    assert np.bincount(y[stratified_sample(y, 1000, 0)]).min() == 333


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_keeps_the_shares_and_the_rare_classes(seed):
    rng = np.random.default_rng(seed)
    y = np.append(rng.choice(4, 500, p=rng.dirichlet(np.ones(4))), 6)
    size = int(rng.integers(5, 500))
    rows = stratified_sample(y, size, seed)
    assert len(rows) == size
    assert (np.diff(rows) > 0).all()
    assert set(y[rows]) == set(y)
    assert np.abs(np.bincount(y[rows]) - size * np.bincount(y) / len(y)).max() <= len(set(y))


def test_the_seed_decides_the_sample():
    y = np.arange(100) % 2
    assert np.array_equal(stratified_sample(y, 10, 1), stratified_sample(y, 10, 1))
    assert not np.array_equal(stratified_sample(y, 10, 1), stratified_sample(y, 10, 2))


def test_a_sample_as_large_as_the_data_is_all_of_it():
    assert stratified_sample(np.array([1, 0, 1]), 5, 0).tolist() == [0, 1, 2]


def test_with_too_little_room_the_largest_classes_are_kept():
    y = np.repeat([0, 1, 2], [1, 10, 5])
    assert y[stratified_sample(y, 2, 0)].tolist() == [1, 2]
