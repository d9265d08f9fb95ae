"""The plane on show and the part of it in view, which all the page's plots share."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.classifier.plane import Box, Plane, box_round, obstacle, plane_of
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.scene.scene import FEW
from losslab.gui.kit.plane_plot import PlanePlot
from losslab.gui.kit.ranges import sound
from losslab.gui.state.store import Store

ALIKE = 4  # features whose ranges are within this factor are drawn to one scale


class Frame(QObject):
    moved = Signal()

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.obstacle: Message | None = None
        self.plane = Plane((0, 1), (0.0, 0.0))
        self.box: Box = ((-1, 1), (-1, 1))
        self.places: Floats = np.zeros((0, 2))  # of the examples
        self.plots: list[PlanePlot] = []
        self._square = self._automatic = True
        self._subject: object = None

    def follow(self) -> None:
        """Hold still, unless the subject is new or a point has gone out of sight."""
        scene = self._store.scene
        self.obstacle = obstacle(scene)
        if self.obstacle:
            return
        self.plane = plane_of(scene)
        self.places = self.plane.flatten(scene.raw_examples.x)
        subject = (self._store.document, self.plane.axes, scene.raw_examples.features)
        inside = all(_holds(self.spans(plot), self.places) for plot in self.plots if plot.isVisible())
        if subject != self._subject or (self._automatic and not inside and not self._store.dragging):
            worked = len(self.places) <= FEW and np.abs(self.places).max() <= 10
            # In a worked example the lines tend to pass near the origin, so that is shown too.
            across, up = self.box = box_round(np.vstack([self.places, [0, 0]]) if worked else self.places)
            self._square = len(self.plane.axes) == 2 and 1 / ALIKE < (across[1] - across[0]) / (up[1] - up[0]) < ALIKE
            self._subject, self._automatic = subject, True

    def titled(self, feature: str) -> str:
        """Return a feature's name, with a warning if its values are no longer in the data set's units."""
        data = self._store.scene.data
        if data and data.pipeline.preprocessing != "none":
            return self.tr("preprocessed {feature}").format(feature=feature)
        return feature

    def spans(self, plot: PlanePlot) -> Box:
        across, up = plot.squared(*self.box) if self._square else self.box
        return sound(across), sound(up)

    def choose(self, box: Box) -> None:
        self.box, self._automatic = (box if len(self.plane.axes) == 2 else (box[0], self.box[1])), False
        self.moved.emit()

    def refit(self) -> None:
        self._subject = None
        self.moved.emit()


def _holds(box: Box, places: Floats) -> bool:
    low, high = np.transpose(box)
    slack = (high - low) / 100  # a point dragged to the very edge is rounded
    return bool(((places >= low - slack) & (places <= high + slack)).all())
