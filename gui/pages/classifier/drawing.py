"""What the page's plots all draw: points, arrows, the names of the regions, and a key."""

from collections.abc import Container

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.analysis.classifier.regions import Regions
from losslab.core.analysis.classifier.tethers import NO_TETHERS
from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plane_plot import PlanePlot
from losslab.gui.kit.scatter import HALO, radius_for, scatter, stamp
from losslab.gui.kit.spoken import listed
from losslab.gui.kit.theme import type_of
from losslab.gui.pages.classifier.arrows import Arrows, Part
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.points import Points
from losslab.gui.pages.classifier.region_map import name_regions
from losslab.gui.pages.classifier.tethers import paint_tethers
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Link, Store

LEAST_TYPE = 12  # pixels: the key loses its last entries before it gets smaller
MOST_LABELLED = 6  # tethered points: of more, only the selected one has its loss written


class Drawing(Panel):
    def __init__(self, store: Store, frame: Frame, title: str) -> None:
        super().__init__(store, title)
        self.frame, self.points, self.arrows = frame, Points(store, self), Arrows(store, self)
        self.places: Floats = np.zeros((0, 2))
        self.verdicts: Verdicts | None = None
        self.tethers = NO_TETHERS
        self.rings = True  # whether the points that carry loss are ringed
        self._homes: dict[int, Floats] = {}  # of the regions' names, which hold still through a drag if they can
        self._held: Part | None = None  # what the mouse and the arrow keys move, if not the selected point
        self.plot = plot = self.wired(PlanePlot(self._draw, title))
        plot.navigation.describe, plot.navigation.place = self._describe, self._place
        plot.footroom, plot.headroom = 18, 4
        plot.resized.connect(self.catch_up)
        self.body.addWidget(plot, 1)

    @property
    def _part(self) -> Part | None:
        return self._held if self._held and self._held.klass < len(self.arrows.shown) else None

    @property
    def _hovered_class(self) -> int | None:
        link, labels = self.store.link, self.scene.raw_examples.y
        return int(labels[link.example]) if link and link.example < len(labels) else None

    @property
    def margins(self) -> Container[int]:
        """The classes whose margin is on show: all on request, and otherwise that of the point under the mouse."""
        if self.scene.views.classifier.margins:
            return range(len(self.scene.classes))
        return () if self._hovered_class is None else (self._hovered_class,)

    def follow(self) -> None:
        hint = self.hint.text
        super().follow()
        if hint != self.hint.text:
            self.hint.shrink()

    def catch_up(self) -> None:
        """Refresh for a reason of the panel's own: a new size, or an answer from the worker."""
        if self.isVisible():
            self.frame.follow()  # the page may not have heard of the latest edit yet
            if self.frame.obstacle is None:
                self.refresh()

    def paint_ground(self, chart: Chart) -> None:
        raise NotImplementedError

    def regions(self) -> Regions | None:
        """Return those on show."""
        raise NotImplementedError

    def key_lines(self) -> list[tuple[str, int | None, bool]]:
        """Return the lines to explain: a name, the class whose colour it has, and whether it is dashed."""
        return []

    def show_plane(self, verdicts: Verdicts) -> None:
        names = [self.frame.titled(self.scene.raw_examples.features[axis]) for axis in self.frame.plane.axes]
        self.places, self.verdicts = self.frame.places, verdicts
        self.plot.x_title, self.plot.y_title, self.plot.y_ticks = names[0], "".join(names[1:]), len(names) == 2
        self.plot.redraw(*self.frame.spans(self.plot))

    def _describe(self) -> str:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.raw_examples):
            return ""
        classes = self.scene.classes
        tally, right = self.tr("{name}: {right} of {count} right"), verdicts.labels == verdicts.predictions
        tallies = (
            tally.format(name=name, right=right[verdicts.labels == klass].sum(), count=(verdicts.labels == klass).sum())
            for klass, name in enumerate(classes)
        )
        return listed(tallies)

    def _place(self) -> str:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.raw_examples):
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
        own, classes = self.scene.raw_examples, self.scene.classes
        columns = own.names, self.places.tolist(), verdicts.labels, verdicts.predictions, verdicts.losses.tolist()
        rows: list[Row] = [["example", self.plot.x_title, self.plot.y_title, "label", "prediction", "loss"]]
        for name, (x, y), label, prediction, loss in zip(*columns, strict=True):
            rows.append([name, x, y, classes[label], classes[prediction], loss])
        return rows

    def _draw(self, chart: Chart) -> None:
        if (verdicts := self.verdicts) is None or len(self.places) != len(self.scene.raw_examples):
            return
        chart.qt.setClipRect(chart.area.toRect())
        self.paint_ground(chart)
        glimpsed = None if self.store.dragging else self._hovered_class
        self.arrows.paint(chart, self._held, glimpsed)
        paint_tethers(chart, self.tethers, self.places, verdicts.labels)
        if regions := self.regions():
            taken = np.vstack([self.places, self.tethers.ends, *(arrow.tip for arrow in self.arrows.shown)])
            if not ((self.store.dragging or self.plot.panning) and regions.holds(self._homes)):
                self._homes = regions.homes(taken)
            name_regions(chart, self._homes, self.scene.classes, taken)
        ringed = verdicts.costly & self.rings
        ringed[self.tethers.examples] = False
        scatter(chart, self.places, verdicts.labels, verdicts.predictions, ringed, len(self.scene.classes))
        if len(self.places) <= 40:
            for x, y in self.places.tolist():
                chart.keep_clear(x, y, 9)
        hovered = [self.store.link.example] if self.store.link else []
        singled = [] if chart.theme.figure and not self.tells_of_selected else [self.points.selected, *hovered]
        for example in dict.fromkeys(singled):
            self._single_out(chart, verdicts, example)
        if len(tethered := set(self.tethers.examples.tolist())) <= MOST_LABELLED:
            for example in sorted(tethered - set(singled)):
                x, y = self.places[example].tolist()
                if chart.shows(x, y):
                    chart.label(x, y, self._loss_text(verdicts, example), chart.colors.alarm)
        self.arrows.paint_heads(chart, self._held, glimpsed)
        chart.locate(lambda point: None if (example := self._point_at(chart, point)) is None else Link(example))
        chart.clip(False)
        self._draw_key(chart, verdicts, ringed)

    @property
    def tells_of_selected(self) -> bool:
        """Whether the picture is about the selected point, so that even a figure must ring it."""
        return False

    def _loss_text(self, verdicts: Verdicts, example: int) -> str:
        return self.tr("loss {loss}").format(loss=fixed(verdicts.losses[example]))

    def _single_out(self, chart: Chart, verdicts: Verdicts, example: int) -> None:
        if example < len(self.places) and chart.shows(*(place := self.places[example].tolist())):
            x, y, reach = place[0], place[1], HALO * radius_for(len(self.places)) + 3
            label, fill = int(verdicts.labels[example]), int(verdicts.predictions[example])
            at = QPointF(chart.px(x), chart.py(y))
            stamp(chart.qt, chart.theme, at, label, fill, False, radius_for(len(self.places)))  # on top
            chart.disc(at.x(), at.y(), reach, None, chart.colors.accent)
            chart.keep_clear(x, y, reach)
            text = self._loss_text(verdicts, example)
            covered = (abs(chart.px(self.places[:, 0]) - at.x()) < 0.5) & (
                abs(chart.py(self.places[:, 1]) - at.y()) < 0.5
            )
            if (count := int(covered.sum())) > 1:
                text = self.tr("{loss} (1 of {count} points here)").format(loss=text, count=count)
            chart.label(x, y, text, chart.colors.accent)

    def _draw_key(self, chart: Chart, verdicts: Verdicts, rings: Flags) -> None:
        theme, colors, least = chart.theme, chart.colors, brief(verdicts.threshold)
        marks = [(self.tr("misclassified"), 1, False)] * (verdicts.right < len(verdicts.labels))
        strokes = [
            (name, colors.text if klass is None else colors.of(klass), dashed)
            for name, klass, dashed in self.key_lines()
        ]
        if len(self.tethers.examples):
            strokes.insert(
                0, (self.tr("loss > {least}: the way to its margin").format(least=least), colors.alarm, False)
            )
        if rings.any() or (self.rings and not len(self.tethers.examples)):
            marks.append((self.tr("loss > {least}").format(least=least), 0, True))
        text = "".join(entry[0] for entry in (*marks, *strokes))
        type_ = theme.small.fitted(text, chart.bounds.width() - theme.px(31) * (len(marks) + len(strokes)))
        type_ = type_of(max(LEAST_TYPE, type_.pixels), False)
        x, y = 0.0, chart.bounds.bottom() - theme.px(9)
        for name, fill, ringed in marks:
            stamp(chart.qt, theme, QPointF(x + theme.px(8), y), 0, fill, ringed, 3.6 if ringed else 5)
            x += theme.px(31) + chart.text(x + theme.px(20), y, name, type_, colors.muted)
        for name, color, dashed in strokes:
            if x + theme.px(20) + type_.width(name) > chart.bounds.right():
                break
            chart.pen(color, 1 if dashed else 2, dashed)
            chart.qt.drawLine(QPointF(x, y), QPointF(x + theme.px(15), y))
            x += theme.px(31) + chart.text(x + theme.px(20), y, name, type_, colors.muted)

    def _point_at(self, chart: Chart, point: QPointF) -> int | None:
        if len(self.places) != len(self.scene.raw_examples):
            return None
        distances = np.hypot(chart.px(self.places[:, 0]) - point.x(), chart.py(self.places[:, 1]) - point.y())
        distances[self.points.selected] -= 0.5  # of points that coincide, the selected one is on top
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= chart.theme.px(radius_for(len(self.places)) + 4) else None
