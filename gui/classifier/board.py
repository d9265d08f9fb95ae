"""What the page's plots have in common: points with a key, and the mouse and keyboard on them."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from losslab.core import edits
from losslab.core.arrays import Floats
from losslab.core.classifier import moves
from losslab.core.classifier.plane import Verdicts
from losslab.core.files import Row
from losslab.core.messages import Refusal
from losslab.core.numerals import brief, fixed, stepped
from losslab.core.scene import Weight
from losslab.gui.classifier.arrows import Arrows, Part
from losslab.gui.classifier.frame import Frame
from losslab.gui.classifier.points import Points
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.guide import STRIDES
from losslab.gui.kit.plane_plot import Grip, PlanePlot
from losslab.gui.kit.ranges import round_step, snapped
from losslab.gui.kit.scatter import HALO, radius_for, scatter, stamp
from losslab.gui.kit.spoken import listed
from losslab.gui.panel import Panel
from losslab.gui.store import Link, Store

Key = Qt.Key
NEIGHBOURS = STRIDES | {Key.Key_PageDown: 1, Key.Key_PageUp: -1}


class Card(Panel):
    """A panel that the page shows only when it applies."""

    def alone(self) -> Panel:
        self.setHidden(False)
        return self


class Board(Card):
    def __init__(self, store: Store, frame: Frame, title: str, original: bool = True) -> None:
        """Points can be moved only in the `original` plane."""
        super().__init__(store, title)
        self.frame, self._original = frame, original
        self.points, self.arrows = Points(store, self), Arrows(store, self)
        self.places: Floats = np.zeros((0, 2))
        self.verdicts: Verdicts | None = None
        self._held: Part | None = None  # what the mouse and the arrow keys move, if not the selected point
        self.plot = plot = self.wired(PlanePlot(self._draw, title))
        plot.guide.describe, plot.guide.place = self._describe, self._place
        plot.footroom, plot.headroom = 18, 4
        plot.grip_at, plot.take_key = self._grip_at, self._take_key
        plot.grabbed.connect(self._grab)
        plot.dragged.connect(self._drag)
        plot.nudged.connect(self._nudge)
        plot.resized.connect(self.catch_up)
        store.jumped.connect(self._let_go)
        self.body.addWidget(plot, 1)
        if original:
            frame.plots.append(plot)
            plot.allow_zoom(x=True, y=True)
            plot.moved.connect(lambda: frame.choose(plot.spans))
            plot.refit.connect(frame.refit)
            plot.doubled.connect(lambda x, y: self.points.add(self._snapped(x, y), self.points.label))

    def follow(self) -> None:
        hint = self.hint.text
        super().follow()
        if hint != self.hint.text:
            self.hint.shrink()

    def catch_up(self) -> None:
        """Refresh for a reason of the panel's own: a new size, or an answer from the worker."""
        if self.isVisible() and self.frame.obstacle is None and len(self.frame.places) == len(self.scene.own):
            self.refresh()

    def paint_ground(self, chart: Chart) -> None:
        raise NotImplementedError

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        """Return the lines to explain: a name, the class whose colour it has, and whether it is dashed."""
        return []

    def show_plane(self, verdicts: Verdicts) -> None:
        names = [self.frame.titled(self.scene.own.features[axis]) for axis in self.frame.plane.axes]
        self.places, self.verdicts = self.frame.places, verdicts
        self.plot.x_title, self.plot.y_title, self.plot.y_ticks = names[0], "".join(names[1:]), len(names) == 2
        self.plot.redraw(*self.frame.spans(self.plot))

    def _describe(self) -> str:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.own):
            return ""
        classes = self.scene.classes
        tally, right = self.tr("{name}: {right} of {count} right"), verdicts.labels == verdicts.predictions
        tallies = (
            tally.format(name=name, right=right[verdicts.labels == klass].sum(), count=(verdicts.labels == klass).sum())
            for klass, name in enumerate(classes)
        )
        return listed(tallies)

    def _place(self) -> str:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.own):
            return ""
        classes, selected = self.scene.classes, self.points.selected
        if part := self._part:
            text = self.tr("Holding the arrow of {name}") if part.is_tip else self.tr("Holding the line of {name}")
            return text.format(name=classes[part.klass])
        return self.tr("Selected: point {number} at ({x}, {y}), labelled {label}, taken for {guess}").format(
            number=selected + 1,
            x=brief(self.places[selected, 0]),
            y=brief(self.places[selected, 1]),
            label=classes[verdicts.labels[selected]],
            guess=classes[verdicts.predictions[selected]],
        )

    def numbers(self) -> list[Row]:
        if (verdicts := self.verdicts) is None:
            return []
        own, classes = self.scene.own, self.scene.classes
        columns = own.names, self.places.tolist(), verdicts.labels, verdicts.predictions, verdicts.losses.tolist()
        rows: list[Row] = [["example", self.plot.x_title, self.plot.y_title, "label", "prediction", "loss"]]
        for name, (x, y), label, prediction, loss in zip(*columns, strict=True):
            rows.append([name, x, y, classes[label], classes[prediction], loss])
        return rows

    def _draw(self, chart: Chart) -> None:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.own):
            return
        chart.painter.setClipRect(chart.area.toRect())
        self.paint_ground(chart)
        self.arrows.paint(chart, self._held)
        scatter(chart, self.places, verdicts.labels, verdicts.predictions, verdicts.costly)
        if len(self.places) <= 40:
            for x, y in self.places.tolist():
                chart.keep_clear(x, y, 9)
        hovered = [self.store.link.example] if self.store.link else []
        for example in dict.fromkeys([self.points.selected, *hovered]):
            self._single_out(chart, verdicts, example)
        self.arrows.paint_heads(chart, self._held)
        chart.locate(lambda point: None if (example := self._point_at(chart, point)) is None else Link(example))
        chart.clip(False)
        self._draw_key(chart, verdicts)

    def _single_out(self, chart: Chart, verdicts: Verdicts, example: int) -> None:
        if example < len(self.places) and chart.shows(*(place := self.places[example].tolist())):
            x, y, reach = place[0], place[1], HALO * radius_for(len(self.places)) + 3
            label, fill = int(verdicts.labels[example]), int(verdicts.predictions[example])
            at = QPointF(chart.px(x), chart.py(y))
            stamp(chart.painter, chart.look, at, label, fill, False, radius_for(len(self.places)))  # on top
            chart.disc(at.x(), at.y(), reach, None, chart.colors.accent)
            chart.keep_clear(x, y, reach)
            text = self.tr("loss {loss}").format(loss=fixed(verdicts.losses[example]))
            chart.label(x, y, text, chart.colors.accent)

    def _draw_key(self, chart: Chart, verdicts: Verdicts) -> None:
        look, colors = chart.look, chart.colors
        marks = [
            (self.tr("outline: label, fill: prediction"), 1, False),
            (self.tr("loss > {least}").format(least=brief(round(verdicts.threshold, 2))), 0, True),
        ]
        strokes = self.key_lines()
        text = "".join(entry[0] for entry in (*marks, *strokes))
        type_ = look.small.fitted(text, chart.bounds.width() - look.px(31) * (len(marks) + len(strokes)))
        x, y = 0.0, chart.bounds.bottom() - look.px(9)
        for name, fill, ringed in marks:
            stamp(chart.painter, look, QPointF(x + look.px(8), y), 0, fill, ringed, 3.6 if ringed else 5)
            x += look.px(31) + chart.text(x + look.px(20), y, name, type_, colors.muted)
        for name, klass, dashed in strokes:
            chart.pen(colors.text if klass is None else colors.of(klass), 1 if dashed else 1.6, dashed)
            chart.painter.drawLine(QPointF(x, y), QPointF(x + look.px(15), y))
            x += look.px(31) + chart.text(x + look.px(20), y, name, type_, colors.muted)

    def _point_at(self, chart: Chart, point: QPointF) -> int | None:
        if len(self.places) != len(self.scene.own):
            return None
        distances = np.hypot(chart.px(self.places[:, 0]) - point.x(), chart.py(self.places[:, 1]) - point.y())
        distances[self.points.selected] -= 0.5  # of points that coincide, the selected one is on top
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= chart.look.px(radius_for(len(self.places)) + 4) else None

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

    @property
    def _part(self) -> Part | None:
        return self._held if self._held and self._held.klass < len(self.arrows.shown) else None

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
