"""The list of the data that students will get, shown before any of it is saved."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from losslab.core.teaching.lessons.packing import Handout, PackedData
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.theme import theme_of


class HandoutDialog(QDialog):
    def __init__(self, window: QWidget, handout: Handout) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Save for Students"))
        heading = self.tr("Students will get this data with the lesson, and nothing else from these files.")
        self.list = QPlainTextEdit("\n\n".join(map(self._described, handout.data)), readOnly=True, tabChangesFocus=True)
        self.list.setAccessibleName(heading)
        self.save, self.cancel = button(self.tr("Save"), self.accept, "primary"), button(self.tr("Cancel"), self.reject)
        self.save.setDefault(True)
        layout = column(caption(heading, ""), self.list, row(None, self.cancel, self.save), spacing=10)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.resize(theme_of(window).px(620), theme_of(window).px(340))

    def _described(self, packed: PackedData) -> str:
        dataset = packed.dataset
        if dataset.has_pictures:
            examples = self.tr("{count:,} pictures").format(count=len(dataset.y))
        else:
            examples = self.tr("{count:,} rows of the columns: {names}")
            examples = examples.format(count=len(dataset.y), names=", ".join(dataset.features))
        lines = [str(dataset.source.path), examples]
        lines.append(self.tr("The class of each: {names}").format(names=", ".join(dataset.classes)))
        if not packed.inside:
            lines.append(self.tr("Too large to go inside, so it is saved beside it as {name}").format(name=packed.name))
        return "\n".join(lines)
