"""Momentum and Adam: its panels, and where they go."""

from functools import partial

from PySide6.QtCore import QCoreApplication, QObject

from losslab.core.scene.surface_edits import built_in
from losslab.gui.pages.optimizers.playback import PathPlayer
from losslab.gui.pages.optimizers.surfaces.controller import PathsController
from losslab.gui.pages.optimizers.surfaces.controls import MethodControls, RunSettings, SurfaceChoice
from losslab.gui.pages.optimizers.surfaces.fit import FitPanel
from losslab.gui.pages.optimizers.surfaces.losses import LossesPanel
from losslab.gui.pages.optimizers.surfaces.map import MapPanel
from losslab.gui.pages.optimizers.surfaces.step import StepPanel
from losslab.gui.panels.arrangement import beside, stacked
from losslab.gui.panels.hyperparameters import HyperparameterControls
from losslab.gui.panels.side import SideCard
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class SurfacePanels:
    def __init__(self, session: Session, page: QObject) -> None:
        store, hyperparameters = session.store, HyperparameterControls(session.store)
        self.controller = controller = PathsController(session, page)
        self.map, self.losses = MapPanel(session, controller), LossesPanel(session, controller)
        self.fit, self.step = FitPanel(session, controller), StepPanel(session, controller)
        self.choice, self.settings = SurfaceChoice(session), RunSettings(store, hyperparameters)
        self.methods = MethodControls(store, hyperparameters)
        self.drawings = [self.map, self.losses, self.fit, self.step]
        self.player = PathPlayer(store, self.drawings)
        self.sections = [self.choice, self.methods, self.settings, self.step, self.player]
        self.pictures = [self.map, self.losses, self.fit]

    def topic(self, side: SideCard) -> Topic:
        pictures = stacked(beside(self.map, self.fit, shares=(2, 1)), self.losses, shares=(11, 4))
        return Topic(
            "momentum-and-adam",
            QCoreApplication.translate("SurfacePanels", "Momentum and Adam"),
            partial(built_in, "ravine"),
            beside(pictures, side, shares=(1, 0)),
            self.map,
            controls=[self.choice, self.methods, self.step],
            more=[self.settings],
            foot=self.player,
            shows_surfaces=True,
            player=self.player,
            clock=self.player.moment,
        )
