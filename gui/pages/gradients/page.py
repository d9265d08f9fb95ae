"""The Gradients page: the walk down the side, four views of one gradient, and the student's code underneath."""

from losslab.core.analysis.workbench.examples import first_example
from losslab.gui.pages.gradients.analytic import AnalyticPanel
from losslab.gui.pages.gradients.check import CheckPanel
from losslab.gui.pages.gradients.cost import CostPanel
from losslab.gui.pages.gradients.errors import ErrorsPanel
from losslab.gui.pages.gradients.own_code import OwnCodePanel
from losslab.gui.pages.gradients.secant import SecantPanel
from losslab.gui.pages.gradients.walk import WalkPanel
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class GradientsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker = session.store, session.worker
        self.walk, self.objective, self.cost = WalkPanel(store), ObjectiveControls(store), CostPanel(store, worker)
        self.secant, self.analytic = SecantPanel(store), AnalyticPanel(store)
        self.errors, self.check = ErrorsPanel(store, worker), CheckPanel(store, worker)
        self.own_code, self.model = OwnCodePanel(store, worker), ModelControls(store)
        rows = beside(self.secant, self.analytic), beside(self.errors, self.check)
        plan = beside(self.side, stacked(*rows, self.own_code, shares=(1, 1, 0)), shares=(0, 1))
        controls: list[Panel] = [self.walk, self.model, self.objective]
        layout = plan
        topic = Topic(
            "all", self.tr("All"), first_example, layout, None, controls, foot=self.cost, least_room=(1160, 600)
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not self.own_code]
        self.compose(controls, cards, [topic], self.cost, self.own_code)
