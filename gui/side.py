"""The card of controls: down the left of a page, or across its top when a lesson needs only a few."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QSizePolicy, QSpacerItem, QWidget

from losslab.gui.kit.controls import column, row

GROWS = "grows"  # a section with this property takes the room that the others leave
Columns = tuple[tuple[QWidget, ...], ...]


class Scroller(QScrollArea):
    """Asks for the height of what is in it, and scrolls only if it gets less."""

    def __init__(self) -> None:
        super().__init__()
        self.inside = QWidget()
        self.inside.setObjectName("inside")
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(self.inside)

    def sizeHint(self) -> QSize:
        return self.inside.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


class SideCard(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        self.scroller = Scroller()
        self._columns, self._body = row(spacing=22), column(self.scroller, spacing=6)
        self._columns.setContentsMargins(0, 0, 1, 0)
        self._body.setContentsMargins(13, 9, 10, 10)
        self.scroller.inside.setLayout(self._columns)
        self.setLayout(self._body)

    def hold(self, columns: Columns, foot: QWidget | None = None) -> None:
        """The columns scroll if they must, but the foot is always in reach."""
        empty(self._columns)
        self._body.takeAt(1)
        for sections in columns:
            stack = column(spacing=4)
            self._columns.addLayout(stack, 1)
            for index, section in enumerate(sections):
                if index:
                    stack.addSpacerItem(QSpacerItem(0, 10, vData=QSizePolicy.Policy.Maximum))
                stack.addWidget(section, 100 * bool(section.property(GROWS)))
            stack.addStretch()
        if foot:
            self._body.addWidget(foot)


def empty(layout: QBoxLayout) -> None:
    """Take everything out of a layout. The widgets live on."""
    while item := layout.takeAt(0):
        if isinstance(item, QBoxLayout):
            empty(item)
            item.deleteLater()


def packed(sections: Sequence[QWidget], count: int) -> tuple[Columns, int]:
    """Deal sections into at most `count` columns, each to the shortest. Return them, and the tallest's height."""
    columns: list[list[QWidget]] = [[] for _ in range(min(count, len(sections)))]

    def height(some: list[QWidget]) -> int:
        return sum(each.sizeHint().height() + 14 for each in some)

    for section in sections:
        min(columns, key=height).append(section)
    return tuple(map(tuple, columns)), max(map(height, columns), default=0)
