"""The walk: the numerical gradient filled in one weight at a time, beside the analytic one."""

from functools import partial

from PySide6.QtCore import QObject

from losslab.core.analysis.gradients.differences import position_of, secant, weight_at, weight_count
from losslab.core.base.files import Row
from losslab.core.base.numerals import short
from losslab.core.scene import edits
from losslab.core.scene.scene import BIAS
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import button
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.sheet import HEADING, Cell, Heading, Sheet, step_for
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.difference import Difference
from losslab.gui.pages.gradients.shared import written
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

VALUE, NUMERICAL, ANALYTIC = range(3)
MOST_EXPORTED = 100  # rows: each costs an evaluation of the loss


class WalkSheet(QObject, Sheet):
    row_heights = (23, 30)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.store = store
        self._headings = (self.tr("weight"), self.tr("numerical"), self.tr("analytic"))

    def shape(self) -> tuple[int, int]:
        return weight_count(self.store.scene), len(self._headings)

    def row_heading(self, row: int) -> Heading:
        scene = self.store.scene
        klass, column = weight_at(scene, row)
        feature = self.tr("bias") if column == BIAS else scene.examples.features[column]
        return Heading(self.tr("{name} · {feature}").format(name=scene.classes[klass], feature=feature), klass)

    def column_heading(self, column: int) -> Heading:
        return Heading(self._headings[column])

    def selected_row(self) -> int:
        return position_of(self.store.scene, self.store.scene.view.weight)

    def value(self, row: int, column: int) -> float:
        scene = self.store.scene
        weight = weight_at(scene, row)
        if column == NUMERICAL:
            return secant(scene, weight).slope
        return scene.value(weight) if column == VALUE else scene.gradient(weight)

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        here = self.selected_row()
        if column == VALUE:
            return Cell(short(self.value(row, column)), boxed=True)
        if column == NUMERICAL and row > here:
            return Cell("?", color=colors.muted)
        color = colors.accent if column == NUMERICAL else None
        return Cell(written(self.value(row, column)), color=color, bold=row == here)

    def tip(self, row: int, column: int) -> str:
        return "" if row == HEADING else self.store.scene.name(weight_at(self.store.scene, row))

    def editable(self, row: int, column: int) -> bool:
        return column == VALUE

    def step(self, row: int, column: int) -> float:
        scene = self.store.scene
        fastest = float(abs(scene.rates(weight_at(scene, row))).max())
        return step_for(max(abs(self.value(row, VALUE)), 1 / max(fastest, 1.0)))

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        weight = weight_at(self.store.scene, row)
        change = partial(edits.set_weight, weight=weight, value=value)
        self.store.edit(self.tr("the weight"), change, weight if nudge else None)

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        self.store.select(lambda scene: edits.select_weight(scene, weight_at(scene, row)))

    def table(self) -> list[Row]:
        """Return every weight, or of very many the stretch that leads up to the selected one."""
        count, columns = self.shape()
        first = max(0, self.selected_row() + 1 - MOST_EXPORTED)
        rows = range(first, min(count, first + MOST_EXPORTED))
        body: list[Row] = [[self.tip(r, VALUE), *(self.value(r, c) for c in range(columns))] for r in rows]
        return [["", *self._headings], *body]

    block = table


class WalkPanel(Panel):
    key = "walk"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("One weight at a time"))
        self.back = button(self.tr("Back"), partial(self._walk, -1), "small")
        self.next = button(self.tr("Next"), partial(self._walk, 1), "small")
        for tool in (self.back, self.next):
            tool.setProperty(SCREEN_ONLY, True)
            self.tools.addWidget(tool)
        self.sample = Note()
        self.sheet = WalkSheet(store)
        self.grid = self.wired(Grid(self.sheet, self.title.text(), most_rows=18))
        self.difference = Difference(store)
        self.difference.hide()
        self.not_in_figures = [self.difference]
        self.body.addWidget(self.sample)
        self.body.addWidget(self.grid)
        self.body.addSpacing(6)
        self.body.addWidget(self.difference)
        self.body.addSpacing(8)  # the side gives up its own gaps before it shortens the table
        self._revealed = -1

    def _walk(self, stride: int) -> None:
        self.sheet.visit(self.sheet.selected_row() + stride, VALUE, False)

    def stand(self, framed: bool, chosen: bool = False) -> None:
        """A topic has the choice of difference beside the walk. Asked for by name, the walk brings its own."""
        super().stand(framed, chosen)
        for part in self.findChildren(Difference):
            part.setVisible(chosen)

    def refresh(self) -> None:
        scene, position = self.scene, self.sheet.selected_row()
        self.hint.say(worded(scene.kind.says.walk.given(position=position + 1, count=weight_count(scene))))
        self.sample.setVisible(scene.data is not None)
        if scene.data:
            text = self.tr("This page uses {count:,} of {total:,} training examples.")
            self.sample.say(text.format(count=len(scene.examples), total=len(scene.data.parts.train)), strong=True)
        self.difference.refresh()
        self.grid.refresh()
        if position != self._revealed:
            self._revealed = position
            self.grid.current = (position, self.grid.current[1])
            self.grid.reveal(position)

    def numbers(self) -> list[Row]:
        return self.sheet.table()
