"""The choice between the linear model and a two-layer network."""

from functools import partial

from PySide6.QtWidgets import QWidget

from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.scene import layers
from losslab.core.scene.kinds import KINDS, ModelKind
from losslab.core.scene.layers import MOST_UNITS
from losslab.gui.kit.controls import caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

DROPOUT = 0.25
FEW_FEATURES = 3


class ModelControls(Controls):
    key = "model"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Model"))
        self.hint.hide()
        self.kinds = {
            key: switch(worded(kind.title), partial(self._choose, kind), "", worded(kind.tip) if kind.tip else "")
            for key, kind in KINDS.items()
        }
        self.units = NumberField(self.tr("Hidden units"), self._set_units, width=48)
        tip = self.tr("Drop a quarter of the units at random in each training step")
        self.dropout = switch(self.tr("Dropout"), lambda on: self._set(dropout=DROPOUT * on), "", tip)
        tip = self.tr("Standardize each unit's input over the batch")
        self.batch_norm = switch(self.tr("Batch norm"), lambda on: self._set(batch_norm=on), "", tip)
        self._details = QWidget()
        self._details.setLayout(
            row(caption(self.tr("Units")), self.units, None, self.dropout, self.batch_norm, spacing=4)
        )
        for each in self.kinds.values():
            self.tools.addWidget(each)
        self.body.setSpacing(4)
        self.body.addWidget(self._details)

    def _choose(self, kind: ModelKind, _: bool) -> None:
        if kind is not self.scene.kind:
            units = kind.usual_units[self.scene.raw_examples.x.shape[1] > FEW_FEATURES]
            self.store.attempt(self.tr("the model"), partial(layers.with_hidden, units=units))
        self.refresh()

    def _set_units(self, units: float) -> None:
        self.store.edit(
            self.tr("the model"), partial(layers.with_hidden, units=check.whole("units", units, 1, MOST_UNITS))
        )

    def _set(self, **switches: object) -> None:
        self.store.attempt(self.tr("the model"), lambda scene: layers.set_hidden(scene, **switches))

    def refresh(self) -> None:
        units, switches = self.scene.model.units, layers.switches_of(self.scene.model)
        for key, each in self.kinds.items():
            each.setChecked(KINDS[key] is self.scene.kind)
        self._details.setVisible(bool(self.scene.kind.switches))
        self.units.show_number(str(units))
        self.dropout.setChecked(switches["dropout"] > 0)
        self.batch_norm.setChecked(switches["batch_norm"])

    def numbers(self) -> list[Row]:
        return [["hidden", self.scene.model.units]]
