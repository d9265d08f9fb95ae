"""A row of the class weights, to type or drag."""

from functools import partial

from PySide6.QtCore import QObject

from losslab.core.base.numerals import brief, rounded
from losslab.core.scene import edits
from losslab.gui.kit.sheet import Cell, Heading, Sheet, step_for
from losslab.gui.kit.theme import Colors
from losslab.gui.state.store import Store


class ClassWeightsSheet(QObject, Sheet):
    column_width = 72

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store

    def shape(self) -> tuple[int, int]:
        return 1, len(self._store.scene.classes)

    def row_heading(self, row: int) -> Heading:
        balanced = isinstance(self._store.scene.objective.class_weights, str)
        return Heading(self.tr("balanced") if balanced else self.tr("class weight"))

    def column_heading(self, column: int) -> Heading:
        return Heading(self._store.scene.classes[column], column)

    def value(self, row: int, column: int) -> float:
        weights = self._store.scene.objective.weights
        return weights[column] if weights else 1.0

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        return Cell(brief(self.value(row, column), 3), boxed=True)

    def editable(self, row: int, column: int) -> bool:
        return True

    def step(self, row: int, column: int) -> float:
        return max(0.1, step_for(self.value(row, column)))

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        change = partial(edits.set_class_weight, klass=column, value=rounded(value, 12))
        self._store.edit(self.tr("the class weight"), change, ("class weight", column) if nudge else None)
