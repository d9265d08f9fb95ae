"""What the page's plots all draw: points, arrows, the names of the regions, and a key."""

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.analysis.classifier.regions import Regions
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plane_plot import PlanePlot
from losslab.gui.kit.scatter import HALO, radius_for, scatter, stamp
from losslab.gui.kit.spoken import listed
from losslab.gui.pages.classifier.arrows import Arrows, Part
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.points import Points
from losslab.gui.pages.classifier.terrain import name_regions
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Link, Store


class Drawing(Panel):
    def __init__(self, store: Store, frame: Frame, title: str) -> None:
        super().__init__(store, title)
        self.frame, self.points, self.arrows = frame, Points(store, self), Arrows(store, self)
        self.places: Floats = np.zeros((0, 2))
        self.verdicts: Verdicts | None = None
        self._held: Part | None = None  # what the mouse and the arrow keys move, if not the selected point
        self.plot = plot = self.wired(PlanePlot(self._draw, title))
        plot.navigation.describe, plot.navigation.place = self._describe, self._place
        plot.footroom, plot.headroom = 18, 4
        plot.resized.connect(self.catch_up)
        self.body.addWidget(plot, 1)

    @property
    def _part(self) -> Part | None:
        return self._held if self._held and self._held.klass < len(self.arrows.shown) else None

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
        self.arrows.paint(chart, self._held)
        if regions := self.regions():
            name_regions(
                chart,
                regions,
                self.scene.classes,
                np.vstack([self.places, *(arrow.tip for arrow in self.arrows.shown)]),
            )
        scatter(chart, self.places, verdicts.labels, verdicts.predictions, verdicts.costly, len(self.scene.classes))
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
            stamp(chart.qt, chart.theme, at, label, fill, False, radius_for(len(self.places)))  # on top
            chart.disc(at.x(), at.y(), reach, None, chart.colors.accent)
            chart.keep_clear(x, y, reach)
            text = self.tr("loss {loss}").format(loss=fixed(verdicts.losses[example]))
            covered = (abs(chart.px(self.places[:, 0]) - at.x()) < 0.5) & (
                abs(chart.py(self.places[:, 1]) - at.y()) < 0.5
            )
            if (count := int(covered.sum())) > 1:
                text = self.tr("{loss} (1 of {count} points here)").format(loss=text, count=count)
            chart.label(x, y, text, chart.colors.accent)

    def _draw_key(self, chart: Chart, verdicts: Verdicts) -> None:
        theme, colors = chart.theme, chart.colors
        marks = [
            (self.tr("wrong (fill: the prediction)"), 1, False),
            (self.tr("loss > {least}").format(least=brief(verdicts.threshold)), 0, True),
        ]
        strokes = self.key_lines()
        text = "".join(entry[0] for entry in (*marks, *strokes))
        type_ = theme.small.fitted(text, chart.bounds.width() - theme.px(31) * (len(marks) + len(strokes)))
        x, y = 0.0, chart.bounds.bottom() - theme.px(9)
        for name, fill, ringed in marks:
            stamp(chart.qt, theme, QPointF(x + theme.px(8), y), 0, fill, ringed, 3.6 if ringed else 5)
            x += theme.px(31) + chart.text(x + theme.px(20), y, name, type_, colors.muted)
        for name, klass, dashed in strokes:
            chart.pen(colors.text if klass is None else colors.of(klass), 1 if dashed else 1.6, dashed)
            chart.qt.drawLine(QPointF(x, y), QPointF(x + theme.px(15), y))
            x += theme.px(31) + chart.text(x + theme.px(20), y, name, type_, colors.muted)

    def _point_at(self, chart: Chart, point: QPointF) -> int | None:
        if len(self.places) != len(self.scene.raw_examples):
            return None
        distances = np.hypot(chart.px(self.places[:, 0]) - point.x(), chart.py(self.places[:, 1]) - point.y())
        distances[self.points.selected] -= 0.5  # of points that coincide, the selected one is on top
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= chart.theme.px(radius_for(len(self.places)) + 4) else None
