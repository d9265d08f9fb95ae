"""The Workbench page: tables and controls down the side, four plots, and the formula underneath."""

from PySide6.QtGui import QResizeEvent

from losslab.gui.kit.look import look_of
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.panel import Page
from losslab.gui.session import Session
from losslab.gui.side import SIDE_WIDTH, four_beside, side_card
from losslab.gui.workbench.bowl import BowlPanel
from losslab.gui.workbench.descent_controls import DescentControls
from losslab.gui.workbench.examples import ExamplesPanel
from losslab.gui.workbench.formula import FormulaStrip
from losslab.gui.workbench.jiggle import JigglePanel
from losslab.gui.workbench.origin import OriginPanel
from losslab.gui.workbench.pieces import PiecesPanel
from losslab.gui.workbench.probabilities import ProbabilitiesPanel
from losslab.gui.workbench.scores import ScoresPanel
from losslab.gui.workbench.weight_axis import WeightAxis
from losslab.gui.workbench.weights import WeightsPanel


class Workbench(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.axis = WeightAxis(store, self)
        self.scores, self.weights, self.examples = (
            ScoresPanel(store),
            WeightsPanel(store),
            ExamplesPanel(store),
        )
        self.objective, self.descent = ObjectiveControls(store), DescentControls(store, session.runner)
        self.pieces, self.bowl = PiecesPanel(store, self.axis), BowlPanel(store, self.axis, session.worker)
        self.probabilities, self.jiggle = ProbabilitiesPanel(store), JigglePanel(store)
        self.formula, self.origin = FormulaStrip(store), OriginPanel(store)
        plots = (self.pieces, self.bowl, self.probabilities, self.jiggle)
        self.panels = [
            self.origin,
            self.scores,
            self.weights,
            self.examples,
            self.objective,
            self.descent,
            *plots,
            self.formula,
        ]

        self._side = side_card([self.origin, self.scores, self.weights, self.examples, self.objective], self.descent)
        grid = four_beside(self, self._side, plots)
        grid.addWidget(self.formula, 2, 0, 1, 3)
        grid.setRowStretch(1, 11)  # the lower cards also hold controls
        self.axis.moved.connect(self.refresh)

    def refresh(self) -> None:
        self.axis.refresh()
        super().refresh()
        self._fit_side()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_side()

    def _fit_side(self) -> None:
        """Widen the side for many classes, as far as the plots can spare the room."""
        px = look_of(self).px
        rows = 2 * len(self.store.scene.examples) + len(self.store.scene.classes)
        self.examples.use_room(self.height() >= px(500 + 35 * rows))
        spare = min(self.width() - px(790), round(0.46 * self.width()))
        width = max(px(SIDE_WIDTH), min(self.scores.grid.full_width() + 28, spare))
        if width != self._side.maximumWidth():
            self._side.setFixedWidth(width)
