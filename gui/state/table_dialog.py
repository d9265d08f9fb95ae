"""The preview of a table: what was understood, with the label and feature columns to change."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from losslab.core.base.messages import Message, Refusal
from losslab.core.data.dataset import Dataset, Preview, Source, TableSettings, Unclear
from losslab.core.io.reference import read_shared
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state.column_list import LINE, ColumnList
from losslab.gui.state.progress_tasks import ProgressTask

SHOWN_CLASSES = 8
WIDTH, AROUND_LIST = 880, 300  # unscaled pixels


class TableDialog(QDialog):
    chosen = Signal(object)  # the Dataset

    def __init__(
        self, window: QWidget, progress_task: ProgressTask, source: Source, reading: Dataset | Unclear
    ) -> None:
        super().__init__(window)
        assert source.path and reading.preview
        self._progress_task, self._source = progress_task, source
        self._dataset: Dataset | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(source.path.name)
        self.label = QComboBox(placeholderText=self.tr("Choose a column"), maxVisibleItems=20)
        self.label.setAccessibleName(self.tr("Label column"))
        self.label.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.label.setMinimumContentsLength(22)
        self.findings, self.notes = caption("", "findings"), caption("")
        self.findings.setWordWrap(True)
        self.notes.setWordWrap(True)
        self.table = ColumnList(window)
        self.advice = caption(self.tr("The ticked columns are the features. Tick one that is left out to put it back."))
        self.anew = button(self.tr("Read It as a New Table"), self._read_anew)
        self.anew.setToolTip(self.tr("This scene has its own settings for gaps, words and labels. Use the usual ones."))
        self.take = button(self.tr("Open"), self._accept, "primary")
        self.take.setDefault(True)
        layout = column(
            row(caption(self.tr("The label is in column"), "title"), self.label, None),
            self.findings,
            self.table,
            self.notes,
            row(self.advice, None, self.anew, button(self.tr("Cancel"), self.reject), self.take),
            spacing=10,
        )
        layout.setStretchFactor(self.table, 1)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        width, height = map(theme_of(window).px, (WIDTH, AROUND_LIST + LINE * len(reading.preview.headings)))
        self.resize(min(width, window.width() - 40), min(height, window.height() - 60))
        self._show(reading)
        self.label.activated.connect(lambda: self._read(label=self.label.currentData(), columns=None))
        self.table.ticked.connect(lambda: self._read(label=self.label.currentData(), columns=self.table.features))
        self.rejected.connect(progress_task.cancel)

    def _read_anew(self) -> None:
        self._source = replace(self._source, settings=TableSettings())
        self._read(label=self.label.currentData(), columns=None)

    def _read(self, label: str | None, columns: tuple[str, ...] | None) -> None:
        source = replace(self._source, label=label, columns=columns)
        self.take.setEnabled(False)
        self._progress_task.run(
            self.tr("Reading the table"), lambda progress: read_shared(source, progress), self._show, self._show
        )

    def _show(self, reading: Dataset | Refusal) -> None:
        dataset = self._dataset = reading if isinstance(reading, Dataset) else None
        if isinstance(reading, Dataset | Unclear) and reading.preview:
            self._offer_labels(reading.preview)
            self.table.show_preview(reading.preview, self._source.settings.gaps == "filled")
        has_label = self.label.currentIndex() >= 0
        self.findings.setText(self._counts(reading) if isinstance(reading, Dataset) else _cause(reading))
        restyle(self.findings, "alarm", has_label and dataset is None)  # a question is no fault
        self.notes.setText("\n".join(map(worded, dataset.notes[1:])) if dataset else "")  # the first names the label
        self.notes.setVisible(bool(self.notes.text()))
        self.advice.setVisible(has_label)
        self.anew.setVisible(self._source.settings != TableSettings())
        self.take.setEnabled(dataset is not None)

    def _offer_labels(self, preview: Preview) -> None:
        """The columns that could be a class come first, and the others under a line."""
        self.label.clear()
        for heading in dict.fromkeys((*preview.candidates, *preview.headings)):
            self.label.addItem(heading, heading)
        if 0 < len(preview.candidates) < len(preview.headings):
            self.label.insertSeparator(len(preview.candidates))
        self.label.setCurrentIndex(self.label.findData(preview.label) if preview.label else -1)

    def _counts(self, dataset: Dataset) -> str:
        sizes = list(zip(dataset.classes, np.bincount(dataset.y), strict=True))
        classes = ", ".join(f"{name[:20]} ({size:,})" for name, size in sizes[:SHOWN_CLASSES])
        return self.tr("{examples} examples, {features} features and {count} classes: {classes}").format(
            examples=f"{len(dataset.y):,}",
            features=f"{len(dataset.features):,}",
            count=len(sizes),
            classes=classes + ", …" * (len(sizes) > SHOWN_CLASSES),
        )

    def _accept(self) -> None:
        dataset = self._dataset
        self.accept()
        self.chosen.emit(dataset)


def _cause(refusal: Refusal) -> str:
    """Return a refusal without the file's path in front, since the dialog's title names the file."""
    cause = refusal.values.get("cause") if "place" in refusal.values else None
    return worded(cause if isinstance(cause, Message) else refusal)
