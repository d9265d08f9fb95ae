"""The Images page: training on a data set, with what is being learned on show."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from losslab.gui.images.confusion import ConfusionPanel
from losslab.gui.images.curves import AccuracyPanel, LossPanel
from losslab.gui.images.data_controls import DataControls
from losslab.gui.images.features import FeaturesPanel
from losslab.gui.images.gallery import GalleryPanel
from losslab.gui.images.invitation import Invitation
from losslab.gui.images.standing import Standing
from losslab.gui.images.sweep import SweepPanel
from losslab.gui.images.templates import TemplatesPanel
from losslab.gui.images.training_controls import TrainingControls
from losslab.gui.kit.controls import column
from losslab.gui.kit.look import look_of
from losslab.gui.model_controls import ModelControls
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.panel import Page
from losslab.gui.session import Session
from losslab.gui.side import side_card

SIDE_WIDTH = 344


class ImagesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, worker = session.store, session.worker
        self.standing = standing = Standing(store, worker, self)
        self.data, self.objective = DataControls(session), ObjectiveControls(store)
        self.model = ModelControls(store)
        self.training = TrainingControls(session)
        self.templates = TemplatesPanel(store)
        self.loss, self.accuracy = LossPanel(store, standing), AccuracyPanel(store, standing)
        self.confusion, self.gallery = ConfusionPanel(store, standing), GalleryPanel(session, standing)
        self.features, self.sweep = FeaturesPanel(session), SweepPanel(session)
        cards = (self.loss, self.accuracy, self.confusion, self.gallery, self.sweep)
        self.panels = [self.data, self.features, self.model, self.objective, self.training, self.templates, *cards]

        self._side = side_card([self.data, self.features, self.model, self.objective], self.training)
        self._content = QWidget()
        grid = QGridLayout(self._content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(10)
        grid.addWidget(self._side, 0, 0, 3, 1)
        grid.addWidget(self.templates, 0, 1, 1, 3)
        places = ((1, 1, 1, 1), (1, 2, 1, 1), (1, 3, 1, 1), (2, 1, 1, 2), (2, 3, 1, 1))
        for card, place in zip(cards, places, strict=True):
            card.setMinimumSize(1, 1)  # the cards keep their shares, whatever is in them
            grid.addWidget(card, *place)
            grid.setColumnStretch(place[1], 1)
        for line, share in enumerate((23, 40, 37)):
            grid.setRowStretch(line, share)
        self.invitation = Invitation(session.opener)
        layout = column(self._content, self.invitation)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        standing.tested.connect(self.refresh)

    def refresh(self) -> None:
        has_data = self.store.scene.data is not None
        self._content.setVisible(has_data)
        self.invitation.setVisible(not has_data)
        if has_data:
            self.standing.refresh()
            super().refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(look_of(self).px(SIDE_WIDTH))
