"""The notes' two searches on CIFAR-10, beside their published results."""

from PySide6.QtCore import QRectF

from losslab.core import training
from losslab.core.files import Row
from losslab.core.numerals import percent
from losslab.core.race.protocols import PUBLISHED, is_like_cifar10, protocol
from losslab.core.race.racers import RACERS
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import MenuButton, button, row
from losslab.gui.kit.ink import Ink
from losslab.gui.kit.look import blend
from losslab.gui.kit.words import worded
from losslab.gui.panel import Panel
from losslab.gui.session import Session
from losslab.gui.worker import Task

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
        self.body.addLayout(row(self.start, self.choose))
        self.accuracies: dict[str, float] = {}
        self._progress: dict[str, float] = {}
        self._subject: object = ()

    def _toggle(self) -> None:
        dataset, seed, worker = self.scene.as_dataset(), self.scene.seed, self._session.worker

        def job(task: Task) -> None:
            accuracies: dict[str, float] = {}
            for method in PUBLISHED:

                def report(share: float, method: str = method) -> None:
                    task.publish((dict(accuracies), {method: round(share, 2)}))

                trained = training.fit(protocol(dataset, method, seed, lambda _: task.pause()), report).scene
                accuracies[method] = training.mark(trained, "test").accuracy or 0.0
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
        subject = (self.scene.data and self.scene.data.dataset, self.scene.seed)
        if subject != self._subject:
            self._session.worker.cancel(LANE)
            self._subject, self.accuracies, self._progress = subject, {}, {}
            self._show()

    def _show(self) -> None:
        fitting = is_like_cifar10(self.scene.as_dataset())
        self.start.setVisible(fitting)
        self.choose.setVisible(not fitting)
        self.start.setText(self.tr("Stop") if self._session.worker.busy(LANE) else self.tr("▶ Run both"))
        self.hint.say(self.tr("Test accuracy after 1,000 tries on CIFAR-10."))
        self.canvas.update()

    def _draw(self, ink: Ink) -> None:
        look, colors, band = ink.look, ink.colors, ink.bounds.height() / len(PUBLISHED)
        line = min(band / 3.3, look.px(26))
        for index, (method, published) in enumerate(PUBLISHED.items()):
            top, ours = index * band + look.px(2), self.accuracies.get(method)
            ink.text(0, top + line / 2, worded(RACERS[method].title), look.small_bold, colors.text)
            if ours is not None:
                text = self.tr("{accuracy} here").format(accuracy=percent(ours))
            elif method in self._progress:
                text = self.tr("trying… {share}%").format(share=round(100 * self._progress[method]))
            else:
                text = self.tr("not run here yet")
            quoted = self.tr("{accuracy} published").format(accuracy=percent(published))
            for place, (share, words, color) in enumerate(
                ((published, quoted, colors.muted), (ours, text, colors.accent)), 1
            ):
                bar = QRectF(0, top + place * line, ink.bounds.width() * min(1.0, (share or 0) / FULL_BAR), line - 3)
                ink.box(bar, blend(color, colors.card, 0.3), radius=3)
                ink.text(look.px(5), bar.center().y(), words, look.small, colors.text if share else colors.muted)

    def numbers(self) -> list[Row]:
        rows = ((worded(RACERS[key].title), value, self.accuracies.get(key, "")) for key, value in PUBLISHED.items())
        return [["", self.tr("published"), self.tr("here")], *rows]
