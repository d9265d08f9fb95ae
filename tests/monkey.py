"""A seeded user who does anything at all, with real events."""

import random

from driver import open_menu, settle
from odd import ODD
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QDialog, QLineEdit, QMenu, QSlider

from losslab.core.data.dataset import Source
from losslab.core.io import presets
from losslab.core.teaching.lessons.course import course
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.formula_field import FormulaField
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.plot import Plot
from losslab.gui.panels.objective_controls import ObjectiveControls

TYPED = ["0", "1", "2", "-3", "0,5", "7", "20", "1e-300", "1e9", "1e300", "nan", "<b>"]
FORMULAS = ["sin(m)", "log(m)", "-m", "1/m", "exp(-m)", "max(0, 1 - m)", "sqrt(m + 9)", "0"]
KEYS = [
    *(
        "Up",
        "Down",
        "Left",
        "Right",
        "Delete",
        "Home",
        "Esc",
        "Tab",
        "N",
        "Return",
        "+",
        "PgDown",
        "PgDown",
        "PgUp",
        "F9",
    ),
    *("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Ctrl+R", "Ctrl+R", "Ctrl+R", "Ctrl+.", "Ctrl+,"),
]
RARE_KEYS = ["Ctrl+M", "Ctrl+L", "Ctrl+=", "Ctrl+0", "Ctrl+0", "Ctrl+Shift+R"]


class Monkey:
    def __init__(self, user, seed):
        self.user, self.window, self.rng = user, user.window, random.Random(seed)
        self.in_a_drag = lambda: None  # is called before the button is let go
        self._deeds = {
            self.switch_page: 5,
            self.switch_topic: 5,
            self.load: 3,
            self.take_a_lesson: 0.6,
            self.press_a_button: 24,
            self.drag: 26,
            self.scroll: 4,
            self.type: 12,
            self.change_the_loss: 2,
            lambda: user.keys(self.rng.choice(KEYS)): 22,
            lambda: user.keys(self.rng.choice(RARE_KEYS)): 1.4,
        }

    def act(self):
        self.rng.choices(list(self._deeds), list(self._deeds.values()))[0]()
        for menu in open_menu():
            self._choose_from(menu)
            menu.close()
        for dialog in self.window.findChildren(QDialog):
            dialog.close()  # a modal one, left open, would keep every click and key from the window
        for field in self.window.findChildren(FormulaField):
            field.line.discard()  # refused text is no part of the scene, so a fresh window would not show it
        self.window.activateWindow()
        settle()

    def _any(self, *kinds):
        parts = [each for kind in kinds for each in self.window.centralWidget().findChildren(kind)]
        parts = [each for each in parts if each.isVisible() and each.isEnabled()]
        return self.rng.choice(parts) if parts else self.window.centralWidget()  # a step of words alone has no page

    def _somewhere(self, widget):
        if isinstance(widget, Plot) and widget.chart and widget.chart.handles and self.rng.random() < 0.6:
            return self.user.at(widget, self.rng.choice(widget.chart.handles)[0].center())
        return self.user.at(widget, QPoint(self.rng.randint(0, widget.width()), self.rng.randint(0, widget.height())))

    def _choose_from(self, menu):
        entries = [each for each in menu.actions() if each.isEnabled() and each.text()]
        entry = self.rng.choice(entries) if entries else None
        if entry and not entry.menu():
            menu.close()
            entry.trigger()

    def switch_page(self):
        self.user.keys(f"Ctrl+{self.rng.randint(1, 7)}")

    def switch_topic(self):
        self.window.show_topic(self.rng.choice(list(self.window.page.topics)))

    def load(self):
        opener, roll = self.window.session.opener, self.rng.random()
        if roll < 0.45:
            opener.open_preset(self.rng.choice(list(presets.PRESETS)))
        elif roll < 0.65:
            self.window.filing.show(self.rng.choice(list(ODD.values()))())
        else:
            opener.open_source(Source(name=self.rng.choice(["iris", "wine", "digits", "rings", "stripes"])))

    def take_a_lesson(self):
        lesson = self.rng.choice(course())
        self.window.dock.tutor.go(lesson, self.rng.randrange(len(lesson.steps)))

    def change_the_loss(self):
        """Few of the buttons lead to a formula, smoothing or class weights, so go there on purpose."""
        for controls in self.window.page.findChildren(ObjectiveControls):
            if controls.variants.isVisible() and self.rng.random() < 0.5:
                controls.variants.menu().aboutToShow.emit()
                self._choose_from(controls.variants.menu())
            elif controls.variants.isVisible():
                controls._choose("custom")
            if controls.formula.isVisible():
                self.user.click(controls.formula.line)
                controls.formula.line.selectAll()
                self.user.type(self.rng.choice(FORMULAS) * controls.formula.line.hasFocus())

    def press_a_button(self):
        button = self._any(QAbstractButton)
        if isinstance(menu := getattr(button, "menu", lambda: None)(), QMenu):
            menu.aboutToShow.emit()
            self._choose_from(menu)
        else:
            self.user.click(button)

    def drag(self):
        start = self._somewhere(self._any(*self.rng.choice([(Plot,), (Plot,), (Grid,), (QSlider,), (Canvas,)])))
        way = QPoint(self.rng.randint(-80, 80), self.rng.randint(-80, 80))
        self.user.press(start)
        for share in (0.3, 0.5, 0.6, 1) if self.window.page_key == "workbench" else (0.5, 1):
            self.user.move(start + way * share)
        self.in_a_drag()
        self.user.release(start + way)

    def scroll(self):
        self.user.scroll(self._somewhere(self._any(Plot, Grid)), self.rng.randint(-4, 4))

    def type(self):
        self.user.click(self._somewhere(self._any(QLineEdit, Grid)))
        if self.window.focusWidget() and not open_menu():
            self.user.type(self.rng.choice(TYPED))
            self.user.keys("Return")
