"""The card of controls down the left of a page."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QSpacerItem, QWidget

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
