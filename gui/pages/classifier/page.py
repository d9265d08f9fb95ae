"""The Classifier page: points in a plane, and what the weights, the features and the loss make of them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.base.files import Row
from losslab.core.io import presets
from losslab.core.scene import edits
from losslab.gui.kit.controls import button, caption, column, row, switch
from losslab.gui.kit.words import worded
from losslab.gui.pages.classifier.controls import FeatureControls, PointControls, WeightControls
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.plane import PlanePanel
from losslab.gui.pages.classifier.rival import SoftmaxPanel, SvmPanel
from losslab.gui.pages.classifier.transformed import TransformedPanel
from losslab.gui.pages.classifier.units import UnitsPanel
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Controls, Panel
from losslab.gui.panels.spare_scores import SpareScores
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session
from losslab.gui.state.store import Store

FITTING_PRESET = "nine-points"


class ClassifierPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.frame = frame = Frame(store, self)
        self.point, self.weights = PointControls(store, frame), WeightControls(store)
        self.features, self.model = FeatureControls(store, frame), ModelControls(store)
        self.objective, self.descent = ObjectiveControls(store), DescentControls(store, session.runner)
        self.plane, self.transformed = PlanePanel(session, frame), TransformedPanel(session, frame)
        self.svm = SvmPanel(session, frame, self.tr("SVM"))
        self.softmax = SoftmaxPanel(session, frame, self.tr("Softmax"))
        self.units = UnitsPanel(store, frame)
        self.compare, self.scores = CompareSwitch(store), SpareScores(store)

        self.reason = caption("", "title")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        offer = self.tr("Open “{title}”").format(title=worded(presets.PRESETS[FITTING_PRESET]))
        self.offer = button(offer, partial(session.opener.open_preset, FITTING_PRESET), "primary")
        apology = QFrame()
        apology.setObjectName("card")
        apology.setLayout(column(None, self.reason, row(None, self.offer, None), None, spacing=14))

        extras = stacked(self.transformed, self.units, shares=(3, 2))
        controls: list[Panel] = [
            self.compare,
            self.point,
            self.weights,
            self.scores,
            self.features,
            self.model,
            self.objective,
        ]
        layout = beside(self.side, self.plane, self.svm, self.softmax, extras, shares=(0, 1, 1, 1, 1))
        topic = Topic(
            "all", self.tr("All"), first_example, layout, None, controls, foot=self.descent, least_room=(1000, 480)
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not None]
        self.compose(controls, cards, [topic], self.descent, None, apology=apology)
        frame.moved.connect(self._follow)

    def is_blocked(self) -> bool:
        return self.frame.obstacle is not None

    def suits(self, panel: Panel) -> bool:
        scene = self.store.scene
        both = scene.views.classifier.compare
        special = {
            self.plane: not both,
            self.svm: both,
            self.softmax: both,
            self.transformed: not both and scene.transform.kind != "none",
            self.units: not both and not scene.kind.has_templates,
            # The two optima owe nothing to the scene's own weights.
            self.weights: not both,
            self.scores: not both and self.scores.fits(self.height(), 760),
            self.model: not both,
            self.descent: not both or self.store.running,
        }
        return special.get(panel, True)

    def refresh(self) -> None:
        self.frame.follow()
        self.reason.setText(worded(self.frame.obstacle) if self.frame.obstacle else "")
        self.objective.for_rivals = self.store.scene.views.classifier.compare
        self.objective.beside_svm = self.suits(self.scores)  # the table has a column for the SVM
        super().refresh()
        self.point.scores.setVisible(not self.store.scene.views.classifier.compare and self.scores not in self.shown)
        if self.frame.obstacle:
            for panel in self.shown:  # a panel shown alone says why itself
                panel.hint.say(self.reason.text())


class CompareSwitch(Controls):
    key = "compare"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("SVM beside softmax"))
        self.switch = switch(self.accessibleName(), self._flip, "")
        for unused in (self.title, self.hint):
            unused.hide()
        self.body.addWidget(self.switch)

    def _flip(self, on: bool) -> None:
        self.store.attempt(self.tr("the view"), lambda scene: edits.set_view(scene, "classifier", compare=on))

    def refresh(self) -> None:
        self.switch.setChecked(self.scene.views.classifier.compare)

    def numbers(self) -> list[Row]:
        return [["compare", int(self.scene.views.classifier.compare)]]
