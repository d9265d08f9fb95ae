"""The Regularization page: why to prefer some weights down the side, and what that does in five plots."""

from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout

from losslab.core.numerals import brief
from losslab.core.regularization.strength import studied
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import column
from losslab.gui.kit.look import look_of
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.panel import Page
from losslab.gui.regularization.doubling import DoublingPanel
from losslab.gui.regularization.geometry import GeometryPanel
from losslab.gui.regularization.overfitting import OverfittingPanel
from losslab.gui.regularization.paths import AccuracyPanel, PathPanel, Tracer
from losslab.gui.regularization.prior import PriorPanel
from losslab.gui.regularization.spread import SpreadPanel
from losslab.gui.session import Session
from losslab.gui.side import SIDE_WIDTH


class RegularizationPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store, self._tracer = session.store, Tracer(session, self)
        self.objective, self.preview = ObjectiveControls(store), Note()
        self.doubling, self.spread = DoublingPanel(session), SpreadPanel(store)
        self.geometry_panel, self.overfitting = GeometryPanel(store, session.worker), OverfittingPanel(store)
        self.path, self.accuracy = PathPanel(session, self._tracer), AccuracyPanel(session, self._tracer)
        self.prior = PriorPanel(store)
        rows = ((self.geometry_panel, self.overfitting), (self.path, self.accuracy, self.prior))
        self.panels = [self.objective, self.doubling, self.spread, *rows[0], *rows[1]]

        side = column(column(self.objective, self.preview), self.doubling, self.spread, spacing=14)
        side.setStretchFactor(self.doubling, 1)
        side.setContentsMargins(13, 9, 11, 10)
        self._side = QFrame()
        self._side.setObjectName("card")
        self._side.setLayout(side)
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 10, 10, 10)
        grid.setSpacing(10)
        grid.addWidget(self._side, 0, 0, 2, 1)
        for line, panels in enumerate(rows):
            width = 6 // len(panels)
            grid.setRowStretch(line, 6 - line)
            for index, panel in enumerate(panels):
                panel.setMinimumWidth(1)  # the columns stay equal, whatever is in them
                grid.addWidget(panel, line, 1 + index * width, 1, width)
        for line in range(1, 7):
            grid.setColumnStretch(line, 1)

    def refresh(self) -> None:
        objective = self.store.scene.objective
        text = self.tr("No penalty is chosen. The plots preview L2 at λ = {value}.")
        self.preview.setVisible(objective.penalty == "none")
        self.preview.say(text.format(value=brief(studied(objective).lambda_)), strong=True)
        self._tracer.refresh()
        super().refresh()
        self._fit_side()

    def hideEvent(self, event: QHideEvent) -> None:
        self._tracer.path.rest()  # a long solve would slow the page that is now on show

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_side()

    def _fit_side(self) -> None:
        if (width := look_of(self).px(SIDE_WIDTH)) != self._side.maximumWidth():
            self._side.setFixedWidth(width)
