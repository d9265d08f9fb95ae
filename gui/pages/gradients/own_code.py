"""Check your own code. A file is run only when it is chosen or dropped here, and no scene remembers it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame

from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal, concerning
from losslab.core.teaching.checking.marking import STATUSES, Mark
from losslab.core.teaching.checking.sample import SLIP_LINE, sample_marks, sample_source
from losslab.core.teaching.checking.submission import check_file, require_source
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.listing import Listing
from losslab.gui.pages.gradients.verdicts import Verdicts
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import Scroller
from losslab.gui.state import dialogs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Task, Worker

LANE = "own-code"


def _solution_in(event: QDropEvent) -> Path | None:
    paths = (Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
    return next((path for path in paths if path.suffix.lower() in (".py", ".ipynb")), None)


class OwnCodePanel(Panel):
    key = "code"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Check your own code"))
        self.setAcceptDrops(True)
        self._worker = worker
        self._path: Path | None = None
        self._source = ""
        self._marks: Sequence[Mark] = ()
        self._refusal: Refusal | None = None
        self.choose = button(self.tr("Choose a file and run it…"), self._choose, "primary")
        self.again = button(self.tr("Run again"), self._run)
        self.cancel = button(self.tr("Cancel"), self._forget)
        self.clear = button(self.tr("Clear"), self._forget)
        for tool in (self.choose, self.again, self.cancel, self.clear):
            tool.setProperty(SCREEN_ONLY, True)
        self.name, self.listing, self.results = caption("", "title"), Listing(), Verdicts()
        scroller = Scroller()
        scroller.inside.setLayout(column(self.results))
        halves = row(spacing=18)
        halves.addLayout(column(self.name, self.listing), 3)
        target = self._target = QFrame()
        target.setObjectName("target")
        target.setProperty(SCREEN_ONLY, True)
        buttons = row(None, self.choose, self.again, self.cancel, self.clear, None)
        invitation = row(None, caption(self.tr("Drop your .py file here, or"), "title"), None)
        inside = column(None, invitation, buttons, None, spacing=8)
        inside.setContentsMargins(8, 8, 8, 8)
        target.setLayout(inside)
        results = column(spacing=4)
        results.addWidget(scroller, 4)
        results.addWidget(target, 1)
        halves.addLayout(results, 2)
        self.body.addSpacing(8)
        self.body.addLayout(halves, 1)

    def _choose(self) -> None:
        if path := dialogs.ask_to_open(self, self.tr("Choose your solution"), self.tr("Python (*.py)")):
            self._path = path
            self._run()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_solution_in(event) is not None)  # any other file is the window's to open

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _solution_in(event):
            self._path = path
            self._run()

    def _run(self) -> None:
        if not (path := self._path):
            return

        def work(task: Task) -> None:
            with concerning(path):
                require_source(path)
                source = path.read_text(encoding="utf-8-sig", errors="replace")
            task.publish((source, ()))
            task.publish((source, check_file(path, check_cancelled=task.check_cancelled)))

        self._source, self._marks, self._refusal = "", (), None
        self._worker.submit(LANE, work, self._take, self._end)
        self.refresh()

    def _take(self, result: tuple[str, Sequence[Mark]]) -> None:
        self._source, self._marks = result
        self.refresh()

    def _end(self, error: Exception | None) -> None:
        self._refusal = error if isinstance(error, Refusal) else None
        self.refresh()
        if error and not self._refusal:
            raise error

    def _forget(self) -> None:
        self._worker.cancel(LANE)
        self._path, self._refusal = None, None
        self.refresh()

    def subject(self) -> object:
        return ()  # nothing in the scene

    @property
    def marks(self) -> Sequence[Mark]:
        return self._marks if self._path else sample_marks()

    def refresh(self) -> None:
        busy, path = self._worker.busy(LANE), self._path
        outline = f"2px dashed {theme_of(self).colors.accent.name()}"
        self._target.setStyleSheet(f"#target {{ border: {outline}; border-radius: 8px; }}")
        self.cancel.setVisible(busy)
        for tool in (self.again, self.clear):
            tool.setVisible(path is not None and not busy)
        self.name.setText(path.name if path else self.tr("A sample, not your code. Its slip is on the red line."))
        self.listing.show_code(*(self._source, None) if path else (sample_source(), SLIP_LINE))
        self.results.show_marks(self.marks)
        if path is None:
            text = self.tr(
                "The checker runs your loss functions and names the slip. Here it has found one in a sample."
            )
        elif self._refusal:
            text = self.tr("{name} could not be checked.")
        else:
            text = self.tr("Running {name}…") if busy else self.tr("{name}: {right} of {count} right.")
        right = sum(mark.status == "right" for mark in self.marks)
        text = text.format(name=path.name if path else "", right=right, count=len(self.marks))
        self.headline.say(text)
        if self._refusal:
            self.hint.say(worded(self._refusal), theme_of(self).colors.alarm)
        elif path and not self.leading:
            self.hint.say(text)
        else:
            self.hint.say(
                self.tr(
                    "Doing the course's assignment? Drop your linear_svm.py or softmax.py here. "
                    "It runs on this computer."
                )
            )

    def numbers(self) -> list[Row]:
        heading: Row = [self.tr("function"), self.tr("result"), self.tr("remarks")]
        body = ([m.function, worded(STATUSES[m.status]), " ".join(map(worded, m.remarks))] for m in self.marks)
        return [heading, *map(list, body)]
