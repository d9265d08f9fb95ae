"""Which surface, which methods, and their settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from losslab.core.analysis.optimizers.examples import guessing_example
from losslab.core.analysis.surfaces.paths import MOST_DRAWN
from losslab.core.analysis.surfaces.view import spans_of
from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.io import presets
from losslab.core.scene import edits, surface_edits
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import ERRORS, SURFACES
from losslab.core.scene.surface_edits import methods_of, set_surface, start_of, step_size_of, steps_of
from losslab.core.scene.views.paths import STEP_SIZES, family_of, gradient_methods
from losslab.gui.kit.controls import MenuButton, add_action, caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.formula_field import FormulaField
from losslab.gui.kit.slider import FineScale, Scale, Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.pages.optimizers.surfaces.controller import name_of
from losslab.gui.panels.hyperparameters import CAPTION_WIDTH, FromZero, HyperparameterControls
from losslab.gui.panels.panel import Controls
from losslab.gui.state.session import Session
from losslab.gui.state.store import Store

IN_REACH = ("momentum", "alpha", "beta1")  # the other hyperparameters wait under More


class SurfaceChoice(Controls):
    key = "surface-choice"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        self._scenes = session.scenes
        self.title.setText(self.tr("Surface"))
        self.choice = MenuButton("", self._fill, "small", self.tr("Surface"))
        self.tools.addWidget(self.choice)
        self.in_3d = self.view_switch("in_3d", self.tr("3-D"), self.tr("Show the loss as a surface"), "paths")
        setter = partial(self.setter, self.tr("the surface"), set_surface)
        self.narrowness = self.wired(Setting(self.tr("Narrowness"), Scale(1, 100, 1), setter("narrowness")))
        self.narrowness.setToolTip(self.tr("The steep curvature, divided by the shallow one"))
        self.formula = FormulaField(self.tr("Formula"), setter("formula"), "f(x, y) =")
        self.errors = {key: switch(worded(name), partial(self._set_error, key)) for key, name in ERRORS.items()}
        tip = self.tr("Subtract the mean of x, and divide by its standard deviation")
        self.standardize = switch(self.tr("Standardize x"), self._set_standardize, tip=tip)
        line = QWidget()
        line.setLayout(row(*self.errors.values(), None, self.standardize, spacing=4))
        self._parts = {"narrowness": self.narrowness, "formula": self.formula, "points": line}
        self.body.setSpacing(4)
        for part in self._parts.values():
            self.body.addWidget(part)

    def _set_error(self, key: str, _: bool) -> None:
        self.store.attempt(self.tr("the surface"), partial(set_surface, error=key))
        self.refresh()

    def _set_standardize(self, on: bool) -> None:
        self.store.attempt(self.tr("the surface"), partial(set_surface, standardize=on))

    def _open_scene(self) -> Scene | None:
        """Return the scene of examples that is open, though this topic may be showing its own."""
        if not self.scene.surface:
            return self.scene
        shared = None if self.store.document.scratch else self._scenes.shared
        return shared if shared and not shared.surface else None

    def _fill(self, menu: QMenu) -> None:
        surface = self.scene.surface
        for name, kind in SURFACES.items():
            add_action(menu, worded(kind.title), partial(self._choose, name), bool(surface and surface.name == name))
        text = (
            self.tr("Two weights of the open scene") if self._open_scene() else self.tr("Two weights of a classifier")
        )
        add_action(menu, text, self._choose_weights, not surface)

    def _choose(self, name: str) -> None:
        """A shared scene of examples is left as it is, and the surface goes in the topic's own example."""
        if self._scenes.sharing and not (self.scene.surface or self.store.document.scratch):
            self._scenes.set_sharing(False)
        self.store.attempt(self.tr("the surface"), partial(surface_edits.built_in, name))

    def _choose_weights(self) -> None:
        if not self._open_scene():
            self.store.attempt(self.tr("the surface"), lambda _: presets.translated(guessing_example(), worded))
        elif self.scene.surface:
            self._scenes.set_sharing(True)

    def subject(self) -> object:
        return self.scene.surface and self.scene.surface.shape, self.scene.views.paths.in_3d

    def refresh(self) -> None:
        surface = self.scene.surface
        self.choice.show_choice(worded(surface.kind.title) if surface else self.tr("Two weights"))
        for setting, part in self._parts.items():
            part.setVisible(bool(surface and setting in surface.kind.settings))
        formula = surface.parsed if surface and surface.kind.formula else None
        self.hint.say(f"f(x, y) = {formula.text}" if formula else "")
        self.hint.setVisible(bool(formula))
        if surface:
            self.narrowness.caption.setMinimumWidth(theme_of(self).px(CAPTION_WIDTH))
            self.narrowness.show_value(surface.narrowness)
            self.formula.show_formula(surface.formula)
            self.standardize.setChecked(surface.standardize)
            for key, each in self.errors.items():
                each.setChecked(key == surface.error)

    def numbers(self) -> list[Row]:
        return [["surface", self.scene.surface.name if self.scene.surface else ""]]


