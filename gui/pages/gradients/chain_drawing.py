"""Painting the chain: its tables of values and gradients, and the arrows between them."""

from itertools import pairwise

from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from losslab.core.analysis.gradients.chain import INPUT, Node
from losslab.core.analysis.gradients.chain_words import added, factor, number
from losslab.core.analysis.gradients.tracing import Sum, Trace
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import BIAS
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Type, blend, type_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.chain_layout import ELIDED, NAMES, Layout, Place

BEND = 0.26  # the share of a gap in which an arrow changes rows


class Drawing:
    def __init__(self, painter: Sketch, trace: Trace, own_input: bool, earlier: str) -> None:
        """`own_input` is whether x can be changed, and `earlier` tells what the loss was a step ago."""
        self.painter, self.trace, self.chain, self.own_input = painter, trace, trace.chain, own_input
        self.theme, self.colors, self.earlier = painter.theme, painter.colors, earlier
        self.layout = layout = Layout(trace, painter.bounds, painter.theme)
        least = self.theme.px(12)
        self.digits = max(least, int(min(0.46 * layout.height, (layout.width - 10) / 3.9)))
        self.words = type_of(max(least, int(min(0.88 * self.digits, 0.8 * layout.line))), False)
        self.labels = type_of(self.words.pixels, True)
        self.inks = self.colors.raises, self.colors.softmax  # of the traced path, forward and backward

    def draw(self) -> None:
        layout, painter = self.layout, self.painter
        painter.line(
            0, round(layout.divider) + 0.5, painter.bounds.width(), round(layout.divider) + 0.5, self.colors.border
        )
        for backward in (False, True):
            for key in layout.keys:
                self._table(key, backward)
            if not backward:
                self._input()
        for key in layout.keys[:-1]:
            self._forward_arrow(key)
            self._backward_arrows(key)
        if self.earlier and self.trace.knows("L", backward=False):
            box = layout.box(Node("L"), False)
            x = min(box.center().x(), painter.bounds.width() - self.words.width(self.earlier) / 2)
            painter.text(x, box.bottom() + 0.6 * layout.line, self.earlier, self.words, self.colors.muted, CENTRE)

    # Tables

    def _table(self, key: str, backward: bool) -> None:
        layout, chain, painter = self.layout, self.chain, self.painter
        table, layer = layout.table(key, backward), chain.layers.get(key)
        symbol = f"W{layer.subscript}" if layer else chain.stages[key].symbol
        title = (
            QCoreApplication.translate("Chain", "weights {symbol}").format(symbol=symbol)
            if layer
            else worded(chain.stages[key].title)
        )
        title, color = (f"∂L/∂{symbol}", self.inks[1]) if backward else (title, self.colors.muted)
        self._write(
            QPointF(table.center().x(), layout.top(key, backward) - 1.5 * layout.line), title, self.words, color
        )
        for row in layout.rows[key]:
            for column in layout.columns[key]:
                node = Node(key, row, column)
                if ELIDED in (row, column):
                    self._write(layout.box(node, backward).center(), "…", self.words, self.colors.muted)
                elif chain.has(node):
                    self._cell(Place(node, backward), bool(layer) and not backward)
        if not layer:
            return
        small, room = type_of(max(self.theme.px(12), int(0.85 * self.words.pixels)), False), NAMES[key] * layout.width
        for column in layout.columns[key]:
            name = "b" + layer.subscript if column == BIAS else "" if column == ELIDED else layer.columns[column]
            x = layout.box(Node(key, layout.rows[key][0], column), backward).center().x()
            self._write(QPointF(x, table.top() - 0.45 * layout.line), small.elided(name, layout.width - 4), small)
        for row in layout.rows[key]:
            y = layout.box(Node(key, row, BIAS), backward).center().y()
            if row == ELIDED:
                more = f"+{len(layer.rows) - len(layout.rows[key]) + 1:,}"
                painter.text(max(table.left() - 4, small.width(more)), y, more, small, self.colors.muted, RIGHT)
            elif layer.out.key == "s":
                painter.name(table.left() - 4, y, layer.rows[row], self.labels, row, room - 6, RIGHT)
            else:
                painter.text(table.left() - 4, y, layer.rows[row], self.labels, self.colors.muted, RIGHT)

    def _input(self) -> None:
        layout, first = self.layout, self.chain.first
        for column in layout.columns[first.key]:
            box = layout.box(node := Node(INPUT, 0, column), False)
            if column == ELIDED:
                self._write(box.center(), "…", self.words)
            elif column == BIAS:
                self._write(box.center(), "1", type_of(self.digits, False))
            else:
                self._cell(Place(node, False), self.own_input)
        left, y = layout.table(first.key, False).left(), box.center().y()
        named = QCoreApplication.translate("Chain", "input x") if len(self.chain.layers) == 1 else "x"
        self.painter.text(left - self.theme.px(6), y, named, self.words, self.colors.muted, RIGHT)
        if ELIDED in layout.columns[first.key]:
            count = QCoreApplication.translate("Chain", "{shown} of {count:,} inputs").format(
                shown=len(self.trace.shown.features), count=len(first.x)
            )
            self.painter.text(box.right() + 4, y, count, self.theme.small, self.colors.muted)

    def _cell(self, place: Place, editable: bool) -> None:
        (node, backward), trace, colors = place, self.trace, self.colors
        box, ink = self.layout.box(node, backward), self.inks[backward]
        known = trace.knows(node.key, backward)
        lit = known and trace.passes(node)
        is_factor = not backward and self._is_factor(node)
        dead = known and node.key == ("z" if backward else "h") and self.chain.is_dead(node.row)
        fill = blend(ink, colors.card, 0.1) if lit else colors.grid if dead else colors.card
        outline = ink if lit else self.inks[1] if is_factor else colors.outline if editable else colors.border
        self.painter.cell_box(int(box.x()), int(box.y()), int(box.width()), int(box.height()), fill, outline, lit)
        self.painter.spot(box, place)
        if known:
            value = self.chain.gradient(node) if backward else self.chain.value(node)
            text = number(value)
            if "e" in text and self.theme.small_bold.width(text) > box.width() - 6:
                text = brief(value, 1)
            type_ = type_of(self.digits, lit).fitted(text, box.width() - 6)
            text = self.theme.mask.given(text) if editable else text
            self._write(box.center(), text, type_, ink if backward else colors.text)

    def _is_factor(self, node: Node) -> bool:
        """Whether a number of the way forward is one of the traced product's factors."""
        traced = self.trace.node
        if node.key == "middle":  # each slope of softmax has the probability of the score that moves as a factor
            return self.chain.stages[node.key].symbol == "p" and traced.key in ("W", "s") and traced.row == node.row
        if node.key == INPUT:
            return traced.key == self.chain.first.key and traced.column == node.column
        if node.key == "h":
            return traced.key == "W" and traced.column == node.row
        return node.key == "W" and "h" in self.trace.sums and node.column == traced.row

    # Arrows

    def _gap(self, key: str, backward: bool) -> QRectF:
        """Return the room between a table and the stage that it leads to."""
        start, end = (self.layout.table(each, backward) for each in (key, self.chain.after(key)[0].key))
        top, bottom, pad = self.layout.top(key, backward), self.layout.bottom(key, backward), self.theme.px(3)
        return QRectF(QPointF(start.right() + pad, top), QPointF(end.left() - pad, bottom))

    def _under(self, backward: bool) -> list[QPointF]:
        """Return the way from h to s, which passes under the second layer's weights, or drops to the next row."""
        start, end = (self.layout.table(key, backward) for key in ("h", "s"))
        if self.layout.wraps:
            y = self.layout.top("s", backward) - 2 * self.layout.line
            return [QPointF(start.center().x(), start.bottom()), QPointF(end.center().x(), y)]
        y = self.layout.bottom("h", backward) + 0.8 * self.layout.height
        corners = [(start.center().x(), start.bottom()), (start.center().x(), y), (end.center().x(), y)]
        return [QPointF(*corner) for corner in (*corners, (end.center().x(), end.bottom()))]

    def _run_along(self, way: list[QPointF], text: str) -> list[QPointF]:
        """Return the level stretch over which the way from h to s is labelled."""
        if not self.layout.wraps:
            return way[1:3]
        left = (way[0] + way[1]) / 2 + QPointF(self.theme.px(10), 0.5 * self.labels.height)
        return [left, QPointF(min(left.x() + self.labels.width(text), self.painter.bounds.right()), left.y())]

    def _forward_arrow(self, key: str) -> None:
        chain, gap = self.chain, self._gap(key, False)
        done = self.trace.knows(chain.after(key)[0].key, backward=False)
        line, ink = (self.colors.outline, self.colors.text) if done else (self.colors.border, self.colors.muted)
        onward = chain.stages[key].onward if key in chain.stages else None
        label = onward.label if onward else "× x" if key == chain.first.key else "× h"
        points = self._under(False) if key == "h" else _level(gap, gap.center().y())
        self._arrow(points, line)
        text = worded(label) if isinstance(label, Message) else label
        self._label(self._run_along(points, text) if key == "h" else points, text, ink)

    def _backward_arrows(self, key: str) -> None:
        trace, gap, ink = self.trace, self._gap(key, True), self.inks[1]
        sums = trace.sums.get(key) if trace.knows(key, backward=True) else None
        if key == "z" and trace.knows(key, backward=True):
            self._relus(gap)
        elif key == "h":
            points = self._under(True)[::-1]
            self._arrow(points, ink if sums else self.colors.border)
            if sums:
                run = self._run_along(points, text := added(sums[0]))
                fits = self.labels.width(text) <= abs(run[0].x() - run[1].x()) + 1
                self._label(run, text if fits else "Σ ∂L/∂s × ∂s/∂h", ink)
        elif not sums:
            self._arrow(_level(gap, gap.center().y())[::-1], self.colors.border)
        elif len(sums) == 1 and sums[0].single:
            self._one_path(sums[0], gap)
        else:
            self._many_paths(sums, gap)

    def _y(self, key: str, row: int) -> float:
        return self.layout.box(Node(key, row, self.layout.columns[key][0]), True).center().y()

    def _rule(self, node: Node, source: int | None = None) -> str:
        """Return the local slope in symbols: of one path, or with no `source` of them all."""
        if layer := self.chain.layers.get(node.key):
            name = "1" if node.column == BIAS else layer.columns[node.column]
            return name if node.column == BIAS or name.rstrip("₀₁₂₃₄₅₆₇₈₉") in ("x", "h") else "x"
        stage = self.chain.stages[node.key]
        if source is not None and stage.onward and stage.onward.rule:
            return stage.onward.rule(source, node.row)
        return self._slope_name(node)

    def _slope_name(self, node: Node) -> str:
        if layer := self.chain.layers.get(node.key):
            return f"∂{layer.out.symbol}/∂{'b' if node.column == BIAS else 'W'}{layer.subscript}"
        return f"∂{self.chain.after(node.key)[0].symbol}/∂{self.chain.stages[node.key].symbol}"

    def _one_path(self, total: Sum, gap: QRectF) -> None:
        node, term, ink = total.node, total.terms[0], self.inks[1]
        y, start = self._y(node.key, node.row), self._y(self.chain.after(node.key)[0].key, term.source)
        run = [QPointF(gap.right() - self.theme.px(14) * (y != start), y), QPointF(gap.left(), y)]
        self._arrow([QPointF(gap.right(), start), *run], ink)
        name, rule = self._slope_name(node), self._rule(node, term.source)
        named = f"{name} = {rule}"
        fits = self.theme.small_bold.width(named) <= run[0].x() - run[1].x()
        self._label(run, named if fits and rule != name else rule, self.colors.muted)
        self._label(run, "× " + factor(term.factor), ink, below=True)

    def _many_paths(self, sums: list[Sum], gap: QRectF) -> None:
        """Paths that meet carry their factors on the right, and paths that part on the left."""
        key, ink, bend = sums[0].node.key, self.inks[1], BEND * gap.width()
        following, meeting = self.chain.after(key)[0].key, len(sums) == 1
        title = QPointF(gap.center().x(), gap.top() - 0.45 * self.layout.line)
        self._write(title, "× " + self._rule(sums[0].node), self.labels, ink)
        for total in sums:
            y = self._y(key, total.node.row)
            labels = {term.source: "× " + factor(term.factor) for term in total.terms}
            labels |= {ELIDED: "+ " + factor(total.rest)} if total.elided else {}
            for source, label in labels.items():
                start = QPointF(gap.right(), self._y(following, source))
                if meeting:
                    turn = QPointF(gap.left() + 1.5 * bend, start.y())
                    self._arrow([start, turn, QPointF(gap.left() + 0.5 * bend, y), QPointF(gap.left(), y)], ink)
                    self._label([start, turn], label, ink, wrap=False)
                else:
                    self._arrow([start, QPointF(gap.right() - bend, y), QPointF(gap.left(), y)], ink)
            if not meeting:
                label = (
                    label
                    if total.single
                    else QCoreApplication.translate("Chain", "Σ of {count:,}").format(count=total.paths)
                )
                self._label([QPointF(gap.right() - bend, y), QPointF(gap.left(), y)], label, ink, wrap=False)

    def _relus(self, gap: QRectF) -> None:
        """Each unit has its own arrow. A dead one's ends at a bar."""
        for unit in self.trace.shown.units:
            start, end = _level(gap, y := self._y("z", unit))[::-1]
            lit = self.trace.passes(Node("z", unit))
            if self.chain.is_dead(unit):
                x, reach, color = gap.left() + self.theme.px(8), 0.3 * self.layout.height, self.colors.alarm
                self.painter.line(start.x(), y, x, y, self.inks[1] if lit else self.colors.outline, 2)
                self.painter.line(x, y - reach, x, y + reach, color, 4)
                self._label(
                    [start, QPointF(x, y)],
                    "× 0" if lit else QCoreApplication.translate("Chain", "dead"),
                    color,
                    wrap=False,
                )
            else:
                self._arrow([start, end], self.inks[1] if lit else self.colors.border)
                self._label([start, end], "× 1" * lit, self.inks[1])
        self._write(
            QPointF(gap.center().x(), gap.top() - 0.45 * self.layout.line), "× [z > 0]", self.labels, self.inks[1]
        )

    def _arrow(self, points: list[QPointF], color: QColor) -> None:
        """The last stretch is level or upright."""
        shift, qt = points[-1] - points[-2], self.painter.qt
        back = shift * (self.theme.px(9) / (shift.manhattanLength() or 1))
        neck, side = points[-1] - back, QPointF(-back.y(), back.x()) * 0.5
        for start, end in pairwise([*points[:-1], neck]):
            self.painter.line(start.x(), start.y(), end.x(), end.y(), color, 2)
        qt.setPen(Qt.PenStyle.NoPen)
        qt.setBrush(color)
        qt.drawPolygon([points[-1], neck + side, neck - side])

    def _label(self, run: list[QPointF], text: str, color: QColor, below: bool = False, wrap: bool = True) -> None:
        """Write along a level stretch of an arrow: smaller if need be, and then on two lines."""
        middle, room = (run[0] + run[1]) / 2, abs(run[0].x() - run[1].x()) + 4
        type_ = type_of(max(self.theme.px(12), self.labels.fitted(text, room).pixels), True)
        lines = type_.wrapped(text, room) if wrap and not below else [text]
        lines = [lines[0], type_.elided(" ".join(lines[1:]), room)] if len(lines) > 2 else lines
        for index, line in enumerate(reversed(lines)):
            rise = (0.5 + index) * type_.height + 2
            self._write(middle + QPointF(0, rise if below else -rise), line, type_, color)

    def _write(self, middle: QPointF, text: str, type_: Type, color: QColor | None = None) -> None:
        self.painter.text(middle.x(), middle.y(), text, type_, color or self.colors.muted, CENTRE)


def _level(gap: QRectF, y: float) -> list[QPointF]:
    return [QPointF(gap.left(), y), QPointF(gap.right(), y)]
