"""Every GUI test gets a home folder of its own, and fails if it leaks a thread or a widget."""

import gc
import itertools
import threading

import numpy as np
import pytest
from driver import Driver, settle
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from losslab.core.io import presets
from losslab.gui.shell.app import application
from losslab.gui.shell.window import Window
from losslab.gui.state import dialogs

TESTS = itertools.count(1)


@pytest.fixture(autouse=True)
def no_leaks(qtbot, monkeypatch):
    """qtbot also fails the test on an exception in a slot or a paint event."""
    gc.disable()  # as in the app: a collection on the worker would destroy Qt objects there
    with np.errstate():
        application()
        threads = set(threading.enumerate())
        yield
        monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
        for window in list(Window.opened):
            window.close()
        settle()
    gc.collect(1 if next(TESTS) % 10 else 2)  # a full collection is slow, but without any the pixmaps fill gigabytes
    settle()
    gc.enable()
    assert set(threading.enumerate()) <= threads, "a thread outlived its window"
    assert QApplication.allWidgets() == [], "a widget outlived its window"


@pytest.fixture
def open_window():
    def opened(scene=None, size=(1440, 900), page=None):
        window = Window(scene, size)
        window.show()
        window.activateWindow()
        QTest.qWaitForWindowActive(window)
        settle()
        user = Driver(window)
        if page:
            user.click(window.tabs[page])
            user.idle()
        return user

    return opened


@pytest.fixture
def user(open_window):
    return open_window()


@pytest.fixture
def preset_user(open_window):
    """Someone on the default preset, with the weight and the names that it comes with, and every control unfolded."""
    user = open_window(presets.preset("cat-car-frog"))
    user.click(user.window.page.more.switch)
    return user


@pytest.fixture
def page(user):
    return user.window.page


@pytest.fixture
def store(user):
    return user.window.store


@pytest.fixture
def answer_with(monkeypatch):
    def answer(path):
        for question in ("ask_to_open", "ask_to_save"):
            monkeypatch.setattr(dialogs, question, lambda *_: path)
        return path

    return answer
