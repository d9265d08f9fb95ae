"""What the pictures of Compare losses share: the curves' colours, the fitted boundaries and the headline."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.plane import plane_of
from losslab.core.analysis.workbench.boundaries import (
    Comparison,
    compare,
    headline,
    hinge_holds,
    no_boundaries,
    strength_of,
)
from losslab.core.analysis.workbench.curves import Curve, shown_curves
from losslab.core.base.files import Row
from losslab.core.scene.views.compare import CURVES, TYPED
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

WITHIN_A_FRAME = 300  # points


def color_of(curve: Curve, colors: Colors) -> QColor:
    """The hinge and the logistic loss have the colours of the SVM and softmax. None has that of the two classes."""
    palette = colors.muted, colors.text, colors.of(6), colors.softmax, colors.good, colors.alarm, colors.accent
    return palette[CURVES.index(curve.key)]


class Fits(QObject):
    arrived = Signal()

    def __init__(self, store: Store, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self._latest = Latest[Comparison]("workbench-boundaries", store, worker, self.arrived.emit)
        store.jumped.connect(self._latest.forget)

    def current(self) -> Comparison | None:
        """Return the newest boundaries, or None if there are none yet. A typed formula may be slow, so it trails."""
        scene = self._store.scene
        if no_boundaries(scene):
            self._latest.forget()
            return None
        points = scene.raw_examples, plane_of(scene).axes, scene.view.example, scene.objective.weights
        curves = shown_curves(scene)
        cheap = len(scene.raw_examples) <= WITHIN_A_FRAME and all(each.key != TYPED for each in curves)
        subject = points, curves, strength_of(scene)
        self._latest.follow(subject, lambda _: compare(scene), cheap=cheap, wait=False, finish=True)
        return self._latest.result


class LossesBanner(Controls):
    key = "losses-headline"

    def __init__(self, store: Store, fits: Fits) -> None:
        super().__init__(store)
        self._fits = fits
        self.setAccessibleName(self.tr("Compare losses"))

    def lead(self, leading: bool) -> None:
        """The headline is all that it has to show, even in a lesson."""
        super().lead(True)

    def refresh(self) -> None:
        comparison, reason = self._fits.current(), no_boundaries(self.scene)
        self.headline.say(worded(headline(self.scene, comparison)) if comparison or reason else self.tr("Solving…"))
        if reason:
            self.hint.say(self.tr("Click an example under the curves. {reason}").format(reason=worded(reason)))
        elif moves.is_editable(self.scene):
            hint = self.tr("Drag the ringed point. Each boundary gives way until the other points push back as hard.")
            if comparison and hinge_holds(comparison):
                hint += " " + self.tr("The points on Hinge's margin hold its boundary still.")
            self.hint.say(hint)
        else:
            self.hint.say(self.tr("Click a point to see how far it moves each boundary."))

    def numbers(self) -> list[Row]:
        return [[self.headline.text]]
