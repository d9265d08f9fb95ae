import os

import pytest

import losslab.gui  # noqa: F401 (on Windows it must come before Qt, which pytest-qt imports)

# The tests need no display. Set QT_QPA_PLATFORM=xcb to watch them on one.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep the tests away from the user's own settings and unsaved work."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("LOSSLAB_HOME", str(folder))
    return folder
