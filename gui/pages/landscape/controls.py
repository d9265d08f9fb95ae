"""The controls for the slice: its directions, its examples, and the marker's place."""

from bisect import bisect_left
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.analysis.landscape.whole import planes_of
from losslab.core.analysis.remarks import why_no_penalty
from losslab.core.analysis.steepest import NoDescent
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, percent
from losslab.core.scene import edits
from losslab.core.scene.kinds import LINEAR
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.scene import BIAS, Weight
from losslab.core.scene.views.landscape import MOST_EXAMPLES
from losslab.core.training.descent import training_size
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, filled_when_shown, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import literal, worded
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

MOST_LISTED = 20  # entries in a menu of examples or weights
COUNTS = (1, 2, 3, 4, 5, 7, *(count * power for power in (1, 10) for count in (10, 15, 20, 30, 50, 70)))
COUNTS += (1000, 1500, 2000, 3000, MOST_EXAMPLES)


class Counts(Scale):
    """Round whole numbers, about evenly spaced in the logarithm."""

    def position(self, value: float) -> float:
        return min(bisect_left(COUNTS, value), len(COUNTS) - 1)

    def value(self, stop: int) -> float:
        return COUNTS[min(max(stop, 0), len(COUNTS) - 1)]

    def nudged(self, value: float, stops: int) -> float:
        return self.value(round(self.position(value)) + stops)


class DirectionControls(Controls):
    key = "directions"

    def __init__(self, store: Store, plane_view: PlaneView) -> None:
        super().__init__(store)
        self._plane_view = plane_view
        self.title.setText(self.tr("Directions"))
        titles = {
            "random": self.tr("Random"),
            "weights": self.tr("Two weights"),
            "gradient": self.tr("Gradient"),
            "run": self.tr("Last run"),
        }
        self.kinds = {kind: switch(title, partial(self._choose, kind)) for kind, title in titles.items()}
        self.again = button(self.tr("Draw again"), self._draw_again, "small", self.tr("Pick new random directions"))
        self.tools.addWidget(self.again)
        names = {False: self.tr("Weight along a"), True: self.tr("Weight along b")}
        self.weights = [MenuButton("", partial(self._fill_classes, key), "small", name) for key, name in names.items()]
        self._pair = QWidget()
        self._pair.setLayout(row(*self.weights, spacing=4))
        self.fields = [NumberField(name, partial(self._type, axis), 72) for axis, name in enumerate("ab")]
        self.body.setSpacing(6)
        self._kinds = QWidget()
        self._kinds.setLayout(row(*self.kinds.values(), spacing=4))
        self.body.insertWidget(1, self._kinds)
        self.body.insertWidget(2, self._pair)
        a, b = self.fields
        self._second = caption("b"), b
        self.body.addLayout(row(caption(self.tr("The ball is at")), None, caption("a"), a, *self._second))

    def _set(self, **settings: object) -> None:
        self.store.attempt(self.tr("the directions"), lambda scene: edits.set_view(scene, "landscape", **settings))

    def _choose(self, kind: str, _: bool) -> None:
        if kind != self.scene.views.landscape.directions:
            self._set(directions=kind)
        self.refresh()

    def _draw_again(self) -> None:
        self._set(draw=self.scene.views.landscape.draw + 1)

    def _type(self, axis: int, value: float) -> None:
        a, b = self._plane_view.place
        self._plane_view.move((a, value) if axis else (value, b))

    def _fill_classes(self, second: bool, menu: QMenu) -> None:
        for klass, name in enumerate(self.scene.classes):
            filled_when_shown(menu.addMenu(literal(name)), partial(self._fill_weights, second, klass))

    def _fill_weights(self, second: bool, klass: int, menu: QMenu) -> None:
        scene = self.scene
        if scene.W.shape[1] > MOST_LISTED:
            add_action(menu, self.tr("The steepest; pick any other on the Workbench"), lambda: None, enabled=False)
        steepest = np.argsort(-np.abs(scene.result.dW[klass]))[:MOST_LISTED]
        for column in (*sorted(steepest.tolist()), BIAS):
            weight = Weight(klass, column)
            choose = partial(self.store.select, partial(edits.select_weight, weight=weight, second=second))
            add_action(
                menu, scene.name(weight), choose, weight == (scene.view.weight, scene.view.second_weight)[second]
            )

    def refresh(self) -> None:
        scene, plane_view, theme = self.scene, self._plane_view, theme_of(self)
        for kind, each in self.kinds.items():
            each.setChecked(kind == scene.views.landscape.directions)
        self.again.setEnabled(plane_view.cut.kind in ("random", "gradient"))
        whole = "directions" not in self.folded or scene.views.landscape.directions != "random"
        self._kinds.setVisible(whole)
        both = "second-direction" not in self.folded or plane_view.place[1] != 0
        for part in self._second:
            part.setVisible(both)
        self._pair.setVisible(plane_view.cut.kind == "weights")
        for each, weight in zip(self.weights, (scene.view.weight, scene.view.second_weight), strict=True):
            each.show_choice(theme.small.elided(scene.name(weight), theme.px(105)))
        for field, value in zip(self.fields, plane_view.place, strict=True):
            field.show_number(brief(value))
        self.hint.say(self._explained() if whole else self._formula(both))

    def _formula(self, both: bool) -> str:
        if both:
            return self.tr("weights = start + a × direction 1 + b × direction 2")
        return self.tr("weights = start + a × direction 1")

    def _explained(self) -> str:
        scene, cut = self.scene, self._plane_view.cut
        if cut.no_descent or cut.kind == "gradient":
            return self._downhill(cut.no_descent)
        if cut.kind != scene.views.landscape.directions:
            return self.tr("There is no run yet, so these are random. Press Run, and the plane will follow it.")
        if cut.kind == "random":
            return worded(scene.kind.says.random_plane.given(count=f"{planes_of(scene.model).dimensions:,}"))
        if cut.kind == "weights":
            return worded((scene.kind if scene.objective.L.convex else LINEAR).says.two_weights)
        text = self.tr("The plane that best holds the run: {share} of its squared distance from the end.")
        return text.format(share=percent(cut.share))

    def _downhill(self, no_descent: NoDescent | None) -> str:
        """The pictures show several losses and means, so name the one that W₁ is for."""
        scene, loss = self.scene, worded(LOSSES[self.scene.objective.loss].title)
        if scene.views.landscape.with_penalty and scene.objective.penalized:
            loss = self.tr("{loss} + penalty").format(loss=loss)
        return {
            None: self.tr("From (0, 0), W₁ points straight downhill for {loss}, mean of {count}. W₂ is random."),
            NoDescent.LEVEL: self.tr("At (0, 0), no way slopes down for {loss}, mean of {count}. These are random."),
            NoDescent.FAINT: self.tr("At (0, 0), any slope is too slight to compute, so these are random."),
            NoDescent.KINK: self.tr("(0, 0) is on a kink, which has no gradient, so these are random."),
        }[no_descent].format(loss=loss, count=f"{len(scene.examples):,}")

    def numbers(self) -> list[Row]:
        return [["a", self._plane_view.place[0]], ["b", self._plane_view.place[1]]]


