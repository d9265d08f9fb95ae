"""Where the chain's cells go: a band of values above a band of gradients, with the same tables in both."""

from typing import NamedTuple

from PySide6.QtCore import QRectF

from losslab.core.analysis.gradients.chain import INPUT, Node
from losslab.core.analysis.gradients.tracing import Trace
from losslab.core.scene.scene import BIAS
from losslab.gui.kit.theme import Theme, theme_for

ELIDED = -2  # the row or column that stands for all those not on show
# Widths, in cells: of the gap after each table, and of the names before a layer's rows.
GAPS = {
    1: {"W": 1.6, "s": 2.1, "middle": 2.1},
    2: {"hidden_W": 1, "z": 1.15, "h": 0.3, "W": 0.9, "s": 1.85, "middle": 1.7},
}
NAMES = {"hidden_W": 0.5, "W": 1.05}
NARROW = 0.3  # the width of the elided column
LOW = 0.55  # the height of the elided row
LEAST_ROOM = {1: (720, 310), 2: (1120, 340)}  # unscaled pixels
SECOND_ROW = "W"  # where a chain of two layers is wrapped


def _scales(trace: Trace, bounds: QRectF) -> tuple[float, float]:
    """Return how large the chain can be in one row, and wrapped into two."""
    layers = trace.chain.layers
    width, height = LEAST_ROOM[len(layers)]
    depth = max(len(trace.shown.rows(key)) + LOW for key in layers)
    wrapped = min(bounds.width() / 640, bounds.height() / (210 + 88 * depth)) if len(layers) > 1 else 0
    return min(bounds.width() / width, bounds.height() / height), wrapped


def fitting_theme(theme: Theme, bounds: QRectF, trace: Trace) -> Theme:
    """In a very small window everything shrinks together, so that nothing overlaps."""
    scale = max(0.25, int(16 * max(_scales(trace, bounds))) / 16)
    return theme_for(theme.name, scale, theme.projected) if scale < theme.scale else theme


class Place(NamedTuple):
    """A cell: a number's value in the upper band, or its gradient in the lower."""

    node: Node
    backward: bool


class Layout:
    def __init__(self, trace: Trace, bounds: QRectF, theme: Theme) -> None:
        chain, shown = trace.chain, trace.shown
        self.keys = chain.keys
        self.rows: dict[str, tuple[int, ...]] = {}
        self.columns: dict[str, tuple[int, ...]] = {}
        self._lefts: dict[tuple[str, int], float] = {}
        straight, wrapped = _scales(trace, bounds)
        self.wraps = straight < min(wrapped, theme.scale)
        self._lower = self.keys[self.keys.index(SECOND_ROW) :] if self.wraps else ()
        across = 0.0
        for key in self.keys:
            layer = chain.layers.get(key)
            self.rows[key] = _with_elision(shown.rows(key), len((layer.out if layer else chain.stages[key]).values))
            self.columns[key] = (*_with_elision(shown.columns(key), len(layer.columns)), BIAS) if layer else (0,)
            across += NAMES.get(key, 0)
            for column in self.columns[key]:
                self._lefts[key, column] = across
                across += NARROW if column == ELIDED else 1
            across += GAPS[len(chain.layers)].get(key, 0.1)
        start = 0.0
        if self.wraps:  # the scores come to stand under the hidden values
            shift = self._lefts["s", 0] - self._lefts["h", 0]
            self._lefts = {place: left - shift * (place[0] in self._lower) for place, left in self._lefts.items()}
            start = min(0, self._lefts[SECOND_ROW, self.columns[SECOND_ROW][0]] - NAMES[SECOND_ROW])
            across -= shift + start
        self.width = min(bounds.width() / across, theme.px(130))
        self._left = (bounds.width() - across * self.width) / 2 - start * self.width

        # Each row has two lines of headings. Each band has a lane for the input and the arrow from h to s.
        self._depth, lanes = max(map(_height, self.rows.values())), (1.2, 0.9 if len(chain.layers) > 1 else 0.0)
        self.line = max(theme.px(17), min(bounds.height() / (23 + 9 * self.wraps), theme.px(26)))
        headings, depth = (2.4 + 2.1 * self.wraps) * self.line, (1 + self.wraps) * self._depth
        room = bounds.height() - 2 * headings
        self.height = max(1.0, min(room / (2 * depth + sum(lanes)), 0.8 * self.width))
        spare = (room - self.height * (2 * depth + sum(lanes))) / 4
        self.divider = 2 * spare + headings + (depth + lanes[0]) * self.height
        self._tops = spare + 2.1 * self.line, self.divider + spare + 2.3 * self.line
        self._drops = [(self._depth + lane) * self.height + 2.1 * self.line for lane in lanes]

    def top(self, key: str, backward: bool) -> float:
        return self._tops[backward] + self._drops[backward] * (key in self._lower)

    def bottom(self, key: str, backward: bool) -> float:
        return self.top(key, backward) + self._depth * self.height

    def box(self, node: Node, backward: bool) -> QRectF:
        key = self.keys[0] if node.key == INPUT else node.key
        rows = self.rows[key]
        down = self._depth + 0.2 if node.key == INPUT else (self._depth - _height(rows)) / 2 + rows.index(node.row)
        left = self._left + self._lefts[key, node.column] * self.width
        width, height = NARROW if node.column == ELIDED else 1, LOW if node.row == ELIDED else 1
        return QRectF(left, self.top(key, backward) + down * self.height, width * self.width, height * self.height)

    def table(self, key: str, backward: bool) -> QRectF:
        rows, columns = self.rows[key], self.columns[key]
        return self.box(Node(key, rows[0], columns[0]), backward) | self.box(Node(key, rows[-1], columns[-1]), backward)


def _with_elision(shown: tuple[int, ...], count: int) -> tuple[int, ...]:
    return shown + (ELIDED,) * (len(shown) < count)


def _height(rows: tuple[int, ...]) -> float:
    return len(rows) - (1 - LOW) * (ELIDED in rows)
