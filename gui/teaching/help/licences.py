"""The full texts of the licences that ship with the app."""

from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from losslab.gui.kit.controls import row
from losslab.gui.teaching.help.texts import licence_files


class Licences(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._files = licence_files()
        self.names, self.text = QListWidget(), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.names.setAccessibleName(self.tr("Licence texts"))
        self.names.addItems([self._title(file.stem) for file in self._files])
        self.names.currentRowChanged.connect(self._show)
        self.names.setCurrentRow(0)
        layout = row(spacing=10)
        layout.addWidget(self.names, 1)
        layout.addWidget(self.text, 4)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.setFocusProxy(self.names)

    def _title(self, stem: str) -> str:
        return self.tr("Data credits") if stem == "CREDITS" else stem.removesuffix("-LICENSE")

    def _show(self, index: int) -> None:
        self.text.setAccessibleName(self._title(self._files[index].stem))
        self.text.setPlainText(self._files[index].read_text("utf-8", "replace"))
