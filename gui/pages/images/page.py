"""The Images page: training on a data set, with what is being learned on show."""

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.base.messages import Refusal
from losslab.gui.pages.images.confusion import ConfusionPanel
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.pages.images.curves import AccuracyPanel, LossPanel
from losslab.gui.pages.images.data_controls import DataControls
from losslab.gui.pages.images.features import FeaturesPanel
from losslab.gui.pages.images.gallery import GalleryPanel
from losslab.gui.pages.images.invitation import Invitation
from losslab.gui.pages.images.sweep import SweepPanel
from losslab.gui.pages.images.templates import TemplatesPanel
from losslab.gui.pages.images.training_controls import TrainingControls
from losslab.gui.panels.arrangement import beside, leaves, stacked
from losslab.gui.panels.model_controls import ModelControls
from losslab.gui.panels.objective_controls import ObjectiveControls
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.topic import Topic
from losslab.gui.state.session import Session


class ImagesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker = session.store, session.worker
        self.controller = controller = MetricsController(store, worker, self)
        self.data, self.objective = DataControls(session), ObjectiveControls(store)
        self.model = ModelControls(store)
        self.training = TrainingControls(session)
        self.templates = TemplatesPanel(store)
        self.loss, self.accuracy = LossPanel(store, controller), AccuracyPanel(store, controller)
        self.confusion, self.gallery = ConfusionPanel(store, controller), GalleryPanel(session, controller)
        self.features, self.sweep = FeaturesPanel(session), SweepPanel(session)
        self.invitation = Invitation(session.opener)
        results = beside(self.loss, self.accuracy, self.confusion), beside(self.gallery, self.sweep, shares=(2, 1))
        controls: list[Panel] = [self.data, self.features, self.model, self.objective]
        layout = beside(self.side, stacked(self.templates, *results, shares=(23, 40, 37)), shares=(0, 1))
        topic = Topic(
            "all", self.tr("All"), first_example, layout, None, controls, foot=self.training, least_room=(1160, 600)
        )
        cards = [each for each in leaves(layout) if isinstance(each, Panel) and each is not None]
        self.compose(controls, cards, [topic], self.training, None, apology=self.invitation)
        controller.tested.connect(self.refresh)

    def is_blocked(self) -> bool:
        return self.store.scene.data is None

    def require_panels(self) -> None:
        if self.is_blocked():
            raise Refusal("The panels of the Images page need a data set, and this scene has none.")

    def suits(self, panel: Panel) -> bool:
        data = self.store.scene.data
        return panel is not self.features or bool(data and data.dataset.has_pictures)

    def refresh(self) -> None:
        if not self.is_blocked():
            self.controller.refresh()
        super().refresh()
