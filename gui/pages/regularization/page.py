"""The Regularization page: why to prefer some weights down the side, and what that does in five plots."""

from PySide6.QtGui import QHideEvent

from losslab.core.analysis.regularization.geometry import is_solvable
from losslab.core.analysis.regularization.strength import studied
from losslab.core.analysis.workbench.examples import first_example
from losslab.core.base.numerals import brief
from losslab.gui.kit.canvas import Note
from losslab.gui.pages.regularization.doubling import DoublingPanel
from losslab.gui.pages.regularization.geometry import GeometryPanel
from losslab.gui.pages.regularization.overfitting import OverfittingPanel
from losslab.gui.pages.regularization.paths import AccuracyPanel, PathPanel, Tracer
from losslab.gui.pages.regularization.prior import PriorPanel
from losslab.gui.pages.regularization.spread import SpreadPanel
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class RegularizationPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, self._tracer = session.store, Tracer(session, self)
        self.objective, self.preview = ObjectiveControls(store), Note()
        self.doubling, self.spread = DoublingPanel(session), SpreadPanel(store)
        self.geometry_panel, self.overfitting = GeometryPanel(store, session.worker), OverfittingPanel(store)
        self.path, self.accuracy = PathPanel(session, self._tracer), AccuracyPanel(session, self._tracer)
        self.prior = PriorPanel(store)
        self._solvable = True
        self.objective.body.addWidget(self.preview)
        self.doubling.setProperty(GROWS, True)
        plots = stacked(
            beside(self.geometry_panel, self.overfitting), beside(self.path, self.accuracy, self.prior), shares=(6, 5)
        )
        controls: list[Panel] = [self.objective, self.doubling, self.spread]
        layout = beside(self.side, plots, shares=(0, 1))
        topic = Topic("all", self.tr("All"), first_example, layout, None, controls, foot=None, least_room=(1160, 600))
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not None]
        self.compose(controls, cards, [topic], None, None)

    def suits(self, panel: Panel) -> bool:
        return self._solvable or panel in (self.objective, self.spread, self.overfitting)  # these need no scene

    def refresh(self) -> None:
        objective, self._solvable = self.store.scene.objective, is_solvable(self.store.scene)
        text = self.tr("No penalty is chosen. The plots preview L2 at λ = {value}.")
        if self._solvable or self.scope.alone:
            self._tracer.refresh()
        else:
            self._tracer.rest()
            text = self.tr("This scene's numbers are too large or too small for a penalty, so its plots are left out.")
        self.preview.setVisible(objective.penalty == "none" or not self._solvable)
        self.preview.say(text.format(value=brief(studied(objective).lambda_)), strong=True)
        self.preview.shrink()
        super().refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._tracer.rest()  # a long solve would slow the page that is now on show
