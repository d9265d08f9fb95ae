"""The card of controls down the left of a page, and the usual layout beside it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QSpacerItem, QWidget

from losslab.gui.kit.controls import column

SIDE_WIDTH = 376


def side_card(sections: Sequence[QWidget], foot: QWidget | None = None) -> QFrame:
    """The sections scroll if they must, but the foot is always in reach."""
    inside, stack = QWidget(), column(spacing=4)
    for section in sections:
        stack.addWidget(section)
        stack.addSpacerItem(QSpacerItem(0, 10, vData=QSizePolicy.Policy.Maximum))
    stack.addStretch()
    stack.setContentsMargins(0, 0, 3, 0)
    inside.setObjectName("inside")
    inside.setLayout(stack)
    scroller = QScrollArea()
    scroller.setWidgetResizable(True)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setWidget(inside)
    layout = column(scroller, spacing=6)
    if foot:
        foot.setContentsMargins(0, 0, 3, 0)
        layout.addWidget(foot)
    layout.setContentsMargins(13, 9, 8, 10)
    side = QFrame()
    side.setObjectName("card")
    side.setLayout(layout)
    return side


def four_beside(page: QWidget, side: QWidget, cards: Sequence[QWidget], side_rows: int = 2) -> QGridLayout:
    """Lay out a page as its side card and two rows of two. Row 2 is left for a strip."""
    grid = QGridLayout(page)
    grid.setContentsMargins(10, 10, 10, 10)
    grid.setSpacing(10)
    grid.addWidget(side, 0, 0, side_rows, 1)
    for index, card in enumerate(cards):
        card.setMinimumWidth(1)  # the two columns stay equal, whatever is in them
        grid.addWidget(card, index // 2, 1 + index % 2)
    for line in (0, 1):
        grid.setRowStretch(line, 10)
        grid.setColumnStretch(line + 1, 1)
    return grid
