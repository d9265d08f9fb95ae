"""The choice between the linear model, a network of one to three hidden layers, and the ready models."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.scene import layers, recipes
from losslab.core.scene.kinds import KINDS, READY, ModelKind
from losslab.core.scene.layers import MOST_HIDDEN_LAYERS, MOST_UNITS
from losslab.gui.kit.controls import caption, column, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

DROPOUT, STOCHASTIC_DEPTH = 0.25, 0.2
FEW_FEATURES = 3


class ModelControls(Controls):
    key = "model"

    def __init__(self, store: Store, offers_ready: bool = False) -> None:
        super().__init__(store)
        self._offers_ready = offers_ready
        self.title.setText(self.tr("Model"))
        self.hint.hide()
        self.kinds = {
            key: switch(worded(kind.title), partial(self._choose, kind), "", worded(kind.tip) if kind.tip else "")
            for key, kind in KINDS.items()
        }
        depths = range(1, MOST_HIDDEN_LAYERS + 1)
        tip = self.tr("Hidden layers: {count}")
        self.depths = [
            switch(str(depth), partial(self._set_depth, depth), "", tip.format(count=depth)) for depth in depths
        ]
        name = self.tr("Units in hidden layer {number}")
        self.widths = [
            NumberField(name.format(number=depth), partial(self._set_units, depth - 1), width=48) for depth in depths
        ]
        tip = self.tr("Drop a quarter of the units at random in each training step")
        self.dropout = switch(self.tr("Dropout"), lambda on: self._set(dropout=DROPOUT * on), "", tip)
        tip = self.tr("Standardize each unit's input over the batch")
        self.batch_norm = switch(self.tr("Batch norm"), lambda on: self._set(batch_norm=on), "", tip)
        self._details = QWidget()
        self._details.setLayout(
            column(
                row(caption(self.tr("Hidden layers")), *self.depths, None, self.dropout, spacing=4),
                row(caption(self.tr("Units")), *self.widths, None, self.batch_norm, spacing=4),
                spacing=4,
            )
        )
        tip = self.tr("Skip each block in a fifth of the training steps, at random")
        self.stochastic_depth = switch(
            self.tr("Stochastic depth"), lambda on: self._set(stochastic_depth=STOCHASTIC_DEPTH * on), "", tip
        )
        tip = self.tr("Pool on a new uneven grid in each training step. Training starts over")
        self.fractional_pooling = switch(
            self.tr("Fractional pooling"), lambda on: self._set(fractional_pooling=on), "", tip
        )
        self._noise = QWidget()
        self._noise.setLayout(row(None, self.stochastic_depth, self.fractional_pooling))
        choices = QGridLayout()
        choices.setSpacing(4)
        for index, choice in enumerate(self.kinds.values()):
            choices.addWidget(choice, *divmod(index, 2))
        self.tools.addLayout(choices)
        self.body.setSpacing(4)
        for part in (self._details, self._noise):
            self.body.addWidget(part)

    @property
    def _chosen(self) -> ModelKind:
        """A deeper network is shown on the same button as one of two layers."""
        return self.scene.kind if self.scene.kind in KINDS.values() else KINDS["network"]

    def _choose(self, kind: ModelKind, _: bool) -> None:
        if kind.name:
            self.store.attempt(self.tr("the model"), partial(recipes.with_ready_recipe, name=kind.name))
        elif kind is not self._chosen:
            units = kind.usual_units[self.scene.raw_examples.x.shape[1] > FEW_FEATURES]
            self.store.attempt(self.tr("the model"), partial(layers.with_hidden, units=units))
        self.refresh()

    def _set_depth(self, depth: int, _: bool) -> None:
        """A new layer is as wide as the one before it."""
        widths = self.scene.model.widths
        self.store.attempt(
            self.tr("the model"), partial(layers.with_hidden, units=(widths + widths[-1:] * depth)[:depth])
        )
        self.refresh()

    def _set_units(self, layer: int, units: float) -> None:
        widths = list(self.scene.model.widths)
        widths[layer : layer + 1] = [check.whole("units", units, 1, MOST_UNITS)]
        self.store.edit(self.tr("the model"), partial(layers.with_hidden, units=widths))

    def _set(self, **switches: object) -> None:
        self.store.attempt(self.tr("the model"), lambda scene: layers.set_hidden(scene, **switches))
        self.refresh()

    def refresh(self) -> None:
        widths, switches = self.scene.model.widths, layers.switches_of(self.scene.model)
        for key, each in self.kinds.items():
            chosen = KINDS[key] is self._chosen
            each.setChecked(chosen)
            each.setVisible(chosen or self._offers_ready or key not in READY)
            each.setText(worded((self.scene.kind if chosen else KINDS[key]).title))
        kind = self.scene.kind
        self._noise.setVisible(bool(kind.name))
        self._details.setVisible("dropout" in kind.switches)
        for layer, (depth, field) in enumerate(zip(self.depths, self.widths, strict=True)):
            depth.setChecked(layer + 1 == len(widths))
            field.setVisible(layer < len(widths))
            field.show_number(str(widths[layer]) if layer < len(widths) else "")
        for name in ("dropout", "batch_norm", "stochastic_depth", "fractional_pooling"):
            getattr(self, name).setVisible(name in switches)
            getattr(self, name).setChecked(bool(switches.get(name)))

    def numbers(self) -> list[Row]:
        name = self.scene.kind.name
        return [["hidden", name] if name else ["hidden", *(self.scene.model.widths or [0])]]
