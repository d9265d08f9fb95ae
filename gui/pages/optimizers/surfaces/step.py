"""One step taken apart: the update rule with its numbers, the arrows that make up the step, and their values."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy

from losslab.core.analysis.surfaces.parts import Explained, Part, taken_apart
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene.surface_edits import picked_of
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.placement import LabelCache
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import color_of, paint_arrow
from losslab.gui.pages.optimizers.surfaces.controller import PathsController, PathsPanel, name_of
from losslab.gui.panels.side import GROWS
from losslab.gui.state.session import Session

LINE = 18  # unscaled pixels


class Arrow(NamedTuple):
    tail: Floats
    tip: Floats
    row: int  # of the part that it stands for


def _arrows(parts: list[Part]) -> list[Arrow]:
    """Lay the pieces tip to tail, in units of the longest. A direction is drawn as long as the step."""
    step, pieces = parts[-1].values, [part.values for part in parts if part.drawn == "piece"]
    unit = max(float(np.abs(each).max()) for each in (step, *pieces))
    if not 1e-300 < unit < np.inf:
        return []
    arrows, origin, reached = [], np.zeros(2), np.zeros(2)
    for row, (_, values, drawn, _) in enumerate(parts):
        if drawn == "piece":
            arrows.append(Arrow(reached, reached := reached + values / unit, row))
        elif drawn and 0 < (length := np.hypot(*values)) < np.inf:
            arrows.append(Arrow(origin, -values / length * np.hypot(*step / unit), row))
    return [*arrows, Arrow(origin, step / unit, len(parts) - 1)]


class StepPanel(PathsPanel):
    key = "surface-step"

    def __init__(self, session: Session, controller: PathsController) -> None:
        super().__init__(session, controller, "", framed=False)
        self.setProperty(GROWS, True)
        self.explained: Explained | None = None
        self._arrows: list[Arrow] = []
        self._label_cache = LabelCache()
        self.canvas = _Tall(self._draw, least=230)
        self.canvas.setAccessibleName(self.tr("The step, taken apart"))
        self.body.addWidget(self.canvas, 1)

    def refresh(self) -> None:
        method = picked_of(self.scene)
        path = self.paths.get(method)
        if not (self.found and path and path.steps):
            self.explained, self._arrows = None, []
            self.title.setText(self.tr("One step"))
            self.hint.say(self.tr("{name} has taken no step.").format(name=name_of(method)))
        else:
            index = min(self.cursor_on(path), path.steps - 1)
            self.explained = taken_apart(self.found.function, path, index)
            self._arrows = _arrows(self.explained.parts)
            title = self.tr("{name}, from step {before} to {after}")
            self.title.setText(title.format(name=name_of(method), before=index, after=index + 1))
            self.hint.say(worded(self.explained.remark))
        self.canvas.update()

    def _colors(self, parts: list[Part], colors: Colors) -> list[QColor]:
        inks = iter((colors.muted, colors.accent))
        return [
            *(next(inks) if part.drawn else colors.text for part in parts[:-1]),
            color_of(picked_of(self.scene), colors),
        ]

    def _draw(self, painter: Sketch) -> None:
        if not self.explained:
            return
        (rule, parts, _), theme, width = self.explained, painter.theme, painter.bounds.width()
        pitch, inks = theme.px(LINE), self._colors(parts, painter.colors)
        top = pitch * len(rule) + theme.px(8)
        painter.box(QRectF(0, theme.px(2), width, top - theme.px(2)), painter.colors.page)
        for index, line in enumerate(rule):
            type_ = theme.body.fitted(line, width - theme.px(16))
            painter.text(theme.px(8), theme.px(5) + pitch * (index + 0.5), line, type_, painter.colors.text)
        bottom = painter.bounds.height() - pitch * len(parts)
        self._draw_arrows(painter, QRectF(0, top, width, bottom - top), parts, inks)
        for index, (part, ink) in enumerate(zip(parts, inks, strict=True)):
            type_, y = theme.bold if part is parts[-1] else theme.body, bottom + pitch * (index + 0.5)
            values = _pair(part.values)
            painter.text(0, y, type_.elided(worded(part.name), width - type_.width(values) - theme.px(8)), type_, ink)
            painter.text(width, y, values, type_, ink, RIGHT)

    def _draw_arrows(self, painter: Painter, room: QRectF, parts: list[Part], inks: list[QColor]) -> None:
        """Both axes have one scale, so that angles are true."""
        if not self._arrows:
            return
        ends, px = np.array([end for arrow in self._arrows for end in arrow[:2]]), painter.theme.px
        low, high, size = ends.min(axis=0), ends.max(axis=0), np.array([room.width(), room.height()])
        half = size / 2 * ((high - low) / np.maximum(size - (px(110), px(30)), 1)).max()
        across, up = zip(((low + high) / 2 - half).tolist(), ((low + high) / 2 + half).tolist(), strict=True)
        self._label_cache.next_frame()
        chart = Chart(painter.qt, painter.theme, painter.bounds, room, (across, up), self._label_cache)
        for tail, tip, row in reversed(self._arrows):
            paint_arrow(
                chart, tuple(tail.tolist()), tuple(tip.tolist()), inks[row], 3 if row == len(parts) - 1 else 1.8
            )
            if (label := parts[row].label) and (tip != tail).any():
                place = tip if parts[row].drawn == "downhill" else (tail + tip) / 2
                chart.label(place[0], place[1], worded(label), inks[row])
        chart.dot(0, 0, 4.5, painter.colors.text)
        chart.place_labels()

    def numbers(self) -> list[Row]:
        parts = self.explained.parts if self.explained else []
        return [[worded(part.name), *part.values.tolist()] for part in parts]


class _Tall(Canvas):
    """Takes all the height that it is offered."""

    def __init__(self, draw: Callable[[Sketch], None], least: float) -> None:
        super().__init__(draw, height=least, least=least)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)


def _pair(values: Floats) -> str:
    return "({}, {})".format(*("–" if np.isnan(each) else brief(each, 3) for each in values.tolist()))
