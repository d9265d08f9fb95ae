"""Work that the user waits for, such as reading a data set: it shows its progress, and can be cancelled."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress
from losslab.gui.kit.controls import button, caption, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Task, Worker

PATIENCE_MS = 200  # quicker work needs no bar


class ProgressTask(QObject):
    """One such job at a time. A new one replaces the old."""

    began = Signal(str)
    progressed = Signal(float)
    ended = Signal()

    def __init__(self, lane: str, store: Store, worker: Worker) -> None:
        super().__init__(store)
        self._lane, self._store, self._worker = lane, store, worker

    @property
    def busy(self) -> bool:
        return self._worker.busy(self._lane)

    def run(
        self,
        doing: str,
        job: Callable[[Progress], object],
        on_done: Callable[[Any], None],
        on_refusal: Callable[[Refusal], None] | None = None,
    ) -> None:
        results = []

        def work(task: Task) -> None:
            results.append(job(task.publish))

        def end(error: Exception | None) -> None:
            self.ended.emit()
            if isinstance(error, Refusal):
                (on_refusal or self._store.warn)(error)
            elif isinstance(error, MemoryError):
                self._store.warn(Refusal("There is not enough memory for that."))
            elif error:
                raise error
            else:
                on_done(results.pop())

        self._worker.submit(self._lane, work, self.progressed.emit, end)
        self.began.emit(doing)

    def cancel(self) -> None:
        self._worker.cancel(self._lane)
        self.ended.emit()


class ProgressBar(QFrame):
    def __init__(self, window: QWidget, progress_task: ProgressTask, level: int) -> None:
        """`level` is its row, from the top, so that the bars of different tasks do not overlap."""
        super().__init__(window)
        self._level = level
        self.setObjectName("notice")
        self.label = caption("", "")
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.cancel = button(self.tr("Cancel"), progress_task.cancel)
        layout = row(self.label, self.bar, self.cancel, spacing=12)
        layout.setContentsMargins(14, 10, 10, 10)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._timer.timeout.connect(self._appear)
        progress_task.began.connect(self._begin)
        progress_task.progressed.connect(self._advance)
        progress_task.ended.connect(self._timer.stop)
        progress_task.ended.connect(self.hide)
        self.hide()

    def _begin(self, doing: str) -> None:
        theme = theme_of(self)
        self.label.setText(theme.body.elided(doing, theme.px(280)))
        self.bar.setValue(0)
        self._timer.start()

    def _advance(self, share: float) -> None:
        self.bar.setValue(round(1000 * share))

    def _appear(self) -> None:
        px = theme_of(self).px
        self.setGeometry((self.window().width() - px(540)) // 2, px(56 + 54 * self._level), px(540), px(48))
        self.raise_()
        self.show()
