"""The Gradients page: measuring a slope, choosing h, following the chain rule, and checking a gradient."""

from losslab.core.analysis.gradients.examples import curved_loss, one_cat, secret_bug, tiny_step
from losslab.core.analysis.workbench.examples import first_example
from losslab.gui.pages.gradients.analytic import AnalyticPanel
from losslab.gui.pages.gradients.chain import ChainPanel
from losslab.gui.pages.gradients.chain_controls import LayerControls, StageControls
from losslab.gui.pages.gradients.check import CheckPanel
from losslab.gui.pages.gradients.closing import ClosingPanel
from losslab.gui.pages.gradients.cost import CostPanel
from losslab.gui.pages.gradients.difference import DifferenceControls
from losslab.gui.pages.gradients.digits import DigitsPanel
from losslab.gui.pages.gradients.errors import ErrorsPanel
from losslab.gui.pages.gradients.guessing import Guessing
from losslab.gui.pages.gradients.own_code import OwnCodePanel
from losslab.gui.pages.gradients.secant import SecantPanel
from losslab.gui.pages.gradients.suspects import SuspectsPanel
from losslab.gui.pages.gradients.walk import WalkPanel
from losslab.gui.panels.arrangement import beside, stacked
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class GradientsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker, guessing = session.store, session.worker, Guessing(session.store)
        self.difference, self.objective = DifferenceControls(store), ObjectiveControls(store)
        self.walk, self.model, self.cost = WalkPanel(store), ModelControls(store), CostPanel(store, worker)
        self.secant, self.closing, self.analytic = SecantPanel(store), ClosingPanel(store, worker), AnalyticPanel(store)
        self.errors, self.digits = ErrorsPanel(store, worker), DigitsPanel(store)
        self.check, self.suspects = CheckPanel(store, worker, guessing), SuspectsPanel(store, guessing)
        self.own_code = OwnCodePanel(session)
        self.chain, self.layers, self.stages = ChainPanel(store), LayerControls(store), StageControls(store)
        topics = [
            Topic(
                "secant",
                self.tr("Secant"),
                curved_loss,
                beside(self.secant, self.side, shares=(1, 0)),
                lead=self.secant,
                controls=[self.difference, self.objective, self.closing],
                more=[self.walk, self.model, self.cost, self.analytic],
                folded=["margin"],
            ),
            Topic(
                "how-small-an-h",
                self.tr("How small an h?"),
                tiny_step,
                beside(self.errors, self.side, shares=(1, 0)),
                lead=self.errors,
                controls=[self.difference, self.objective, self.digits],
                more=[self.walk, self.model],
                folded=["margin"],
            ),
            Topic(
                "chain-rule",
                self.tr("Chain rule"),
                one_cat,
                stacked(self.chain, self.side, shares=(1, 0)),
                lead=self.chain,
                controls=[self.objective, self.layers, self.stages],
                folded=["margin", "penalty", "example", "step-size"],
                columns=4,
            ),
            Topic(
                "find-the-bug",
                self.tr("Find the bug"),
                secret_bug,
                beside(self.check, self.side, shares=(1, 0)),
                lead=self.check,
                controls=[self.suspects],
                more=[self.objective, self.model],
            ),
            Topic("check-your-code", self.tr("Check your code"), first_example, beside(self.own_code), self.own_code),
        ]
        sections = [self.walk, self.difference, self.model, self.objective, self.closing, self.digits, self.suspects]
        sections += [self.layers, self.stages]
        pictures = [self.secant, self.analytic, self.errors, self.chain, self.check, self.own_code]
        self.compose(sections, pictures, topics, self.cost)

    def suits(self, panel: Panel) -> bool:
        """The side card's small picture gives its room to the walk, which More unfolds."""
        return panel not in (self.closing, self.digits) or bool(self.scope.only) or not self.more.unfolded
