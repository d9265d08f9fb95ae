"""What a screen reader gets from painted widgets. The words are made only when it asks, so a drag pays nothing."""

from collections.abc import Iterable
from functools import cache

from PySide6.QtCore import QCoreApplication, QObject
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAccessibleInterface
from PySide6.QtWidgets import QAccessibleWidget, QWidget

from losslab.gui.kit.theme import mask_of


class Spoken:
    """Mixed into a widget that paints itself."""

    spoken_role = QAccessible.Role.Chart

    def spoken_name(self) -> str:
        """By default its own name, or else that of the card it is on."""
        assert isinstance(self, QWidget)
        named: QWidget | None = self
        while named is not None and not named.accessibleName():
            named = named.parentWidget()
        return named.accessibleName() if named else ""

    def spoken_value(self) -> str:
        """Return what the keys are on, or have just changed."""
        return ""

    def spoken_summary(self) -> str:
        return ""


class _Interface(QAccessibleWidget):
    def text(self, kind: QAccessible.Text) -> str:
        widget = self.object()
        if isinstance(widget, Spoken) and isinstance(widget, QWidget):  # one being destroyed is no longer Spoken
            if kind == QAccessible.Text.Name:
                return mask_of(widget)(widget.spoken_name())
            if kind == QAccessible.Text.Value:
                return mask_of(widget)(widget.spoken_value())
            if kind == QAccessible.Text.Description:
                return mask_of(widget)(widget.spoken_summary())
        return super().text(kind)


def _interface_of(class_name: str, thing: QObject) -> QAccessibleInterface | None:
    return _Interface(thing, thing.spoken_role) if isinstance(thing, Spoken) and isinstance(thing, QWidget) else None


@cache
def serve_screen_readers() -> None:
    QAccessible.installFactory(_interface_of)


def announce(widget: QWidget) -> None:
    """Have a screen reader, if one is listening, say where a key has led."""
    if QAccessible.isActive() and isinstance(widget, Spoken) and (value := widget.spoken_value()):
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, mask_of(widget)(value)))


def listed(parts: Iterable[str]) -> str:
    """Join phrases, leaving out the empty ones."""
    return QCoreApplication.translate("Spoken", "; ").join(filter(None, parts))


def lines(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, parts))


def told(name: str, value: str) -> str:
    return QCoreApplication.translate("Spoken", "{name}: {value}").format(name=name, value=value) if name else value
