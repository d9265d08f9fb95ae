"""A class's marks on screen: a row for each student, the chosen one's feedback, and the commonest mistakes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from losslab.core.teaching.marking.gradebook import Gradebook
from losslab.core.teaching.marking.outputs import feedback_text
from losslab.gui.kit.controls import caption, column, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded

_PLACE = Qt.ItemDataRole.UserRole  # of a row's result in the gradebook, however the table is sorted


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._book = Gradebook((), (), ())
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAllColumnsShowFocus(True)
        self.table.setHeaderLabels([self.tr("Student"), self.tr("Score"), self.tr("Right"), self.tr("Notes")])
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.table.currentItemChanged.connect(self._show_feedback)
        self.feedback = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.mistakes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        side = column(
            *_titled(self.tr("Feedback"), self.feedback), *_titled(self.tr("Commonest mistakes"), self.mistakes)
        )
        layout = row(column(*_titled(self.tr("Marks"), self.table)), side, spacing=12)
        for index in range(2):
            layout.setStretch(index, 1)
        self.setLayout(layout)

    def show_book(self, book: Gradebook) -> None:
        self.table.clear()
        self._book, px = book, theme_of(self).px
        for place, result in enumerate(book.results):
            count = str(result.count("right")).rjust(len(str(len(book.tasks))), "\N{FIGURE SPACE}")  # to sort as text
            right = f"{count}/{len(book.tasks)}" if result.statuses else "–"
            notes = " ".join(map(worded, result.notes))
            item = QTreeWidgetItem([result.student or result.submission, f"{book.score(result):.2f}", right, notes])
            item.setData(0, _PLACE, place)
            self.table.addTopLevelItem(item)
        for index, width in enumerate((180, 64, 64)):
            self.table.setColumnWidth(index, px(width))
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        share = self.tr("{count} of {total} students, in {tasks}:")
        paragraphs = [
            share.format(count=each.students, total=len(book.results), tasks=", ".join(each.tasks))
            + f"\n{worded(each.example)}"
            for each in book.commonest_mistakes()
        ]
        self.mistakes.setPlainText("\n\n".join(paragraphs) or self.tr("None was found."))

    def _show_feedback(self, item: QTreeWidgetItem | None) -> None:
        result = self._book.results[item.data(0, _PLACE)] if item else None
        self.feedback.setPlainText(feedback_text(self._book, result, worded) if result else "")


def _titled(title: str, view: QWidget) -> tuple[QWidget, QWidget]:
    view.setAccessibleName(title)
    return caption(title, "title"), view
