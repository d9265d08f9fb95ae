"""Edits to the points, for the plots, their menus and the side card alike."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.plane import plane_of
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.scene import edits, reshape
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Change, Notice, Store


class Points(QObject):
    """Each edit is to the selected point."""

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store

    @property
    def selected(self) -> int:
        return self._store.scene.view.example

    @property
    def label(self) -> int:
        return int(self._store.scene.raw_examples.y[self.selected])

    def select(self, example: int) -> None:
        self._store.select(lambda scene: edits.select_example(scene, example % len(scene.raw_examples)))

    def move(self, place: Floats) -> None:
        self.edit(lambda scene: moves.move_point(scene, plane_of(scene), self.selected, place), ("move", self.selected))

    def add(self, place: Floats, klass: int) -> None:
        self.edit(lambda scene: moves.add_point(scene, plane_of(scene), place, klass))

    def relabel(self, klass: int) -> None:
        if klass != self.label and klass < len(self._store.scene.classes):
            self.edit(lambda scene: edits.set_label(moves.editable(scene), self.selected, klass))

    def delete(self) -> None:
        self.edit(lambda scene: reshape.remove_example(moves.editable(scene), self.selected))

    def detach(self) -> None:
        self._store.attempt(self.tr("the copying"), reshape.detached)

    def edit(self, change: Change, merge: object = None, label: str = "") -> None:
        try:
            self._store.edit(label or self.tr("the change to a point"), change, merge)
        except Refusal as refusal:
            offers = () if moves.is_editable(self._store.scene) else ((self.tr("Copy into the scene"), self.detach),)
            self._store.noticed.emit(Notice(worded(refusal), offers, alarm=not offers))

    def fill_labels(self, menu: QMenu) -> None:
        for klass, name in enumerate(self._store.scene.classes):
            add_action(menu, name, partial(self.relabel, klass), klass == self.label)

    def fill_additions(self, menu: QMenu, place: Floats) -> None:
        for klass, name in enumerate(self._store.scene.classes):
            add_action(menu, name, partial(self.add, place, klass))
