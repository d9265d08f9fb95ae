import os

import pytest

import losslab.gui  # noqa: F401 (on Windows it must come before Qt, which pytest-qt imports)

# The tests need no display. Set QT_QPA_PLATFORM=xcb to watch them on one.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:  # every core already has a worker
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep the tests away from the user's own settings and unsaved work."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LOSSLAB_HOME", str(folder))
    return folder
