"""A notice that floats over the page, so that nothing has to be answered before going on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from losslab.gui.kit.controls import button, caption, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.side import SideCard
from losslab.gui.state.store import Notice

QUIET_MS = 9000  # how long a notice stays if it is no alarm


class NoticeBar(QFrame):
    def __init__(self, window: QWidget, page: QWidget) -> None:
        super().__init__(window)
        self._page = page
        self.setObjectName("notice")
        self.label = caption("", "")
        self.label.setWordWrap(True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._actions = row()
        close = button("×", self.hide, "quiet")
        close.setAccessibleName(self.tr("Dismiss"))
        layout = row(self.label, self._actions, close, spacing=10)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 10, 10, 10)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, notice: Notice) -> None:
        if self.isVisible() and notice.text == self.label.text() and not notice.actions:
            return
        self.label.setText(notice.text)
        restyle(self, "alarm", notice.alarm)
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self.buttons = [button(text, partial(self._act, act), "primary") for text, act in notice.actions]
        for new in self.buttons:
            self._actions.addWidget(new)
            new.show()
        self.show()
        self.raise_()
        self.place()
        if notice.alarm or notice.stays:
            self._timer.stop()
        else:
            self._timer.start()

    def _act(self, act: Callable[[], object]) -> None:
        self.hide()
        act()

    def place(self) -> None:
        """Keep to the right, clear of the controls that the notice may be about."""
        theme, window = theme_of(self), self.window()
        right = self._page.mapTo(window, self._page.rect().topRight()).x()
        buttons = sum(each.sizeHint().width() + 10 for each in self.buttons) + theme.px(80)
        width = min(
            round(theme.body.width(self.label.text())) + buttons,
            theme.px(820),
            max(right - theme.px(420), theme.px(440)),
        )
        height = max(self.heightForWidth(width), theme.px(46))
        bottom = window.height() - theme.px(62)
        for card in self._page.findChildren(SideCard):
            top = card.mapTo(window, card.rect().topLeft()).y()
            if card.isVisible() and card.width() > window.width() / 2 and top > window.height() / 2:  # along the bottom
                bottom = min(bottom, top - theme.px(16))
        self.setGeometry(right - width - 16, bottom - height, width, height)
