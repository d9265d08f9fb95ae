import pytest

from losslab.core.data.dataset import Source
from losslab.core.data.reading import read


@pytest.fixture
def opened():
    """Read a path as the app does."""
    return lambda path, **choices: read(Source(path, **choices))


@pytest.fixture
def notes():
    return lambda dataset: "\n".join(map(str, dataset.notes))
