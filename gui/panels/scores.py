"""The table of scores, with each example's losses."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.underflow import loss_text
from losslab.core.analysis.workbench.scores import readable
from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.numerals import exact, rounded, short
from losslab.core.scene import edits, paste, reshape
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import MenuButton, add_action
from losslab.gui.kit.sheet import HEADING, Cell, step_for
from losslab.gui.kit.theme import Colors
from losslab.gui.kit.words import worded
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.score_bars import ScoreBars
from losslab.gui.panels.tables import ClassThings, ExampleThings, PicturedTablePanel, SceneSheet
from losslab.gui.state.store import Link, Store

BLOCK = 16  # rows whose terms are worked out together, which takes no longer than one


class SideEffects(NamedTuple):
    """The other scores that an edit of one has moved. They stay marked for as long as the weights stay."""

    W: Floats
    klass: int
    moved: Flags


class ScoresSheet(SceneSheet):
    column_width = 48
    paste_block = staticmethod(paste.paste_scores)

    def __init__(self, store: Store) -> None:
        super().__init__(store, ExampleThings(store), ClassThings(store))
        self._side_effects: SideEffects | None = None
        self._short_titles = {
            "squared_hinge": self.tr("Hinge²"),
            "one_vs_all": self.tr("1-vs-all"),
            "structured": self.tr("Struct."),
            "squared_error": self.tr("Error²"),
        }
        self._followed: object = None
        self.without: Sequence[str] = ()  # the parts that a lesson leaves out
        self.follow()

    def follow(self) -> None:
        scene = self.store.scene
        if (scene.result, self.without) == self._followed:
            return
        self._followed = scene.result, self.without
        self._scores, self._y, self._hinge = scene.result.scores, scene.examples.y, scene.objective.hinge
        self._block_terms = cache(self._terms_from)
        self._losses = {"svm": scene.svm_losses, "softmax": scene.softmax_losses}
        self._losses[scene.objective.loss] = scene.result.losses
        self._columns = [
            each for each in self._losses.items() if not {f"{each[0]}-column", "loss-columns"} & set(self.without)
        ]
        self._titles = [self._short_titles.get(key) or worded(LOSSES[key].title) for key, _ in self._columns]
        if (effects := self._side_effects) and (effects.W is not scene.W or len(effects.moved) != len(self._y)):
            self._side_effects = None

    def _terms_from(self, first: int) -> Floats:
        rows = slice(first, first + BLOCK)
        return self._hinge.terms(self._scores[rows], self._y[rows])

    def _term(self, row: int, column: int) -> float:
        return float(self._block_terms(row - row % BLOCK)[row % BLOCK, column])

    @property
    def others_moved(self) -> bool:
        return bool(self._side_effects and self._side_effects.moved.any())

    @property
    def marks_margins(self) -> bool:
        return not (self.store.withholding or "margins" in self.without)

    def extra_columns(self) -> list[str]:
        return self._titles

    def selected_row(self) -> int:
        return self.store.scene.view.example

    def value(self, row: int, column: int) -> float:
        extra = column - self._scores.shape[1]
        return float(self._scores[row, column] if extra < 0 else self._columns[extra][1][row])

    def _has_term(self, row: int, column: int) -> bool:
        return column != self._y[row] or not self.store.scene.objective.hinge.shift_invariant

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        extra = column - self._scores.shape[1]
        if extra >= 0:
            lit = self.store.link == Link(row)
            return self._loss_cell(self.value(row, column), row, extra, colors, lit)
        cell = Cell(short(readable(self.store.scene, float(self._scores[row, column]))), boxed=True)
        if column == self._y[row]:
            cell.bold, cell.outline = True, colors.text
        if self._has_term(row, column) and self.marks_margins and (term := self._term(row, column)) >= 0:
            cell.underline, cell.dashed = colors.alarm, bool(term == 0)
            cell.fill = colors.alarm_wash if term else None
        if (effects := self._side_effects) and column == effects.klass and effects.moved[row]:
            cell.color, cell.outline = colors.accent, colors.accent
        if self.store.lights(row, column):
            cell.fill = colors.glow
        return cell

    def _loss_cell(self, value: float, row: int | None, extra: int, colors: Colors, lit: bool = False) -> Cell:
        color = colors.softmax if self._columns[extra][0] == "softmax" else colors.text
        text = "?" if self.store.withholding else loss_text(self.store.scene, row, self._columns[extra][0], value)
        return Cell(text, color=color, bold=True, fill=colors.glow if lit else None)

    def footer(self, column: int, colors: Colors) -> Cell | None:
        extra, count = column - self._scores.shape[1], len(self._y)
        loss = self.store.scene.objective.L
        if not self._columns:
            return None
        if column == HEADING and loss.class_weights:
            return Cell(self.tr("weighted mean"))
        if column == HEADING:
            return Cell(self.tr("mean") if count <= 4 else self.tr("mean of {count}").format(count=f"{count:,}"))
        if extra < 0:
            return None
        return self._loss_cell(float(loss.mean(self._columns[extra][1], self._y)), None, extra, colors)

    def link(self, row: int, column: int) -> Link:
        return Link(row, column if 0 <= column < self._scores.shape[1] else None)

    def cell_tip(self, row: int, column: int) -> str:
        if self.store.withholding:
            return ""
        value = exact(rounded(self.value(row, column), 10))
        if not (self.editable(row, column) and self.marks_margins):
            return value
        term = self._term(row, column)
        if not self._has_term(row, column):
            text = self.tr("{value}: the score of the right class")
        elif term > 0:
            text = self.tr("{value}: violates the margin by {term}")
        else:
            text = self.tr("{value}: clears the margin by {term}") if term else self.tr("{value}: on the kink")
        return text.format(value=value, term=short(abs(term)))

    def step(self, row: int, column: int) -> float:
        return max(0.1, step_for(float(np.abs(self._scores[row]).max())))

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        before = self.store.scene
        if (after := edits.set_score(before, row, column, value).checked()) is before:
            return
        self._side_effects = SideEffects(after.W, column, edits.other_scores_moved(before, after, row, column))

        def change(scene: Scene) -> Scene:
            return after if scene is before else edits.set_score(scene, row, column, value)

        self.store.edit(self.tr("the score"), change, ("score", row, column) if nudge else None)

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        self.store.select(partial(edits.select_example, example=row))


class ScoresPanel(PicturedTablePanel):
    key = "scores"

    def __init__(self, store: Store) -> None:
        self.sheet = ScoresSheet(store)
        self.bars = ScoreBars(self.sheet)
        super().__init__(store, self.sheet.tr("Scores"), self.sheet, self.bars)
        self.wired(self.bars)
        self.add = MenuButton(self.tr("Add"), self._fill_add, "small")
        self.add.setProperty(SCREEN_ONLY, True)
        self.tools.addWidget(self.add)

    def _fill_add(self, menu: QMenu) -> None:
        for text, change in (
            (self.tr("Example"), reshape.add_example),
            (self.tr("Class"), reshape.add_class),
            (self.tr("Feature"), reshape.add_feature),
        ):
            add_action(menu, text, partial(self.store.attempt, self.tr("the addition"), change))

    def selection(self) -> tuple[int, int | None]:
        example = self.scene.view.example
        return example, int(self.scene.examples.y[example])

    def subject(self) -> object:
        return self.numbers_and_names()

    def refresh(self) -> None:
        self.sheet.without = self.folded
        self.sheet.follow()
        super().refresh()
        self.add.setHidden(self.pictured)
        if self.pictured:
            self.bars.refresh()
            self.hint.say(self.tr("Pick a picture, or drag a bar. Its right class is in bold."))
        elif self.sheet.others_moved:
            self.hint.say(self.tr("The scores in blue use the same weights, so they moved too."))
        elif not self.sheet.marks_margins:
            self.hint.say(self.tr("A row for each example. The right class's score is in bold."))
        else:
            self.hint.say(self.tr("A row for each example. Solid underlines violate the margin."))
