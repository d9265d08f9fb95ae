"""The Landscape page: the loss along a line and over a plane, for a linear model and for a network."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent

from losslab.core.analysis.landscape import examples
from losslab.core.analysis.landscape.headlines import needs_network
from losslab.core.analysis.landscape.whole import without_planes
from losslab.core.base.messages import Refusal
from losslab.core.scene.kinds import NO_PLANES
from losslab.gui.kit.controls import caption
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.landscape.bowls import BothBowls, ChosenBowl, HingeBowl, Ridges, SoftmaxBowl
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.controls import DirectionControls, ExampleControls
from losslab.gui.pages.landscape.example_lines import ExampleLines
from losslab.gui.pages.landscape.lines import ExampleLine, MeanLine
from losslab.gui.pages.landscape.maps import ExampleMap, MeanMap
from losslab.gui.pages.landscape.means import Means
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.spare_scores import SpareScores
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session

CUT_SECONDS = 0.5  # between new planes while a drag goes on in a run, since each redraws everything
ROOM_FOR_MAP = 520  # unscaled pixels of height, for a map above the controls


class LandscapePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.plane_view = PlaneView(store, self)
        self.controller = SliceController(session, self.plane_view)
        shared = store, self.plane_view, self.controller
        self.directions, self.examples = DirectionControls(store, self.plane_view), ExampleControls(store)
        self.objective, self.descent = ObjectiveControls(store, beside_svm=True), DescentControls(store, session.runner)
        self.model, self.scores = ModelControls(store), SpareScores(store)
        self.example_line, self.mean_line = ExampleLine(*shared), MeanLine(*shared)
        self.example_map, self.mean_map = ExampleMap(*shared), MeanMap(*shared)
        self.hinge_bowl, self.softmax_bowl = HingeBowl(*shared), SoftmaxBowl(*shared)
        self.line, self.surface, self.means = ExampleLines(*shared), ChosenBowl(*shared), Means(session, *shared[1:])
        self.both_bowls, self.ridges = BothBowls(*shared), Ridges(*shared)
        sections = [self.directions, self.examples, self.scores, self.model, self.objective, self.means]
        pictures: list[Panel] = [self.example_line, self.example_map, self.mean_map, self.mean_line]
        pictures += [self.hinge_bowl, self.softmax_bowl, self.line, self.surface, self.both_bowls, self.ridges]
        self._apology_note = caption(worded(NO_PLANES))
        self._apology_note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.compose(sections, pictures, self._topics(), self.descent, apology=self._apology_note)
        for signal in (self.plane_view.moved, self.plane_view.probed, self.controller.refined):
            signal.connect(self.refresh)
        self._next_cut = 0.0
        self._catch_up = QTimer(self, singleShot=True)
        self._catch_up.timeout.connect(self.refresh)

    def _topics(self) -> list[Topic]:
        folded, settings = ("directions", "example"), (self.objective, self.descent)
        topic = partial(Topic, objection=without_planes)
        return [
            topic(
                "along-a-line",
                self.tr("Along a line"),
                examples.line_example,
                stacked(self.line, self.side, shares=(1, 0)),
                self.line,
                controls=(self.examples, self.directions),
                more=(*settings, self.model, self.example_line, self.mean_line),
                folded=(*folded, "second-direction"),
                columns=3,
                slow=True,
            ),
            topic(
                "over-a-plane",
                self.tr("Over a plane"),
                examples.plane_example,
                beside(self.surface, self.side, shares=(1, 0)),
                self.surface,
                controls=(self.examples, self.means, self.directions),
                more=(*settings, self.model, self.scores, self.example_map, self.mean_map),
                folded=folded,
                slow=True,
            ),
            topic(
                "svm-and-softmax",
                self.tr("SVM and softmax"),
                examples.facets_example,
                stacked(self.both_bowls, self.side, shares=(1, 0)),
                self.both_bowls,
                controls=(self.examples, self.directions),
                more=(*settings, self.mean_line, self.hinge_bowl, self.softmax_bowl),
                folded=folded,
                columns=3,
            ),
            topic(
                "a-network",
                self.tr("A network"),
                examples.network_example,
                beside(self.ridges, stacked(self.mean_map, self.side, shares=(1, 0)), shares=(1, 0)),
                self.ridges,
                controls=(self.model, self.examples, self.directions),
                more=(*settings, self.mean_line),
                folded=folded,
                objection=lambda scene: needs_network(scene) or without_planes(scene),
            ),
        ]

    def is_blocked(self) -> bool:
        return without_planes(self.store.scene) is not None

    def require_panels(self) -> None:
        if self.is_blocked():
            raise Refusal(NO_PLANES.template)

    def suits(self, panel: Panel) -> bool:
        if panel is self.mean_map and panel in leaves(self.topic.plan) and not self.scope.only:
            return not self.more.unfolded and self.height() >= theme_of(self).px(ROOM_FOR_MAP)
        return panel is not self.scores or self.scores.fits(self.height(), 0)

    def refresh(self) -> None:
        """Steps of a run that come faster than they can be drawn are skipped, so that the window keeps answering."""
        if self.is_blocked():
            super().refresh()
            return
        if self.store.proposing and self.store.running and self.store.scene.data:
            if not self._catch_up.isActive():
                self._catch_up.start()
            return
        self._catch_up.stop()
        began = time.perf_counter()
        with np.errstate(all="ignore"):  # far out, a loss may overflow: the pictures leave those parts blank
            if not (self.store.running and self.store.dragging and began < self._next_cut):
                self.plane_view.refresh()
                self._next_cut = began + CUT_SECONDS
            self.controller.refresh()
            self.mean_map.shows_chord = self.topic.lead is self.ridges
            super().refresh()
        self._catch_up.setInterval(min(250, round(3000 * (time.perf_counter() - began))))

    def hideEvent(self, event: QHideEvent) -> None:
        self._catch_up.stop()
        self.controller.rest()
