"""Where a page's cards go: a tree of rows and columns, from which any card can be left out."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout, QWidget

from losslab.gui.kit.controls import column, row

GAP = 10
LEAST_CARD = (270, 235)  # unscaled pixels in which a plot can still be read
TRIMMINGS = 100  # of that height, for the title, the hint and the axis
BEST_SHAPE = 1.3  # of a plot: its width over its height


class Split(NamedTuple):
    across: bool
    parts: tuple["Part", ...]
    shares: tuple[int, ...]  # of the room; 0 takes only what it needs


Part = QWidget | Split


def beside(*parts: Part, shares: Sequence[int] = ()) -> Split:
    return Split(True, parts, tuple(shares) or (1,) * len(parts))


def stacked(*parts: Part, shares: Sequence[int] = ()) -> Split:
    return Split(False, parts, tuple(shares)[: len(parts)] or (1,) * len(parts))


def leaves(part: Part) -> list[QWidget]:
    return [leaf for each in part.parts for leaf in leaves(each)] if isinstance(part, Split) else [part]


def pruned(split: Split, shown: Mapping[QWidget, QWidget]) -> Split:
    """Keep only the cards in `shown`, each replaced by what it maps to."""
    kept = [
        (pruned(part, shown) if isinstance(part, Split) else shown[part], share)
        for part, share in zip(split.parts, split.shares, strict=True)
        if any(leaf in shown for leaf in leaves(part))
    ]
    return Split(split.across, tuple(part for part, _ in kept), tuple(share for _, share in kept))


class Room(NamedTuple):
    width: float
    height: float
    scale: float

    def less(self, width: float, height: float) -> "Room":
        return Room(self.width - width, self.height - height, self.scale)

    def _most_columns(self, cards: Sequence[QWidget]) -> int:
        least = max([LEAST_CARD[0] * self.scale, *(card.minimumSizeHint().width() for card in cards)])
        return max(1, int(self.width // (least + GAP)))

    def capacity(self, cards: Sequence[QWidget]) -> int:
        """Return how many of these cards can be read at once."""
        return self._most_columns(cards) * max(1, int(self.height / self.scale // (LEAST_CARD[1] + GAP)))

    def tiled(self, cards: Sequence[QWidget]) -> Split:
        """Put cards in the rows that give the worst of them the best shape."""

        def size(columns: int) -> float:
            return min(
                self.width / columns / BEST_SHAPE,
                self.height / math.ceil(len(cards) / columns) - TRIMMINGS * self.scale,
            )

        columns = max(range(1, min(len(cards), self._most_columns(cards)) + 1), key=size, default=1)
        return stacked(*(beside(*cards[start : start + columns]) for start in range(0, len(cards), columns)))


def layout_of(split: Split) -> QBoxLayout:
    layout = (row if split.across else column)(spacing=GAP)
    for part, share in zip(split.parts, split.shares, strict=True):
        if isinstance(part, Split):
            layout.addLayout(layout_of(part), share)
        else:
            if share:
                part.setMinimumSize(1, 1)  # cards keep their shares, whatever is in them
            layout.addWidget(part, share)
    return layout
