"""Choosing a figure's title, caption and size, with a preview."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QLineEdit, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.films import PANEL_SIZE, Size, size_of
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels import export
from losslab.gui.panels.figure import Look, Posable, figure_of
from losslab.gui.state import dialogs

PREVIEW = QSize(560, 400)
PREVIEW_MS = 150  # after the last key


class LookDialog(QDialog):
    """A form that has a title and a size, and a line under it that says what is wrong."""

    def __init__(self, window: QWidget, title: str, size: Size) -> None:
        super().__init__(window)
        dress(self, theme_of(window))
        self.title, self.size_field = QLineEdit(title), QLineEdit("{}x{}".format(*size))
        self.complaint = caption("", "")
        self.complaint.setWordWrap(True)
        self.complaint.setStyleSheet(f"color: {theme_of(window).colors.alarm.name()}")
        self.leave = button(self.tr("Cancel"), self.reject)
        self.form = QFormLayout()
        self.form.setSpacing(8)
        self.add_field(self.tr("Title"), self.title)
        self.add_field(self.tr("Size in pixels"), self.size_field)
        self.size_field.setToolTip(self.tr("In an SVG or a PDF, 96 pixels make an inch"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def add_field(self, name: str, field: QLineEdit) -> None:
        field.setAccessibleName(name)
        field.setCursorPosition(0)
        self.form.addRow(caption(name, ""), field)

    def lay_out(self, middle: QWidget, *buttons: QWidget) -> None:
        layout = column(self.form, middle, self.complaint, row(None, self.leave, *buttons), spacing=10)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.setMinimumWidth(theme_of(self).px(440))

    @property
    def pixels(self) -> Size:
        return size_of(self.size_field.text())

    @contextmanager
    def complaining(self) -> Iterator[None]:
        self.complaint.clear()
        try:
            yield
        except Refusal as refusal:
            self.complaint.setText(worded(refusal))


class FigureDialog(LookDialog):
    def __init__(self, panel: Posable, key: str) -> None:
        super().__init__(panel.window(), panel.figure_title(), PANEL_SIZE)
        self.setWindowTitle(self.tr("Save a figure"))
        self._panel, self._key = panel, key
        self.caption = QLineEdit(panel.figure_caption())
        self.add_field(self.tr("Caption"), self.caption)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName(self.tr("Preview"))
        self.preview.setMinimumSize(PREVIEW)
        self.saves = {
            suffix: button(suffix[1:].upper() + "…", partial(self._save, suffix), "primary" * (suffix == ".pdf"))
            for suffix in export.PICTURES
        }
        self.saves[".pdf"].setDefault(True)
        self.lay_out(self.preview, *self.saves.values())
        self._later = QTimer(self, singleShot=True, interval=PREVIEW_MS)
        self._later.timeout.connect(self._show_preview)
        for field in (self.title, self.caption, self.size_field):
            field.textChanged.connect(self._preview_later)
        self._show_preview()

    @property
    def look(self) -> Look:
        """Words that the user has left alone follow the panel, which may be running."""
        title, caption = (each.text() if each.isModified() else None for each in (self.title, self.caption))
        return Look(self.pixels, title, caption)

    def _preview_later(self) -> None:
        self._later.start()

    def _show_preview(self) -> None:
        with self.complaining(), figure_of(self._panel, self.look) as shot:
            ratio, fitting = self.devicePixelRatioF(), shot.size.scaled(PREVIEW, Qt.AspectRatioMode.KeepAspectRatio)
            image = export.image_of(shot, ratio * fitting.width() / shot.size.width())
            image.setDevicePixelRatio(ratio)
            self.preview.setPixmap(QPixmap.fromImage(image))

    def _save(self, suffix: str) -> None:
        self._later.stop()
        with self.complaining():
            look = self.look
            if path := dialogs.ask_to_save(self, self.tr("Save"), self._key + suffix, suffix[1:].upper()):
                with figure_of(self._panel, look) as shot:
                    self._panel.store.exported.emit(export.picture(shot, path, 1))
                self.accept()
