"""The scores of a classifier of pictures: a row of examples to choose from, and a bar for each class."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from losslab.core.analysis.workbench.scores import ranked_classes, readable_scores
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import fixed
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.ranges import Span, SteadyRange, snapped
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend
from losslab.gui.panels.tables import SceneSheet
from losslab.gui.panels.thumbnails import draw_example
from losslab.gui.state.store import Link

THUMBNAIL, LEAST_ROW, MOST = 38, 13, 10  # unscaled pixels, and the most bars


class ScoreBars(Canvas):
    def __init__(self, sheet: SceneSheet) -> None:
        super().__init__(self._draw_all, height=THUMBNAIL + 4 + MOST * 16, least=THUMBNAIL + 4 + MOST * LEAST_ROW)
        self._sheet, self._store = sheet, sheet.store
        self._range, self._track = SteadyRange(), (0.0, 1.0)
        self._ranked: list[int] = []
        self._rows: list[int] = []
        self._scores: Floats = np.zeros(0)
        self.dragged.connect(self._drag_score)
        self.navigation.walk(lambda link: self._store.scene.examples.names[link.example])

    def refresh(self) -> None:
        scene, store = self._store.scene, self._store
        scores = self._scores = readable_scores(scene)
        if not store.dragging or len(self._ranked) != len(scores):
            self._ranked = ranked_classes(scene)
        needed = min(-1.0, 1.1 * float(scores.min())), max(1.0, 1.1 * float(scores.max()))
        self._range.fit(needed, (store.document, scene.view.example), store.dragging, not store.running)
        self.update()

    def _drag_score(self, handle: int, x: float, _: float) -> None:
        score = snapped(float(np.interp(x, self._track, self._range.span)), self._range.span, 40)
        with suppress(Refusal):  # the score just stops at its limit
            self._sheet.set_value(self._store.scene.view.example, self._rows[handle], score, nudge=True)

    def _draw_all(self, painter: Sketch) -> None:
        px, bounds = painter.theme.px, painter.bounds
        self._draw_examples(painter)
        top = px(THUMBNAIL + 4)
        self._rows = sorted(self._ranked[:MOST])
        self._track = px(104), bounds.right() - px(58)
        pitch = (bounds.height() - top) / max(1, len(self._rows))
        for index, klass in enumerate(self._rows):
            self._draw_bar(painter, klass, QRectF(0, top + index * pitch, bounds.width(), pitch), self._range.span)

    def _draw_examples(self, painter: Sketch) -> None:
        """The selected example stays near the middle, so that clicks walk through them all."""
        scene, side = self._store.scene, painter.theme.px(THUMBNAIL)
        if not scene.data or scene.examples.rows is None:
            return
        count, total = max(1, int(painter.bounds.width() / side)), len(scene.examples)
        first = max(0, min(scene.view.example - count // 2, total - count))
        for place, example in enumerate(range(total)[first : first + count]):
            box = QRectF(place * side, 0, side, side)
            if example == scene.view.example:
                painter.box(box, painter.colors.accent, radius=4)
            draw_example(painter, box.adjusted(3, 3, -3, -3), scene.data, int(scene.examples.rows[example]))
            painter.spot(box, Link(example))

    def _draw_bar(self, painter: Sketch, klass: int, row: QRectF, span: Span) -> None:
        scene, theme, colors, y = self._store.scene, painter.theme, painter.colors, row.center().y()
        example = scene.view.example
        score, right = float(self._scores[klass]), klass == scene.examples.y[example]
        if right or self._store.lights(example, klass):
            painter.qt.fillRect(row, colors.wash if right else colors.glow)
        type_, (zero, end) = theme.small_bold if right else theme.small, np.interp([0, score], span, self._track)
        painter.name(2, y, scene.classes[klass], type_, klass, theme.px(100))
        bar = QRectF(zero, row.top() + 2, end - zero, row.height() - 4).normalized()
        painter.qt.fillRect(bar, blend(colors.of(klass), colors.card, 1 if right else 0.5))
        painter.qt.fillRect(QRectF(end - 1, row.top() + 1, 3, row.height() - 2), colors.of(klass))
        painter.text(row.right() - 2, y, fixed(score), type_, colors.text, RIGHT)
        painter.link(row.contains, Link(example, klass))
        painter.handles.append((bar.adjusted(-8, -2, 8, 2), QPointF(end, y)))
