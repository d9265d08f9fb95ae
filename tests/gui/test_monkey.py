"""Seeded random use of every page. Set MONKEY_ACTIONS for a longer run."""

import json
import os
import random

import numpy as np
import pytest
from driver import open_menu, settle
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QMenu, QSlider

from losslab.core import jsonfile, presets, scenefile
from losslab.core.opening import open_scene
from losslab.gui import dialogs
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.plot import Plot
from losslab.gui.opener import Opener

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "120"))
SEEDS = [int(seed) for seed in os.environ.get("MONKEY_SEEDS", "0 1").split()]
TYPED = ["0", "1", "2", "-3", "0,5", "7", "20", "1e-300", "1e9", "nan", "<b>"]
KEYS = [
    "Up",
    "Down",
    "Left",
    "Right",
    "Delete",
    "Home",
    "Esc",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Y",
    "Ctrl+R",
    "Ctrl+.",
    "Ctrl+,",
]


class Monkey:
    def __init__(self, user, seed):
        self.user, self.window, self.rng = user, user.window, random.Random(seed)

    def any(self, *kinds):
        found = [
            each for kind in kinds for each in self.window.page.findChildren(kind) if not each.visibleRegion().isEmpty()
        ]
        return self.rng.choice(found) if found else self.window.page

    def somewhere(self, widget):
        if isinstance(widget, Plot) and widget.chart and widget.chart.handles and self.rng.random() < 0.6:
            return self.user.at(widget, self.rng.choice(widget.chart.handles)[0].center())
        return self.user.at(widget, QPoint(self.rng.randrange(widget.width()), self.rng.randrange(widget.height())))

    def choose_from(self, menu):
        entries = [each for each in menu.actions() if each.isEnabled() and each.text()]
        entry = self.rng.choice(entries) if entries else None
        if entry and not entry.menu():
            menu.close()
            entry.trigger()

    def act(self):
        user, rng, roll = self.user, self.rng, self.rng.random()
        if roll < 0.07:
            user.keys(f"Ctrl+{rng.randint(1, 7)}")
        elif roll < 0.11:
            self.window.filing.show(open_scene(rng.choice([*presets.PRESETS, "iris", "digits", "rings"])))
        elif roll < 0.4:
            button = self.any(QAbstractButton)
            if isinstance(menu := getattr(button, "menu", lambda: None)(), QMenu):
                menu.aboutToShow.emit()
                self.choose_from(menu)
            else:
                user.click(button)
        elif roll < 0.65:
            start = self.somewhere(self.any(Plot, Canvas, QSlider))
            user.drag(start, start + QPoint(rng.randint(-80, 80), rng.randint(-80, 80)), moves=2)
        elif roll < 0.7:
            user.scroll(self.somewhere(self.any(Plot, Canvas)), rng.randint(-4, 4))
        elif roll < 0.82:
            user.click(self.somewhere(self.any(QLineEdit, Canvas)))
            if self.window.focusWidget() and not open_menu():
                user.type(rng.choice(TYPED))
                user.keys("Return")
        else:
            user.keys(rng.choice(KEYS))
        for menu in open_menu():
            self.choose_from(menu)
            menu.close()
        self.window.activateWindow()
        settle()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_raises_nothing_and_shows_no_nonsense(open_window, monkeypatch, seed):
    for question in ("ask_to_open", "ask_to_save", "ask_for_folder"):
        monkeypatch.setattr(dialogs, question, lambda *_: None)
    monkeypatch.setattr(Opener, "get_cifar", lambda _: None)
    monkey = Monkey(open_window(size=(1280, 720)), seed)
    for _ in range(ACTIONS):
        monkey.act()
        drawings = (
            each for kind in (Plot, Canvas) for each in monkey.window.page.findChildren(kind) if each.isVisible()
        )
        assert not [text for each in drawings for text in each.written if "NaN" in text or "nan%" in text]
        scene = monkey.window.store.scene
        if scene.data is None:
            saved = scenefile.from_document(json.loads(jsonfile.layout(scenefile.to_document(scene))))
            assert np.array_equal(saved.result.scores, scene.result.scores)
