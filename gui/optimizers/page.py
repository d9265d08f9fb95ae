"""The Optimizers page: a race, one step at each size, and the noise in a minibatch."""

from PySide6.QtGui import QResizeEvent

from losslab.gui.kit.controls import column, row
from losslab.gui.kit.look import look_of
from losslab.gui.model_controls import ModelControls
from losslab.gui.objective_controls import ObjectiveControls
from losslab.gui.optimizers.cloud import CloudPanel
from losslab.gui.optimizers.controls import RaceControls, Scrubber
from losslab.gui.optimizers.curves import CurvesPanel
from losslab.gui.optimizers.marshal import Marshal
from losslab.gui.optimizers.paths import PathsPanel
from losslab.gui.optimizers.protocols import ProtocolsPanel
from losslab.gui.optimizers.standings import StandingsPanel
from losslab.gui.optimizers.strides import StridesPanel
from losslab.gui.panel import Page
from losslab.gui.session import Session
from losslab.gui.side import side_card

SIDE_WIDTH = 344


class OptimizersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        store = session.store
        self.marshal = marshal = Marshal(session, self)
        self.controls, self.objective = RaceControls(store, marshal), ObjectiveControls(store)
        self.model = ModelControls(store)
        self.standings, self.scrubber = StandingsPanel(store, marshal), Scrubber(store)
        self.paths, self.curves = PathsPanel(store, marshal), CurvesPanel(store, marshal)
        self.strides, self.cloud, self.protocols = StridesPanel(session), CloudPanel(session), ProtocolsPanel(session)
        cards = (self.paths, self.curves, self.strides, self.cloud, self.protocols)
        self.panels = [self.controls, self.standings, self.model, self.objective, self.scrubber, *cards]

        self._side = side_card([self.controls, self.standings, self.model, self.objective], self.scrubber)
        rows = row(self.paths, self.curves, spacing=10), row(self.strides, self.cloud, self.protocols, spacing=10)
        right = column(*rows, spacing=10)
        for layout, shares in zip((*rows, right), ((1, 1), (9, 6, 5), (6, 5)), strict=True):
            for index, share in enumerate(shares):
                layout.setStretch(index, share)
        for card in cards:
            card.setMinimumSize(1, 1)  # the cards keep their shares, whatever is in them
        layout = row(self._side, right, spacing=10)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        marshal.advanced.connect(self._follow)
        marshal.pointed.connect(self._relight)

    def refresh(self) -> None:
        self.marshal.refresh()
        super().refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._side.setFixedWidth(look_of(self).px(SIDE_WIDTH))
