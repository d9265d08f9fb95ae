"""The choice of a finite difference: forward or centred, and its step h."""

from functools import partial

from PySide6.QtWidgets import QWidget

from losslab.core.analysis.gradients.differences import h_of
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.gui.kit.controls import caption, column, row, switch
from losslab.gui.kit.slider import Setting
from losslab.gui.pages.gradients.shared import H_SCALE, set_h
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class Difference(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.forward = switch(self.tr("Forward"), lambda _: self._centre(False), "")
        self.centred = switch(self.tr("Centred"), lambda _: self._centre(True), "")
        self.h = Setting(self.tr("Step h"), H_SCALE, partial(set_h, store))
        self.h.dragging.connect(store.set_dragging)
        kinds = row(caption(self.tr("Difference"), "title"), None, self.forward, self.centred, spacing=4)
        self.setLayout(column(kinds, self.h))

    def _centre(self, centred: bool) -> None:
        if centred != self._store.scene.views.gradients.centred:
            self._store.edit(self.tr("the view"), lambda scene: edits.set_view(scene, "gradients", centred=centred))
        self.refresh()

    def refresh(self) -> None:
        scene = self._store.scene
        self.forward.setChecked(not scene.views.gradients.centred)
        self.centred.setChecked(scene.views.gradients.centred)
        self.h.show_value(h_of(scene))


class DifferenceControls(Controls):
    key = "difference"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Difference"))
        self.title.hide()
        self.hint.hide()
        self.choice = Difference(store)
        self.body.addWidget(self.choice)

    def refresh(self) -> None:
        self.choice.refresh()

    def numbers(self) -> list[Row]:
        return [["h", h_of(self.scene)]]
