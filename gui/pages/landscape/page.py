"""The Landscape page: the notes' three pictures in a row, and under them the SVM beside softmax."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from losslab.core.analysis.workbench.examples import first_example
from losslab.gui.pages.landscape.bowls import HingeBowl, SoftmaxBowl
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.controls import DirectionControls, ExampleControls
from losslab.gui.pages.landscape.lines import ExampleLine, MeanLine
from losslab.gui.pages.landscape.maps import ExampleMap, MeanMap
from losslab.gui.pages.landscape.terrain import Terrain
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.spare_scores import SpareScores
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class LandscapePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.terrain = Terrain(store, self)
        self.controller = SliceController(session, self.terrain)
        shared = store, self.terrain, self.controller
        self.directions, self.examples = DirectionControls(store, self.terrain), ExampleControls(store)
        self.objective, self.descent = ObjectiveControls(store, beside_svm=True), DescentControls(store, session.runner)
        self.model, self.scores = ModelControls(store), SpareScores(store)
        self.example_line, self.mean_line = ExampleLine(*shared), MeanLine(*shared)
        self.example_map, self.mean_map = ExampleMap(*shared), MeanMap(*shared)
        self.hinge_bowl, self.softmax_bowl = HingeBowl(*shared), SoftmaxBowl(*shared)
        notes = beside(self.example_line, self.example_map, self.mean_map)
        pictures = stacked(notes, beside(self.mean_line, self.hinge_bowl, self.softmax_bowl))
        sections = [self.directions, self.examples, self.scores, self.model, self.objective]
        controls: list[Panel] = list(sections)
        layout = beside(self.side, pictures, shares=(0, 1))
        topic = Topic(
            "all", self.tr("All"), first_example, layout, None, controls, foot=self.descent, least_room=(1160, 600)
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not None]
        self.compose(controls, cards, [topic], self.descent, None)
        for signal in (self.terrain.moved, self.terrain.probed, self.controller.refined):
            signal.connect(self.refresh)
        self._catch_up = QTimer(self, singleShot=True)
        self._catch_up.timeout.connect(self.refresh)

    def suits(self, panel: Panel) -> bool:
        return panel is not self.scores or self.scores.fits(
            self.height(), 760 if self.store.scene.kind.switches else 660
        )

    def refresh(self) -> None:
        """Steps of a run that come faster than they can be drawn are skipped, so that the window keeps answering."""
        if self.store.proposing and self.store.running and self.store.scene.data:
            if not self._catch_up.isActive():
                self._catch_up.start()
            return
        self._catch_up.stop()
        began = time.perf_counter()
        with np.errstate(all="ignore"):  # far out, a loss may overflow: the pictures leave those parts blank
            self.terrain.refresh()
            self.controller.refresh()
            super().refresh()
        self._catch_up.setInterval(min(250, round(3000 * (time.perf_counter() - began))))

    def hideEvent(self, event: QHideEvent) -> None:
        self._catch_up.stop()
        self.controller.rest()
