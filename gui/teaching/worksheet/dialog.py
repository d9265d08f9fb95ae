"""Choosing what goes on a worksheet, and saving it with its key."""

from collections.abc import Generator
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QMessageBox, QProgressBar, QWidget

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import parse
from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.outputs import check_destination, key_paths
from losslab.core.teaching.worksheet.plan import LONGEST_TITLE, MOST_PROBLEMS, MOST_VARIANTS, SEEDS, Plan, secret_seed
from losslab.gui.kit.controls import Choice, button, caption, column, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.language import LANGUAGES, spoken_language
from losslab.gui.teaching.worksheet.sheets import TITLE, write_worksheet


class WorksheetDialog(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Worksheet"))
        self._job: tuple[Generator[float, None, None], Path] | None = None
        self._timer = QTimer(self)  # typesetting makes Qt objects, so it runs here between events, not on the worker
        self._timer.timeout.connect(self._advance)
        self.finished.connect(self._stop)

        usual = Plan()
        self.topics = {topic: QCheckBox(worded(kind.title)) for topic, kind in KINDS.items()}
        for box in self.topics.values():
            box.setChecked(True)
        self.problems, self.variants = QLineEdit(str(usual.problems)), QLineEdit(str(usual.variants))
        self.seed = QLineEdit(placeholderText=self.tr("A new secret one"))
        self.heading = QLineEdit(placeholderText=worded(TITLE), maxLength=LONGEST_TITLE)
        self.language = Choice(LANGUAGES, spoken_language(), self.tr("Language"))
        self.paper = Choice({"a4": "A4", "letter": "Letter"}, "a4", self.tr("Paper"))
        self.findings = caption("", "findings")
        self.findings.setWordWrap(True)
        self.bar = QProgressBar(textVisible=False)
        policy = self.bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # so that nothing jumps when saving begins
        self.bar.setSizePolicy(policy)
        self.save = button(self.tr("Save…"), self._save, "primary")
        self.save.setDefault(True)
        self.leave = button(self.tr("Close"), self.reject)
        self._arrange(theme_of(window).px(560))
        self._stop()

    def _arrange(self, width: int) -> None:
        form = QFormLayout()
        form.setSpacing(8)
        for label, field in (
            (self.tr("Title"), self.heading),
            (self.tr("Problems"), self.problems),
            (self.tr("Variants to print"), self.variants),
            (self.tr("Seed"), self.seed),
        ):
            field.setAccessibleName(label)
            form.addRow(caption(label, ""), field)
        for choice in (self.language, self.paper):
            form.addRow(caption(choice.name, ""), choice)
        topics = column(caption(self.tr("Topics"), "title"), *self.topics.values(), None, spacing=6)
        settings = column(caption(self.tr("Sheet"), "title"), form, None, spacing=6)
        note = caption(
            self.tr(
                "Variants ask the same questions with other numbers. The key is saved beside the sheet, "
                "as PDF and CSV. Only the key shows the seed, from which both can be made again."
            )
        )
        note.setWordWrap(True)
        buttons = row(None, self.leave, self.save)
        layout = column(row(topics, settings, spacing=36), note, self.findings, self.bar, None, buttons, spacing=12)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.setMinimumWidth(width)

    def event(self, event: QEvent) -> bool:
        """Tick boxes are drawn from a palette, which a style sheet keeps them from inheriting."""
        if event.type() in (QEvent.Type.Show, QEvent.Type.StyleChange) and (window := self.parentWidget()):
            palette = window.palette()
            palette.setColor(palette.ColorRole.Window, theme_of(window).colors.muted.lighter(130))  # for the outline
            for box in self.findChildren(QCheckBox):
                box.setPalette(palette)
        return super().event(event)

    def plan(self) -> Plan:
        return Plan(
            topics=tuple(topic for topic, box in self.topics.items() if box.isChecked()),
            problems=_whole(self.problems, 1, MOST_PROBLEMS),
            variants=_whole(self.variants, 1, MOST_VARIANTS),
            seed=_whole(self.seed, 0, SEEDS) if self.seed.text().strip() else secret_seed(),
            title=self.heading.text(),
        )

    def _save(self) -> None:
        self._report("")
        try:
            plan = self.plan()
            path = dialogs.ask_to_save(self, self.tr("Save the Worksheet"), "worksheet.pdf", "PDF")
            if not path:
                return
            check_destination(path)
        except Refusal as refusal:
            self._report(worded(refusal), alarm=True)
            return
        if (taken := next(filter(Path.exists, key_paths(path)), None)) and not self._may_replace(taken):
            return
        self._job = write_worksheet(path, plan, self.language.key, self.paper.key), path
        self.save.setEnabled(False)
        self.leave.setText(self.tr("Cancel"))
        self.bar.setValue(0)
        self.bar.show()
        self._timer.start()

    def _may_replace(self, key: Path) -> bool:
        """The file dialog has asked only about the sheet."""
        text = self.tr("The key goes to “{name}”, which already exists. Replace it?").format(name=key.name)
        yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
        box = QMessageBox(QMessageBox.Icon.Question, self.windowTitle(), text, yes | no, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(no)
        answer = box.exec()
        box.deleteLater()
        return answer == yes

    def _advance(self) -> None:
        assert self._job
        steps, path = self._job
        share = None
        try:
            share = next(steps)
            self.bar.setValue(round(100 * share))
        except StopIteration:
            saved = self.tr("Saved “{sheet}”, and its key “{key}”.")
            self._report(saved.format(sheet=path.name, key=key_paths(path)[0].name))
        except Refusal as refusal:
            self._report(worded(refusal), alarm=True)
        finally:
            if share is None:
                self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job[0].close()
        self._job = None
        self.bar.hide()
        self.save.setEnabled(True)
        self.leave.setText(self.tr("Close"))

    def _report(self, text: str, alarm: bool = False) -> None:
        restyle(self.findings, "alarm", alarm)
        self.findings.setText(text)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


def _whole(field: QLineEdit, least: int, most: int) -> int:
    """Read a field, and put the cursor in it if it is refused."""
    try:
        value = parse(field.text())
        return check.whole(field.accessibleName(), int(value) if value.is_integer() else value, least, most)
    except Refusal:
        field.setFocus()
        field.selectAll()
        raise
