"""Choosing a figure's title, caption and size, with a preview."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QLineEdit, QSpinBox, QWidget

from losslab.core.base.messages import Refusal
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels import export
from losslab.gui.panels.figure import SIZE, Look, Posable, Size, figure_of
from losslab.gui.state import dialogs

SIDES = (100, 8000)  # the least and the most pixels
PREVIEW = QSize(560, 400)
PREVIEW_MS = 150  # after the last key


class LookDialog(QDialog):
    """A form that begins with a title and a size."""

    def __init__(self, window: QWidget, name: str, title: str, size: Size) -> None:
        super().__init__(window)
        self.setWindowTitle(name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dress(self, theme_of(window))
        self.title = QLineEdit(title)
        self.title.setCursorPosition(0)
        self.sides = [number_box(name, *SIDES, side) for name, side in zip(self._side_names(), size, strict=True)]
        self.inches = caption("")
        self.form = QFormLayout()
        self.form.addRow(self.tr("Title"), self.title)
        self.form.addRow(self.tr("Size"), row(self.sides[0], caption("×"), self.sides[1], self.inches, None))

    def _side_names(self) -> tuple[str, str]:
        return self.tr("Width in pixels"), self.tr("Height in pixels")

    @property
    def pixels(self) -> Size:
        return self.sides[0].value(), self.sides[1].value()

    def lay_out(self, middle: QWidget, *buttons: QWidget) -> None:
        layout = column(self.form, middle, row(None, *buttons), spacing=12)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)


def number_box(name: str, least: int, most: int, value: int) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setAccessibleName(name)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return box


class FigureDialog(LookDialog):
    def __init__(self, panel: Posable, key: str) -> None:
        super().__init__(panel.window(), "", panel.figure_title(), SIZE)
        self.setWindowTitle(self.tr("Save a figure"))
        self._panel, self._key = panel, key
        self.caption = QLineEdit(panel.figure_caption())
        self.caption.setCursorPosition(0)
        self.form.insertRow(1, self.tr("Caption"), self.caption)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName(self.tr("Preview"))
        self.preview.setMinimumSize(PREVIEW)
        self.saves = {
            suffix: button(suffix[1:].upper() + "…", partial(self._save, suffix), "primary" * (suffix == ".pdf"))
            for suffix in export.PICTURES
        }
        self.saves[".pdf"].setDefault(True)
        self.lay_out(self.preview, button(self.tr("Cancel"), self.reject), *self.saves.values())
        self._later = QTimer(self, singleShot=True, interval=PREVIEW_MS)
        self._later.timeout.connect(self._show_preview)
        for changed in (self.title.textChanged, self.caption.textChanged, *(each.valueChanged for each in self.sides)):
            changed.connect(lambda _: self._later.start())
        self._show_preview()

    @property
    def look(self) -> Look:
        """Words that the user has left alone follow the panel, which may be running."""
        title, caption = (each.text() if each.isModified() else None for each in (self.title, self.caption))
        return Look(self.pixels, title, caption)

    def _show_preview(self) -> None:
        (width, height), ratio = self.pixels, self.devicePixelRatioF()
        inches = {name: f"{side / export.DOTS_PER_INCH:.2f}" for name, side in (("width", width), ("height", height))}
        self.inches.setText(self.tr("pixels, or {width} × {height} inches").format(**inches))
        with figure_of(self._panel, self.look) as shot:
            image = export.image_of(shot, ratio * min(PREVIEW.width() / width, PREVIEW.height() / height))
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _save(self, suffix: str) -> None:
        self._later.stop()
        if path := dialogs.ask_to_save(self, self.tr("Save"), self._key + suffix, suffix[1:].upper()):
            try:
                with figure_of(self._panel, self.look) as shot:
                    self._panel.store.exported.emit(export.picture(shot, path, 1))
            except Refusal as refusal:
                self._panel.store.warn(refusal)
            self.accept()
