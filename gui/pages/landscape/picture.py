"""What the page's pictures have in common."""

import math

from PySide6.QtGui import QColor

from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.core.scene.objective import LOSSES
from losslab.gui.kit.probe import ProbedPlot
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store


class Picture(Panel):
    def __init__(self, store: Store, plane_view: PlaneView, controller: SliceController, framed: bool = True) -> None:
        super().__init__(store, "", framed=framed)
        self.plane_view, self.controller = plane_view, controller
        self.ready = False  # whether it has been refreshed, and so has something to draw
        self.setMinimumSize(1, 1)  # the cards keep their shares, whatever is in them

    @property
    def called(self) -> str:
        """A title may hold a count, which is only kept up to date while it shows."""
        return self.title.text() if self.isVisible() and self.ready else self.plain_title()

    def plain_title(self) -> str:
        raise NotImplementedError

    def entitle(self, title: str, hint: str) -> None:
        self.ready = True
        if title != self.title.text():
            self.title.setText(title)
            self.setAccessibleName(title)
        self.hint.say(hint)

    def subject(self) -> object:
        """Return what every picture's words depend on. Each adds what it draws."""
        scene, loss_slice = self.scene, self.controller.loss_slice
        return loss_slice.with_penalty, scene.objective.loss, scene.model_kind, self.axis_title(0), self.axis_title(1)

    def drive(self, plot: ProbedPlot) -> None:
        """Let a plot move the marker, and show what is under the mouse."""
        plot.dragging.connect(self.plane_view.grip)
        plot.nudged.connect(self.plane_view.nudge)
        plot.navigation.place = self.marker_place
        plot.refit.connect(self.plane_view.refit)
        self.body.addWidget(plot, 1)

    def marker_place(self) -> str:
        a, b = map(brief, self.plane_view.place)
        return self.tr("W is at a = {a}, b = {b}").format(a=a, b=b)

    def loss_name(self, which: int) -> str:
        """Name one of the pair of losses."""
        chosen = self.scene.objective.loss
        return worded(LOSSES["softmax" if which else "svm" if chosen == "softmax" else chosen].title)

    def with_penalty(self, name: str) -> str:
        return self.tr("{loss} + penalty").format(loss=name) if self.controller.loss_slice.with_penalty else name

    def axis_title(self, axis: int) -> str:
        scene, kind, name = self.scene, self.plane_view.cut.kind, "ab"[axis]
        if kind == "weights":
            weight = scene.name((scene.view.weight, scene.view.second_weight)[axis])
            return self.tr("{axis}: change in {weight}").format(axis=name, weight=weight)
        if kind == "run":
            return (self.tr("a: the run's main direction"), self.tr("b: its second direction"))[axis]
        if kind == "gradient" and not axis:
            return self.tr("a: downhill for the mean of {count}").format(count=f"{len(scene.examples):,}")
        if "controls" in self.folded:  # a and b name boxes that are not on show
            return self.tr("random direction {number}").format(number=axis + 1)
        direction = axis + 1 if "directions" in self.folded else ("W₁", "W₂")[axis]  # which only More explains
        return self.tr("{axis}: random direction {direction}").format(axis=name, direction=direction)

    def figure(self, loss: float) -> str:
        if math.isfinite(loss):
            return fixed(loss)
        return self.tr("too large") if self.scene.objective.L.defined else self.tr("undefined")


def loss_color(colors: Colors, which: int) -> QColor:
    return colors.softmax if which else colors.text


def map_rows(surface: LossMap) -> list[Row]:
    rows = zip(surface.up.tolist(), surface.loss.tolist(), strict=True)
    return [["b \\ a", *surface.across.tolist()], *([b, *losses] for b, losses in rows)]
