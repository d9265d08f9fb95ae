"""The notes' two searches on CIFAR-10, beside their published results."""

from PySide6.QtCore import QRectF

from losslab.core.analysis.optimizers.protocols import PUBLISHED, is_like_cifar10, protocol
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.base.files import Row
from losslab.core.base.numerals import percent
from losslab.core.training import fit, metrics
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import MenuButton, button, row
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import blend, type_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.session import Session
from losslab.gui.state.worker import Task

LANE = "protocols"
FULL_BAR = 0.25


class ProtocolsPanel(Panel):
    key = "protocols"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self._session = session
        self.title.setText(self.tr("The notes' searches"))
        self.canvas = Canvas(self._draw)
        self.start = button("", self._toggle, "primary")
        self.choose = MenuButton(self.tr("Open CIFAR-10"), session.opener.fill_data_menu)
        self.body.addWidget(self.canvas, 1)
        self.body.addLayout(row(self.start, self.choose, None))
        self.accuracies: dict[str, float] = {}
        self._progress: dict[str, float] = {}
        self._ran_on: object = ()

    def _toggle(self) -> None:
        dataset, seed, worker = self.scene.as_dataset(), self.scene.seed, self._session.worker

        def job(task: Task) -> None:
            accuracies: dict[str, float] = {}
            for method in PUBLISHED:

                def report(share: float, method: str = method) -> None:
                    task.publish((dict(accuracies), {method: round(share, 2)}))

                trained = fit.fit(protocol(dataset, method, seed, lambda _: task.check_cancelled()), report).scene
                accuracies[method] = metrics.metrics_of(trained, "test").accuracy or 0.0
            task.publish((accuracies, {}))

        if worker.busy(LANE):
            worker.cancel(LANE)
        else:
            self.accuracies = {}
            worker.submit(LANE, job, self._take, self._session.reporting(self._show))
        self._progress = {}
        self._show()

    def _take(self, result: tuple[dict[str, float], dict[str, float]]) -> None:
        if result != (self.accuracies, self._progress):
            self.accuracies, self._progress = result
            self.canvas.update()

    def refresh(self) -> None:
        basis = (self.scene.data and self.scene.data.dataset, self.scene.seed)
        if basis != self._ran_on:
            self._session.worker.cancel(LANE)
            self._ran_on, self.accuracies, self._progress = basis, {}, {}
            self._show()

    def _show(self) -> None:
        fitting = is_like_cifar10(self.scene.as_dataset())
        self.start.setVisible(fitting)
        self.choose.setVisible(not fitting)
        self.start.setText(self.tr("Stop") if self._session.worker.busy(LANE) else self.tr("▶ Run both"))
        if fitting:  # it has CIFAR-10's shape, and may still be other data
            self.hint.say(self.tr("Test accuracy after 1,000 tries: published on CIFAR-10, here on the open data."))
        else:
            self.hint.say(self.tr("Test accuracy after 1,000 tries on CIFAR-10."))
        self.canvas.update()

    def _outcome(self, method: str) -> str:
        if method in self.accuracies:
            return self.tr("{accuracy} here").format(accuracy=percent(self.accuracies[method]))
        if method in self._progress:
            return self.tr("trying… {share}%").format(share=round(100 * self._progress[method]))
        return self.tr("not run here yet")

    def _draw(self, painter: Painter) -> None:
        """Each search has three lines: its name, and two bars. They grow with the card, and so does their type."""
        theme, colors, width = painter.theme, painter.colors, painter.bounds.width()
        line = painter.bounds.height() / (3 * len(PUBLISHED))
        pixels = int(max(theme.small.pixels, min(line / 4, width / 20)))
        for index, (method, published) in enumerate(PUBLISHED.items()):
            top = 3 * index * line
            painter.text(0, top + 0.6 * line, worded(RACERS[method].title), type_of(pixels, True), colors.text)
            bars = (
                (published, self.tr("{accuracy} published").format(accuracy=percent(published)), colors.muted),
                (self.accuracies.get(method, 0.0), self._outcome(method), colors.accent),
            )
            for place, (share, words, color) in enumerate(bars, 1):
                bar = QRectF(0, top + place * line, width, 0.88 * line)
                painter.box(bar, colors.page, radius=3)
                bar.setWidth(width * min(1.0, share / FULL_BAR))
                painter.box(bar, blend(color, colors.card, 0.3), radius=3)
                painter.text(
                    pixels / 2, bar.center().y(), words, type_of(pixels, False), colors.text if share else colors.muted
                )

    def numbers(self) -> list[Row]:
        rows = ((worded(RACERS[key].title), value, self.accuracies.get(key, "")) for key, value in PUBLISHED.items())
        return [["", self.tr("published"), self.tr("here")], *rows]
