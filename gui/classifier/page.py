"""The Classifier page: points in a plane, and what the weights, the features and the loss make of them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from losslab.core import edits, presets
from losslab.gui.classifier.board import Card
from losslab.gui.classifier.controls import FeatureControls, PointControls, WeightControls
from losslab.gui.classifier.frame import Frame
from losslab.gui.classifier.plane import PlanePanel
from losslab.gui.classifier.rival import SoftmaxPanel, SvmPanel
from losslab.gui.classifier.transformed import TransformedPanel
from losslab.gui.classifier.units import UnitsPanel
from losslab.gui.kit.controls import button, caption, column, row, switch
from losslab.gui.kit.look import look_of
from losslab.gui.kit.words import worded
from losslab.gui.model_controls import ModelControls
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.panel import Page
from losslab.gui.session import Session
from losslab.gui.side import side_card
from losslab.gui.workbench.descent_controls import DescentControls

SIDE_WIDTH = 344
FITTING_PRESET = "nine-points"


class ClassifierPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.frame = frame = Frame(store, self)
        self.point, self.weights = PointControls(store, frame), WeightControls(store, frame)
        self.features, self.model = FeatureControls(store, frame), ModelControls(store)
        self.objective, self.descent = ObjectiveControls(store), DescentControls(store, session.runner)
        self.plane, self.transformed = PlanePanel(session, frame), TransformedPanel(session, frame)
        self.svm = SvmPanel(session, frame, self.tr("SVM"))
        self.softmax = SoftmaxPanel(session, frame, self.tr("Softmax"))
        self.units = UnitsPanel(store, frame)
        sections = (self.point, self.weights, self.features, self.model, self.objective)
        self._cards: tuple[Card, ...] = (self.plane, self.svm, self.softmax, self.transformed, self.units)
        self.panels = [*sections, self.descent, *self._cards]
        self.compare = switch(self.tr("SVM beside softmax"), self._compare, "")
        self._side = side_card([self.compare, *sections], self.descent)

        self.reason = caption("", "title")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        offer = self.tr("Open “{title}”").format(title=worded(presets.PRESETS[FITTING_PRESET]))
        self.offer = button(offer, partial(session.opener.open_preset, FITTING_PRESET), "primary")
        self._apology = QFrame()
        self._apology.setObjectName("card")
        self._apology.setLayout(column(None, self.reason, row(None, self.offer, None), None, spacing=14))

        self._beside = column(spacing=10)
        self._beside.addWidget(self.transformed, 3)
        self._beside.addWidget(self.units, 2)
        self._row = row(self._side, spacing=10)
        for card in (self._apology, self.plane, self.svm, self.softmax):
            self._row.addWidget(card, 1)
        self._row.addLayout(self._beside)
        for card in self._cards:
            card.setMinimumSize(1, 1)  # the cards keep their shares, whatever is in them
        self._row.setContentsMargins(10, 10, 10, 10)
        self.setLayout(self._row)
        self._arrangement: object = None
        frame.moved.connect(self._follow)

    def _compare(self, on: bool) -> None:
        self.store.attempt(self.tr("the view"), lambda scene: edits.set_view(scene, "classifier", compare=on))

    def refresh(self) -> None:
        self.frame.follow()
        self._arrange()
        self.compare.setChecked(self.store.scene.classifier.compare)
        for panel in self.panels:
            if self.frame.obstacle and not self.isAncestorOf(panel):  # a panel shown alone says why itself
                panel.hint.say(worded(self.frame.obstacle))
            elif not (self.frame.obstacle or panel.isHidden()):
                panel.follow()

    def _arrange(self) -> None:
        scene, obstacle = self.store.scene, self.frame.obstacle
        self.reason.setText(worded(obstacle) if obstacle else "")
        both, one = (not obstacle and scene.classifier.compare == wanted for wanted in (True, False))
        shown = {
            self._apology: bool(obstacle),
            self._side: not obstacle,
            self.plane: one,
            self.svm: both,
            self.softmax: both,
            self.transformed: one and scene.transform.kind != "none",
            self.units: one and scene.hidden is not None,
            # The two optima owe nothing to the scene's own weights.
            self.weights: not both,
            self.model: not both,
            self.descent: not both or self.store.running,
        }
        if shown != self._arrangement:
            self._arrangement = shown
            self._row.setStretchFactor(self._beside, int(shown[self.transformed] or shown[self.units]))
            for widget in sorted(filter(self.isAncestorOf, shown), key=shown.__getitem__):
                widget.setVisible(shown[widget])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(look_of(self).px(SIDE_WIDTH))
