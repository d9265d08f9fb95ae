"""Small makers for buttons, menus, captions and rows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.spoken import told
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import literal, natively

Item = QWidget | QLayout | None  # None is a stretch


def caption(text: str, style: str = "caption") -> QLabel:
    label = QLabel(text)
    label.setObjectName(style)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def _after_typing(act: Callable[[], object]) -> None:
    commit_typing()
    act()


class Button(QPushButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        style = self.objectName()
        if self.hasFocus() and (style == "primary" or (self.isChecked() and style not in ("tab", "fold"))):
            theme = theme_of(self)
            with QPainter(self) as qt:
                painter = Painter(qt, theme, QRectF(self.rect()))
                inset = 3 * theme.scale
                painter.box(
                    painter.bounds.adjusted(inset, inset, -inset, -inset), None, theme.colors.on_accent, 2, radius=3.5
                )


def button(text: str, act: Callable[[], object], style: str = "", tip: str = "") -> QPushButton:
    made = Button(text)
    made.setObjectName(style)
    made.setToolTip(natively(tip))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: _after_typing(act))
    return made


def switch(text: str, flip: Callable[[bool], object], style: str = "small", tip: str = "") -> QPushButton:
    """Return a button that stays down. Only the user's clicks reach `flip`."""
    made = button(text, lambda: None, style, tip)
    made.clicked[bool].connect(flip)  # type: ignore[index]
    made.setCheckable(True)
    return made


def filled_when_shown(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    """Fill a menu each time it opens, so that it is never out of date and costs nothing before."""

    def refill() -> None:
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


class MenuButton(QPushButton):
    def __init__(self, text: str, fill: Callable[[QMenu], None], style: str = "", name: str = "") -> None:
        """A button that shows only the choice needs a `name`, for what is being chosen."""
        super().__init__()
        self.name = name
        self.setObjectName(style)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMenu(filled_when_shown(QMenu(self), fill))
        self.show_choice(text)

    def show_choice(self, text: str) -> None:
        if (shown := literal(text) + " ▾") != self.text():
            self.setText(shown)
            self.setAccessibleName(told(self.name, text))


class Choice(MenuButton):
    """One of a few keys, shown by its title."""

    def __init__(self, titles: dict[str, str], key: str, name: str, chosen: Callable[[], None] = lambda: None) -> None:
        super().__init__(titles[key], self._fill, name=name)
        self._titles, self.key, self._chosen = titles, key, chosen
        self.setAutoDefault(False)

    def _fill(self, menu: QMenu) -> None:
        for key, title in self._titles.items():
            add_action(menu, title, partial(self._choose, key), key == self.key)

    def _choose(self, key: str) -> None:
        self.key = key
        self.show_choice(self._titles[key])
        self._chosen()


def more_button(fill: Callable[[QMenu], None]) -> MenuButton:
    made = MenuButton("", fill, "quiet")
    made.setText("•••")
    made.setAccessibleName(made.tr("More"))
    return made


def add_action(
    menu: QMenu, text: str, act: Callable[[], object], checked: bool | None = None, enabled: bool = True
) -> QAction:
    action = menu.addAction(literal(text))
    action.triggered.connect(lambda: _after_typing(act))
    action.setEnabled(enabled)
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    return action


def row(*items: Item, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 4) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def _filled(layout: QBoxLayout, items: tuple[Item, ...], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
