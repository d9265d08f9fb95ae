"""The preview of a table: what was understood, with the label and feature columns to change."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from losslab.core.data.dataset import Dataset, Preview, Source, Unclear
from losslab.core.messages import Refusal
from losslab.core.reference import read_shared
from losslab.gui.chores import Chore
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.look import look_of
from losslab.gui.kit.words import worded

SHOWN_ROWS = 6


class TableDialog(QDialog):
    chosen = Signal(object)  # the Dataset

    def __init__(self, window: QWidget, chore: Chore, source: Source, reading: Dataset | Unclear) -> None:
        super().__init__(window)
        assert source.path and reading.preview
        self._chore, self._source = chore, source
        self._dataset: Dataset | None = None
        self._headings = reading.preview.headings
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(source.path.name)
        self.label = QComboBox(placeholderText=self.tr("Choose a column"))
        self.label.setAccessibleName(self.tr("Label column"))
        self.label.addItems(list(self._headings))
        self.table = self._build_table(reading.preview)
        self.findings = caption("", "findings")
        self.findings.setWordWrap(True)
        self.take = button(self.tr("Open"), self._accept, "primary")
        self.take.setDefault(True)
        layout = column(
            row(caption(self.tr("The class is in column"), ""), self.label, None),
            caption(self.tr("Tick the columns to use as features. Each is shown with its first values.")),
            self.table,
            self.findings,
            row(None, button(self.tr("Cancel"), self.reject), self.take),
            spacing=10,
        )
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.resize(look_of(window).px(760), look_of(window).px(520))
        self._show(reading)
        self.label.activated.connect(lambda: self._read_again(keep_columns=False))
        self.table.itemChanged.connect(lambda: self._read_again(keep_columns=True))
        self.rejected.connect(chore.cancel)

    def _build_table(self, preview: Preview) -> QTableWidget:
        rows = preview.rows[:SHOWN_ROWS]
        table = QTableWidget(len(preview.headings), 1 + len(rows))
        table.setAccessibleName(self.tr("Columns"))
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        table.horizontalHeader().hide()
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        for index, cells in enumerate(zip(preview.headings, *rows, strict=False)):
            for place, text in enumerate(cells):
                table.setItem(index, place, QTableWidgetItem(text[:40]))
        return table

    def tick_of(self, index: int) -> QTableWidgetItem:
        item = self.table.item(index, 0)
        assert item
        return item

    def _read_again(self, keep_columns: bool) -> None:
        label = self.label.currentText() or None
        ticked = (
            name
            for index, name in enumerate(self._headings)
            if self.tick_of(index).checkState() == Qt.CheckState.Checked
        )
        columns = tuple(name for name in ticked if name != label) if keep_columns else None
        source = replace(self._source, label=label, columns=columns)
        self.take.setEnabled(False)
        self._chore.run(
            self.tr("Reading the table"), lambda progress: read_shared(source, progress), self._show, self._show
        )

    def _show(self, reading: Dataset | Refusal) -> None:
        self._dataset = reading if isinstance(reading, Dataset) else None
        self.take.setEnabled(self._dataset is not None)
        restyle(self.findings, "alarm", self._dataset is None)
        if isinstance(reading, Dataset):
            self.findings.setText("\n".join([self._counts(reading), *map(worded, reading.notes)]))
        else:
            self.findings.setText(worded(reading))
        if isinstance(reading, Dataset | Unclear) and reading.preview:
            self._show_roles(reading.preview)

    def _counts(self, dataset: Dataset) -> str:
        classes = ", ".join(name[:20] for name in dataset.classes[:8]) + ", …" * (len(dataset.classes) > 8)
        text = self.tr("{examples} examples, {features} features and {count} classes: {classes}")
        return text.format(
            examples=f"{len(dataset.y):,}",
            features=f"{dataset.x[0].size:,}",
            count=len(dataset.classes),
            classes=classes,
        )

    def _show_roles(self, preview: Preview) -> None:
        self.label.setCurrentIndex(self._headings.index(preview.label) if preview.label else -1)
        used = set(preview.columns)
        self.table.blockSignals(True)
        for index, name in enumerate(self._headings):
            item = self.tick_of(index)
            item.setCheckState(Qt.CheckState.Checked if name in used else Qt.CheckState.Unchecked)
            free = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable
            item.setFlags(Qt.ItemFlag.NoItemFlags if name == preview.label else free)
        self.table.blockSignals(False)
        self.table.viewport().update()

    def _accept(self) -> None:
        dataset = self._dataset
        self.accept()
        self.chosen.emit(dataset)