class MethodControls(Controls):
    key = "surface-methods"

    def __init__(self, store: Store, hyperparameters: HyperparameterControls) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Methods"))
        self.title.hide()
        self.hint.hide()
        self._hyperparameters = hyperparameters
        short = {"sgd": self.tr("Plain"), "newton": self.tr("Newton")}
        self.switches = {
            key: switch(short.get(key) or name_of(key), partial(self._flip, key)) for key in gradient_methods()
        }
        grid = QGridLayout()
        grid.setSpacing(4)
        for index, each in enumerate(self.switches.values()):
            grid.addWidget(each, *divmod(index, 4))
        self.body.setSpacing(3)
        self.body.addLayout(grid)
        names = self.tr("Step size"), self.tr("Adaptive step size"), self.tr("Newton's step size")
        scales = FineScale(1e-4, 10), FineScale(1e-3, 10), Scale(0.05, 2, 0.05)
        self.step_sizes = {
            family: self.wired(Setting(name, scale, partial(self._set_step_size, family)))
            for family, name, scale in zip(STEP_SIZES, names, scales, strict=True)
        }
        for family, setting in self.step_sizes.items():
            setting.setToolTip(", ".join(name_of(key) for key in self.switches if family_of(key) == family))
        for setting in (*self.step_sizes.values(), *(hyperparameters.sliders[name] for name in IN_REACH)):
            self.body.addWidget(setting)

    def _flip(self, method: str, on: bool) -> None:
        self.store.attempt(self.tr("the methods"), partial(surface_edits.switch_method, method=method, on=on))
        self.refresh()  # the last one stays on

    def _set_step_size(self, family: str, size: float) -> None:
        self.store.edit(
            self.tr("the step size"), partial(surface_edits.set_step_size, family=family, size=size), family
        )

    def subject(self) -> object:
        return self.scene.optimizer, methods_of(self.scene), [step_size_of(self.scene, each) for each in STEP_SIZES]

    def refresh(self) -> None:
        scene, methods, theme = self.scene, methods_of(self.scene), theme_of(self)
        for key, each in self.switches.items():
            each.setChecked(key in methods)
            color = color_of(key, theme.colors).name()
            if each.styleSheet() != (style := f"QPushButton:checked {{ background: {color}; border-color: {color}; }}"):
                each.setStyleSheet(style)
        for family, setting in self.step_sizes.items():
            setting.setVisible(family in map(family_of, methods))
            setting.caption.setMinimumWidth(theme.px(CAPTION_WIDTH))
            setting.show_value(step_size_of(scene, family))
        self._hyperparameters.show_settings(scene.optimizer, methods)

    def numbers(self) -> list[Row]:
        return [[key, step_size_of(self.scene, family_of(key))] for key in methods_of(self.scene)]


class RunSettings(Controls):
    key = "surface-settings"

    def __init__(self, store: Store, hyperparameters: HyperparameterControls) -> None:
        super().__init__(store)
        self.title.setText(self.tr("The descent"))
        self.title.hide()
        self.hint.hide()
        self._hyperparameters = hyperparameters
        change = self.setter(self.tr("the setting"), partial(edits.set_view, section="paths"), "noise")
        self.noise = self.wired(Setting(self.tr("Gradient noise"), FromZero(1e-3, 100), change))
        self.noise.setToolTip(self.tr("The standard deviation of what is added to each part of the gradient"))
        self.steps = NumberField(self.tr("Steps"), self._set_steps, width=50)
        self.seed = NumberField(self.tr("Seed"), self._editor(self.tr("the seed"), edits.set_seed), width=44)
        names = self.tr("Start, across"), self.tr("Start, up")
        self.start = [
            NumberField(name, self._editor(self.tr("the start"), partial(_with_start, axis)), width=76)
            for axis, name in enumerate(names)
        ]
        self.body.setSpacing(4)
        self.body.addWidget(self.noise)
        self.body.addWidget(hyperparameters)
        self.body.addLayout(row(caption(self.tr("Steps")), self.steps, caption(self.tr("Seed")), self.seed, None))
        self.body.addLayout(row(caption(self.tr("Start at")), *self.start, None))

    def _editor(self, label: str, change: Callable[[Scene, float], Scene]) -> Callable[[float], None]:
        return lambda value: self.store.edit(label, lambda scene: change(scene, value))

    def _set_steps(self, steps: float) -> None:
        self._editor(self.tr("the setting"), surface_edits.set_steps)(check.whole("steps", steps, 1, MOST_DRAWN))

    def subject(self) -> object:
        scene = self.scene
        return scene.optimizer, methods_of(scene), scene.views.paths.noise, steps_of(scene), scene.seed, start_of(scene)

    def refresh(self) -> None:
        scene = self.scene
        self._hyperparameters.show_settings(scene.optimizer, methods_of(scene))
        self.noise.caption.setMinimumWidth(theme_of(self).px(CAPTION_WIDTH))
        self.noise.show_value(scene.views.paths.noise)
        self.steps.show_number(str(steps_of(scene)))
        self.seed.show_number(str(scene.seed))
        for field, value in zip(self.start, start_of(scene), strict=True):
            field.show_number(brief(value))

    def numbers(self) -> list[Row]:
        scene = self.scene
        return [["start", *start_of(scene)], ["steps", steps_of(scene)], ["noise", scene.views.paths.noise]]


def _with_start(axis: int, scene: Scene, value: float) -> Scene:
    """A start that is typed beyond the map brings the map with it."""
    x, y = start_of(scene)
    scene = surface_edits.set_start(scene, (x, value) if axis else (value, y))
    low, high = spans_of(scene)[axis]
    return scene if low <= value <= high else edits.set_view(scene, "paths", range=None)
