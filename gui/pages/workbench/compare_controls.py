"""The controls of Compare losses: which curves are on show, the typed one, the scene's own, and the ringed point."""

from functools import partial

from PySide6.QtWidgets import QMenu

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.plane import plane_of
from losslab.core.analysis.workbench import curves
from losslab.core.analysis.workbench.boundaries import no_boundaries
from losslab.core.base.files import Row
from losslab.core.base.numerals import short
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.compare import TYPED
from losslab.gui.kit.controls import MenuButton, add_action, caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.formula_field import FormulaField
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class CurveControls(Controls):
    key = "curves"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Curves"))
        self.title.hide()
        self.switches = {
            curve.key: switch(worded(curve.name), partial(self._flip, curve.key), "")
            for curve in curves.every_curve(self.scene)
        }
        self.field = FormulaField(self.tr("A formula in m"), self._type, "f(m) =")
        store.jumped.connect(self.field.line.discard)  # refused text was meant for the scene that is going
        self.body.setSpacing(6)
        self.body.insertLayout(1, row(*(self.switches[curve.key] for curve in curves.USUAL), None, spacing=4))
        self.body.insertLayout(2, row(self.switches[TYPED], self.field))

    def _flip(self, key: str, shown: bool) -> None:
        self.store.attempt(self.tr("the view"), partial(curves.show_curve, key=key, shown=shown))

    def _type(self, text: str) -> None:
        self.store.edit(self.tr("the formula"), partial(curves.type_formula, text=text), "typed curve", patient=True)

    def subject(self) -> object:
        return curves.shown_curves(self.scene), curves.typed_formula(self.scene), bool(no_boundaries(self.scene))

    def refresh(self) -> None:
        shown = [curve.key for curve in curves.shown_curves(self.scene)]
        for key, each in self.switches.items():
            each.setChecked(key in shown)
        self.field.show_formula(curves.typed_formula(self.scene))
        caveats = [curve.caveat for curve in curves.shown_curves(self.scene) if curve.caveat]
        self.hint.say(worded(caveats[-1]) if caveats else "")

    def numbers(self) -> list[Row]:
        return [[curve.key, curve.printed] for curve in curves.shown_curves(self.scene)]


class OutlierControls(Controls):
    key = "outlier"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("The scene's loss and the ringed point"))
        self.title.hide()
        self.hint.hide()
        self.loss = MenuButton("", self._fill_losses, name=self.tr("The scene's loss"))
        self.name = caption(self.tr("Point"))
        self.fields = [NumberField("", partial(self._move, side), width=56) for side in (0, 1)]
        self.body.addLayout(row(caption(self.loss.name), self.loss, None, self.name, *self.fields))

    def _fill_losses(self, menu: QMenu) -> None:
        for curve in curves.every_curve(self.scene):
            name = worded(curve.name) if curve.formula else self.tr("0-1 has no slope to train with")
            choose = partial(self.store.attempt, self.tr("the choice of loss"), partial(curves.train_with, curve=curve))
            add_action(menu, name, choose, curve == curves.own_curve(self.scene), enabled=bool(curve.formula))

    def _move(self, side: int, value: float) -> None:
        def moved(scene: Scene) -> Scene:
            plane, example = plane_of(scene), scene.view.example
            place = plane.flatten(scene.raw_examples.x)[example]
            place[side] = value
            return moves.move_point(scene, plane, example, place)

        self.store.edit(self.tr("the change to a point"), moved)

    def refresh(self) -> None:
        scene, own = self.scene, curves.own_curve(self.scene)
        other = self.tr("{loss}, not drawn here").format(loss=worded(scene.objective.entry.title))
        self.loss.show_choice(worded(own.name) if own else other)
        movable = moves.is_editable(scene) and not no_boundaries(scene)
        for each in (self.name, *self.fields):
            each.setVisible(movable)
        for field, axis in zip(self.fields, plane_of(scene).axes if movable else (), strict=False):
            field.setAccessibleName(scene.raw_examples.features[axis])
            field.show_number(short(scene.raw_examples.x[scene.view.example, axis]))

    def numbers(self) -> list[Row]:
        return [["loss", self.scene.objective.loss]]
