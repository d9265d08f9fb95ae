"""The Images page: training on a data set, with what is being learned on show."""

from functools import partial

from losslab.core.analysis.images import examples
from losslab.core.base.messages import Refusal
from losslab.core.training import metrics
from losslab.gui.pages.images.confusion import ConfusionPanel
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.pages.images.curves import AccuracyPanel, LossPanel
from losslab.gui.pages.images.data_controls import DataControls
from losslab.gui.pages.images.features import FeaturesPanel
from losslab.gui.pages.images.gallery import GalleryPanel
from losslab.gui.pages.images.invitation import Invitation
from losslab.gui.pages.images.one_picture import OnePicturePanel
from losslab.gui.pages.images.sweep import SweepPanel
from losslab.gui.pages.images.templates import TemplatesPanel
from losslab.gui.pages.images.training_controls import TrainingControls
from losslab.gui.panels.arrangement import beside, stacked
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.topic import Topic
from losslab.gui.state.opener import is_users_table
from losslab.gui.state.session import Session


class ImagesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker = session.store, session.worker
        self.controller = controller = MetricsController(store, worker, self)
        self.data, self.objective = DataControls(session), ObjectiveControls(store)
        self.model = ModelControls(store, offers_ready=True)
        self.training = TrainingControls(session)
        self.templates, self.prediction = TemplatesPanel(store), OnePicturePanel(session, controller)
        self.loss, self.accuracy = LossPanel(store, controller), AccuracyPanel(store, controller)
        self.confusion, self.gallery = ConfusionPanel(store, controller), GalleryPanel(session, controller)
        self.features, self.sweep = FeaturesPanel(session), SweepPanel(session)
        self.invitation = Invitation(session.opener)
        results = self.loss, self.accuracy, self.confusion, self.gallery
        self._scored: set[Panel] = {self.prediction, *results}
        self.compose(
            [self.data, self.model, self.objective],
            [self.features, self.templates, self.prediction, *results, self.sweep],
            self._topics(session),
            self.training,
            apology=self.invitation,
        )
        controller.tested.connect(self.refresh)

    def _topics(self, session: Session) -> list[Topic]:
        topic = partial(Topic, objection=examples.without_data, slow=True)
        finish = partial(self.store.attempt, self.tr("the run"), examples.trained)
        playing = partial(topic, begin=session.runner.toggle, finish=finish)
        return [
            playing(
                "templates",
                self.tr("Templates"),
                examples.templates_example,
                stacked(self.templates, self.side, shares=(1, 0)),
                self.templates,
                [self.data, self.objective, self.training],
                more=[self.model],
                folded=("margin", "method"),
                columns=3,
            ),
            topic(
                "one-picture",
                self.tr("One picture"),
                examples.mistake_example,
                stacked(self.prediction),
                self.prediction,
            ),
            playing(
                "training",
                self.tr("Training"),
                examples.training_example,
                beside(
                    stacked(self.loss, self.side, shares=(1, 0)),
                    stacked(self.accuracy, self.confusion, shares=(4, 5)),
                    shares=(9, 4),
                ),
                self.loss,
                [self.data, self.objective, self.training],
                more=[self.model, self.gallery],
                folded=("margin", "method", "data"),
                columns=2,
            ),
            topic(
                "features",
                self.tr("Features"),
                examples.stripes_example,
                stacked(self.features, self.side, shares=(1, 0)),
                self.features,
                [self.data, self.model],
                more=[self.objective, self.training, self.confusion],
                columns=3,
                objection=examples.without_pictures,
            ),
            topic(
                "tuning",
                self.tr("Tuning"),
                examples.tuning_example,
                stacked(self.sweep, self.side, shares=(1, 0)),
                self.sweep,
                [self.data, self.objective, self.training],
                more=[self.model],
                folded=("margin", "method", "train", "data"),
                columns=3,
                objection=examples.without_sweep,
            ),
        ]

    def is_blocked(self) -> bool:
        return self.store.scene.data is None

    def require_panels(self) -> None:
        if self.is_blocked():
            raise Refusal("The panels of the Images page need a data set, and this scene has none.")

    def suits(self, panel: Panel) -> bool:
        scene = self.store.scene
        if scene.data is None:
            return False
        if panel is self.data and "data" in self.topic.folded and not (self.scope.only or self.more.unfolded):
            return is_users_table(scene.data.dataset) or bool(metrics.caveats(scene))  # these must stay in view
        return panel is not self.features or scene.data.dataset.has_pictures

    def refresh(self) -> None:
        if self._scored.intersection(self._wanted()):  # scoring a thousand examples takes a good part of a frame
            self.controller.refresh()
        super().refresh()
