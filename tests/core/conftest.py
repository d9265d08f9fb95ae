import zlib

import numpy as np
import oracle
import pytest

from losslab.core.io.presets import preset


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name: every test has its own draws, and the same ones each run."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(params=oracle.LOSS_NAMES)
def loss(request):
    return request.param


@pytest.fixture(params=oracle.PENALTY_NAMES)
def penalty(request):
    return request.param


@pytest.fixture
def lecture():
    """The cat, the car and the frog."""
    return preset("cat-car-frog")
