"""A row of examples to pick from."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.scene import recipes
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import MenuButton, add_action, button, row
from losslab.gui.kit.spots import Sketch
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.panels.thumbnails import draw_example
from losslab.gui.state.store import Store

HEIGHT = 58  # unscaled pixels


class ExampleStrip(QWidget):
    def __init__(self, store: Store, controller: MetricsController) -> None:
        super().__init__()
        self._store, self._controller = store, controller
        self._titles = {"mistakes": self.tr("Mistakes"), "right": self.tr("Right answers")}
        self._kind, self._first = "mistakes", 0
        self._selected: int | None = None
        self.rows: list[int] = []  # of the data set
        self.tiles: dict[int, QRectF] = {}
        self.kind = MenuButton(self._titles[self._kind], self._fill_kinds, name=self.tr("Examples"))
        self.canvas = Canvas(self._draw, height=HEIGHT)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.picked.connect(lambda picked: store.select(partial(recipes.with_example, row=picked)))
        self.canvas.navigation.walk(self._name_of)
        self.others = button(self.tr("Others"), self._turn, "small")
        self.setLayout(row(self.kind, self.canvas, self.others))

    def _fill_kinds(self, menu: QMenu) -> None:
        for kind, title in self._titles.items():
            add_action(menu, title, partial(self._choose, kind), kind == self._shown, bool(len(self._pools[kind])))

    def _choose(self, kind: str) -> None:
        self._kind, self._first = kind, 0
        self.refresh()

    def _turn(self) -> None:
        self._first += len(self.tiles)
        self.refresh()

    def refresh(self) -> None:
        scene, marks = self._store.scene, self._controller.marks
        assert scene.examples.rows is not None
        selected = int(scene.examples.rows[scene.view.example])
        wrong = marks.guesses != marks.y
        self._pools = {"mistakes": marks.rows[wrong], "right": marks.rows[~wrong]}
        self._shown = next(kind for kind in (self._kind, *self._pools) if len(self._pools[kind]))
        self.kind.show_choice(self._titles[self._shown])
        rows = self._pools[self._shown]
        if selected != self._selected and selected not in self.tiles and selected in rows:
            self._first = int(np.argmax(rows == selected))
        self._selected = selected
        self._first *= self._first < len(rows)
        self.rows = rows[self._first :].tolist()
        self.canvas.update()

    def _name_of(self, picked: int) -> str:
        marks, classes = self._controller.marks, self._store.scene.classes
        index = int(np.argmax(marks.rows == picked))
        text = self.tr("Example {number}: {truth} taken for {guess}")
        return text.format(number=picked + 1, truth=classes[marks.y[index]], guess=classes[marks.guesses[index]])

    def _draw(self, painter: Sketch) -> None:
        data, pitch, inset = self._store.scene.data, painter.bounds.height(), painter.theme.px(4)
        self.tiles = {}
        if data is None:
            return
        for place, each in enumerate(self.rows[: int(painter.bounds.width() // pitch)]):
            tile = self.tiles[each] = QRectF(place * pitch, 0, pitch, pitch)
            draw_example(painter, tile.adjusted(inset, inset, -inset, -inset), data, each)
            painter.spot(tile, each)
            if each == self._selected:
                painter.box(tile.adjusted(1.5, 1.5, -1.5, -1.5), None, painter.colors.accent, 2.5)
