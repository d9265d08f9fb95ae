"""Check your own code. The file is run only when a button here is pressed, and no scene remembers it."""

from pathlib import Path

from PySide6.QtGui import QResizeEvent

from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.teaching.checking.marking import STATUSES, Mark
from losslab.core.teaching.checking.submission import check_file
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.state import dialogs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

LANE = "own-code"
STATUS_AT, REMARKS_AT, LINE = 172, 262, 17  # unscaled pixels


class OwnCodePanel(Panel):
    key = "code"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Check your own code"))
        self._worker = worker
        self._path: Path | None = None
        self._marks: list[Mark] = []
        self._refusal: Refusal | None = None
        self.choose = button(self.tr("Choose a file and run it…"), self._choose, "small")
        self.again = button(self.tr("Run again"), self._run, "small")
        self.cancel = button(self.tr("Cancel"), self._forget, "small")
        self.clear = button(self.tr("Clear"), self._forget, "small")
        for tool in (self.cancel, self.clear, self.again, self.choose):
            tool.setProperty(SCREEN_ONLY, True)
            self.tools.addWidget(tool)
        self.results = Canvas(self._draw, height=1)
        self.body.addWidget(self.results)

    def _choose(self) -> None:
        if path := dialogs.ask_to_open(self, self.tr("Choose your solution"), self.tr("Python (*.py)")):
            self._path = path
            self._run()

    def _run(self) -> None:
        if path := self._path:
            self._marks, self._refusal = [], None
            self._worker.submit(
                LANE,
                lambda task: task.publish(check_file(path, check_cancelled=task.check_cancelled)),
                self._take,
                self._end,
            )
            self.refresh()

    def _take(self, marks: list[Mark]) -> None:
        self._marks = marks

    def _end(self, error: Exception | None) -> None:
        self._refusal = error if isinstance(error, Refusal) else None
        self.refresh()
        if error and not self._refusal:
            raise error

    def _forget(self) -> None:
        self._worker.cancel(LANE)
        self._path, self._marks, self._refusal = None, [], None
        self.refresh()

    def subject(self) -> object:
        return ()  # nothing in the scene

    def refresh(self) -> None:
        busy = self._worker.busy(LANE)
        self.cancel.setVisible(busy)
        for tool in (self.again, self.clear):
            tool.setVisible(self._path is not None and not busy)
        if self._path is None:
            self.hint.say(
                self.tr("Pick your linear_svm.py or softmax.py. It runs on this computer, with a time limit.")
            )
        elif self._refusal:
            self.hint.say(worded(self._refusal), theme_of(self).colors.alarm)
        else:
            text = self.tr("Running {name}…") if busy else self.tr("{name}: {right} of {count} right.")
            right = sum(mark.status == "right" for mark in self._marks)
            self.hint.say(text.format(name=self._path.name, right=right, count=len(self._marks)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        height = theme_of(self).px(LINE) * sum(len(self._lines(mark)) for mark in self._marks)
        if height != self.results.maximumHeight() or self._marks:
            self.results.setFixedHeight(height)
            self.results.update()

    def _lines(self, mark: Mark) -> list[str]:
        theme = theme_of(self)
        room = max(self.width() - theme.px(REMARKS_AT) - 30, theme.px(100))
        return theme.small.wrapped(" ".join(map(worded, mark.remarks)), room)

    def _draw(self, painter: Painter) -> None:
        theme, colors, y = painter.theme, painter.colors, painter.theme.px(LINE) / 2
        for mark in self._marks:
            color = {"right": colors.accent, "stub": colors.muted}.get(mark.status, colors.alarm)
            painter.text(0, y, mark.function, theme.small_bold, colors.text)
            painter.text(theme.px(STATUS_AT), y, worded(STATUSES[mark.status]), theme.small_bold, color)
            for line in self._lines(mark):
                painter.text(theme.px(REMARKS_AT), y, line, theme.small, colors.text)
                y += theme.px(LINE)

    def numbers(self) -> list[Row]:
        heading: Row = [self.tr("function"), self.tr("result"), self.tr("remarks")]
        body = ([m.function, worded(STATUSES[m.status]), " ".join(map(worded, m.remarks))] for m in self._marks)
        return [heading, *map(list, body)]
