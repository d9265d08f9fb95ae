"""The measured cost of a numerical gradient, beside an analytic one."""

from functools import partial

from PySide6.QtCore import QRectF

from losslab.core.analysis.gradients.cost import Cost, measure
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, rounded
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker


def _work(scene: Scene) -> object:
    """Return what the time depends on. The values of the weights are not part of it."""
    return scene.model.size, scene.model_kind, len(scene.examples), scene.objective.loss, scene.objective.penalty


class CostPanel(Panel):
    key = "cost"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Cost of the whole gradient"))
        self.bars, self.note = Canvas(self._draw, height=44), Note()
        self.body.addWidget(self.bars)
        self.body.addWidget(self.note)
        self.cost = Latest[Cost]("gradient-cost", store, worker, self._show)

    def refresh(self) -> None:
        if self.cost.follow(_work(self.scene), partial(measure, self.scene), wait=False):
            self._show()

    def _show(self) -> None:
        self.bars.update()
        if not (cost := self.cost.result):
            self.hint.say(self.tr("Timing it on this computer…"))
            self.note.say("")
            return
        text = self.tr("{count:,} evaluations against one pass: {ratio:,g} times as long.")
        self.hint.say(text.format(count=cost.evaluations, ratio=rounded(cost.numerical / cost.analytic, 2)))
        if cost.extrapolated:
            self.note.say(self.tr("Extrapolated from the first {count:,} evaluations.").format(count=cost.timed))
        else:
            self.note.say(self.tr("Every evaluation was timed, on this computer."))

    def _duration(self, seconds: float) -> str:
        units = (
            (60, self.tr("{time} min")),
            (1, self.tr("{time} s")),
            (1e-3, self.tr("{time} ms")),
            (1e-6, self.tr("{time} µs")),
        )
        size, text = next((unit for unit in units if seconds >= unit[0]), units[-1])
        return text.format(time=brief(rounded(seconds / size, 2)))

    def _draw(self, painter: Painter) -> None:
        if not (cost := self.cost.result):
            return
        theme, colors = painter.theme, painter.colors
        left, longest = theme.px(146), max(cost.numerical, cost.analytic)
        bars = (
            (self.tr("numerical"), cost.numerical, "≈ " * cost.extrapolated, colors.accent),
            (self.tr("analytic"), cost.analytic, "", colors.text),
        )
        for index, (name, seconds, about, color) in enumerate(bars):
            y, length = theme.px(12 + 20 * index), (painter.bounds.width() - left) * seconds / longest
            painter.text(0, y, name, theme.body, color)
            painter.text(left - theme.px(10), y, about + self._duration(seconds), theme.bold, color, RIGHT)
            painter.box(QRectF(left, y - theme.px(6), max(1.0, length), theme.px(12)), color, radius=2)

    def numbers(self) -> list[Row]:
        cost = self.cost.result or measure(self.scene)
        return [
            ["", self.tr("evaluations"), self.tr("timed"), self.tr("seconds")],
            [self.tr("numerical"), cost.evaluations, cost.timed, cost.numerical],
            [self.tr("analytic"), 1, 1, cost.analytic],
        ]
