"""Check your own code. A file is run only when it is chosen or dropped here, and no scene remembers it."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.teaching.checking.feedback import why_nothing
from losslab.core.teaching.checking.marks import STATUSES, Mark, Report
from losslab.core.teaching.checking.sample import SLIP_LINE, sample_report
from losslab.core.teaching.checking.submission import check_submission, preview
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.listing import Listing
from losslab.gui.pages.gradients.tiny_example import TinyExample
from losslab.gui.pages.gradients.verdicts import Verdicts, by_urgency
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import Scroller
from losslab.gui.state import dialogs
from losslab.gui.state.session import Session
from losslab.gui.state.worker import Task

LANE = "own-code"


def _solution_in(event: QDropEvent) -> Path | None:
    paths = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
    return next((path for path in paths if path.suffix.lower() in (".py", ".ipynb", ".zip") or path.is_dir()), None)


def _scrolling(widget: QWidget) -> Scroller:
    scroller = Scroller()
    scroller.inside.setLayout(column(widget))
    return scroller


class OwnCodePanel(Panel):
    key = "code"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Check your own code"))
        self.setAcceptDrops(True)
        self._session, self._worker = session, session.worker
        self._path: Path | None = None
        self._preview, self._report, self._chosen = "", Report(()), ""
        self._refusal: Refusal | None = None
        self.choose = button(self.tr("Run a file…"), self._choose, "primary")
        self.folder = button(self.tr("Run a folder…"), self._choose_folder)
        self.again = button(self.tr("Run again"), lambda: self._run(self._path))
        self.cancel = button(self.tr("Cancel"), self._forget)
        self.clear = button(self.tr("Clear"), self._forget)
        self.workbench = button(self.tr("Open on the Workbench"), self._open_on_workbench, "small")
        self.workbench.setProperty(SCREEN_ONLY, True)
        self.name, self.listing, self.results = caption("", "title"), Listing(), Verdicts()
        self.results.picked.connect(self._choose_function)
        self.example, self._example_part = TinyExample(), QWidget()
        heading = row(caption(self.tr("A tiny example"), "title"), None, self.workbench)
        self._example_part.setLayout(column(heading, _scrolling(self.example)))
        self._target = self._drop_target()
        code, results, halves = column(self.name, spacing=6), column(spacing=6), row(spacing=18)
        code.addWidget(self.listing, 5)
        code.addWidget(self._example_part, 4)
        results.addWidget(_scrolling(self.results), 1)
        results.addWidget(self._target)
        halves.addLayout(code, 3)
        halves.addLayout(results, 2)
        self.body.addSpacing(8)
        self.body.addLayout(halves, 1)
        self._code_column = code

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow = self.width() < theme_of(self).px(1000)  # then the working wraps, and needs more of the height
        self._code_column.setStretchFactor(self._example_part, 7 if narrow else 4)
        super().resizeEvent(event)

    def _drop_target(self) -> QFrame:
        target = QFrame()
        target.setObjectName("target")
        target.setProperty(SCREEN_ONLY, True)
        buttons = row(None, self.choose, self.folder, self.again, self.cancel, self.clear, None)
        invitation = caption(self.tr("Drop a .py file, a notebook, a folder or a zip"), "title")
        invitation.setWordWrap(True)
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        inside = column(invitation, buttons, spacing=8)
        inside.setContentsMargins(8, 14, 8, 14)
        target.setLayout(inside)
        return target

    def _choose(self) -> None:
        filters = self.tr("Python files, notebooks and zips (*.py *.ipynb *.zip)")
        self._run(dialogs.ask_to_open(self, self.tr("Choose your solution"), filters))

    def _choose_folder(self) -> None:
        self._run(dialogs.ask_for_folder(self, self.tr("Choose your solution")))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_solution_in(event) is not None)  # any other file is the window's to open

    def dropEvent(self, event: QDropEvent) -> None:
        self._run(_solution_in(event))

    def _run(self, path: Path | None) -> None:
        if not path:
            return

        def work(task: Task) -> None:
            text = preview(path)
            task.publish((text, Report(())))
            task.publish((text, check_submission(path, check_cancelled=task.check_cancelled)))

        self._path, self._preview, self._report, self._refusal = path, "", Report(()), None
        self._worker.submit(LANE, work, self._take, self._end)
        self.refresh()

    def _take(self, result: tuple[str, Report]) -> None:
        self._preview, self._report = result
        self._choose_function("")

    def _choose_function(self, label: str) -> None:
        self._chosen = label
        self.refresh()
        if self._path and (chosen := self.chosen):
            self.listing.scroll_to(max(self.report.line_of(chosen[1]), chosen[1].faulty_line - 8))

    def _end(self, error: Exception | None) -> None:
        self._refusal = error if isinstance(error, Refusal) else None
        self.refresh()
        if error and not self._refusal:
            raise error

    def _forget(self) -> None:
        self._worker.cancel(LANE)
        self._path, self._refusal = None, None
        self._choose_function("")

    def _open_on_workbench(self) -> None:
        if (chosen := self.chosen) and (example := chosen[1].example) and example.scene:
            title = self.tr("A tiny example for {function}").format(function=chosen[1].function)
            self._session.opener.open_own(scenefile.from_document({"title": title, **example.scene}))
            self._session.page_wanted.emit("workbench")

    def subject(self) -> object:
        return ()  # nothing in the scene

    @property
    def report(self) -> Report:
        return self._report if self._path else sample_report()

    @property
    def chosen(self) -> tuple[str, Mark] | None:
        """The function whose code and example are on show, with its label. At first it is the most urgent one."""
        marks = by_urgency(self.report)
        return (self._chosen, marks[self._chosen]) if self._chosen in marks else next(iter(marks.items()), None)

    def refresh(self) -> None:
        busy, path = self._worker.busy(LANE), self._path
        outline = f"2px dashed {theme_of(self).colors.accent.name()}"
        self._target.setStyleSheet(f"#target {{ border: {outline}; border-radius: 8px; }}")
        self.cancel.setVisible(busy)
        for tool in (self.again, self.clear):
            tool.setVisible(path is not None and not busy)
        label, mark = self.chosen or ("", None)
        if path is None:
            self.name.setText(self.tr("A sample, checked as if it were yours. Its slip is on the red line."))
        else:
            self.name.setText("/".join(mark.file.split("/")[-3:]) if mark else path.name)
        code, faulty_line = (self.report.texts[mark.file], mark.faulty_line) if mark else (self._preview, 0)
        self.listing.show_code(code, faulty_line if path else SLIP_LINE)
        self.results.show_report(self.report, label)
        example = mark.example if mark else None
        self._example_part.setVisible(example is not None)
        self.example.show_example(example)
        self.workbench.setVisible(bool(example and example.scene))
        self._say(busy)

    def _say(self, busy: bool) -> None:
        path, report = self._path, self.report
        if path is None:
            text = self.tr("The checker runs your functions and names the slip. Here it has found one in a sample.")
        elif busy:
            text = self.tr("Running {name}…")
        elif not report.checked:
            text = self.tr("{name} could not be checked.")
        elif len(report.checked) < len(report.marks):
            text = self.tr("{name}: {right} of {count} right, and {rest} not checked.")
        else:
            text = self.tr("{name}: {right} of {count} right.")
        right, count = sum(mark.status == "right" for mark in report.marks), len(report.checked)
        text = text.format(name=path.name if path else "", right=right, count=count, rest=len(report.marks) - count)
        self.headline.say(text)
        if not busy and not report.checked:
            self.hint.say(worded(self._refusal or why_nothing(report)), theme_of(self).colors.alarm)
        elif path and not self.leading:
            self.hint.say(text)
        elif path:
            self.hint.say(self.tr("Click a verdict to see that function's code, and a tiny example if it is wrong."))
        else:
            self.hint.say(self.tr("Doing the course's assignment? Drop your code here. It runs on this computer."))

    def numbers(self) -> list[Row]:
        rows: list[Row] = [[self.tr("function"), self.tr("result"), self.tr("remarks")]]
        for label, mark in self.report.labelled().items():
            rows.append([label, worded(STATUSES[mark.status]), " ".join(map(worded, mark.remarks))])
        return rows
