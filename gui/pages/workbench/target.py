"""The target distribution P, as a row of numbers to edit."""

from functools import partial

from PySide6.QtCore import QObject

from losslab.core.base.numerals import fixed
from losslab.core.scene import edits
from losslab.gui.kit.sheet import Cell, Heading, Sheet
from losslab.gui.kit.theme import Colors
from losslab.gui.state.store import Link, Store


class TargetSheet(QObject, Sheet):
    row_heights = (24, 28)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store

    def shape(self) -> tuple[int, int]:
        return 1, len(self._store.scene.classes)

    def row_heading(self, row: int) -> Heading:
        return Heading(self.tr("target P"))

    def column_heading(self, column: int) -> Heading:
        return Heading(self._store.scene.classes[column], column)

    def value(self, row: int, column: int) -> float:
        return float(edits.target_of(self._store.scene)[column])

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        return Cell(fixed(self.value(row, column), 3), color=colors.accent, boxed=True)

    def link(self, row: int, column: int) -> Link:
        return Link(self._store.scene.view.example, column if column >= 0 else None)

    def editable(self, row: int, column: int) -> bool:
        return True

    def step(self, row: int, column: int) -> float:
        return 0.02

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        change = partial(edits.set_target, klass=column, share=min(max(value, 0.0), 1.0) if nudge else value)
        self._store.edit(self.tr("the target"), change, ("target", column) if nudge else None)
