"""The lecture's x = [1, 1, 1, 1], with two weight vectors to edit."""

from functools import partial

from PySide6.QtCore import QObject

from losslab.core.analysis.regularization.spread import Tally, X, smaller, tally
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.fast.examples import feature_name
from losslab.core.scene.views.regularization import with_entry
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.sheet import Cell, Heading, Sheet
from losslab.gui.kit.theme import Colors
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences, set_page
from losslab.gui.state.store import Store

NAMES = ("w₁", "w₂")
RESULTS = ("w·x", "L1", "L2")


class RivalsSheet(QObject, Sheet):
    column_width = 40

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store

    @property
    def tallies(self) -> list[Tally]:
        return [tally(weights) for weights in self._store.scene.views.regularization.rivals]

    def shape(self) -> tuple[int, int]:
        return len(NAMES), len(X) + len(RESULTS)

    def row_heading(self, row: int) -> Heading:
        return Heading(NAMES[row])

    def column_heading(self, column: int) -> Heading:
        return Heading(feature_name(column) if column < len(X) else RESULTS[column - len(X)])

    def value(self, row: int, column: int) -> float:
        weights = self._store.scene.views.regularization.rivals[row]
        return weights[column] if column < len(X) else tally(weights)[column - len(X)]

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        text = brief(self.value(row, column))
        if self.editable(row, column):
            return Cell(text, boxed=True)
        preferred = column > len(X) and smaller(self.value(0, column), self.value(1, column)) == row
        return Cell(text, bold=True, color=colors.accent, underline=colors.accent) if preferred else Cell(text)

    def editable(self, row: int, column: int) -> bool:
        return column < len(X)

    def step(self, row: int, column: int) -> float:
        return 0.05

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        rivals = with_entry(self._store.scene.views.regularization.rivals, row, column, value)
        self._store.edit(self.tr("the weight"), partial(set_page, rivals=rivals), (row, column) if nudge else None)


class SpreadPanel(PenaltyPanel):
    key = "spread"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Two weight vectors for x = [1, 1, 1, 1]"))
        self.sheet = RivalsSheet(store)
        self.grid = self.wired(Grid(self.sheet, self.title.text(), least_rows=2))
        self.body.addWidget(self.grid)

    def subject(self) -> object:
        return self.scene.views.regularization.rivals

    def refresh(self) -> None:
        score, l1, l2 = map(smaller, *self.sheet.tallies)
        scores = self.tr("The scores are equal.") if score is None else self.tr("The scores differ.")
        self.hint.say(sentences(scores, self._preference("L1", l1), self._preference("L2", l2)))
        self.grid.refresh()

    def _preference(self, penalty: str, winner: int | None) -> str:
        if winner is None:
            return self.tr("{penalty} ties.").format(penalty=penalty)
        return self.tr("{penalty} prefers {name}.").format(penalty=penalty, name=NAMES[winner])

    def numbers(self) -> list[Row]:
        return self.sheet.table()
