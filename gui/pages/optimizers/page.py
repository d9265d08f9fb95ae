"""The Optimizers page: a race, one step at each size, and the noise in a minibatch."""

from losslab.core.analysis.workbench.examples import first_example
from losslab.gui.pages.optimizers.cloud import CloudPanel
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.pages.optimizers.controls import RaceControls, Scrubber
from losslab.gui.pages.optimizers.curves import CurvesPanel
from losslab.gui.pages.optimizers.paths import PathsPanel
from losslab.gui.pages.optimizers.protocols import ProtocolsPanel
from losslab.gui.pages.optimizers.standings import StandingsPanel
from losslab.gui.pages.optimizers.strides import StridesPanel
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class OptimizersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.controller = controller = RaceController(session, self)
        self.controls, self.objective = RaceControls(store, controller), ObjectiveControls(store)
        self.model = ModelControls(store)
        self.standings, self.scrubber = StandingsPanel(store, controller), Scrubber(store)
        self.paths, self.curves = PathsPanel(store, controller), CurvesPanel(store, controller)
        self.strides, self.cloud, self.protocols = StridesPanel(session), CloudPanel(session), ProtocolsPanel(session)
        lower = beside(self.strides, self.cloud, self.protocols, shares=(9, 6, 5))
        plots = stacked(beside(self.paths, self.curves), lower, shares=(6, 5))
        sections = [self.controls, self.standings, self.model, self.objective]
        controls: list[Panel] = list(sections)
        layout = beside(self.side, plots, shares=(0, 1))
        topic = Topic(
            "all", self.tr("All"), first_example, layout, None, controls, foot=self.scrubber, least_room=(1160, 600)
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not None]
        self.compose(controls, cards, [topic], self.scrubber, None)
        controller.advanced.connect(self._follow)
        controller.pointed.connect(self._relight)

    def refresh(self) -> None:
        self.controller.refresh()
        super().refresh()