class ExampleControls(Controls):
    key = "examples"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Examples"))
        tip = self.tr("Add λ R(W) to every picture")
        self.penalty = self.view_switch("with_penalty", self.tr("+ Penalty"), tip, "landscape")
        self.example = MenuButton("", self._fill_examples, "small", self.tr("One example"))
        change = self.setter(
            self.tr("the number of examples"), partial(edits.set_view, section="landscape"), "examples"
        )
        self.count = self.wired(Setting(self.tr("Mean of"), Counts(1, MOST_EXAMPLES), change))
        self.body.setSpacing(6)
        self._first = QWidget()
        self._first.setLayout(row(caption(self.tr("One example")), self.example, None))
        self.body.insertWidget(1, self._first)
        self.body.insertWidget(2, self.count)

    def _fill_examples(self, menu: QMenu) -> None:
        scene = self.scene
        for index in sorted({*range(min(MOST_LISTED, len(scene.examples))), scene.view.example}):
            choose = partial(self.store.select, partial(edits.select_example, example=index))
            add_action(menu, scene.examples.names[index], choose, index == scene.view.example)

    def refresh(self) -> None:
        scene, theme, slider = self.scene, theme_of(self), self.count.slider
        most = min(training_size(scene), MOST_EXAMPLES)
        for part in (self._first, self.hint):
            part.setVisible("example" not in self.folded)
        self.penalty.setVisible("example" not in self.folded or scene.objective.penalized)
        self.example.show_choice(theme.small.elided(scene.examples.names[scene.view.example], theme.px(160)))
        # Showing a value resets the slider's range, so the range is shortened afterwards.
        self.count.show_value(min(scene.views.landscape.examples, most))
        slider.blockSignals(True)
        slider.setMaximum(bisect_left(COUNTS, most))
        slider.blockSignals(False)
        text = self.tr("There are {count} to train on.") if scene.data else self.tr("The scene has {count} in all.")
        notes = [text.format(count=f"{training_size(scene):,}")]
        if scene.objective.penalized != scene.views.landscape.with_penalty:
            left_out = self.tr("The penalty is left out.")
            notes.append(left_out if scene.objective.penalized else worded(why_no_penalty(scene.objective)))
        self.hint.say(" ".join(notes))

    def numbers(self) -> list[Row]:
        return [["examples", min(self.scene.views.landscape.examples, training_size(self.scene))]]
