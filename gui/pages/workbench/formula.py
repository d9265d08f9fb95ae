"""The formula strip: the selected example's loss and the total, with the live numbers in."""

import math
from itertools import groupby
from operator import attrgetter

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from losslab.core.analysis.underflow import loss_text
from losslab.core.analysis.workbench.formula import Part, example_formula, total_formula
from losslab.core.base.files import Row
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, Type, theme_of, type_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Link, Store

# How many terms of each formula to write out: the first pair that fits is used.
DETAIL = ((10, 9), (10, 0), (6, 0), (4, 0), (3, 0), (2, 0), (1, 0))
LINE, NARROW = 28, 820  # unscaled pixels: a narrower strip gives each formula a line
LARGE_DETAIL, LONG_LINE = 4, 16  # terms, and letters
TALL = 4  # lines; with this much room the formulas are written large, a line for each "="


class FormulaStrip(Panel):
    key = "formula"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.setAccessibleName(self.tr("The calculation"))
        self._detail, self._zoom = 0, math.inf
        self._room = 0, False
        self.title.hide()
        self.hint.hide()
        self.canvas = self.wired(Canvas(self._draw, height=LINE))
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.canvas.navigation.describe = self._describe
        self.canvas.navigation.walk(self._name_of)
        self.heading.insertWidget(0, self.canvas, 1000)
        self.body.setContentsMargins(13, 4, 11, 4)

    def subject(self) -> object:
        return self.numbers_and_names()

    def refresh(self) -> None:
        px = theme_of(self).px
        room = px(2 * LINE - 4 if self.width() < px(NARROW) else LINE), self.height() > px(TALL * LINE)
        if room != self._room:  # aligning lays the whole window out again
            self._room = least, tall = room
            self.canvas.setMinimumHeight(least)
            self.heading.setAlignment(self.more, Qt.AlignmentFlag.AlignTop if tall else Qt.AlignmentFlag.AlignVCenter)
        self.canvas.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _draw(self, painter: Sketch) -> None:
        scene, theme, link = self.scene, painter.theme, self.store.link
        example = (
            link.example
            if link and link.klass is not None and link.example < len(scene.examples)
            else scene.view.example
        )
        name = theme.small.elided(scene.examples.names[example], theme.px(120))
        if painter.bounds.height() > theme.px(TALL * LINE):
            self._draw_large(painter, example, name)
            return
        lead = theme.large.width("L") + theme.small.width(name) + 1
        two_lines = painter.bounds.height() > theme.px(LINE + 8)
        if not (self.store.dragging or self.store.running):
            self._detail = 0  # in a movement it only ever gets briefer, so that it does not flicker
        for self._detail in range(self._detail, len(DETAIL)):  # noqa: B020
            terms, losses = DETAIL[self._detail]
            own = [Part(" = "), *example_formula(scene, example, terms)]
            total = [Part("L = "), *total_formula(scene, losses)]
            widths = _width(theme, own), _width(theme, total)
            needed = max(lead + widths[0], widths[1]) + 6 if two_lines else lead + sum(widths) + theme.px(30)
            crowding = needed / painter.bounds.width()
            if crowding <= 1:
                break
        shrink, middle = min(1.0, 1 / crowding), theme.px(LINE) / 2
        x = painter.text(0, middle, "L", theme.large, painter.colors.text)
        painter.text(x, middle + theme.px(4), name, theme.small, painter.colors.text)
        self._write(painter, lead, middle, own, shrink)
        left = 0 if two_lines else painter.bounds.right() - widths[1] * shrink - 4
        self._write(painter, left, painter.bounds.height() - middle, total, shrink)

    def _draw_large(self, painter: Sketch, example: int, name: str) -> None:
        theme, bounds, color = painter.theme, painter.bounds, painter.colors.text
        own, total = example_formula(self.scene, example, LARGE_DETAIL), total_formula(self.scene, LARGE_DETAIL)
        rows = [*_broken(own), [], *_broken(total)]
        lead = theme.large.width("L") + 0.7 * theme.large.width(name) + 2
        widest = lead + max(_width(theme, parts) for parts in rows)
        zoom = min(0.96 * bounds.width() / widest, bounds.height() / (len(rows) * theme.px(LINE)))
        if self.store.dragging or self.store.running:
            zoom = min(zoom, self._zoom)  # in a movement it only ever shrinks, so that it does not flicker
        self._zoom, pitch = zoom, zoom * theme.px(LINE)
        left, top = (bounds.width() - zoom * widest) / 2, (bounds.height() - pitch * (len(rows) - 1)) / 2
        large, _ = _types(theme, zoom)
        x = left + painter.text(left, top, "L", large, color)
        painter.text(x, top + pitch / 7, name, type_of(int(0.7 * large.pixels), False), color)
        painter.text(left, top + pitch * (rows.index([]) + 1), "L", large, color)
        for index, parts in enumerate(rows):
            self._write(painter, left + zoom * lead, top + index * pitch, parts, zoom)

    def _write(self, painter: Sketch, x: float, y: float, parts: list[Part], shrink: float) -> None:
        colors, half = painter.colors, painter.theme.px(12) * max(1.0, shrink)
        types, start = _types(painter.theme, shrink), x
        for part in parts:
            width = types[part.result].width(part.text)
            if part.example is not None:
                box = QRectF(x - 2, y - half, width + 4, 2 * half)
                painter.spot(box, Link(part.example, part.klass))
                if self.store.lights(part.example, part.klass):
                    painter.box(box, colors.glow, radius=4)
            x += width
        for (klass, result), run in groupby(parts, attrgetter("klass", "result")):  # one call for each style
            color = colors.text if klass is None else colors.of(klass)
            start += painter.text(start, y, "".join([part.text for part in run]), types[result], color)

    def _name_of(self, link: Link) -> str:
        scene, name = self.scene, self.scene.examples.names[link.example]
        if link.klass is None:
            return told(name, loss_text(scene, link.example))
        return told(name, self.tr("the {name} term").format(name=scene.classes[link.klass]))

    def _describe(self) -> str:
        scene = self.scene
        own, total = example_formula(scene, scene.view.example, DETAIL[0][0]), total_formula(scene, DETAIL[0][1])
        leads = (f"L({scene.examples.names[scene.view.example]}) = ", "L = ")
        return lines(
            lead + "".join(each.text for each in parts) for lead, parts in zip(leads, (own, total), strict=True)
        )

    def numbers(self) -> list[Row]:
        result = self.scene.result
        return [
            *zip(self.scene.examples.names, result.losses.tolist(), strict=True),
            (self.tr("data loss"), result.data_loss),
            (self.tr("penalty"), result.penalty),
            (self.tr("total"), result.total),
        ]


def _broken(parts: list[Part]) -> list[list[Part]]:
    """Break a formula into lines: at each "=", and at a "+" once a line is long."""
    rows = [[Part(" = ")]]
    for part in parts:
        long = sum(len(each.text) for each in rows[-1]) > LONG_LINE
        if part.text.startswith(" = ") or (long and part.text.startswith(" + ")):
            rows.append([])
        rows[-1].append(part)
    return rows


def _types(theme: Theme, shrink: float = 1.0) -> tuple[Type, Type]:
    """Return the types of the working and of the result."""
    pixels = int(theme.large.pixels * shrink)
    return type_of(pixels, False), type_of(pixels, True)


def _width(theme: Theme, parts: list[Part]) -> float:
    types = _types(theme)
    return sum([types[part.result].width(part.text) for part in parts])
