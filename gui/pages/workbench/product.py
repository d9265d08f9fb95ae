"""W x + b as a picture, with one class's score worked out under it."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from losslab.core.analysis.workbench.scores import on_pictures, ranked_classes, readable_scores, worked_score
from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief, short, stepped
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.damage import Damage, Part
from losslab.gui.kit.grid import PIXELS_PER_STEP
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import draw_picture
from losslab.gui.kit.sheet import Sheet
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Type, blend, theme_of, type_of
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.scores import ScoresSheet
from losslab.gui.panels.signed_pictures import limit_of, weights_picture
from losslab.gui.state.store import Link

LEAST_ROW, LEAST_CELL, SIGN, NAMES = 24, 54, 0.55, 1.3  # unscaled pixels; the last two are widths in cells


class Number(NamedTuple):
    """A cell of one of the page's tables, where it can also be typed."""

    sheet: Sheet
    row: int
    column: int

    def text(self) -> str:
        return short(float(self.sheet.value(self.row, self.column)))


class ProductPanel(Panel):
    key = "product"

    def __init__(self, scores: ScoresSheet, weights: Sheet, examples: Sheet) -> None:
        super().__init__(scores.store, "")
        self._scores, self._weights, self._examples = scores, weights, examples
        self.title.setText(self.tr("From features to scores"))
        self.canvas = self.wired(Canvas(self._draw))
        self.canvas.setMinimumWidth(360)
        self.canvas.dragged.connect(self._drag)
        self.canvas.navigation.walk(lambda link: worked_score(self.scene, link.klass, 8))
        self.body.addWidget(self.canvas, 1)
        self._ranked: list[int] = []
        self._handles: list[Number] = []
        self._cells: list[tuple[QRectF, Number]] = []  # as they were last painted
        self._layout: object = None
        self._sum_box, self._damage = QRectF(), Damage()
        self._start: tuple[float, float] | None = None  # the value and the step of the number being dragged

    def subject(self) -> object:
        return self.numbers_and_names()

    def refresh(self) -> None:
        if not self.store.dragging:
            self._start = None
        if not self.store.dragging or len(self._ranked) != len(self.scene.classes):
            self._ranked = ranked_classes(self.scene)
        if on_pictures(self.scene):
            self.hint.say(self.tr("Multiply a class's template by the example, place by place, and add it all up."))
        else:
            self.hint.say(self.tr("Each row of W makes one score. Point at a row, or drag a number."))
        scene = self.scene
        layout = scene.view.example, scene.classes, scene.W.shape, self.store.link, theme_of(self)
        if layout != self._layout:
            self._layout, self._cells = layout, []  # they are another scene's
        self.canvas.update(self._damage.region(self.canvas.rect(), layout, self._parts()))

    def _parts(self) -> list[Part]:
        if not (self.store.dragging and self._cells) or on_pictures(self.scene):
            return []
        return [(object(), self._sum_box), *((number.text(), box) for box, number in self._cells)]

    @property
    def _worked(self) -> int:
        """The class that is pointed at, or else the strongest rival."""
        link = self.store.link
        return link.klass if link and link.klass in self._ranked and link.klass is not None else self._ranked[1]

    def _drag(self, handle: int, x: float, y: float) -> None:
        assert self.canvas.painter
        (sheet, row, column), moved = self._handles[handle], QPointF(x, y) - self.canvas.painter.handles[handle][1]
        value, step = self._start = self._start or (float(sheet.value(row, column)), sheet.step(row, column))
        with suppress(Refusal):  # the number just stops at its limit
            sheet.set_value(row, column, stepped(value, step, int((moved.x() - moved.y()) / PIXELS_PER_STEP)), True)

    def _draw(self, painter: Sketch) -> None:
        self._handles, self._cells = [], []
        if len(self._ranked) == len(self.scene.classes):
            (self._draw_pictures if on_pictures(self.scene) else self._draw_numbers)(painter)

    def _draw_numbers(self, painter: Sketch) -> None:
        scene, px, bounds, muted = self.scene, painter.theme.px, painter.bounds, painter.colors.muted
        example, (classes, features), others = scene.view.example, scene.W.shape, NAMES + 3 + 3 * SIGN
        most_rows = max(2, int(bounds.height() / px(LEAST_ROW) - 2))
        shown = max(1, min(features, most_rows, int(bounds.width() / px(LEAST_CELL) - others)))
        rows = sorted(self._ranked[:most_rows])
        count = max(len(rows), shown)
        height = min(bounds.height() / (count + 1.8), px(76))
        width = min(bounds.width() / (shown + others), max(2.2 * height, px(70)))
        type_ = type_of(max(px(12), int(min(0.45 * height, width / 4.2))), False)
        bold, small = type_of(type_.pixels, True), type_of(max(px(12), int(0.8 * type_.pixels)), False)
        left = (bounds.width() - width * (shown + others)) / 2
        top = (bounds.height() - height * (count + 1.8)) / 2 + 0.8 * height
        at_x, at_b, at_s = (NAMES + shown + SIGN + index * (1 + SIGN) for index in range(3))

        def cell(across: float, down: int) -> QRectF:
            return QRectF(left + across * width, top + down * height, width, height)

        for down, klass in enumerate(rows):
            row = cell(0, down) | cell(at_s, down)
            painter.spot(row, Link(example, klass))
            painter.name(left, row.center().y(), scene.classes[klass], bold, klass, NAMES * width - px(4))
            numbers = {NAMES + j: Number(self._weights, klass, j) for j in range(shown)}
            numbers |= {at_b: Number(self._weights, klass, features), at_s: Number(self._scores, example, klass)}
            for across, number in numbers.items():
                self._draw_number(painter, cell(across, down), number, bold if klass == self._worked else type_)
        for j in range(shown):
            self._draw_number(painter, cell(at_x, j), Number(self._examples, example, j), bold)
        weights = self.tr("weights W") if (len(rows), shown) == (classes, features) else self.tr("part of W")
        titles = (weights, self.tr("features x"), self.tr("bias b"), self.tr("scores s"))
        for across, title in zip((NAMES + (shown - 1) / 2, at_x, at_b, at_s), titles, strict=True):
            painter.text(cell(across, 0).center().x(), top - 0.4 * height, title, small, muted, CENTRE)
        for across, sign in zip((at_x, at_b, at_s), "×+=", strict=True):
            painter.text(left + (across - SIGN / 2) * width, top + len(rows) * height / 2, sign, type_, muted, CENTRE)
        self._sum_box = bounds.adjusted(0, top + count * height, 0, 0)
        self._write_sum(painter, top + (count + 0.55) * height, shown, bold)

    def _draw_number(self, painter: Sketch, box: QRectF, number: Number, type_: Type) -> None:
        """Those in bold go into the score that is worked out, and wear its class's colour."""
        colors, ink, (sheet, *place) = painter.colors, painter.colors.of(self._worked), number
        fill, outline = (blend(ink, colors.card, 0.1), ink) if type_.bold else (colors.card, colors.outline)
        painter.cell_box(
            int(box.left()), int(box.top()), int(box.width()), int(box.height()), fill, outline, type_.bold
        )
        text = number.text()
        self._cells.append((box, number))
        painter.text(box.center().x(), box.center().y(), text, type_.fitted(text, box.width() - 8), colors.text, CENTRE)
        if sheet.editable(*place):
            painter.handles.append((box, box.center()))
            self._handles.append(number)

    def _write_sum(self, painter: Sketch, y: float, terms: int, type_: Type) -> None:
        texts = [worked_score(self.scene, self._worked, count) for count in range(terms, -1, -1)]
        text = next((each for each in texts if type_.width(each) <= painter.bounds.width()), texts[-1])
        painter.text(painter.bounds.center().x(), y, text, type_, painter.colors.of(self._worked), CENTRE)

    def _draw_pictures(self, painter: Sketch) -> None:
        scene, theme, bounds, klass = self.scene, painter.theme, painter.bounds, self._worked
        assert scene.data
        example, pitch = scene.view.example, min(bounds.width() / 4, bounds.height() + theme.px(50))
        side = min(pitch - theme.px(30), bounds.height() - theme.px(26))
        large = type_of(max(theme.px(12), int(pitch / 8)), True)
        parts = (
            ("", self.tr("template of {name}").format(name=scene.classes[klass]), scene.W[klass]),
            ("×", self.tr("features x"), scene.examples.x[example]),
            ("+", self.tr("bias b"), float(scene.b[klass])),
            ("=", self.tr("score"), float(readable_scores(scene)[klass])),
        )
        for index, (sign, title, part) in enumerate(parts):
            x, y = bounds.center().x() + (index - 1.5) * pitch, bounds.center().y() + theme.px(11)
            title = theme.body.elided(title, pitch)
            painter.text(x, y - side / 2 - theme.px(12), title, theme.body, painter.colors.muted, CENTRE)
            painter.text(x - pitch / 2, y, sign, large, painter.colors.muted, CENTRE)
            if isinstance(part, float):
                painter.text(x, y, brief(part, 3), large, painter.colors.of(klass), CENTRE)
            else:
                box = QRectF(x - side / 2, y - side / 2, side, side)
                draw_picture(painter, box, weights_picture(part, scene.data, limit_of(part), painter.colors))

    def numbers(self) -> list[Row]:
        scene, example = self.scene, self.scene.view.example
        rows = zip(
            scene.classes, scene.W.tolist(), scene.b.tolist(), scene.result.scores[example].tolist(), strict=True
        )
        return [
            ["", *scene.examples.features, self.tr("bias"), self.tr("score")],
            *([name, *weights, bias, score] for name, weights, bias, score in rows),
            [scene.examples.names[example], *scene.examples.x[example].tolist()],
        ]
