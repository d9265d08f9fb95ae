"""The Gradients page: the walk down the side, four views of one gradient, and the student's code underneath."""

from PySide6.QtGui import QResizeEvent

from losslab.gui.gradients.analytic import AnalyticPanel
from losslab.gui.gradients.check import CheckPanel
from losslab.gui.gradients.cost import CostPanel
from losslab.gui.gradients.errors import ErrorsPanel
from losslab.gui.gradients.own_code import OwnCodePanel
from losslab.gui.gradients.secant import SecantPanel
from losslab.gui.gradients.walk import WalkPanel
from losslab.gui.kit.look import look_of
from losslab.gui.model_controls import ModelControls
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.panel import Page
from losslab.gui.session import Session
from losslab.gui.side import SIDE_WIDTH, four_beside, side_card


class GradientsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker = session.store, session.worker
        self.walk, self.objective, self.cost = WalkPanel(store), ObjectiveControls(store), CostPanel(store, worker)
        self.secant, self.analytic = SecantPanel(store), AnalyticPanel(store)
        self.errors, self.check = ErrorsPanel(store, worker), CheckPanel(store, worker)
        self.own_code, self.model = OwnCodePanel(store, worker), ModelControls(store)
        self.model.setContentsMargins(0, 0, 0, 8)  # the side gives up its own gaps before it shortens the table
        cards = (self.secant, self.analytic, self.errors, self.check)
        self.panels = [self.walk, self.model, self.objective, self.cost, *cards, self.own_code]

        self._side = side_card([self.walk, self.model, self.objective], self.cost)
        four_beside(self, self._side, cards, side_rows=3).addWidget(self.own_code, 2, 1, 1, 2)

    def refresh(self) -> None:
        super().refresh()
        self._fit_side()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_side()

    def _fit_side(self) -> None:
        if (width := look_of(self).px(SIDE_WIDTH)) != self._side.maximumWidth():
            self._side.setFixedWidth(width)
