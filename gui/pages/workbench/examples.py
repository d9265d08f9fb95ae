"""The table of examples: their features and labels. It folds away."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from losslab.core.base.numerals import short
from losslab.core.scene import edits, paste
from losslab.gui.kit.controls import caption, switch
from losslab.gui.kit.sheet import Cell, step_for
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.panels.tables import ExampleThings, FeatureThings, SceneSheet, TablePanel
from losslab.gui.state.store import Link, Store


class ExamplesSheet(SceneSheet):
    column_width = 56
    paste_block = staticmethod(paste.paste_features)

    def __init__(self, store: Store) -> None:
        self._examples = ExampleThings(store)
        super().__init__(store, self._examples, FeatureThings(store))
        self._extra = [self.tr("label")]

    def extra_columns(self) -> list[str]:
        return self._extra

    def editable(self, row: int, column: int) -> bool:
        return self.store.scene.data is None and self.store.scene.inputs is None and super().editable(row, column)

    def selected_row(self) -> int:
        return self.store.scene.view.example

    def value(self, row: int, column: int) -> float | str:
        scene = self.store.scene
        if column < self.across.count():
            return float(scene.examples.x[row, column])
        return scene.classes[int(scene.examples.y[row])]

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        value, boxed = self.value(row, column), self.editable(row, 0)
        if isinstance(value, str):
            return Cell(value, boxed=boxed, klass=int(self.store.scene.examples.y[row]))
        return Cell(short(value), boxed=boxed)

    def link(self, row: int, column: int) -> Link:
        return Link(row)

    def step(self, row: int, column: int) -> float:
        return step_for(float(np.abs(self.store.scene.examples.x[:, column]).max()))

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        change = partial(edits.set_feature, example=row, feature=column, value=value)
        self.store.edit(self.tr("the feature"), change, ("feature", row, column) if nudge else None)

    def choices(self, row: int, column: int) -> Callable[[QMenu], None] | None:
        return (
            None
            if self.store.scene.data or column < self.across.count()
            else partial(self._examples.fill_labels, example=row)
        )

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        self.store.select(partial(edits.select_example, example=row))


class ExamplesPanel(TablePanel):
    key = "examples"
    _asked_for = False

    def __init__(self, store: Store) -> None:
        sheet = ExamplesSheet(store)
        hint = sheet.tr("Double-click a name to change it; right-click for more.")
        super().__init__(store, sheet.tr("Examples"), hint, sheet)
        self.fold = switch("", self._choose, "fold")
        self._chosen = False  # whether the user has folded or unfolded it
        self._summary = caption("")
        self.title.hide()
        self.heading.insertWidget(0, self.fold)
        self.heading.insertWidget(1, self._summary)
        self.unfold(False)

    def _choose(self, shown: bool) -> None:
        self._chosen = True
        self.unfold(shown)

    def use_room(self, roomy: bool) -> None:
        """Unfold when there is room to spare, unless the user has had their say."""
        if not (self._chosen or self._asked_for) and roomy != self.fold.isChecked():
            self.unfold(roomy)

    def unfold(self, shown: bool) -> None:
        self.fold.setChecked(shown)
        self.fold.setText(("▾ " if shown else "▸ ") + self.title.text())
        self.hint.setVisible(shown)
        self.grid.setVisible(shown)
        self.more.setVisible(shown)
        self.refresh()

    def stand(self, framed: bool, chosen: bool = False) -> None:
        super().stand(framed, chosen)
        if chosen != self._asked_for:
            self._asked_for = chosen
            self.unfold(chosen)

    def subject(self) -> object:
        return self.scene.examples, self.scene.classes, self.scene.view.example, self.scene.kind

    def refresh(self) -> None:
        count, features = self.scene.examples.x.shape
        self._summary.setText(worded(self.scene.kind.says.x_size.given(count=f"{count:,}", features=f"{features:,}")))
        if self.fold.isChecked():
            super().refresh()
