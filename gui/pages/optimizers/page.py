"""The Optimizers page: guessing, the size of a step, the noise in a minibatch, momentum and Adam, and a race."""

from losslab.core.analysis.landscape.whole import without_planes
from losslab.core.analysis.optimizers import examples
from losslab.gui.pages.optimizers.cloud import CloudPanel, NoisePanel
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.pages.optimizers.controls import RaceControls, RacerChoice
from losslab.gui.pages.optimizers.curves import CurvesPanel
from losslab.gui.pages.optimizers.guessing import BestGuessPanel, GuessController, GuessControls, GuessesPanel
from losslab.gui.pages.optimizers.hops import HopCount, HopsPanel
from losslab.gui.pages.optimizers.paths import PathsPanel
from losslab.gui.pages.optimizers.playback import GuessCount, Scrubber
from losslab.gui.pages.optimizers.protocols import ProtocolsPanel
from losslab.gui.pages.optimizers.standings import StandingsPanel
from losslab.gui.pages.optimizers.step_sizes import StepSizesPanel
from losslab.gui.pages.optimizers.surfaces.topic import SurfacePanels
from losslab.gui.panels.arrangement import beside, stacked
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
        self.objective, self.model = ObjectiveControls(store), ModelControls(store)

        self.guessing = guessing = GuessController(session, self)
        self.guesses, self.best_guess = GuessesPanel(store, guessing), BestGuessPanel(store, guessing)
        self.guess_controls, self.guess_count = GuessControls(store), GuessCount(store)
        self.protocols = ProtocolsPanel(session)

        self.hops, self.hop_count, self.step_sizes = HopsPanel(session), HopCount(store), StepSizesPanel(session)

        self.cloud = CloudPanel(session)
        self.noise = NoisePanel(session, self.cloud.latest)

        self.surfaces = surfaces = SurfacePanels(session, self)

        self.controller = controller = RaceController(session, self)
        self.racers, self.controls = RacerChoice(store), RaceControls(store, controller)
        self.standings, self.scrubber = StandingsPanel(store, controller), Scrubber(store)
        self.paths, self.curves = PathsPanel(store, controller), CurvesPanel(store, controller)

        sections = [self.racers, self.controls, self.standings, self.model, self.objective, self.curves]
        sections += [self.guess_controls, self.guess_count, self.best_guess, self.hop_count, self.noise]
        pictures = [self.paths, self.step_sizes, self.cloud, self.protocols, self.guesses, self.hops]
        self.compose([*sections, *surfaces.sections], [*pictures, *surfaces.pictures], self._topics(), self.scrubber)
        self.scrubber.play_button.clicked.connect(controller.start_if_unraced)
        guessing.found.connect(self._follow)
        surfaces.controller.found.connect(self._follow)
        self.cloud.found.connect(self.noise.show_result)
        controller.advanced.connect(self._follow)
        controller.pointed.connect(self._relight)

    def _topics(self) -> list[Topic]:
        return [
            Topic(
                "guessing",
                self.tr("Guessing"),
                examples.guessing_example,
                beside(self.guesses, self.side, shares=(1, 0)),
                self.guesses,
                controls=[self.guess_controls, self.best_guess],
                more=[self.protocols, self.objective],
                foot=self.guess_count,
                clock=self.guess_count.moment,
            ),
            Topic(
                "step-size",
                self.tr("Step size"),
                examples.step_size_example,
                stacked(self.hops, self.side, shares=(1, 0)),
                self.hops,
                controls=[self.hop_count],
                more=[self.step_sizes, self.objective, self.model],
                objection=without_planes,
                columns=3,
                clock=self.hop_count.count,
            ),
            Topic(
                "minibatches",
                self.tr("Minibatches"),
                examples.minibatch_example,
                beside(self.cloud, self.side, shares=(1, 0)),
                self.cloud,
                controls=[self.noise],
                more=[self.objective, self.model],
            ),
            self.surfaces.topic(self.side),
            Topic(
                "race",
                self.tr("Race"),
                examples.race_example,
                beside(self.paths, self.side, shares=(1, 0)),
                self.paths,
                controls=[self.racers, self.controls, self.curves],
                more=[self.standings, self.model, self.objective],
                folded=["setup"],
                foot=self.scrubber,
                begin=self.scrubber.play,
                clock=self.scrubber.moment,
                objection=without_planes,
            ),
        ]

    def suits(self, panel: Panel) -> bool:
        return panel is not self.surfaces.fit or bool(self.surfaces.fit.points)

    def refresh(self) -> None:
        wanted = set(self._wanted())
        for controller, panels in (
            (self.controller, {self.paths, self.curves, self.standings}),
            (self.guessing, {self.guesses, self.best_guess}),
            (self.surfaces.controller, set(self.surfaces.drawings)),
        ):
            (controller.refresh if wanted & panels else controller.rest)()
        super().refresh()
