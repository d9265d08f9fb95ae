"""The Classifier page: points in a plane, and what the weights, the features and the loss make of them."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from losslab.core.analysis.classifier import examples, units
from losslab.core.analysis.classifier.plane import obstacle
from losslab.core.base.files import Row
from losslab.core.io import presets
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import button, caption, column, row, switch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.classifier.banner import FeaturesBanner, RivalsBanner
from losslab.gui.pages.classifier.bars import MOST_BARS, BarsPanel
from losslab.gui.pages.classifier.controls import FeatureControls, PointControls, WeightControls
from losslab.gui.pages.classifier.curve import CurvePanel
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.pages.classifier.learning import LearningPanel
from losslab.gui.pages.classifier.network_controls import PatternControls, TrainingControls
from losslab.gui.pages.classifier.rival import SoftmaxPanel, SvmPanel
from losslab.gui.pages.classifier.transformed import TransformedPanel
from losslab.gui.pages.classifier.unit_plane import UnitPlanePanel
from losslab.gui.pages.classifier.units import UnitsPanel
from losslab.gui.panels.arrangement import beside, stacked
from losslab.gui.panels.descent_controls import DescentControls
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Controls, Panel
from losslab.gui.panels.spare_scores import SpareScores
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session
from losslab.gui.state.store import Document, Store

FITTING_PRESET = "nine-points"
LOW = 500  # unscaled pixels of page, in which only the main things fit
TALL = 760  # unscaled pixels of page, in which the side card has room for one more table or picture


class ClassifierPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.frame = frame = Frame(store, self)
        self.point, self.weights = PointControls(store, frame), WeightControls(store)
        self.features, self.model = FeatureControls(store, frame), ModelControls(store)
        self.objective, self.descent = ObjectiveControls(store), DescentControls(store, session.runner)
        self.plane, self.transformed = UnitPlanePanel(session, frame), TransformedPanel(session, frame)
        self.svm = SvmPanel(session, frame, self.tr("SVM"))
        self.softmax = SoftmaxPanel(session, frame, self.tr("Softmax"))
        self.units, self.learning = UnitsPanel(store, frame), LearningPanel(store)
        self.pattern, self.training = PatternControls(store), TrainingControls(store)
        self.compare, self.scores = CompareSwitch(store), SpareScores(store)
        self.bars, self.curve = BarsPanel(store), CurvePanel(store)
        self.over_rivals, self.over_features = RivalsBanner(store), FeaturesBanner(store)
        for rival in (self.svm, self.softmax):
            rival.compared.connect(self.over_rivals.take)
        self.units.pointed.connect(self.plane.show_unit)

        self.reason = caption("", "title")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        offer = self.tr("Open “{title}”").format(title=worded(presets.PRESETS[FITTING_PRESET]))
        self.offer = button(offer, partial(session.opener.open_preset, FITTING_PRESET), "primary")
        apology = QFrame()
        apology.setObjectName("card")
        apology.setLayout(column(None, self.reason, row(None, self.offer, None), None, spacing=14))

        sections = [self.compare, self.point, self.weights, self.scores, self.features, self.model, self.objective]
        pictures = [self.plane, self.svm, self.softmax, self.transformed, self.units, self.bars, self.curve]
        sections += [self.pattern, self.training]
        pictures += [self.learning, self.over_rivals, self.over_features]
        self.compose(sections, pictures, self._topics(), self.descent, apology=apology)
        frame.moved.connect(self._follow)
        self._met = WeakKeyDictionary[Document, bool]()  # each document, and whether it asked for the two rivals
        store.changed.connect(self._meet_scene)
        self._meet_scene()

    def _topics(self) -> list[Topic]:
        topic = partial(Topic, objection=obstacle)
        alone = beside(self.plane, self.side, shares=(1, 0))
        return [
            topic(
                "boundaries",
                self.tr("Boundaries"),
                examples.nine_points,
                alone,
                self.plane,
                controls=[self.objective, self.features, self.bars, self.curve],
                more=[self.point, self.weights, self.scores, self.model],
                folded=["penalty"],
                foot=self.descent,
            ),
            topic(
                "svm-beside-softmax",
                self.tr("SVM beside softmax"),
                examples.safe_point,
                stacked(self.over_rivals, beside(self.svm, self.softmax), self.side, shares=(0, 1, 0)),
                self.over_rivals,
                controls=[self.objective, self.features],
                more=[self.point],
                folded=["margin"],
                foot=self.descent,
                columns=3,
            ),
            topic(
                "new-features",
                self.tr("New features"),
                examples.rings,
                stacked(self.over_features, beside(self.plane, self.transformed), self.side, shares=(0, 1, 0)),
                self.over_features,
                controls=[self.features],
                more=[self.point, self.weights, self.model, self.objective, self.curve],
                folded=["step-size"],
                foot=self.descent,
                columns=3,
            ),
            Topic(
                "a-network",
                self.tr("A network"),
                examples.spirals,
                beside(
                    stacked(self.units, self.side, shares=(1, 0)),
                    stacked(self.plane, self.learning, shares=(3, 1)),
                    shares=(8, 5),
                ),
                self.units,
                controls=[self.descent, self.pattern, self.features],
                more=[self.training, self.objective, self.model, self.point],
                folded=["draw"],
                columns=2,
                objection=units.objection,
                slow=True,
            ),
        ]

    def topic_for(self, scene: Scene) -> Topic | None:
        return self.first_topic_for(scene)

    def first_topic_for(self, scene: Scene) -> Topic | None:
        if obstacle(scene):
            return None
        if scene.views.classifier.compare:
            return self.topics["svm-beside-softmax"]
        if not (scene.kind.has_templates or units.objection(scene)):
            return self.topics["a-network"]
        return self.topics["boundaries" if scene.transform.kind == "none" else "new-features"]

    def _meet_scene(self) -> None:
        """A scene that was opened on another page, or by a lesson, also finds its topic here."""
        scene, document = self.store.scene, self.store.document
        if self._met.get(document) != (compare := scene.views.classifier.compare):
            self._met[document] = compare
            if not document.example:
                self.narrow(self.scope, self.first_topic_for(scene))

    @property
    def _shows_rivals(self) -> bool:
        """A lesson names its panels, and leaves it to the scene which of them are shown."""
        if self.scope.only:
            return self.store.scene.views.classifier.compare
        return self.topic.lead is self.over_rivals

    def is_blocked(self) -> bool:
        return self.frame.obstacle is not None

    def suits(self, panel: Panel) -> bool:
        scene = self.store.scene
        both = self._shows_rivals
        special = {
            self.plane: not both,
            self.svm: both,
            self.softmax: both,
            self.transformed: not both and scene.transform.kind != "none",
            self.units: not both,
            # The two optima owe nothing to the scene's own weights.
            self.weights: not both,
            self.scores: not both and self.scores.fits(self.height(), TALL),
            self.model: not both,
            self.descent: not both or self.store.running,
        }
        return special.get(panel, True) and (bool(self.scope.only) or self._earns_room(panel))

    def _earns_room(self, panel: Panel) -> bool:
        """Return whether a topic's side card has the need and the room for a section."""
        scene, unfolded, height = self.store.scene, self.more.unfolded, self.height() / theme_of(self).scale
        # The Features section also chooses the axes, and says what is held and how the data was preprocessed.
        explains = scene.raw_examples.x.shape[1] > 2 or scene.data is not None
        if panel is self.features:
            return unfolded or explains or self.topic.lead in (self.over_features, self.units)
        if panel is self.bars:
            return len(scene.examples) <= MOST_BARS and not unfolded and height >= (TALL if explains else LOW)
        if panel is self.curve and panel in self.topic.controls:
            return height >= TALL or not unfolded
        return True

    def _trim(self) -> None:
        """A low window has no room for a pair's small print."""
        paired = self.topic.columns > 1 and not (self.scope.only or self.scope.alone)
        for note in (self.plane.hint, self.plane.summary, self.transformed.hint, self.svm.hint, self.softmax.hint):
            note.setHidden(paired and self.height() < theme_of(self).px(LOW))

    def refresh(self) -> None:
        self.frame.follow()
        self.reason.setText(worded(self.frame.obstacle) if self.frame.obstacle else "")
        self.objective.for_rivals = self._shows_rivals
        self.objective.beside_svm = self.scores in self._wanted()  # the table has a column for the SVM
        self.plane.rings = self.topic.lead is not self.units  # in training, they would hide the boundaries
        self._trim()
        super().refresh()
        self.point.scores.setVisible(not self._shows_rivals and self.scores not in self.shown)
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
