"""A table's columns, one to a line: whether each is a feature, how it is read, and its first values."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from losslab.core.data.dataset import ColumnUse, Preview
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded

HEADING, VALUES = 0, 3  # the first and the last of the four columns
SHOWN_VALUES, LONGEST_TEXT = 8, 40
LINE, NARROWEST = 24, 80  # unscaled pixels


class ColumnList(QTableWidget):
    ticked = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(0, 4)
        self._theme = theme_of(window)
        self._headings: tuple[str, ...] = ()
        self.setAccessibleName(self.tr("Columns"))
        self.setHorizontalHeaderLabels(
            [self.tr("Column"), self.tr("Read as"), self.tr("Gaps"), self.tr("First values")]
        )
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setMinimumSectionSize(self._theme.px(NARROWEST))
        self.verticalHeader().setDefaultSectionSize(self._theme.px(LINE))
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.itemChanged.connect(self.ticked)

    def tick_of(self, index: int) -> QTableWidgetItem:
        item = self.item(index, HEADING)
        assert item
        return item

    @property
    def features(self) -> tuple[str, ...]:
        states = (self.tick_of(index).checkState() for index in range(self.rowCount()))
        return tuple(name for name, state in zip(self._headings, states, strict=True) if state == Qt.CheckState.Checked)

    def show_preview(self, preview: Preview, gaps_filled: bool) -> None:
        self._headings = preview.headings
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)  # or each cell measures them all
        self.blockSignals(True)
        self.setRowCount(len(preview.uses))
        features = set(preview.columns)
        for index, use in enumerate(preview.uses):
            is_label, is_feature = use.heading == preview.label, bool(preview.label) and use.heading in features
            gaps = f"{use.gaps:,}" if use.gaps else ""
            if gaps and is_feature and gaps_filled:
                gaps = self.tr("{count} filled").format(count=gaps)
            values = " · ".join(row[index][:LONGEST_TEXT] or "–" for row in preview.rows[:SHOWN_VALUES])
            texts = (use.heading[:LONGEST_TEXT], self._reading(use, preview), gaps, values)
            colors = self._theme.colors
            color = colors.accent if is_label else colors.muted if preview.label and not is_feature else colors.text
            for place, text in enumerate(texts):
                item = QTableWidgetItem(" ".join(text.split()))
                item.setForeground(color)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                if is_label:
                    item.setBackground(colors.wash)
                elif place == HEADING and preview.label and (use.usable or is_feature):
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
                    item.setCheckState(Qt.CheckState.Checked if is_feature else Qt.CheckState.Unchecked)
                self.setItem(index, place, item)
        self.blockSignals(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(VALUES, QHeaderView.ResizeMode.Stretch)

    def _reading(self, use: ColumnUse, preview: Preview) -> str:
        if preview.label is None and use.heading in preview.candidates:
            return self.tr("Could be the label")
        if use.heading == preview.label:
            return self.tr("The label")
        if use.left_out:
            return self.tr("Left out: {reason}").format(reason=worded(use.left_out))
        if use.words:
            return self.tr("Words, one-hot ({count})").format(count=f"{use.words:,}")
        return self.tr("Numbers")
