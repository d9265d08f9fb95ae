"""The mouse and the keys on a drawing: moving, adding and relabelling points, and turning arrows."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.classifier import moves
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import stepped
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.navigation import STRIDES
from losslab.gui.kit.plane_plot import Grip
from losslab.gui.kit.ranges import round_step, snapped
from losslab.gui.pages.classifier.arrows import Part
from losslab.gui.pages.classifier.drawing import Drawing
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.state.store import Store

Key = Qt.Key
NEIGHBOURS = STRIDES | {Key.Key_PageDown: 1, Key.Key_PageUp: -1}


class Board(Drawing):
    def __init__(self, store: Store, frame: Frame, title: str, original: bool = True) -> None:
        """Points can be moved only in the `original` plane."""
        super().__init__(store, frame, title)
        self._original, plot = original, self.plot
        plot.grip_at, plot.take_key = self._grip_at, self._take_key
        plot.grabbed.connect(self._grab)
        plot.dragged.connect(self._drag)
        plot.nudged.connect(self._nudge)
        store.jumped.connect(self._let_go)
        if original:
            frame.plots.append(plot)
            plot.allow_zoom(x=True, y=True)
            plot.moved.connect(lambda: frame.choose(plot.spans))
            plot.refit.connect(frame.refit)
            plot.doubled.connect(lambda x, y: self.points.add(self._snapped(x, y), self.points.label))

    def _grip_at(self, chart: Chart, point: QPointF) -> Grip | None:
        if tip := self.arrows.tip_at(chart, point):
            return tip
        if (example := self._point_at(chart, point)) is None:
            return self.arrows.line_at(chart, point)
        x, y = self.places[example]
        return (example, QPointF(chart.px(x), chart.py(y))) if self._original else None

    def _grab(self, thing: Part | int) -> None:
        self._held = thing if isinstance(thing, Part) else None
        if isinstance(thing, Part):
            self.store.select(lambda scene: edits.select_weight(scene, Weight(thing.klass, scene.view.weight.column)))
        else:
            self.points.select(thing)
        self.plot.redraw()

    def _let_go(self) -> None:
        self._held = None

    def _snapped(self, x: float, y: float) -> Floats:
        return np.array([snapped(value, span, 500) for value, span in zip((x, y), self.plot.spans, strict=True)])

    def _drag(self, x: float, y: float) -> None:
        self._move(self._snapped(x, y))

    def _nudge(self, across: int, up: int) -> None:
        if self.verdicts:
            start = self.arrows.place_of(self._part) if self._part else self.places[self.points.selected]
            steps = (round_step((high - low) / 200) for low, high in self.plot.spans)
            self._move(np.array(list(map(stepped, start, steps, (across, up)))))

    def _move(self, place: Floats) -> None:
        if self._part:
            with suppress(Refusal):  # the arrow just stays where it was
                self.arrows.move(self._part, place)
        elif self._original:
            self.points.move(place)

    def _take_key(self, key: Key) -> bool:
        if self.store.dragging or not self.verdicts:
            return False
        if key in NEIGHBOURS:
            self._grab(self.points.selected + NEIGHBOURS[key])
        elif key == Key.Key_W:
            parts = [Part(klass, is_tip) for klass in range(len(self.arrows.shown)) for is_tip in (True, False)]
            turns: list[Part | int] = [*parts, self.points.selected]
            self._grab(turns[parts.index(self._part) + 1 if self._part else 0])
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.points.delete()
        elif key in (Key.Key_A, Key.Key_Insert) and self._original:
            self._held = None
            self.points.add(self._snapped(*moves.centre_of(self.plot.spans)), self.points.label)
        elif Key.Key_1 <= key <= Key.Key_9:
            self.points.relabel(key - Key.Key_1)
        else:
            return False
        return True

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        chart, point = self.plot.chart, QPointF(self.plot.viewport().mapFrom(self, event.pos()))
        if chart and self.verdicts and event.reason() == QContextMenuEvent.Reason.Keyboard and self.plot.hasFocus():
            x, y = self.places[self.points.selected]
            point = QPointF(chart.px(x), chart.py(y))
        if self.store.dragging or not (self._original and chart and chart.area.contains(point)):
            super().contextMenuEvent(event)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if (example := self._point_at(chart, point)) is None:
            self.points.fill_additions(menu.addMenu(self.tr("Add a point")), self._snapped(*chart.data_at(point)))
        else:
            self._grab(example)
            self.points.fill_labels(menu)
            add_action(menu, self.tr("Delete"), self.points.delete)
        menu.addSeparator()
        self.fill_menu(menu)
        menu.popup(self.plot.viewport().mapToGlobal(point.toPoint()))
