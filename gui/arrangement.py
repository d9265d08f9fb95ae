"""Where a page's cards go: a tree of rows and columns, from which any card can be left out."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout, QWidget

from losslab.gui.kit.controls import column, row

GAP = 10
LEAST_CARD = (270, 235)  # unscaled pixels in which a plot can still be read
BEST_SHAPE = 1.3  # of a card: its width over its height


class Split(NamedTuple):
    across: bool
    parts: tuple["Part", ...]
    shares: tuple[int, ...]  # of the room; 0 takes only what it needs


Part = QWidget | Split


def beside(*parts: Part, shares: Sequence[int] = ()) -> Split:
    return Split(True, parts, tuple(shares) or (1,) * len(parts))


def stacked(*parts: Part, shares: Sequence[int] = ()) -> Split:
    return Split(False, parts, tuple(shares) or (1,) * len(parts))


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


def tiled(cards: Sequence[QWidget], width: float, height: float) -> Split:
    """Put cards in the rows that give the worst of them the best shape."""

    def size(columns: int) -> float:
        return min(width / columns / BEST_SHAPE, height / math.ceil(len(cards) / columns))

    columns = max(range(1, len(cards) + 1), key=size, default=1)
    return stacked(*(beside(*cards[start : start + columns]) for start in range(0, len(cards), columns)))


def capacity(width: float, height: float) -> int:
    """Return how many cards can be read at once in this many unscaled pixels."""
    return math.prod(
        max(1, int((room + GAP) // (least + GAP))) for room, least in zip((width, height), LEAST_CARD, strict=True)
    )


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
