"""The subtraction written out in full, to show how few digits a small h leaves."""

import math
from decimal import Decimal
from typing import NamedTuple

from losslab.core.analysis.gradients.differences import secant
from losslab.core.base.files import Row
from losslab.core.base.mask import Unmasked
from losslab.core.base.numerals import MINUS
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import type_of
from losslab.gui.pages.gradients.shared import written
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store

LOSSES, RISE, SLOPES = range(3)


class Line(NamedTuple):
    name: str
    value: float
    text: str
    shared: int  # how many of its first characters are grey, or among the slopes green
    kind: int


def _in_full(values: list[float]) -> list[str]:
    """Write numbers one under another, to the 16 digits of the largest."""
    size = max(filter(math.isfinite, map(abs, values)), default=0.0) or 1.0
    form = f".{15 - math.floor(math.log10(size))}f" if 1e-3 <= size < 1e15 else ".15e"
    return [written(value, lambda each: format(each, form).replace("-", MINUS)) for value in values]


def _minus(after: str, before: str) -> str:
    """Subtract the digits that are on show, so that the last one comes out as it does by hand."""
    rise = Decimal(after.replace(MINUS, "-")) - Decimal(before.replace(MINUS, "-"))
    return format(rise, "g" if "e" in after else "f").replace("-", MINUS)


def _shared(one: str, other: str) -> int:
    """Count the characters that two numbers begin with alike. With different exponents, none is."""
    differing = (index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, len(one)) * (one.partition("e")[2] == other.partition("e")[2])


class DigitsPanel(Panel):
    key = "digits"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("The subtraction, digit by digit"))
        self.hint.say(self.tr("Grey digits cancel. Green digits match the analytic slope."))
        self.setProperty(GROWS, True)
        self.digits = Canvas(self._draw)
        self.digits.setMinimumHeight(210)
        self.body.addWidget(self.digits, 1)
        self.lines: list[Line] = []

    def refresh(self) -> None:
        scene = self.scene
        line, tangent = secant(scene, scene.view.weight), scene.gradient(scene.view.weight)
        after, before = _in_full([line.after, line.before])
        rise = written(line.after - line.before, lambda _: _minus(after, before))
        numerical, analytic = _in_full([line.slope, tangent])
        quotient = self.tr("÷ {run} = numerical slope").format(run="2h" if line.back else "h")
        self.lines = [
            Line("L(w + h)", line.after, after, _shared(after, before), LOSSES),
            Line("− L(w − h)" if line.back else "− L(w)", line.before, before, _shared(after, before), LOSSES),
            Line(self.tr("= rise"), line.after - line.before, rise, len(rise) - len(rise.lstrip(MINUS + "0.")), RISE),
            Line(quotient, line.slope, numerical, _shared(numerical, analytic), SLOPES),
            Line(self.tr("analytic slope"), tangent, analytic, _shared(numerical, analytic), SLOPES),
        ]
        self.digits.update()

    def _draw(self, painter: Painter) -> None:
        theme, colors, bounds = painter.theme, painter.colors, painter.bounds
        pitch = bounds.height() / 5
        longest = max((line.text for line in self.lines), key=len, default="")
        type_ = type_of(max(12, int(0.42 * pitch)), True).fitted(longest, bounds.width() - 4)
        names = theme.large if pitch > theme.px(56) else theme.small
        for index, line in enumerate(self.lines):
            top = (index + 0.5) * pitch - (names.height + type_.height) / 2
            painter.text(0, top + names.height / 2, line.name, names, colors.muted)
            if index in (2, 3):
                painter.line(0, round(index * pitch) + 0.5, bounds.width(), round(index * pitch) + 0.5, colors.border)
            text = theme.mask(line.text)  # its halves are not numbers
            y, (head, tail) = (
                top + names.height + type_.height / 2,
                (Unmasked(text[: line.shared]), Unmasked(text[line.shared :])),
            )
            first, second = (colors.good, colors.text) if line.kind == SLOPES else (colors.muted, colors.accent)
            x = painter.text(0, y, head, type_ if line.kind == SLOPES else type_of(type_.pixels, False), first)
            painter.text(x, y, tail, type_of(type_.pixels, False) if line.kind == SLOPES else type_, second)

    def numbers(self) -> list[Row]:
        self.refresh()
        return [[line.name, line.value if math.isfinite(line.value) else ""] for line in self.lines]
