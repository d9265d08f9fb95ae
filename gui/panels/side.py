"""The card of controls: down the left of a page, or across its top when a lesson needs only a few."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QSizePolicy, QSpacerItem, QWidget

from losslab.gui.kit.controls import column, row
from losslab.gui.kit.style import SCROLL_BAR
from losslab.gui.panels.arrangement import GAP, LEAST_CARD, Room

GROWS = "grows"  # a section with this property takes the room that the others leave
LEAST_COLUMN = 345  # unscaled pixels
COLUMN_GAP = 22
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
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            # The bar's room is always free. If it made text wrap, Qt could show and hide it until the stack overflowed.
            self.inside.setMaximumWidth(max(0, self.contentsRect().width() - SCROLL_BAR))
        return super().viewportEvent(event)


class SideCard(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        self.scroller = Scroller()
        self._columns, self._body = row(spacing=COLUMN_GAP), column(self.scroller, spacing=6)
        self._foot = column()
        self._columns.setContentsMargins(0, 0, 1, 0)
        self._foot.setContentsMargins(0, 0, SCROLL_BAR, 0)
        self._body.setContentsMargins(13, 9, 2, 10)  # the scroll bar's room is the rest of the right margin
        self._body.addLayout(self._foot)
        self.scroller.inside.setLayout(self._columns)
        self.setLayout(self._body)

    def hold(self, columns: Columns, foot: QWidget | None = None) -> None:
        """The columns scroll if they must, but the foot is always in reach."""
        empty(self._columns)
        empty(self._foot)
        for sections in columns:
            stack = column(spacing=4)
            self._columns.addLayout(stack, 1)
            for index, section in enumerate(sections):
                if index:
                    stack.addSpacerItem(QSpacerItem(0, 10, vData=QSizePolicy.Policy.Maximum))
                stack.addWidget(section, 100 * bool(section.property(GROWS)))
            stack.addStretch()
        if foot:
            self._foot.addWidget(foot)


def empty(layout: QBoxLayout) -> None:
    """Take everything out of a layout. The widgets live on."""
    while item := layout.takeAt(0):
        if isinstance(item, QBoxLayout):
            empty(item)
            item.deleteLater()


def across_the_top(sections: Sequence[QWidget], room: Room, side: int, with_plots: bool) -> Columns | None:
    """Deal a few sections into columns, or return None if the plots are better off with them down the side."""
    most = max(1, min(len(sections), int(room.width / room.scale // LEAST_COLUMN)))
    packings = packings_in(room.width, sections, most)
    if not with_plots:
        return next((each for each in packings if height_of(each) <= room.height), packings[-1])
    too_low = room.less(0, height_of(packings[-1])).height < 1.1 * LEAST_CARD[1] * room.scale
    too_narrow = room.less(side, 0).width < LEAST_CARD[0] * room.scale
    return packings[-1] if sections and (too_narrow or not too_low) else None


def packings_in(width: float, sections: Sequence[QWidget], most: int) -> list[Columns]:
    """Return the sections in one column, and then in each number up to `most` that squeezes none of them."""
    every = [packed(sections, count) for count in range(1, most + 1)]
    return [each for each in every if len(each) == 1 or width_of(each) <= width]


def packed(sections: Sequence[QWidget], count: int) -> Columns:
    """Each goes to the column that is shortest so far."""
    columns: list[list[QWidget]] = [[] for _ in range(count)]
    for section in sections:
        min(columns, key=lambda some: height_of([some])).append(section)
    return tuple(map(tuple, columns))


def width_of(columns: Columns) -> int:
    """Return the least width of a card that holds them."""
    widest = (max((each.minimumSizeHint().width() for each in some), default=0) for some in columns)
    return sum(width + COLUMN_GAP for width in widest)  # the card's margins take about one gap


def height_of(columns: Sequence[Sequence[QWidget]], squeezed: bool = False) -> int:
    hint = QWidget.minimumSizeHint if squeezed else QWidget.sizeHint
    return max(sum(hint(each).height() + 14 for each in some) for some in columns) + 2 * GAP
